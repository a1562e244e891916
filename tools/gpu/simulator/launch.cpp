// Runs a grid: one block at a time, and each thread until it has to wait for others.
#include <algorithm>
#include <deque>
#include <span>

#include "api.h"
#include "kernel.h"

namespace sim {
namespace {

constexpr uint64_t kMostBranches = uint64_t{1} << 30;

// The odd indices downwards, then the even ones upwards. Neither the first nor the last goes
// first, so code that counts on either order fails, and it does so on every run.
uint64_t scrambled(uint64_t turn, uint64_t count) {
  const uint64_t odd = count / 2;
  return turn < odd ? 2 * (odd - turn) - 1 : 2 * (turn - odd);
}

uint64_t volume(const Dim3& size) { return uint64_t{size[0]} * size[1] * size[2]; }

Dim3 unflatten(uint64_t index, const Dim3& size) {
  if (index < size[0]) return {unsigned(index), 0, 0};
  return {unsigned(index % size[0]), unsigned(index / size[0] % size[1]),
          unsigned(index / size[0] / size[1])};
}

std::string triple(const uint64_t* values) {
  return "(" + std::to_string(values[0]) + ", " + std::to_string(values[1]) + ", " +
         std::to_string(values[2]) + ")";
}

[[noreturn]] void fail(const Thread& thread, const Fault& fault) {
  throw Error<CUresult>{CUresult(fault.status),
                        "PTX line " + std::to_string(fault.at->line) + ", block " +
                            triple(&thread.registers[kBlockIndex]) + ", thread " +
                            triple(&thread.registers[kThreadIndex]) + ": " + fault.reason};
}

[[noreturn]] void deadlock(const Thread& thread, const std::string& reason) {
  fail(thread, {thread.waiting_at, CUDA_ERROR_LAUNCH_TIMEOUT, "deadlock: " + reason});
}

// The operands of the collective that a thread waits at.
enum Role { kResult, kSecondResult, kMembers, kValue, kSourceLane, kSegments };

uint64_t& operand(Thread& thread, Role role) {
  return thread.registers[thread.waiting_at->operands[role]];
}

Collective collective(const Thread& thread) { return Collective(thread.waiting_at->offset); }

bool waits_for_warp(const Thread* thread) {
  return thread && thread->waiting_at && collective(*thread) >= Collective::kWarpBarrier;
}

using Warp = std::span<Thread*, kWarpSize>;  // Null for a lane that has exited.

struct Outcome {
  uint64_t result, second;
};

Outcome shuffle(Warp warp, int lane, uint32_t members) {
  Thread& thread = *warp[lane];
  const int distance = operand(thread, kSourceLane) & 31;
  const int segment = operand(thread, kSegments) >> 8 & 31;
  const int bound = (lane & segment) | (operand(thread, kSegments) & 31 & ~segment);
  int source;
  switch (collective(thread)) {
    case Collective::kShuffleUp:
      source = lane - distance;
      break;
    case Collective::kShuffleDown:
      source = lane + distance;
      break;
    case Collective::kShuffleButterfly:
      source = lane ^ distance;
      break;
    default:
      source = (lane & segment) | (distance & ~segment);
  }
  const bool valid =
      collective(thread) == Collective::kShuffleUp ? source >= bound : source <= bound;
  if (!valid) source = lane;
  return {members >> source & 1 ? operand(*warp[source], kValue) : kGarbageWord, valid};
}

uint64_t vote(Collective kind, uint32_t ballot, uint32_t members) {
  switch (kind) {
    case Collective::kVoteAll:
      return ballot == members;
    case Collective::kVoteAny:
      return ballot != 0;
    case Collective::kVoteUniform:
      return ballot == members || ballot == 0;
    default:
      return ballot;
  }
}

// Completes the collective that `leader` waits at, if all its living members have arrived.
bool meet(Warp warp, unsigned leader) {
  const Collective kind = collective(*warp[leader]);
  const uint32_t mask = operand(*warp[leader], kMembers);
  if (!(mask >> leader & 1)) deadlock(*warp[leader], "the mask leaves out the thread itself");
  uint32_t members = 0, ballot = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Thread* thread = warp[lane];
    if (!thread || !(mask >> lane & 1)) continue;
    if (!thread->waiting_at || collective(*thread) != kind ||
        uint32_t(operand(*thread, kMembers)) != mask) {
      return false;
    }
    members |= 1u << lane;
    ballot |= (operand(*thread, kValue) & 1) << lane;
  }
  const bool shuffles = kind >= Collective::kShuffleUp && kind <= Collective::kShuffleIndex;
  Outcome outcomes[kWarpSize];
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (!(members >> lane & 1)) continue;
    outcomes[lane] =
        shuffles ? shuffle(warp, lane, members) : Outcome{vote(kind, ballot, members), 0};
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (!(members >> lane & 1)) continue;
    operand(*warp[lane], kResult) = outcomes[lane].result;
    operand(*warp[lane], kSecondResult) = outcomes[lane].second;
    warp[lane]->waiting_at = nullptr;
  }
  return true;
}

class Scheduler {
 public:
  explicit Scheduler(const Launch& launch)
      : launch_(launch),
        block_{launch, {}, {}},
        thread_count_(volume(launch.block)),
        living_((thread_count_ + kWarpSize - 1) / kWarpSize * kWarpSize) {}

