#include "memory.h"

#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <map>

#include "api.h"

namespace sim {
namespace {

// The driver promises this alignment and no more.
constexpr uint64_t kAlignment = 256;
// Keeps the addresses after an allocation from belonging to another.
constexpr uint64_t kGap = 1 << 20;

auto& allocations = *new std::map<uint64_t, Allocation>;
auto& totals = *new std::map<int, uint64_t>;

// Device addresses lie far below where Linux maps memory, and are never handed out twice.
uint64_t next_address = (uint64_t{1} << 45) + kAlignment;

}  // namespace

const Allocation& allocate(int device, uint64_t size) {
  auto* bytes =
      static_cast<std::byte*>(std::aligned_alloc(kAlignment, (size / kAlignment + 1) * kAlignment));
  require(bytes, CUDA_ERROR_OUT_OF_MEMORY);
  std::memset(bytes, kGarbage, size);
  const uint64_t address = device == kHost ? reinterpret_cast<uint64_t>(bytes) : next_address;
  next_address += (size / kGap + 2) * kGap;
  totals[device] += size;
  return allocations[address] = {address, size, bytes, device};
}

void release(const Allocation& allocation) {
  totals[allocation.device] -= allocation.size;
  std::free(allocation.bytes);
  allocations.erase(uint64_t{allocation.address});
}

uint64_t allocated_bytes(int device) { return totals[device]; }

const Allocation* find_allocation(uint64_t address) {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return allocation.holds(address, 1) ? &allocation : nullptr;
}

std::byte* resolve(int device, uint64_t address, uint64_t size) {
  const Allocation* allocation = find_allocation(address);
  const char* problem = "lie in no allocation";
  if (allocation && !allocation->holds(address, size)) {
    problem = "pass the end of their allocation";
  } else if (allocation && allocation->device != device && allocation->device != kHost) {
    problem = "belong to another device";
  } else if (allocation) {
    return allocation->at(address);
  }
  char reason[128];
  std::snprintf(reason, sizeof reason, "%" PRIu64 " bytes at %#" PRIx64 " %s", size, address,
                problem);
  throw Error<CUresult>{CUDA_ERROR_ILLEGAL_ADDRESS, reason};
}

}  // namespace sim
