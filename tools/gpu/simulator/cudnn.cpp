// cuDNN's legacy convolution API. Each pass has two algorithms: number 0 needs no workspace, and
// number 1 does. In the backward passes, only number 1 claims to be deterministic.
#include <algorithm>

#include "convolution.h"
#include "dnn.h"

namespace sim::dnn {
namespace {

constexpr int kAlgorithms = 2;
constexpr size_t kWorkspaceBytes = 4096, kWorkspaceAlignment = 16;

struct Filter {
  Array array;
  cudnnTensorFormat_t format;
};

struct Settings {
  Window window;
  cudnnDataType_t compute = CUDNN_DATA_FLOAT;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
};

using Tensors = Registry<Array, kBad>;
using Filters = Registry<Filter, kBad>;
using Convolutions = Registry<Settings, kBad>;

std::vector<int64_t> at_least(int least, const int* values, int count, const char* problem) {
  require(values && std::all_of(values, values + count, [&](int v) { return v >= least; }), kBad,
          problem);
  return {values, values + count};
}

std::vector<int64_t> shape_of(int rank, const int* sizes) {
  require(rank >= 3, kBad, "a descriptor needs at least 3 axes");
  require(rank <= CUDNN_DIM_MAX, kUnsupported, "a descriptor has too many axes");
  return at_least(1, sizes, rank, "a size is not positive");
}

std::vector<int64_t> packed_strides(const std::vector<int64_t>& shape, cudnnTensorFormat_t format) {
  const bool channels_last = format == CUDNN_TENSOR_NHWC;
  std::vector<int64_t> strides(shape.size(), 1);
  int64_t step = channels_last ? shape[1] : 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (channels_last && axis == 1) continue;
    strides[axis] = step;
    step *= shape[axis];
  }
  return strides;
}

// Whether each image is packed. The images may lie further apart.
bool is_packed(const Array& array, cudnnTensorFormat_t format) {
  const std::vector<int64_t> strides = packed_strides(array.shape, format);
  for (size_t axis = 1; axis < strides.size(); ++axis) {
    if (array.shape[axis] > 1 && array.strides[axis] != strides[axis]) return false;
  }
  return true;
}

void check_span(const Array& array) {
  require(array.span() <= INT32_MAX, kUnsupported, "an array spans 2^31 elements or more");
}

void check_shapes(const Convolution& c) {
  const auto &x = c.x.shape, &w = c.w.shape, &y = c.y.shape;
  const Window& window = c.window;
  require(x.size() == window.stride.size() + 2 && w.size() == x.size() && y.size() == x.size(),
          kBad, "the descriptors differ in rank, or one is not set");
  require(x.size() == 4 || x.size() == 5, kUnsupported, "a convolution has 2 or 3 spatial axes");
  require(x[0] == y[0], kBad, "the batch sizes differ");
  require(x[1] == w[1] * window.groups && y[1] == w[0] && w[0] % window.groups == 0, kBad,
          "the channels do not match the filter and the groups");
  for (size_t axis = 0; axis < window.stride.size(); ++axis) {
    const int64_t room =
        x[axis + 2] + 2 * window.padding[axis] - ((w[axis + 2] - 1) * window.dilation[axis] + 1);
    require(room >= 0 && y[axis + 2] == room / window.stride[axis] + 1, kBad,
            "the size of y is not the one that the convolution gives");
  }
}

void check_types_and_layouts(const Convolution& c, cudnnTensorFormat_t format, Element compute) {
  const Element element = c.x.element;
  require(c.w.element == element && c.y.element == element, kBad, "the data types differ");
  require(compute == (element == Element::kDouble ? element : Element::kFloat), kUnsupported,
          "the compute type must be double for double data, and float for other");
  if (format == CUDNN_TENSOR_NHWC) {
    require(is_packed(c.x, format) && is_packed(c.y, format), kUnsupported,
            "an NHWC filter needs packed NHWC tensors");
    require(element != Element::kDouble || (c.pass == Pass::kForward && c.x.shape.size() == 4),
            kUnsupported, "an NHWC filter of doubles serves only the forward pass in 2 dimensions");
  } else {
    require(c.pass == Pass::kForward || is_packed(c.y, format), kUnsupported,
            "an NCHW filter needs a packed NCHW dy");
  }
}

// The descriptors of one call.
struct Problem {
  Pass pass;
  cudnnHandle_t handle;
  cudnnTensorDescriptor_t x;
  cudnnFilterDescriptor_t w;
  cudnnTensorDescriptor_t y;
  cudnnConvolutionDescriptor_t settings;

