#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/device.h"

namespace pd {

struct MemoryStats {
  size_t allocated = 0;
  size_t peak_allocated = 0;
  size_t reserved = 0;
  size_t peak_reserved = 0;
};

// Hands out the best-fitting part of large segments, and joins neighbours again when they are
// freed. A training step therefore reuses the pages of the step before, and takes no page faults.
// Small blocks have segments of their own, since those that live long would cut up the others.
// It never touches the memory itself, so that it can serve any device.
class CachingAllocator {
 public:
  static constexpr size_t kAlignment = 64;

  // `acquire` returns null when the device is out of memory.
  struct Source {
    void* (*acquire)(size_t bytes);
    void (*release)(void* segment, size_t bytes);
    // Whether unused segments are kept until `empty_cache`, because releasing one has to wait.
    bool is_slow_to_release = false;
    // Optional. Lets the device take the pages if it runs short; the segment stays usable.
    void (*offer)(void* segment, size_t bytes) = nullptr;
  };

  explicit CachingAllocator(Source source) : source_(source) {}

  void* allocate(size_t bytes);
  void free(void* data) noexcept;
  // Gives the segments that are wholly unused back to the device, and returns how much that adds.
  // Up to `spare` bytes of them are only offered, so using those again costs nothing unless it took
  // them.
  size_t empty_cache(size_t spare = 0);
  MemoryStats stats();

  // For `fork`, which must not copy the allocator in the middle of a call.
  std::mutex& mutex() { return mutex_; }

 private:
  struct Block {
    char* data;
    size_t size;
    bool is_small;  // The kind of its segment.
    Block* previous = nullptr;
    Block* next = nullptr;
    bool is_free = true, is_offered = false;
  };
  struct BySize {
    bool operator()(const Block* a, const Block* b) const {
      return std::tie(a->is_small, a->size, a->data) < std::tie(b->is_small, b->size, b->data);
    }
  };

  Block* take_best_fit(size_t bytes, bool among_small);
  Block* add_segment(size_t bytes);  // Null if the device has no room.
  void absorb_next(Block* block);
  void release(Block* segment);
  std::vector<Block*> unused_segments() const;  // The smallest first.

  Source source_;
  std::mutex mutex_;
  std::set<Block*, BySize> free_;
  std::unordered_map<void*, Block*> used_;
  MemoryStats stats_;
};

CachingAllocator& host_allocator();

}  // namespace pd
