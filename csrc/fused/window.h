#pragma once

#include <cstdint>

namespace pd {

// What one output position of a pooling covers along one axis, and divides its sum by.
struct Window {
  int64_t begin, end, divisor;
};

}  // namespace pd
