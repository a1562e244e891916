#include "ops/alignment.h"

#include "ops/bounds.h"
#include "ops/copy.h"
#include "ops/creation.h"

namespace pd {
namespace {

// A private copy, so that no other thread can change it once it has been checked.
Tensor integers(const Tensor& x, std::string_view name) {
  PD_CHECK(is_integer(x.dtype()), name, " must hold integers, but is ", x.dtype(), ".");
  Tensor copy = Tensor::empty(x.shape(), DType::Int64, x.device());
  kernels::copy(x, copy);
  return copy;
}

Tensor checked_labels(const Tensor& labels, int64_t batch, int64_t blank, int64_t classes) {
  PD_CHECK(labels.ndim() == 2 && labels.size(0) == batch, "the labels must have shape [", batch,
           ", length], but have ", labels.shape(), ".");
  PD_CHECK(0 <= blank && blank < classes, "blank must be from 0 to ", classes - 1, ", but is ",
           blank, ".");
  return integers(labels, "the labels");
}

Tensor checked_lengths(const Tensor& lengths, const std::string& name, int64_t batch, int64_t least,
                       int64_t most) {
  PD_CHECK(lengths.numel() == batch, name, " must hold ", batch, " lengths, but has shape ",
           lengths.shape(), ".");
  Tensor copy = integers(lengths, name);
  check_within(copy, {double(least), double(most), name});
  return copy;
}

std::tuple<Tensor, Tensor> results_for(const Tensor& logs, int64_t batch) {
  return {zeros({batch}, logs.dtype(), logs.device()),
          zeros(logs.shape(), logs.dtype(), logs.device())};
}

}  // namespace

std::tuple<Tensor, Tensor> ctc_loss(const Tensor& logs, const Tensor& labels,
                                    const Tensor& input_lengths, const Tensor& label_lengths,
                                    int64_t blank) {
  PD_CHECK(logs.ndim() == 3, "the scores must have 3 axes, but have shape ", logs.shape(), ".");
  const int64_t batch = logs.size(1);
  const Tensor classes = checked_labels(labels, batch, blank, logs.size(2));
  const Tensor steps = checked_lengths(input_lengths, "input_lengths", batch, 0, logs.size(0));
  const Tensor lengths = checked_lengths(label_lengths, "label_lengths", batch, 0, labels.size(1));
  const auto [losses, slopes] = results_for(logs, batch);
  kernels::ctc_loss(contiguous(logs.alias()), classes, steps, lengths, blank, losses, slopes);
  return {losses, slopes};
}

std::tuple<Tensor, Tensor> rnnt_loss(const Tensor& logs, const Tensor& labels,
                                     const Tensor& input_lengths, const Tensor& label_lengths,
                                     int64_t blank, double label_boost) {
  PD_CHECK(logs.ndim() == 4, "the scores must have 4 axes, but have shape ", logs.shape(), ".");
  const int64_t batch = logs.size(0);
  const Tensor classes = checked_labels(labels, batch, blank, logs.size(3));
  const int64_t longest = std::min(labels.size(1), logs.size(2) - 1);
  const Tensor steps = checked_lengths(input_lengths, "input_lengths", batch, 1, logs.size(1));
  const Tensor lengths = checked_lengths(label_lengths, "label_lengths", batch, 0, longest);
  const auto [losses, slopes] = results_for(logs, batch);
  kernels::rnnt_loss(contiguous(logs.alias()), classes, steps, lengths, blank, label_boost, losses,
                     slopes);
  return {losses, slopes};
}

}  // namespace pd
