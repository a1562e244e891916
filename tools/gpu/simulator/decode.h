// Turns one PTX statement into instructions. Modifiers such as .ftz, and the rarer operations,
// become several instructions, so that each handler does one plain thing.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "kernel.h"

namespace sim {

enum class Space { kGeneric, kGlobal, kShared, kLocal, kParameter };

struct Type {
  enum Kind { kPredicate, kUnsigned, kSigned, kFloat, kHalf, kBFloat };

  Kind kind;
  int bits;
  bool pair = false;  // Two 16-bit floats in one register.

  bool is_integer() const { return kind == kUnsigned || kind == kSigned; }
  bool is_narrow() const { return kind == kHalf || kind == kBFloat; }
  int bytes() const { return bits / 8 * (pair ? 2 : 1); }
};

constexpr Type kFloat64{Type::kFloat, 64};

std::optional<Type> parse_type(std::string_view name);

struct Operand {
  std::vector<Register> registers;  // Several for `{a, b}` and `a|b`.
  int64_t offset = 0;               // In `[a + offset]`.
  std::optional<Space> space;       // Where it names a variable.
};

// Thrown for a statement that is not simulated.
struct Unsupported {};

struct Statement {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;  // Those that no decoder has taken yet.
  std::vector<Type> types;
  std::vector<Operand> operands;

  bool take(std::string_view modifier) { return std::erase(modifiers, modifier); }
  Type type(size_t index = 0) const {
    return index < types.size() ? types[index] : throw Unsupported{};
  }
  const Operand& operand(size_t index) const {
    return index < operands.size() ? operands[index] : throw Unsupported{};
  }
  Register operator[](size_t index) const { return operand(index).registers.at(0); }
};

class Emitter {
 public:
  explicit Emitter(Kernel& kernel) : kernel_(kernel) {
    kernel.registers.assign(kFirstFree, kGarbageWord);
    kernel.registers[kZero] = 0;
  }

  void begin_statement(uint32_t line) {
    line_ = line;
    temporaries_ = kFirstTemporary;
  }

  void emit(Handler handler, std::array<Register, 6> operands, int64_t offset = 0) {
    if (offset != int32_t(offset)) throw Unsupported{};
    kernel_.code.push_back({handler, operands, int32_t(offset), line_});
  }

  // Emits an instruction whose result lives until the end of the statement.
  Register compute(Handler handler, Register a, Register b = kZero, Register c = kZero) {
    const Register result = temporary();
    emit(handler, {result, a, b, c});
    return result;
  }

  Register temporary() { return temporaries_ < kFirstFree ? temporaries_++ : throw Unsupported{}; }

  Register reserve(uint32_t count) {
    kernel_.registers.resize(kernel_.registers.size() + count, kGarbageWord);
    return kernel_.registers.size() - count;
  }

  Register constant(uint64_t bits) {
    const auto [entry, fresh] = constants_.try_emplace(bits, kernel_.registers.size());
    if (fresh) kernel_.registers.push_back(bits);
    return entry->second;
  }

 private:
  Kernel& kernel_;
  std::unordered_map<uint64_t, Register> constants_;
  Register temporaries_ = kFirstTemporary;
  uint32_t line_ = 0;
};

template <class Function, class Indices, class... Sources>
struct Lifted;

template <class Function, size_t... kIndex, class... Sources>
struct Lifted<Function, std::index_sequence<kIndex...>, Sources...> {
  static const Instruction* run(const Instruction* in, uint64_t* registers, Thread& thread) {
    registers[in->operands[0]] =
        to_bits(Function{}(from_bits<Sources>(registers[in->operands[kIndex + 1]])...));
    return proceed(in, registers, thread);
  }
};

// The handler that applies a lambda to sources of the given types.
template <class... Sources, class Function>
Handler lift(Function) {
  return Lifted<Function, std::index_sequence_for<Sources...>, Sources...>::run;
}

// Stands for the statement's type among the sources of `on_integers` and `on_floats`.
struct Same;

template <class T, class... Sources, class Function>
Handler lift_as(Function function) {
  return lift<std::conditional_t<std::is_same_v<Sources, Same>, T, Sources>...>(function);
}

template <class... Sources, class Function>
Handler on_integers(Type type, Function f) {
  if (!type.is_integer()) throw Unsupported{};
  const bool is_signed = type.kind == Type::kSigned;
  switch (type.bits) {
    case 16:
      return is_signed ? lift_as<int16_t, Sources...>(f) : lift_as<uint16_t, Sources...>(f);
    case 32:
      return is_signed ? lift_as<int32_t, Sources...>(f) : lift_as<uint32_t, Sources...>(f);
    case 64:
      return is_signed ? lift_as<int64_t, Sources...>(f) : lift_as<uint64_t, Sources...>(f);
    default:
      throw Unsupported{};
  }
}

template <class... Sources, class Function>
Handler on_floats(Type type, Function f) {
  if (type.kind != Type::kFloat) throw Unsupported{};
  return type.bits == 32 ? lift_as<float, Sources...>(f) : lift_as<double, Sources...>(f);
}

// For operations whose low bits depend only on the low bits of their sources.
using Word = uint64_t;

inline Handler copy_handler() {
  return lift<Word>([](Word a) { return a; });
}
inline Handler not_handler() {
  return lift<Word>([](Word a) { return ~a; });
}
inline Handler select_handler() {
  return lift<Word, Word, bool>([](Word a, Word b, bool first) { return first ? a : b; });
}

// Each returns false when the opcode is not one of its own.
bool decode_integer(Statement&, Emitter&);
bool decode_float(Statement&, Emitter&);
bool decode_comparison(Statement&, Emitter&);
bool decode_access(Statement&, Emitter&);
bool decode_collective(Statement&, Emitter&);

// The steps around an operation on floats.
Register flush_subnormal(Emitter&, Type, Register);
Register widen(Emitter&, Type, Register);  // A 16-bit float, to float64.

}  // namespace sim
