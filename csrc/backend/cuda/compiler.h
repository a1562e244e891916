// Kernels are compiled on first use, and kept in memory and on disk. No size is part of their
// names.
#pragma once

#include <string>
#include <vector>

#include "backend/cuda/context.h"

namespace pd::cuda {

// A function of one of the headers in device/, with its template arguments.
struct KernelName {
  std::string header, function;
};

// The device must be active.
Handle load_kernel(Device device, const KernelName& name);

// Machine code for an "sm_" architecture, and PTX for a "compute_" one.
std::string compile(const KernelName& name, const std::string& arch);

// Those that this process has used on the device.
std::vector<KernelName> loaded_kernels(Device device);

}  // namespace pd::cuda
