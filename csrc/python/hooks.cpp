#include "python/hooks.h"

#include "autograd/gradient.h"
#include "ops/copy.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

struct PythonHook {
  std::shared_ptr<py::object> function;

  Tensor operator()(const Tensor& grad) const {
    const Tensor given = for_python(grad);
    const py::object replacement = (*function)(given);
    return replacement.is_none() ? given : to_tensor(replacement);
  }
};

struct HookHandle {
  std::weak_ptr<Node> node;  // Weak, so that a handle does not keep a graph alive.
  int64_t key;

  bool remove() const {
    const std::shared_ptr<Node> alive = node.lock();
    return alive && remove_hook(*alive, key);
  }
};

// The tensor's node, if nothing else leads to it. Only then does the tensor own the node's hooks.
Node* owned_node(PyObject* tensor) {
  const std::shared_ptr<TensorImpl>& impl = unwrap(tensor).impl();
  const bool is_owner = impl.use_count() == 1 && impl->history.edge.node.use_count() == 1;
  return is_owner ? impl->history.edge.node.get() : nullptr;
}

void set_saved_tensor_hooks(py::object pack, py::object unpack) {
  if (pack.is_none()) return void(set_save_hook(nullptr));
  set_save_hook(
      [pack = share(std::move(pack)), unpack = share(std::move(unpack))](const Tensor& x) {
        return [unpack, packed = share((*pack)(x)), shape = x.shape(), dtype = x.dtype()] {
          const Tensor unpacked = to_tensor((*unpack)(*packed));
          PD_CHECK(unpacked.shape() == shape, "the unpack hook returned shape ", unpacked.shape(),
                   " for a tensor of shape ", shape, ".");
          return cast(unpacked, dtype);
        };
      });
}

}  // namespace

Tensor for_python(const Tensor& grad) { return grad && !grad.is_exclusive() ? clone(grad) : grad; }

int traverse_hooks(PyObject* tensor, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(tensor));
  const Node* node = owned_node(tensor);
  if (!node) return 0;
  for (const Node::Output& output : node->outputs) {
    for (const auto& [key, hook] : output.hooks) {
      if (const auto* python = hook.target<PythonHook>()) Py_VISIT(python->function->ptr());
    }
  }
  return 0;
}

int clear_hooks(PyObject* tensor) {
  if (Node* node = owned_node(tensor)) {
    for (Node::Output& output : node->outputs) std::exchange(output.hooks, {});
  }
  return 0;
}

PD_BINDINGS(m) {
  py::class_<HookHandle>(m, "HookHandle", "What `Tensor.register_hook` returns.")
      .def("remove", &HookHandle::remove, "Remove the hook; tell whether it was still registered.");
  m.def(
      "add_hook",
      [](const Tensor& x, py::object hook) {
        const int64_t key = add_hook(x, PythonHook{share(std::move(hook))});
        return HookHandle{x.history().edge.node, key};
      },
      "x"_a, "hook"_a);
  m.def("set_saved_tensor_hooks", set_saved_tensor_hooks, "pack"_a, "unpack"_a);
}

}  // namespace pd::python
