#include "ops/factorize.h"

#include <climits>
#include <cmath>
#include <numeric>

#include "backend/cpu/lapack.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

// Calls `body(lapack, index, matrix, rows, columns)` for each matrix of a dense `x`.
template <class Body>
void each_matrix(const Tensor& x, const Body& body) {
  dispatch<float, double, std::complex<float>, std::complex<double>>(x.dtype(), [&]<class T>() {
    if (x.numel() == 0) return;
    const int64_t rows = x.size(-2), columns = x.size(-1), elements = rows * columns;
    // Workspaces take several times a matrix's elements, and are counted in 32 bits.
    PD_CHECK(elements <= INT_MAX / 6, "matrices of shape ", x.shape(),
             " are too large for LAPACK.");
    const Lapack<T>& lapack = Lapack<T>::get();
    for_each_matrix(x.numel() / elements, double(elements) * std::min(rows, columns),
                    [&](int64_t index) {
                      body(lapack, index, x.data<T>() + index * elements, int(rows), int(columns));
                    });
  });
}

// The part of a dense result that belongs to one matrix, and takes up its last `axes` axes.
template <class T>
std::span<T> part(const Tensor& result, int64_t index, int axes) {
  const size_t size = result.size(-1) * (axes == 2 ? result.size(-2) : 1);
  return {result.data<T>() + index * size, size};
}

void check_status(int status, int64_t index) {
  PD_CHECK_AS(ResourceExhausted, status > -1000,
              "there is not enough memory for LAPACK's workspace.");
  PD_CHECK_AS(PreconditionNotMet, status == 0, "the factorization of matrix ", index,
              " did not converge (LAPACK status ", status, ").");
}

template <class T>
bool is_finite(const T* values, int64_t count) {
  return std::all_of(values, values + count, [](T value) {
    return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
  });
}

template <class... T>
void fill_with_nan(std::span<T>... results) {
  (std::fill(results.begin(), results.end(), T(NAN)), ...);
}

// Keeps the diagonal and one side of it.
template <class T>
void keep_triangle(T* matrix, int64_t size, bool upper) {
  for (int64_t row = 0; row < size; ++row) {
    std::fill_n(matrix + row * size + (upper ? 0 : row + 1), upper ? row : size - row - 1, T(0));
  }
}

// The vectors of matrices without elements, which LAPACK never sees: any basis will do.
void fill_with_identity(const Tensor& zeros) {
  if (zeros.numel() == 0) return;
  dispatch<float, double, std::complex<float>, std::complex<double>>(zeros.dtype(), [&]<class T>() {
    const int64_t size = zeros.size(-1);
    for (int64_t row = 0; row < zeros.numel() / size; ++row)
      zeros.data<T>()[row * size + row % size] = 1;
  });
}

void cholesky(const Tensor& x) {
  each_matrix(x, [](const auto& lapack, int64_t index, auto* matrix, int size, int) {
    const int status = lapack.potrf(kRowMajor, 'L', size, matrix, size);
    PD_CHECK(status <= 0, "matrix ", index,
             " is not positive-definite: its leading minor of order ", status, " is not positive.");
    check_status(status, index);
    keep_triangle(matrix, size, false);
  });
}

void lu(bool must_invert, const Tensor& x, const Tensor& pivots, const Tensor& infos) {
  each_matrix(x, [&](const auto& lapack, int64_t index, auto* matrix, int rows, int columns) {
    const int status = lapack.getrf(kRowMajor, rows, columns, matrix, columns,
                                    part<int32_t>(pivots, index, 1).data());
    check_status(std::min(status, 0), index);
    PD_CHECK(status == 0 || !must_invert, "matrix ", index,
             " is singular, so it is not invertible.");
    infos.data<int32_t>()[index] = status;
  });
}

void pivot_order(const Tensor& pivots, bool undo, const Tensor& orders) {
  const int64_t rows = orders.size(-1), steps = pivots.size(-1);
  for (int64_t index = 0; index * rows < orders.numel(); ++index) {
    const auto order = part<int64_t>(orders, index, 1), swaps = part<int64_t>(pivots, index, 1);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t done = 0; done < steps; ++done) {
      const int64_t step = undo ? steps - 1 - done : done, pivot = swaps[step];
      PD_CHECK(1 <= pivot && pivot <= rows, "a pivot must be from 1 to ", rows, ", but is ", pivot,
               ".");
      std::swap(order[step], order[pivot - 1]);
    }
  }
}

void triangular_solve(const Tensor& a, bool upper, bool unit_diagonal, const Tensor& b) {
  each_matrix(
      b, [&]<class T>(const Lapack<T>& lapack, int64_t index, T* right, int rows, int columns) {
        const auto solve = [&](auto scale) {
          lapack.trsm(kRowMajor, kLeft, upper ? kUpper : kLower, kNoTranspose,
                      unit_diagonal ? kUnit : kNonUnit, rows, columns, scale,
                      part<T>(a, index, 2).data(), rows, right, columns);
        };
        const T one = 1;
        if constexpr (Lapack<T>::kIsReal) {
          solve(one);
        } else {
          solve(&one);
        }
      });
}

