#include "convolution.h"

#include <algorithm>

namespace sim {
namespace {

Array channels_last(Array array) {
  std::rotate(array.shape.begin() + 1, array.shape.begin() + 2, array.shape.end());
  std::rotate(array.strides.begin() + 1, array.strides.begin() + 2, array.strides.end());
  return array;
}

int64_t positions(const Array& array) { return array.count() / array.shape[0] / array.shape[1]; }

// The position in x that a tap of the filter reads for a position in y, or -1 in the padding.
int64_t source(const Convolution& c, int64_t target, int64_t tap) {
  int64_t position = 0, step = 1;
  for (size_t axis = c.window.stride.size(); axis-- > 0;) {
    const int64_t size = c.x.shape[axis + 2], taps = c.w.shape[axis + 2],
                  targets = c.y.shape[axis + 2];
    const int64_t offset = c.window.flipped ? taps - 1 - tap % taps : tap % taps;
    const int64_t index = target % targets * c.window.stride[axis] +
                          offset * c.window.dilation[axis] - c.window.padding[axis];
    if (index < 0 || index >= size) return -1;
    position += index * step;
    step *= size;
    target /= targets;
    tap /= taps;
  }
  return position;
}

void accumulate(Pass pass, double* x, double* w, double& y, int64_t channels) {
  const double gradient = y;
  switch (pass) {
    case Pass::kForward: {
      double sum = 0;
      for (int64_t c = 0; c < channels; ++c) sum += x[c] * w[c];
      y += sum;
      return;
    }
    case Pass::kBackwardData:
      for (int64_t c = 0; c < channels; ++c) x[c] += gradient * w[c];
      return;
    case Pass::kBackwardFilter:
      for (int64_t c = 0; c < channels; ++c) w[c] += gradient * x[c];
      return;
  }
}

}  // namespace

void Convolution::run(int device, double alpha, double beta) const {
  const Array& result = pass == Pass::kForward ? y : pass == Pass::kBackwardData ? x : w;
  const auto values = [&](const Array& array) {
    return &array == &result ? std::vector<double>(array.count())
                             : channels_last(array).read(device);
  };
  std::vector<double> xs = values(x), ws = values(w), ys = values(y);
  const int64_t sources = positions(x), taps = positions(w), targets = positions(y);
  const int64_t filters = w.shape[0], channels = w.shape[1],
                group_filters = filters / window.groups;
  for (int64_t target = 0; target < targets; ++target) {
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t position = source(*this, target, tap);
      if (position < 0) continue;
      for (int64_t image = 0; image < x.shape[0]; ++image) {
        double* pixel = &xs[(image * sources + position) * x.shape[1]];
        double* outputs = &ys[(image * targets + target) * filters];
        for (int64_t first = 0; first < filters; first += group_filters, pixel += channels) {
          for (int64_t filter = first; filter < first + group_filters; ++filter) {
            accumulate(pass, pixel, &ws[(filter * taps + tap) * channels], outputs[filter],
                       channels);
          }
        }
      }
    }
  }
  std::vector<double>& sums = &result == &y ? ys : &result == &x ? xs : ws;
  Array output = channels_last(result);
  if (output.element == Element::kTensorFloat) output.element = Element::kFloat;
  blend(sums, alpha, beta, output, device);
  output.write(device, sums);
}

}  // namespace sim
