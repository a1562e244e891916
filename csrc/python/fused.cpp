#include "fused/conv.h"
#include "fused/dropout.h"
#include "fused/embedding.h"
#include "fused/norm.h"
#include "fused/pool.h"
#include "fused/softmax.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

using Sizes = const Dims&;
using Maybe = const MaybeTensor&;

std::shared_ptr<Windows> make_windows(
    const std::vector<std::vector<std::tuple<int64_t, int64_t, int64_t>>>& axes) {
  const auto windows = std::make_shared<Windows>();
  for (const auto& axis : axes) {
    windows->axes.emplace_back();
    for (const auto& [begin, end, divisor] : axis)
      windows->axes.back().push_back({begin, end, divisor});
  }
  return windows;
}

}  // namespace

PD_BINDINGS(m) {
  m.def(
      "conv",
      [](const Tensor& x, const Tensor& weight, Maybe bias, Sizes strides, Sizes pads_before,
         Sizes pads_after, Sizes dilations, int64_t groups) {
        return conv(x, weight, bias, {strides, pads_before, dilations, groups}, pads_after);
      },
      "x"_a, "weight"_a, "bias"_a, "strides"_a, "pads_before"_a, "pads_after"_a, "dilations"_a,
      "groups"_a);
  m.def(
      "conv_transpose",
      [](const Tensor& x, const Tensor& weight, Maybe bias, Sizes strides, Sizes pads_before,
         Sizes output_size, Sizes dilations, int64_t groups) {
        return conv_transpose(x, weight, bias, {strides, pads_before, dilations, groups},
                              output_size);
      },
      "x"_a, "weight"_a, "bias"_a, "strides"_a, "pads_before"_a, "output_size"_a, "dilations"_a,
      "groups"_a);

  using Held = const std::shared_ptr<Windows>&;
  py::class_<Windows, std::shared_ptr<Windows>>(
      m, "Windows", "For each axis, each output's (begin, end, divisor).")
      .def(py::init(&make_windows), "axes"_a);
  m.def(
      "max_pool", [](const Tensor& x, Held windows) { return max_pool(x, windows); }, "x"_a,
      "windows"_a.none(false));
  m.def(
      "avg_pool", [](const Tensor& x, Held windows) { return avg_pool(x, windows); }, "x"_a,
      "windows"_a.none(false));
  m.def("running_mean", &running_mean, "x"_a);

  m.def(
      "batch_norm",
      [](const Tensor& x, Maybe weight, Maybe bias, const Tensor& mean, const Tensor& variance,
         bool use_batch_stats, double momentum, double epsilon) {
        return batch_norm(x, weight, bias, mean, variance, use_batch_stats, momentum, epsilon);
      },
      "x"_a, "weight"_a, "bias"_a, "running_mean"_a, "running_var"_a, "use_batch_stats"_a,
      "momentum"_a, "epsilon"_a);
  m.def(
      "layer_norm",
      [](const Tensor& x, Maybe weight, Maybe bias, int64_t axes_count, double epsilon,
         bool centred) { return layer_norm(x, weight, bias, axes_count, epsilon, centred); },
      "x"_a, "weight"_a, "bias"_a, "axes_count"_a, "epsilon"_a, "centred"_a = true);

  m.def("softmax", softmax, "x"_a, "axis"_a);
  m.def("log_softmax", log_softmax, "x"_a, "axis"_a);
  m.def("softmax_cross_entropy", softmax_cross_entropy, "logits"_a, "labels"_a, "ignore_index"_a);
  m.def("embedding", embedding, "weight"_a, "ids"_a, "padding_idx"_a);
  m.def("dropout", dropout, "x"_a, "p"_a, "scale"_a);
  m.def("dropout_mask", dropout_mask, "shape"_a, "p"_a, "scale"_a, "dtype"_a,
        "device"_a = Device{});
}

}  // namespace pd::python
