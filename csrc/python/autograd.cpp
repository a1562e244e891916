#include "autograd/engine.h"
#include "autograd/gradient.h"
#include "ops/copy.h"
#include "python/bindings.h"
#include "python/hooks.h"

namespace pd::python {
namespace {

using MaybeTensors = std::vector<MaybeTensor>;

Tensors plain(const MaybeTensors& tensors) { return {tensors.begin(), tensors.end()}; }

MaybeTensors optional(const Tensors& tensors) {
  MaybeTensors result;
  for (const Tensor& tensor : tensors) result.push_back({tensor});
  return result;
}

bool holds_recorded_tensor(py::handle value, int depth = 0) {
  if (is_tensor(value)) return requires_grad(unwrap(value));
  if (depth > 8 || !(PyList_Check(value.ptr()) || PyTuple_Check(value.ptr()))) return false;
  for (py::handle item : value) {
    if (holds_recorded_tensor(item, depth + 1)) return true;
  }
  return false;
}

Tensors attach_gradient(std::string name, const MaybeTensors& inputs, const Tensors& outputs,
                        const MaybeTensors& to_save, py::object rule, bool materialize) {
  Tensors results, saved = plain(to_save);
  for (const Tensor& output : outputs) {
    results.push_back(detach(output));
    const auto is_output = [&](const Tensor& tensor) { return tensor.impl() == output.impl(); };
    if (std::ranges::none_of(inputs, is_output))
      std::ranges::replace_if(saved, is_output, results.back());
  }
  if (!any_needs_grad(plain(inputs))) return results;
  const auto native_rule = [rule = share(std::move(rule))](const GradContext& context) {
    MaybeTensors grads;
    for (const Tensor& grad : context.grads) grads.push_back({for_python(grad)});
    const py::object returned = (*rule)(grads, optional(context.saved));
    Tensors input_grads;
    for (py::handle grad : returned)
      input_grads.push_back(grad.is_none() ? Tensor() : to_tensor(grad));
    PD_CHECK(input_grads.size() == context.needs.size(), "a gradient function returned ",
             input_grads.size(), " values for ", context.needs.size(), " inputs.");
    return input_grads;
  };
  record(std::move(name), plain(inputs), results, saved, native_rule).materializes = materialize;
  return results;
}

std::optional<std::shared_ptr<Node>> node_or_none(const Edge& edge) {
  return edge.node ? std::optional(edge.node) : std::nullopt;
}

}  // namespace

PD_BINDINGS(m) {
  py::class_<Node, std::shared_ptr<Node>>(m, "Node", "One recorded call on the tape.")
      .def_readonly("name", &Node::name)
      .def_property_readonly("next", [](const Node& node) {
        std::vector<std::optional<std::shared_ptr<Node>>> next;
        for (const Edge& edge : node.inputs) next.push_back(node_or_none(edge));
        return next;
      });
  m.def("grad_node", [](const Tensor& x) { return node_or_none(gradient_edge(x)); }, "x"_a);

  m.def("is_grad_enabled", grad_enabled);
  m.def("set_grad_enabled", set_grad_enabled, "on"_a);
  m.def(
      "needs_grad",
      [](py::handle values) { return grad_enabled() && holds_recorded_tensor(values); },
      "values"_a);
  m.def(
      "backward",
      [](const Tensors& outputs, const MaybeTensors& seeds, bool retain_graph) {
        backward(outputs, plain(seeds), retain_graph);
      },
      "outputs"_a, "seeds"_a, "retain_graph"_a);
  m.def(
      "grad",
      [](const Tensors& outputs, const Tensors& inputs, const MaybeTensors& seeds,
         bool retain_graph, bool create_graph, const Tensors& blocked) {
        return optional(grad(outputs, inputs, plain(seeds), {retain_graph, create_graph, blocked}));
      },
      "outputs"_a, "inputs"_a, "seeds"_a, "retain_graph"_a, "create_graph"_a, "blocked"_a);

  m.def("spare_saved", spare_saved, "x"_a);
  m.def("is_in_backward", is_in_backward);
  m.def(
      "after_backward",
      [](py::object callback) {
        after_backward([callback = share(std::move(callback))] { (*callback)(); });
      },
      "callback"_a);
  m.def("update_grad", update_grad, "x"_a, "grad"_a);
  m.def("retain_grad", retain_grad, "x"_a);
  m.def(
      "clear_grads",
      [](const Tensors& params, bool set_to_zero) {
        for (const Tensor& param : params) clear_grad(param, set_to_zero);
      },
      "params"_a, "set_to_zero"_a);
  m.def("attach_gradient", attach_gradient, "name"_a, "inputs"_a, "outputs"_a, "saved"_a, "rule"_a,
        "materialize"_a = true);
}

}  // namespace pd::python
