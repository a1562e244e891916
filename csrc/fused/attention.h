// Scaled dot-product attention. Operands are [batch, heads, positions, width], and consecutive
// query heads may share one head of keys and values.
#pragma once

#include <optional>

#include "ops/kernels.h"

namespace pd {

struct AttentionOptions {
  double scale;
  std::optional<int64_t> diagonal;  // Query i sees the keys up to i + diagonal.
  double dropout;
  Tensor dropout_key;  // Drawn by the operator.

  double kept_scale() const { return dropout < 1 ? 1 / (1 - dropout) : 0; }

  static void visit(auto& self, auto each) { each(self.dropout_key); }
};

// The bias is optional, and is added to the scores. A query that sees no key gives zeros.
Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& bias,
                 AttentionOptions options);
// The same result by the plain formula, and then the weights as they are after dropout.
Tensors attention_with_weights(const Tensor& query, const Tensor& key, const Tensor& value,
                               const Tensor& bias, AttentionOptions options);

// The weights are dropped as if they were a dense tensor whose rows are padded to a multiple of
// this, so that a kernel can regenerate any block of the mask.
inline constexpr int64_t kAttentionDropoutAlignment = 64;

namespace gpu {

// Whether the kernels below would run on tensor cores for these operands. backend/cuda defines it.
bool has_flash_attention(TensorSpan operands, const AttentionOptions& options);

}  // namespace gpu

namespace kernels {

// Not float64, not empty, and strided except along the last axis. The operands are query, key,
// value and the optional bias, broadcast. The normalizers are a dense [batch, heads, queries, 2].
inline Kernel<TensorSpan, const AttentionOptions&, Out, Out /*normalizers*/> attention{"attention"};
// The gradients of query, key and value are zeros when it starts.
inline Kernel<TensorSpan, const AttentionOptions&, In /*result*/, In /*normalizers*/, In /*grad*/,
              Outs>
    attention_grad{"attention_grad"};

}  // namespace kernels
}  // namespace pd
