#include "backend/cuda/libraries.h"

#include <dlfcn.h>

#include "core/error.h"

namespace pd::cuda {
namespace {

// Never closed, since the process may use it until it ends.
class Library {
 public:
  using Explain = const char* (*)(int);

  Library(const char* title, const std::string& path) : title_(title) {
    PD_CHECK_AS(PreconditionNotMet, !path.empty(),
                "no GPU has been set up; see paddle.set_device.");
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    PD_CHECK_AS(NotFound, handle_, title, " cannot be loaded: ", dlerror());
  }

  void* find(const char* name) const {
    void* address = dlsym(handle_, name);
    PD_CHECK_AS(NotFound, address, title_, " is too old: it has no ", name, ".");
    return address;
  }

  Explain explainer(const char* name) const { return reinterpret_cast<Explain>(find(name)); }

 private:
  const char* title_;
  void* handle_;
};

const char* explain_driver(int status) {
  const char* text = nullptr;
  driver().cuGetErrorString.attempt(status, &text);
  return text;
}

}  // namespace

void Symbol::refuse(int status) const {
  const char* reason = explain ? explain(status) : nullptr;
  PD_FAIL(PreconditionNotMet, name, " failed with error ", status, ": ",
          reason ? reason : "unknown", ".");
}

#define PD_FIND(name, ...) {{#name, library.find(#name), explain}},
#define PD_LOADER(Table, path, title, functions, explainer) \
  const Table& path() {                                     \
    static const Table table = [] {                         \
      const Library library(title, installation.path);      \
      const Library::Explain explain = explainer;           \
      return Table{functions(PD_FIND)};                     \
    }();                                                    \
    return table;                                           \
  }

PD_LOADER(Driver, driver, "NVIDIA's driver", PD_DRIVER_FUNCTIONS, explain_driver)
PD_LOADER(Nvrtc, nvrtc, "NVRTC", PD_NVRTC_FUNCTIONS, library.explainer("nvrtcGetErrorString"))
PD_LOADER(Blas, blas, "cuBLASLt", PD_BLAS_FUNCTIONS, library.explainer("cublasLtGetStatusString"))
PD_LOADER(Dnn, dnn, "cuDNN", PD_DNN_FUNCTIONS, library.explainer("cudnnGetErrorString"))

#define PD_OPTIONAL_LOADER(Table, path, title, functions) \
  const Table* path() {                                   \
    static const Table* const table = []() -> Table* {    \
      try {                                               \
        const Library library(title, installation.path);  \
        const Library::Explain explain = nullptr;         \
        return new Table{functions(PD_FIND)};             \
      } catch (const Error&) {                            \
        return nullptr;                                   \
      }                                                   \
    }();                                                  \
    return table;                                         \
  }

PD_OPTIONAL_LOADER(Solver, solver, "cuSOLVER", PD_SOLVER_FUNCTIONS)
PD_OPTIONAL_LOADER(Fourier, fourier, "cuFFT", PD_FOURIER_FUNCTIONS)

#undef PD_OPTIONAL_LOADER
#undef PD_FIND
#undef PD_LOADER

int driver_version() {
  int version;
  driver().cuDriverGetVersion(&version);
  return version;
}

int nvrtc_version() {
  int major, minor;
  nvrtc().nvrtcVersion(&major, &minor);
  return 1000 * major + 10 * minor;
}

int dnn_version() {
  void* function = Library("cuDNN", installation.dnn).find("cudnnGetVersion");
  return static_cast<int>(reinterpret_cast<size_t (*)()>(function)());
}

}  // namespace pd::cuda
