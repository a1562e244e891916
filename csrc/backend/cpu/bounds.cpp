#include "ops/bounds.h"

#include <cmath>

#include "core/dispatch.h"

namespace pd::cpu {
namespace {

std::string describe_range(double low, double high) {
  const auto number = [](double value) {
    return value == std::trunc(value) ? describe(static_cast<int64_t>(value)) : describe(value);
  };
  if (low == high) return number(low);
  return std::isinf(high) ? "at least " + number(low)
                          : "from " + number(low) + " to " + number(high);
}

void check_within(const Tensor& x, const Bounds& bounds) {
  dispatch<int64_t, float, double>(x.dtype(), [&]<class T>() {
    for (const T value : std::span(x.data<T>(), x.numel())) {
      if (bounds.low <= value && value <= bounds.high) continue;
      fail(bounds.error, {bounds.name, " must be ", describe_range(bounds.low, bounds.high),
                          ", but holds ", value, "."});
    }
  });
}

void check_ids(const Tensor& ids, const IdRange& range) {
  for (int64_t id : std::span(ids.data<int64_t>(), ids.numel())) {
    if ((id >= 0 && id < range.limit) || id == range.exempt) continue;
    fail(range.error,
         {range.noun, " ", id, " is out of range; it must be in [0, ", range.limit, ")."});
  }
}

PD_PROVIDE(CPU, check_within);
PD_PROVIDE(CPU, check_ids);

}  // namespace
}  // namespace pd::cpu
