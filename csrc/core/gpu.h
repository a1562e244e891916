// The little that the core itself asks of a GPU. backend/cuda defines it.
#pragma once

#include <memory>

#include "core/allocator.h"

namespace pd {

class Launch;

namespace gpu {

// Memory that stays valid for as long as its owner lives.
struct Memory {
  void* data;
  std::shared_ptr<void> owner;
};

Memory allocate(Device device, int64_t bytes);
MemoryStats memory_stats(Device device);
void empty_cache(Device device);

// Runs a launch on copies of those of its tensors that are not where the results are. Without a
// kernel for the GPU, everything goes through the host.
void run_on_copies(Launch& launch, bool has_gpu_kernel);

}  // namespace gpu
}  // namespace pd
