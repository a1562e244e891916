// cuSOLVER's dense routines and cuBLAS's triangular solve, which LAPACK computes in float64.

#include "blas_types.h"
// It must follow.
#include <cusolverDn.h>
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "library.h"
#include "memory.h"

namespace sim {
namespace {

constexpr auto kInvalid = CUSOLVER_STATUS_INVALID_VALUE;
constexpr int kColumnMajor = 102;

struct Queue {
  Context* context;
  CUstream stream = nullptr;
};

using Solvers = Registry<Queue, CUSOLVER_STATUS_NOT_INITIALIZED>;
using Blases = Registry<Queue, CUBLAS_STATUS_NOT_INITIALIZED>;

template <class... Arguments>
int lapack(const char* name, Arguments... arguments) {
  static void* const library = dlopen(std::getenv("GPU_SIMULATOR_LAPACK"), RTLD_NOW | RTLD_LOCAL);
  void* const routine = dlsym(library, (std::string("scipy_") + name).c_str());
  return reinterpret_cast<int (*)(int, Arguments...)>(routine)(kColumnMajor, arguments...);
}

// Its values go column by column, with no gaps.
template <class T>
Array matrix(const T* data, int rows, int columns, int leading) {
  require(data && rows > 0 && columns > 0 && leading >= rows, kInvalid,
          "a matrix is null or empty, or its columns overlap");
  const Element element = sizeof(T) == 8 ? Element::kDouble : Element::kFloat;
  return {reinterpret_cast<uint64_t>(data), element, {columns, rows}, {leading, 1}};
}

template <class T>
Array vector(const T* data, int length) {
  return matrix(data, length, 1, length);
}

void write_integers(int device, int* to, const std::vector<int>& values) {
  const size_t bytes = values.size() * sizeof(int);
  std::memcpy(resolve(device, reinterpret_cast<uint64_t>(to), bytes), values.data(), bytes);
}

char triangle(cublasFillMode_t side) { return side == CUBLAS_FILL_MODE_UPPER ? 'U' : 'L'; }

int workspace_for(int rows, int columns) { return 3 * rows + columns; }

cusolverStatus_t measure(const char* name, const void* handle, int rows, int columns, int* size) {
  return api(name, CUSOLVER_STATUS_EXECUTION_FAILED, [&] {
    Solvers::get(handle);
    *size = workspace_for(rows, columns);
  });
}

// `prepare` checks the arguments, and returns the work, which returns the status.
template <class T, class Prepare>
cusolverStatus_t submit(const char* name, const void* handle, int rows, int columns, T* workspace,
                        int size, int* status, Prepare prepare) {
  return api(name, CUSOLVER_STATUS_EXECUTION_FAILED, [&] {
    const Queue& queue = Solvers::get(handle);
    require(queue.context == &current_context(), kInvalid, "the handle is another device's");
    require(size >= workspace_for(rows, columns), kInvalid, "the workspace is too small");
    const auto work = prepare();
    queue.context->stream(queue.stream).enqueue(name, [=, device = queue.context->device] {
      use_workspace(device, workspace, size * sizeof(T));
      write_integers(device, status, {work(device)});
    });
  });
}

template <class T>
auto potrf(cublasFillMode_t side, int n, T* a, int lda) {
  return [=, array = matrix(a, n, n, lda)](int device) {
    std::vector<double> values = array.read(device);
    const int status = lapack("LAPACKE_dpotrf", triangle(side), n, values.data(), n);
    array.write(device, values);
    return status;
  };
}

template <class T>
auto getrf(int m, int n, T* a, int lda, int* pivots) {
  return [=, array = matrix(a, m, n, lda)](int device) {
    std::vector<double> values = array.read(device);
    std::vector<int> swaps(std::min(m, n));
    const int status = lapack("LAPACKE_dgetrf", m, n, values.data(), m, swaps.data());
    array.write(device, values);
    write_integers(device, pivots, swaps);
    return status;
  };
}

template <class T>
auto geqrf(int m, int n, T* a, int lda, T* tau) {
  return [=, array = matrix(a, m, n, lda), scales = vector(tau, std::min(m, n))](int device) {
    std::vector<double> values = array.read(device), found(scales.count());
    const int status = lapack("LAPACKE_dgeqrf", m, n, values.data(), m, found.data());
    array.write(device, values);
    scales.write(device, found);
    return status;
  };
}

template <class T>
auto orgqr(int m, int n, int k, T* a, int lda, const T* tau) {
  require(m >= n && n >= k, kInvalid, "the sizes must not grow from m to n to k");
  return [=, array = matrix(a, m, n, lda), scales = vector(tau, k)](int device) {
    std::vector<double> values = array.read(device), given = scales.read(device);
    const int status = lapack("LAPACKE_dorgqr", m, n, k, values.data(), m, given.data());
    array.write(device, values);
    return status;
  };
}

template <class T>
auto gesvd(char job, char right_job, int m, int n, T* a, int lda, T* s, T* u, int ldu, T* vt,
           int ldvt) {
  require(m >= n && ldu >= m && ldvt >= n, kInvalid, "the matrix is wide, or its vectors overlap");
  require(job == right_job && std::strchr("NSA", job), kInvalid, "these jobs are not simulated");
  const int width = job == 'A' ? m : n;
  return [=, array = matrix(a, m, n, lda), singular = vector(s, n)](int device) {
    std::vector<double> values = array.read(device), found(n), left(m * width), right(n * n);
    const int status = lapack("LAPACKE_dgesdd", job, m, n, values.data(), m, found.data(),
                              left.data(), m, right.data(), n);
    array.write(device, std::vector<double>(values.size(), NAN));
    singular.write(device, found);
    if (job == 'N') return status;
    matrix(u, m, width, ldu).write(device, left);
    matrix(vt, n, n, ldvt).write(device, right);
    return status;
  };
}

template <class T>
auto syevd(cusolverEigMode_t job, cublasFillMode_t side, int n, T* a, int lda, T* w) {
  return [=, array = matrix(a, n, n, lda), spectrum = vector(w, n)](int device) {
    std::vector<double> values = array.read(device), found(n);
    const int status = lapack("LAPACKE_dsyevd", job == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N',
                              triangle(side), n, values.data(), n, found.data());
    array.write(device, values);
    spectrum.write(device, found);
    return status;
  };
}

template <class T>
cublasStatus_t trsm(const char* name, const void* handle, cublasSideMode_t side,
                    cublasFillMode_t half, cublasOperation_t operation, cublasDiagType_t diagonal,
                    int m, int n, const T* alpha, const T* a, int lda, T* b, int ldb) {
  return api(name, CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    const Queue& queue = Blases::get(handle);
    const bool is_left = side == CUBLAS_SIDE_LEFT;
    const int order = is_left ? m : n;
    require(
        queue.context == &current_context() && a && b && m > 0 && n > 0 && lda >= order && ldb >= m,
        CUBLAS_STATUS_INVALID_VALUE, "the handle, a pointer or a size is wrong");
    const Array system = matrix(a, order, order, lda), sides = matrix(b, m, n, ldb);
    const auto work = [=, device = queue.context->device, scale = double{*alpha}] {
      std::vector<double> known = system.read(device), values = sides.read(device);
      // In the constants of CBLAS.
      lapack("cblas_dtrsm", is_left ? 141 : 142, half == CUBLAS_FILL_MODE_UPPER ? 121 : 122,
             operation == CUBLAS_OP_N ? 111 : 112, diagonal == CUBLAS_DIAG_UNIT ? 132 : 131, m, n,
             scale, known.data(), order, values.data(), m);
      sides.write(device, values);
    };
    queue.context->stream(queue.stream).enqueue(name, work);
  });
}

}  // namespace
}  // namespace sim

