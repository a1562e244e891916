#include "backend/cuda/cudnn.h"

#include <array>

#include "backend/cuda/dnn_graph.h"
#include "backend/cuda/map.h"
#include "backend/cuda/plan_cache.h"
#include "ops/view.h"

namespace pd::cuda {
namespace {

constexpr size_t kMostDnnWorkspace = size_t{1} << 30;

// The functions for one unknown, and the order in which they take input, weight and output.
struct Pass {
  decltype(Dnn::cudnnGetConvolutionForwardAlgorithm_v7) Dnn::*guess, Dnn::*search;
  decltype(Dnn::cudnnGetConvolutionForwardWorkspaceSize) Dnn::* measure;
  decltype(Dnn::cudnnConvolutionForward) Dnn::* run;
  int first, second, result;
};

#define PD_PASS(name, ...)                                                                     \
  {&Dnn::cudnnGetConvolution##name##Algorithm_v7, &Dnn::cudnnFindConvolution##name##Algorithm, \
   &Dnn::cudnnGetConvolution##name##WorkspaceSize, &Dnn::cudnnConvolution##name, __VA_ARGS__}
constexpr Pass kPasses[] = {PD_PASS(Forward, 0, 1, 2), PD_PASS(BackwardData, 1, 2, 0),
                            PD_PASS(BackwardFilter, 0, 2, 1)};
#undef PD_PASS

using Corners = std::array<Tensor, 3>;

struct ConvPlan {
  Descriptor corners[3], convolution;
  int algorithm;
  size_t workspace;
};

// cuDNN wants at least two spatial axes.
std::vector<int> planar(Dims values, int first_spatial, int64_t absent) {
  if (values.size() == first_spatial + 1) values.insert(first_spatial, absent);
  return {values.begin(), values.end()};
}

// Null if cuDNN declines.
Descriptor describe_corner(const Tensor& x, bool is_weight) {
  const Dnn& api = dnn();
  const std::vector<int> shape = planar(x.shape(), 2, 1);
  const int type = dnn_type(x.dtype()), rank = shape.size();
  if (is_weight) {
    Descriptor filter =
        make_descriptor(api.cudnnCreateFilterDescriptor, api.cudnnDestroyFilterDescriptor);
    return api.cudnnSetFilterNdDescriptor.attempt(filter.get(), type, CUDNN_TENSOR_NHWC, rank,
                                                  shape.data())
               ? nullptr
               : filter;
  }
  Dims sizes;
  for (int size : shape) sizes.push_back(size);
  const std::vector<int> strides = planar(dense_strides(sizes, Layout::ChannelsLast), 2, 0);
  Descriptor image =
      make_descriptor(api.cudnnCreateTensorDescriptor, api.cudnnDestroyTensorDescriptor);
  return api.cudnnSetTensorNdDescriptor.attempt(image.get(), type, rank, shape.data(),
                                                strides.data())
             ? nullptr
             : image;
}

int math_for(DType dtype) {
  if (size_of(dtype) == 2) return CUDNN_TENSOR_OP_MATH;
  return dtype == DType::Float32 && !options.conv_tf32 ? CUDNN_FMA_MATH : CUDNN_DEFAULT_MATH;
}

std::optional<ConvPlan> plan_convolution(Handle handle, const Pass& pass, const Corners& corners,
                                         const ConvGeometry& geometry) {
  const Dnn& api = dnn();
  const DType dtype = corners[0].dtype();
  ConvPlan plan{.convolution = make_descriptor(api.cudnnCreateConvolutionDescriptor,
                                               api.cudnnDestroyConvolutionDescriptor)};
  for (int i = 0; i < 3; ++i) {
    if (!(plan.corners[i] = describe_corner(corners[i], i == 1))) return std::nullopt;
  }
  const Handle convolution = plan.convolution.get(), first = plan.corners[pass.first].get(),
               second = plan.corners[pass.second].get(), result = plan.corners[pass.result].get();
  const std::vector<int> pads = planar(geometry.pads, 0, 0);
  DnnCandidate candidates[16];
  int found = 0;
  const auto& list = api.*(options.conv_search ? pass.search : pass.guess);
  if (api.cudnnSetConvolutionNdDescriptor.attempt(
          convolution, pads.size(), pads.data(), planar(geometry.strides, 0, 1).data(),
          planar(geometry.dilations, 0, 1).data(), CUDNN_CROSS_CORRELATION,
          dnn_type(widened(dtype))) ||
      api.cudnnSetConvolutionGroupCount.attempt(convolution, geometry.groups) ||
      api.cudnnSetConvolutionMathType.attempt(convolution, math_for(dtype)) ||
      list.attempt(handle, first, second, convolution, result, std::size(candidates), &found,
                   candidates)) {
    return std::nullopt;
  }
  for (const DnnCandidate& candidate : std::span(candidates, found)) {
    if (candidate.status != 0) continue;
    if (options.conv_deterministic && candidate.determinism != CUDNN_DETERMINISTIC) continue;
    // The choice of arithmetic is cuDNN's only where it costs no precision.
    if (size_of(dtype) == 2) api.cudnnSetConvolutionMathType(convolution, candidate.mathType);
    plan.algorithm = candidate.algo;
    const int status =
        (api.*pass.measure)
            .attempt(handle, first, second, convolution, result, plan.algorithm, &plan.workspace);
    if (status == 0 && plan.workspace <= kMostDnnWorkspace) return plan;
  }
  return std::nullopt;
}

// The corners are channels-last and aligned, and the padding is the same on both sides.
bool run_pass(const Pass& pass, const Corners& corners, const ConvGeometry& geometry) {
  const Device device = corners[0].device();
  const DType dtype = corners[0].dtype();
  PlanCache<ConvPlan>::Key key{pass.result,     dnn_type(dtype),     math_for(dtype),
                               geometry.groups, options.conv_search, options.conv_deterministic};
  for (const Dims* values : {&corners[0].shape(), &corners[1].shape(), &geometry.pads,
                             &geometry.strides, &geometry.dilations}) {
    key.insert(key.end(), values->begin(), values->end());
  }
  auto& cache = for_gpu<PlanCache<ConvPlan>>(device);
  const std::lock_guard lock(cache.mutex);
  prepare_dnn(cache.handle, device);
  std::optional<ConvPlan>& plan =
      cache.find(key, [&] { return plan_convolution(cache.handle, pass, corners, geometry); });
  if (!plan) return false;
  const Tensor workspace = plan->workspace ? scratch(plan->workspace, device) : Tensor();
  const Blend blend(dtype == DType::Float64, false);
  const auto& run = dnn().*pass.run;
  const int status = run.attempt(cache.handle, blend.alpha(), plan->corners[pass.first].get(),
                                 address(corners[pass.first]), plan->corners[pass.second].get(),
                                 address(corners[pass.second]), plan->convolution.get(),
                                 plan->algorithm, address(workspace), plan->workspace, blend.beta(),
                                 plan->corners[pass.result].get(), address(corners[pass.result]));
  if (is_declined(status)) plan.reset();
  if (status != 0 && plan) run.refuse(status);
  return status == 0;
}

// The input together with its padding, where that differs between the two sides.
class PaddedInput {
 public:
  explicit PaddedInput(const Convolution& c) : shape(c.input.shape()), pads_(c.geometry.pads) {
    for (int i = 0; i < pads_.size(); ++i) {
      const int64_t stride = c.geometry.strides[i];
      const int64_t reach = (c.weight.size(i + 2) - 1) * c.geometry.dilations[i] + 1;
      shape[i + 2] = (c.output.size(i + 2) - 1) * stride + reach;
      const int64_t unread = c.input.size(i + 2) + 2 * pads_[i] - shape[i + 2];
      is_needed |= unread < 0 || unread >= stride;
    }
  }

  // The part that the input and its padded form share, in each of them.
  std::pair<Tensor, Tensor> overlap(const Tensor& input, const Tensor& padded) const {
    Geometry inner = input.geometry(), outer = padded.geometry();
    for (int i = 0; i < pads_.size(); ++i) {
      outer = sliced(outer, i + 2, {pads_[i], pads_[i] + input.size(i + 2)});
      inner = sliced(inner, i + 2, {0, outer.shape[i + 2]});
    }
    return {input.alias(inner), padded.alias(outer)};
  }

  Dims shape;
  bool is_needed = false;

 private:
  Dims pads_;
};

}  // namespace

bool convolve_by_cudnn(const Convolution& c) {
  const Pass& pass = kPasses[static_cast<int>(c.unknown)];
  const Corners given{c.input, c.weight, c.output};
  const PaddedInput padded(c);
  const auto is_in_range = [](int64_t count) { return 0 < count && count <= INT32_MAX; };
  if (!std::ranges::all_of(given, is_in_range, &Tensor::numel) ||
      !is_in_range(padded.shape.product())) {
    return false;
  }
  ConvGeometry geometry = c.geometry;
  if (padded.is_needed) geometry.pads = Dims(geometry.pads.size());

  // Each corner that cuDNN cannot use where it is gets a stand-in, and the views to copy between.
  Corners corners = given, ours = given, theirs;
  for (int i = 0; i < 3; ++i) {
    const Tensor& x = given[i];
    const bool pads = i == 0 && padded.is_needed;
    if (!pads && x.is_dense(Layout::ChannelsLast) && is_aligned(x.bytes(), x.dtype(), 16)) continue;
    theirs[i] = corners[i] =
        Tensor::empty(pads ? padded.shape : x.shape(), x.dtype(), x.device(), Layout::ChannelsLast);
    if (pads) {
      std::tie(ours[i], theirs[i]) = padded.overlap(x, corners[i]);
      clear(i == pass.result ? x : corners[i]);
    }
    if (i != pass.result) copy_within(ours[i], theirs[i]);
  }
  if (!run_pass(pass, corners, geometry)) return false;
  if (theirs[pass.result]) copy_within(theirs[pass.result], ours[pass.result]);
  return true;
}

}  // namespace pd::cuda
