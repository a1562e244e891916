// NVIDIA's libraries, each loaded when it is first called.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "backend/cuda/declarations.h"

namespace pd::cuda {

// Where things are. `paddle` finds that out, before the first use of a GPU.
struct Installation {
  std::string driver, nvrtc, blas, dnn, solver, fourier;
  std::string cache;  // The folder for compiled kernels, if any.
  std::string arch;   // For NVRTC, in place of the device's own.
};
inline Installation installation;

// The `FLAGS_` that reach the back end.
struct Options {
  std::atomic<bool> matmul_tf32, conv_tf32, conv_search, conv_deterministic, log_host;
};
inline Options options;

struct Symbol {
  const char* name;
  void* address;
  const char* (*explain)(int status);

  [[noreturn]] void refuse(int status) const;
};

template <class... Parameters>
struct Function : Symbol {
  int attempt(Parameters... arguments) const {
    return reinterpret_cast<int (*)(Parameters...)>(address)(arguments...);
  }

  // Raises unless it succeeds.
  void operator()(Parameters... arguments) const {
    if (const int status = attempt(arguments...)) refuse(status);
  }
};

#define PD_MEMBER(name, ...) Function<__VA_ARGS__> name;
// clang-format off
struct Driver { PD_DRIVER_FUNCTIONS(PD_MEMBER) };
struct Nvrtc { PD_NVRTC_FUNCTIONS(PD_MEMBER) };
struct Blas { PD_BLAS_FUNCTIONS(PD_MEMBER) };
struct Dnn { PD_DNN_FUNCTIONS(PD_MEMBER) };
struct Solver { PD_SOLVER_FUNCTIONS(PD_MEMBER) };
struct Fourier { PD_FOURIER_FUNCTIONS(PD_MEMBER) };
// clang-format on
#undef PD_MEMBER

const Driver& driver();
const Nvrtc& nvrtc();
const Blas& blas();
const Dnn& dnn();
// Null if the library cannot be loaded. The host then does its work.
const Solver* solver();
const Fourier* fourier();

// As in 13000 for 13.0; cuDNN counts 9.24 as 92400.
int driver_version();
int nvrtc_version();
int dnn_version();

using Descriptor = std::shared_ptr<void>;

template <class... Parameters>
Descriptor make_descriptor(const Function<Handle*, Parameters...>& create,
                           const Function<Handle>& destroy, auto... arguments) {
  Handle handle;
  create(&handle, arguments...);
  return {handle, [&destroy](Handle held) { destroy.attempt(held); }};
}

}  // namespace pd::cuda
