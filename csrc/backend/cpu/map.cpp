// Elementwise functors. Their loops take dense operands of one type; anything strided, broadcast
// or of another dtype passes through a buffer that stays in the first-level cache.
#include "backend/cpu/chain.h"
#include "backend/cpu/convert.h"
#include "backend/cpu/copy.h"
#include "backend/cpu/strided_loop.h"
#include "backend/cpu/thread_pool.h"
#include "ops/kernels.h"

namespace pd::cpu {
namespace {

static_assert(kMaxChainOperands < StridedLoop::kMaxOperands);

// One operand's way to or from the loop, which wants dense elements of `dtype`.
class Stage {
 public:
  void prepare(const StridedLoop& loop, int operand, DType own, DType dtype) {
    own_ = own;
    dtype_ = dtype;
    step_ = loop.step(operand);
    row_step_ = loop.row_step(operand);
  }

  // Whether the loop can use the operand's own memory.
  bool is_direct(int64_t length, int64_t rows) const {
    return own_ == dtype_ && step_ == size_of(dtype_) && (rows == 1 || row_step_ == length * step_);
  }

  const std::byte* read(std::byte* run, int64_t first, int64_t length, int64_t rows) {
    std::byte* from = run + first * step_;
    if (is_direct(length, rows)) return from;
    // A broadcast operand comes round again and again.
    if (from != held_ ||
        (rows == 1 ? length > held_length_ : length != held_length_ || rows > held_rows_)) {
      if (!convert_) convert_ = converter(own_, dtype_);
      convert_patch(convert_, {from, step_, row_step_}, buffer(length), length, rows);
      held_ = from;
      held_length_ = length;
      held_rows_ = rows;
    }
    return buffer_;
  }

  template <class Fill>
  void write(std::byte* run, int64_t first, int64_t length, int64_t rows, Fill fill) {
    std::byte* to = run + first * step_;
    if (is_direct(length, rows)) return fill(to);
    fill(buffer_);
    if (!convert_) convert_ = converter(dtype_, own_);
    convert_patch(convert_, buffer(length), {to, step_, row_step_}, length, rows);
  }

 private:
  Patch buffer(int64_t length) { return {buffer_, size_of(dtype_), length * size_of(dtype_)}; }

  DType own_, dtype_;
  Converter convert_ = nullptr;
  int64_t step_, row_step_;
  const std::byte* held_ = nullptr;
  int64_t held_length_ = 0, held_rows_ = 0;
  alignas(64) std::byte buffer_[kPieceBytes];
};

// The operands with each large transposed one copied, in tiles, into the order of the result. Empty
// if there is none.
Tensors untransposed(const StridedLoop& loop, TensorSpan operands, const Tensor& result) {
  Tensors copies;
  if (result.numel() < kGrain || !result.is_dense(result.layout())) return copies;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Tensor& x = operands[i];
    if (x.numel() < result.numel() || std::abs(loop.step(i + 1)) < 64 ||
        !loop.strides(i + 1).contains(size_of(x.dtype()))) {
      continue;
    }
    if (copies.empty()) copies.assign(operands.begin(), operands.end());
    copies[i] = Tensor::empty(result.shape(), x.dtype(), {}, result.layout());
    copy(x, copies[i]);
  }
  return copies;
}

template <int kMostOperands>
void run(std::span<const Link> chain, DType dtype, TensorSpan operands, const Tensor& result) {
  if (result.numel() == 0) return;
  const ChainLoops loops(chain, dtype);
  const bool is_predicate = kFunctors[static_cast<int>(chain.back().functor)].traits & kPredicate;
  const int64_t capacity = kPieceBytes / size_of(dtype);
  const int arity = static_cast<int>(operands.size());
  const StridedLoop loop(result, operands);
  if (const Tensors dense = untransposed(loop, operands, result); !dense.empty()) {
    return run<kMostOperands>(chain, dtype, dense, result);
  }

  parallel_for(result.numel(), kGrain, [&](int64_t begin, int64_t end) {
    Stage inputs[kMostOperands], output;
    output.prepare(loop, 0, result.dtype(), is_predicate ? DType::Bool : dtype);
    bool is_direct = output.is_direct(1, 1) && chain.size() == 1;
    for (int i = 0; i < arity; ++i) {
      inputs[i].prepare(loop, i + 1, operands[i].dtype(), dtype);
      is_direct &= inputs[i].is_direct(1, 1);
    }
    const int64_t piece = is_direct ? end - begin : capacity;
    loop.for_each_block(begin, end, capacity,
                        [&](std::byte* const* at, int64_t length, int64_t rows) {
                          for (int64_t done = 0; done < length; done += piece) {
                            const int64_t count = std::min(piece, length - done);
                            const void* from[kMostOperands] = {};
                            for (int i = 0; i < arity; ++i)
                              from[i] = inputs[i].read(at[i + 1], done, count, rows);
                            output.write(at[0], done, count, rows,
                                         [&](std::byte* to) { loops.run(from, to, count * rows); });
                          }
                        });
  });
}

void map(Functor functor, DType dtype, TensorSpan operands, const Tensor& result) {
  const Link link{functor, {0, 1, 2}};
  run<kMaxArity>({&link, 1}, dtype, operands, result);
}

void map_chain(const Chain& chain, TensorSpan operands, const Tensor& result) {
  run<kMaxChainOperands>(chain, result.dtype(), operands, result);
}

PD_PROVIDE(CPU, map);
PD_PROVIDE(CPU, map_chain);

}  // namespace

simd::MapLoop map_loop(Functor functor, DType dtype) {
  const auto find = dtype == DType::Float32 ? PD_SIMD(map_loop) : PD_FOR_ISA(baseline, map_loop);
  return find(functor, dtype);
}

}  // namespace pd::cpu
