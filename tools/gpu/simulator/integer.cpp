// Instructions on integers, bits and predicates.
#include <algorithm>

#include "decode.h"

namespace sim {
namespace {

using u32 = uint32_t;

template <class T>
constexpr u32 kBits = 8 * sizeof(T);

template <class T>
auto as_unsigned(T value) {
  return std::make_unsigned_t<T>(value);
}

Word low_bits(u32 count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

Handler product(Statement& s) {
  if (s.take("lo")) return lift<Word, Word>([](Word a, Word b) { return a * b; });
  if (s.take("wide")) {
    return on_integers<Same, Same>(s.type(), [](auto a, auto b) { return Word(a) * Word(b); });
  }
  if (!s.take("hi")) throw Unsupported{};
  return on_integers<Same, Same>(s.type(), []<class T>(T a, T b) {
    return T(static_cast<unsigned __int128>(a) * static_cast<unsigned __int128>(b) >> kBits<T>);
  });
}

void add_or_subtract(Statement& s, Emitter& e, Register a, Register b) {
  const bool subtracts = s.opcode.starts_with("sub");
  const Register carry = s.opcode.ends_with('c') ? kCarry : kZero;
  const Type type{Type::kUnsigned, s.type().bits};
  std::optional<Register> carry_out;
  if (s.take("cc")) {
    const auto borrows = [](auto a, auto b, bool c) { return a < b || (a == b && c); };
    const auto carries = []<class T>(T a, T b, bool c) { return T(~a) < b || (T(~a) == b && c); };
    carry_out = e.compute(subtracts ? on_integers<Same, Same, bool>(type, borrows)
                                    : on_integers<Same, Same, bool>(type, carries),
                          a, b, carry);
  }
  e.emit(subtracts ? lift<Word, Word, bool>([](Word a, Word b, bool c) { return a - b - c; })
                   : lift<Word, Word, bool>([](Word a, Word b, bool c) { return a + b + c; }),
         {s[0], a, b, carry});
  if (carry_out) e.emit(copy_handler(), {kCarry, *carry_out});
}

u32 permute_bytes(u32 a, u32 b, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const uint8_t byte = (Word{b} << 32 | a) >> (selectors & 7) * 8;
    result |= u32(selectors & 8 ? (byte >> 7) * 0xFF : byte) << i * 8;
  }
  return result;
}

u32 look_up(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row) {
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

template <class T>
Word extract_field(T value, u32 start, u32 length) {
  if (length == 0) return 0;
  const u32 available = start < kBits<T> ? std::min(length, kBits<T> - start) : 0;
  const bool negative =
      std::is_signed_v<T> && (value >> std::min(start + length - 1, kBits<T> - 1) & 1);
  const Word field = available ? Word(value) >> start & low_bits(available) : 0;
  return negative ? field | ~low_bits(available) : field;
}

template <bool kLeft, bool kClamp>
Handler funnel_shift() {
  return lift<u32, u32, u32>([](u32 low, u32 high, u32 count) {
    count = kClamp ? std::min(count, 32u) : count & 31;
    const Word both = Word{high} << 32 | low;
    return u32(kLeft ? both << count >> 32 : both >> count);
  });
}

template <class T>
u32 highest_significant_bit(T value) {
  if constexpr (std::is_signed_v<T>) value = value < 0 ? ~value : value;
  return std::bit_width(as_unsigned(value)) - 1;
}

Handler bit_handler(Statement& s) {
  const std::string_view op = s.opcode;
  const Type type = s.type();
  if (op == "and") return lift<Word, Word>([](Word a, Word b) { return a & b; });
  if (op == "or") return lift<Word, Word>([](Word a, Word b) { return a | b; });
  if (op == "xor") return lift<Word, Word>([](Word a, Word b) { return a ^ b; });
  if (op == "not") return not_handler();
  if (op == "cnot") return on_integers<Same>(type, [](auto a) { return a == 0; });
  if (op == "shl") return lift<Word, u32>([](Word a, u32 n) { return n < 64 ? a << n : 0; });
  if (op == "shr") {
    return on_integers<Same, u32>(type, []<class T>(T a, u32 n) {
      return T(n < kBits<T> ? a >> n : a >> (kBits<T> - 1) >> 1);
    });
  }
  if (op == "shf") {
    const bool left = s.take("l"), clamp = s.take("clamp");
    if ((!left && !s.take("r")) || (!clamp && !s.take("wrap"))) throw Unsupported{};
    if (left) return clamp ? funnel_shift<true, true>() : funnel_shift<true, false>();
    return clamp ? funnel_shift<false, true>() : funnel_shift<false, false>();
  }
  if (op == "popc")
    return on_integers<Same>(type, [](auto a) { return std::popcount(as_unsigned(a)); });
  if (op == "clz")
    return on_integers<Same>(type, [](auto a) { return std::countl_zero(as_unsigned(a)); });
  if (op == "bfind" && s.take("shiftamt")) {
    return on_integers<Same>(type, []<class T>(T a) {
      const u32 bit = highest_significant_bit(a);
      return bit == ~0u ? bit : kBits<T> - 1 - bit;
    });
  }
  if (op == "bfind")
    return on_integers<Same>(type, [](auto a) { return highest_significant_bit(a); });
  if (op == "brev") {
    return on_integers<Same>(type, []<class T>(T a) {
      Word reversed = 0;
      for (u32 bit = 0; bit < kBits<T>; ++bit) reversed = reversed << 1 | (a >> bit & 1);
      return reversed;
    });
  }
  if (op == "bfe") {
    return on_integers<Same, uint8_t, uint8_t>(
        type, [](auto a, u32 start, u32 length) { return extract_field(a, start, length); });
  }
  if (op == "bfi") {
    return lift<Word, Word, uint8_t, uint8_t>([](Word field, Word base, u32 start, u32 length) {
      if (start >= 64) return base;
      const Word mask = low_bits(length) << start;
      return (base & ~mask) | (field << start & mask);
    });
  }
  if (op == "prmt") return lift<u32, u32, u32>([](auto... v) { return permute_bytes(v...); });
  if (op == "lop3") return lift<u32, u32, u32, u32>([](auto... v) { return look_up(v...); });
  return nullptr;
}

Handler arithmetic_handler(Statement& s) {
  const std::string_view op = s.opcode;
  const Type type = s.type();
  if (op == "add") return lift<Word, Word>([](Word a, Word b) { return a + b; });
  if (op == "sub") return lift<Word, Word>([](Word a, Word b) { return a - b; });
  if (op == "neg") return lift<Word>([](Word a) { return -a; });
  if (op == "mul") return product(s);
  if (op == "mad" && s.take("lo")) {
    return lift<Word, Word, Word>([](Word a, Word b, Word c) { return a * b + c; });
  }
  if (op == "mul24" && s.take("lo")) {
    return on_integers<Same, Same>(
        type, [](auto a, auto b) { return extract_field(a, 0, 24) * extract_field(b, 0, 24); });
  }
  if (op == "abs")
    return on_integers<Same>(type, [](auto a) { return a < 0 ? -Word(a) : Word(a); });
  if (op == "min")
    return on_integers<Same, Same>(type, [](auto a, auto b) { return a < b ? a : b; });
  if (op == "max")
    return on_integers<Same, Same>(type, [](auto a, auto b) { return a < b ? b : a; });
  // Division by zero gives an unspecified value, and neither it nor overflow traps.
  if (op == "div") {
    return on_integers<Same, Same>(type, []<class T>(T a, T b) {
      return b == 0 ? kGarbageWord : std::is_signed_v<T> && b == T(-1) ? -Word(a) : Word(a / b);
    });
  }
  if (op == "rem") {
    return on_integers<Same, Same>(type, []<class T>(T a, T b) {
      return b == 0 ? kGarbageWord : std::is_signed_v<T> && b == T(-1) ? 0 : Word(a % b);
    });
  }
  return nullptr;
}

// Also packs `{a, b}` into one register, and the reverse.
void move(Statement& s, Emitter& e) {
  const auto &targets = s.operand(0).registers, &sources = s.operand(1).registers;
  const u32 width = 8 * s.type().bytes() / std::max(targets.size(), sources.size());
  if (targets.size() > 1) {
    const auto part = lift<Word, u32>([](Word whole, u32 start) { return whole >> start; });
    for (u32 i = 0; i < targets.size(); ++i)
      e.emit(part, {targets[i], s[1], e.constant(i * width)});
  } else if (sources.size() > 1) {
    const auto append = lift<Word, Word, u32>(
        [](Word low, Word high, u32 start) { return (low & low_bits(start)) | high << start; });
    for (u32 i = 1; i < sources.size(); ++i) {
      e.emit(append, {s[0], i == 1 ? sources[0] : s[0], sources[i], e.constant(i * width)});
    }
  } else {
    e.emit(copy_handler(), {s[0], s[1]});
  }
}

}  // namespace

bool decode_integer(Statement& s, Emitter& e) {
  const std::string_view op = s.opcode;
  if (op == "mov") {
    move(s, e);
    return true;
  }
  if (s.types.empty() || (!s.type().is_integer() && s.type().kind != Type::kPredicate))
    return false;
  const bool carries = std::ranges::count(s.modifiers, "cc");
  if (op == "addc" || op == "subc" || (carries && (op == "add" || op == "sub"))) {
    add_or_subtract(s, e, s[1], s[2]);
  } else if (op == "madc" || (op == "mad" && (carries || !std::ranges::count(s.modifiers, "lo")))) {
    add_or_subtract(s, e, e.compute(product(s), s[1], s[2]), s[3]);
  } else {
    Handler handler = arithmetic_handler(s);
    if (!handler) handler = bit_handler(s);
    if (!handler) return false;
    std::array<Register, 6> operands{};
    for (size_t i = 0; i < s.operands.size(); ++i) operands.at(i) = s[i];
    e.emit(handler, operands);
  }
  return true;
}

}  // namespace sim
