#include "core/system.h"

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "core/dims.h"

namespace pd {
namespace {

// The first number in a file, or 0. "max", as cgroups spell no limit, gives 0 too.
long read_number(const char* path, const char* format = "%ld") {
  long number = 0;
  if (std::FILE* file = std::fopen(path, "r")) {
    if (std::fscanf(file, format, &number) != 1) number = 0;
    std::fclose(file);
  }
  return number;
}

}  // namespace

int64_t usable_cores() {
  int64_t cores = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  const auto limit_to = [&](long quota, long period) {
    if (quota > 0 && period > 0) cores = std::min(cores, ceil_div(quota, period));
  };
  limit_to(read_number("/sys/fs/cgroup/cpu.max"), read_number("/sys/fs/cgroup/cpu.max", "%*s %ld"));
  limit_to(read_number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
           read_number("/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
  return cores;
}

int64_t usable_memory() {
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (const int64_t limit = read_number(path); limit > 0) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace pd
