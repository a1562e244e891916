// A kernel rearranges its weights before it uses them. Weights that come again unchanged, as in
// inference, keep that form beside their storage.
#pragma once

#include "backend/cpu/buffer.h"
#include "core/function_ref.h"

namespace pd::cpu {

enum class Form {
  Matrix,
  Filters,
  TransposedFilters,
  Winograd,
  TransposedWinograd,
  ByTap,
  Patches
};

// Null if the weight is new and not known to last, may change unnoticed, or is too much to keep.
// The details are what the form depends on besides the weight. Any thread may call this.
std::shared_ptr<const void> find_prepared(const Tensor& weight, Form form, const Dims& details,
                                          int64_t bytes,
                                          FunctionRef<std::shared_ptr<const void>()> prepare);

// `prepare` returns the form, which takes about `bytes`.
template <class Prepare, class T = std::invoke_result_t<Prepare>>
std::shared_ptr<const T> prepared(const Tensor& weight, Form form, const Dims& details,
                                  int64_t bytes, const Prepare& prepare) {
  return std::static_pointer_cast<const T>(find_prepared(
      weight, form, details, bytes, [&] { return std::make_shared<const T>(prepare()); }));
}

// The same, for a kernel that cannot do without the form.
template <class Prepare, class T = std::invoke_result_t<Prepare>>
std::shared_ptr<const T> prepared_or_made(const Tensor& weight, Form form, const Dims& details,
                                          int64_t bytes, const Prepare& prepare) {
  const std::shared_ptr<const T> kept = prepared(weight, form, details, bytes, prepare);
  return kept ? kept : std::make_shared<const T>(prepare());
}

}  // namespace pd::cpu
