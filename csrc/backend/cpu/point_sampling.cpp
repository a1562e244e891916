#include "fused/point_sampling.h"

#include <array>
#include <cmath>

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

// The weights of the two pixels around a position that is `share` of the way between them.
template <class T>
std::array<T, 2> weights(T share, bool is_slope) {
  return is_slope ? std::array<T, 2>{-1, 1} : std::array<T, 2>{1 - share, share};
}

// Adds the four pixels around each point to its values, or with `kAdjoint` the other way round.
template <class T, bool kAdjoint>
void transfer(const Tensor& images, const Tensor& ys, const Tensor& xs, Slopes slopes,
              const Tensor& values) {
  const int64_t channels = images.size(1), height = images.size(2), width = images.size(3);
  const int64_t points = ys.size(1), groups = ys.size(2), run = channels / groups;
  const T *all_ys = ys.data<T>(), *all_xs = xs.data<T>();
  T *const all_pixels = images.data<T>(), *const all_values = values.data<T>();
  const auto visit = [&](int64_t image, int64_t point, int64_t group) {
    const int64_t index = (image * points + point) * groups + group;
    const T y = all_ys[index], x = all_xs[index];
    if (!(y > -1 && y < T(height) && x > -1 && x < T(width))) return;
    const auto top = int64_t(std::floor(y)), left = int64_t(std::floor(x));
    const auto row_weights = weights(y - T(top), slopes.along_y);
    const auto column_weights = weights(x - T(left), slopes.along_x);
    for (int corner = 0; corner < 4; ++corner) {
      const int64_t row = top + corner / 2, column = left + corner % 2;
      const T weight = row_weights[corner / 2] * column_weights[corner % 2];
      if (weight == 0 || row < 0 || row >= height || column < 0 || column >= width) continue;
      T* pixel = all_pixels + ((image * height + row) * width + column) * channels + group * run;
      T* value = all_values + index * run;
      const T* source = kAdjoint ? value : pixel;
      T* __restrict target = kAdjoint ? pixel : value;
      for (int64_t c = 0; c < run; ++c) target[c] += weight * source[c];
    }
  };
  // Points may share pixels, so the adjoint keeps all those of an image and group on one thread.
  const int64_t batch = kAdjoint ? points : 1;
  if (ys.numel() == 0) return;
  parallel_for(ys.numel() / batch, grain_for(4 * run * batch), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin * batch; i < end * batch; ++i)
      visit(i / points / groups, i % points, i / points % groups);
  });
}

void read_points(const Tensor& images, const Tensor& ys, const Tensor& xs, Slopes slopes,
                 const Tensor& values) {
  dispatch<float, double>(images.dtype(),
                          [&]<class T>() { transfer<T, false>(images, ys, xs, slopes, values); });
}

void spread_points(const Tensor& values, const Tensor& ys, const Tensor& xs, Slopes slopes,
                   const Tensor& images) {
  dispatch<float, double>(images.dtype(),
                          [&]<class T>() { transfer<T, true>(images, ys, xs, slopes, values); });
}

PD_PROVIDE(CPU, read_points);
PD_PROVIDE(CPU, spread_points);

}  // namespace
}  // namespace pd::cpu
