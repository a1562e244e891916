#include "backend/cuda/map.h"

#include <cstring>

#include "backend/cuda/bounds.h"
#include "backend/cuda/device/map.h"
#include "ops/kernels.h"

namespace pd::cuda {
namespace {

// An epilogue's chain, a bias, and the three vectors of a batch norm.
constexpr int kMaxMapOperands = kMaxChainOperands + 4;
// From here on it pays to move all but the last few elements in packs, by a launch of their own.
constexpr int64_t kWorthSplitting = 1 << 16;

// The result and then the operands, over axes in the result's order with the fastest first.
class Loop {
 public:
  Loop(TensorSpan operands, const Tensor& result) : count_(1 + operands.size()) {
    Dims strides[1 + kMaxMapOperands];
    for (int i = 0; i < count_; ++i) {
      const Tensor& x = i == 0 ? result : operands[i - 1];
      arrays_[i] = {address<std::byte>(x), x.dtype(), x.device().is_cpu()};
      strides[i] = broadcast_strides(x, result.shape());
    }
    const Dims axes = axes_by_stride(result);
    for (int rank = axes.size() - 1; rank >= 0; --rank) {
      const int64_t axis = axes[rank], size = result.size(axis);
      if (size == 1) continue;
      bool joins = !shape_.empty();
      for (int i = 0; i < count_ && joins; ++i) {
        joins = strides[i][axis] == arrays_[i].strides.back() * shape_.back();
      }
      if (joins) {
        shape_.back() *= size;
        continue;
      }
      shape_.push_back(size);
      for (int i = 0; i < count_; ++i) arrays_[i].strides.push_back(strides[i][axis]);
    }
    if (!shape_.empty()) return;
    shape_ = {1};
    for (int i = 0; i < count_; ++i) arrays_[i].strides = {0};
  }

  void run(Device device, DType dtype, const std::string& formula) const {
    const int last = shape_.size() - 1;
    if (last >= kMaxAxes) {
      for (int64_t i = 0; i < shape_[last]; ++i) {
        Loop slab = part(i, 1);
        slab.shape_.erase(last);
        slab.run(device, dtype, formula);
      }
      return;
    }
    const int width = widest_pack();
    const int64_t tail = shape_[0] % width;
    if (tail == 0 || last > 0 || shape_[0] < kWorthSplitting) {
      return launch_packs(device, dtype, formula, tail ? 1 : width);
    }
    part(0, shape_[0] - tail).launch_packs(device, dtype, formula, width);
    part(shape_[0] - tail, tail).launch_packs(device, dtype, formula, 1);
  }

 private:
  struct Array {
    std::byte* data;
    DType dtype;
    bool is_number;
    Dims strides;
  };

  std::span<const Array> arrays() const { return std::span(arrays_).first(count_); }

  // A stretch of the slowest axis.
  Loop part(int64_t begin, int64_t size) const {
    Loop narrowed = *this;
    narrowed.shape_.back() = size;
    for (Array& x : std::span(narrowed.arrays_).first(count_)) {
      x.data += begin * x.strides[shape_.size() - 1] * size_of(x.dtype);
    }
    return narrowed;
  }

  int widest_pack() const {
    if (arrays_[0].strides[0] != 1) return 1;
    int width = 16;
    for (const Array& x : arrays()) {
      if (x.strides[0] != 0) width = std::min<int>(width, 16 / size_of(x.dtype));
    }
    const auto fits = [&](const Array& x) {
      const auto is_multiple = [=](int64_t stride) { return stride % width == 0; };
      return x.strides[0] == 0 ||
             (x.strides[0] == 1 && is_aligned(x.data, x.dtype, width) &&
              std::all_of(x.strides.begin() + 1, x.strides.end(), is_multiple));
    };
    return std::ranges::all_of(arrays(), fits) ? width : 1;
  }

  void launch_packs(Device device, DType dtype, const std::string& formula, int width) const {
    const int rank = shape_.size();
    const auto in_packs = [&](const Dims& strides, int64_t* to) {
      std::copy_n(strides.begin(), rank, to);
      to[0] *= width;
    };
    MapArguments<kMaxMapOperands> arguments{arrays_[0].data, shape_.product() / width, {rank}};
    std::ranges::copy(shape_.with(0, shape_[0] / width), arguments.walk.sizes);
    in_packs(arrays_[0].strides, arguments.walk.strides);
    std::string sources;
    for (int i = 1; i < count_; ++i) {
      const Array& x = arrays_[i];
      MapOperand& operand = arguments.operands[i - 1];
      operand.data = x.data;
      in_packs(x.strides, operand.strides);
      if (x.is_number) std::memcpy(operand.number, x.data, size_of(x.dtype));
      const Access access = x.is_number                      ? Access::Number
                            : x.strides[0] == 0 && width > 1 ? Access::Repeated
                                                             : Access::Streaming;
      sources +=
          (i > 1 ? "," : "") + instance("Source", i - 1, x.dtype, enumerator("Access", access));
    }
    launch(device,
           {"map", instance("map", arrays_[0].dtype, dtype, width, rank == 1, formula, sources)},
           grid_for(arguments.packs), arguments);
  }

