// Contexts and their streams. Work runs as late as the rules allow, so a missing wait shows.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace sim {

class Stream;

// The moment when a stream has finished its first `count` tasks.
struct Milestone {
  std::shared_ptr<Stream> stream;
  uint64_t count = 0;

  void reach() const;
};

struct Context {
  int device = 0;
  bool retained = false;
  CUresult failure = CUDA_SUCCESS;               // Once set, every call returns it.
  std::vector<std::shared_ptr<Stream>> streams;  // The NULL stream comes first.

  void check() const;
  void drain();
  Stream& stream(CUstream handle);
};

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Context& context, bool blocking) : context(context), blocking_(blocking) {}

  // `name` must outlive the task; it introduces the message of a fault.
  void enqueue(const char* name, std::function<void()> work, std::vector<Milestone> after = {});
  Milestone end() { return {shared_from_this(), finished_ + tasks_.size()}; }
  void run_until(uint64_t count);
  void synchronize();

  Context& context;
  bool destroyed = false;

 private:
  struct Task {
    const char* name;
    std::function<void()> work;
    std::vector<Milestone> after;
  };

  bool blocking_;  // Whether it takes turns with the NULL stream.
  uint64_t finished_ = 0;
  std::deque<Task> tasks_;
};

// The calling thread's context. Throws if it has none, or if that one has failed.
Context& current_context();

}  // namespace sim
