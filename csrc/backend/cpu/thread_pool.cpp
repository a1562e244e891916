#include "backend/cpu/thread_pool.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/dims.h"
#include "core/error.h"
#include "core/system.h"

namespace pd::cpu {
namespace {

using Body = FunctionRef<void(int64_t, int64_t)>;

constexpr int kMaxThreads = 1024;
constexpr int kChunksPerThread = 4;
// Long enough to bridge the Python code between two operators; after that, workers sleep.
constexpr auto kSpinTime = std::chrono::microseconds(500);

thread_local bool is_in_loop = false;

int default_thread_count() {
  for (const char* name : {"PADDLE_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* text = std::getenv(name);
    if (text && std::atol(text) > 0) return std::min<long>(std::atol(text), kMaxThreads);
  }
  return std::clamp<int64_t>(usable_cores(), 1, kMaxThreads);
}

// Spins until `is_done`, or until kSpinTime has passed, and says which.
template <class Predicate>
bool spin_until(Predicate is_done) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < 256; ++i) {
      if (is_done()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    std::this_thread::yield();  // On a crowded machine, the thread waited for may need this core.
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

// Each thread starts on its own share of the chunks, so that consecutive operators find their
// data in the same cache, and then helps with the others'. The caller never waits for a worker to
// wake up: whatever is left, it does itself.
class Pool {
 public:
  explicit Pool(int threads) : shares_(threads) {
    // Workers inherit a full mask, which leaves signals to the application's own threads.
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    try {
      for (int i = 1; i < threads; ++i) workers_.emplace_back([this, i] { serve(i); });
    } catch (const std::system_error&) {
      // The threads that did start take over the shares of those that could not.
    }
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  }

  ~Pool() {
    is_stopping_ = true;
    announce();
    for (std::thread& worker : workers_) worker.join();
  }

  int size() const { return static_cast<int>(shares_.size()); }

  void run(int64_t count, int64_t chunks, const Body& body) {
    body_ = &body;
    count_ = count;
    chunks_ = chunks;
    for (int i = 0; i < size(); ++i) {
      shares_[i].next.store(ceil_div(chunks * i, size()), std::memory_order_relaxed);
      shares_[i].end = ceil_div(chunks * (i + 1), size());
    }
    is_open_ = true;
    announce();
    work(0);
    is_open_ = false;
    while (!spin_until([this] { return inside_ == 0; })) continue;
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  struct alignas(64) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  void announce() {
    ++round_;
    if (sleepers_ == 0) return;
    const std::lock_guard lock(mutex_);
    wake_.notify_all();
  }

  void serve(int self) {
    for (uint64_t seen = 0; !is_stopping_;) {
      const auto has_news = [&] { return round_ != seen; };
      if (!spin_until(has_news)) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_news);
        --sleepers_;
      }
      seen = round_;
      ++inside_;
      if (is_open_) work(self);
      --inside_;
    }
  }

  void work(int self) {
    is_in_loop = true;
    try {
      for (int i = 0; i < size(); ++i) {
        Share& share = shares_[(self + i) % size()];
        for (int64_t chunk; (chunk = share.next++) < share.end;) {
          (*body_)(count_* chunk / chunks_, count_ * (chunk + 1) / chunks_);
        }
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      error_ = std::current_exception();
    }
    is_in_loop = false;
  }

  std::vector<Share> shares_;
  std::vector<std::thread> workers_;
  const Body* body_ = nullptr;
  int64_t count_ = 0;
  int64_t chunks_ = 0;
  std::exception_ptr error_;
  std::atomic<uint64_t> round_ = 0;
  std::atomic<bool> is_open_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<int> inside_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

// The pool is made on first use and never destroyed at exit, when work may be in flight.
Pool* pool = nullptr;
std::atomic<bool> is_pool_taken = false;
std::atomic<int> chosen_threads = 0;

// A forked child has the pool's memory but none of its threads.
[[maybe_unused]] const int forgets_pool_on_fork = pthread_atfork(nullptr, nullptr, [] {
  pool = nullptr;
  is_pool_taken = false;
});

}  // namespace

int thread_count() {
  if (chosen_threads == 0) chosen_threads = default_thread_count();
  return chosen_threads;
}

void set_thread_count(int64_t count) {
  PD_CHECK(count >= 1 && count <= kMaxThreads, "the number of threads must be from 1 to ",
           kMaxThreads, ", but is ", count, ".");
  chosen_threads = static_cast<int>(count);
}

int available_threads() { return is_in_loop ? 1 : thread_count(); }

void parallel_for(int64_t count, int64_t grain, Body body) {
  if (count <= 0) return;
  const int threads = count < 2 * grain ? 1 : available_threads();
  // When another thread has the pool, the cores are busy anyway.
  if (threads == 1 || is_pool_taken.exchange(true)) return body(0, count);
  struct Release {
    ~Release() { is_pool_taken = false; }
  } const release;
  if (!pool || pool->size() != threads) {
    delete std::exchange(pool, nullptr);
    pool = new Pool(threads);
  }
  int64_t chunks = std::min<int64_t>(count / grain, threads * kChunksPerThread);
  if (chunks > threads && chunks < count) chunks -= chunks % threads;
  pool->run(count, chunks, body);
}

void parallel_parts(int64_t count, int64_t parts,
                    FunctionRef<void(int64_t, int64_t, int64_t)> body) {
  parallel_for(parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) body(i, count * i / parts, count * (i + 1) / parts);
  });
}

int64_t part_count(int64_t count, int64_t grain) {
  return std::clamp<int64_t>(count / grain, 1, available_threads());
}

}  // namespace pd::cpu
