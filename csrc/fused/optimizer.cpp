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
           std::span<const UpdateFactors> factors, TensorSpan powers = {}) {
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
  kernels::optimizer_step(rule, working, factors, dense(step.veto, DType::Bool), powers);
  const Tensor* result = working.data();
  for (size_t i = 0; i < step.params.size(); ++i) {
    for (size_t j = 0; j < state.size(); ++j, ++result) {
      const bool is_grad = j == 1;
      if (!is_grad && result->impl() != state[j][i].impl()) set_value(state[j][i], *result);
    }
  }
}

void advance(const Tensor& power, double beta) {
  if (power.dtype() == DType::Float32 && power.device().is_cpu()) {
    *power.data<float>() *= static_cast<float>(beta);
  } else {
    set_value(power, item<double>(power) * beta);
  }
}

// The same for many at once, and without reading them: a descent that only shrinks.
void advance_in_place(const Tensors& powers, double beta, const Tensor& veto) {
  apply(UpdateRule::Sgd, {.params = powers, .grads = powers, .veto = veto}, {},
        std::vector<UpdateFactors>(powers.size(), {.rate = 0, .shrink = beta}));
}

void check_state(RuleState state, size_t lists, const StepInputs& step) {
  PD_CHECK(state.size() == lists, "the rule needs ", lists, " lists of state, but got ",
           state.size(), ".");
  for (const Tensors& list : state) check_count(list.size(), step);
}

// For the rules that keep some of their state current on the host.
void check_unconditional(RuleState state, size_t lists, const StepInputs& step) {
  PD_CHECK(!step.veto, "this rule takes no veto.");
  check_state(state, lists, step);
}

// For the rules whose state is all elementwise.
void apply_to_all(UpdateRule rule, const StepInputs& step, RuleState state, size_t lists,
                  std::span<const UpdateFactors> factors) {
  check_state(state, lists, step);
  apply(rule, step, {state.begin(), state.end()}, factors);
}

// NAdam and RAdam keep three scalars for each parameter, each repeated for every element.
struct Scalars {
  double values[3];

  Scalars(RuleState state, size_t i) {
    for (int j = 0; j < 3; ++j) {
      const Tensor& x = state[j][i];
      values[j] = x.numel() ? item<double>(x.alias({{}, {}, x.offset()})) : 1;
    }
  }
  void store(RuleState state, size_t i) const {
    for (int j = 0; j < 3; ++j) set_value(state[j][i], values[j]);
  }
};

// `value` at the precision in which `like` would hold it.
double rounded(double value, const Tensor& like) {
  return like.dtype() == DType::Float64 ? value : static_cast<float>(value);
}

double norm(const Tensor& x) {
  return std::sqrt(item<double>(sum(fn::square(cast(x, computing_dtype(x))))));
}

}  // namespace

void sgd_step(const StepInputs& step) { apply(UpdateRule::Sgd, step, {}, factors_of(step, {})); }

void momentum_step(const StepInputs& step, const Tensors& velocities, double momentum,
                   bool nesterov, double grad_scale) {
  apply(nesterov ? UpdateRule::Nesterov : UpdateRule::Momentum, step, {velocities},
        factors_of(step, {.grad_scale = grad_scale, .beta1 = momentum}));
}

void adam_step(const StepInputs& step, const AdamState& state, double beta1, double beta2,
               double epsilon, bool is_decoupled) {
  check_count(state.beta1_powers.size(), step);
  check_count(state.beta2_powers.size(), step);
  auto all = factors_of(step, {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon});
  const bool can_read_powers = !step.veto && common_device(state.beta1_powers).is_cpu();
  Tensors powers;
  for (size_t i = 0; i < all.size(); ++i) {
    UpdateFactors& factors = all[i];
    if (is_decoupled) factors.shrink = 1 - factors.rate * std::exchange(factors.l2, 0);
    const Tensor &first = state.beta1_powers[i], &second = state.beta2_powers[i];
    if (can_read_powers) {
      factors.correct_bias(item<double>(first), std::sqrt(1 - item<double>(second)));
      continue;
    }
    for (const Tensor* power : {&first, &second}) {
      PD_CHECK(power->numel() == 1, "a power of beta has shape ", power->shape(), ".");
      powers.push_back(dense(*power, computing_dtype(step.params[i])));
    }
  }
  std::vector<TensorSpan> moments{state.moments1, state.moments2};
  if (!state.moments2_max.empty()) moments.push_back(state.moments2_max);
  apply(moments.size() == 2 ? UpdateRule::Adam : UpdateRule::AmsGrad, step, moments, all, powers);
  if (!can_read_powers) {
    advance_in_place(state.beta1_powers, beta1, step.veto);
    return advance_in_place(state.beta2_powers, beta2, step.veto);
  }
  for (const Tensor& power : state.beta1_powers) advance(power, beta1);
  for (const Tensor& power : state.beta2_powers) advance(power, beta2);
}