  void run_block(uint64_t index) {
    block_index_ = unflatten(index, launch_.grid);
    block_.shared.assign(launch_.kernel->shared_bytes + launch_.dynamic_shared_bytes,
                         std::byte{kGarbage});
    const unsigned warps = living_.size() / kWarpSize;
    bool starting = true;
    do {
      for (unsigned turn = 0; turn < warps; ++turn) run_warp(scrambled(turn, warps), starting);
      starting = false;
    } while (pass_barrier());
  }

 private:
  // Most threads exit without ever waiting, so the next one takes over their registers.
  Thread* start(unsigned index) {
    const Kernel& kernel = *launch_.kernel;
    if (idle_.empty()) {
      if (used_ == pool_.size()) pool_.emplace_back();
      Thread& fresh = pool_[used_++];
      fresh.block = &block_;
      fresh.registers = kernel.registers;
      std::ranges::copy(launch_.block, &fresh.registers[kBlockSize]);
      std::ranges::copy(launch_.grid, &fresh.registers[kGridSize]);
      idle_.push_back(&fresh);
    }
    Thread* thread = idle_.back();
    idle_.pop_back();
    thread->next = kernel.code.data();
    thread->waiting_at = nullptr;
    thread->local.assign(kernel.local_bytes, std::byte{kGarbage});
    thread->registers[kLane] = index % kWarpSize;
    thread->registers[kWarp] = index / kWarpSize;
    std::ranges::copy(unflatten(index, launch_.block), &thread->registers[kThreadIndex]);
    std::ranges::copy(block_index_, &thread->registers[kBlockIndex]);
    return thread;
  }

  void resume(Thread*& thread) {
    try {
      uint64_t branches = 0;
      for (const Instruction* in = thread->next; in;) {
        if (++branches > kMostBranches) throw Fault{in, CUDA_ERROR_LAUNCH_TIMEOUT, "endless loop"};
        in = in->run(in, thread->registers.data(), *thread);
      }
    } catch (const Fault& fault) {
      fail(*thread, fault);
    }
    if (thread->waiting_at) return;
    idle_.push_back(thread);
    thread = nullptr;
  }

  // Until each of its threads has exited or waits for the block.
  void run_warp(unsigned index, bool starting) {
    const unsigned first = index * kWarpSize;
    const Warp warp(&living_[first], kWarpSize);
    for (bool met = true; met; starting = false) {
      for (unsigned turn = 0; turn < kWarpSize; ++turn) {
        const unsigned lane = scrambled(turn, kWarpSize);
        if (starting && first + lane < thread_count_) warp[lane] = start(first + lane);
        if (warp[lane] && !warp[lane]->waiting_at) resume(warp[lane]);
      }
      met = false;
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        if (waits_for_warp(warp[lane])) met |= meet(warp, lane);
      }
    }
    for (Thread* thread : warp) {
      if (waits_for_warp(thread)) deadlock(*thread, "a lane in the mask waits for something else");
    }
  }

  // Returns false when all threads have exited.
  bool pass_barrier() {
    const Instruction* barrier = nullptr;
    unsigned arrived = 0, agreed = 0;
    for (Thread* thread : living_) {
      if (!thread) continue;
      if (barrier && thread->waiting_at != barrier) {
        deadlock(*thread, "other threads wait at line " + std::to_string(barrier->line));
      }
      barrier = thread->waiting_at;
      ++arrived;
      agreed += operand(*thread, kValue) & 1;
    }
    for (Thread* thread : living_) {
      if (!thread) continue;
      const Collective kind = collective(*thread);
      operand(*thread, kResult) = kind == Collective::kBarrierAll   ? agreed == arrived
                                  : kind == Collective::kBarrierAny ? agreed > 0
                                                                    : agreed;
      thread->waiting_at = nullptr;
    }
    return barrier;
  }

  static inline auto& pool_ = *new std::deque<Thread>;  // Keeps its memory between launches.

  const Launch& launch_;
  Block block_;
  Dim3 block_index_;
  unsigned thread_count_;
  size_t used_ = 0;
  std::vector<Thread*> living_, idle_;
};

}  // namespace

void validate(const Launch& launch) {
  const auto check = [&](bool condition, const char* reason) {
    if (!condition) {
      throw Error<CUresult>{CUDA_ERROR_INVALID_VALUE, launch.kernel->name + ": " + reason};
    }
  };
  const auto within = [](const Dim3& size, const Dim3& limit) {
    return std::ranges::equal(size, limit, [](unsigned a, unsigned b) { return 0 < a && a <= b; });
  };
  check(within(launch.grid, {0x7FFFFFFF, 65535, 65535}), "the grid is empty or too large");
  check(within(launch.block, {kMostThreads, kMostThreads, 64}) &&
            volume(launch.block) <= launch.kernel->most_threads,
        "the block is empty or too large");
  check(uint64_t{launch.kernel->shared_bytes} + launch.dynamic_shared_bytes <= kMostSharedBytes,
        "it needs more than 48 KB of shared memory");
}

void execute(const Launch& launch) {
  Scheduler scheduler(launch);
  const uint64_t blocks = volume(launch.grid);
  for (uint64_t turn = 0; turn < blocks; ++turn) scheduler.run_block(scrambled(turn, blocks));
}

}  // namespace sim
