#include "graph.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sim::dnn {
namespace {

using Index = std::array<int64_t, 4>;

struct Values {
  Index shape;
  std::vector<double> data;

  explicit Values(const Described& tensor) {
    const std::vector<int64_t>& sizes = tensor.list(CUDNN_ATTR_TENSOR_DIMENSIONS);
    require(sizes.size() == 4, kUnsupported, "only tensors of 4 axes are simulated");
    std::copy_n(sizes.begin(), 4, shape.begin());
    data.resize(shape[0] * shape[1] * shape[2] * shape[3]);
  }

  // Of the element that serves `index` in a larger shape: neighbours along an axis share one.
  int64_t offset(const Index& index, const Index& within) const {
    int64_t at = 0;
    for (int axis = 0; axis < 4; ++axis) {
      require(within[axis] % shape[axis] == 0, kBad, "the shapes do not fit together");
      at = at * shape[axis] + index[axis] / (within[axis] / shape[axis]);
    }
    return at;
  }

  template <class Visit>
  void for_each(Visit visit) {
    double* element = data.data();
    for (Index i{}; i[0] < shape[0]; ++i[0])
      for (i[1] = 0; i[1] < shape[1]; ++i[1])
        for (i[2] = 0; i[2] < shape[2]; ++i[2])
          for (i[3] = 0; i[3] < shape[3]; ++i[3]) visit(i, *element++);
  }
};

double apply(int64_t mode, double x, double b) {
  switch (mode) {
    case CUDNN_POINTWISE_IDENTITY:
      return x;
    case CUDNN_POINTWISE_EXP:
      return std::exp(x);
    case CUDNN_POINTWISE_LOG:
      return std::log(x);
    case CUDNN_POINTWISE_ADD:
      return x + b;
    case CUDNN_POINTWISE_SUB:
      return x - b;
    case CUDNN_POINTWISE_MUL:
      return x * b;
    case CUDNN_POINTWISE_DIV:
      return x / b;
    default:
      throw Error<cudnnStatus_t>{kUnsupported, "this pointwise mode is not simulated"};
  }
}

class Evaluation {
 public:
  Evaluation(const Bindings& bindings, int device) : bindings_(bindings), device_(device) {}

  void run(const Described& step) {
    switch (step.kind) {
      case CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR:
        return multiply(step);
      case CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR:
        return map(step);
      case CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR:
        return reduce(step);
      case CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR:
        return transpose(step);
      case CUDNN_BACKEND_OPERATION_DIAGONAL_BAND_MASK_DESCRIPTOR:
        return mask(step);
      default:
        throw Error<cudnnStatus_t>{kUnsupported, "this operation is not simulated"};
    }
  }

 private:
  Array array_of(const Described& tensor) const {
    const int64_t id = tensor.number(CUDNN_ATTR_TENSOR_UNIQUE_ID);
    require(bindings_.addresses.contains(id), kBad, "a virtual tensor is read before it is made");
    return {bindings_.addresses.at(id),
            element_of(cudnnDataType_t(tensor.number(CUDNN_ATTR_TENSOR_DATA_TYPE))),
            tensor.list(CUDNN_ATTR_TENSOR_DIMENSIONS), tensor.list(CUDNN_ATTR_TENSOR_STRIDES)};
  }

  const Values& read(const Described& tensor) {
    const int64_t id = tensor.number(CUDNN_ATTR_TENSOR_UNIQUE_ID);
    const auto [at, is_new] = known_.try_emplace(id, tensor);
    if (is_new) {
      at->second.data = bindings_.values.contains(id) ? std::vector{bindings_.values.at(id)}
                                                      : array_of(tensor).read(device_);
    }
    return at->second;
  }

  void write(const Described& tensor, Values values) {
    if (!tensor.number(CUDNN_ATTR_TENSOR_IS_VIRTUAL)) array_of(tensor).write(device_, values.data);
    known_.insert_or_assign(tensor.number(CUDNN_ATTR_TENSOR_UNIQUE_ID), std::move(values));
  }

  template <class Element>
  void make(const Described& tensor, Element element) {
    Values y(tensor);
    y.for_each([&](const Index& i, double& value) { value = element(i, y.shape); });
    write(tensor, std::move(y));
  }

  void multiply(const Described& step) {
    const Values &a = read(step.part(CUDNN_ATTR_OPERATION_MATMUL_ADESC)),
                 &b = read(step.part(CUDNN_ATTR_OPERATION_MATMUL_BDESC));
    const int64_t depth = a.shape[3];
    make(step.part(CUDNN_ATTR_OPERATION_MATMUL_CDESC), [&](const Index& i, const Index& shape) {
      require(b.shape[2] == depth && a.shape[2] == shape[2] && b.shape[3] == shape[3], kBad,
              "the matrices do not fit together");
      const double* row =
          &a.data[a.offset({i[0], i[1], i[2], 0}, {shape[0], shape[1], shape[2], depth})];
      const double* column =
          &b.data[b.offset({i[0], i[1], 0, i[3]}, {shape[0], shape[1], depth, shape[3]})];
      double sum = 0;
      for (int64_t k = 0; k < depth; ++k) sum += row[k] * column[k * shape[3]];
      return sum;
    });
  }

