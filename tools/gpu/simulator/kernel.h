// A decoded kernel, and the state of the threads that run it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include "memory.h"

namespace sim {

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMostThreads = 1024;
constexpr unsigned kMostSharedBytes = 48 << 10;
constexpr uint64_t kGarbageWord = ~uint64_t{0};

// An index into a thread's registers, which also hold the kernel's constants. A register's bits
// above the width of its type mean nothing, so every reader truncates.
using Register = uint32_t;

enum SpecialRegister : Register {
  kZero,
  kSink,
  kCarry,
  kLane,
  kWarp,
  kThreadIndex,
  kBlockSize = kThreadIndex + 3,
  kBlockIndex = kBlockSize + 3,
  kGridSize = kBlockIndex + 3,
  kFirstTemporary = kGridSize + 3,
  kFirstFree = kFirstTemporary + 32,
};

struct Instruction;
struct Thread;

// Runs an instruction and those after it, up to a branch. Returns where to go on, or null to pause.
using Handler = const Instruction* (*)(const Instruction*, uint64_t* registers, Thread&);

struct Instruction {
  Handler run;
  std::array<Register, 6> operands;  // Results first.
  int32_t offset;                    // Of an address or a branch, or the kind of a collective.
  uint32_t line;
};

// What threads do together. The operands are: result, second result, mask or barrier, and sources.
enum class Collective {
  kBarrier,
  kBarrierAll,
  kBarrierAny,
  kBarrierCount,
  kWarpBarrier,
  kShuffleUp,
  kShuffleDown,
  kShuffleButterfly,
  kShuffleIndex,
  kVoteAll,
  kVoteAny,
  kVoteUniform,
  kVoteBallot,
};

using Dim3 = std::array<unsigned, 3>;

struct Kernel {
  struct Parameter {
    uint32_t offset, size;
  };

  std::string name;
  std::vector<Instruction> code;
  std::vector<uint64_t> registers;  // As a thread finds them.
  std::vector<Parameter> parameters;
  uint32_t parameter_bytes = 0, shared_bytes = 0, local_bytes = 0;
  unsigned most_threads = kMostThreads;
};

struct Launch {
  const Kernel* kernel;
  int device;
  Dim3 grid, block;
  unsigned dynamic_shared_bytes;
  std::vector<std::byte> arguments;
};

// What the threads of a block have in common.
struct Block {
  const Launch& launch;
  std::vector<std::byte> shared;
  std::vector<Allocation> touched;  // A kernel uses few allocations, so this search is short.
};

struct Thread {
  Block* block;
  const Instruction* next;
  const Instruction* waiting_at;  // Null while it can run, and once it has exited.
  std::vector<uint64_t> registers;
  std::vector<std::byte> local;
};

// Thrown by a handler.
struct Fault {
  const Instruction* at;
  int status;
  std::string reason;
};

template <class T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>)
    return bits & 1;
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(uint32_t(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return T(bits);
}

// A GPU's float32 arithmetic gives one NaN only, and unlike that of x86 it is positive.
template <class T>
uint64_t to_bits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return value == value ? std::bit_cast<uint32_t>(value) : 0x7FFFFFFF;
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<uint64_t>(value);
  else
    return uint64_t(value);
}

// A tail call, which predicts far better than one loop that calls every handler.
inline const Instruction* proceed(const Instruction* in, uint64_t* registers, Thread& thread) {
  return in[1].run(in + 1, registers, thread);
}

std::vector<Kernel> load_ptx(const char* text, int device);
void validate(const Launch& launch);
void execute(const Launch& launch);

}  // namespace sim
