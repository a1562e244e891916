#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "backend/cuda/libraries.h"

namespace pd::cuda {

// A library's handle on one GPU, and the plan that it made for each kind of call, or the fact that
// it declined. Hold the mutex while using either.
template <class Plan, size_t kCapacity = 4096>
struct PlanCache {
  using Key = std::vector<int64_t>;

  template <class Make>
  std::optional<Plan>& find(const Key& key, Make make) {
    if (const auto found = plans.find(key); found != plans.end()) return found->second;
    if (plans.size() >= kCapacity) plans.clear();
    return plans.emplace(key, make()).first->second;
  }

  std::mutex mutex;
  Handle handle = nullptr;
  std::map<Key, std::optional<Plan>> plans;
};

// The factors of the result and of what its memory held, in the type that the libraries expect.
class Blend {
 public:
  Blend(bool is_double, bool adds)
      : is_double_(is_double), floats_{1, float(adds)}, doubles_{1, double(adds)} {}

  const void* alpha() const { return at(0); }
  const void* beta() const { return at(1); }

 private:
  const void* at(int i) const {
    return is_double_ ? static_cast<const void*>(doubles_ + i) : floats_ + i;
  }

  bool is_double_;
  float floats_[2];
  double doubles_[2];
};

}  // namespace pd::cuda
