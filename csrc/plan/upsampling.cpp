#include "plan/upsampling.h"

#include "fused/resample.h"
#include "plan/formula.h"

namespace pd::plan {
namespace {

// In elements. Shorter rows would cost more in the loop around them than they save.
constexpr int64_t kShortestRow = 256;

// How many times in a row the taps copy each input; 0 if they do anything else.
int64_t repeats_of(const Taps& taps) {
  const int64_t count = taps.output_size(), times = count / taps.input_size;
  if (times * taps.input_size != count || std::ssize(taps.taps) != count) return 0;
  for (int64_t i = 0; i < count; ++i) {
    if (taps.starts[i] != i || taps.taps[i].input != i / times || taps.taps[i].weight != 1)
      return 0;
  }
  return times;
}

Dims with_two(const Dims& values, int axis, int64_t outer, int64_t inner) {
  return join(join(values.first(axis), {outer, inner}), values.from(axis + 1));
}

}  // namespace

void skip_upsampling(std::vector<Step>& steps, Uses& uses, size_t step) {
  std::optional<Formula> formula = formula_of(*steps[step].launch);
  for (size_t i = 0; formula && i < formula->operands.size(); ++i) {
    const Tensor large = formula->operands[i];
    const std::optional<size_t> maker = uses.private_maker(large, step);
    const auto* arguments = maker ? kernels::resample.arguments_of(*steps[*maker].launch) : nullptr;
    if (!arguments) continue;
    const auto& [small, taps, row, made] = *arguments;
    const int64_t times = repeats_of(taps);
    const Dims& shape = large.shape();
    if (times < 2 || row < kShortestRow || !are_same_elements(made, large) ||
        shape != formula->result.shape() || !formula->reads_storage_once(large)) {
      continue;
    }
    const int axis = std::ranges::mismatch(shape, small.shape()).in1 - shape.begin();
    const Dims split = with_two(shape, axis, taps.input_size, times);
    const auto by_repeat = [&](const Tensor& x) {
      if (x.numel() == 1) return x.alias({{}, {}, x.offset()});  // A GPU takes a number as it is.
      const Dims strides = broadcast_strides(x, shape);
      return x.alias(
          {split, with_two(strides, axis, strides[axis] * times, strides[axis]), x.offset()});
    };
    std::ranges::transform(formula->operands, formula->operands.begin(), by_repeat);
    formula->operands[i] = small.alias(
        {split, with_two(small.strides(), axis, small.stride(axis), 0), small.offset()});
    return uses.merge(
        *maker, step,
        kernels::map_chain.keep(formula->chain, formula->operands, by_repeat(formula->result)));
  }
}

}  // namespace pd::plan
