// What the host side of every kernel needs: to name an instance, to size its grid, and to queue it.
#pragma once

#include <optional>
#include <utility>

#include "backend/cuda/compiler.h"
#include "backend/cuda/device/fold.h"
#include "backend/cuda/device/rows.h"
#include "backend/cuda/memory.h"

namespace pd::cuda {

// Template arguments as C++ text.
std::string spell(DType dtype);
inline std::string spell(bool value) { return value ? "true" : "false"; }
inline std::string spell(int value) { return std::to_string(value); }
inline const std::string& spell(const std::string& text) { return text; }

template <class Enum>
std::string enumerator(const char* type, Enum value) {
  return type + ("(" + spell(static_cast<int>(value)) + ")");
}

template <class... Arguments>
std::string instance(const char* name, const Arguments&... arguments) {
  std::string text = name;
  char separator = '<';
  (((text += std::exchange(separator, ',')) += spell(arguments)), ...);
  return text += '>';
}

struct Grid {
  int64_t blocks, rows = 1;
};

// For a kernel that covers its tasks with `for_each`.
inline Grid grid_for(int64_t tasks) {
  return {std::min<int64_t>(ceil_div(tasks, kBlock), 1 << 20)};
}

// Queues the kernel on the current stream, unless the grid is empty.
void queue(Device device, const KernelName& name, Grid grid, const void* arguments);

template <class Arguments>
void launch(Device device, const KernelName& name, Grid grid, const Arguments& arguments) {
  queue(device, name, grid, &arguments);
}

// Runs `fold` with a rule whose state takes `state_bytes`. `folding` begins the rule's arguments.
void launch_fold(Device device, const KernelName& rule, int64_t state_bytes, Folding& folding);

// For a kernel whose first three template arguments are those of `Row`, along the last axis of
// matrices of one shape and dtype.
struct RowPlan {
  explicit RowPlan(std::initializer_list<Tensor> matrices);

  template <class Arguments, class... Rest>
  void launch(const char* header, const char* function, const Arguments& arguments,
              Rest... rest) const {
    const Grid grid{rows.length ? ceil_div(rows.count, kBlock / threads) : 0};
    queue(device, {header, instance(function, dtype, threads, width, rest...)}, grid, &arguments);
  }

  Device device;
  DType dtype;
  Rows rows;
  int threads, width;
};

// Whether packs of `width` elements may start at `data`.
inline bool is_aligned(const void* data, DType dtype, int width) {
  return reinterpret_cast<uintptr_t>(data) % std::min<int64_t>(width * size_of(dtype), 16) == 0;
}

// How many elements of the first tensor make 16 bytes, if dense runs of `length` elements can be
// read in such packs from all of them; otherwise 1.
int pack_width(int64_t length, std::initializer_list<Tensor> tensors);

// In row-major order. Absent if too many axes remain after joining those that can be.
std::optional<Walk> walk_over(const Dims& shape, const Dims& strides);

// From the slowest to the fastest.
Dims axes_by_stride(const Tensor& x);

}  // namespace pd::cuda
