#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "plan/trace.h"

namespace pd::plan {

// Which steps touch each stand-in.
class Uses {
 public:
  explicit Uses(Trace& trace) : steps_(trace.steps) {
    for (const auto& storage : trace.imports) uses_[storage.get()].is_imported = true;
    for (const auto& storage : trace.exports) uses_[storage.get()].is_exported = true;
    for (size_t step = 0; step < steps_.size(); ++step) note(step, true);
  }

  // The step that makes `x` for `reader` alone, if it could as well run just before that.
  std::optional<size_t> private_maker(const Tensor& x, size_t reader) {
    const Use& use = uses_[x.storage().get()];
    if (use.is_imported || use.is_exported || use.writers.size() != 1 || use.readers.size() != 1) {
      return std::nullopt;
    }
    const size_t maker = *use.writers.begin();
    bool can_wait = maker < reader;
    steps_[maker].launch->for_each_tensor([&](Tensor& operand, bool) {
      const std::set<size_t>& writers = uses_[operand.storage().get()].writers;
      can_wait &= writers.upper_bound(maker) == writers.upper_bound(reader);
    });
    return can_wait ? std::optional(maker) : std::nullopt;
  }

  bool is_made_once(const Tensor& x) {
    const Use& use = uses_[x.storage().get()];
    return !use.is_imported && use.writers.size() == 1;
  }

  // Puts one launch where `reader` was, in place of both.
  void merge(size_t maker, size_t reader, std::unique_ptr<Launch> launch) {
    note(maker, false);
    note(reader, false);
    steps_[reader] = {std::move(launch), steps_[maker].caller};
    steps_[maker] = {};
    note(reader, true);
  }

 private:
  struct Use {
    std::set<size_t> readers, writers;
    bool is_imported = false, is_exported = false;
  };

  void note(size_t step, bool is_added) {
    steps_[step].launch->for_each_tensor([&](Tensor& x, bool is_written) {
      Use& use = uses_[x.storage().get()];
      std::set<size_t>& steps = is_written ? use.writers : use.readers;
      is_added ? void(steps.insert(step)) : void(steps.erase(step));
    });
  }

  std::vector<Step>& steps_;
  std::unordered_map<const Storage*, Use> uses_;
};

}  // namespace pd::plan
