// Custom operators that between them use each feature of paddle/extension.h.
#include "paddle/extension.h"

using paddle::DataType;
using paddle::Tensor;
using Tensors = std::vector<Tensor>;
using Shape = std::vector<int64_t>;

// ---- Raw loops, with first and second derivatives.

template <class Formula>
Tensor Map(const Tensor& x, Formula formula) {
  PD_CHECK(x.is_cpu(), "x must be on the CPU.");
  Tensor out = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_AND_HALF_TYPES(x.type(), "cube", ([&] {
                                        for (int64_t i = 0; i < x.numel(); ++i) {
                                          const double value = double(x.data<data_t>()[i]);
                                          out.data<data_t>()[i] = data_t(formula(value));
                                        }
                                      }));
  return out;
}

Tensors Cube(const Tensor& x) {
  return {Map(x, [](double v) { return v * v * v; })};
}

Tensors CubeGrad(const Tensor& x, const Tensor& grad) {
  return {grad * Map(x, [](double v) { return 3 * v * v; })};
}

Tensors CubeGradGrad(const Tensor& x, const Tensor& grad, const Tensor& grad_grad) {
  return {grad_grad * grad * x * 6.0, grad_grad * x * x * 3.0};
}

PD_BUILD_OP(cube).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Cube));
PD_BUILD_GRAD_OP(cube)
    .Inputs({"X", paddle::Grad("Out")})
    .Outputs({paddle::Grad("X")})
    .SetKernelFn(PD_KERNEL(CubeGrad));
PD_BUILD_DOUBLE_GRAD_OP(cube)
    .Inputs({"X", paddle::Grad("Out"), paddle::Grad(paddle::Grad("X"))})
    .Outputs({paddle::Grad("X"), paddle::Grad(paddle::Grad("Out"))})
    .SetKernelFn(PD_KERNEL(CubeGradGrad));

// ---- A list of inputs, an attribute, and shape and dtype functions.

Tensors Join(const Tensors& xs, int64_t axis) { return {paddle::concat(xs, axis)}; }

Tensors JoinGrad(const Tensors& xs, const Tensor& grad, int64_t axis) {
  Shape sizes;
  for (const Tensor& x : xs) sizes.push_back(x.shape()[axis]);
  return paddle::split(grad, sizes, axis);
}

std::vector<Shape> JoinShape(const std::vector<Shape>& shapes, int64_t axis) {
  Shape shape = shapes[0];
  for (size_t i = 1; i < shapes.size(); ++i) shape[axis] += shapes[i][axis];
  return {shape};
}

std::vector<DataType> JoinDtype(const std::vector<DataType>& dtypes) { return {dtypes[0]}; }

PD_BUILD_OP(join)
    .Inputs({paddle::Vec("X")})
    .Outputs({"Out"})
    .Attrs({"axis: int64_t"})
    .SetKernelFn(PD_KERNEL(Join))
    .SetInferShapeFn(PD_INFER_SHAPE(JoinShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(JoinDtype));
PD_BUILD_GRAD_OP(join)
    .Inputs({paddle::Vec("X"), paddle::Grad("Out")})
    .Outputs({paddle::Grad(paddle::Vec("X"))})
    .Attrs({"axis: int64_t"})
    .SetKernelFn(PD_KERNEL(JoinGrad));

// ---- An optional input, and a gradient that reads the result.

Tensors ExpSum(const Tensor& x, const paddle::optional<Tensor>& y) {
  return {paddle::exp(y ? x + y.get() : x)};
}

Tensors ExpSumGrad(const paddle::optional<Tensor>& y, const Tensor& out, const Tensor& grad) {
  return {grad * out, y ? grad * out : Tensor()};
}

std::vector<Shape> ExpSumShape(const Shape& x, const paddle::optional<Shape>&) { return {x}; }

std::vector<DataType> ExpSumDtype(const DataType& x, const paddle::optional<DataType>&) {
  return {x};
}

PD_BUILD_OP(exp_sum)
    .Inputs({"X", paddle::Optional("Y")})
    .Outputs({"Out"})
    .SetKernelFn(PD_KERNEL(ExpSum))
    .SetInferShapeFn(PD_INFER_SHAPE(ExpSumShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(ExpSumDtype));
PD_BUILD_GRAD_OP(exp_sum)
    .Inputs({paddle::Optional("Y"), "Out", paddle::Grad("Out")})
    .Outputs({paddle::Grad("X"), paddle::Grad(paddle::Optional("Y"))})
    .SetKernelFn(PD_KERNEL(ExpSumGrad));

// ---- In place.

void Accumulate(Tensor& total, const Tensor& x) {
  PD_DISPATCH_FLOATING_TYPES(x.type(), "accumulate", ([&] {
                               for (int64_t i = 0; i < x.numel(); ++i) {
                                 total.data<data_t>()[i] += 2 * x.data<data_t>()[i];
                               }
                             }));
}

Tensors AccumulateGrad(Tensor& grad) { return {grad * 2.0}; }

PD_BUILD_OP(accumulate)
    .Inputs({"Total", "X"})
    .Outputs({"Out"})
    .SetInplaceMap({{"Total", "Out"}})
    .SetKernelFn(PD_KERNEL(Accumulate));
PD_BUILD_GRAD_OP(accumulate)
    .Inputs({paddle::Grad("Out")})
    .Outputs({paddle::Grad("Total"), paddle::Grad("X")})
    .SetInplaceMap({{paddle::Grad("Out"), paddle::Grad("Total")}})
    .SetKernelFn(PD_KERNEL(AccumulateGrad));

// ---- Two results, whose sizes depend on the data, in the older style of allocation.

Tensors Positives(const Tensor& x) {
  std::vector<int32_t> found;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (x.data<float>()[i] > 0) found.push_back(i);
  }
  Tensor positions(paddle::PlaceType::kCPU, {int64_t(found.size())});
  std::copy(found.begin(), found.end(), positions.mutable_data<int32_t>(x.place()));
  return {positions, paddle::full({}, int64_t(found.size()), DataType::INT64, x.place())};
}

std::vector<Shape> PositivesShape(Shape) { return {{-1}, {}}; }
std::vector<DataType> PositivesDtype(DataType) { return {DataType::INT32, DataType::INT64}; }

PD_BUILD_OP(positives)
    .Inputs({"X"})
    .Outputs({"Positions", "Count"})
    .SetKernelFn(PD_KERNEL(Positives))
    .SetInferShapeFn(PD_INFER_SHAPE(PositivesShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(PositivesDtype));

// ---- Every type of attribute.

Tensors Tally(const Tensor& x, bool flag, int count, float rate, int64_t big,
              const std::string& word, const std::vector<int>& counts,
              const std::vector<float>& rates, const std::vector<int64_t>& bigs,
              const std::vector<std::string>& words) {
  PD_CHECK(count >= 0, "count is ", count, ".");
  if (word == "throw") PD_THROW("asked to ", word);
  const double total = flag + count + double(rate) + big + word.size() + counts.at(0) +
                       rates.at(0) + bigs.at(0) + words.at(0).size();
  return {x + total};
}

PD_BUILD_OP(tally)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"flag: bool", "count: int", "rate: float", "big: int64_t", "word: std::string",
            "counts: std::vector<int>", "rates: std::vector<float>", "bigs: std::vector<int64_t>",
            "words: std::vector<std::string>"})
    .SetKernelFn(PD_KERNEL(Tally));
