#include "ops/tape.h"

#include <atomic>

#include "ops/copy.h"
#include "ops/view.h"

namespace pd {
namespace {

thread_local bool records = true;
thread_local SaveHook save_hook;
std::atomic<uint64_t> node_count = 0;

Node::Output describe_output(const Tensor& x) { return {x.shape(), x.dtype(), x.device()}; }

}  // namespace

bool grad_enabled() { return records; }
void set_grad_enabled(bool enabled) { records = enabled; }
SaveHook set_save_hook(SaveHook hook) { return std::exchange(save_hook, std::move(hook)); }
bool has_save_hook() { return save_hook != nullptr; }

Node::Node(std::string name, GradRule rule)
    : name(std::move(name)), sequence(node_count++), rule_(std::move(rule)) {}

Node::~Node() {
  // A long chain would overflow the stack, so the outermost destructor frees it in a loop.
  thread_local std::vector<std::shared_ptr<Node>>* shared_queue = nullptr;
  std::vector<std::shared_ptr<Node>> queue;
  const bool is_outermost = !shared_queue;
  if (is_outermost) shared_queue = &queue;
  for (Edge& edge : inputs) shared_queue->push_back(std::move(edge.node));
  for (Saved& saved : saved_) shared_queue->push_back(std::move(saved.edge.node));
  saved_.clear();
  rule_ = nullptr;
  if (!is_outermost) return;
  while (!queue.empty()) {
    const std::shared_ptr<Node> next = std::move(queue.back());
    queue.pop_back();
  }
  shared_queue = nullptr;
}

void Node::save(const Tensor& tensor, TensorSpan results) {
  Saved& saved = saved_.emplace_back();
  if (!tensor) return;
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].impl() == tensor.impl()) saved.result = static_cast<int>(i);
  }
  if (saved.result < 0) saved.edge = gradient_edge(tensor);
  if (save_hook && !tensor.is_literal()) {
    const GradMode off(false);
    saved.unpack = SaveHook(save_hook)(tensor.alias());
  } else {
    saved.value = tensor.alias();
    Storage& storage = *tensor.storage();
    saved.version = storage.version;
    if (!(saved.keepsake = storage.keepsake.lock())) {
      storage.keepsake = saved.keepsake = std::make_shared<std::shared_ptr<Storage>>();
    }
  }
}

Tensor Node::restore(const Saved& saved) {
  const Tensor& kept = saved.value;
  PD_CHECK_AS(PreconditionNotMet, !kept || kept.storage()->version == saved.version,
              "a tensor of shape ", kept.shape(), " that the gradient of ", name,
              " needs has been modified by an inplace operation: its version is ",
              kept.storage()->version, ", and was ", saved.version, ". Write to a clone instead.");
  const Tensor value = saved.unpack ? saved.unpack() : kept;
  if (!value) return value;
  const Edge edge = saved.result < 0 ? saved.edge : Edge{shared_from_this(), saved.result};
  Tensor restored = value.alias();
  if (saved.keepsake && *saved.keepsake) restored.impl()->elements.storage = *saved.keepsake;
  if (edge.node) restored.history() = {edge, false};
  return restored;
}

Tensors Node::apply(Tensors grads, std::vector<bool> needs, bool is_retained) {
  PD_CHECK_AS(PreconditionNotMet, !is_released_, "the graph has already been freed at ", name,
              ". To differentiate it a second time, pass retain_graph=True the first time.");
  GradContext context{std::move(grads), {}, std::move(needs), is_retained ? nullptr : this};
  // Copies, since another thread may release this node while a kernel runs.
  const GradRule rule = rule_;
  for (const Saved& saved : std::vector<Saved>(saved_)) context.saved.push_back(restore(saved));
  Tensors results = rule(context);
  if (context.spent) release();
  return results;
}

void Node::release() {
  // A rule that saved nothing costs no memory, and may as well run again.
  if (saved_.empty()) return;
  is_released_ = true;
  saved_.clear();
  rule_ = nullptr;
}

bool requires_grad(const Tensor& x) {
  if (!x) return false;
  const History& history = x.history();
  if (history.base && history.base->history.rewrites != history.rewrites) refresh_view(x);
  return !history.stop_gradient;
}

bool is_leaf(const Tensor& x) {
  requires_grad(x);
  const std::shared_ptr<Node>& node = x.history().edge.node;
  return !node || node->is_leaf;
}

Edge gradient_edge(const Tensor& x) { return requires_grad(x) ? x.history().edge : Edge{}; }

void set_stop_gradient(const Tensor& x, bool stop) {
  if (stop != requires_grad(x)) return;
  History& history = x.history();
  history.stop_gradient = stop;
  history.base = nullptr;  // From here on its history is its own.
  if (stop || history.edge.node) return;
  auto leaf = std::make_shared<Node>("accumulate", nullptr);
  leaf->is_leaf = true;
  leaf->outputs.push_back(describe_output(x));
  leaf->outputs[0].keeps_grad = true;
  history.edge = {std::move(leaf)};
}

void spare_saved(const Tensor& x) {
  const auto keepsake = std::exchange(x.storage()->keepsake, {}).lock();
  if (!keepsake) return;
  const Tensor bytes(x.storage(), {{x.storage()->bytes()}, {1}}, DType::UInt8);
  *keepsake = clone(bytes).storage();
}

bool any_needs_grad(TensorSpan operands) {
  return std::any_of(operands.begin(), operands.end(), requires_grad) && grad_enabled();
}

Node& record(std::string name, TensorList inputs, TensorList results, TensorList saved,
             GradRule rule) {
  // First, since a stale view makes a node here, and that one must be the older.
  std::vector<Edge> edges;
  edges.reserve(inputs.size());
  for (const Tensor& input : inputs) edges.push_back(gradient_edge(input));

  const auto node = std::make_shared<Node>(std::move(name), std::move(rule));
  node->inputs = std::move(edges);
  for (const Tensor& tensor : saved) node->save(tensor, results);
  for (const Tensor& result : results) {
    Edge& edge = result.history().edge;
    Node::Output& output = node->outputs.emplace_back(describe_output(result));
    // A retained tensor stays retained when a write gives it a new history.
    if (edge.node && !edge.node->is_leaf) {
      output.keeps_grad = std::exchange(edge.node->outputs[edge.output].keeps_grad, false);
    }
    edge = {node, static_cast<int>(node->outputs.size()) - 1};
    result.history().stop_gradient = false;
  }
  return *node;
}

Tensors pass_through(const GradContext& context) { return {context.grad()}; }

}  // namespace pd
