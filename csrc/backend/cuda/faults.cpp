#include "backend/cuda/faults.h"

#include <mutex>
#include <vector>

#include "backend/cuda/context.h"
#include "core/error.h"

namespace pd::cuda {
namespace {

// Far more than the launches that the driver lets the host be ahead by, so that a site has
// reported by the time its place is needed again.
constexpr int kSites = 1 << 14;

struct Watch {
  struct Site {
    Refusal refuse;
    std::string call;
  };

  std::mutex mutex;
  volatile FaultRecord* record = nullptr;
  std::vector<Site> sites;
  int last = 0;
};

}  // namespace

FaultSite watch(Device device, Refusal refuse) {
  activate(device);
  Watch& watch = for_gpu<Watch>(device);
  const std::lock_guard lock(watch.mutex);
  if (!watch.record) {
    void* memory;
    driver().cuMemHostAlloc(&memory, sizeof(FaultRecord),
                            CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    watch.sites.resize(1 + kSites);
    watch.record = new (memory) FaultRecord{};
  }
  do watch.last = watch.last % kSites + 1;
  while (watch.last == watch.record->site);
  watch.sites[watch.last] = {std::move(refuse), current_call ? current_call : "a kernel"};
  return {const_cast<FaultRecord*>(watch.record), watch.last};
}

void raise_fault(Device device) {
  Watch& watch = for_gpu<Watch>(device);
  const std::lock_guard lock(watch.mutex);
  if (!watch.record || !watch.record->site) return;
  volatile FaultRecord& record = *watch.record;
  const Watch::Site& site = watch.sites[record.site];
  const int64_t integer = record.integer;
  const double real = record.real;
  record.site = 0;
  record.is_claimed = 0;
  try {
    site.refuse(integer, real);
  } catch (const Error& error) {
    fail(error.kind, {site.call, " failed earlier on ", device, ": ", error.what()});
  }
}

}  // namespace pd::cuda
