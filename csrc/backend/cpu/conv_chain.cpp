// Convolutions in sequence, a row at a time. An image between two of them exists only as the few
// rows that the next one is reading, and so never leaves the cache.
#include <optional>

#include "backend/cpu/depthwise.h"
#include "backend/cpu/filters.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu {
namespace {

// What the threads share of one convolution.
class Stage {
 public:
  Stage(const ConvStage& conv, const ImageShape& source)
      : conv(conv), target(conv.shape), bias_(conv.bias.data_or_null<float>()) {
    const Tensor& weight = conv.weight;
    const Correlation correlation = forward_correlation(conv.geometry, weight, conv.shape);
    if (conv.geometry.groups > 1) {
      runs_.emplace(source, correlation, target);
      filters_ = filters_by_tap(weight);
      return;
    }
    source_pixels_ = offsets_of({source.size[2]}, {source.channels});
    target_pixels_ = offsets_of({target.size[2]}, {target.channels});
    terms_ = offsets_of({source.channels}, {1});
    matrix_ = filters_of<float>(weight, 1, {&correlation, 1}, 1, Packing::Always);
  }

  // `locate` gives the offset of a row of the source.
  void compute(int64_t row, const float* source, FunctionRef<int64_t(int64_t)> locate,
               Finisher& finisher, float* to) const {
    finisher.move_to(to, row * target.row_size());
    if (!runs_) {
      return gemm<float>({source + locate(row), source_pixels_, terms_}, matrix_->at(0, 0),
                         {to, target_pixels_, bias_, false, finisher.if_needed()});
    }
    const simd::Finish start = finisher.start_at(to);
    runs_->for_each(row, locate, 0, [&](const simd::PixelRun& run) {
      filter_run(run, source, filters_.data<float>(), bias_, &finisher, start, to);
    });
  }

  const ConvStage& conv;
  const ImageShape target;

 private:
  const float* bias_;
  std::optional<PixelRuns> runs_;
  Tensor filters_;
  Buffer<int64_t> source_pixels_{0}, target_pixels_{0}, terms_{0};
  std::shared_ptr<const Filters<float>> matrix_;
};

// One thread's way through the stages. A row is computed when the next stage asks for it.
class Pipeline {
 public:
  Pipeline(const Tensor& x, std::span<const Stage> stages)
      : x_(x.data<float>()), x_row_size_(ImageShape(x).row_size()), stages_(stages) {
    for (size_t i = 0; i < stages.size(); ++i) {
      const Stage& stage = stages[i];
      finishers_.emplace_back(stage.conv.epilogue, nullptr, stage.target.channels);
      if (i + 1 == stages.size()) break;
      const int64_t rows = stages[i + 1].conv.rows_read();
      rings_.push_back({Buffer<float>(rows * stage.target.row_size()), Dims(rows, -1)});
    }
  }

  void compute(size_t stage, int64_t row, float* to) {
    const auto locate = [&](int64_t wanted) {
      return stage ? provide(stage - 1, wanted) : wanted * x_row_size_;
    };
    stages_[stage].compute(row, stage ? rings_[stage - 1].values.data() : x_, locate,
                           finishers_[stage], to);
  }

 private:
  struct Ring {
    Buffer<float> values;
    Dims rows;  // The one in each place.
  };

  int64_t provide(size_t stage, int64_t row) {
    Ring& ring = rings_[stage];
    const int64_t place = row % ring.rows.size(), offset = place * stages_[stage].target.row_size();
    if (std::exchange(ring.rows[place], row) != row) compute(stage, row, &ring.values[offset]);
    return offset;
  }

  const float* x_;
  int64_t x_row_size_;
  std::span<const Stage> stages_;
  std::vector<Finisher> finishers_;
  std::vector<Ring> rings_;
};

void conv_chain(const Tensor& x, const ConvChain& chain, const Tensor& result) {
  // Neighbouring tasks both compute the rows at their border, so each should have a good few.
  constexpr int64_t kRowsPerTask = 24;
  std::vector<Stage> stages;
  stages.reserve(chain.stages.size());
  for (const ConvStage& conv : chain.stages) {
    stages.emplace_back(conv, stages.empty() ? ImageShape(x) : stages.back().target);
  }
  const int64_t row_size = ImageShape(result).row_size(), rows = result.numel() / row_size;
  const int64_t grain = std::clamp<int64_t>(rows / available_threads(), 1, kRowsPerTask);
  parallel_for(rows, grain, [&](int64_t begin, int64_t end) {
    Pipeline pipeline(x, stages);
    for (int64_t row = begin; row < end; ++row) {
      pipeline.compute(stages.size() - 1, row, result.data<float>() + row * row_size);
    }
  });
}

PD_PROVIDE(CPU, conv_chain);

}  // namespace
}  // namespace pd::cpu
