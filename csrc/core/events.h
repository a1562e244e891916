// What the profiler sees. While it is off, a span costs one load.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/dims.h"

namespace pd {

struct Event {
  std::string name;
  std::string kind;  // A member of the public TracerEventType.
  int64_t thread;
  int64_t start, end;  // Nanoseconds on the monotonic clock.
  int64_t allocated_before, allocated_after;
  std::vector<Dims> shapes;
};

inline std::atomic<bool> is_profiling = false;

// Hands over the events that have ended since the last call.
std::vector<Event> take_events();

// Becomes an event when it ends, if the profiler was on when it began.
class Span {
 public:
  Span() = default;
  template <class Name>
  Span(const Name& name, const char* kind) {
    if (is_profiling.load(std::memory_order_relaxed)) [[unlikely]]
      begin(name, kind);
  }
  Span(const Span&) = delete;
  ~Span() {
    if (event_) [[unlikely]]
      end();
  }

  explicit operator bool() const { return event_ != nullptr; }
  void begin(std::string_view name, std::string_view kind);
  void add_shape(const Dims& shape) { event_->shapes.push_back(shape); }
  void end() noexcept;

 private:
  Event* event_ = nullptr;
};

}  // namespace pd