void qr(const Tensor& x, const Tensor& qs, const Tensor& rs) {
  if (x.numel() == 0) fill_with_identity(qs);
  each_matrix(
      x, [&]<class T>(const Lapack<T>& lapack, int64_t index, T* matrix, int rows, int columns) {
        const int count = std::min(rows, columns);
        const int64_t width = qs.size(-1);
        T *q = part<T>(qs, index, 2).data(), *r = part<T>(rs, index, 2).data();
        std::vector<T> tau(count);
        check_status(lapack.geqrf(kRowMajor, rows, columns, matrix, columns, tau.data()), index);
        for (int64_t row = 0; row < rows; ++row) {
          const T* packed = matrix + row * columns;
          std::copy_n(packed, count, q + row * width);
          if (row < count) std::copy(packed + row, packed + columns, r + row * columns + row);
        }
        check_status(lapack.orgqr(kRowMajor, rows, width, count, q, width, tau.data()), index);
      });
}

void svd(const Tensor& x, const Tensor& us, const Tensor& values, const Tensor& vhs) {
  if (x.numel() == 0) {
    fill_with_identity(us);
    fill_with_identity(vhs);
  }
  each_matrix(
      x, [&]<class T>(const Lapack<T>& lapack, int64_t index, T* matrix, int rows, int columns) {
        const auto u = part<T>(us, index, 2), vh = part<T>(vhs, index, 2);
        const auto s = part<typename Lapack<T>::Real>(values, index, 1);
        if (!is_finite(matrix, int64_t{rows} * columns)) return fill_with_nan(u, s, vh);
        const bool is_complete = us.size(-1) == rows && vhs.size(-2) == columns;
        const char job = u.empty() ? 'N' : is_complete ? 'A' : 'S';
        check_status(lapack.gesdd(kRowMajor, job, rows, columns, matrix, columns, s.data(),
                                  u.data(), std::max<int>(us.size(-1), 1), vh.data(), columns),
                     index);
      });
}

void eigh(const Tensor& x, bool upper, const Tensor& all_values, const Tensor& all_vectors) {
  each_matrix(x, [&]<class T>(const Lapack<T>& lapack, int64_t index, T* matrix, int size, int) {
    const auto values = part<typename Lapack<T>::Real>(all_values, index, 1);
    const auto vectors = part<T>(all_vectors, index, 2);
    keep_triangle(matrix, size, upper);
    if (!is_finite(matrix, int64_t{size} * size)) return fill_with_nan(values, vectors);
    check_status(lapack.syevd(kRowMajor, vectors.empty() ? 'N' : 'V', upper ? 'U' : 'L', size,
                              matrix, size, values.data()),
                 index);
    std::copy_n(matrix, vectors.size(), vectors.data());
  });
}

// For a real matrix, LAPACK stores a conjugate pair of vectors as a real and an imaginary column.
template <class T>
int real_eig(const Lapack<T>& lapack, T* matrix, int size, std::span<std::complex<T>> values,
             std::span<std::complex<T>> vectors) {
  std::vector<T> real(size), imaginary(size), packed(vectors.size());
  const int status = lapack.geev(kRowMajor, 'N', vectors.empty() ? 'N' : 'V', size, matrix, size,
                                 real.data(), imaginary.data(), nullptr, size, packed.data(), size);
  if (status != 0) return status;
  for (int column = 0; column < size; ++column) values[column] = {real[column], imaginary[column]};
  for (size_t i = 0; i < vectors.size(); ++i) {
    const bool opens_pair = imaginary[i % size] != 0 && i + 1 < vectors.size();
    vectors[i] = {packed[i], opens_pair ? packed[i + 1] : 0};
    if (opens_pair) {
      vectors[i + 1] = std::conj(vectors[i]);
      ++i;
    }
  }
  return 0;
}

void eig(const Tensor& x, const Tensor& all_values, const Tensor& all_vectors) {
  each_matrix(x, [&]<class T>(const Lapack<T>& lapack, int64_t index, T* matrix, int size, int) {
    using Complex = std::complex<typename Lapack<T>::Real>;
    const auto values = part<Complex>(all_values, index, 1),
               vectors = part<Complex>(all_vectors, index, 2);
    if (!is_finite(matrix, int64_t{size} * size)) return fill_with_nan(values, vectors);
    if constexpr (Lapack<T>::kIsReal) {
      check_status(real_eig(lapack, matrix, size, values, vectors), index);
    } else {
      check_status(lapack.geev(kRowMajor, 'N', vectors.empty() ? 'N' : 'V', size, matrix, size,
                               values.data(), nullptr, size, vectors.data(), size),
                   index);
    }
  });
}

PD_PROVIDE(CPU, cholesky);
PD_PROVIDE(CPU, lu);
PD_PROVIDE(CPU, pivot_order);
PD_PROVIDE(CPU, triangular_solve);
PD_PROVIDE(CPU, qr);
PD_PROVIDE(CPU, svd);
PD_PROVIDE(CPU, eigh);
PD_PROVIDE(CPU, eig);

}  // namespace
}  // namespace pd::cpu