  int count_;
  Dims shape_;
  Array arrays_[1 + kMaxMapOperands];
};

std::string spell_chain(const Chain& chain, int operands) {
  std::string links;
  for (const Link& link : chain) {
    const auto slot = [&](int i) {
      const int source = link.sources[std::min(i, link.arity() - 1)];
      return source < 0 ? operands + ~source : source;
    };
    const std::string name = kFunctors[static_cast<int>(link.functor)].name;
    links += (links.empty() ? "" : ",") +
             instance("Link", "Functor::" + name, slot(0), slot(1), slot(2));
  }
  return instance("Chain", links);
}

bool is_number(const Tensor& x) { return x.device().is_cpu() && x.numel() == 1; }

bool can_run_in_place(TensorSpan operands, const Tensor& result) {
  return result.device().is_gpu() && std::ranges::all_of(operands, [&](const Tensor& x) {
           return x.device() == result.device() || is_number(x);
         });
}

// Those whose formulas need only what device/complex.h has.
bool takes_complex(Functor functor) {
  using enum Functor;
  constexpr Functor kArithmetic[] = {
      negative, abs,    square,       reciprocal, conj,  real,      imag,  angle, add,     subtract,
      multiply, divide, multiply_add, where,      equal, not_equal, isnan, isinf, isfinite};
  return std::ranges::count(kArithmetic, functor) > 0;
}

void map(Functor functor, DType dtype, TensorSpan operands, const Tensor& result) {
  const bool has_kernel = !is_complex(dtype) || takes_complex(functor);
  if (!has_kernel || !can_run_in_place(operands, result)) {
    return gpu::run_on_copies(*kernels::map.keep(functor, dtype, operands, result), has_kernel);
  }
  if ((kFunctors[static_cast<int>(functor)].traits & kNonzeroDivisor) && !is_float(dtype)) {
    check_divisor(operands[1]);
  }
  apply_chain({{functor, {0, 1, 2}}}, dtype, operands, result);
}

void map_chain(const Chain& chain, TensorSpan operands, const Tensor& result) {
  if (!can_run_in_place(operands, result)) {
    return gpu::run_on_copies(*kernels::map_chain.keep(chain, operands, result), true);
  }
  apply_chain(chain, widened(result.dtype()), operands, result);
}

PD_PROVIDE(CUDA, map);
PD_PROVIDE(CUDA, map_chain);

}  // namespace

void apply_chain(const Chain& chain, DType dtype, TensorSpan operands, const Tensor& result) {
  if (result.numel() == 0) return;
  Loop(operands, result).run(result.device(), dtype, spell_chain(chain, operands.size()));
}

Tensor dense_copy(const Tensor& x, Layout layout) {
  Tensor result = Tensor::empty(x.shape(), x.dtype(), x.device(), layout);
  copy_within(x, result);
  return result;
}

Tensor parts_of(const Tensor& complex) {
  Dims strides = complex.strides();
  for (int64_t& stride : strides) stride *= 2;
  return {complex.storage(),
          {join(complex.shape(), {2}), join(strides, {1}), 2 * complex.offset()},
          real_dtype(complex.dtype())};
}

void finish(const Tensor& x, const Tensor& bias, const Epilogue& epilogue, int64_t channels,
            const Tensor& result) {
  if (!(bias || epilogue) || result.numel() == 0) return;
  const auto as_rows = [&](const Tensor& dense) {
    return dense.alias({{dense.numel() / channels, channels}, {channels, 1}, dense.offset()});
  };
  Tensors operands{as_rows(x)};
  const auto source_for = [&](const Tensor& operand) {
    operands.push_back(operand);
    return static_cast<int>(operands.size()) - 1;
  };
  Chain chain;
  const auto so_far = [&] { return -static_cast<int>(chain.size()); };
  if (bias) chain.push_back({Functor::add, {so_far(), source_for(bias)}});
  if (epilogue.mean) {
    chain.push_back({Functor::subtract, {so_far(), source_for(epilogue.mean)}});
    chain.push_back({Functor::multiply_add,
                     {so_far(), source_for(epilogue.scale), source_for(epilogue.shift)}});
  }
  const int value = so_far(), before = static_cast<int>(operands.size()) - 1;
  for (size_t i = 1; i < epilogue.operands.size(); ++i) source_for(epilogue.operands[i]);
  for (Link link : epilogue.chain) {
    for (int& source : std::span(link.sources, link.arity())) {
      source = source > 0 ? before + source : value + source;
    }
    chain.push_back(link);
  }
  apply_chain(chain, widened(result.dtype()), operands, as_rows(result));
}

}  // namespace pd::cuda
