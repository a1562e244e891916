#include "backend/cpu/lapack.h"

#include <dlfcn.h>
#include <pthread.h>

#include <mutex>

#include "backend/cpu/thread_pool.h"
#include "core/error.h"

namespace pd::cpu {
namespace {

// Operations that repay a task on our pool, and that repay waking OpenBLAS's own threads.
constexpr double kWorkPerTask = 2e4;
constexpr double kWorkForOwnThreads = 1e7;

void* library = nullptr;
void (*set_own_threads)(int) = nullptr;
// OpenBLAS has one thread count for the process, and cannot be forked in the middle of a call.
std::mutex in_use;

}  // namespace

bool is_lapack_open() { return set_own_threads != nullptr; }

void open_lapack(const std::string& path) {
  if (is_lapack_open()) return;
  library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  PD_CHECK_AS(NotFound, library, "OpenBLAS cannot be loaded: ", dlerror());
  // NaN is to flow into the results, not to come back as an illegal argument.
  reinterpret_cast<void (*)(int)>(lapack_symbol("LAPACKE_set_nancheck"))(0);
  set_own_threads = reinterpret_cast<void (*)(int)>(lapack_symbol("openblas_set_num_threads"));
  pthread_atfork([] { in_use.lock(); }, [] { in_use.unlock(); }, [] { in_use.unlock(); });
}

void* lapack_symbol(const std::string& name) {
  void* symbol = library ? dlsym(library, ("scipy_" + name).c_str()) : nullptr;
  PD_CHECK_AS(NotFound, symbol, "scipy-openblas32 does not provide ", name, ".");
  return symbol;
}

void for_each_matrix(int64_t count, double work, FunctionRef<void(int64_t)> body) {
  const std::lock_guard lock(in_use);
  const bool is_few_and_large = count < thread_count() && work >= kWorkForOwnThreads;
  set_own_threads(is_few_and_large ? thread_count() : 1);
  const int64_t grain =
      is_few_and_large ? count : 1 + static_cast<int64_t>(kWorkPerTask / (work + 100));
  parallel_for(count, grain, [&](int64_t begin, int64_t end) {
    for (int64_t matrix = begin; matrix < end; ++matrix) body(matrix);
  });
}

}  // namespace pd::cpu
