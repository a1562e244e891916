#include "core/storage.h"

#include "core/gpu.h"
#include "core/launch.h"

namespace pd {
namespace {

// Below this the C library's per-thread caches are faster than ours.
constexpr int64_t kHeapLimit = 1024;

}  // namespace

Storage::Storage(int64_t bytes, Device device) : bytes_(bytes), device_(device) {
  if (device.is_meta()) return;
  if (device.is_gpu()) {
    gpu::Memory memory = gpu::allocate(device, bytes);
    data_ = static_cast<std::byte*>(memory.data);
    owner_ = std::move(memory.owner);
    source_ = Source::Gpu;
  } else if (bytes > kHeapLimit) {
    data_ = static_cast<std::byte*>(host_allocator().allocate(bytes));
    source_ = Source::Cache;
  } else if (bytes > static_cast<int64_t>(sizeof inline_)) {
    data_ = new std::byte[bytes];
    source_ = Source::Heap;
  } else {
    data_ = inline_;
  }
}

Storage::Storage(void* data, int64_t bytes, Device device, std::shared_ptr<void> owner)
    : data_(static_cast<std::byte*>(data)),
      bytes_(bytes),
      device_(device),
      source_(Source::Borrowed),
      owner_(std::move(owner)) {}

Storage::~Storage() { release(); }

void Storage::release() {
  if (source_ == Source::Heap) delete[] data_;
  if (source_ == Source::Cache) host_allocator().free(data_);
  if (source_ == Source::Gpu) owner_ = nullptr;
}

void Storage::withhold() {
  release();
  data_ = nullptr;
  source_ = Source::Withheld;
}

void Storage::refuse_reading() {
  if (launch_sink) launch_sink->refuse("reads the elements of a tensor");
  PD_FAIL(PreconditionNotMet, "this tensor stands for another in a plan, and has no elements.");
}

std::shared_ptr<void> lend(std::shared_ptr<Storage> storage) {
  ++storage->loans_;
  return {nullptr, [storage = std::move(storage)](void*) {
            storage->note_write();
            --storage->loans_;
          }};
}

}  // namespace pd
