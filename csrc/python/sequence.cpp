#include "fused/attention.h"
#include "fused/recurrence.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

Cell parse_cell(const std::string& mode) {
  if (mode == "RNN_TANH") return Cell::Tanh;
  if (mode == "RNN_RELU") return Cell::Relu;
  if (mode == "GRU") return Cell::Gru;
  PD_CHECK(mode == "LSTM", "there is no recurrent cell called ", mode, ".");
  return Cell::Lstm;
}

template <auto kFunction>
void bind_attention(py::module_& m, const char* name) {
  m.def(
      name,
      [](const Tensor& query, const Tensor& key, const Tensor& value, const MaybeTensor& bias,
         double scale, std::optional<int64_t> diagonal,
         double dropout) { return kFunction(query, key, value, bias, {scale, diagonal, dropout}); },
      "query"_a, "key"_a, "value"_a, "bias"_a, "scale"_a, "diagonal"_a, "dropout"_a);
}

}  // namespace

PD_BINDINGS(m) {
  bind_attention<attention>(m, "attention");
  bind_attention<attention_with_weights>(m, "attention_with_weights");
  m.def(
      "recurrence",
      [](const std::string& mode, const Tensor& projected, const Tensors& states,
         const Tensor& weight, const Tensor& bias, const MaybeTensor& lengths, bool reverse) {
        return recurrence(parse_cell(mode), projected, states, weight, bias, lengths, reverse);
      },
      "mode"_a, "projected"_a, "states"_a, "weight"_a, "bias"_a, "lengths"_a, "reverse"_a);
}

}  // namespace pd::python