using namespace sim;

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return api(__func__, CUSOLVER_STATUS_NOT_INITIALIZED,
             [&] { Solvers::create(handle, {&current_context()}); });
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  return api(__func__, kInvalid, [&] { Solvers::get(handle).stream = stream; });
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return api(__func__, CUBLAS_STATUS_NOT_INITIALIZED,
             [&] { Blases::create(handle, {&current_context()}); });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return api(__func__, CUBLAS_STATUS_INVALID_VALUE, [&] { Blases::get(handle).stream = stream; });
}

// clang-format off
#define ROUTINE(P, name) cusolverStatus_t cusolverDn##P##name
#define DEFINE_PRECISION(P, T) \
  ROUTINE(P, potrf_bufferSize)(cusolverDnHandle_t h, cublasFillMode_t, int n, T*, int, int* size) { \
    return measure(__func__, h, n, n, size); \
  } \
  ROUTINE(P, getrf_bufferSize)(cusolverDnHandle_t h, int m, int n, T*, int, int* size) { \
    return measure(__func__, h, m, n, size); \
  } \
  ROUTINE(P, geqrf_bufferSize)(cusolverDnHandle_t h, int m, int n, T*, int, int* size) { \
    return measure(__func__, h, m, n, size); \
  } \
  ROUTINE(P, orgqr_bufferSize)(cusolverDnHandle_t h, int m, int n, int, const T*, int, const T*, \
                               int* size) { \
    return measure(__func__, h, m, n, size); \
  } \
  ROUTINE(P, gesvd_bufferSize)(cusolverDnHandle_t h, int m, int n, int* size) { \
    return measure(__func__, h, m, n, size); \
  } \
  ROUTINE(P, syevd_bufferSize)(cusolverDnHandle_t h, cusolverEigMode_t, cublasFillMode_t, int n, \
                               const T*, int, const T*, int* size) { \
    return measure(__func__, h, n, n, size); \
  } \
  ROUTINE(P, potrf)(cusolverDnHandle_t h, cublasFillMode_t side, int n, T* a, int lda, T* work, \
                    int size, int* info) { \
    return submit(__func__, h, n, n, work, size, info, [&] { return potrf(side, n, a, lda); }); \
  } \
  ROUTINE(P, getrf)(cusolverDnHandle_t h, int m, int n, T* a, int lda, T* work, int* pivots, \
                    int* info) { \
    return submit(__func__, h, m, n, work, workspace_for(m, n), info, \
                  [&] { return getrf(m, n, a, lda, pivots); }); \
  } \
  ROUTINE(P, geqrf)(cusolverDnHandle_t h, int m, int n, T* a, int lda, T* tau, T* work, int size, \
                    int* info) { \
    return submit(__func__, h, m, n, work, size, info, [&] { return geqrf(m, n, a, lda, tau); }); \
  } \
  ROUTINE(P, orgqr)(cusolverDnHandle_t h, int m, int n, int k, T* a, int lda, const T* tau, \
                    T* work, int size, int* info) { \
    return submit(__func__, h, m, n, work, size, info, \
                  [&] { return orgqr(m, n, k, a, lda, tau); }); \
  } \
  ROUTINE(P, gesvd)(cusolverDnHandle_t h, signed char left, signed char right, int m, int n, T* a, \
                    int lda, T* s, T* u, int ldu, T* vt, int ldvt, T* work, int size, T*, \
                    int* info) { \
    return submit(__func__, h, m, n, work, size, info, \
                  [&] { return gesvd(left, right, m, n, a, lda, s, u, ldu, vt, ldvt); }); \
  } \
  ROUTINE(P, syevd)(cusolverDnHandle_t h, cusolverEigMode_t job, cublasFillMode_t side, int n, \
                    T* a, int lda, T* w, T* work, int size, int* info) { \
    return submit(__func__, h, n, n, work, size, info, \
                  [&] { return syevd(job, side, n, a, lda, w); }); \
  } \
  cublasStatus_t cublas##P##trsm_v2(cublasHandle_t h, cublasSideMode_t side, cublasFillMode_t half, \
                                    cublasOperation_t operation, cublasDiagType_t diagonal, int m, \
                                    int n, const T* alpha, const T* a, int lda, T* b, int ldb) { \
    return trsm(__func__, h, side, half, operation, diagonal, m, n, alpha, a, lda, b, ldb); \
  }
// clang-format on

DEFINE_PRECISION(S, float)
DEFINE_PRECISION(D, double)
