#pragma once

namespace pd {

enum class UpdateRule {
  Sgd,
  Momentum,
  Nesterov,
  Adam,
  AmsGrad,
  NAdam,
  RAdam,
  Adamax,
  Adagrad,
  Adadelta,
  RmsProp,
  CenteredRmsProp,
  Rprop,
  AverageGradient
};

// A parameter, its gradient and up to five tensors of state.
inline constexpr int kMaxUpdateArity = 7;

// param = param * shrink - rate * direction(grad * grad_scale + l2 * param)
struct UpdateFactors {
  double rate;
  double l2 = 0;
  double shrink = 1;
  double grad_scale = 1;
  double beta1 = 0, beta2 = 0, epsilon = 0;
  double gain = 0;  // RMSProp's rate, which scales the gradient before it joins the velocity.
  double momentum_decay = 0;  // NAdam's.
  double low = 0, high = 0;   // The bounds of Rprop's step sizes, which beta1 and beta2 scale.
};

}  // namespace pd
