// What the doubles of NVIDIA's libraries share.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "api.h"
#include "stream.h"

namespace sim {

// kTensorFloat is stored as float32, and loses its low bits when it is read.
enum class Element { kHalf, kBFloat, kFloat, kTensorFloat, kDouble };

inline int64_t size_of(Element element) {
  return element == Element::kDouble ? 8 : element >= Element::kFloat ? 4 : 2;
}

// A strided array in device memory.
struct Array {
  uint64_t address;
  Element element;
  std::vector<int64_t> shape, strides;

  int64_t count() const;
  int64_t span() const;  // In elements, from the first to just past the last.

  // The values are in row-major order.
  std::vector<double> read(int device) const;
  void write(int device, const std::vector<double>& values) const;
};

// alpha or beta, which is a double for float64 data and a float for all other.
double read_scale(const void* pointer, Element element);

// Sets `values` to alpha * values + beta * prior, without reading `prior` if beta is 0.
void blend(std::vector<double>& values, double alpha, double beta, const Array& prior, int device);

// A library leaves garbage in its workspace.
void use_workspace(int device, const void* workspace, size_t size);

// The live objects behind one kind of handle or descriptor.
template <class Object, auto kInvalid>
class Registry {
 public:
  template <class Handle>
  static void create(Handle* handle, Object object = {}) {
    require(handle != nullptr, kInvalid, "the pointer for the result is null");
    auto owned = std::make_unique<Object>(std::move(object));
    *handle = reinterpret_cast<Handle>(owned.get());
    objects_[*handle] = std::move(owned);
  }

  static Object& get(const void* handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), kInvalid,
            "a handle or descriptor is not a live one of its kind");
    return *found->second;
  }

  static void destroy(const void* handle) {
    if (!handle) return;
    get(handle);
    objects_.erase(handle);
  }

 private:
  static inline auto& objects_ = *new std::unordered_map<const void*, std::unique_ptr<Object>>;
};

}  // namespace sim
