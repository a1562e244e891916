// The GPUs, and the contexts that we share with other libraries in the process.
#pragma once

#include "backend/cuda/libraries.h"
#include "core/device.h"

namespace pd::cuda {

inline constexpr int kMaxGpus = 64;

struct Gpu {
  Handle context;
  std::string name;
  int major, minor, multiprocessors;
  size_t memory;
};

// Starts the driver.
int gpu_count();
// Takes no memory on the device, and leaves `context` unset.
Gpu inspect(Device device);
// Directs this thread's calls of the driver to the device. Raises if it cannot be used.
const Gpu& activate(Device device);
// Whether this is a forked child of a process that had started the driver, and must leave it alone.
bool is_forked();

// One T for each GPU. Never destroyed, since tensors may outlive the static objects.
template <class T>
T& for_gpu(Device device) {
  static T* const all = new T[kMaxGpus];
  return all[device.index];
}

}  // namespace pd::cuda