void adamax_step(const StepInputs& step, RuleState state, double beta1, double beta2,
                 double epsilon) {
  check_unconditional(state, 3, step);
  auto all = factors_of(step, {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon});
  for (size_t i = 0; i < all.size(); ++i) all[i].rate /= 1 - item<double>(state[2][i]);
  apply(UpdateRule::Adamax, step, {state[0], state[1]}, all);
  for (const Tensor& power : state[2]) advance(power, beta1);
}

void nadam_step(const StepInputs& step, RuleState state, double beta1, double beta2, double epsilon,
                double momentum_decay) {
  constexpr double kBase = 0.96;
  check_unconditional(state, 5, step);
  auto all = factors_of(step, {.beta1 = beta1, .beta2 = beta2});
  const auto momentum_at = [&](double power) {
    return beta1 * (1 - 0.5 * std::pow(power, momentum_decay));
  };
  std::vector<Scalars> scalars;
  for (size_t i = 0; i < all.size(); ++i) {
    auto& [base_power, beta2_power, product] = scalars.emplace_back(state, i).values;
    base_power *= kBase;
    beta2_power *= rounded(beta2, state[1][i]);
    const double now = momentum_at(base_power), next = momentum_at(base_power * kBase);
    product *= now;
    const double of_grad = (1 - now) / (1 - product), of_mean = next / (1 - product * next);
    const double correction = std::sqrt(1 - beta2_power);
    all[i].lookahead = of_grad / (of_grad + of_mean);
    all[i].rate *= (of_grad + of_mean) * correction;
    all[i].epsilon = epsilon * correction;
  }
  apply(UpdateRule::NAdam, step, {state[3], state[4]}, all);
  for (size_t i = 0; i < all.size(); ++i) scalars[i].store(state, i);
}

void radam_step(const StepInputs& step, RuleState state, double beta1, double beta2,
                double epsilon) {
  check_unconditional(state, 5, step);
  auto all = factors_of(step, {.beta1 = beta1, .beta2 = beta2, .epsilon = epsilon});
  std::vector<Scalars> scalars;
  std::vector<bool> is_rectified;
  for (size_t i = 0; i < all.size(); ++i) {
    auto& [beta1_power, beta2_power, shortfall] = scalars.emplace_back(state, i).values;
    // The window is a small difference of large numbers, so all must see the same beta2.
    const double beta = rounded(beta2, state[1][i]);
    beta1_power *= beta1;
    beta2_power = rounded(beta2_power * beta, state[1][i]);
    shortfall = (shortfall * (beta - beta2_power) + beta2_power) / (1 - beta2_power);
    const double limit = 2 / (1 - beta) - 1, window = limit - 2 * shortfall;
    all[i].rate /= 1 - beta1_power;
    is_rectified.push_back(window > 5);
    if (is_rectified.back()) {
      all[i].rate *= std::sqrt((1 - beta2_power) * (window - 4) * (window - 2) * limit /
                               ((limit - 4) * (limit - 2) * window));
    }
  }
  // Parameters that joined late may still be warming up; runs of like ones share a launch.
  for (size_t begin = 0, end; begin < all.size(); begin = end) {
    end = std::find(is_rectified.begin() + begin, is_rectified.end(), !is_rectified[begin]) -
          is_rectified.begin();
    const auto run = [&](const Tensors& list) {
      return Tensors(list.begin() + begin, list.begin() + end);
    };
    apply(is_rectified[begin] ? UpdateRule::Adam : UpdateRule::RAdamWarmup,
          {run(step.params), run(step.grads), {}, {}}, {run(state[3]), run(state[4])},
          std::span(all).subspan(begin, end - begin));
    for (size_t i = begin; i < end; ++i) scalars[i].store(state, i);
  }
}

void lamb_step(const StepInputs& step, RuleState state, double beta1, double beta2, double epsilon,
               bool always_adapt) {
  const GradMode off(false);
  check_unconditional(state, 4, step);
  check_count(step.rates.size(), step);
  check_count(step.decays.size(), step);
  // Adam with a rate of -1 adds its direction to what it is given: here, the decay terms.
  const size_t count = step.params.size();
  StepInputs adam{{}, step.grads, std::vector(count, -1.0), std::vector(count, 0.0)};
  for (size_t i = 0; i < count; ++i) {
    const Tensor& param = step.params[i];
    adam.params.push_back(cast(param, computing_dtype(param)) * step.decays[i]);
  }
  adam_step(adam, {state[0], state[1], {}, state[2], state[3]}, beta1, beta2, epsilon, false);
  StepInputs descent{step.params, adam.params, step.rates, adam.decays};
  for (size_t i = 0; i < count; ++i) {
    if (step.decays[i] == 0 && !always_adapt) continue;
    const double size = norm(step.params[i]), move = norm(adam.params[i]);
    if (size > 0 && move > 0) descent.rates[i] *= size / move;
  }
  sgd_step(descent);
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
  apply_to_all(UpdateRule::AverageGradient, step, state, 2, factors_of(step, {}));
}

}  // namespace pd
