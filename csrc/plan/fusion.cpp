#include "plan/fusion.h"

#include "fused/kernels.h"
#include "plan/conv_chains.h"
#include "plan/formula.h"
#include "plan/upsampling.h"
#include "plan/uses.h"

namespace pd::plan {
namespace {

// Lets the readers of each plain copy read the original, if neither is written to afterwards.
void drop_copies(Trace& trace) {
  Uses uses(trace);
  std::unordered_map<const Storage*, std::shared_ptr<Storage>> originals;
  const auto restore = [&](std::shared_ptr<Storage>& storage) {
    if (const auto at = originals.find(storage.get()); at != originals.end()) storage = at->second;
  };
  Trace::StandIns dropped;  // Alive, so that no other storage takes the address of one.
  for (Step& step : trace.steps) {
    step.launch->for_each_tensor([&](Tensor& x, bool) { restore(x.impl()->elements.storage); });
    const auto* arguments = kernels::copy.arguments_of(*step.launch);
    if (!arguments) continue;
    const auto& [from, to] = *arguments;
    const auto is_exported = [&](const Tensor& x) {
      return std::ranges::count(trace.exports, x.storage()) > 0;
    };
    if (from.dtype() == to.dtype() && from.device() == to.device() && have_same_order(from, to) &&
        fills_storage(from) && fills_storage(to) && uses.is_made_once(from) &&
        uses.is_made_once(to) && !(is_exported(from) && is_exported(to))) {
      originals[dropped.emplace_back(to.storage()).get()] = from.storage();
      std::ranges::for_each(trace.exports, restore);
      step.launch = nullptr;
    }
  }
  std::erase_if(trace.steps, [](const Step& step) { return !step.launch; });
}

bool lengthen_chain(std::vector<Step>& steps, Uses& uses, size_t step) {
  const std::optional<Formula> reader = formula_of(*steps[step].launch);
  for (int i = 0; reader && i < std::ssize(reader->operands); ++i) {
    const Tensor& x = reader->operands[i];
    const std::optional<size_t> maker = uses.private_maker(x, step);
    std::optional<Formula> joined = maker ? formula_of(*steps[*maker].launch) : std::nullopt;
    if (!joined || !are_same_elements(joined->result, x) || !reader->reads_storage_once(x) ||
        x.shape() != reader->result.shape() || x.dtype() != reader->result.dtype()) {
      continue;
    }
    joined->append(*reader, i);
    if (joined->chain.size() > kMaxLinks || joined->operands.size() > kMaxChainOperands) continue;
    uses.merge(*maker, step,
               kernels::map_chain.keep(joined->chain, joined->operands, reader->result));
    return true;
  }
  return false;
}

// A launch whose last two arguments are an epilogue and its result.
struct Finishable {
  Epilogue& epilogue;
  Tensor& result;
  int64_t channels;
};

std::optional<Finishable> finishable(Launch& launch) {
  std::optional<Finishable> found;
  const auto look = [&](const auto& kernel, int channel_axis) {
    auto* arguments = kernel.arguments_of(launch);
    if (!arguments) return;
    Tensor& result =
        std::get<std::tuple_size_v<std::decay_t<decltype(*arguments)>> - 1>(*arguments);
    if (result.dtype() == DType::Float32 && result.numel() > 0) {
      found.emplace(Finishable{std::get<Epilogue>(*arguments), result, result.size(channel_axis)});
    }
  };
  look(kernels::conv, 1);
  look(kernels::conv_transpose, 1);
  look(kernels::batch_norm, 1);
  look(kernels::matmul, -1);
  return found;
}

// An operand of a chain with that result, in the form that an epilogue takes; or absent.
Tensor for_epilogue(const Tensor& x, const Tensor& result, int64_t channels) {
  if (x.numel() == 1) return x.alias({{}, {}, x.offset()});
  if (x.dtype() != DType::Float32) return {};
  if (have_same_order(x, result)) {
    return x.alias({{x.numel() / channels, channels}, {channels, 1}, x.offset()});
  }
  const Dims strides = broadcast_strides(x, result.shape());
  for (int axis = 0; axis < result.ndim(); ++axis) {
    const bool is_channels = result.stride(axis) == 1 && result.size(axis) == channels;
    if (result.size(axis) > 1 && strides[axis] != (is_channels ? 1 : 0)) return {};
  }
  return x.numel() == channels ? x.alias({{channels}, {1}, x.offset()}) : Tensor();
}

// The formula as what follows the making of its operand `linked`.
std::optional<Epilogue> as_epilogue(const Formula& formula, int linked, int64_t channels) {
  const Tensor& x = formula.operands[linked];
  if (formula.result.dtype() != DType::Float32 || x.dtype() != DType::Float32 ||
      !fills_storage(x) || !have_same_order(x, formula.result) || !formula.reads_storage_once(x)) {
    return std::nullopt;
  }
  Formula reordered{{}, {x}};
  reordered.append(formula);
  Epilogue epilogue{.chain = reordered.chain, .operands = {Tensor()}};
  for (const Tensor& operand : TensorSpan(reordered.operands).subspan(1)) {
    epilogue.operands.push_back(for_epilogue(operand, formula.result, channels));
    if (!epilogue.operands.back()) return std::nullopt;
  }
  return epilogue;
}

// Moves the work of `step`, which writes `result`, to the end of the launch that makes `x`.
bool attach(std::vector<Step>& steps, Uses& uses, size_t step, const Tensor& x,
            const Tensor& result, FunctionRef<std::optional<Epilogue>(const Finishable&)> extend) {
  const std::optional<size_t> maker = uses.private_maker(x, step);
  if (!maker) return false;
  std::unique_ptr<Launch> launch = steps[*maker].launch->clone();
  const std::optional<Finishable> target = finishable(*launch);
  if (!target || !target->epilogue.chain.empty()) return false;
  const std::optional<Epilogue> epilogue = extend(*target);
  if (!epilogue) return false;
  target->epilogue = *epilogue;
  target->result = {result.storage(), target->result.geometry(), DType::Float32};
  uses.merge(*maker, step, std::move(launch));
  return true;
}

void attach_batch_norm(std::vector<Step>& steps, Uses& uses, size_t step) {
  const auto* arguments = kernels::batch_norm.arguments_of(*steps[step].launch);
  if (!arguments) return;
  const Tensor x = std::get<0>(*arguments), result = std::get<2>(*arguments);
  attach(steps, uses, step, x, result, [&](const Finishable& maker) {
    const bool fits = !maker.epilogue && fills_storage(x) && maker.channels == x.size(1);
    return fits ? std::optional(std::get<Epilogue>(*arguments)) : std::nullopt;
  });
}

void attach_chain(std::vector<Step>& steps, Uses& uses, size_t step) {
  const std::optional<Formula> formula = formula_of(*steps[step].launch);
  if (!formula || !uses.is_made_once(formula->result)) return;
  for (int i = 0; i < std::ssize(formula->operands); ++i) {
    const auto extend = [&](const Finishable& maker) {
      std::optional<Epilogue> epilogue = as_epilogue(*formula, i, maker.channels);
      if (epilogue) {
        epilogue->mean = maker.epilogue.mean;
        epilogue->scale = maker.epilogue.scale;
        epilogue->shift = maker.epilogue.shift;
      }
      return epilogue;
    };
    if (attach(steps, uses, step, formula->operands[i], formula->result, extend)) return;
  }
}

}  // namespace

void fuse(Trace& trace) {
  drop_copies(trace);
  std::vector<Step>& steps = trace.steps;
  Uses uses(trace);
  for (size_t step = 0; step < steps.size(); ++step) {
    while (lengthen_chain(steps, uses, step)) continue;
  }
  for (size_t step = 0; step < steps.size(); ++step) {
    if (!steps[step].launch) continue;
    attach_batch_norm(steps, uses, step);
    attach_chain(steps, uses, step);
    skip_upsampling(steps, uses, step);
  }
  chain_convolutions(steps, uses);
  std::erase_if(steps, [](const Step& step) { return !step.launch; });
}

}  // namespace pd::plan
