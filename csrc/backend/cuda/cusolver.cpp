// Factorizations of large real matrices. cuSOLVER works on a column-major copy, so when it cannot
// finish, the host still has the input, and gives the same error or the same NaN as for a CPU
// tensor.
#include <climits>
#include <cmath>
#include <mutex>

#include "backend/cuda/map.h"
#include "backend/cuda/plan_cache.h"
#include "backend/cuda/transfer.h"
#include "core/gpu.h"
#include "ops/copy.h"
#include "ops/factorize.h"
#include "ops/operand.h"
#include "ops/view.h"

// The routine of cuSOLVER for `dtype`. Both precisions are declared alike.
#define PD_ROUTINE(dtype, name) \
  ((dtype) == DType::Float64 ? solver()->cusolverDnD##name : solver()->cusolverDnS##name)

namespace pd::cuda {
namespace {

// The library takes many launches for each matrix, whereas the host takes two copies for them all.
constexpr int64_t kSmallestSide = 32;

struct SolverHandles {
  std::mutex mutex;
  Handle dense = nullptr, triangular = nullptr;
};

// A handle takes memory from outside our pool, which may be holding all that there is.
bool has_handles(Device device) {
  activate(device);
  SolverHandles& handles = for_gpu<SolverHandles>(device);
  const auto create = [&] {
    const std::lock_guard lock(handles.mutex);
    const auto fill = [](Handle& handle, const Function<Handle*>& make) {
      Handle made = nullptr;
      if (!handle && make.attempt(&made) == 0) handle = made;
      return handle != nullptr;
    };
    return fill(handles.dense, solver()->cusolverDnCreate) &&
           fill(handles.triangular, solver()->cublasCreate_v2);
  };
  if (create()) return true;
  gpu::empty_cache(device);
  return create();
}

// Workspaces take several times a matrix's elements, and are counted in 32 bits.
bool suits_solver(const Tensor& x) {
  const auto [fewer, more] = std::minmax({x.size(-2), x.size(-1)});
  return !is_complex(x.dtype()) && x.numel() > 0 && fewer >= kSmallestSide &&
         more <= INT_MAX / 6 / fewer && solver() && has_handles(x.device());
}

// Its iterations need not end on NaN. A sum that overflows only sends the work to the host.
bool can_factorize(const Tensor& x) {
  if (!suits_solver(x)) return false;
  const Tensor total = Tensor::empty({}, x.dtype(), x.device());
  kernels::reduce(Reduction::Sum, x, all_axes(x.ndim()), total);
  return std::isfinite(item<double>(total));
}

Tensor first(int64_t count, int axis, const Tensor& x) {
  return x.alias(sliced(x.geometry(), x.ndim() + axis, {0, count}));
}

Tensor empty_by_columns(const Dims& shape, const Tensor& like) {
  const Dims stored = join(shape.first(shape.size() - 2), {shape.back(), shape[shape.size() - 2]});
  return transposed(Tensor::empty(stored, like.dtype(), like.device()));
}

Tensor by_columns(const Tensor& x) {
  Tensor copy = empty_by_columns(x.shape(), x);
  copy_within(x, copy);
  return copy;
}

// The diagonal and one side of it, with zeros on the other.
void copy_triangle(const Tensor& x, bool upper, const Tensor& result) {
  const int64_t rows = x.size(-2), columns = x.size(-1);
  // The mask has one value along each diagonal, and entry `rows - 1` is that of the main one.
  std::vector<std::byte> diagonals(rows + columns - 1);
  for (int64_t i = 0; i < std::ssize(diagonals); ++i) {
    diagonals[i] = std::byte{upper ? i >= rows - 1 : i <= rows - 1};
  }
  const Tensor mask = upload(diagonals, x.device()).alias({{rows, columns}, {-1, 1}, rows - 1});
  apply_chain({{Functor::where, {0, 1, 2}}}, x.dtype(), Tensors{mask, x, Operand(0.0)}, result);
}

// The matrices of one call, and the status that cuSOLVER leaves for each.
class Batch {
 public:
  explicit Batch(const Tensor& x)
      : rows(x.size(-2)),
        columns(x.size(-1)),
        dtype_(x.dtype()),
        device_(x.device()),
        count_(x.numel() / rows / columns) {}

  // What belongs to matrix `index` in a tensor that has as much for each; null if that is nothing.
  void* part(const Tensor& x, int64_t index) const {
    return x.numel() ? address<std::byte>(x) + x.numel() / count_ * index * size_of(x.dtype())
                     : nullptr;
  }

  struct Call {
    Handle handle;
    int64_t index;
    void* workspace;
    int workspace_size;  // In elements.
    int* status;
  };

  // Waits for the results, and says whether all of them are good.
  bool run(FunctionRef<void(Handle, int* workspace_size)> measure,
           FunctionRef<void(const Call&)> factorize) const {
    const Tensor statuses = Tensor::empty({count_}, DType::Int32, device_);
    clear(statuses);
    {
      const Stream stream = Stream::current(device_);
      SolverHandles& handles = for_gpu<SolverHandles>(device_);
      const std::lock_guard lock(handles.mutex);
      solver()->cusolverDnSetStream(handles.dense, stream.handle);
      int size = 0;
      measure(handles.dense, &size);
      const Tensor workspace = Tensor::empty({std::max(size, 1)}, dtype_, device_);
      for (int64_t i = 0; i < count_; ++i) {
        factorize({handles.dense, i, address(workspace), size, address<int>(statuses) + i});
      }
    }
    const Tensor read = Tensor::empty({count_}, DType::Int32);
    kernels::copy(statuses, read);
    return std::count(read.data<int>(), read.data<int>() + count_, 0) == count_;
  }

  const int rows, columns;

 private:
  DType dtype_;
  Device device_;
  int64_t count_;
};

bool try_cholesky(const Tensor& x) {
  const Batch batch(x);
  const Tensor a = by_columns(x);
  const int n = batch.rows, side = CUBLAS_FILL_MODE_LOWER;
  const bool is_done = batch.run(
      [&](Handle handle, int* size) {
        PD_ROUTINE(x.dtype(), potrf_bufferSize)(handle, side, n, address(a), n, size);
      },
      [&](const Batch::Call& c) {
        PD_ROUTINE(x.dtype(), potrf)(c.handle, side, n, batch.part(a, c.index), n, c.workspace,
                                     c.workspace_size, c.status);
      });
  if (is_done) copy_triangle(a, false, x);
  return is_done;
}

bool try_lu(const Tensor& x, const Tensor& pivots) {
  const Batch batch(x);
  const Tensor a = by_columns(x);
  const int m = batch.rows, n = batch.columns;
  const bool is_done = batch.run(
      [&](Handle handle, int* size) {
        PD_ROUTINE(x.dtype(), getrf_bufferSize)(handle, m, n, address(a), m, size);
      },
      [&](const Batch::Call& c) {
        PD_ROUTINE(x.dtype(), getrf)(c.handle, m, n, batch.part(a, c.index), m, c.workspace,
                                     static_cast<int*>(batch.part(pivots, c.index)), c.status);
      });
  if (is_done) copy_within(a, x);
  return is_done;
}

// The reflectors become Q where they lie, so the copy is as wide as the wider of the two.
bool try_qr(const Tensor& x, const Tensor& q, const Tensor& r) {
  const Batch batch(x);
  const int m = batch.rows, n = batch.columns, k = std::min(m, n), width = q.size(-1);
  if (int64_t{m} * width > INT_MAX / 6) return false;
  const Tensor a = empty_by_columns(x.shape().with(x.ndim() - 1, std::max(n, width)), x);
  const Tensor tau = Tensor::empty(join(x.shape().first(x.ndim() - 2), {k}), x.dtype(), x.device());
  clear(a);
  copy_within(x, first(n, -1, a));
  const bool has_reflectors = batch.run(
      [&](Handle handle, int* size) {
        PD_ROUTINE(x.dtype(), geqrf_bufferSize)(handle, m, n, address(a), m, size);
      },
      [&](const Batch::Call& c) {
        PD_ROUTINE(x.dtype(), geqrf)(c.handle, m, n, batch.part(a, c.index), m,
                                     batch.part(tau, c.index), c.workspace, c.workspace_size,
                                     c.status);
      });
  if (!has_reflectors) return false;
  copy_triangle(first(k, -2, first(n, -1, a)), true, first(k, -2, r));
  const bool is_done = batch.run(
      [&](Handle handle, int* size) {
        PD_ROUTINE(x.dtype(), orgqr_bufferSize)(handle, m, width, k, address(a), m, address(tau),
                                                size);
      },
      [&](const Batch::Call& c) {
        PD_ROUTINE(x.dtype(), orgqr)(c.handle, m, width, k, batch.part(a, c.index), m,
                                     batch.part(tau, c.index), c.workspace, c.workspace_size,
                                     c.status);
      });
  if (is_done) copy_within(first(width, -1, a), q);
  return is_done;
}

bool try_svd(const Tensor& x, const Tensor& u, const Tensor& values, const Tensor& vh) {
  // The library takes no wide matrices.
  if (x.size(-2) < x.size(-1)) return try_svd(transposed(x), transposed(vh), values, transposed(u));
  const Batch batch(x);
  const int m = batch.rows, n = batch.columns;
  if (int64_t{m} * u.size(-1) > INT_MAX / 6) return false;
  const Tensor a = by_columns(x);
  const Tensor left = empty_by_columns(u.shape(), x), right = empty_by_columns(vh.shape(), x);
  const signed char job = u.numel() == 0 ? 'N' : u.size(-1) == m ? 'A' : 'S';
  const bool is_done = batch.run(
      [&](Handle handle, int* size) {
        PD_ROUTINE(x.dtype(), gesvd_bufferSize)(handle, m, n, size);
      },
      [&](const Batch::Call& c) {
        PD_ROUTINE(x.dtype(), gesvd)(c.handle, job, job, m, n, batch.part(a, c.index), m,
                                     batch.part(values, c.index), batch.part(left, c.index), m,
                                     batch.part(right, c.index), n, c.workspace, c.workspace_size,
                                     nullptr, c.status);
      });
  if (is_done) copy_within(left, u), copy_within(right, vh);
  return is_done;
}

bool try_eigh(const Tensor& x, bool upper, const Tensor& values, const Tensor& vectors) {
  const Batch batch(x);
  const Tensor a = by_columns(x);
  const int n = batch.rows, side = upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
  const int job = vectors.numel() ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  const bool is_done = batch.run(
      [&](Handle handle, int* size) {
        PD_ROUTINE(x.dtype(), syevd_bufferSize)(handle, job, side, n, address(a), n,
                                                address(values), size);
      },
      [&](const Batch::Call& c) {
        PD_ROUTINE(x.dtype(), syevd)(c.handle, job, side, n, batch.part(a, c.index), n,
                                     batch.part(values, c.index), c.workspace, c.workspace_size,
                                     c.status);
      });
  if (is_done && vectors.numel()) copy_within(a, vectors);
  return is_done;
}

void cholesky(const Tensor& x) {
  if (can_factorize(x) && try_cholesky(x)) return;
  gpu::run_on_copies(*kernels::cholesky.keep(x), false);
}

void lu(bool must_invert, const Tensor& x, const Tensor& pivots, const Tensor& infos) {
  if (can_factorize(x) && try_lu(x, pivots)) return clear(infos);
  gpu::run_on_copies(*kernels::lu.keep(must_invert, x, pivots, infos), false);
}

void qr(const Tensor& x, const Tensor& q, const Tensor& r) {
  if (can_factorize(x) && try_qr(x, q, r)) return;
  gpu::run_on_copies(*kernels::qr.keep(x, q, r), false);
}

void svd(const Tensor& x, const Tensor& u, const Tensor& values, const Tensor& vh) {
  if (can_factorize(x) && try_svd(x, u, values, vh)) return;
  gpu::run_on_copies(*kernels::svd.keep(x, u, values, vh), false);
}

void eigh(const Tensor& x, bool upper, const Tensor& values, const Tensor& vectors) {
  if (can_factorize(x) && try_eigh(x, upper, values, vectors)) return;
  gpu::run_on_copies(*kernels::eigh.keep(x, upper, values, vectors), false);
}

// cuBLAS sees both operands transposed, and so solves x' a' = b' in place.
void triangular_solve(const Tensor& a, bool upper, bool unit_diagonal, const Tensor& b) {
  if (b.numel() == 0) return;
  if (!suits_solver(a) || b.size(-1) > INT_MAX) {
    return gpu::run_on_copies(*kernels::triangular_solve.keep(a, upper, unit_diagonal, b), false);
  }
  const Solver& api = *solver();
  const Batch batch(a);
  const int n = batch.rows, sides = b.size(-1);
  const bool is_double = a.dtype() == DType::Float64;
  const Stream stream = Stream::current(a.device());
  SolverHandles& handles = for_gpu<SolverHandles>(a.device());
  const std::lock_guard lock(handles.mutex);
  api.cublasSetStream_v2(handles.triangular, stream.handle);
  const Blend blend(is_double, false);
  for (int64_t i = 0; i < a.numel() / n / n; ++i) {
    (is_double ? api.cublasDtrsm_v2 : api.cublasStrsm_v2)(
        handles.triangular, CUBLAS_SIDE_RIGHT,
        upper ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
        unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, sides, n, blend.alpha(),
        batch.part(a, i), n, batch.part(b, i), sides);
  }
}

PD_PROVIDE(CUDA, cholesky);
PD_PROVIDE(CUDA, lu);
PD_PROVIDE(CUDA, qr);
PD_PROVIDE(CUDA, svd);
PD_PROVIDE(CUDA, eigh);
PD_PROVIDE(CUDA, triangular_solve);

}  // namespace
}  // namespace pd::cuda

#undef PD_ROUTINE
