// Mixed precision. Which operator gets which precision is decided in paddle.amp.
#pragma once

#include <string>
#include <unordered_map>

#include "python/objects.h"

namespace pd::python {

enum class Precision { Low, Full, Widest, Unchanged };

struct Autocast {
  DType low;
  Precision otherwise;
  std::unordered_map<std::string, Precision> by_operator;

  // Replaces the floating-point tensors among the arguments, also inside lists, by their casts.
  void apply(const std::string& name, std::span<py::object> arguments) const;
};

// This thread's policy; null when there is none.
std::shared_ptr<Autocast>& active_autocast();

// Switches the policy off for as long as it lives.
struct SuspendedAutocast {
  std::shared_ptr<Autocast> policy = std::move(active_autocast());
  ~SuspendedAutocast() { active_autocast() = std::move(policy); }
};

}  // namespace pd::python
