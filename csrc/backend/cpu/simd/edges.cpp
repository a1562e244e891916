#include "backend/cpu/simd/edges.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

// Calls body(edge, start at the source, start at the target) for the elements of each edge. Nodes
// lie anywhere in memory, so waiting for them is the main cost unless they are asked for early.
template <class T, class Body>
PD_INLINE void for_each_edge(const EdgeBlock& block, const T* sources, const T* targets,
                             Body body) {
  constexpr int64_t kLead = 16, kLine = 64 / sizeof(T);
  const int64_t size = block.heads * block.width, fetched = min(size, 4 * kLine);
  for (int64_t i = -kLead; i < block.count; ++i) {
    if (i + kLead < block.count) {
      const auto& coming = block.edges[i + kLead];
      for (int64_t j = 0; j < fetched; j += kLine) {
        __builtin_prefetch(sources + coming.source * size + j);
        __builtin_prefetch(targets + coming.target * size + j);
      }
    }
    if (i < 0) continue;
    const auto& edge = block.edges[i];
    body(edge.number, edge.source * size, edge.target * size);
  }
}

}  // namespace

template <Isa, class T>
[[gnu::flatten]] void add_along(const EdgeBlock& block, const T* x, const T* weights, T* sums) {
  const int64_t heads = block.heads, width = block.width;
  if (heads * width == 1) {
    for (const auto* edge = block.edges; edge < block.edges + block.count; ++edge) {
      sums[edge->target] += (weights ? weights[edge->number] : 1) * x[edge->source];
    }
    return;
  }
  for_each_edge(block, x, sums, [=](int64_t edge, int64_t from, int64_t to) {
    if (width == 1 && weights) {
      for (int64_t h = 0; h < heads; ++h) sums[to + h] += weights[edge * heads + h] * x[from + h];
      return;
    }
    for (int64_t h = 0; h < heads; ++h, from += width, to += width) {
      const T weight = weights ? weights[edge * heads + h] : 1;
      for_each_vector<T>(width, [&](int64_t i, auto part) {
        part.store(sums + to + i, part.load(sums + to + i) + weight * part.load(x + from + i));
      });
    }
  });
}

template <Isa, class T>
[[gnu::flatten]] void dot_along(const EdgeBlock& block, const T* x, const T* y, T* dots) {
  const int64_t heads = block.heads, width = block.width;
  for_each_edge(block, x, y, [=](int64_t edge, int64_t from, int64_t to) {
    if (width == 1) {
      for (int64_t h = 0; h < heads; ++h) dots[edge * heads + h] = x[from + h] * y[to + h];
      return;
    }
    for (int64_t h = 0; h < heads; ++h, from += width, to += width) {
      Vector<T> lanes{};
      for_each_vector<T>(width, [&](int64_t i, auto part) {
        lanes += part.load(x + from + i) * part.load(y + to + i);
      });
      T dot = 0;
#pragma omp simd reduction(+ : dot)
      for (int i = 0; i < kLanes<T>; ++i) dot += lanes[i];
      dots[edge * heads + h] = dot;
    }
  });
}

template <Isa, class T>
[[gnu::flatten]] void compete_along(const EdgeBlock& block, const T* x, const T* weights,
                                    bool multiplies, bool largest, T* best, int64_t* winners) {
  const int64_t heads = block.heads, width = block.width;
  for_each_edge(block, x, best, [=](int64_t edge, int64_t from, int64_t to) {
    const bool is_first = winners[to] < 0;
    for (int64_t h = 0; h < heads; ++h, from += width, to += width) {
      const T scale = weights && multiplies ? weights[edge * heads + h] : 1;
      const T shift = weights && !multiplies ? weights[edge * heads + h] : 0;
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) {
        const T message = x[from + i] * scale + shift, held = best[to + i];
        const bool loses = (largest & (message <= held)) | (!largest & (message >= held));
        const bool wins = is_first | (!loses & (held == held));
        best[to + i] = wins ? message : held;
        winners[to + i] = wins ? edge : winners[to + i];
      }
    }
  });
}

#define PD_BUILD_ALL(T)   \
  PD_BUILD(add_along, T); \
  PD_BUILD(dot_along, T); \
  PD_BUILD(compete_along, T)
PD_BUILD_ALL(float);
PD_BUILD_ALL(double);
PD_BUILD_ALL(int64_t);

}  // namespace pd::simd
