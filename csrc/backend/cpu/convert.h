#pragma once

#include <cstddef>
#include <utility>

#include "core/dtype.h"

namespace pd::cpu {

// Copies a run of elements from one dtype to another. Steps are in bytes.
using Converter = void (*)(const std::byte* from, int64_t from_step, std::byte* to, int64_t to_step,
                           int64_t count);

Converter converter(DType from, DType to);

// Rows of elements. Steps are in bytes.
struct Patch {
  std::byte* start;
  int64_t step, row_step;
};

// Below this, a plain loop is done before the call of a wide one.
inline constexpr int64_t kShortestWideRun = 16;

// Goes across short rows, which takes fewer calls.
inline void convert_patch(Converter convert, Patch from, Patch to, int64_t length, int64_t rows) {
  if (rows > length && length < kShortestWideRun) {
    std::swap(rows, length);
    std::swap(from.step, from.row_step);
    std::swap(to.step, to.row_step);
  }
  for (int64_t i = 0; i < rows; ++i) {
    convert(from.start + i * from.row_step, from.step, to.start + i * to.row_step, to.step, length);
  }
}

}  // namespace pd::cpu
