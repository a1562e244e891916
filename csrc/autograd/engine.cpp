#include "autograd/engine.h"

#include <map>
#include <queue>
#include <unordered_map>

#include "autograd/gradient.h"
#include "core/events.h"
#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/reduce.h"
#include "ops/view.h"

namespace pd {
namespace {

// Undoes the broadcasting and promotion of the forward call.
Tensor conform(const Tensor& grad, const Node::Output& to) {
  return to_device(cast(sum_to(grad, to.shape), to.dtype), to.device);
}

Tensor run_hooks(const Node::Output& output, Tensor grad) {
  // A copy, since a hook may remove itself.
  for (const auto& [key, hook] : decltype(output.hooks)(output.hooks)) {
    const Tensor replacement = hook(grad);
    if (!replacement) continue;
    PD_CHECK(replacement.shape() == output.shape, "a hook returned a gradient of shape ",
             replacement.shape(), " for a tensor of shape ", output.shape, ".");
    grad = cast(replacement, output.dtype);
  }
  return grad;
}

// One backward pass. A node runs once all that feed it have, newest first, which frees
// activations in the order that they were made in, reversed.
class Pass {
 public:
  Pass(const Tensors& outputs, const Tensors& seeds, const Tensors& blocked) {
    PD_CHECK(seeds.empty() || seeds.size() == outputs.size(), "there are ", outputs.size(),
             " outputs, but ", seeds.size(), " gradients for them.");
    for (const Tensor& tensor : blocked) blocked_.push_back(gradient_edge(tensor));
    for (size_t i = 0; i < outputs.size(); ++i) {
      add_root(outputs[i], seeds.empty() ? Tensor() : seeds[i]);
    }
  }

  // Restricts the pass to what leads to `inputs`, whose gradients `run` then returns.
  void aim_at(const Tensors& inputs) {
    stores_ = false;
    captured_.resize(inputs.size());
    std::map<uint64_t, Task*> oldest_first;
    for (auto& [node, task] : tasks_) oldest_first[node->sequence] = &task;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Edge edge = gradient_edge(inputs[i]);
      if (Task* task = find(edge)) task->captures.emplace_back(edge.output, i);
    }
    for (auto& [sequence, task] : oldest_first) {
      const std::vector<Edge>& edges = task->node->inputs;
      task->is_needed = !task->captures.empty() ||
                        std::any_of(edges.begin(), edges.end(), [&](auto& e) { return wants(e); });
    }
  }

  Tensors run(bool retain_graph) {
    const Span span("backward", "Backward");
    for (auto& [node, task] : tasks_) {
      if (task.pending == 0) ready_.push(&task);
    }
    while (!ready_.empty()) {
      if (check_interrupt) check_interrupt();
      Task& task = *ready_.top();
      ready_.pop();
      if (task.is_needed) execute(task, retain_graph);
    }
    return std::move(captured_);
  }

 private:
  struct Task {
    std::shared_ptr<Node> node;
    Tensors grads;
    int64_t pending = 0;
    bool is_needed = true;
    std::vector<std::pair<int, size_t>> captures;  // An output, and its place in the result.
  };

  // Leaves go first, so that their hooks can start communicating while the rest still runs.
  struct RunsLater {
    bool operator()(const Task* a, const Task* b) const {
      return std::pair(a->node->is_leaf, a->node->sequence) <
             std::pair(b->node->is_leaf, b->node->sequence);
    }
  };

  Task* find(const Edge& edge) {
    const auto found = tasks_.find(edge.node.get());
    return found == tasks_.end() ? nullptr : &found->second;
  }

  bool is_open(const Edge& edge) const {
    return edge.node && std::none_of(blocked_.begin(), blocked_.end(), [&](const Edge& other) {
             return other.node == edge.node && other.output == edge.output;
           });
  }

  bool wants(const Edge& edge) { return is_open(edge) && find(edge)->is_needed; }

