#pragma once

#include <cstdint>

namespace pd {

// What one output position of a pooling covers along one axis, and divides its sum by.
struct Window {
  int64_t begin, end, divisor;

  bool operator==(const Window&) const = default;
};

}  // namespace pd
