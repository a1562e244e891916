// The record of differentiable calls. Operators write it; autograd/ reads it.
#pragma once

#include <functional>
#include <utility>

#include "core/tensor.h"

namespace pd {

// Grad mode is per thread.
bool grad_enabled();
void set_grad_enabled(bool enabled);

class GradMode {
 public:
  explicit GradMode(bool enabled) : previous_(grad_enabled()) { set_grad_enabled(enabled); }
  GradMode(const GradMode&) = delete;
  ~GradMode() { set_grad_enabled(previous_); }

 private:
  bool previous_;
};

// What a gradient rule is given. Rules are written with operators, so that in grad mode they are
// recorded in turn, which gives derivatives of any order.
struct GradContext {
  Tensors grads;
  Tensors saved;
  std::vector<bool> needs;  // Which inputs want a gradient.

  // The node that is to let go of what it saved after this rule, if any. A rule may see to that
  // sooner, or spare the node.
  Node* spent = nullptr;

  const Tensor& grad() const { return grads[0]; }
};

// Returns a gradient for each input, or an absent tensor. The engine sums away broadcast axes and
// casts to the input's dtype, so a rule need not.
using GradRule = std::function<Tensors(GradContext&)>;
using GradHook = std::function<Tensor(const Tensor&)>;

// Takes a tensor that is being saved, and returns the function that gives it back.
using SaveHook = std::function<std::function<Tensor()>(const Tensor&)>;
// Returns the one before.
SaveHook set_save_hook(SaveHook hook);
bool has_save_hook();

// One recorded call. A tensor that is to be trained has a leaf node, which keeps its gradient.
class Node : public std::enable_shared_from_this<Node> {
 public:
  struct Output {
    Dims shape;
    DType dtype;
    Device device;
    bool keeps_grad = false;
    // Stands for a gradient of zeros, which is made only if somebody looks.
    bool is_cleared = false;
    Tensor grad;
    std::vector<std::pair<int64_t, GradHook>> hooks;
  };

  Node(std::string name, GradRule rule);
  Node(const Node&) = delete;
  ~Node();

  void save(const Tensor& tensor, TensorSpan results);
  Tensors apply(Tensors grads, std::vector<bool> needs, bool is_retained);
  // Frees what the rule needs; running it again is then an error.
  void release();
  bool has_saved() const { return !saved_.empty(); }

  const std::string name;
  const uint64_t sequence;  // Larger than that of every node that it leads to.
  std::vector<Edge> inputs;
  std::vector<Output> outputs;
  bool is_leaf = false;
  // Whether the rule gets zeros, not absent tensors, for the outputs that went unused.
  bool materializes = true;

 private:
  struct Saved {
    Tensor value;
    std::function<Tensor()> unpack;
    Edge edge;
    // An edge to this node would be a cycle, so its own results are noted by position.
    int result = -1;
    int64_t version = 0;
    std::shared_ptr<std::shared_ptr<Storage>> keepsake;
  };

  Tensor restore(const Saved& saved);

  GradRule rule_;
  std::vector<Saved> saved_;
  bool is_released_ = false;
};

// Takes either a vector of tensors or a braced list.
struct TensorList : TensorSpan {
  TensorList() = default;
  TensorList(TensorSpan tensors) : TensorSpan(tensors) {}
  TensorList(const Tensors& tensors) : TensorSpan(tensors) {}
  TensorList(std::initializer_list<Tensor> tensors) : TensorSpan(tensors.begin(), tensors.size()) {}
};

bool requires_grad(const Tensor& x);
bool is_leaf(const Tensor& x);
// Absent if no gradient flows to `x`.
Edge gradient_edge(const Tensor& x);
void set_stop_gradient(const Tensor& x, bool stop);

// Lets `x` be overwritten, by giving any node that has saved its storage a copy.
void spare_saved(const Tensor& x);

// Whether a call on these operands must be recorded.
bool any_needs_grad(TensorSpan operands);
template <class... Operands>
bool needs_grad(const Operands&... operands) {
  return (requires_grad(operands) || ...) && grad_enabled();
}

// Makes `results` the outputs of a new node. `saved` may hold inputs, results or other tensors.
Node& record(std::string name, TensorList inputs, TensorList results, TensorList saved,
             GradRule rule);

// The rule of an operator that passes its gradient through.
Tensors pass_through(const GradContext& context);

}  // namespace pd
