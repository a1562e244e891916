// Arithmetic on floats, and conversions. The approximate instructions are as exact as libm here.
#include <cfenv>
#include <limits>

#include "decode.h"
#include "narrow.h"

namespace sim {
namespace {

constexpr Type kFloat32{Type::kFloat, 32};

// Emits the instructions of `body` in the rounding mode that the statement names.
template <class Body>
void in_rounding_mode(Statement& s, Emitter& e, Body body) {
  s.take("rn");
  const int mode = s.take("rz")   ? FE_TOWARDZERO
                   : s.take("rm") ? FE_DOWNWARD
                   : s.take("rp") ? FE_UPWARD
                                  : FE_TONEAREST;
  const auto set_mode = lift<int>([](int mode) { return std::fesetround(mode); });
  if (mode != FE_TONEAREST) e.emit(set_mode, {kSink, e.constant(mode)});
  body();
  if (mode != FE_TONEAREST) e.emit(set_mode, {kSink, e.constant(FE_TONEAREST)});
}

Handler flush_handler(Type type) {
  if (type.kind == Type::kHalf) {
    return lift<uint16_t>([](uint16_t a) { return a & Half::kInfinity ? a : a & 0x8000; });
  }
  if (type.kind == Type::kBFloat) {
    return lift<uint16_t>([](uint16_t a) { return a & BFloat::kInfinity ? a : a & 0x8000; });
  }
  return on_floats<Same>(type, []<class T>(T a) {
    return std::abs(a) < std::numeric_limits<T>::min() ? std::copysign(T{0}, a) : a;
  });
}

Handler narrow_handler(Type type) {
  return type.kind == Type::kHalf ? lift<double>([](double a) { return Half::narrow(a); })
                                  : lift<double>([](double a) { return BFloat::narrow(a); });
}

Handler saturate_handler(Type type) {
  return on_floats<Same>(type, []<class T>(T a) { return a > 0 ? std::min(a, T{1}) : T{0}; });
}

Handler pack_handler() {
  return lift<uint16_t, uint16_t>([](uint32_t low, uint32_t high) { return high << 16 | low; });
}

// Prefers a number to a NaN unless told otherwise, and orders the zeros.
template <bool kLargest, bool kPropagates>
Handler extremum(Type type) {
  return on_floats<Same, Same>(type, [](auto a, auto b) {
    if (a != a || b != b) return (a != a) == kPropagates ? a : b;
    return (a == b ? std::signbit(a) : a < b) == kLargest ? b : a;
  });
}

// The float64 seeds of Newton's iterations read and write only the upper word.
double upper_word(double value) {
  return std::bit_cast<double>(std::bit_cast<Word>(value) >> 32 << 32);
}

Handler operation(Statement& s, Type type, bool flushes) {
  const std::string_view op = s.opcode;
  if (op == "add") return on_floats<Same, Same>(type, [](auto a, auto b) { return a + b; });
  if (op == "sub") return on_floats<Same, Same>(type, [](auto a, auto b) { return a - b; });
  if (op == "mul") return on_floats<Same, Same>(type, [](auto a, auto b) { return a * b; });
  if (op == "fma" || op == "mad") {
    return on_floats<Same, Same, Same>(type, [](auto... v) { return std::fma(v...); });
  }
  if (op == "min")
    return s.take("NaN") ? extremum<false, true>(type) : extremum<false, false>(type);
  if (op == "max") return s.take("NaN") ? extremum<true, true>(type) : extremum<true, false>(type);
  if (op == "neg") return on_floats<Same>(type, [](auto a) { return -a; });
  if (op == "abs") return on_floats<Same>(type, [](auto a) { return std::abs(a); });
  if (op == "copysign") {
    return type.bits == 32
               ? lift<Word, Word>([](Word a, Word b) { return b ^ ((a ^ b) & Word{1} << 31); })
               : lift<Word, Word>([](Word a, Word b) { return b ^ ((a ^ b) & Word{1} << 63); });
  }
  const bool approximate = s.take("approx");
  if (op == "div" && approximate) {
    return lift<float, float>([](float a, float b) {
      return std::abs(b) > 0x1p126f ? a * std::copysign(0.0f, b) : a / b;
    });
  }
  if (op == "div") {
    s.take("full");
    return on_floats<Same, Same>(type, [](auto a, auto b) { return a / b; });
  }
  if (approximate && flushes && s.type().bits == 64) {
    if (op == "rcp") return lift<double>([](double a) { return upper_word(1 / upper_word(a)); });
    if (op == "rsqrt")
      return lift<double>([](double a) { return upper_word(1 / std::sqrt(upper_word(a))); });
  }
  if (op == "rcp") return on_floats<Same>(type, [](auto a) { return 1 / a; });
  if (op == "sqrt") return on_floats<Same>(type, [](auto a) { return std::sqrt(a); });
  if (op == "rsqrt")
    return on_floats<Same>(type, []<class T>(T a) { return T(1 / std::sqrt(double{a})); });
  if (op == "ex2") return on_floats<Same>(type, [](auto a) { return std::exp2(a); });
  if (op == "lg2") return on_floats<Same>(type, [](auto a) { return std::log2(a); });
  if (op == "sin") return on_floats<Same>(type, [](auto a) { return std::sin(a); });
  if (op == "cos") return on_floats<Same>(type, [](auto a) { return std::cos(a); });
  if (op == "tanh") return on_floats<Same>(type, [](auto a) { return std::tanh(a); });
  throw Unsupported{};
}

// The 16-bit types compute in float64, and a pair one half after the other.
void arithmetic(Statement& s, Emitter& e) {
  const Type type = s.type(), working = type.is_narrow() ? kFloat64 : type;
  const bool flushes = s.take("ftz"), saturates = s.take("sat");
  s.take("noftz");
  const Handler handler = operation(s, working, flushes);
  const auto upper_half = lift<uint32_t>([](uint32_t a) { return a >> 16; });
  const auto compute = [&](Register result, bool upper) {
    std::array<Register, 6> operands{result};
    for (size_t i = 1; i < s.operands.size(); ++i) {
      Register source = upper ? e.compute(upper_half, s[i]) : s[i];
      if (flushes) source = flush_subnormal(e, type, source);
      operands.at(i) = type.is_narrow() ? widen(e, type, source) : source;
    }
    e.emit(handler, operands);
    if (saturates) e.emit(saturate_handler(working), {result, result});
    if (type.is_narrow()) e.emit(narrow_handler(type), {result, result});
    if (flushes) e.emit(flush_handler(type), {result, result});
    return result;
  };
  in_rounding_mode(s, e, [&] {
    if (type.pair) {
      e.emit(pack_handler(), {s[0], compute(e.temporary(), false), compute(e.temporary(), true)});
    } else {
      compute(s[0], false);
    }
  });
}

template <class Visitor>
Handler with_integer(Type type, Visitor visit) {
  const bool is_signed = type.kind == Type::kSigned;
  switch (type.bits) {
    case 8:
      return is_signed ? visit(int8_t{}) : visit(uint8_t{});
    case 16:
      return is_signed ? visit(int16_t{}) : visit(uint16_t{});
    case 32:
      return is_signed ? visit(int32_t{}) : visit(uint32_t{});
    default:
      return is_signed ? visit(int64_t{}) : visit(uint64_t{});
  }
}

template <class To>
Handler from_integer(Type from) {
  return with_integer(from,
                      []<class From>(From) { return lift<From>([](From a) { return To(a); }); });
}

template <class To, class From>
To clamp_to(From value) {
  using Limits = std::numeric_limits<To>;
  return value <= From(Limits::min())   ? Limits::min()
         : value >= From(Limits::max()) ? Limits::max()
                                        : To(value);
}

void convert_integer(Statement& s, Emitter& e) {
  const Type to = s.type(0), from = s.type(1);
  if (s.take("sat")) {
    const Handler clamp = with_integer(to, [&]<class To>(To) {
      const auto clamped = [](auto a) { return clamp_to<To, __int128>(a); };
      return from.kind == Type::kSigned ? lift<int64_t>(clamped) : lift<uint64_t>(clamped);
    });
    e.emit(clamp, {s[0], e.compute(from_integer<Word>(from), s[1])});
  } else if (to.bits > from.bits) {
    e.emit(from_integer<Word>(from), {s[0], s[1]});
  } else {
    e.emit(from_integer<Word>(to), {s[0], s[1]});
  }
}

// A NaN becomes 0, or the top bit alone when either type has 64 bits.
Handler to_integer(Type to, Type from, bool from_float64) {
  return with_integer(to, [&]<class To>(To) {
    constexpr To kTopBit = To(Word{1} << (8 * sizeof(To) - 1));
    if (from_float64 || to.bits == 64) {
      return on_floats<Same>(from, [](double a) { return a == a ? clamp_to<To>(a) : kTopBit; });
    }
    return on_floats<Same>(from, [](double a) { return a == a ? clamp_to<To>(a) : To{0}; });
  });
}

Handler to_whole_number(Statement& s, Type type) {
  if (s.take("rni")) return on_floats<Same>(type, [](auto a) { return std::rint(a); });
  if (s.take("rzi")) return on_floats<Same>(type, [](auto a) { return std::trunc(a); });
  if (s.take("rmi")) return on_floats<Same>(type, [](auto a) { return std::floor(a); });
  if (s.take("rpi")) return on_floats<Same>(type, [](auto a) { return std::ceil(a); });
  return nullptr;
}

void convert(Statement& s, Emitter& e) {
  const Type to = s.type(0), from = s.type(1);
  if (to.is_integer() && from.is_integer()) return convert_integer(s, e);
  const bool flushes = s.take("ftz"), saturates = s.take("sat");
  const auto is_float32 = [](Type type) { return type.kind == Type::kFloat && type.bits == 32; };
  const auto convert_one = [&](Register result, Register value) {
    Type type = from;
    if (flushes && is_float32(type)) value = flush_subnormal(e, type, value);
    if (from.is_integer()) {
      type = is_float32(to) ? kFloat32 : kFloat64;
      value =
          e.compute(is_float32(to) ? from_integer<float>(from) : from_integer<double>(from), value);
    } else if (from.is_narrow()) {
      value = widen(e, std::exchange(type, kFloat64), value);
    }
    if (const Handler whole = to_whole_number(s, type)) value = e.compute(whole, value);
    if (to.is_integer()) {
      e.emit(to_integer(to, type, from.bits == 64), {result, value});
      return result;
    }
    if (saturates) value = e.compute(saturate_handler(type), value);
    e.emit(is_float32(to) ? on_floats<Same>(type, [](auto a) { return float(a); })
                          : on_floats<Same>(type, [](auto a) { return double(a); }),
           {result, value});
    if (to.is_narrow()) e.emit(narrow_handler(to), {result, result});
    if (flushes && is_float32(to)) e.emit(flush_handler(to), {result, result});
    return result;
  };
  in_rounding_mode(s, e, [&] {
    if (to.pair) {
      e.emit(pack_handler(),
             {s[0], convert_one(e.temporary(), s[2]), convert_one(e.temporary(), s[1])});
    } else {
      convert_one(s[0], s[1]);
    }
  });
}

}  // namespace

Register flush_subnormal(Emitter& e, Type type, Register value) {
  return e.compute(flush_handler(type), value);
}

Register widen(Emitter& e, Type type, Register value) {
  return e.compute(type.kind == Type::kHalf
                       ? lift<uint16_t>([](uint16_t a) { return Half::widen(a); })
                       : lift<uint16_t>([](uint16_t a) { return BFloat::widen(a); }),
                   value);
}

bool decode_float(Statement& s, Emitter& e) {
  if (s.opcode == "cvt") {
    convert(s, e);
  } else if (!s.types.empty() && s.type().kind >= Type::kFloat) {
    arithmetic(s, e);
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
