#include "plan/plan.h"

#include "python/autocast.h"
#include "python/bindings.h"
#include "python/call.h"

namespace pd::python {
namespace {

using plan::Plan;

// Absent if one of them is no tensor.
std::optional<Tensors> as_tensors(const py::tuple& objects) {
  Tensors tensors;
  tensors.reserve(objects.size());
  for (py::handle object : objects) {
    if (!is_tensor(object)) return std::nullopt;
    tensors.push_back(unwrap(object));
  }
  return tensors;
}

std::optional<py::bytes> signature_of(const py::tuple& inputs) {
  const std::optional<Tensors> tensors = is_recording_graph() ? std::nullopt : as_tensors(inputs);
  const plan::Signature signature = tensors ? plan::signature_of(*tensors) : "";
  return signature.empty() ? std::nullopt : std::optional(py::bytes(signature));
}

std::shared_ptr<Plan> record_plan(const py::object& function, const Tensors& examples) {
  const auto call = [&](const Tensors& inputs, const std::function<void()>& check) {
    // The function might keep what it is given, which must then not reach into this frame.
    const auto shared = std::make_shared<std::function<void()>>(check);
    const py::cpp_function checker([weak = std::weak_ptr(shared)] {
      if (const auto alive = weak.lock()) (*alive)();
    });
    Tensors results;
    for (py::handle result : function(inputs, checker)) {
      PD_CHECK_AS(InvalidType, is_tensor(result), "a plan cannot return ", type_name(result), ".");
      results.push_back(unwrap(result));
    }
    return results;
  };
  const std::shared_ptr<Plan> plan = Plan::record(call, examples);
  const SuspendedAutocast suspended;  // A backward pass casts nothing.
  plan->record_gradient();
  return plan;
}

}  // namespace

PD_BINDINGS(m) {
  py::class_<Plan, std::shared_ptr<Plan>>(m, "Plan", "The kernels that a function launches.")
      .def(py::init(&record_plan), "function"_a, "examples"_a)
      .def(
          "run", [](Plan& plan, const Tensors& inputs) { return plan.run(inputs); }, "inputs"_a)
      .def_property_readonly("kernels", &Plan::kernel_names);
  m.def("plan_signature", signature_of, "inputs"_a);
}

}  // namespace pd::python
