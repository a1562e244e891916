#include "backend/cpu/simd/pool.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

// Calls body(offset in the row, first channel, Whole or Part, window along the width).
template <class T, class Body>
[[gnu::flatten]] PD_INLINE void for_each_output(const PoolRow& row, Body body) {
  for (int64_t pixel = 0; pixel < row.pixels; ++pixel) {
    for_each_vector<T>(row.channels, [&](int64_t c, auto part) {
      body(pixel * row.channels + c, c, part, row.widths[pixel]);
    });
  }
}

template <class Visit>
PD_INLINE void for_each_position(const PoolRow& row, const Window& width, Visit visit) {
  for (int64_t d = row.depth.begin; d < row.depth.end; ++d) {
    for (int64_t h = row.height.begin; h < row.height.end; ++h) {
      const int64_t start = (d * row.image_height + h) * row.image_width;
      for (int64_t w = width.begin; w < width.end; ++w) visit(start + w);
    }
  }
}

template <class T>
PD_INLINE T divisor(const PoolRow& row, const Window& width) {
  return static_cast<T>(row.depth.divisor * row.height.divisor * width.divisor);
}

}  // namespace

template <Isa, class T>
void max_pool_row(const PoolRow& row, const T* image, T* result, int32_t* positions) {
  using Mask = decltype(Vector<T>{} < Vector<T>{});
  for_each_output<T>(row, [&](int64_t to, int64_t c, auto part, const Window& width) {
    Vector<T> best = Vector<T>{} - static_cast<T>(math::kInfinity);
    Mask where = Mask{} - 1;
    bool is_first = true;
    for_each_position(row, width, [&](int64_t position) {
      const Vector<T> x = part.load(image + position * row.channels + c);
      const Mask here = Mask{} + static_cast<int32_t>(position);
      where = is_first ? here : x > best ? here : where;
      best = x > best ? x : best;
      where = x != x ? here : where;
      best = x != x ? x : best;
      is_first = false;
    });
    part.store(result + to, best);
    if constexpr (sizeof(T) == sizeof(int32_t)) {
      part.store(positions + to, where);
    } else {
      for (int i = 0; i < min<int64_t>(kLanes<T>, row.channels - c); ++i)
        positions[to + i] = where[i];
    }
  });
}

template <Isa, class T>
void avg_pool_row(const PoolRow& row, const T* image, T* result) {
  for_each_output<T>(row, [&](int64_t to, int64_t c, auto part, const Window& width) {
    // In two levels, since a global average can cover a million pixels.
    Vector<T> total{}, recent{};
    int count = 0;
    for_each_position(row, width, [&](int64_t position) {
      recent += part.load(image + position * row.channels + c);
      if (++count % 256 == 0) total += recent, recent = Vector<T>{};
    });
    part.store(result + to, (total + recent) / divisor<T>(row, width));
  });
}

template <Isa>
[[gnu::flatten]] void mean_in_order(const float* image, int64_t pixels, int64_t channels,
                                    float* result) {
  // A few pixels at a time, which stay in cache while each vector of channels goes through them.
  constexpr int64_t kRun = 8;
  for (int64_t first = 0; first < pixels; first += kRun) {
    const int64_t end = min(first + kRun, pixels);
    for_each_vector<float>(channels, [=](int64_t c, auto part) {
      Vector<float> sum = first ? part.load(result + c) : Vector<float>{};
      for (int64_t i = first; i < end; ++i) sum += part.load(image + i * channels + c);
      part.store(result + c, end < pixels ? sum : sum / static_cast<float>(pixels));
    });
  }
}

template <Isa, class T>
void avg_unpool_row(const PoolRow& row, const T* grad, T* image) {
  for_each_output<T>(row, [&](int64_t from, int64_t c, auto part, const Window& width) {
    const Vector<T> share = part.load(grad + from) / divisor<T>(row, width);
    for_each_position(row, width, [&](int64_t position) {
      T* at = image + position * row.channels + c;
      part.store(at, part.load(at) + share);
    });
  });
}

PD_BUILD(max_pool_row, float);
PD_BUILD(max_pool_row, double);
PD_BUILD(avg_pool_row, float);
PD_BUILD(avg_pool_row, double);
PD_BUILD(mean_in_order);
PD_BUILD(avg_unpool_row, float);
PD_BUILD(avg_unpool_row, double);

}  // namespace pd::simd
