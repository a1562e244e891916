// Convolution as the direct sum, for what cuDNN declines.
#pragma once

#include "backend/cuda/device/fold.h"
#include "backend/cuda/device/image.h"

namespace pd::cuda {

// The three corners of the forward convolution, whichever is being computed.
struct ConvArguments {
  Folding folding;
  Image input, output;
  void* weight;
  int64_t groups, extent[3], strides[3], pads[3], dilations[3];

  int64_t taps() const { return extent[0] * extent[1] * extent[2]; }
  int64_t fan_in() const { return input.channels / groups; }
  int64_t fan_out() const { return output.channels / groups; }
};

#ifdef __CUDACC_RTC__

// The position in `image` whose coordinate along each axis is along(axis, the tap's), or -1.
template <class Along>
int64_t position_for(const ConvArguments& a, const Image& image, int64_t tap, Along along) {
  const int64_t line = tap / a.extent[2];
  const int64_t at[] = {along(0, line / a.extent[1]), along(1, line % a.extent[1]),
                        along(2, tap % a.extent[2])};
  bool is_inside = true;
  unrolled<3>([&](int axis) { is_inside &= at[axis] >= 0 && at[axis] < image.size[axis]; });
  return is_inside ? image.position(at[0], at[1], at[2]) : -1;
}

inline int64_t input_position(const ConvArguments& a, const Pixel& output, int64_t tap) {
  return position_for(a, a.input, tap, [&](int axis, int64_t step) {
    return output.at[axis] * a.strides[axis] - a.pads[axis] + step * a.dilations[axis];
  });
}

inline int64_t output_position(const ConvArguments& a, const Pixel& input, int64_t tap) {
  return position_for(a, a.output, tap, [&](int axis, int64_t step) {
    const int64_t start = input.at[axis] + a.pads[axis] - step * a.dilations[axis];
    return start % a.strides[axis] == 0 ? start / a.strides[axis] : -1;
  });
}

template <class T, bool kIsTransposed>
void conv(const ConvArguments& a) {
  const Image &from = kIsTransposed ? a.output : a.input, &to = kIsTransposed ? a.input : a.output;
  const int64_t terms = from.channels / a.groups, per_group = to.channels / a.groups;
  for_each_pack<1>(to, [&](int64_t offset, const Pixel& pixel, int64_t channel) {
    const int64_t first = channel / per_group * terms;
    Wide<T> total = 0;
#pragma unroll 1
    for (int64_t tap = 0; tap < a.taps(); ++tap) {
      const int64_t position = (kIsTransposed ? output_position : input_position)(a, pixel, tap);
      if (position < 0) continue;
      const int64_t source = from.offset(pixel.sample, position) + first;
#pragma unroll 1
      for (int64_t i = 0; i < terms; ++i) {
        const int64_t filter =
            kIsTransposed ? (first + i) * per_group + channel % per_group : channel * terms + i;
        total += read<T>(from.data, source + i) * read<T>(a.weight, filter * a.taps() + tap);
      }
    }
    write<T>(to.data, offset, total);
  });
}

template <class T>
class WeightGradient {
 public:
  using Arguments = ConvArguments;
  using State = Wide<T>;

  WeightGradient(const Arguments& a, int64_t element)
      : a_(a),
        element_(element),
        tap_(element % a.taps()),
        output_(element / a.taps() / a.fan_in()),
        input_(output_ / a.fan_out() * a.fan_in() + element / a.taps() % a.fan_in()) {}

  static State start() { return 0; }
  static State merge(State a, State b) { return a + b; }

  void add(State& total, int64_t number) const {
    const Pixel pixel = a_.output.pixel(number);
    const int64_t position = input_position(a_, pixel, tap_);
    if (position < 0) return;
    total += read<T>(a_.output.data, number * a_.output.channels + output_) *
             read<T>(a_.input.data, a_.input.offset(pixel.sample, position) + input_);
  }

  void finish(State total) const { write<T>(a_.weight, element_, total); }

 private:
  const Arguments& a_;
  int64_t element_, tap_, output_, input_;
};

#endif

}  // namespace pd::cuda
