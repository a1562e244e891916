#include "plan/conv_chains.h"

#include <queue>

#include "fused/kernels.h"

namespace pd::plan {
namespace {

// In elements: about half of a second-level cache.
constexpr int64_t kCached = 128 << 10;
// Shorter rows leave much of a product's tiles empty.
constexpr int64_t kShortestRow = 24;

struct Segment {
  Tensor x;
  ConvChain chain;
  Tensor result;
};

std::optional<Segment> segment_of(const Step& step) {
  if (!step.launch) return std::nullopt;
  if (const auto* arguments = kernels::conv_chain.arguments_of(*step.launch)) {
    return std::make_from_tuple<Segment>(*arguments);
  }
  const auto* arguments = kernels::conv.arguments_of(*step.launch);
  if (!arguments) return std::nullopt;
  const auto& [x, weight, bias, geometry, epilogue, result] = *arguments;
  if (x.dtype() != DType::Float32 || !result.device().is_cpu() || x.ndim() != 4 || x.numel() == 0 ||
      result.numel() == 0 || result.size(3) < kShortestRow) {
    return std::nullopt;
  }
  const ConvStage stage{weight, bias, geometry, epilogue, result.shape()};
  const Dims ones{1, 1};
  // With three outputs or fewer, a product has a faster method.
  const bool is_pointwise = weight.shape().from(2) == ones && geometry.strides == ones &&
                            geometry.groups == 1 && result.shape().from(2) == x.shape().from(2) &&
                            result.size(1) > 3;
  if (!is_pointwise && !is_depthwise(weight, geometry.groups)) return std::nullopt;
  return Segment{x, {{stage}}, result};
}

// The rows and weights in use must stay in cache. Each stage that reads several rows of another
// also widens the border that two threads both compute, so there may be only one.
bool pays(const ConvChain& chain) {
  int64_t elements = 0, borders = 0;
  const ConvStage* before = nullptr;
  for (const ConvStage& stage : chain.stages) {
    elements += stage.weight.numel();
    if (before) elements += stage.rows_read() * before->shape[1] * before->shape[3];
    borders += before && stage.rows_read() > 1;
    before = &stage;
  }
  return elements <= kCached && borders <= 1;
}

// Joins the step with the one that makes its image, and says which that was.
std::optional<size_t> join_with_maker(std::vector<Step>& steps, Uses& uses, size_t step) {
  const Segment back = *segment_of(steps[step]);
  const std::optional<size_t> maker = uses.private_maker(back.x, step);
  std::optional<Segment> front = maker ? segment_of(steps[*maker]) : std::nullopt;
  int reads = 0;
  steps[step].launch->for_each_tensor(
      [&](Tensor& x, bool) { reads += x.storage() == back.x.storage(); });
  if (!front || reads != 1 || !are_same_elements(front->result, back.x)) return std::nullopt;
  std::ranges::copy(back.chain.stages, std::back_inserter(front->chain.stages));
  if (!pays(front->chain)) return std::nullopt;
  uses.merge(*maker, step, kernels::conv_chain.keep(front->x, front->chain, back.result));
  return maker;
}

}  // namespace

void chain_convolutions(std::vector<Step>& steps, Uses& uses) {
  // The largest images first, since they gain most.
  std::priority_queue<std::pair<int64_t, size_t>> readers;
  for (size_t step = 0; step < steps.size(); ++step) {
    const std::optional<Segment> segment = segment_of(steps[step]);
    if (segment && segment->x.numel() >= kCached) readers.emplace(segment->x.numel(), step);
  }
  std::unordered_map<size_t, size_t> absorbed_by;
  for (; !readers.empty(); readers.pop()) {
    size_t step = readers.top().second;
    while (absorbed_by.contains(step)) step = absorbed_by[step];
    if (const auto maker = join_with_maker(steps, uses, step)) absorbed_by[*maker] = step;
  }
}

}  // namespace pd::plan
