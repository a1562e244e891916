#include "plan/plan.h"

#include <unordered_set>

#include "autograd/engine.h"
#include "core/events.h"
#include "plan/fusion.h"

namespace pd::plan {
namespace {

// Gradients come in few layouts, so more plans than this mean that they do not recur.
constexpr size_t kMaxGradientPlans = 16;

void append(Signature& signature, const Tensor& x) {
  if (!x) return signature.push_back(0);
  // Whether `reshape` may rearrange it.
  const bool is_private =
      x.layout() == Layout::ChannelsLast && !x.impl()->has_aliases && !x.storage()->is_borrowed();
  const char form[] = {static_cast<char>(1 + x.ndim()), static_cast<char>(x.dtype()),
                       static_cast<char>(x.device().type), static_cast<char>(x.device().index),
                       static_cast<char>(2 * is_private + requires_grad(x))};
  signature.append(form, sizeof form);
  for (const Dims* dims : {&x.shape(), &x.strides()}) {
    signature.append(reinterpret_cast<const char*>(dims->begin()), dims->size() * sizeof(int64_t));
  }
}

Tensor placeholder_for(Recorder& recorder, const Tensor& example) {
  const Tensor x = recorder.import_like(example);
  x.impl()->has_aliases = example.impl()->has_aliases || example.storage()->is_borrowed();
  set_stop_gradient(x, !(grad_enabled() && requires_grad(example)));
  return x;
}

// A tensor without storage whose gradient goes along `edge`.
Tensor tape_end(const Edge& edge) {
  if (!edge.node) return {};
  const Node::Output& output = edge.node->outputs[edge.output];
  const Tensor end = Tensor::empty(output.shape, output.dtype, {DeviceType::Meta});
  end.history() = {edge, false};
  return end;
}

using Nodes = std::unordered_set<const Node*>;

void add_ancestors(const Tensor& x, Nodes& nodes) {
  for (std::vector<const Node*> open{x.history().edge.node.get()}; !open.empty();) {
    const Node* node = open.back();
    open.pop_back();
    if (!node || !nodes.insert(node).second) continue;
    for (const Edge& edge : node->inputs) open.push_back(edge.node.get());
  }
}

Slot slot_of(const Tensor& x) {
  return {x.storage(), extent_of(x.geometry()).begin * size_of(x.dtype())};
}

int position_of(TensorSpan tensors, FunctionRef<bool(const Tensor&)> matches) {
  const auto found = std::ranges::find_if(tensors, [&](auto& x) { return x && matches(x); });
  return found == tensors.end() ? -1 : static_cast<int>(found - tensors.begin());
}

}  // namespace

Signature signature_of(TensorSpan inputs) {
  if (launch_sink || has_save_hook()) return {};
  Signature signature{static_cast<char>(grad_enabled()), static_cast<char>(default_dtype())};
  for (const Tensor& x : inputs) {
    if (x.device().is_meta()) return {};
    append(signature, x);
  }
  return signature;
}

std::shared_ptr<Plan> Plan::record(Function function, TensorSpan examples) {
  const auto plan = std::make_shared<Plan>();
  Recorder recorder;
  {
    Tensors inputs, originals;
    for (const Tensor& example : examples) {
      inputs.push_back(placeholder_for(recorder, example));
      originals.push_back(inputs.back().alias());
      plan->tape_sources_.push_back(tape_end(gradient_edge(inputs.back())));
    }
    const auto check = [&] {
      recorder.check();
      for (size_t i = 0; i < inputs.size(); ++i) {
        const Tensor& source = plan->tape_sources_[i];
        if (!are_same_elements(inputs[i], originals[i])) recorder.refuse("rebinds an input");
        if (source ? recorder.was_written(*inputs[i].storage()) : requires_grad(inputs[i])) {
          recorder.refuse("changes the history of an input");
        }
      }
    };
    const Tensors results = function(inputs, check);
    check();
    plan->describe_results(recorder, inputs, results);
    for (int i = 0; i < std::ssize(inputs); ++i) {
      const Storage& storage = *inputs[i].storage();
      if (recorder.was_written(storage)) plan->writes_.push_back({i, storage.version});
    }
  }
  plan->finish(recorder);
  return plan;
}

void Plan::describe_results(Recorder& recorder, const Tensors& inputs, const Tensors& results) {
  for (const Tensor& x : results) {
    const TensorSpan earlier = TensorSpan(results).first(results_.size());
    Result& result = results_.emplace_back();
    if (!x) continue;
    const auto is_same = [&](const Tensor& other) { return other.impl() == x.impl(); };
    const auto is_alias = [&](const Tensor& other) { return other.storage() == x.storage(); };
    result.input = position_of(inputs, is_alias);
    result.is_input = position_of(inputs, is_same) >= 0;
    result.twin = position_of(earlier, is_same);
    if (result.is_input || result.twin >= 0) continue;
    // Views that are made in grad mode are linked to their base, and a plan's results are not.
    if (grad_enabled() && (result.input >= 0 || position_of(earlier, is_alias) >= 0)) {
      recorder.refuse("returns a view of another tensor that the caller has");
    }
    result.like = Tensor(nullptr, x.geometry(), x.dtype());
    result.storage = recorder.export_storage(x);
    result.has_aliases = x.impl()->has_aliases;
    result.has_gradient = requires_grad(x);
    if (result.has_gradient) tape_results_.push_back(tape_end(gradient_edge(x)));
  }
}

void Plan::finish(Recorder& recorder) {
  if (!tape_results_.empty()) saved_ = recorder.export_survivors();
  Trace trace = recorder.finish();
  fuse(trace);
  schedule_.emplace(std::move(trace));
}

void Plan::record_gradient() {
  if (tape_results_.empty()) return;
  const GradMode off(false);
  Tensors grads;
  for (const Tensor& result : tape_results_) {
    const Edge& edge = result.history().edge;
    grads.push_back(
        Tensor::empty(result.shape(), result.dtype(), edge.node->outputs[edge.output].device));
  }
  std::vector<bool> needs;
  for (const Tensor& source : tape_sources_) needs.push_back(static_cast<bool>(source));
  gradient_plan(grads, needs);
}

bool Plan::rules_out_another_pass(TensorSpan grads, const std::vector<bool>& needs) const {
  for (size_t i = 0; i < needs.size(); ++i) {
    if (tape_sources_[i] && !needs[i]) return false;
  }
  Nodes spent;
  for (size_t i = 0; i < grads.size(); ++i) {
    if (grads[i]) add_ancestors(tape_results_[i], spent);
  }
  for (size_t i = 0; i < grads.size(); ++i) {
    if (grads[i]) continue;
    Nodes left;
    add_ancestors(tape_results_[i], left);
    const auto is_lost = [&](const Node* node) { return node->has_saved() && spent.count(node); };
    if (std::ranges::none_of(left, is_lost)) return false;
  }
  return true;
}

std::shared_ptr<Plan> Plan::gradient_plan(TensorSpan grads, const std::vector<bool>& needs) {
  Signature signature(needs.begin(), needs.end());
  signature.push_back(grad_enabled());
  for (const Tensor& grad : grads) append(signature, grad);
  if (const auto found = gradients_.find(signature); found != gradients_.end())
    return found->second;

  const auto plan = std::make_shared<Plan>();
  plan->tape_sources_ = tape_sources_;
  plan->is_final_ = rules_out_another_pass(grads, needs);
  struct Unhooked {
    SaveHook hook = set_save_hook(nullptr);
    ~Unhooked() { set_save_hook(std::move(hook)); }
  } const unhooked;
  Recorder recorder;
  for (const auto& [survivor, storage] : saved_) recorder.import(survivor);
  {
    Tensors results, seeds, wanted(needs.size());
    for (size_t i = 0; i < grads.size(); ++i) {
      if (!grads[i]) continue;
      results.push_back(tape_results_[i]);
      seeds.push_back(placeholder_for(recorder, grads[i]));
      plan->tape_sources_.push_back(tape_end(gradient_edge(seeds.back())));
    }
    for (size_t i = 0; i < needs.size(); ++i) {
      if (needs[i]) wanted[i] = tape_sources_[i];
    }
    const GradOptions options{.retain_graph = true, .create_graph = grad_enabled()};
    plan->describe_results(recorder, {}, grad(results, wanted, seeds, options));
  }
  plan->finish(recorder);
  if (gradients_.size() >= kMaxGradientPlans) gradients_.clear();
  return gradients_[signature] = plan;
}

bool Plan::writes_to_shared_input(TensorSpan inputs) const {
  for (const Write& write : writes_) {
    const Tensor& written = inputs[write.input];
    const bool is_borrowed = written.storage()->is_shared_with_host();
    for (const Tensor& other : inputs) {
      const bool is_suspect = is_borrowed || other.storage() == written.storage();
      if (is_suspect && &other != &written && may_overlap(written, other)) return true;
    }
  }
  return false;
}

std::optional<Tensors> Plan::run(TensorSpan inputs) {
  if (writes_to_shared_input(inputs)) return std::nullopt;
  const Span span("plan", "Operator");
  for (const Write& write : writes_) inputs[write.input].storage()->version += write.versions;
  std::vector<Slot> imports;
  imports.reserve(inputs.size());
  for (const Tensor& x : inputs) imports.push_back(slot_of(x));
  return execute(std::move(imports), inputs);
}

Tensors Plan::execute(std::vector<Slot> imports, TensorSpan sources) {
  std::vector<Slot> exports = schedule_->run(std::move(imports));
  Tensors results, with_gradients;
  results.reserve(results_.size());
  for (const Result& result : results_) {
    if (result.is_input || result.twin >= 0) {
      results.push_back(result.is_input ? sources[result.input] : Tensor(results[result.twin]));
      continue;
    }
    Tensor& x = results.emplace_back();
    if (!result.like) continue;
    x = exports[result.storage].holding(result.like);
    x.impl()->has_aliases = result.has_aliases;
    if (result.input >= 0) sources[result.input].impl()->has_aliases = true;
    if (result.has_gradient) with_gradients.push_back(x);
  }
  if (!with_gradients.empty()) attach_gradient(sources, with_gradients, exports);
  return results;
}

void Plan::attach_gradient(TensorSpan sources, TensorSpan results, std::vector<Slot>& exports) {
  // The tape saves tensors. The shape of these serves only its error for one that was changed.
  Tensors saved;
  saved.reserve(saved_.size());
  for (const auto& [survivor, storage] : saved_) {
    const Slot& slot = exports[storage];
    const Geometry geometry{survivor.shape, Dims(survivor.shape.size()), slot.start};
    saved.emplace_back(slot.storage, geometry, DType::UInt8);
  }
  std::vector<Edge> edges;
  edges.reserve(sources.size());
  for (const Tensor& source : sources) edges.push_back(gradient_edge(source));

  auto rule = [self = shared_from_this(), edges = std::move(edges)](GradContext& c) {
    const std::shared_ptr<Plan> plan = self->gradient_plan(c.grads, c.needs);
    std::vector<Slot> imports;
    for (const Tensor& x : c.saved) imports.push_back({x.storage(), x.offset()});
    // With no other owner, each activation goes after its last use.
    c.saved.clear();
    if (Node* node = std::exchange(c.spent, nullptr); node && plan->is_final_) node->release();
    Tensors sources;
    if (grad_enabled()) std::ranges::transform(edges, std::back_inserter(sources), tape_end);
    for (const Tensor& grad : c.grads) {
      if (!grad) continue;
      imports.push_back(slot_of(grad));
      sources.push_back(grad);
    }
    return plan->execute(std::move(imports), sources);
  };
  pd::record("plan", sources, results, saved, std::move(rule)).materializes = false;
}

}  // namespace pd::plan
