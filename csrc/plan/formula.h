#pragma once

#include <optional>

#include "ops/kernels.h"
#include "plan/trace.h"

namespace pd::plan {

// An elementwise step that computes in the dtype of its result.
struct Formula {
  Chain chain;
  Tensors operands;
  Tensor result;

  // The number of an operand, which is added if it is new.
  int source_for(const Tensor& x) {
    const auto found = std::ranges::find_if(
        operands, [&](const Tensor& operand) { return are_same_elements(operand, x); });
    if (found != operands.end()) return static_cast<int>(found - operands.begin());
    operands.push_back(x);
    return static_cast<int>(operands.size()) - 1;
  }

  // Adds the links of `other`. Its operand `linked`, if any, is the result so far.
  void append(const Formula& other, int linked = -1) {
    const int first = static_cast<int>(chain.size());
    for (Link link : other.chain) {
      for (int& source : std::span(link.sources, link.arity())) {
        source = source < 0         ? source - first
                 : source == linked ? ~(first - 1)
                                    : source_for(other.operands[source]);
      }
      chain.push_back(link);
    }
  }

  bool reads_storage_once(const Tensor& x) const {
    return std::ranges::count(operands, x.storage(), &Tensor::storage) == 1;
  }
};

inline std::optional<Formula> formula_of(Launch& launch) {
  if (const auto* arguments = kernels::map_chain.arguments_of(launch)) {
    return std::make_from_tuple<Formula>(*arguments);
  }
  const auto* arguments = kernels::map.arguments_of(launch);
  if (!arguments) return std::nullopt;
  const auto& [functor, dtype, operands, result] = *arguments;
  if (result.dtype() != dtype || !is_float(dtype) || !fills_storage(result)) return std::nullopt;
  Formula formula{{{functor}}, {}, result};
  for (size_t i = 0; i < operands.size(); ++i) {
    formula.chain[0].sources[i] = formula.source_for(operands[i]);
  }
  return formula;
}

}  // namespace pd::plan
