// The descriptors of cuDNN's graph API, and what a graph of them computes.
#pragma once

#include <map>

#include "dnn.h"

namespace sim::dnn {

struct Described;
using Shared = std::shared_ptr<const Described>;

// As in the real library, an attribute keeps a copy of each descriptor that it is given.
struct Described {
  cudnnBackendDescriptorType_t kind;
  bool is_final = false;
  std::map<cudnnBackendAttributeName_t, std::vector<int64_t>> numbers;
  std::map<cudnnBackendAttributeName_t, std::vector<Shared>> parts;

  const std::vector<int64_t>& list(cudnnBackendAttributeName_t name) const {
    require(numbers.contains(name), kBad, "a required attribute is not set");
    return numbers.at(name);
  }
  int64_t number(cudnnBackendAttributeName_t name) const { return list(name).at(0); }
  const Described& part(cudnnBackendAttributeName_t name) const {
    require(parts.contains(name), kBad, "a required descriptor is not set");
    return *parts.at(name).at(0);
  }
};

// By the number of each tensor that is not virtual: its address, or its value if it is a number.
struct Bindings {
  std::map<int64_t, uint64_t> addresses;
  std::map<int64_t, double> values;
};

// Reads the numbers now, since the host may reuse their memory.
Bindings bind(const Described& graph, const Described& pack);
// Computes the steps one by one in float64, whatever pattern they form.
void evaluate(const Described& graph, const Bindings& bindings, int device);

}  // namespace sim::dnn
