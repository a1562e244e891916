#include "backend/cpu/gemm.h"
#include "backend/cpu/gemv.h"
#include "backend/cpu/prepared.h"
#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

template <class T>
void multiply(const Left<T>& a, const Right<T>& b, const Product<T>& c) {
  gemm(a, b, c);
}

void multiply(const Left<int64_t>& a, const Right<int64_t>& b, const Product<int64_t>& c) {
  const int64_t depth = std::ssize(a.columns);
  parallel_for(std::ssize(a.rows), grain_for(depth * b.columns), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      int64_t* row = c.data + c.rows[i];
      std::fill_n(row, b.columns, 0);
      for (int64_t k = 0; k < depth; ++k) {
        const int64_t factor = a.data[a.rows[i] + a.columns[k]];
        const int64_t* from = b.data + b.rows[k];
        for (int64_t j = 0; j < b.columns; ++j) row[j] += factor * from[j * b.column_stride];
      }
    }
  });
}

void matmul(const Tensor& a, const Tensor& b, const Tensor& bias, const Epilogue& epilogue,
            const Tensor& result) {
  if (result.numel() == 0) return;
  // When b is shared, a's batch axes are just more rows.
  const int batch_axes = b.ndim() - 2, last = a.ndim() - 1;
  const Buffer<int64_t> a_starts = offsets_of(a, 0, batch_axes),
                        b_starts = offsets_of(b, 0, batch_axes);
  const Buffer<int64_t> a_rows = offsets_of(a, batch_axes, last),
                        a_columns = offsets_of(a, last, last + 1);
  const Buffer<int64_t> b_rows = offsets_of(b, batch_axes, batch_axes + 1);
  const int64_t count = a_starts.size(), m = a_rows.size(), n = b.size(-1);
  const Buffer<int64_t> c_rows = offsets_of({m}, {n});
  // With too few matrices to go round, the threads share each one instead.
  const int threads = available_threads();
  const bool deals_evenly = count % threads == 0 || count >= 4 * threads;
  const int64_t grain = deals_evenly ? grain_for(m * n * a.size(-1) / 8) : count;
  const Finisher finisher(epilogue, result.data<float>(), n);
  dispatch<float, double, int64_t>(result.dtype(), [&]<class T>() {
    std::shared_ptr<const Buffer<T>> packed;
    if constexpr (std::is_floating_point_v<T>) {
      if (b.ndim() == 2 && !is_thin(m, n, b.size(0))) {
        packed = prepared(b, Form::Matrix, {}, b.numel() * sizeof(T),
                          [&] { return pack<T>({b.data<T>(), b_rows, n, b.stride(1)}); });
      }
    }
    parallel_for(count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        multiply(Left<T>{a.data<T>() + a_starts[i], a_rows, a_columns},
                 Right<T>{b.data<T>() + b_starts[i], b_rows, n, b.stride(-1),
                          packed ? packed->data() : nullptr},
                 Product<T>{result.data<T>() + i * m * n, c_rows, bias.data_or_null<T>(), false,
                            finisher.if_needed()});
      }
    });
  });
}

PD_PROVIDE(CPU, matmul);

}  // namespace
}  // namespace pd::cpu
