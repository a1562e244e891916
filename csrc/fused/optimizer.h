// One step for many parameters at once, in place.
#pragma once

#include "fused/kernels.h"

namespace pd {

// One gradient, learning rate and weight decay for each parameter.
struct StepInputs {
  Tensors params, grads;
  std::vector<double> rates, decays;
  // A 0-d bool that cancels the step without the host having to read it.
  Tensor veto;
};

struct AdamState {
  Tensors moments1, moments2;
  Tensors moments2_max;  // Empty unless this is AMSGrad.
  // beta^t for the step about to be taken, which advances them.
  Tensors beta1_powers, beta2_powers;
};

void sgd_step(const StepInputs& step);
void momentum_step(const StepInputs& step, const Tensors& velocities, double momentum,
                   bool nesterov, double grad_scale);
// Decoupled decay shrinks the parameter; otherwise it joins the gradient.
void adam_step(const StepInputs& step, const AdamState& state, double beta1, double beta2,
               double epsilon, bool is_decoupled);

// The other rules take their state as one list for each name in the comment.
using RuleState = std::span<const Tensors>;

// mean, largest magnitude, beta1^t
void adamax_step(const StepInputs& step, RuleState state, double beta1, double beta2,
                 double epsilon);
// 0.96^t, beta2^t, product of the momenta, mean, mean square
void nadam_step(const StepInputs& step, RuleState state, double beta1, double beta2, double epsilon,
                double momentum_decay);
// beta1^t, beta2^t, t beta2^t / (1 - beta2^t), mean, mean square
void radam_step(const StepInputs& step, RuleState state, double beta1, double beta2,
                double epsilon);
// mean, mean square, beta1^t, beta2^t. The decay is decoupled.
void lamb_step(const StepInputs& step, RuleState state, double beta1, double beta2, double epsilon,
               bool always_adapt);
// sum of squares
void adagrad_step(const StepInputs& step, RuleState state, double epsilon);
// mean square of the gradient, mean square of the update
void adadelta_step(const StepInputs& step, RuleState state, double rho, double epsilon);
// velocity, mean square, mean
void rmsprop_step(const StepInputs& step, RuleState state, double rho, double epsilon,
                  double momentum, bool is_centered);
// last gradient, step sizes. These take the place of the rates.
void rprop_step(const StepInputs& step, RuleState state, double shrink, double grow, double low,
                double high);
// sum of the kept gradients, the oldest of them, how many they are with the new one
void asgd_step(const StepInputs& step, RuleState state);

}  // namespace pd
