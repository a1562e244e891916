// The arithmetic of each optimizer, for the loops of every device.
#pragma once

#include <cstdint>

#include "fused/update_rule.h"
#include "ops/scalar_math.h"

namespace pd::PD_ISA::math {

// Folds into the factors the two scalars that a rule keeps, or is given, for a parameter.
PD_INLINE void allow_for(UpdateRule rule, double a, double b, UpdateFactors& factors) {
  if (rule == UpdateRule::Adam || rule == UpdateRule::AmsGrad) {  // beta1^t and beta2^t.
    factors.rate *= sqrt(1 - b) / (1 - a);
    factors.epsilon *= sqrt(1 - b);
  } else if (rule == UpdateRule::Adamax) {  // beta1^t.
    factors.rate /= 1 - a;
  } else if (rule == UpdateRule::AverageGradient) {  // The number of gradients.
    factors.rate /= a;
  } else if (a > 0 && b > 0) {  // Lamb's norms of the parameter and of its step.
    factors.rate *= a / b;
  }
}

// NAdam and RAdam keep three scalars for each parameter, each repeated for every element. So every
// thread can read and advance a copy of its own.
struct Progress {
  double scalars[3];
  double lookahead = 0;  // NAdam's share of the gradient itself, beside its running mean.
  bool is_rectified = false;
};

// 0.96^t, beta2^t, and the product of the momenta.
template <class T>
PD_INLINE void advance_nadam(Progress& progress, UpdateFactors& factors) {
  constexpr double kBase = 0.96;
  const auto momentum_at = [&](double power) {
    return factors.beta1 * (1 - 0.5 * pow(power, factors.momentum_decay));
  };
  auto& [base_power, beta2_power, product] = progress.scalars;
  base_power *= kBase;
  beta2_power *= T(factors.beta2);
  const double now = momentum_at(base_power), next = momentum_at(base_power * kBase);
  product *= now;
  const double of_grad = (1 - now) / (1 - product), of_mean = next / (1 - product * next);
  const double correction = sqrt(1 - beta2_power);
  progress.lookahead = of_grad / (of_grad + of_mean);
  factors.rate *= (of_grad + of_mean) * correction;
  factors.epsilon *= correction;
}

// beta1^t, beta2^t, and t beta2^t / (1 - beta2^t).
template <class T>
PD_INLINE void advance_radam(Progress& progress, UpdateFactors& factors) {
  auto& [beta1_power, beta2_power, shortfall] = progress.scalars;
  // The window is a small difference of large numbers, so all must see the same beta2.
  const double beta = T(factors.beta2);
  beta1_power *= factors.beta1;
  beta2_power = T(beta2_power * beta);
  shortfall = (shortfall * (beta - beta2_power) + beta2_power) / (1 - beta2_power);
  const double limit = 2 / (1 - beta) - 1, window = limit - 2 * shortfall;
  factors.rate /= 1 - beta1_power;
  progress.is_rectified = window > 5;
  if (progress.is_rectified) {
    factors.rate *= sqrt((1 - beta2_power) * (window - 4) * (window - 2) * limit /
                         ((limit - 4) * (limit - 2) * window));
  }
}

// `arrays` are a parameter, its gradient and its state, from the caller's first element on.
// loop(step) calls step(i) for each of the caller's elements.
template <class T, class Loop>
PD_INLINE void update(UpdateRule rule, UpdateFactors factors, T* const* arrays, Loop loop) {
  Progress progress{};
  if (rule == UpdateRule::NAdam || rule == UpdateRule::RAdam) {
    for (int j = 0; j < 3; ++j) progress.scalars[j] = *arrays[4 + j];
    rule == UpdateRule::NAdam ? advance_nadam<T>(progress, factors)
                              : advance_radam<T>(progress, factors);
    for (int j = 0; j < 3; ++j) {
      loop([to = arrays[4 + j], value = T(progress.scalars[j])](int64_t i) { to[i] = value; });
    }
  }
  T *param = arrays[0], *grad = arrays[1], *first = arrays[2], *second = arrays[3],
    *third = arrays[4];
  const T rate = factors.rate, l2 = factors.l2, shrink = factors.shrink, scale = factors.grad_scale;
  const T beta1 = factors.beta1, beta2 = factors.beta2, epsilon = factors.epsilon,
          gain = factors.gain;
  // What all rules share, around direction(i, gradient): the step before the rate scales it.
  const auto run = [&](auto direction) {
    loop([=](int64_t i) {
      // Without the test, an infinite parameter would turn into NaN.
      const T g = grad[i] * scale + (l2 != 0 ? l2 * param[i] : 0);
      param[i] = param[i] * shrink - rate * direction(i, g);
    });
  };
  const auto average = [](T& state, T beta, T value) {
    return state = beta * state + (1 - beta) * value;
  };
  switch (rule) {
    case UpdateRule::Sgd:
      return run([](int64_t, T g) { return g; });
    case UpdateRule::Momentum:
      return run([=](int64_t i, T g) { return first[i] = beta1 * first[i] + g; });
    case UpdateRule::Nesterov:
      return run([=](int64_t i, T g) { return g + beta1 * (first[i] = beta1 * first[i] + g); });
    case UpdateRule::RAdam:
      if (!progress.is_rectified) {
        return run([=](int64_t i, T g) {
          average(second[i], beta2, g * g);
          return average(first[i], beta1, g);
        });
      }
      [[fallthrough]];
    case UpdateRule::Adam:
      return run([=](int64_t i, T g) {
        return average(first[i], beta1, g) / (sqrt(average(second[i], beta2, g * g)) + epsilon);
      });
    case UpdateRule::AmsGrad:
      return run([=](int64_t i, T g) {
        const T square = average(second[i], beta2, g * g);
        third[i] = square > third[i] ? square : third[i];
        return average(first[i], beta1, g) / (sqrt(third[i]) + epsilon);
      });
    case UpdateRule::NAdam:
      return run([=, share = T(progress.lookahead)](int64_t i, T g) {
        return ((1 - share) * average(first[i], beta1, g) + share * g) /
               (sqrt(average(second[i], beta2, g * g)) + epsilon);
      });
    case UpdateRule::Adamax:
      return run([=](int64_t i, T g) {
        const T decayed = beta2 * second[i] + epsilon, size = abs(g);
        return average(first[i], beta1, g) / (second[i] = size > decayed ? size : decayed);
      });
    case UpdateRule::Adagrad:
      return run([=](int64_t i, T g) { return g / (sqrt(first[i] += g * g) + epsilon); });
    case UpdateRule::Adadelta:
      return run([=](int64_t i, T g) {
        const T move =
            g * sqrt((second[i] + epsilon) / (average(first[i], beta2, g * g) + epsilon));
        average(second[i], beta2, move * move);
        return move;
      });
    case UpdateRule::RmsProp:
      return run([=](int64_t i, T g) {
        const T spread = average(second[i], beta2, g * g);
        return first[i] = beta1 * first[i] + gain * g / sqrt(spread + epsilon);
      });
    case UpdateRule::CenteredRmsProp:
      return run([=](int64_t i, T g) {
        const T mean = average(third[i], beta2, g);
        // Rounding may take the variance of a constant gradient below zero.
        const T spread = average(second[i], beta2, g * g) - mean * mean;
        return first[i] = beta1 * first[i] + gain * g / sqrt((spread < 0 ? 0 : spread) + epsilon);
      });
    case UpdateRule::Rprop:
      return run([=, low = T(factors.low), high = T(factors.high)](int64_t i, T g) {
        const T agreement = g * first[i];
        const T size = second[i] * (agreement < 0 ? beta1 : agreement > 0 ? beta2 : 1);
        second[i] = size < low ? low : size > high ? high : size;
        first[i] = g = agreement < 0 ? 0 : g;
        return g > 0 ? second[i] : g < 0 ? -second[i] : g;
      });
    case UpdateRule::AverageGradient:
      return run([=](int64_t i, T g) {
        first[i] += g - second[i];
        second[i] = g;
        return first[i];
      });
  }
}

}  // namespace pd::PD_ISA::math
