#include "backend/cpu/simd/pool.h"

#include "backend/cpu/image.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"
#include "fused/kernels.h"

namespace pd::cpu {
namespace {

// Calls visit(row, offset of its image in the input, offset of the row in the output) for each
// row of output pixels. Threads share the rows of one image only if `shares_images`.
void for_each_row(const Tensor& input, const Windows& windows, const Tensor& output,
                  bool shares_images,
                  FunctionRef<void(const simd::PoolRow&, int64_t, int64_t)> visit) {
  const ImageShape from(input), to(output);
  const auto along = [&](int axis) {
    static constexpr Window kWhole{0, 1, 1};
    const int own = axis - (3 - static_cast<int>(windows.axes.size()));
    return own < 0 ? &kWhole : windows.axes[own].data();
  };
  const int64_t per_image = to.size[0] * to.size[1], per_task = shares_images ? 1 : per_image;
  if (output.numel() == 0) return;
  const int64_t tasks = to.batch * per_image / per_task;
  parallel_for(tasks, grain_for(input.numel() / tasks), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin * per_task; row < end * per_task; ++row) {
      const simd::PoolRow pixels{along(0)[row % per_image / to.size[1]],
                                 along(1)[row % to.size[1]],
                                 along(2),
                                 to.size[2],
                                 from.size[1],
                                 from.size[2],
                                 from.channels};
      visit(pixels, row / per_image * from.pixels() * from.channels,
            row * to.size[2] * to.channels);
    }
  });
}

void max_pool(const Tensor& x, const Windows& windows, const Tensor& result,
              const Tensor& positions) {
  dispatch<float, double>(x.dtype(), [&]<class T>() {
    for_each_row(x, windows, result, true, [&](const simd::PoolRow& row, int64_t from, int64_t to) {
      PD_SIMD(max_pool_row, T)(row, x.data<T>() + from, result.data<T>() + to,
                               positions.data<int32_t>() + to);
    });
  });
}

void max_pool_grad(const Tensor& grad, const Tensor& positions, const Tensor& result) {
  const ImageShape from(grad), to(result);
  const int64_t channels = to.channels, pixels = from.pixels(), size = to.pixels() * channels;
  dispatch<float, double>(grad.dtype(), [&]<class T>() {
    parallel_for(to.batch, grain_for(size), [&](int64_t begin, int64_t end) {
      const T* value = grad.data<T>() + begin * pixels * channels;
      const int32_t* position = positions.data<int32_t>() + begin * pixels * channels;
      for (int64_t n = begin; n < end; ++n) {
        T* image = result.data<T>() + n * size;
        std::fill_n(image, size, 0);
        for (int64_t pixel = 0; pixel < pixels; ++pixel) {
          for (int64_t c = 0; c < channels; ++c, ++value, ++position) {
            // Users hold the positions too, and may have written anything there.
            const int64_t at = *position * channels + c;
            if (at >= 0 && at < size) image[at] += *value;
          }
        }
      }
    });
  });
}

void avg_pool(const Tensor& x, const Windows& windows, const Tensor& result) {
  dispatch<float, double>(x.dtype(), [&]<class T>() {
    for_each_row(x, windows, result, true, [&](const simd::PoolRow& row, int64_t from, int64_t to) {
      PD_SIMD(avg_pool_row, T)(row, x.data<T>() + from, result.data<T>() + to);
    });
  });
}

void avg_pool_grad(const Tensor& grad, const Windows& windows, const Tensor& result) {
  dispatch<float, double>(grad.dtype(), [&]<class T>() {
    for_each_row(result, windows, grad, false,
                 [&](const simd::PoolRow& row, int64_t to, int64_t from) {
                   PD_SIMD(avg_unpool_row, T)(row, grad.data<T>() + from, result.data<T>() + to);
                 });
  });
}

// One thread for each image. Sharing its channels would leave its lines in every thread's cache.
void running_mean(const Tensor& x, const Tensor& result) {
  const ImageShape shape(x);
  const int64_t size = shape.pixels() * shape.channels;
  parallel_for(shape.batch, grain_for(size), [&](int64_t image, int64_t end) {
    for (; image < end; ++image) {
      PD_SIMD(mean_in_order)(x.data<float>() + image * size, shape.pixels(), shape.channels,
                             result.data<float>() + image * shape.channels);
    }
  });
}

PD_PROVIDE(CPU, max_pool);
PD_PROVIDE(CPU, max_pool_grad);
PD_PROVIDE(CPU, avg_pool);
PD_PROVIDE(CPU, avg_pool_grad);
PD_PROVIDE(CPU, running_mean);

}  // namespace
}  // namespace pd::cpu
