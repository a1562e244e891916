#include "backend/cpu/simd/tile.h"

namespace pd::simd {

// A few rows at a time, which share the loads of the coefficients.
template <Isa>
[[gnu::flatten]] void finish_rows(const Finish& given, const float* from, float* to, int64_t rows,
                                  int64_t stride, int64_t columns) {
  const Finish finish = given;  // A copy, which the stores cannot be thought to change.
  const auto finish_group = [=]<int kRows>(int64_t row) {
    for_each_vector<float>(columns, [=](int64_t c, auto part) {
      const auto offset = [=](int i) { return (row + i) * stride + c; };
      Vector<float> values[kRows][1];
      const auto tile = tile_of<float>(values, part);
      tile.for_each([=](Vector<float>& x, int i, int) { x = part.load(from + offset(i)); });
      tile.finish_and_store(finish, c, to, offset);
    });
  };
  int64_t row = 0;
  for (; row + 4 <= rows; row += 4) finish_group.template operator()<4>(row);
  for (; row < rows; ++row) finish_group.template operator()<1>(row);
}

PD_BUILD(finish_rows);

}  // namespace pd::simd