  Convolution checked() const {
    require(Handles::get(handle).context == &current_context(), kBad,
            "the handle was created on another device");
    const auto& [window, compute, math] = Convolutions::get(settings);
    Convolution c{pass, window, Tensors::get(x), Filters::get(w).array, Tensors::get(y)};
    check_shapes(c);
    check_types_and_layouts(c, Filters::get(w).format, element_of(compute));
    if (c.x.element == Element::kFloat && math != CUDNN_FMA_MATH) {
      c.x.element = c.w.element = c.y.element = Element::kTensorFloat;
    }
    return c;
  }

  int known_algorithms() const {
    if (pass == Pass::kForward) return CUDNN_CONVOLUTION_FWD_ALGO_COUNT;
    if (pass == Pass::kBackwardData) return CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT;
    return CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT;
  }

  size_t workspace_of(int algorithm) const {
    require(algorithm >= 0 && algorithm < known_algorithms(), kBad, "unknown algorithm");
    require(algorithm < kAlgorithms, kUnsupported, "this algorithm does not serve the problem");
    return algorithm * kWorkspaceBytes;
  }
};

// Like the real list, this one ends with the algorithms that do not serve the problem.
template <class Result>
cudnnStatus_t rank_algorithms(const char* function, const Problem& problem, bool measures,
                              int requested, int* returned, Result* results) {
  return call(function, [&] {
    require(requested > 0 && returned && results, kBad, "there is no room for a result");
    *returned = 0;
    problem.checked();
    require(!refusing(), kUnsupported);
    if (measures) current_context().stream(Handles::get(problem.handle).stream).synchronize();
    const bool forward = problem.pass == Pass::kForward;
    *returned = std::min(requested, problem.known_algorithms());
    for (int rank = 0; rank < *returned; ++rank) {
      const bool serves = rank < kAlgorithms;
      const int algorithm = serves && forward ? kAlgorithms - 1 - rank : rank;
      results[rank] = {decltype(Result::algo)(algorithm),
                       serves ? CUDNN_STATUS_SUCCESS : kUnsupported,
                       serves && measures ? 1.0f + rank : -1.0f,
                       serves ? problem.workspace_of(algorithm) : 0,
                       forward || algorithm == 1 ? CUDNN_DETERMINISTIC : CUDNN_NON_DETERMINISTIC,
                       Convolutions::get(problem.settings).math,
                       {}};
    }
  });
}

cudnnStatus_t workspace_size(const char* function, const Problem& problem, int algorithm,
                             size_t* bytes) {
  return call(function, [&] {
    require(bytes != nullptr, kBad, "the pointer for the result is null");
    problem.checked();
    *bytes = problem.workspace_of(algorithm);
  });
}

struct Buffers {
  const void *x, *w, *y, *alpha, *beta, *workspace;
  size_t workspace_bytes;
};

cudnnStatus_t convolve(const char* function, const Problem& problem, int algorithm,
                       const Buffers& buffers) {
  return call(function, [&] {
    Convolution c = problem.checked();
    const auto [x, w, y, alpha, beta, workspace, workspace_bytes] = buffers;
    require(x && w && y && alpha && beta, kBad, "a pointer is null");
    const size_t used = problem.workspace_of(algorithm);
    require(used == 0 || (workspace && workspace_bytes >= used), kBad,
            "the workspace is too small");
    require(reinterpret_cast<uint64_t>(workspace) % kWorkspaceAlignment == 0, kBad,
            "the workspace is not aligned to 16 bytes");
    c.x.address = reinterpret_cast<uint64_t>(x);
    c.w.address = reinterpret_cast<uint64_t>(w);
    c.y.address = reinterpret_cast<uint64_t>(y);
    const auto [context, stream] = Handles::get(problem.handle);
    context->stream(stream).enqueue(
        function, [c, used, device = context->device, workspace = workspace,
                   alpha = read_scale(alpha, c.x.element), beta = read_scale(beta, c.x.element)] {
          use_workspace(device, workspace, used);
          c.run(device, alpha, beta);
        });
  });
}

}  // namespace
}  // namespace sim::dnn

