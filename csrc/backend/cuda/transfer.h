// Copies between devices.
#pragma once

#include <map>

#include "backend/cuda/memory.h"

namespace pd::cuda {

// Bytes for a kernel to read, such as a table. The host's may change as soon as this returns.
Tensor upload(std::span<const std::byte> bytes, Device device);

// Returns at once, and keeps the pinned tensor alive until it has been read.
Tensor upload_pinned(const Tensor& x, Device device);

// Counts, and logs on request, a kernel that is about to run on the host.
void note_host_kernel(const char* name);
// How often each kernel has run on the host for tensors that are on a GPU.
std::map<std::string, int64_t> host_kernel_counts();

}  // namespace pd::cuda
