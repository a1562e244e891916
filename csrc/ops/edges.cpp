#include "ops/edges.h"

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/reduce.h"
#include "ops/tape.h"
#include "ops/view.h"

namespace pd {
namespace {

Edges checked(const Edges& edges) {
  const auto& [sources, targets] = edges;
  PD_CHECK(is_integer(sources.dtype()) && is_integer(targets.dtype()),
           "nodes must be integers, but are ", sources.dtype(), " and ", targets.dtype(), ".");
  PD_CHECK(sources.ndim() == 1 && sources.shape() == targets.shape(),
           "sources and targets must be vectors of one length, but have shapes ", sources.shape(),
           " and ", targets.shape(), ".");
  return {dense(sources.alias(), DType::Int64), dense(targets.alias(), DType::Int64)};
}

void check_operands(const Tensor& x, const Tensor& weights, const Edges& edges) {
  PD_CHECK(x.ndim() == 3, "features must have 3 axes, but have shape ", x.shape(), ".");
  const Dims expected{edges.sources.numel(), x.size(1)};
  PD_CHECK(!weights || weights.shape() == expected, "weights must have shape ", expected,
           ", but have ", weights.shape(), ".");
}

DType promoted(const Tensor& x, const Tensor& other) {
  return other ? result_type(Tensors{x, other}) : x.dtype();
}

// An operand as the kernels take it; an absent one stays absent.
Tensor prepared(const Tensor& x, DType dtype) {
  return x ? dense(x, is_float(dtype) ? widened(dtype) : DType::Int64) : x;
}

}  // namespace

Tensor edge_sum(const Tensor& features, const Tensor& scales, const Edges& given,
                int64_t target_count) {
  const Edges edges = checked(given);
  check_operands(features, scales, edges);
  const DType dtype = promoted(features, scales);
  const Device device = common_device({features, scales, edges.sources, edges.targets});
  const Dims shape = features.shape().with(0, target_count);
  if (is_complex(dtype)) {
    const Tensor sent = gather(features, 0, {edges.sources});
    return scatter(zeros(shape, dtype, device), 0, {edges.targets},
                   scales ? sent * unsqueeze(scales, 2) : sent, Combine::Add);
  }
  const Tensor x = prepared(features, dtype), weights = prepared(scales, dtype);
  const Tensor result = zeros(shape, x.dtype(), device);
  kernels::edge_sum(x, weights, edges.sources, edges.targets, result);
  if (needs_grad(x, weights)) {
    record("edge_sum", {x, weights}, {result},
           {edges.sources, edges.targets, weights, needs_grad(weights) ? x : Tensor()},
           [source_count = x.size(0)](const GradContext& c) {
             const Edges reversed{c.saved[1], c.saved[0]};
             return Tensors{
                 c.needs[0] ? edge_sum(c.grad(), c.saved[2], reversed, source_count) : Tensor(),
                 c.needs[1] ? edge_dot(c.grad(), c.saved[3], reversed) : Tensor()};
           });
  }
  return cast(result, dtype);
}

Tensor edge_dot(const Tensor& left, const Tensor& right, const Edges& given) {
  const Edges edges = checked(given);
  check_operands(left, {}, edges);
  PD_CHECK(right.ndim() == 3 && right.shape().from(1) == left.shape().from(1), "the shapes ",
           left.shape(), " and ", right.shape(), " may differ in their first axis only.");
  const DType dtype = promoted(left, right);
  if (is_complex(dtype)) {
    return sum(gather(left, 0, {edges.sources}) * gather(right, 0, {edges.targets}), {2});
  }
  const Tensor x = prepared(left, dtype), y = prepared(right, dtype);
  const Tensor result = Tensor::empty({edges.sources.numel(), x.size(1)}, x.dtype(),
                                      common_device({x, y, edges.sources, edges.targets}));
  kernels::edge_dot(x, y, edges.sources, edges.targets, result);
  if (needs_grad(x, y)) {
    record("edge_dot", {x, y}, {result}, {edges.sources, edges.targets, x, y},
           [](const GradContext& c) {
             const Tensor &from = c.saved[0], &to = c.saved[1], &x = c.saved[2], &y = c.saved[3];
             return Tensors{c.needs[0] ? edge_sum(y, c.grad(), {to, from}, x.size(0)) : Tensor(),
                            c.needs[1] ? edge_sum(x, c.grad(), {from, to}, y.size(0)) : Tensor()};
           });
  }
  return cast(result, dtype);
}

Tensor edge_winners(Reduction reduction, const Tensor& x, const Tensor& weights, Combine combine,
                    const Edges& given, int64_t target_count) {
  const Edges edges = checked(given);
  check_operands(x, weights, edges);
  const DType dtype = promoted(x, weights);
  PD_CHECK_AS(InvalidType, !is_complex(dtype), "complex numbers have no order.");
  const GradMode no_grad(false);
  const Tensor result = full(x.shape().with(0, target_count), -1, DType::Int64,
                             common_device({x, weights, edges.sources, edges.targets}));
  kernels::edge_winners(reduction, prepared(x, dtype), prepared(weights, dtype), combine,
                        edges.sources, edges.targets, result);
  return result;
}

}  // namespace pd