using namespace sim;
using namespace sim::dnn;
using enum Pass;

size_t cudnnGetVersion() {
  const auto lock = enter(__func__);
  return CUDNN_VERSION;
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
  const auto lock = enter(__func__);
  switch (status) {
    case CUDNN_STATUS_SUCCESS:
      return "CUDNN_STATUS_SUCCESS";
    case CUDNN_STATUS_NOT_INITIALIZED:
      return "CUDNN_STATUS_NOT_INITIALIZED";
    case CUDNN_STATUS_BAD_PARAM:
      return "CUDNN_STATUS_BAD_PARAM";
    case CUDNN_STATUS_NOT_SUPPORTED:
      return "CUDNN_STATUS_NOT_SUPPORTED";
    case CUDNN_STATUS_EXECUTION_FAILED:
      return "CUDNN_STATUS_EXECUTION_FAILED";
    default:
      return "CUDNN_UNKNOWN_STATUS";
  }
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return api(__func__, CUDNN_STATUS_NOT_INITIALIZED,
             [&] { Handles::create(handle, {&current_context(), nullptr}); });
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  return call(__func__, [&] { Handles::destroy(handle); });
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return api(__func__, kBad, [&] {
    Handles::get(handle).context->stream(stream);
    Handles::get(handle).stream = stream;
  });
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* handle) {
  return call(__func__, [&] { Tensors::create(handle); });
}

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t handle) {
  return call(__func__, [&] { Tensors::destroy(handle); });
}

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t handle, cudnnDataType_t type,
                                         int rank, const int sizes[], const int strides[]) {
  return call(__func__, [&] {
    const Array array{0, element_of(type), shape_of(rank, sizes),
                      at_least(1, strides, rank, "a stride is not positive")};
    check_span(array);
    Tensors::get(handle) = array;
  });
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* handle) {
  return call(__func__, [&] { Filters::create(handle); });
}

cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t handle) {
  return call(__func__, [&] { Filters::destroy(handle); });
}

// The sizes come as filters, channels and then space, whatever the format.
cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t handle, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int sizes[]) {
  return call(__func__, [&] {
    require(format == CUDNN_TENSOR_NCHW || format == CUDNN_TENSOR_NHWC, kBad,
            "this format is not simulated");
    const std::vector<int64_t> shape = shape_of(rank, sizes);
    const Array array{0, element_of(type), shape, packed_strides(shape, format)};
    check_span(array);
    Filters::get(handle) = {array, format};
  });
}

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* handle) {
  return call(__func__, [&] { Convolutions::create(handle); });
}

cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t handle) {
  return call(__func__, [&] { Convolutions::destroy(handle); });
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t handle, int axes,
                                              const int padding[], const int stride[],
                                              const int dilation[], cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute) {
  return call(__func__, [&] {
    Settings& settings = Convolutions::get(handle);
    require(axes > 0 && axes <= CUDNN_DIM_MAX - 2, kBad, "the number of axes is out of range");
    require(mode == CUDNN_CONVOLUTION || mode == CUDNN_CROSS_CORRELATION, kBad, "unknown mode");
    settings.window = {at_least(0, padding, axes, "a padding is negative"),
                       at_least(1, stride, axes, "a stride is not positive"),
                       at_least(1, dilation, axes, "a dilation is not positive"),
                       mode == CUDNN_CONVOLUTION, settings.window.groups};
    settings.compute = compute;
  });
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t handle, int groups) {
  return call(__func__, [&] {
    require(groups > 0, kBad, "the number of groups is not positive");
    Convolutions::get(handle).window.groups = groups;
  });
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t handle,
                                          cudnnMathType_t math) {
  return call(__func__, [&] {
    require(unsigned(math) <= CUDNN_FMA_MATH, kBad, "unknown math type");
    Convolutions::get(handle).math = math;
  });
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t y, int requested, int* returned,
    cudnnConvolutionFwdAlgoPerf_t* results) {
  return rank_algorithms(__func__, {kForward, handle, x, w, y, settings}, false, requested,
                         returned, results);
}

