#include "fused/optimizer.h"

#include "python/bindings.h"

namespace pd::python {
namespace {

// `columns` lists the parameters, their gradients, and then each kind of state.
template <class... Settings>
void bind_rule(py::module_& m, const char* name,
               void (*rule)(const StepInputs&, RuleState, Settings...), auto... names) {
  m.def(
      name,
      [rule](const std::vector<Tensors>& columns, const std::vector<double>& rates,
             const std::vector<double>& decays, Settings... settings, const MaybeTensor& veto) {
        PD_CHECK(columns.size() >= 2, "expected a list of parameters and one of gradients.");
        rule({columns[0], columns[1], rates, decays, veto}, RuleState(columns).subspan(2),
             settings...);
      },
      "columns"_a, "rates"_a, "decays"_a, names..., "veto"_a = py::none());
}

}  // namespace

PD_BINDINGS(m) {
  using List = const Tensors&;
  using Veto = const MaybeTensor&;
  const py::arg_v no_veto = "veto"_a = py::none();
  using Numbers = const std::vector<double>&;
  m.def(
      "sgd_step",
      [](List params, List grads, Numbers rates, Numbers decays, Veto veto) {
        sgd_step({params, grads, rates, decays, veto});
      },
      "params"_a, "grads"_a, "rates"_a, "decays"_a, no_veto);
  m.def(
      "momentum_step",
      [](List params, List grads, List velocities, Numbers rates, Numbers decays, double momentum,
         bool nesterov, double rescale_grad, Veto veto) {
        momentum_step({params, grads, rates, decays, veto}, velocities, momentum, nesterov,
                      rescale_grad);
      },
      "params"_a, "grads"_a, "velocities"_a, "rates"_a, "decays"_a, "momentum"_a, "nesterov"_a,
      "rescale_grad"_a, no_veto);
  m.def(
      "adam_step",
      [](List params, List grads, List moments1, List moments2, List moments2_max,
         List beta1_powers, List beta2_powers, Numbers rates, Numbers decays, double beta1,
         double beta2, double epsilon, bool decoupled, Veto veto) {
        adam_step({params, grads, rates, decays, veto},
                  {moments1, moments2, moments2_max, beta1_powers, beta2_powers}, beta1, beta2,
                  epsilon, decoupled);
      },
      "params"_a, "grads"_a, "moments1"_a, "moments2"_a, "moments2_max"_a, "beta1_powers"_a,
      "beta2_powers"_a, "rates"_a, "decays"_a, "beta1"_a, "beta2"_a, "epsilon"_a, "decoupled"_a,
      no_veto);
  bind_rule(m, "adamax_step", adamax_step, "beta1"_a, "beta2"_a, "epsilon"_a);
  bind_rule(m, "nadam_step", nadam_step, "beta1"_a, "beta2"_a, "epsilon"_a, "momentum_decay"_a);
  bind_rule(m, "radam_step", radam_step, "beta1"_a, "beta2"_a, "epsilon"_a);
  bind_rule(m, "lamb_step", lamb_step, "beta1"_a, "beta2"_a, "epsilon"_a, "always_adapt"_a);
  bind_rule(m, "adagrad_step", adagrad_step, "epsilon"_a);
  bind_rule(m, "adadelta_step", adadelta_step, "rho"_a, "epsilon"_a);
  bind_rule(m, "rmsprop_step", rmsprop_step, "rho"_a, "epsilon"_a, "momentum"_a, "centered"_a);
  bind_rule(m, "rprop_step", rprop_step, "shrink"_a, "grow"_a, "low"_a, "high"_a);
  bind_rule(m, "asgd_step", asgd_step);
}

}  // namespace pd::python
