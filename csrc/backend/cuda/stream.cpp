#include "backend/cuda/stream.h"

#include <mutex>

#include "backend/cuda/faults.h"
#include "core/kernel.h"

namespace pd::cuda {
namespace {

struct StreamSet {
  std::mutex mutex;
  Handle handles[kMaxStreams] = {};
  std::atomic<unsigned> made[2] = {};
};

thread_local uint8_t current_numbers[kMaxGpus] = {};

bool is_done(const Function<Handle>& query, Device device, Handle handle) {
  activate(device);
  const int status = query.attempt(handle);
  if (status != 0 && status != CUDA_ERROR_NOT_READY) query.refuse(status);
  return status == 0;
}

template <class... Parameters>
void block_on(const Function<Parameters...>& wait, Device device, Parameters... arguments) {
  activate(device);
  {
    const detail::Unlocked unlocked;
    wait(arguments...);
  }
  raise_fault(device);
}

}  // namespace

Stream::Stream(Device device, int number) : device(device), number(number) {
  activate(device);
  if (number == 0) return;
  StreamSet& set = for_gpu<StreamSet>(device);
  const std::lock_guard lock(set.mutex);
  if (!set.handles[number]) {
    const int priority = number > kStreamsPerPriority ? -1 : 0;
    driver().cuStreamCreateWithPriority(&set.handles[number], CU_STREAM_NON_BLOCKING, priority);
  }
  handle = set.handles[number];
}

Stream Stream::make(Device device, bool is_urgent) {
  activate(device);
  const int turn = for_gpu<StreamSet>(device).made[is_urgent]++ % kStreamsPerPriority;
  return {device, 1 + is_urgent * kStreamsPerPriority + turn};
}

Stream Stream::current(Device device) { return {device, current_number(device)}; }
int Stream::current_number(Device device) { return current_numbers[device.index % kMaxGpus]; }
void Stream::make_current() const { current_numbers[device.index] = number; }

bool Stream::query() const { return is_done(driver().cuStreamQuery, device, handle); }
void Stream::synchronize() const { block_on(driver().cuStreamSynchronize, device, handle); }

void Stream::wait(const Event& event) const {
  activate(device);
  if (event.handle_) driver().cuStreamWaitEvent(handle, event.handle_.get(), 0);
}

void Stream::wait(const Stream& other) const {
  Event end;
  end.record(other);
  wait(end);
}

Event::Event(bool is_timed, bool is_blocking)
    : flags_((is_timed ? 0 : CU_EVENT_DISABLE_TIMING) |
             (is_blocking ? CU_EVENT_BLOCKING_SYNC : 0)) {}

void Event::record(const Stream& stream) {
  PD_CHECK(!handle_ || device_ == stream.device, "an event of ", device_, " cannot be recorded on ",
           stream.device, ".");
  activate(device_ = stream.device);
  if (!handle_) {
    Handle made;
    driver().cuEventCreate(&made, flags_);
    handle_ = {made,
               [](Handle event) { is_forked() || driver().cuEventDestroy_v2.attempt(event); }};
  }
  driver().cuEventRecord(handle_.get(), stream.handle);
}

bool Event::query() const {
  return !handle_ || is_done(driver().cuEventQuery, device_, handle_.get());
}

void Event::synchronize() const {
  if (handle_) block_on(driver().cuEventSynchronize, device_, handle_.get());
}

float Event::milliseconds_until(const Event& end) const {
  PD_CHECK_AS(PreconditionNotMet, !((flags_ | end.flags_) & CU_EVENT_DISABLE_TIMING),
              "both events need enable_timing=True.");
  PD_CHECK_AS(PreconditionNotMet, handle_ && end.handle_ && device_ == end.device_,
              "both events must have been recorded, on one device.");
  synchronize();
  end.synchronize();
  float milliseconds;
  driver().cuEventElapsedTime(&milliseconds, handle_.get(), end.handle_.get());
  return milliseconds;
}

void synchronize(Device device) { block_on(driver().cuCtxSynchronize, device); }

}  // namespace pd::cuda
