#include "backend/cpu/simd/winograd.h"

#include "backend/cpu/simd/vector.h"

namespace pd::simd {
namespace {

template <int kHeight, int kWidth>
struct Matrix {
  static constexpr int kRows = kHeight, kColumns = kWidth;
  float at[kRows][kColumns];

  constexpr Matrix<kColumns, kRows> transposed() const {
    Matrix<kColumns, kRows> result{};
    for (int i = 0; i < kRows * kColumns; ++i) {
      result.at[i % kColumns][i / kColumns] = at[i / kColumns][i % kColumns];
    }
    return result;
  }
};

// The Toom-Cook construction, at these points and at infinity. They lose less precision than the
// textbook 0, 1, -1, 2 and -2, whose powers are further apart.
constexpr double kPoints[] = {0, 0.625, -0.625, 1.5, -1.5};

// Evaluates a polynomial at each point; for a filter, divided by Lagrange's denominator there.
template <int kTerms>
constexpr Matrix<6, kTerms> evaluation(bool is_filter) {
  Matrix<6, kTerms> matrix{};
  for (int i = 0; i < 5; ++i) {
    double value = 1;
    for (int j = 0; j < 5; ++j) value /= is_filter && j != i ? kPoints[i] - kPoints[j] : 1;
    for (int k = 0; k < kTerms; ++k, value *= kPoints[i]) matrix.at[i][k] = value;
  }
  matrix.at[5][kTerms - 1] = 1;
  return matrix;
}

// Row i holds the polynomial whose roots are all the finite points but the i-th.
constexpr Matrix<6, 6> interpolation() {
  Matrix<6, 6> matrix{};
  for (int i = 0; i < 6; ++i) {
    double terms[6] = {1};
    for (int j = 0; j < 5; ++j) {
      for (int k = 5; k >= 0 && j != i; --k)
        terms[k] = (k ? terms[k - 1] : 0) - kPoints[j] * terms[k];
    }
    for (int k = 0; k < 6; ++k) matrix.at[i][k] = terms[k];
  }
  return matrix;
}

constexpr auto kFromInput = interpolation();
constexpr auto kFromFilter = evaluation<3>(true);
constexpr auto kFromOutput = evaluation<4>(false);
constexpr auto kToOutput = kFromOutput.transposed();
constexpr auto kToFilter = kFromFilter.transposed();

// Once this is unrolled, the matrix's zeros and ones cost nothing.
template <const auto& kMatrix>
PD_INLINE Vector<float> row_times(int row, const Vector<float>* values) {
  Vector<float> sum{};
  bool is_first = true;
  PD_UNROLL
  for (int k = 0; k < kMatrix.kColumns; ++k) {
    if (kMatrix.at[row][k] == 0) continue;
    sum = is_first ? kMatrix.at[row][k] * values[k] : sum + kMatrix.at[row][k] * values[k];
    is_first = false;
  }
  return sum;
}

// to = matrix * from * matrix^T
template <const auto& kMatrix>
void transform(const float* const* from, float* const* to, const float* bias, int64_t channels) {
  constexpr int m = kMatrix.kRows, n = kMatrix.kColumns;
  for (int64_t c = 0; c < channels; c += kLanes<float>) {
    const Part part{min<int64_t>(kLanes<float>, channels - c)};
    const bool is_whole = part.count == kLanes<float>;
    const auto load = [&](const float* at) {
      return !at ? Vector<float>{} : is_whole ? Whole{}.load(at + c) : part.load(at + c);
    };
    Vector<float> half[m][n];
    for (int i = 0; i < n; ++i) {
      Vector<float> row[n];
      PD_UNROLL
      for (int k = 0; k < n; ++k) row[k] = load(from[i * n + k]);
      PD_UNROLL
      for (int j = 0; j < m; ++j) half[j][i] = row_times<kMatrix>(j, row);
    }
    const Vector<float> offset = load(bias);
    for (int j = 0; j < m; ++j) {
      Vector<float> column[n];
      PD_UNROLL
      for (int k = 0; k < n; ++k) column[k] = half[j][k];
      PD_UNROLL
      for (int i = 0; i < m; ++i) {
        float* at = to[i * m + j];
        if (!at) continue;
        const Vector<float> value = row_times<kMatrix>(i, column) + offset;
        is_whole ? Whole{}.store(at + c, value) : part.store(at + c, value);
      }
    }
  }
}

}  // namespace

template <Isa>
void change_basis(Basis basis, const float* const* from, float* const* to, const float* bias,
                  int64_t channels) {
  // In the order of Basis.
  constexpr decltype(&transform<kFromInput>) kTransforms[] = {
      transform<kFromInput>, transform<kFromFilter>, transform<kToOutput>, transform<kFromOutput>,
      transform<kToFilter>};
  kTransforms[static_cast<int>(basis)](from, to, bias, channels);
}

PD_BUILD(change_basis);

}  // namespace pd::simd
