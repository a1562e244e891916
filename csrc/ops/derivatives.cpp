// The gradient of each functor with respect to each operand, in terms of the incoming gradient g,
// the operands x, y and z, and the result out. A functor that is not listed has no gradient.
//
// Complex operands and results reach a rule conjugated. For a holomorphic function that turns the
// real formula into the complex one.
#include <array>
#include <cctype>
#include <numbers>
#include <string_view>

#include "ops/copy.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/tape.h"

namespace pd {
namespace {

using namespace fn;
using std::numbers::inv_sqrtpi, std::numbers::ln10, std::numbers::ln2, std::numbers::sqrt2;
using Arg = const Tensor&;

constexpr std::string_view kSavable[] = {"x", "y", "z", "out"};

struct Partial {
  Tensor (*evaluate)(Arg g, Arg x, Arg y, Arg z, Arg out) = nullptr;
  std::string_view text;

  // Only what the formula names is kept for the backward pass.
  bool mentions(std::string_view name) const {
    const auto in_word = [&](size_t i) {
      return i < text.size() && (std::isalnum(text[i]) || text[i] == '_');
    };
    for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
      if (!in_word(at - 1) && !in_word(at + name.size())) return true;
    }
    return false;
  }
};

struct Derivative {
  Functor functor;
  Partial partials[kMaxArity];
};

#define PD_UNUSED [[maybe_unused]] Arg
#define D(...)                                                                  \
  Partial {                                                                     \
    [](Arg g, PD_UNUSED x, PD_UNUSED y, PD_UNUSED z, PD_UNUSED out) -> Tensor { \
      return __VA_ARGS__;                                                       \
    },                                                                          \
        #__VA_ARGS__                                                            \
  }

Tensor only(Arg mask, Arg g) { return fn::where(mask, g, 0); }
Tensor only_between(const Operand& low, Arg x, const Operand& high, Arg g) {
  return only(logical_and(greater_than(x, low), less_than(x, high)), g);
}
Tensor nonzero_or_one(Arg x) { return fn::where(equal(x, 0), 1, x); }
Tensor times_i(Arg x) { return x * Operand::complex(0, 1); }

// A tie shares the gradient equally.
Tensor share_if_greater(Arg g, Arg x, Arg y) {
  return fn::where(equal(x, y), g * 0.5, only(logical_not(less_than(x, y)), g));
}

// e^x / (e^x + e^y). Equal infinities have no difference, and share equally.
Tensor softmax_share(Arg x, Arg y) {
  return sigmoid(fn::where(logical_and(equal(x, y), fn::isinf(x)), 0, x - y));
}

Tensor power_by_base(Arg g, Arg x, Arg y) {
  if (y.is_literal() && !is_complex(y.dtype())) {
    const double exponent = item<double>(y);
    return exponent == 0 ? zeros_like(g) : g * exponent * fn::pow(x, exponent - 1);
  }
  return g * y * fn::pow(x, nonzero_or_one(y) - 1);
}

// With shape 1 the power of x is absent, also where x is zero.
Tensor gamma_density(Arg shape, Arg x) {
  const Tensor base = fn::where(equal(shape, 1), 1, x);
  return fn::exp((shape - 1) * fn::log(base) - x - fn::lgamma(shape));
}

Tensor gelu_curvature(Arg x) {
  return fn::exp(square(x) * -0.5) * (2 - square(x)) * (inv_sqrtpi / sqrt2);
}

Tensor gelu_tanh_curvature(Arg x) {
  constexpr double kScale = 2 * sqrt2 * inv_sqrtpi, kCubic = 0.044715;
  const Tensor gate = sigmoid(x * (1 + square(x) * kCubic) * kScale);
  const Tensor rate = (1 + square(x) * (3 * kCubic)) * kScale;
  const Tensor bend = x * (6 * kCubic * kScale) + square(rate) * (1 - gate * 2);
  return sigmoid_grad(gate, rate * 2 + x * bend);
}

Tensor mish_curvature(Arg x) {
  const Tensor gate = fn::tanh(softplus(x)), rate = sigmoid(x);
  return tanh_grad(gate, rate * (2 + x * (1 - rate * (1 + gate * 2))));
}

// clang-format off
const Derivative kDerivatives[] = {
    {Functor::negative, {D(-g)}},
    {Functor::abs, {D(is_complex(x.dtype()) ? g * conj(x) / nonzero_or_one(fn::abs(x)) : g * sign(x))}},
    {Functor::sign, {D(zeros_like(g))}},
    {Functor::square, {D(g * x * 2)}},
    {Functor::cube, {D(g * square(x) * 3)}},
    {Functor::reciprocal, {D(-g * square(out))}},
    {Functor::sqrt, {D(g * 0.5 / out)}},
    {Functor::rsqrt, {D(g * -0.5 * square(out) * out)}},
    {Functor::exp, {D(g * out)}},
    {Functor::expm1, {D(multiply_add(g, out, g))}},
    {Functor::log, {D(g / x)}},
    {Functor::log2, {D(g / (x * ln2))}},
    {Functor::log10, {D(g / (x * ln10))}},
    {Functor::log1p, {D(g / (x + 1))}},
    {Functor::sin, {D(g * fn::cos(x))}},
    {Functor::cos, {D(-g * fn::sin(x))}},
    {Functor::tan, {D(g * (1 + square(out)))}},
    {Functor::asin, {D(g * rsqrt(1 - square(x)))}},
    {Functor::acos, {D(-g * rsqrt(1 - square(x)))}},
    {Functor::atan, {D(g / (1 + square(x)))}},
    {Functor::sinh, {D(g * fn::cosh(x))}},
    {Functor::cosh, {D(g * fn::sinh(x))}},
    {Functor::tanh, {D(tanh_grad(out, g))}},
    {Functor::asinh, {D(g * rsqrt(square(x) + 1))}},
    {Functor::acosh, {D(g * rsqrt(x - 1) * rsqrt(x + 1))}},
    {Functor::atanh, {D(g / (1 - square(x)))}},
    {Functor::erf, {D(g * fn::exp(-square(x)) * (2 * inv_sqrtpi))}},
    {Functor::lgamma, {D(g * digamma(x))}},
    {Functor::digamma, {D(g * polygamma(x, 1))}},
    {Functor::polygamma, {D(g * polygamma(x, y + 1))}},
    {Functor::erfinv, {D(g * fn::exp(square(out)) / (2 * inv_sqrtpi))}},
    {Functor::logit, {D(g / (x * (1 - x)))}},
    {Functor::sinc_derivative, {D(g * sinc_derivative(x, y + 1))}},
    {Functor::bessel_i, {D(g * (bessel_i(x, y - 1) + bessel_i(x, y + 1)) * 0.5)}},
    {Functor::scaled_bessel_i, {D(g * ((scaled_bessel_i(x, y - 1) + scaled_bessel_i(x, y + 1)) * 0.5 - sign(x) * out))}},
    {Functor::gammainc, {{}, D(g * gamma_density(x, y))}},
    {Functor::gammaincc, {{}, D(-g * gamma_density(x, y))}},

    {Functor::floor, {D(zeros_like(g))}},
    {Functor::ceil, {D(zeros_like(g))}},
    {Functor::trunc, {D(zeros_like(g))}},
    {Functor::round, {D(zeros_like(g))}},

    {Functor::conj, {D(conj(g))}},
    {Functor::real, {D(g)}},
    {Functor::imag, {D(times_i(g))}},
    {Functor::angle, {D(only(not_equal(x, 0), times_i(g) / nonzero_or_one(x)))}},

    {Functor::add, {D(g), D(g)}},
    {Functor::subtract, {D(g), D(-g)}},
    {Functor::multiply, {D(g * y), D(g * x)}},
    {Functor::divide, {D(g / y), D(-g * (x / y) / y)}},
    {Functor::remainder, {D(g), D(-g * floor_divide(x, y))}},
    {Functor::pow, {D(power_by_base(g, x, y)), D(g * out * fn::log(cast(nonzero_or_one(x), g.dtype())))}},
    {Functor::maximum, {D(share_if_greater(g, x, y)), D(share_if_greater(g, y, x))}},
    {Functor::minimum, {D(share_if_greater(g, y, x)), D(share_if_greater(g, x, y))}},
    {Functor::fmax, {D(only(equal(out, x), g)), D(only(not_equal(out, x), g))}},
    {Functor::fmin, {D(only(equal(out, x), g)), D(only(not_equal(out, x), g))}},
    {Functor::atan2, {D(g * y / (square(x) + square(y))), D(-g * x / (square(x) + square(y)))}},
    {Functor::hypot, {D(g * x / nonzero_or_one(out)), D(g * y / nonzero_or_one(out))}},
    {Functor::copysign, {D(g * sign(x) * sign(out)), D(zeros_like(g))}},
    {Functor::logaddexp, {D(g * softmax_share(x, y)), D(g * softmax_share(y, x))}},
    {Functor::heaviside, {D(zeros_like(g)), D(only(equal(x, 0), g))}},
    {Functor::multiply_add, {D(g * y), D(g * x), D(g)}},
    {Functor::clip, {D(only(equal(out, x), g)),
                     D(only(logical_and(less_than(x, y), less_equal(y, z)), g)),
                     D(only(greater_than(maximum(x, y), z), g))}},
    {Functor::where, {{}, D(fn::where(x, g, 0)), D(fn::where(x, 0, g))}},

    {Functor::relu, {D(relu_grad(out, g))}},
    {Functor::relu_grad, {D(zeros_like(g)), D(relu_grad(x, g))}},
    {Functor::relu6, {D(relu6_grad(out, g))}},
    {Functor::relu6_grad, {D(zeros_like(g)), D(relu6_grad(x, g))}},
    {Functor::leaky_relu, {D(leaky_relu_grad(x, g, y)), D(g * minimum(x, 0))}},
    {Functor::leaky_relu_grad, {D(zeros_like(g)), D(leaky_relu_grad(x, g, z)), D(only(less_than(x, 0), g * y))}},
    {Functor::prelu, {D(fn::where(greater_than(x, 0), g, g * y)), D(g * minimum(x, 0))}},
    {Functor::hardtanh, {D(only_between(y, x, z, g)), D(only(less_equal(x, y), g)), D(only(greater_equal(x, z), g))}},
    {Functor::hardsigmoid, {D(only_between(0, out, 1, g * y)), D(only_between(0, out, 1, g * x)), D(only_between(0, out, 1, g))}},
    {Functor::elu, {D(elu_grad(x, g, y)), D(g * fn::expm1(minimum(x, 0)))}},
    {Functor::elu_grad, {D(only(less_equal(x, 0), g * out)), D(elu_grad(x, g, z)), D(only(less_equal(x, 0), elu_grad(x, g, y)))}},
    {Functor::mish, {D(mish_grad(x, g))}},
    {Functor::mish_grad, {D(g * y * mish_curvature(x)), D(mish_grad(x, g))}},
    {Functor::sigmoid, {D(sigmoid_grad(out, g))}},
    {Functor::sigmoid_grad, {D(g * y * (1 - x * 2)), D(sigmoid_grad(x, g))}},
    {Functor::tanh_grad, {D(g * y * x * -2), D(tanh_grad(x, g))}},
    {Functor::softplus, {D(g * sigmoid(x))}},
    {Functor::silu, {D(silu_grad(x, g))}},
    {Functor::silu_grad, {D(sigmoid_grad(sigmoid(x), g * y * (2 - x * fn::tanh(x * 0.5)))), D(silu_grad(x, g))}},
    {Functor::gelu, {D(gelu_grad(x, g))}},
    {Functor::gelu_grad, {D(g * y * gelu_curvature(x)), D(gelu_grad(x, g))}},
    {Functor::gelu_tanh, {D(gelu_tanh_grad(x, g))}},
    {Functor::gelu_tanh_grad, {D(g * y * gelu_tanh_curvature(x)), D(gelu_tanh_grad(x, g))}},
    {Functor::hardswish, {D(hardswish_grad(x, g))}},
    {Functor::hardswish_gated, {D(hardswish_grad(x, g))}},
    {Functor::hardswish_grad, {D(only(less_than(fn::abs(x), 3), g * y / 3)), D(hardswish_grad(x, g))}},
};
// clang-format on

const Derivative* find_derivative(Functor functor) {
  static const auto by_functor = [] {
    std::array<const Derivative*, kFunctorCount> table{};
    for (const Derivative& entry : kDerivatives) table[static_cast<int>(entry.functor)] = &entry;
    return table;
  }();
  return by_functor[static_cast<int>(functor)];
}

Tensors evaluate(const Derivative& derivative, const GradContext& context) {
  Tensors at = context.saved;
  at.resize(std::size(kSavable));
  for (Tensor& value : at) {
    if (value && is_complex(value.dtype())) value = conj(value);
  }
  Tensors grads(context.needs.size());
  for (size_t i = 0; i < grads.size(); ++i) {
    const auto partial = derivative.partials[i].evaluate;
    if (context.needs[i] && partial) grads[i] = partial(context.grad(), at[0], at[1], at[2], at[3]);
  }
  return grads;
}

}  // namespace

void record_map(Functor functor, TensorSpan operands, const Tensor& result) {
  const Derivative* derivative = find_derivative(functor);
  if (!derivative) return;
  Tensors saved;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!requires_grad(operands[i])) continue;
    for (size_t slot = 0; slot < std::size(kSavable); ++slot) {
      if (!derivative->partials[i].mentions(kSavable[slot])) continue;
      saved.resize(std::max(saved.size(), slot + 1));
      saved[slot] = slot < kMaxArity ? operands[slot] : result;
    }
  }
  record(kFunctors[static_cast<int>(functor)].name, operands, {result}, saved,
         [derivative](const GradContext& context) { return evaluate(*derivative, context); });
}

}  // namespace pd
