// Device memory, whose addresses fault when the host reads them, and pinned host memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sim {

constexpr int kHost = -1;       // The owner of pinned memory, which every device can reach.
constexpr int kGarbage = 0xFF;  // Fills fresh memory: a NaN in every float type.

struct Allocation {
  uint64_t address;
  uint64_t size;
  std::byte* bytes;
  int device;

  bool holds(uint64_t first, uint64_t count) const {
    return first - address < size && count <= size - (first - address);
  }
  std::byte* at(uint64_t first) const { return bytes + (first - address); }
};

const Allocation& allocate(int device, uint64_t size);
void release(const Allocation& allocation);
uint64_t allocated_bytes(int device);

// The allocation that holds the byte at `address`, or null.
const Allocation* find_allocation(uint64_t address);

// The bytes behind a range that `device` accesses. Throws the error that such an access causes.
std::byte* resolve(int device, uint64_t address, uint64_t size);

}  // namespace sim
