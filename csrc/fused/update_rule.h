#pragma once

namespace pd {

enum class UpdateRule {
  Sgd,
  Momentum,
  Nesterov,
  Adam,
  AmsGrad,
  NAdam,
  RAdamWarmup,
  Adamax,
  Adagrad,
  Adadelta,
  RmsProp,
  CenteredRmsProp,
  Rprop,
  AverageGradient
};

// A parameter, its gradient and up to three tensors of state.
inline constexpr int kMaxUpdateArity = 5;

// param = param * shrink - rate * direction(grad * grad_scale + l2 * param)
struct UpdateFactors {
  double rate;
  double l2 = 0;
  double shrink = 1;
  double grad_scale = 1;
  double beta1 = 0, beta2 = 0, epsilon = 0;
  double gain = 0;       // RMSProp's rate, which scales the gradient before it joins the velocity.
  double lookahead = 0;  // NAdam's share of the gradient itself, beside its running mean.
  double low = 0, high = 0;  // The bounds of Rprop's step sizes, which beta1 and beta2 scale.

  // Both of Adam's bias corrections fold into the rate and epsilon.
  void correct_bias(double beta1_power, double root_of_beta2_gap) {
    rate *= root_of_beta2_gap / (1 - beta1_power);
    epsilon *= root_of_beta2_gap;
  }
};

}  // namespace pd
