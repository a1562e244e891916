#include "backend/cpu/simd/norm.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

struct Pair {
  Vector<float> first, second;
};

// Adds term(offset, column, Whole or Part) down each column, a few rows for each visit to the sums.
template <class Term>
[[gnu::flatten]] PD_INLINE void add_down(int64_t rows, int64_t columns, float* first, float* second,
                                         Term term) {
  constexpr int64_t kRows = 4;
  for (int64_t row = 0; row < rows; row += kRows) {
    for_each_vector<float>(columns, [&](int64_t c, auto part) {
      Pair sum{};
      for (int64_t i = row; i < min(row + kRows, rows); ++i) {
        const Pair value = term(i * columns + c, c, part);
        sum = {sum.first + value.first, sum.second + value.second};
      }
      part.store(first + c, part.load(first + c) + sum.first);
      part.store(second + c, part.load(second + c) + sum.second);
    });
  }
}

template <class Term>
[[gnu::flatten]] PD_INLINE void fill_rows(int64_t rows, int64_t columns, float* result, Term term) {
  for (int64_t start = 0; start < rows * columns; start += columns) {
    for_each_vector<float>(columns, [=](int64_t c, auto part) {
      part.store(result + start + c, term(start + c, c, part));
    });
  }
}

template <class Term>
PD_INLINE double mean_of(int64_t length, Term term) {
  return sum_of(length, term) / length;
}

}  // namespace

template <Isa>
void add_moments(const float* x, const float* origin, int64_t rows, int64_t columns, float* sums,
                 float* squares) {
  add_down(rows, columns, sums, squares, [=](int64_t at, int64_t c, auto part) {
    const Vector<float> distance = part.load(x + at) - part.load(origin + c);
    return Pair{distance, distance * distance};
  });
}

template <Isa>
void add_products(const float* grad, const float* x, const float* mean, int64_t rows,
                  int64_t columns, float* sums, float* products) {
  add_down(rows, columns, sums, products, [=](int64_t at, int64_t c, auto part) {
    const Vector<float> g = part.load(grad + at);
    return Pair{g, g * (part.load(x + at) - part.load(mean + c))};
  });
}

template <Isa>
void mix_columns(const float* grad, const float* scale, const float* x, const float* mean,
                 const float* slope, const float* offset, int64_t rows, int64_t columns,
                 float* result) {
  fill_rows(rows, columns, result, [=](int64_t at, int64_t c, auto part) {
    return part.load(grad + at) * part.load(scale + c) +
           (part.load(x + at) - part.load(mean + c)) * part.load(slope + c) + part.load(offset + c);
  });
}

template <Isa>
void normalize_row(const float* x, const float* weight, const float* bias, double epsilon,
                   bool is_centred, int64_t length, float* result, float* moments) {
  const float origin = x[0];
  const float mean =
      is_centred ? origin + mean_of(length, [=](int64_t i) { return x[i] - origin; }) : 0;
  const double variance = mean_of(length, [=](int64_t i) { return (x[i] - mean) * (x[i] - mean); });
  const float inv_std = 1 / math::sqrt(variance + epsilon);
  for_each_vector<float>(length, [=](int64_t i, auto part) {
    Vector<float> y = (part.load(x + i) - mean) * inv_std;
    if (weight) y *= part.load(weight + i);
    part.store(result + i, bias ? y + part.load(bias + i) : y);
  });
  moments[0] = mean;
  moments[1] = inv_std;
}

template <Isa>
void normalize_row_grad(const float* grad, const float* x, const float* weight,
                        const float* moments, bool is_centred, int64_t length, float* x_grad,
                        float* bias_grad, float* weight_grad) {
  const float mean = moments[0], inv_std = moments[1];
  // x_grad first holds the gradient of the normalised row.
  for_each_vector<float>(length, [=](int64_t i, auto part) {
    const Vector<float> g = part.load(grad + i), normalized = (part.load(x + i) - mean) * inv_std;
    part.store(bias_grad + i, part.load(bias_grad + i) + g);
    part.store(weight_grad + i, part.load(weight_grad + i) + g * normalized);
    part.store(x_grad + i, weight ? g * part.load(weight + i) : g);
  });
  const float offset = is_centred ? mean_of(length, [=](int64_t i) { return x_grad[i]; }) : 0;
  const float slope =
      mean_of(length, [=](int64_t i) { return x_grad[i] * (x[i] - mean); }) * inv_std * inv_std;
  for_each_vector<float>(length, [=](int64_t i, auto part) {
    part.store(x_grad + i,
               (part.load(x_grad + i) - offset - (part.load(x + i) - mean) * slope) * inv_std);
  });
}

PD_BUILD(add_moments);
PD_BUILD(add_products);
PD_BUILD(mix_columns);
PD_BUILD(normalize_row);
PD_BUILD(normalize_row_grad);

}  // namespace pd::simd
