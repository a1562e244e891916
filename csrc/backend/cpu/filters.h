// The weight of a convolution, as the right operands of matrix products.
#pragma once

#include "backend/cpu/correlation.h"
#include "backend/cpu/gemm.h"
#include "backend/cpu/prepared.h"

namespace pd::cpu {

// The terms of the sum that makes one target value go channel by channel and then tap by tap, which
// is the order in which weights are stored. Those of a picture, whose few channels are no work to
// reorder, go as they lie in the image; other libraries sum them so, and therefore round alike.
inline Buffer<int64_t> term_offsets(int64_t channels, int64_t channel_stride, const Dims& taps) {
  const int64_t count = taps.size();
  const bool is_picture = channels <= 4;
  Buffer<int64_t> offsets(channels * count);
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (int64_t tap = 0; tap < count; ++tap) {
      const int64_t term = is_picture ? tap * channels + channel : channel * count + tap;
      offsets[term] = channel * channel_stride + taps[tap];
    }
  }
  return offsets;
}

// The right operands of the products of one convolution, by correlation and then by group.
template <class T>
class Filters {
 public:
  // `source_axis` is the axis of the weight that meets the source's channels.
  Filters(const Tensor& weight, int source_axis, std::span<const Correlation> correlations,
          int64_t groups)
      : data_(weight.data<T>()), groups_(groups), group_size_(weight.numel() / groups) {
    const Dims sizes{weight.size(0) / groups, weight.size(1)};
    const Dims strides = row_major_strides(weight.shape());
    columns_ = sizes[1 - source_axis];
    column_stride_ = strides[1 - source_axis];
    for (const Correlation& correlation : correlations) {
      Dims taps;
      correlation.for_each_tap([&](int64_t index, const Triple&) { taps.push_back(index); });
      rows_.push_back(term_offsets(sizes[source_axis], strides[source_axis], taps));
    }
  }

  Right<T> at(size_t correlation, int64_t group) const {
    const T* packed = packed_.empty() ? nullptr : packed_[correlation * groups_ + group].data();
    return {data_ + group * group_size_, rows_[correlation], columns_, column_stride_, packed};
  }

  Filters packed() && {
    std::vector<Buffer<T>> all;
    for (size_t i = 0; i < rows_.size() * groups_; ++i)
      all.push_back(pack(at(i / groups_, i % groups_)));
    packed_ = std::move(all);
    return std::move(*this);
  }

 private:
  const T* data_;
  int64_t groups_, group_size_, columns_, column_stride_;
  std::vector<Buffer<int64_t>> rows_;
  std::vector<Buffer<T>> packed_;
};

// Unpacked filters are packed by each product, a block at a time.
enum class Packing { Never, IfKept, Always };

template <class T>
std::shared_ptr<const Filters<T>> filters_of(const Tensor& weight, int source_axis,
                                             std::span<const Correlation> correlations,
                                             int64_t groups, Packing packing) {
  const auto plain = [&] { return Filters<T>(weight, source_axis, correlations, groups); };
  Dims taps{groups};
  for (const Correlation& correlation : correlations) {
    correlation.for_each_tap([&](int64_t index, const Triple&) { taps.push_back(index); });
    taps.push_back(-1);
  }
  const Form form = source_axis ? Form::Filters : Form::TransposedFilters;
  const auto packed = [&] { return plain().packed(); };
  const int64_t bytes = weight.numel() * sizeof(T);
  const auto kept =
      packing == Packing::Never ? nullptr : prepared(weight, form, taps, bytes, packed);
  if (kept) return kept;
  return std::make_shared<const Filters<T>>(packing == Packing::Always ? packed() : plain());
}

}  // namespace pd::cpu
