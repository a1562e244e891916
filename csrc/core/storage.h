#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/device.h"

namespace pd {

// A run of bytes on one device, shared by a tensor and its views.
class Storage {
 public:
  Storage(int64_t bytes, Device device);
  // Borrows memory, which stays valid for as long as `owner` lives.
  Storage(void* data, int64_t bytes, Device device, std::shared_ptr<void> owner);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  std::byte* data() const {
    if (is_withheld()) [[unlikely]]
      refuse_reading();
    return data_;
  }
  int64_t bytes() const { return bytes_; }
  Device device() const { return device_; }
  bool is_borrowed() const { return source_ == Source::Borrowed; }
  // What keeps borrowed memory, or that of a GPU, alive.
  const std::shared_ptr<void>& owner() const { return owner_; }

  // Gives up the memory, while a plan is recorded. It is then an error to ask for it.
  void withhold();
  bool is_withheld() const { return source_ == Source::Withheld; }

  // Code other than kernels may write to the memory for as long as the result lives.
  friend std::shared_ptr<void> lend(std::shared_ptr<Storage> storage);
  void lend_for_good() { ++loans_; }
  bool is_shared_with_host() const { return is_borrowed() || loans_ > 0; }

  // Changes after every write, unless the memory is shared with the host.
  int64_t writes() const { return writes_.load(std::memory_order_relaxed); }
  void note_write() { writes_.store(writes() + 1, std::memory_order_relaxed); }

  // Counts the writes that autograd objects to in a tensor that it has saved.
  int64_t version = 0;
  // Shared by all who have saved the present bytes for a gradient: where to leave a copy of them.
  std::weak_ptr<std::shared_ptr<Storage>> keepsake;
  // What a back end has computed from the bytes, and keeps for as long as they live.
  std::shared_ptr<void> derived;
  // A hint that the bytes will be read again and again, so that deriving pays from the first use.
  bool is_lasting = false;

 private:
  enum class Source : uint8_t { Inline, Heap, Cache, Gpu, Borrowed, Withheld };

  [[noreturn]] static void refuse_reading();
  void release();

  std::byte* data_ = nullptr;
  int64_t bytes_;
  Device device_;
  Source source_ = Source::Inline;
  std::shared_ptr<void> owner_;
  std::atomic<int64_t> writes_ = 0;
  std::atomic<int64_t> loans_ = 0;
  // Scalars and tiny tensors, the usual operands of bookkeeping code, need no allocation.
  alignas(16) std::byte inline_[64];
};

}  // namespace pd
