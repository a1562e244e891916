#include "stream.h"

#include <cfenv>

#include "api.h"

namespace sim {
namespace {

constexpr size_t kLongestQueue = 4096;

// A GPU does not share the rounding mode, traps or flushing of the thread that happens to wait.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

}  // namespace

void Milestone::reach() const {
  if (stream) stream->run_until(count);
}

void Context::check() const { require(failure == CUDA_SUCCESS, failure); }

void Context::drain() {
  for (const auto& stream : streams) stream->end().reach();
  std::erase_if(streams, [](const auto& stream) { return stream->destroyed; });
}

Stream& Context::stream(CUstream handle) {
  if (!handle || handle == CU_STREAM_LEGACY) return *streams.front();
  for (const auto& stream : streams) {
    if (stream.get() == reinterpret_cast<Stream*>(handle) && !stream->destroyed) return *stream;
  }
  throw Error<CUresult>{CUDA_ERROR_INVALID_HANDLE, "the stream is not one of the current context"};
}

void Stream::enqueue(const char* name, std::function<void()> work, std::vector<Milestone> after) {
  const Stream* null_stream = context.streams.front().get();
  for (const auto& other : context.streams) {
    const bool takes_turns =
        blocking_ && other->blocking_ && (this == null_stream) != (other.get() == null_stream);
    if (takes_turns && !other->tasks_.empty()) after.push_back(other->end());
  }
  tasks_.push_back({name, std::move(work), std::move(after)});
  if (tasks_.size() > kLongestQueue) run_until(finished_ + kLongestQueue / 2);
}

void Stream::run_until(uint64_t count) {
  if (finished_ >= count) return;
  const DefaultFloatEnvironment environment;
  while (finished_ < count) {
    const Task& task = tasks_.front();
    for (const Milestone& milestone : task.after) milestone.reach();
    try {
      if (task.work && context.failure == CUDA_SUCCESS) task.work();
    } catch (const Error<CUresult>& error) {
      report(task.name, error.reason);
      context.failure = error.status;
    }
    tasks_.pop_front();
    ++finished_;
  }
}

void Stream::synchronize() {
  enqueue("", nullptr);  // Picks up the waits between the NULL stream and the blocking ones.
  end().reach();
  context.check();
}

}  // namespace sim
