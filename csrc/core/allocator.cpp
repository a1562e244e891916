#include "core/allocator.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "core/dims.h"
#include "core/error.h"
#include "core/system.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace pd {
namespace {

// AddressSanitizer cannot see the blocks within a segment unless it is told of them.
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kGuardBytes = 256;
// It also rules out a limit on addresses, which is how tests otherwise make huge requests fail.
constexpr size_t kLargestSegment = size_t{256} << 20;
void forbid(void* data, size_t bytes) { __asan_poison_memory_region(data, bytes); }
void allow(void* data, size_t bytes) { __asan_unpoison_memory_region(data, bytes); }
#else
constexpr size_t kGuardBytes = 0;
constexpr size_t kLargestSegment = SIZE_MAX;
void forbid(void*, size_t) {}
void allow(void*, size_t) {}
#endif

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSmallestSegment = size_t{32} << 20;

constexpr bool is_small(size_t bytes) { return bytes < size_t{1} << 20; }

void* map_pages(size_t bytes) {
  // A system that overcommits would grant this, and kill the process at the first write.
  static const size_t usable = std::min<size_t>(usable_memory(), kLargestSegment);
  if (bytes > usable) return nullptr;
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  return pages;
}

void unmap_pages(void* pages, size_t bytes) { munmap(pages, bytes); }

void offer_pages(void* pages, size_t bytes) {
  // Older kernels and some sandboxes can only take them at once.
  if (madvise(pages, bytes, MADV_FREE) != 0) madvise(pages, bytes, MADV_DONTNEED);
}

}  // namespace

void* CachingAllocator::allocate(size_t bytes) {
  const size_t size = round_up(bytes + kGuardBytes, kAlignment);
  const std::lock_guard lock(mutex_);
  Block* block = take_best_fit(size, is_small(size));
  if (!block) block = add_segment(size);
  if (!block) block = take_best_fit(size, !is_small(size));
  PD_CHECK_AS(ResourceExhausted, block, "out of memory: cannot allocate ", size, " bytes (",
              size / 0x1p30, " GiB), with ", stats_.allocated / 0x1p30, " GiB in use.");
  if (block->size > size) {
    auto* rest =
        new Block{block->data + size, block->size - size, block->is_small, block, block->next};
    if (rest->next) rest->next->previous = rest;
    block->next = rest;
    block->size = size;
    free_.insert(rest);
  }
  block->is_free = block->is_offered = false;
  used_.emplace(block->data, block);
  stats_.allocated += size;
  stats_.peak_allocated = std::max(stats_.peak_allocated, stats_.allocated);
  allow(block->data, bytes);
  return block->data;
}

void CachingAllocator::free(void* data) noexcept {
  const std::lock_guard lock(mutex_);
  Block* block = used_.extract(data).mapped();
  stats_.allocated -= block->size;
  forbid(data, block->size);
  block->is_free = true;
  if (block->next && block->next->is_free) {
    free_.erase(block->next);
    absorb_next(block);
  }
  if (block->previous && block->previous->is_free) {
    block = block->previous;
    free_.erase(block);
    absorb_next(block);
  }
  free_.insert(block);
}

size_t CachingAllocator::empty_cache(size_t spare) {
  const std::lock_guard lock(mutex_);
  size_t unused = 0, given = 0;
  for (Block* segment : unused_segments()) {
    if (!segment->is_offered) given += segment->size;
    if (!source_.offer || (unused += segment->size) > spare) {
      release(segment);
    } else if (!std::exchange(segment->is_offered, true)) {
      source_.offer(segment->data, segment->size);
    }
  }
  return given;
}

MemoryStats CachingAllocator::stats() {
  const std::lock_guard lock(mutex_);
  return stats_;
}

CachingAllocator::Block* CachingAllocator::take_best_fit(size_t bytes, bool among_small) {
  Block wanted{nullptr, bytes, among_small};
  const auto found = free_.lower_bound(&wanted);
  const bool fits = found != free_.end() && (*found)->is_small == among_small;
  return fits ? free_.extract(found).value() : nullptr;
}

CachingAllocator::Block* CachingAllocator::add_segment(size_t bytes) {
  // Unused segments of this kind are all too small, and growing shapes would pile them up.
  for (Block* segment : unused_segments()) {
    if (!source_.is_slow_to_release && segment->is_small == is_small(bytes)) release(segment);
  }
  const size_t size = std::max<size_t>(round_up(bytes, kHugePage), kSmallestSegment);
  void* data = source_.acquire(size);
  if (!data) return nullptr;
  stats_.reserved += size;
  stats_.peak_reserved = std::max(stats_.peak_reserved, stats_.reserved);
  forbid(data, size);
  return new Block{static_cast<char*>(data), size, is_small(bytes)};
}

void CachingAllocator::absorb_next(Block* block) {
  const Block* next = block->next;
  block->size += next->size;
  block->next = next->next;
  if (block->next) block->next->previous = block;
  delete next;
}

std::vector<CachingAllocator::Block*> CachingAllocator::unused_segments() const {
  std::vector<Block*> segments;
  std::ranges::copy_if(free_, std::back_inserter(segments),
                       [](const Block* block) { return !block->previous && !block->next; });
  std::ranges::sort(segments, {}, &Block::size);
  return segments;
}

void CachingAllocator::release(Block* segment) {
  free_.erase(segment);
  allow(segment->data, segment->size);
  source_.release(segment->data, segment->size);
  stats_.reserved -= segment->size;
  delete segment;
}

CachingAllocator& host_allocator() {
  // Never destroyed: tensors may outlive the static objects.
  static CachingAllocator* const allocator = [] {
    const auto unlock = [] { host_allocator().mutex().unlock(); };
    auto* made =
        new CachingAllocator({.acquire = map_pages, .release = unmap_pages, .offer = offer_pages});
    pthread_atfork([] { host_allocator().mutex().lock(); }, unlock, unlock);
    return made;
  }();
  return *allocator;
}

}  // namespace pd
