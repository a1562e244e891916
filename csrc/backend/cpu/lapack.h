// The few routines that we use from OpenBLAS, which is loaded at run time.
#pragma once

#include <complex>
#include <string>
#include <type_traits>

#include "core/function_ref.h"

namespace pd::cpu {

bool is_lapack_open();
// `path` is the shared library of the `scipy-openblas32` wheel.
void open_lapack(const std::string& path);
void* lapack_symbol(const std::string& name);

// Runs `body` for each of `count` matrices that take about `work` operations each. Either our pool
// spreads the batch or OpenBLAS threads each call, never both.
void for_each_matrix(int64_t count, double work, FunctionRef<void(int64_t)> body);

// Constants of the C interfaces, LAPACKE and CBLAS.
enum {
  kRowMajor = 101,
  kNoTranspose = 111,
  kUpper = 121,
  kLower = 122,
  kNonUnit = 131,
  kUnit = 132,
  kLeft = 141
};

template <class T>
class Lapack {
 public:
  using Real = decltype(std::abs(T()));
  static constexpr bool kIsReal = std::is_same_v<T, Real>;

  static const Lapack& get() {
    static const Lapack routines;
    return routines;
  }

 private:
  // Converts to whichever function pointer it initialises.
  struct Routine {
    template <class Function>
    operator Function*() const {
      const char precision = (kIsReal ? "sd" : "cz")[sizeof(Real) == sizeof(double)];
      return reinterpret_cast<Function*>(lapack_symbol(std::string(family) + precision + name));
    }
    const char* name;
    const char* family = "LAPACKE_";
  };

  using Scale = std::conditional_t<kIsReal, T, const T*>;
  // Real matrices return the real and the imaginary parts of their eigenvalues apart.
  template <class... Values>
  using Geev = int (*)(int order, char left, char right, int n, T* a, int lda, Values..., T* vl,
                       int ldvl, T* vr, int ldvr);

 public:
  int (*potrf)(int order, char triangle, int n, T* a, int lda) = Routine{"potrf"};
  int (*getrf)(int order, int m, int n, T* a, int lda, int* pivots) = Routine{"getrf"};
  int (*geqrf)(int order, int m, int n, T* a, int lda, T* tau) = Routine{"geqrf"};
  int (*orgqr)(int order, int m, int n, int k, T* a, int lda,
               const T* tau) = Routine{kIsReal ? "orgqr" : "ungqr"};
  int (*gesdd)(int order, char job, int m, int n, T* a, int lda, Real* s, T* u, int ldu, T* vh,
               int ldvh) = Routine{"gesdd"};
  int (*syevd)(int order, char job, char triangle, int n, T* a, int lda,
               Real* values) = Routine{kIsReal ? "syevd" : "heevd"};
  std::conditional_t<kIsReal, Geev<T*, T*>, Geev<T*>> geev = Routine{"geev"};
  void (*trsm)(int order, int side, int triangle, int transpose, int diagonal, int m, int n,
               Scale scale, const T* a, int lda, T* b, int ldb) = Routine{"trsm", "cblas_"};
};

}  // namespace pd::cpu
