// Barriers, shuffles and votes. A thread only pauses at one; launch.cpp completes it.
#include "decode.h"

namespace sim {
namespace {

const Instruction* wait_for_others(const Instruction* in, uint64_t*, Thread& thread) {
  thread.waiting_at = in;
  thread.next = in + 1;
  return nullptr;
}

Collective take_kind(Statement& s,
                     std::initializer_list<std::pair<const char*, Collective>> kinds) {
  for (const auto& [modifier, kind] : kinds) {
    if (s.take(modifier)) return kind;
  }
  throw Unsupported{};
}

}  // namespace

bool decode_collective(Statement& s, Emitter& e) {
  using enum Collective;
  const auto emit = [&](Collective kind, std::array<Register, 6> operands) {
    e.emit(wait_for_others, operands, int(kind));
  };
  if (s.opcode == "bar" || s.opcode == "barrier") {
    s.take("cta");
    s.take("aligned");
    if (s.take("warp") && s.take("sync")) {
      emit(kWarpBarrier, {kSink, kSink, s[0]});
    } else if (s.operands.size() == 1 && s.take("sync")) {
      emit(kBarrier, {kSink, kSink, s[0]});
    } else if (s.operands.size() == 3 && s.take("red")) {
      emit(take_kind(s, {{"and", kBarrierAll}, {"or", kBarrierAny}, {"popc", kBarrierCount}}),
           {s[0], kSink, s[1], s[2]});
    } else {
      throw Unsupported{};
    }
  } else if (s.opcode == "shfl" && s.take("sync")) {
    const auto& results = s.operand(0).registers;
    emit(take_kind(s, {{"up", kShuffleUp},
                       {"down", kShuffleDown},
                       {"bfly", kShuffleButterfly},
                       {"idx", kShuffleIndex}}),
         {s[0], results.size() > 1 ? results[1] : kSink, s[4], s[1], s[2], s[3]});
  } else if (s.opcode == "vote" && s.take("sync")) {
    emit(
        take_kind(
            s,
            {{"all", kVoteAll}, {"any", kVoteAny}, {"uni", kVoteUniform}, {"ballot", kVoteBallot}}),
        {s[0], kSink, s[2], s[1]});
  } else if (s.opcode == "activemask") {
    // Threads run one by one, which the hardware is free to do too.
    e.emit(lift<Word>([](Word lane) { return Word{1} << lane; }), {s[0], kLane});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
