#pragma once

#include "backend/cpu/buffer.h"
#include "backend/cpu/chain.h"
#include "backend/cpu/simd/finish.h"

namespace pd::cpu {

// Applies an epilogue to the parts of a result as a kernel completes them. Any thread may call it.
class Finisher {
 public:
  Finisher(const Epilogue& epilogue, const float* result, int64_t channels);

  // From now on the result's elements from `first` on lie at `data`. Not while threads share this.
  void move_to(const float* data, int64_t first) { result_ = data, first_ = first; }

  // This, or null if there is nothing to do.
  const Finisher* if_needed() const { return epilogue_ ? this : nullptr; }

  // `rows` runs of `length` channels, `stride` apart. They are read at `from` and written at `to`,
  // which lies in the result.
  void finish(const float* from, float* to, int64_t rows, int64_t stride, int64_t length) const;
  // In place, at these offsets from `data`.
  void finish(float* data, std::span<const int64_t> rows, int64_t length) const;

  // For a loop that does the start itself: that start, for the element at `to`; and then the rest.
  simd::Finish start_at(const float* to) const;
  bool has_rest() const { return !rest_.empty(); }
  void finish_rest(float* to, int64_t rows, int64_t stride, int64_t length) const;
  void finish_rest(float* data, std::span<const int64_t> rows, int64_t length) const;

 private:
  // The links that the first pass does too: those that simd::Finish describes.
  struct Prefix {
    int links = 0;
    const float *bias = nullptr, *addend = nullptr;
    simd::Rectifier rectifier = simd::Rectifier::None;
    const float* gate = nullptr;
    simd::Affine before, after;
  };

  static Prefix prefix_of(const Epilogue& epilogue);
  int64_t offset_of(const float* at) const { return first_ + (at - result_); }
  void run_chain(float* values, int64_t channel, int64_t count) const;

  const Epilogue& epilogue_;
  const float* result_;
  int64_t first_ = 0, channels_;
  Prefix prefix_;
  ChainLoops rest_;
  bool reads_channels_ = false;
  std::vector<float> scalars_;  // A piece of copies of each 0-d operand.
};

}  // namespace pd::cpu
