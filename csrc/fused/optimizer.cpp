#include "fused/optimizer.h"

#include <algorithm>
#include <cmath>

#include "fused/support.h"
#include "ops/copy.h"
#include "ops/elementwise.h"
#include "ops/reduce.h"

namespace pd {
namespace {

void check_count(size_t count, const StepInputs& step) {
  PD_CHECK(count == step.params.size(), "there are ", step.params.size(), " parameters, but ",
           count, " entries in a list that goes with them.");
}

std::vector<UpdateFactors> factors_of(const StepInputs& step, const UpdateFactors& shared) {
  check_count(step.rates.size(), step);
  check_count(step.decays.size(), step);
  std::vector<UpdateFactors> factors(step.params.size(), shared);
  for (size_t i = 0; i < factors.size(); ++i) {
    factors[i].rate = step.rates[i];
    factors[i].l2 = step.decays[i];
  }
  return factors;
}

// Checks everything before it changes anything. Tensors that the kernel cannot work on where they
// are go through a copy. Adversarial training often steps one network between a forward pass
// through it and the backward pass, which must still see the old weights.
void apply(UpdateRule rule, const StepInputs& step, std::vector<TensorSpan> state,
           std::span<const UpdateFactors> factors, TensorSpan scalars = {}) {
  const GradMode off(false);
  state.insert(state.begin(), {step.params, step.grads});
  for (TensorSpan list : state) check_count(list.size(), step);
  PD_CHECK(!step.veto || step.veto.numel() == 1, "the veto must have one element.");
  Tensors working;
  for (size_t i = 0; i < step.params.size(); ++i) {
    const Tensor& param = step.params[i];
    check_writable(param);
    for (TensorSpan list : state) {
      PD_CHECK(list[i].shape() == param.shape(), "a gradient or state of shape ", list[i].shape(),
               " does not fit a parameter of shape ", param.shape(), ".");
      working.push_back(dense(list[i], computing_dtype(param)));
    }
  }
  for (const Tensor& param : step.params) spare_saved(param);
  kernels::optimizer_step(rule, working, factors, dense(step.veto, DType::Bool), scalars);
  const Tensor* result = working.data();
  for (size_t i = 0; i < step.params.size(); ++i) {
    for (size_t j = 0; j < state.size(); ++j, ++result) {
      const bool is_grad = j == 1;
      if (!is_grad && result->impl() != state[j][i].impl()) set_value(state[j][i], *result);
    }
  }
}

// Two scalars for each parameter, as the kernel takes them.
Tensors in_pairs(const StepInputs& step, const Tensors& firsts, const Tensors& seconds) {
  check_count(firsts.size(), step);
  check_count(seconds.size(), step);
  Tensors scalars;
  scalars.reserve(2 * firsts.size());
  for (size_t i = 0; i < firsts.size(); ++i) {
    for (const Tensor* x : {&firsts[i], &seconds[i]}) {
      PD_CHECK(x->numel() == 1, "a scalar of the state has shape ", x->shape(), ".");
      scalars.push_back(dense(*x, computing_dtype(step.params[i])));
    }
  }
  return scalars;
}

// Multiplies each power by beta. In general that is a descent that only shrinks.
void advance(const Tensors& powers, double beta, const Tensor& veto) {
  const auto is_at_hand = [](const Tensor& x) {
    return x.dtype() == DType::Float32 && x.device().is_cpu();
  };
  if (!veto && std::ranges::all_of(powers, is_at_hand)) {
    for (const Tensor& power : powers) *power.data<float>() *= static_cast<float>(beta);
    return;
  }
  apply(UpdateRule::Sgd, {.params = powers, .grads = powers, .veto = veto}, {},
        std::vector<UpdateFactors>(powers.size(), {.rate = 0, .shrink = beta}));
}

void check_state(RuleState state, size_t lists, const StepInputs& step) {
  PD_CHECK(state.size() == lists, "the rule needs ", lists, " lists of state, but got ",
           state.size(), ".");
  for (const Tensors& list : state) check_count(list.size(), step);
}

// For the rules whose state is all elementwise.
void apply_to_all(UpdateRule rule, const StepInputs& step, RuleState state, size_t lists,
                  std::span<const UpdateFactors> factors) {
  check_state(state, lists, step);
  apply(rule, step, {state.begin(), state.end()}, factors);
}

// NAdam and RAdam list their scalars first, and the kernel takes them last.
void apply_with_progress(UpdateRule rule, const StepInputs& step, RuleState state,
                         const UpdateFactors& shared) {
  check_state(state, 5, step);
  apply(rule, step, {state[3], state[4], state[0], state[1], state[2]}, factors_of(step, shared));
}

Tensor norm(const Tensor& x) { return fn::sqrt(sum(fn::square(cast(x, computing_dtype(x))))); }

}  // namespace

void sgd_step(const StepInputs& step) { apply(UpdateRule::Sgd, step, {}, factors_of(step, {})); }

void momentum_step(const StepInputs& step, const Tensors& velocities, double momentum,
                   bool nesterov, double grad_scale) {
  apply(nesterov ? UpdateRule::Nesterov : UpdateRule::Momentum, step, {velocities},
        factors_of(step, {.grad_scale = grad_scale, .beta1 = momentum}));
}

void adam_step(const StepInputs& step, const AdamState& state, double beta1, double beta2,
               double epsilon, bool is_decoupled) {
  auto all = factors_of(step, {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon});
  for (UpdateFactors& factors : all) {
    if (is_decoupled) factors.shrink = 1 - factors.rate * std::exchange(factors.l2, 0);
  }
  std::vector<TensorSpan> moments{state.moments1, state.moments2};
  if (!state.moments2_max.empty()) moments.push_back(state.moments2_max);
  apply(moments.size() == 2 ? UpdateRule::Adam : UpdateRule::AmsGrad, step, moments, all,
        in_pairs(step, state.beta1_powers, state.beta2_powers));
  advance(state.beta1_powers, beta1, step.veto);
  advance(state.beta2_powers, beta2, step.veto);
}

void adamax_step(const StepInputs& step, RuleState state, double beta1, double beta2,
                 double epsilon) {
  check_state(state, 3, step);
  apply(UpdateRule::Adamax, step, {state[0], state[1]},
        factors_of(step, {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon}),
        in_pairs(step, state[2], state[2]));
  advance(state[2], beta1, step.veto);
}

void nadam_step(const StepInputs& step, RuleState state, double beta1, double beta2, double epsilon,
                double momentum_decay) {
  apply_with_progress(
      UpdateRule::NAdam, step, state,
      {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon, .momentum_decay = momentum_decay});
}

void radam_step(const StepInputs& step, RuleState state, double beta1, double beta2,
                double epsilon) {
  apply_with_progress(UpdateRule::RAdam, step, state,
                      {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon});
}

void lamb_step(const StepInputs& step, RuleState state, double beta1, double beta2, double epsilon,
               bool always_adapt) {
  const GradMode off(false);
  check_state(state, 4, step);
  check_count(step.rates.size(), step);
  check_count(step.decays.size(), step);
  // Adam with a rate of -1 adds its direction to what it is given: here, the decay terms.
  const size_t count = step.params.size();
  StepInputs adam{{}, step.grads, std::vector(count, -1.0), std::vector(count, 0.0), step.veto};
  for (size_t i = 0; i < count; ++i) {
    const Tensor& param = step.params[i];
    adam.params.push_back(cast(param, computing_dtype(param)) * step.decays[i]);
  }
  adam_step(adam, {state[0], state[1], {}, state[2], state[3]}, beta1, beta2, epsilon, false);
  Tensors sizes = state[2], moves = state[2];  // Any scalar over itself leaves a rate as it is.
  for (size_t i = 0; i < count; ++i) {
    if (step.decays[i] == 0 && !always_adapt) continue;
    sizes[i] = norm(step.params[i]), moves[i] = norm(adam.params[i]);
  }
  const StepInputs descent{step.params, adam.params, step.rates, adam.decays, step.veto};
  apply(UpdateRule::Sgd, descent, {}, factors_of(descent, {}), in_pairs(step, sizes, moves));
}

void adagrad_step(const StepInputs& step, RuleState state, double epsilon) {
  apply_to_all(UpdateRule::Adagrad, step, state, 1, factors_of(step, {.epsilon = epsilon}));
}

void adadelta_step(const StepInputs& step, RuleState state, double rho, double epsilon) {
  apply_to_all(UpdateRule::Adadelta, step, state, 2,
               factors_of(step, {.beta2 = rho, .epsilon = epsilon}));
}

void rmsprop_step(const StepInputs& step, RuleState state, double rho, double epsilon,
                  double momentum, bool is_centered) {
  auto all = factors_of(step, {.beta1 = momentum, .beta2 = rho, .epsilon = epsilon});
  for (UpdateFactors& factors : all) factors.gain = std::exchange(factors.rate, 1);
  apply_to_all(is_centered ? UpdateRule::CenteredRmsProp : UpdateRule::RmsProp, step, state, 3,
               all);
}

void rprop_step(const StepInputs& step, RuleState state, double shrink, double grow, double low,
                double high) {
  auto all = factors_of(step, {.beta1 = shrink, .beta2 = grow, .low = low, .high = high});
  for (UpdateFactors& factors : all) factors.rate = 1;
  apply_to_all(UpdateRule::Rprop, step, state, 2, all);
}

void asgd_step(const StepInputs& step, RuleState state) {
  check_state(state, 3, step);
  apply(UpdateRule::AverageGradient, step, {state[0], state[1]}, factors_of(step, {}),
        in_pairs(step, state[2], state[2]));
}

}  // namespace pd