  void add_root(const Tensor& output, const Tensor& seed) {
    PD_CHECK(!seed || seed.shape() == output.shape() || (seed.numel() == 1 && output.numel() == 1),
             "a gradient of shape ", seed.shape(), " was given for an output of shape ",
             output.shape(), ".");
    const Edge root = gradient_edge(output);
    if (!root.node) return;
    std::vector<Node*> unexplored;
    const auto visit = [&](const std::shared_ptr<Node>& node) -> Task& {
      const auto [at, is_new] = tasks_.try_emplace(node.get());
      if (is_new) {
        at->second = {node, Tensors(node->outputs.size())};
        unexplored.push_back(node.get());
      }
      return at->second;
    };
    visit(root.node);
    while (!unexplored.empty()) {
      const Node* node = unexplored.back();
      unexplored.pop_back();
      for (const Edge& edge : node->inputs) {
        if (is_open(edge)) ++visit(edge.node).pending;
      }
    }
    deliver(root, seed ? view(seed, output.shape())
                       : full(output.shape(), 1, output.dtype(), output.device()));
  }

  void deliver(const Edge& edge, Tensor grad) {
    grad = conform(grad, edge.node->outputs[edge.output]);
    add_gradient(find(edge)->grads[edge.output], std::move(grad));
  }

  void execute(Task& task, bool retain_graph) {
    Node& node = *task.node;
    Tensors grads = std::move(task.grads);
    for (size_t i = 0; i < grads.size(); ++i) {
      if (!grads[i]) continue;
      Node::Output& output = node.outputs[i];
      if (!output.hooks.empty()) grads[i] = run_hooks(output, grads[i]);
      if (stores_ && output.keeps_grad) {
        store_gradient(output, node.is_leaf ? std::move(grads[i]) : grads[i]);
      }
    }
    for (const auto& [output, place] : task.captures) captured_[place] = grads[output];

    std::vector<bool> needs;
    for (const Edge& edge : node.inputs) needs.push_back(wants(edge));
    Tensors results;
    if (std::ranges::count(needs, true) && std::ranges::any_of(grads, &Tensor::operator bool)) {
      for (size_t i = 0; i < grads.size() && node.materializes; ++i) {
        const Node::Output& output = node.outputs[i];
        if (!grads[i]) grads[i] = zeros(output.shape, output.dtype, output.device);
      }
      Span span;
      if (is_profiling) span.begin(node.name + "_grad", "Operator");
      results = node.apply(std::move(grads), needs, retain_graph);
    }
    for (size_t i = 0; i < needs.size(); ++i) {
      if (!needs[i]) continue;
      if (i < results.size() && results[i]) deliver(node.inputs[i], std::move(results[i]));
      Task* next = find(node.inputs[i]);
      if (--next->pending == 0) ready_.push(next);
    }
  }

  std::unordered_map<const Node*, Task> tasks_;
  std::priority_queue<Task*, std::vector<Task*>, RunsLater> ready_;
  std::vector<Edge> blocked_;
  Tensors captured_;
  bool stores_ = true;
};

using Callbacks = std::vector<std::function<void()>>;
thread_local Callbacks* pending_callbacks = nullptr;

}  // namespace

bool is_in_backward() { return pending_callbacks; }

void after_backward(std::function<void()> callback) {
  PD_CHECK_AS(PreconditionNotMet, pending_callbacks, "no backward pass is running.");
  pending_callbacks->push_back(std::move(callback));
}

void backward(const Tensors& outputs, const Tensors& seeds, bool retain_graph) {
  const GradMode off(false);
  Callbacks callbacks;
  {
    struct Restore {
      Callbacks* outer = pending_callbacks;
      ~Restore() { pending_callbacks = outer; }
    } const restore;
    if (!pending_callbacks) pending_callbacks = &callbacks;
    Pass(outputs, seeds, {}).run(retain_graph);
  }
  for (const auto& callback : callbacks) callback();
}

Tensors grad(const Tensors& outputs, const Tensors& inputs, const Tensors& seeds,
             const GradOptions& options) {
  const GradMode mode(options.create_graph);
  Pass pass(outputs, seeds, options.blocked);
  pass.aim_at(inputs);
  Tensors grads = pass.run(options.retain_graph);
  // Inside the pass, gradients share memory freely and may be broadcast views.
  for (Tensor& grad : grads) {
    if (grad && !(grad.is_exclusive() && (options.create_graph || !requires_grad(grad)))) {
      grad = clone(grad);
    }
  }
  return grads;
}

}  // namespace pd
