#include "backend/cuda/device/pool.h"

#include "backend/cuda/image.h"
#include "backend/cuda/launch.h"
#include "backend/cuda/transfer.h"
#include "fused/kernels.h"
#include "fused/resample.h"

namespace pd::cuda {
namespace {

std::vector<Window> covers_of(const std::vector<Window>& windows, int64_t size) {
  std::vector<Window> covers(size, {std::ssize(windows), 0});
  for (int64_t number = 0; number < std::ssize(windows); ++number) {
    for (int64_t at = windows[number].begin; at < windows[number].end; ++at) {
      covers[at] = {std::min(covers[at].begin, number), number + 1};
    }
  }
  return covers;
}

// Runs a kernel over the small image or, backwards, over the large one.
void pool(const char* function, bool is_backward, const Tensor& large, const Windows& windows,
          const Tensor& small, const Tensor& positions = {}) {
  PoolArguments a{image_of(large), image_of(small), address<int32_t>(positions)};
  std::vector<std::vector<Window>> tables(3 - windows.axes.size(), {{0, 1, 1}});
  tables.insert(tables.end(), windows.axes.begin(), windows.axes.end());
  for (int axis = 0; axis < 3 && is_backward; ++axis) {
    tables.push_back(covers_of(tables[axis], a.large.size[axis]));
  }
  std::vector<Window> joined;
  for (const auto& table : tables) joined.insert(joined.end(), table.begin(), table.end());
  const Tensor uploaded = upload(std::as_bytes(std::span(joined)), large.device());
  const Window* next = address<Window>(uploaded);
  for (size_t i = 0; i < tables.size(); next += tables[i++].size()) {
    (i < 3 ? a.windows[i] : a.covers[i - 3]) = next;
  }
  const int width = pack_width(large.size(1), {large, small, positions});
  launch(large.device(), {"pool", instance(function, large.dtype(), width)},
         grid_for((is_backward ? large : small).numel() / width), a);
}

void max_pool(const Tensor& x, const Windows& windows, const Tensor& result,
              const Tensor& positions) {
  pool("max_pool", false, x, windows, result, positions);
}

void max_pool_grad(const Tensor& grad, const Tensor& positions, const Tensor& result) {
  clear(result);
  launch(grad.device(), {"pool", instance("max_pool_grad", grad.dtype())}, grid_for(grad.numel()),
         PoolArguments{image_of(result), image_of(grad), address<int32_t>(positions)});
}

void avg_pool(const Tensor& x, const Windows& windows, const Tensor& result) {
  pool("avg_pool", false, x, windows, result);
}

void avg_pool_grad(const Tensor& grad, const Windows& windows, const Tensor& result) {
  pool("avg_pool_grad", true, result, windows, grad);
}

void resample(const Tensor& x, const Taps& taps, int64_t stride, const Tensor& result) {
  const Tensor terms = upload(std::as_bytes(std::span(taps.taps)), x.device());
  const Tensor starts = upload(std::as_bytes(std::span(taps.starts)), x.device());
  launch(
      x.device(), {"pool", instance("resample", x.dtype())}, grid_for(result.numel()),
      ResampleArguments{address(x), address(result), address<Tap>(terms), address<int64_t>(starts),
                        result.numel(), taps.input_size, taps.output_size(), stride});
}

PD_PROVIDE(CUDA, max_pool);
PD_PROVIDE(CUDA, max_pool_grad);
PD_PROVIDE(CUDA, avg_pool);
PD_PROVIDE(CUDA, avg_pool_grad);
PD_PROVIDE(CUDA, resample);

}  // namespace
}  // namespace pd::cuda
