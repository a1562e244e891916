#include "backend/cpu/lapack.h"
#include "fused/quantized.h"
#include "ops/factorize.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

// A call guard, which loads OpenBLAS when the first factorization needs it.
struct NeedsLapack {
  NeedsLapack() {
    if (cpu::is_lapack_open()) return;
    const py::object locate = py::module_::import("paddle._openblas").attr("library_path");
    cpu::open_lapack(locate().cast<std::string>());
  }
};

}  // namespace

PD_BINDINGS(m) {
  m.def("quantized_matmul", quantized_matmul, "x"_a, "weight"_a, "scales"_a, "group_size"_a);
  const py::call_guard<NeedsLapack> lapack;
  m.def("cholesky", cholesky, "x"_a, lapack);
  m.def("lu", lu, "x"_a, "must_invert"_a, lapack);
  m.def("pivot_order", pivot_order, "pivots"_a, "rows"_a, "undo"_a);
  m.def("triangular_solve", triangular_solve, "a"_a, "b"_a, "upper"_a, "unit_diagonal"_a, lapack);
  m.def("qr", qr, "x"_a, "complete"_a, lapack);
  m.def("svd", svd, "x"_a, "with_vectors"_a, "complete"_a, lapack);
  m.def("eigh", eigh, "x"_a, "upper"_a, "with_vectors"_a, lapack);
  m.def("eig", eig, "x"_a, "with_vectors"_a, lapack);
}

}  // namespace pd::python
