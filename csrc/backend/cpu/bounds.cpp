#include "ops/bounds.h"

#include "core/dispatch.h"

namespace pd::cpu {
namespace {

void check_within(const Tensor& x, const Bounds& bounds) {
  dispatch<int64_t, float, double>(x.dtype(), [&]<class T>() {
    for (const T value : std::span(x.data<T>(), x.numel())) {
      if (!(bounds.low <= value && value <= bounds.high)) bounds.refuse(describe(value));
    }
  });
}

void check_ids(const Tensor& ids, const IdRange& range) {
  for (int64_t id : std::span(ids.data<int64_t>(), ids.numel())) {
    if ((id < 0 || id >= range.limit) && id != range.exempt) range.refuse(id);
  }
}

PD_PROVIDE(CPU, check_within);
PD_PROVIDE(CPU, check_ids);

}  // namespace
}  // namespace pd::cpu
