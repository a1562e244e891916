// Streams and events. Whatever waits for the device also raises the faults that kernels reported.
#pragma once

#include "backend/cuda/context.h"

namespace pd::cuda {

// Memory is cached for each stream, so there is a fixed set of them, and new ones take turns.
inline constexpr int kStreamsPerPriority = 16, kMaxStreams = 1 + 2 * kStreamsPerPriority;

class Event;

class Stream {
 public:
  // Number 0 is the default stream.
  Stream(Device device, int number);
  static Stream make(Device device, bool is_urgent);
  // For this thread.
  static Stream current(Device device);
  static int current_number(Device device);
  void make_current() const;

  bool query() const;
  void synchronize() const;
  // These hold later work back, without holding up the host.
  void wait(const Event& event) const;
  void wait(const Stream& other) const;

  Device device;
  int number;
  Handle handle = nullptr;
};

class Event {
 public:
  explicit Event(bool is_timed = false, bool is_blocking = false);

  // An event stays with the device of the first stream that records it.
  void record(const Stream& stream);
  bool query() const;
  void synchronize() const;
  float milliseconds_until(const Event& end) const;

 private:
  friend Stream;

  unsigned flags_;
  Device device_;
  Descriptor handle_;
};

void synchronize(Device device);

}  // namespace pd::cuda