  void map(const Described& step) {
    const Described& function = step.part(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
    const int64_t mode = function.number(CUDNN_ATTR_POINTWISE_MODE);
    const auto input = [&](auto name) {
      return step.parts.contains(name) ? &read(step.part(name)) : nullptr;
    };
    const Values *x = input(CUDNN_ATTR_OPERATION_POINTWISE_XDESC),
                 *b = input(CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
    make(step.part(CUDNN_ATTR_OPERATION_POINTWISE_YDESC), [&](const Index& i, const Index& shape) {
      const auto at = [&](const Values* v) { return v ? v->data[v->offset(i, shape)] : NAN; };
      return apply(mode, at(x), at(b));
    });
  }

  void reduce(const Described& step) {
    const int64_t mode =
        step.part(CUDNN_ATTR_OPERATION_REDUCTION_DESC).number(CUDNN_ATTR_REDUCTION_OPERATOR);
    const bool adds = mode == CUDNN_REDUCE_TENSOR_ADD;
    require(adds || mode == CUDNN_REDUCE_TENSOR_MAX, kUnsupported,
            "this reduction is not simulated");
    const Described& result = step.part(CUDNN_ATTR_OPERATION_REDUCTION_YDESC);
    Values x = read(step.part(CUDNN_ATTR_OPERATION_REDUCTION_XDESC)), y(result);
    y.data.assign(y.data.size(), adds ? 0 : -INFINITY);
    x.for_each([&](const Index& i, double value) {
      double& total = y.data[y.offset(i, x.shape)];
      total = adds ? total + value : std::max(total, value);
    });
    write(result, std::move(y));
  }

  void mask(const Described& step) {
    require(step.number(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_COMPARISON_MODE) ==
                CUDNN_POINTWISE_CMP_GE,
            kUnsupported, "only the causal mask is simulated");
    const Values &x = read(step.part(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_XDESC)),
                 &other = read(step.part(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_BDESC));
    make(step.part(CUDNN_ATTR_OPERATION_DIAGONAL_BAND_MASK_YDESC),
         [&](const Index& i, const Index& shape) {
           return i[2] >= i[3] ? x.data[x.offset(i, shape)] : other.data[0];
         });
  }

  void transpose(const Described& step) {
    const Described &from = step.part(CUDNN_ATTR_OPERATION_RESHAPE_XDESC),
                    &to = step.part(CUDNN_ATTR_OPERATION_RESHAPE_YDESC);
    for (const auto name : {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_ATTR_TENSOR_STRIDES}) {
      const std::vector<int64_t>& v = from.list(name);
      require(to.list(name) == std::vector{v[0], v[1], v[3], v[2]}, kUnsupported,
              "only a reshape that swaps the last two axes is simulated");
    }
    const Values& x = read(from);
    make(to, [&](const Index& i, const Index&) {
      return x.data[x.offset({i[0], i[1], i[3], i[2]}, x.shape)];
    });
  }

  const Bindings& bindings_;
  int device_;
  std::map<int64_t, Values> known_;
};

}  // namespace

Bindings bind(const Described& graph, const Described& pack) {
  const std::vector<int64_t>&ids = pack.list(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS),
        &pointers = pack.list(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
  require(ids.size() == pointers.size(), kBad, "each tensor needs one pointer");
  Bindings bindings;
  for (const Shared& step : graph.parts.at(CUDNN_ATTR_OPERATIONGRAPH_OPS)) {
    for (const auto& [name, parts] : step->parts) {
      const Described& x = *parts[0];
      if (x.kind != CUDNN_BACKEND_TENSOR_DESCRIPTOR || x.number(CUDNN_ATTR_TENSOR_IS_VIRTUAL))
        continue;
      const int64_t id = x.number(CUDNN_ATTR_TENSOR_UNIQUE_ID);
      const size_t at = std::ranges::find(ids, id) - ids.begin();
      require(at < ids.size() && pointers[at], kBad, "a tensor has no pointer");
      if (x.number(CUDNN_ATTR_TENSOR_IS_BY_VALUE)) {
        bindings.values[id] = *reinterpret_cast<const float*>(pointers[at]);
        continue;
      }
      require(pointers[at] % x.number(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT) == 0, kBad,
              "a tensor is less aligned than its descriptor says");
      bindings.addresses[id] = pointers[at];
    }
  }
  require(bindings.values.size() + bindings.addresses.size() == ids.size(), kBad,
          "a pointer belongs to no tensor of the graph");
  return bindings;
}

void evaluate(const Described& graph, const Bindings& bindings, int device) {
  Evaluation evaluation(bindings, device);
  for (const Shared& step : graph.parts.at(CUDNN_ATTR_OPERATIONGRAPH_OPS)) evaluation.run(*step);
}

}  // namespace sim::dnn
