#include "core/events.h"

#include <pthread.h>

#include <chrono>
#include <mutex>
#include <utility>

#include "core/allocator.h"

namespace pd {
namespace {

// A profiler that is left on must not take all the memory.
constexpr size_t kMostEvents = 5'000'000;

std::mutex mutex;
std::vector<Event>& ended = *new std::vector<Event>;  // Threads may outlive the static objects.

[[maybe_unused]] const int stops_on_fork =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); },
                   [] {
                     is_profiling = false;
                     mutex.unlock();
                   });

int64_t now() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}
int64_t allocated() { return host_allocator().stats().allocated; }

int64_t thread_number() {
  static std::atomic<int64_t> count = 0;
  thread_local const int64_t number = count++;
  return number;
}

}  // namespace

std::vector<Event> take_events() {
  const std::lock_guard lock(mutex);
  return std::exchange(ended, {});
}

void Span::begin(std::string_view name, std::string_view kind) {
  event_ = new Event{std::string(name), std::string(kind), thread_number(), 0, 0, allocated()};
  event_->start = now();
}

void Span::end() noexcept {
  const std::unique_ptr<Event> event(std::exchange(event_, nullptr));
  if (!event) return;
  event->end = now();
  event->allocated_after = allocated();
  const std::lock_guard lock(mutex);
  if (is_profiling && ended.size() < kMostEvents) ended.push_back(std::move(*event));
}

}  // namespace pd
