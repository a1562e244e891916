#include "fused/embedding.h"

#include "fused/support.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/view.h"

namespace pd {

Tensor embedding(const Tensor& weight, const Tensor& ids, std::optional<int64_t> padding_index) {
  PD_CHECK(weight.ndim() == 2, "the weight must have 2 axes, but has shape ", weight.shape(), ".");
  const Tensor index = checked_ids(ids, weight.size(0), std::nullopt, "id");
  Tensor rows = gather(weight, 0, {index});
  if (!padding_index) return rows;
  return fn::where(unsqueeze(fn::equal(index, *padding_index), -1), 0, rows);
}

}  // namespace pd
