// Comparisons and selection.
#include <cmath>

#include "decode.h"

namespace sim {
namespace {

template <class Relation>
Handler on_numbers(Type type, Relation relation) {
  return type.is_integer() ? on_integers<Same, Same>(type, relation)
                           : on_floats<Same, Same>(type, relation);
}

Handler relation(Statement& s, Type type) {
  if (s.take("eq")) return on_numbers(type, [](auto a, auto b) { return a == b; });
  if (s.take("ne")) return on_numbers(type, [](auto a, auto b) { return a < b || a > b; });
  if (s.take("lt") || s.take("lo")) return on_numbers(type, [](auto a, auto b) { return a < b; });
  if (s.take("le") || s.take("ls")) return on_numbers(type, [](auto a, auto b) { return a <= b; });
  if (s.take("gt") || s.take("hi")) return on_numbers(type, [](auto a, auto b) { return a > b; });
  if (s.take("ge") || s.take("hs")) return on_numbers(type, [](auto a, auto b) { return a >= b; });
  const auto on_pair = [&](auto f) { return on_floats<Same, Same>(type, f); };
  if (s.take("equ")) return on_pair([](auto a, auto b) { return !(a < b || a > b); });
  if (s.take("neu")) return on_pair([](auto a, auto b) { return a != b; });
  if (s.take("ltu")) return on_pair([](auto a, auto b) { return !(a >= b); });
  if (s.take("leu")) return on_pair([](auto a, auto b) { return !(a > b); });
  if (s.take("gtu")) return on_pair([](auto a, auto b) { return !(a <= b); });
  if (s.take("geu")) return on_pair([](auto a, auto b) { return !(a < b); });
  if (s.take("num")) return on_pair([](auto a, auto b) { return a == a && b == b; });
  if (s.take("nan")) return on_pair([](auto a, auto b) { return a != a || b != b; });
  throw Unsupported{};
}

Handler connective(Statement& s) {
  if (s.take("and")) return lift<bool, bool>([](bool a, bool b) { return a && b; });
  if (s.take("or")) return lift<bool, bool>([](bool a, bool b) { return a || b; });
  if (s.take("xor")) return lift<bool, bool>([](bool a, bool b) { return a != b; });
  return nullptr;
}

// A second result takes the opposite of the comparison.
void compare(Statement& s, Emitter& e, Type type, const std::vector<Register>& results) {
  if (type.pair) throw Unsupported{};
  const bool flushes = s.take("ftz");
  const auto prepared = [&](Register value) {
    if (flushes) value = flush_subnormal(e, type, value);
    return type.is_narrow() ? widen(e, type, value) : value;
  };
  const Register a = prepared(s[1]), b = prepared(s[2]);
  const Handler holds = relation(s, type.is_narrow() ? kFloat64 : type), join = connective(s);
  if (!join && results.size() == 1) return e.emit(holds, {results[0], a, b});
  Register truth = e.compute(holds, a, b);
  const Register other = join ? e.compute(copy_handler(), s[3]) : kZero;
  for (const Register result : results) {
    e.emit(join ? join : copy_handler(), {result, truth, other});
    truth = e.compute(not_handler(), truth);
  }
}

Word true_value(Type type) {
  switch (type.kind) {
    case Type::kFloat:
      return to_bits(1.0f);
    case Type::kHalf:
      return 0x3C00;
    case Type::kBFloat:
      return 0x3F80;
    default:
      return ~Word{0};
  }
}

Handler property(Statement& s) {
  const auto test = [&](auto f) { return on_floats<Same>(s.type(), f); };
  if (s.take("finite")) return test([](auto a) { return std::isfinite(a); });
  if (s.take("infinite")) return test([](auto a) { return std::isinf(a); });
  if (s.take("number")) return test([](auto a) { return a == a; });
  if (s.take("notanumber")) return test([](auto a) { return a != a; });
  if (s.take("normal")) return test([](auto a) { return std::isnormal(a) || a == 0; });
  if (s.take("subnormal")) return test([](auto a) { return std::fpclassify(a) == FP_SUBNORMAL; });
  throw Unsupported{};
}

}  // namespace

bool decode_comparison(Statement& s, Emitter& e) {
  if (s.opcode == "setp") {
    compare(s, e, s.type(), s.operand(0).registers);
  } else if (s.opcode == "set") {
    const Register truth = e.temporary();
    compare(s, e, s.type(1), {truth});
    e.emit(select_handler(), {s[0], e.constant(true_value(s.type())), kZero, truth});
  } else if (s.opcode == "selp") {
    e.emit(select_handler(), {s[0], s[1], s[2], s[3]});
  } else if (s.opcode == "slct") {
    const Handler at_least = on_numbers(s.type(1), [](auto a, auto b) { return a >= b; });
    e.emit(select_handler(), {s[0], s[1], s[2], e.compute(at_least, s[3], kZero)});
  } else if (s.opcode == "testp") {
    e.emit(property(s), {s[0], s[1]});
  } else {
    return false;
  }
  return true;
}

}  // namespace sim
