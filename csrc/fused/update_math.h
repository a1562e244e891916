// The arithmetic of each optimizer, for the loops of every device.
#pragma once

#include <cstdint>

#include "fused/update_rule.h"
#include "ops/scalar_math.h"

namespace pd::PD_ISA::math {

// `arrays` are a parameter, its gradient and its state. loop(step) calls step(i) for each element.
template <class T, class Loop>
PD_INLINE void update(UpdateRule rule, const UpdateFactors& factors, T* const* arrays, Loop loop) {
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
      return run([=, share = T(factors.lookahead)](int64_t i, T g) {
        return ((1 - share) * average(first[i], beta1, g) + share * g) /
               (sqrt(average(second[i], beta2, g * g)) + epsilon);
      });
    case UpdateRule::RAdamWarmup:
      return run([=](int64_t i, T g) {
        average(second[i], beta2, g * g);
        return average(first[i], beta1, g);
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
