// Loads, stores and atomics, each checked for bounds, owner and alignment.

#include "api.h"
#include "decode.h"

namespace sim {
namespace {

// Generic addresses of the spaces other than the global one lie above all real addresses.
constexpr int kWindowShift = 56;

constexpr Word window(Space space) {
  return space == Space::kGlobal ? 0 : Word(space) << kWindowShift;
}

[[noreturn, gnu::noinline]] void fault(const Instruction* in, CUresult status, Word address,
                                       Word size, const char* problem) {
  char reason[128];
  std::snprintf(reason, sizeof reason, "%d bytes at %#llx %s", int(size),
                static_cast<unsigned long long>(address), problem);
  throw Fault{in, status, reason};
}

[[gnu::noinline]] std::byte* first_touch(const Instruction* in, Block& block, Word address,
                                         Word size) {
  try {
    std::byte* bytes = resolve(block.launch.device, address, size);
    block.touched.push_back(*find_allocation(address));
    return bytes;
  } catch (const Error<CUresult>& error) {
    throw Fault{in, error.status, error.reason};
  }
}

template <Space kSpace, bool kWrites>
std::byte* locate(const Instruction* in, Thread& thread, Word address, Word size) {
  Block& block = *thread.block;
  const auto within = [&](const std::vector<std::byte>& memory, Word offset, const char* problem) {
    if (offset >= memory.size() || size > memory.size() - offset) {
      fault(in, CUDA_ERROR_ILLEGAL_ADDRESS, offset, size, problem);
    }
    return const_cast<std::byte*>(memory.data()) + offset;
  };
  if constexpr (kSpace == Space::kShared) {
    return within(block.shared, uint32_t(address), "lie outside shared memory");
  } else if constexpr (kSpace == Space::kLocal) {
    return within(thread.local, address, "lie outside local memory");
  } else if constexpr (kSpace == Space::kParameter) {
    if (kWrites) fault(in, CUDA_ERROR_ILLEGAL_ADDRESS, address, size, "are read-only parameters");
    return within(block.launch.arguments, address, "lie outside the parameters");
  } else if constexpr (kSpace == Space::kGlobal) {
    for (const Allocation& allocation : block.touched) {
      if (allocation.holds(address, size)) return allocation.at(address);
    }
    return first_touch(in, block, address, size);
  } else {
    const Word offset = address & ((Word{1} << kWindowShift) - 1);
    switch (Space(address >> kWindowShift)) {
      case Space::kShared:
        return locate<Space::kShared, kWrites>(in, thread, offset, size);
      case Space::kLocal:
        return locate<Space::kLocal, kWrites>(in, thread, offset, size);
      case Space::kParameter:
        return locate<Space::kParameter, kWrites>(in, thread, offset, size);
      default:
        return locate<Space::kGlobal, kWrites>(in, thread, address, size);
    }
  }
}

// The operands are the address, the number of elements (not a register), and the elements.
template <Space kSpace, bool kWrites, class T>
const Instruction* transfer(const Instruction* in, uint64_t* registers, Thread& thread) {
  const Word address = registers[in->operands[0]] + in->offset;
  const Word count = in->operands[1], size = count * sizeof(T);
  if (address & (size - 1))
    fault(in, CUDA_ERROR_MISALIGNED_ADDRESS, address, size, "are misaligned");
  using Element [[gnu::may_alias]] = T;
  auto* elements = reinterpret_cast<Element*>(locate<kSpace, kWrites>(in, thread, address, size));
  Word i = 0;
  do {
    if constexpr (kWrites)
      elements[i] = T(registers[in->operands[2 + i]]);
    else
      registers[in->operands[2 + i]] = Word(elements[i]);
  } while (++i < count);
  return proceed(in, registers, thread);
}

template <bool kWrites, class T>
Handler transfer_handler(Space space) {
  switch (space) {
    case Space::kGlobal:
      return transfer<Space::kGlobal, kWrites, T>;
    case Space::kShared:
      return transfer<Space::kShared, kWrites, T>;
    case Space::kLocal:
      return transfer<Space::kLocal, kWrites, T>;
    case Space::kParameter:
      return transfer<Space::kParameter, kWrites, T>;
    default:
      return transfer<Space::kGeneric, kWrites, T>;
  }
}

template <bool kWrites>
Handler transfer_handler(Space space, Type type) {
  if (!kWrites && type.kind == Type::kSigned) {
    if (type.bits == 8) return transfer_handler<false, int8_t>(space);
    if (type.bits == 16) return transfer_handler<false, int16_t>(space);
    if (type.bits == 32) return transfer_handler<false, int32_t>(space);
  }
  switch (type.bytes()) {
    case 1:
      return transfer_handler<kWrites, uint8_t>(space);
    case 2:
      return transfer_handler<kWrites, uint16_t>(space);
    case 4:
      return transfer_handler<kWrites, uint32_t>(space);
    case 8:
      return transfer_handler<kWrites, uint64_t>(space);
    default:
      throw Unsupported{};
  }
}

template <bool kWrites>
void emit_transfer(Emitter& e, Space space, Type type, const Operand& address,
                   const std::vector<Register>& elements) {
  // The parameters of a function, as opposed to a kernel, are in local memory.
  if (space == Space::kParameter && address.space == Space::kLocal) space = Space::kLocal;
  int64_t offset = address.offset;
  Register base = address.registers.at(0);
  if (offset != int32_t(offset)) {
    base = e.compute(lift<Word, Word>([](Word a, Word b) { return a + b; }), base,
                     e.constant(std::exchange(offset, 0)));
  }
  std::array<Register, 6> operands{base, Register(elements.size())};
  for (size_t i = 0; i < elements.size(); ++i) operands.at(2 + i) = elements[i];
  e.emit(transfer_handler<kWrites>(space == Space::kGeneric ? address.space.value_or(space) : space,
                                   type),
         operands, offset);
}

Space take_space(Statement& s) {
  if (s.take("global") || s.take("const")) return Space::kGlobal;
  if (s.take("shared") || s.take("shared::cta")) return Space::kShared;
  if (s.take("local")) return Space::kLocal;
  if (s.take("param") || s.take("param::entry") || s.take("param::func")) return Space::kParameter;
  return Space::kGeneric;
}

// With no caches and one thread at a time, these change nothing.
void take_hints(Statement& s) {
  for (const char* hint : {"nc", "ca",   "cg",       "cs",      "lu",      "cv",      "wb",
                           "wt", "weak", "volatile", "relaxed", "acquire", "release", "acq_rel",
                           "sc", "cta",  "gl",       "gpu",     "sys",     "v2",      "v4"}) {
    s.take(hint);
  }
}

Register updated_value(Statement& s, Emitter& e, Space space, Register old, size_t first) {
  if (s.take("exch")) return s[first];
  if (s.take("cas")) {
    const auto swap = [](auto old, auto expected, auto fresh) {
      return old == expected ? fresh : old;
    };
    return e.compute(on_integers<Same, Same, Same>(s.type(), swap), old, s[first], s[first + 1]);
  }
  if (s.take("inc")) {
    return e.compute(
        lift<uint32_t, uint32_t>([](uint32_t a, uint32_t top) { return a >= top ? 0 : a + 1; }),
        old, s[first]);
  }
  if (s.take("dec")) {
    return e.compute(lift<uint32_t, uint32_t>(
                         [](uint32_t a, uint32_t top) { return a == 0 || a > top ? top : a - 1; }),
                     old, s[first]);
  }
  for (const char* opcode : {"add", "min", "max", "and", "or", "xor"}) {
    if (!s.take(opcode)) continue;
    const Register fresh = e.temporary();
    Statement update{opcode, {}, {s.type()}, {{{fresh}}, {{old}}, s.operand(first)}};
    // The hardware's float32 sum in global memory flushes subnormal numbers.
    if (!s.take("noftz") && s.type().kind == Type::kFloat && s.type().bits == 32 &&
        space != Space::kShared) {
      update.modifiers = {"ftz"};
    }
    if (decode_integer(update, e) || decode_float(update, e)) return fresh;
  }
  throw Unsupported{};
}

// No thread is interrupted between the load and the store.
void atomic(Statement& s, Emitter& e, Space space) {
  const size_t address = s.opcode == "atom" ? 1 : 0;
  if (s.operand(address + 1).registers.size() != 1) throw Unsupported{};
  const Register old = e.temporary();
  emit_transfer<false>(e, space, s.type(), s.operand(address), {old});
  emit_transfer<true>(e, space, s.type(), s.operand(address),
                      {updated_value(s, e, space, old, address + 1)});
  if (address) e.emit(copy_handler(), {s[0], old});
}

}  // namespace

bool decode_access(Statement& s, Emitter& e) {
  const std::string_view op = s.opcode;
  if (op == "ld" || op == "ldu") {
    emit_transfer<false>(e, take_space(s), s.type(), s.operand(1), s.operand(0).registers);
  } else if (op == "st") {
    emit_transfer<true>(e, take_space(s), s.type(), s.operand(0), s.operand(1).registers);
  } else if (op == "atom" || op == "red") {
    atomic(s, e, take_space(s));
  } else if (op == "cvta") {
    const Space space = take_space(s);
    const auto add = lift<Word, Word>([](Word a, Word b) { return a + b; });
    e.emit(add, {s[0], s[1], e.constant(s.take("to") ? -window(space) : window(space))});
  } else if (op == "isspacep") {
    const auto is_in =
        lift<Word, Word>([](Word a, Word base) { return (a ^ base) >> kWindowShift == 0; });
    e.emit(is_in, {s[0], s[1], e.constant(window(take_space(s)))});
  } else if (op != "membar" && op != "fence") {
    return false;
  }
  take_hints(s);
  return true;
}

}  // namespace sim
