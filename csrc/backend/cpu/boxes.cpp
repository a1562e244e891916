#include "ops/boxes.h"

#include <algorithm>
#include <cmath>

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

template <class T>
struct Box {
  T left, top, right, bottom;

  T area(T edge) const {
    return right < left || bottom < top ? 0 : (right - left + edge) * (bottom - top + edge);
  }

  // Intersection over union.
  T overlap(const Box& other, T edge) const {
    const T shared = Box{std::max(left, other.left), std::max(top, other.top),
                         std::min(right, other.right), std::min(bottom, other.bottom)}
                         .area(edge);
    return shared > 0 ? shared / (area(edge) + other.area(edge) - shared) : 0;
  }
};

// Calls body(begin, end) for each run of equal groups, in parallel.
void for_each_group(const Tensor& groups, FunctionRef<void(int64_t, int64_t)> body) {
  const int64_t *ids = groups.data<int64_t>(), count = groups.numel();
  std::vector<int64_t> starts;
  for (int64_t i = 0; i <= count; ++i) {
    if (i == 0 || i == count || ids[i] != ids[i - 1]) starts.push_back(i);
  }
  parallel_for(std::ssize(starts) - 1, grain_for(count), [&](int64_t first, int64_t last) {
    for (int64_t run = first; run < last; ++run) body(starts[run], starts[run + 1]);
  });
}

void suppress(const Tensor& input, const Tensor& groups, const Suppression& rule,
              const Tensor& result) {
  dispatch<float, double>(input.dtype(), [&]<class T>() {
    const Box<T>* boxes = input.data<Box<T>>();
    bool* is_kept = result.data<bool>();
    for_each_group(groups, [&](int64_t begin, int64_t end) {
      std::vector<Box<T>> kept;
      T threshold = T(rule.threshold);
      for (int64_t i = begin; i < end; ++i) {
        is_kept[i] = std::ranges::none_of(kept, [&](const Box<T>& better) {
          return boxes[i].overlap(better, rule.inclusive) > threshold;
        });
        if (!is_kept[i]) continue;
        kept.push_back(boxes[i]);
        if (rule.eta < 1 && threshold > 0.5) threshold *= T(rule.eta);
      }
    });
  });
}

void overlap_decay(const Tensor& input, const Tensor& groups, std::optional<double> sigma,
                   bool inclusive, const Tensor& result) {
  dispatch<float, double>(input.dtype(), [&]<class T>() {
    const Box<T>* boxes = input.data<Box<T>>();
    // How far each box is itself suppressed, which weakens its effect on later ones.
    std::vector<T> worst(result.numel());
    for_each_group(groups, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        T least = 1;
        for (int64_t j = begin; j < i; ++j) {
          const T overlap = boxes[i].overlap(boxes[j], inclusive), excuse = worst[j];
          worst[i] = std::max(worst[i], overlap);
          if (overlap <= excuse) continue;
          least =
              std::min(least, sigma ? std::exp((excuse * excuse - overlap * overlap) * T(*sigma))
                                    : (1 - overlap) / (1 - excuse));
        }
        result.data<T>()[i] = least;
      }
    });
  });
}

void best_overlap(const Tensor& boxes, const Tensor& others, const Tensor& result) {
  const int64_t per_image = boxes.size(1), count = others.size(1);
  dispatch<float, double>(boxes.dtype(), [&]<class T>() {
    parallel_for(result.numel(), grain_for(count), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const Box<T> box = boxes.data<Box<T>>()[i];
        T best = 0;
        for (const Box<T>& other : std::span(others.data<Box<T>>() + i / per_image * count, count))
          best = std::max(best, box.overlap(other, 0));
        result.data<T>()[i] = best;
      }
    });
  });
}

PD_PROVIDE(CPU, suppress);
PD_PROVIDE(CPU, overlap_decay);
PD_PROVIDE(CPU, best_overlap);

}  // namespace
}  // namespace pd::cpu
