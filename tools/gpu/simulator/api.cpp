#include "api.h"

#include <pthread.h>

#include <cstdlib>
#include <string_view>
#include <unordered_map>

namespace sim {
namespace {

// Never destroyed, like all state here: programs free their memory while they exit.
std::mutex& the_lock = *new std::mutex;
auto& call_counts = *new std::unordered_map<std::string_view, long>;

[[gnu::constructor]] void keep_lock_across_fork() {
  const auto unlock = [] { the_lock.unlock(); };
  pthread_atfork([] { the_lock.lock(); }, unlock, unlock);
}

std::string_view unversioned(std::string_view function) {
  return function.ends_with("_v2") ? function.substr(0, function.size() - 3) : function;
}

}  // namespace

std::unique_lock<std::mutex> enter(const char* function) {
  std::unique_lock lock(the_lock);
  ++call_counts[unversioned(function)];
  return lock;
}

void report(const char* function, const std::string& reason) {
  if (!reason.empty()) std::fprintf(stderr, "GPU simulator: %s: %s\n", function, reason.c_str());
}

bool refusing() {
  const char* value = std::getenv("GPU_SIMULATOR_REFUSE");
  return value && std::string_view(value) == "1";
}

// How often a function was called. Its name may come with or without "_v2".
extern "C" long gpu_simulator_count(const char* function) {
  const std::lock_guard lock(the_lock);
  const auto found = call_counts.find(unversioned(function));
  return found == call_counts.end() ? 0 : found->second;
}

}  // namespace sim