cudnnStatus_t cudnnFindConvolutionForwardAlgorithm(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                   cudnnFilterDescriptor_t w,
                                                   cudnnConvolutionDescriptor_t settings,
                                                   cudnnTensorDescriptor_t y, int requested,
                                                   int* returned,
                                                   cudnnConvolutionFwdAlgoPerf_t* results) {
  return rank_algorithms(__func__, {kForward, handle, x, w, y, settings}, true, requested, returned,
                         results);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t y,
    cudnnConvolutionFwdAlgo_t algorithm, size_t* bytes) {
  return workspace_size(__func__, {kForward, handle, x, w, y, settings}, algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t x, const void* x_data,
                                      cudnnFilterDescriptor_t w, const void* w_data,
                                      cudnnConvolutionDescriptor_t settings,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
                                      size_t workspace_bytes, const void* beta,
                                      cudnnTensorDescriptor_t y, void* y_data) {
  return convolve(__func__, {kForward, handle, x, w, y, settings}, algorithm,
                  {x_data, w_data, y_data, alpha, beta, workspace, workspace_bytes});
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t x, int requested, int* returned,
    cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return rank_algorithms(__func__, {kBackwardData, handle, x, w, y, settings}, false, requested,
                         returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardDataAlgorithm(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t x, int requested, int* returned,
    cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return rank_algorithms(__func__, {kBackwardData, handle, x, w, y, settings}, true, requested,
                         returned, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t x,
    cudnnConvolutionBwdDataAlgo_t algorithm, size_t* bytes) {
  return workspace_size(__func__, {kBackwardData, handle, x, w, y, settings}, algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha,
                                           cudnnFilterDescriptor_t w, const void* w_data,
                                           cudnnTensorDescriptor_t y, const void* y_data,
                                           cudnnConvolutionDescriptor_t settings,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                           size_t workspace_bytes, const void* beta,
                                           cudnnTensorDescriptor_t x, void* x_data) {
  return convolve(__func__, {kBackwardData, handle, x, w, y, settings}, algorithm,
                  {x_data, w_data, y_data, alpha, beta, workspace, workspace_bytes});
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t settings, cudnnFilterDescriptor_t w, int requested, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return rank_algorithms(__func__, {kBackwardFilter, handle, x, w, y, settings}, false, requested,
                         returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardFilterAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t settings, cudnnFilterDescriptor_t w, int requested, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return rank_algorithms(__func__, {kBackwardFilter, handle, x, w, y, settings}, true, requested,
                         returned, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t settings, cudnnFilterDescriptor_t w,
    cudnnConvolutionBwdFilterAlgo_t algorithm, size_t* bytes) {
  return workspace_size(__func__, {kBackwardFilter, handle, x, w, y, settings}, algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(
    cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t x, const void* x_data,
    cudnnTensorDescriptor_t y, const void* y_data, cudnnConvolutionDescriptor_t settings,
    cudnnConvolutionBwdFilterAlgo_t algorithm, void* workspace, size_t workspace_bytes,
    const void* beta, cudnnFilterDescriptor_t w, void* w_data) {
  return convolve(__func__, {kBackwardFilter, handle, x, w, y, settings}, algorithm,
                  {x_data, w_data, y_data, alpha, beta, workspace, workspace_bytes});
}
