#pragma once

#include <cstdint>

#include "core/function_ref.h"

namespace pd::cpu {

// PADDLE_NUM_THREADS or OMP_NUM_THREADS if set; else the cores that affinity and cgroups allow.
int thread_count();
void set_thread_count(int64_t count);
// 1 inside `parallel_for`, where a nested loop runs on the calling thread.
int available_threads();

// About as many elements as a simple loop covers in the time that handing work over takes.
inline constexpr int64_t kGrain = 1 << 14;
// The grain of a loop whose every item covers `elements`.
constexpr int64_t grain_for(int64_t elements) { return kGrain / (elements + 1) + 1; }

// Calls body(begin, end) on ranges that cover [0, count), each at least about `grain` long.
// An exception from the body is raised again on the calling thread.
void parallel_for(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

// For sums that must not depend on timing: [0, count) in exactly `parts` numbered ranges.
void parallel_parts(int64_t count, int64_t parts,
                    FunctionRef<void(int64_t part, int64_t begin, int64_t end)> body);
// How many parts keep the threads busy.
int64_t part_count(int64_t count, int64_t grain);

}  // namespace pd::cpu
