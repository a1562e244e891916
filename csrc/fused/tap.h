#pragma once

#include <cstdint>

namespace pd {

// One term of a resampled element: a position along the input's axis, and its weight.
struct Tap {
  int64_t input;
  double weight;
};

}  // namespace pd
