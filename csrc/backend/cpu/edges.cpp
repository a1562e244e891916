#include "ops/edges.h"

#include <algorithm>

#include "backend/cpu/simd/edges.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

using simd::EdgeBlock;

// Hands the edges to the threads, in checked blocks.
class Walk {
 public:
  using Body = FunctionRef<void(const EdgeBlock&)>;

  // The first two have the shapes of the features at either end.
  Walk(const Tensor& x, const Tensor& y, const Tensor& sources, const Tensor& targets)
      : sources_(sources.data<int64_t>()),
        targets_(targets.data<int64_t>()),
        count_(sources.numel()),
        source_count_(x.size(0)),
        target_count_(y.size(0)),
        heads_(x.size(1)),
        width_(x.size(2)) {}

  void by_edge(Body body) const {
    parallel_for(count_, grain(), [&](int64_t begin, int64_t end) {
      visit({begin, end}, {0, target_count_}, body);
    });
  }

  // Each target meets its edges on one thread and in order, so that results never vary.
  void by_target(Body body) const {
    const int64_t threads = std::min<int64_t>(available_threads(), count_ / grain() + 1);
    if (threads > 1 && std::is_sorted(targets_, targets_ + count_)) {
      return parallel_for(count_, grain(), [&](int64_t begin, int64_t end) {
        visit({start_of_run(begin), start_of_run(end)}, {0, target_count_}, body);
      });
    }
    parallel_parts(target_count_, threads, [&](int64_t, int64_t begin, int64_t end) {
      visit({0, count_}, {begin, end}, body);
    });
  }

 private:
  struct Range {
    int64_t begin, end;
  };

  int64_t grain() const { return grain_for(heads_ * width_); }

  int64_t start_of_run(int64_t edge) const {
    if (edge == count_) return edge;
    return std::lower_bound(targets_, targets_ + edge, targets_[edge]) - targets_;
  }

  static int64_t checked(int64_t node, int64_t count, const char* end) {
    PD_CHECK_AS(OutOfRange, node >= 0 && node < count, end, " index ", node,
                " is out of range; it must be in [0, ", count, ").");
    return node;
  }

  // Visits those of `edges` that lead to one of `owned`.
  void visit(Range edges, Range owned, Body body) const {
    EdgeBlock block;
    block.heads = heads_, block.width = width_;
    for (int64_t e = edges.begin; e < edges.end;) {
      int64_t kept = 0;
      for (; e < edges.end && kept < EdgeBlock::kCapacity; ++e) {
        const int64_t target = checked(targets_[e], target_count_, "destination");
        block.edges[kept] = {e, checked(sources_[e], source_count_, "source"), target};
        kept += (target >= owned.begin) & (target < owned.end);
      }
      block.count = kept;
      body(block);
    }
  }

  const int64_t *sources_, *targets_;
  int64_t count_, source_count_, target_count_, heads_, width_;
};

void edge_sum(const Tensor& x, const Tensor& weights, const Tensor& sources, const Tensor& targets,
              const Tensor& sums) {
  dispatch<float, double, int64_t>(x.dtype(), [&]<class T>() {
    Walk(x, sums, sources, targets).by_target([&](const EdgeBlock& block) {
      PD_SIMD(add_along, T)(block, x.data<T>(), weights.data_or_null<T>(), sums.data<T>());
    });
  });
}

void edge_dot(const Tensor& x, const Tensor& y, const Tensor& sources, const Tensor& targets,
              const Tensor& dots) {
  dispatch<float, double, int64_t>(x.dtype(), [&]<class T>() {
    Walk(x, y, sources, targets).by_edge([&](const EdgeBlock& block) {
      PD_SIMD(dot_along, T)(block, x.data<T>(), y.data<T>(), dots.data<T>());
    });
  });
}

void edge_winners(Reduction reduction, const Tensor& x, const Tensor& weights, Combine combine,
                  const Tensor& sources, const Tensor& targets, const Tensor& winners) {
  const Tensor best = Tensor::empty(winners.shape(), x.dtype());
  dispatch<float, double, int64_t>(x.dtype(), [&]<class T>() {
    Walk(x, winners, sources, targets).by_target([&](const EdgeBlock& block) {
      if (winners.numel() == 0) return;
      PD_SIMD(compete_along, T)(block, x.data<T>(), weights.data_or_null<T>(),
                                combine == Combine::Multiply, reduction == Reduction::Max,
                                best.data<T>(), winners.data<int64_t>());
    });
  });
}

PD_PROVIDE(CPU, edge_sum);
PD_PROVIDE(CPU, edge_dot);
PD_PROVIDE(CPU, edge_winners);

}  // namespace
}  // namespace pd::cpu
