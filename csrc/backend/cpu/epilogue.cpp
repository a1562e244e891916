#include "backend/cpu/epilogue.h"

#include "backend/cpu/convert.h"

namespace pd::cpu {
namespace {

constexpr int64_t kPiece = kPieceBytes / sizeof(float);

// The source that names the value after some links.
int value_after(int links) { return links ? ~(links - 1) : 0; }

bool reads(std::span<const Link> links, int source) {
  return std::ranges::any_of(links, [&](const Link& link) {
    return std::count(link.sources, link.sources + link.arity(), source) > 0;
  });
}

float number_in(const Tensor& x) {
  float number;
  converter(x.dtype(), DType::Float32)(x.bytes(), 0, reinterpret_cast<std::byte*>(&number), 0, 1);
  return number;
}

// Calls visit(first offset, count, stride) on runs of rows that are evenly spaced.
template <class Visit>
void for_each_even_run(std::span<const int64_t> rows, int64_t length, Visit visit) {
  for (size_t first = 0, end; first < rows.size(); first = end) {
    const int64_t stride = first + 1 < rows.size() ? rows[first + 1] - rows[first] : length;
    for (end = first + 1; end < rows.size() && rows[end] - rows[end - 1] == stride;) ++end;
    visit(rows[first], end - first, stride);
  }
}

}  // namespace

Finisher::Prefix Finisher::prefix_of(const Epilogue& epilogue) {
  Prefix prefix;
  const std::span<const Link> chain = epilogue.chain;
  // A link can be done in place if it is the only one that reads the value before it.
  const auto is_next = [&](Functor functor) {
    const int next = prefix.links, value = value_after(next);
    return next < std::ssize(chain) && chain[next].functor == functor &&
           reads(chain.subspan(next, 1), value) && !reads(chain.subspan(next + 1), value);
  };
  // The operand of that rank which the next link combines with the value, if it is such a link.
  const auto take = [&](Functor functor, int ndim) -> const Tensor* {
    if (!is_next(functor)) return nullptr;
    const int other = std::max(chain[prefix.links].sources[0], chain[prefix.links].sources[1]);
    if (other <= 0 || epilogue.operands[other].ndim() != ndim) return nullptr;
    ++prefix.links;
    return &epilogue.operands[other];
  };
  // Either half may be absent: x * 1 and x + -0 are x.
  const auto take_affine = [&] {
    const Tensor *gain = take(Functor::multiply, 0), *offset = take(Functor::add, 0);
    return simd::Affine{gain || offset, gain ? number_in(*gain) : 1,
                        offset ? number_in(*offset) : -0.f};
  };
  if (const Tensor* bias = take(Functor::add, 1)) prefix.bias = bias->data<float>();
  if (const Tensor* addend = take(Functor::add, 2)) prefix.addend = addend->data<float>();
  prefix.before = take_affine();
  if (is_next(Functor::relu)) prefix.rectifier = simd::Rectifier::Relu;
  if (is_next(Functor::relu6)) prefix.rectifier = simd::Rectifier::Relu6;
  if (is_next(Functor::hardswish)) prefix.rectifier = simd::Rectifier::Hardswish;
  if (is_next(Functor::hardswish_gated)) prefix.rectifier = simd::Rectifier::HardswishGated;
  if (is_next(Functor::relu_grad) || is_next(Functor::relu6_grad)) {
    const Link& link = chain[prefix.links];
    if (link.sources[0] > 0 && epilogue.operands[link.sources[0]].ndim() == 2) {
      prefix.gate = epilogue.operands[link.sources[0]].data<float>();
      prefix.rectifier = link.functor == Functor::relu_grad ? simd::Rectifier::ReluGrad
                                                            : simd::Rectifier::Relu6Grad;
    }
  }
  prefix.links += prefix.rectifier != simd::Rectifier::None;
  prefix.after = take_affine();
  return prefix;
}

Finisher::Finisher(const Epilogue& epilogue, const float* result, int64_t channels)
    : epilogue_(epilogue),
      result_(result),
      channels_(channels),
      prefix_(prefix_of(epilogue)),
      rest_(epilogue.chain, DType::Float32, prefix_.links) {
  const auto rest = std::span<const Link>(epilogue.chain).subspan(prefix_.links);
  for (size_t i = 1; i < epilogue.operands.size(); ++i) {
    const Tensor& operand = epilogue.operands[i];
    reads_channels_ |= operand.ndim() == 1 && reads(rest, i);
    if (operand.ndim() == 0 && has_rest()) scalars_.resize(i * kPiece, number_in(operand));
  }
}

simd::Finish Finisher::start_at(const float* to) const {
  const int64_t offset = offset_of(to);
  simd::Finish start{.addend = prefix_.addend ? prefix_.addend + offset : nullptr,
                     .rectifier = prefix_.rectifier,
                     .gate = prefix_.gate ? prefix_.gate + offset : nullptr,
                     .before = prefix_.before,
                     .after = prefix_.after};
  if (prefix_.bias) start.bias = prefix_.bias + offset % channels_;
  if (!epilogue_.mean) return start;
  const int64_t channel = offset % channels_;
  start.mean = epilogue_.mean.data<float>() + channel;
  start.scale = epilogue_.scale.data<float>() + channel;
  start.shift = epilogue_.shift.data<float>() + channel;
  return start;
}

void Finisher::finish(const float* from, float* to, int64_t rows, int64_t stride,
                      int64_t length) const {
  if (epilogue_.mean || prefix_.links) {
    PD_SIMD(finish_rows)(start_at(to), from, to, rows, stride, length);
  }
  finish_rest(to, rows, stride, length);
}

void Finisher::finish(float* data, std::span<const int64_t> rows, int64_t length) const {
  for_each_even_run(rows, length, [&](int64_t start, int64_t count, int64_t stride) {
    finish(data + start, data + start, count, stride, length);
  });
}

void Finisher::finish_rest(float* to, int64_t rows, int64_t stride, int64_t length) const {
  if (!has_rest()) return;
  if (stride == length && !reads_channels_) return run_chain(to, 0, rows * length);
  const int64_t channel = offset_of(to) % channels_;
  for (int64_t row = 0; row < rows; ++row) run_chain(to + row * stride, channel, length);
}

void Finisher::finish_rest(float* data, std::span<const int64_t> rows, int64_t length) const {
  for_each_even_run(rows, length, [&](int64_t start, int64_t count, int64_t stride) {
    finish_rest(data + start, count, stride, length);
  });
}

void Finisher::run_chain(float* values, int64_t channel, int64_t count) const {
  for (int64_t done = 0; done < count; done += kPiece) {
    const void* operands[kMaxChainOperands] = {values + done};
    for (size_t i = 1; i < epilogue_.operands.size(); ++i) {
      const Tensor& x = epilogue_.operands[i];
      operands[i] = x.ndim() == 0
                        ? &scalars_[(i - 1) * kPiece]
                        : x.data<float>() + done + (x.ndim() == 1 ? channel : offset_of(values));
    }
    rest_.run(operands, values + done, std::min(kPiece, count - done));
  }
}

}  // namespace pd::cpu
