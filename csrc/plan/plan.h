// A function of tensors, as the kernels that it launches for inputs of one signature.
//
// The recording leaves a tape of placeholders behind. What that tape refers to is what a call must
// save, and differentiating it under another recorder gives the plan of the backward pass. That
// plan has a tape in turn, so derivatives of any order are plans too.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "ops/tape.h"
#include "plan/recorder.h"
#include "plan/schedule.h"

namespace pd::plan {

// All that a plan depends on, apart from the elements. Empty if these inputs can have none.
using Signature = std::string;
Signature signature_of(TensorSpan inputs);

class Plan : public std::enable_shared_from_this<Plan> {
 public:
  // `check` raises if what the function has done so far rules out a plan.
  using Function = FunctionRef<Tensors(const Tensors& inputs, const std::function<void()>& check)>;

  // Raises if the function reads elements, or changes more of an input than its elements.
  static std::shared_ptr<Plan> record(Function function, TensorSpan examples);
  // Records the usual backward pass now, while it is not too late to go without a plan.
  void record_gradient();

  // The inputs have the examples' signature. Nothing is run if one that is written overlaps
  // another.
  std::optional<Tensors> run(TensorSpan inputs);

  std::vector<std::string> kernel_names() const { return schedule_->kernel_names(); }

 private:
  struct Result {
    Tensor like;      // Absent for a gradient that does not exist.
    int storage = 0;  // Among the exports.
    int input = -1;   // The input that it is, or is a view of.
    int twin = -1;    // An earlier result that is the same tensor.
    bool is_input = false, has_aliases = false, has_gradient = false;
  };
  struct Write {
    int input;
    int64_t versions;
  };

  void describe_results(Recorder& recorder, const Tensors& inputs, const Tensors& results);
  void finish(Recorder& recorder);
  // Whether, without a plan, this backward pass would free something that any other one needs.
  bool rules_out_another_pass(TensorSpan grads, const std::vector<bool>& needs) const;
  std::shared_ptr<Plan> gradient_plan(TensorSpan grads, const std::vector<bool>& needs);
  bool writes_to_shared_input(TensorSpan inputs) const;
  // `sources` are the tensors whose gradients the backward pass returns.
  Tensors execute(std::vector<Slot> imports, TensorSpan sources);
  void attach_gradient(TensorSpan sources, TensorSpan results, std::vector<Slot>& exports);

  std::optional<Schedule> schedule_;
  std::vector<Result> results_;
  std::vector<Write> writes_;
  bool is_final_ = true;  // For a backward pass: whether what the forward pass saved can go.

  // The ends of the tape of placeholders, and the storages that it refers to.
  Tensors tape_sources_, tape_results_;
  std::vector<std::pair<Recorder::Survivor, int>> saved_;
  std::map<Signature, std::shared_ptr<Plan>> gradients_;
};

}  // namespace pd::plan
