#include "backend/cuda/memory.h"

#include <cstdlib>

#include "core/gpu.h"

namespace pd::cuda {
namespace {

// What NVIDIA's libraries like their operands and workspaces aligned to.
constexpr int64_t kGranule = 512;

void* acquire_on_device(size_t bytes) {
  void* data = nullptr;
  const int status = driver().cuMemAlloc_v2.attempt(&data, bytes);
  if (status != 0 && status != CUDA_ERROR_OUT_OF_MEMORY) driver().cuMemAlloc_v2.refuse(status);
  return status == 0 ? data : nullptr;
}

// A block goes back to the pool of the stream that it was taken for, whose later work comes after
// all that was queued for the block. So it can be reused at once, without waiting.
struct StreamPool : CachingAllocator {
  StreamPool()
      : CachingAllocator({acquire_on_device,
                          [](void* data, size_t) { driver().cuMemFree_v2.attempt(data); }, true}) {}
};

struct Pools {
  std::mutex mutex;
  StreamPool of_stream[kMaxStreams];
  MemoryStats stats;

  // Runs `change` on a pool, and follows what that does to the figures.
  template <class Change>
  void update(CachingAllocator& pool, Change change) {
    const MemoryStats before = pool.stats();
    change(pool);
    const MemoryStats after = pool.stats();
    stats.allocated += after.allocated - before.allocated;
    stats.reserved += after.reserved - before.reserved;
    stats.peak_allocated = std::max(stats.peak_allocated, stats.allocated);
    stats.peak_reserved = std::max(stats.peak_reserved, stats.reserved);
  }

  void empty() {
    for (StreamPool& pool : of_stream) update(pool, [](auto& each) { each.empty_cache(); });
  }

  // Null if the device has no room.
  void* take(int stream, int64_t bytes) {
    void* data = nullptr;
    try {
      update(of_stream[stream], [&](auto& pool) { data = pool.allocate(bytes); });
    } catch (const Error& error) {
      if (error.kind != ErrorKind::ResourceExhausted) throw;
    }
    return data;
  }
};

struct Allocation {
  Allocation(const Stream& home, void* data) : home(home), data(data) {}

  ~Allocation() {
    if (is_forked()) return;
    try {
      for (int number = 0; visitors >> number; ++number) {
        if (visitors >> number & 1) home.wait(Stream(home.device, number));
      }
    } catch (const Error&) {
      return;  // The context is lost, and its memory with it.
    }
    Pools& pools = for_gpu<Pools>(home.device);
    const std::lock_guard lock(pools.mutex);
    pools.update(pools.of_stream[home.number], [&](auto& pool) { pool.free(data); });
  }

  const Stream home;
  void* const data;
  std::atomic<uint64_t> visitors = 0;  // A bit for each other stream that has used it.
};

// Sanitizers know only the driver's allocations, so for them each tensor gets one of its own.
gpu::Memory allocate_exactly(Device device, int64_t bytes) {
  constexpr int64_t kAtomicWord = 4;
  void* data = acquire_on_device(round_up(std::max<int64_t>(bytes, 1), kAtomicWord));
  PD_CHECK_AS(ResourceExhausted, data, "out of memory on ", device, ": cannot allocate ", bytes,
              " bytes.");
  return {data, {data, [](void* held) { is_forked() || driver().cuMemFree_v2.attempt(held); }}};
}

const bool is_memory_exact = std::getenv("PADDLE_CUDA_EXACT_MEMORY");

CachingAllocator& pinned_pool() {
  const auto acquire = [](size_t bytes) -> void* {
    void* data;
    return driver().cuMemHostAlloc.attempt(&data, bytes, CU_MEMHOSTALLOC_PORTABLE) ? nullptr : data;
  };
  const auto release = [](void* data, size_t) { driver().cuMemFreeHost.attempt(data); };
  static auto* const pool = new CachingAllocator({acquire, release, true});
  return *pool;
}

struct Unpin {
  void operator()(void* data) const {
    if (!is_forked()) pinned_pool().free(data);
  }
};

// The GPU in whose context pinned memory is made; all of them can then use it.
std::atomic<int> last_used_gpu = 0;

}  // namespace

template <>
void* address(const Tensor& x) {
  if (!x) return nullptr;
  const Storage& storage = *x.storage();
  void* const data = x.bytes();
  if (storage.device().is_gpu() && !storage.is_borrowed() && !is_memory_exact) {
    auto& allocation = *static_cast<Allocation*>(storage.owner().get());
    const int stream = Stream::current_number(storage.device());
    if (stream != allocation.home.number) allocation.visitors |= uint64_t{1} << stream;
  }
  return data;
}

void clear(const Tensor& x) {
  if (x.numel() == 0) return;
  const Stream stream = Stream::current(x.device());
  driver().cuMemsetD8Async(address(x), 0, x.numel() * size_of(x.dtype()), stream.handle);
}

void reset_peaks(Device device, bool allocated, bool reserved) {
  inspect(device);
  Pools& pools = for_gpu<Pools>(device);
  const std::lock_guard lock(pools.mutex);
  if (allocated) pools.stats.peak_allocated = pools.stats.allocated;
  if (reserved) pools.stats.peak_reserved = pools.stats.reserved;
}

Tensor empty_pinned(const Dims& shape, DType dtype) {
  activate({DeviceType::CUDA, static_cast<uint8_t>(last_used_gpu)});
  const Tensor like = Tensor::empty(shape, dtype, {DeviceType::Meta});
  const int64_t bytes = like.storage()->bytes();
  void* data = pinned_pool().allocate(std::max<int64_t>(bytes, 1));
  return {std::make_shared<Storage>(data, bytes, Device{}, std::shared_ptr<void>(data, Unpin{})),
          like.geometry(), dtype};
}

bool is_pinned(const Tensor& x) { return std::get_deleter<Unpin>(x.storage()->owner()); }

}  // namespace pd::cuda

namespace pd::gpu {

using namespace cuda;

Memory allocate(Device device, int64_t bytes) {
  const Stream stream = Stream::current(device);
  last_used_gpu = device.index;
  if (is_memory_exact) return allocate_exactly(device, bytes);
  const int64_t size = round_up(std::max<int64_t>(bytes, 1), kGranule);
  Pools& pools = for_gpu<Pools>(device);
  std::unique_lock lock(pools.mutex);
  void* data = pools.take(stream.number, size);
  if (!data) {
    pools.empty();
    data = pools.take(stream.number, size);
  }
  const MemoryStats stats = pools.stats;
  lock.unlock();
  if (data) return {data, std::make_shared<Allocation>(stream, data)};
  size_t free, total;
  driver().cuMemGetInfo_v2(&free, &total);
  PD_FAIL(ResourceExhausted, "out of memory on ", device, ": cannot allocate ", bytes, " bytes (",
          bytes / 0x1p30, " GiB). Of its ", total / 0x1p30, " GiB, tensors use ",
          stats.allocated / 0x1p30, ", gaps between them ",
          (stats.reserved - stats.allocated) / 0x1p30, ", and ", free / 0x1p30, " are free.");
}

MemoryStats memory_stats(Device device) {
  inspect(device);
  Pools& pools = for_gpu<Pools>(device);
  const std::lock_guard lock(pools.mutex);
  return pools.stats;
}

void empty_cache(Device device) {
  // A device that was never used is not opened for this.
  if (memory_stats(device).reserved == 0) return;
  activate(device);
  pinned_pool().empty_cache();
  Pools& pools = for_gpu<Pools>(device);
  const std::lock_guard lock(pools.mutex);
  pools.empty();
}

}  // namespace pd::gpu
