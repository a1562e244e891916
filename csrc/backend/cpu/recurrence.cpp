#include "fused/recurrence.h"

#include "backend/cpu/gemm.h"
#include "backend/cpu/simd/gemm.h"
#include "backend/cpu/simd/recurrence.h"
#include "backend/cpu/thread_pool.h"

namespace pd::cpu {
namespace {

// Addresses the steps and the sequences of one run.
class Trace {
 public:
  Trace(bool is_reversed, const Tensor& lengths, TensorSpan trace)
      : steps(trace[0].size(0)),
        batch(trace[0].size(1)),
        width(trace[1].size(2)),
        gates_width(trace[0].size(2)),
        is_reversed_(is_reversed),
        lengths_(lengths.data_or_null<int64_t>()),
        trace_(trace) {}

  int64_t step(int64_t taken) const { return is_reversed_ ? steps - 1 - taken : taken; }
  bool is_running(int64_t step, int64_t sequence) const {
    return !lengths_ || step < lengths_[sequence];
  }

  static float* at(const Tensor& x, int64_t step, int64_t sequence) {
    return x.data<float>() + (step * x.size(1) + sequence) * x.size(2);
  }

  CellRow row(int64_t step, int64_t sequence) const {
    const int64_t before = step + is_reversed_, after = step + !is_reversed_;
    return {width,
            at(trace_[0], step, sequence),
            at(trace_[1], before, sequence),
            at(trace_[2], before, sequence),
            at(trace_[1], after, sequence),
            at(trace_[2], after, sequence)};
  }

  // With enough sequences, each thread takes its own through all steps and never waits for another.
  // Otherwise the threads share the work of each step.
  void share_out(FunctionRef<void(int64_t part, int64_t begin, int64_t end)> body) const {
    const int64_t threads = part_count(steps * batch * gates_width, kGrain / 4);
    parallel_parts(batch, batch >= threads * simd::kTileRows ? threads : 1, body);
  }

  template <class Body>
  void for_each_sequence(int64_t first, int64_t last, Body body) const {
    parallel_for(last - first, grain_for(4 * gates_width), [&](int64_t begin, int64_t end) {
      for (int64_t sequence = first + begin; sequence < first + end; ++sequence) body(sequence);
    });
  }

  const int64_t steps, batch, width, gates_width;

 private:
  bool is_reversed_;
  const int64_t* lengths_;
  TensorSpan trace_;
};

// Multiplies dense rows by the same matrix again and again, which is packed once.
class RepeatedProduct {
 public:
  RepeatedProduct(const float* matrix, const Dims& shape, const Dims& strides, int64_t max_rows)
      : matrix_rows_(offsets_of({shape[0]}, {strides[0]})),
        left_rows_(offsets_of({max_rows}, {shape[0]})),
        left_columns_(offsets_of({shape[0]}, {1})),
        result_rows_(offsets_of({max_rows}, {shape[1]})),
        right_{matrix, matrix_rows_, shape[1], strides[1]},
        packed_(pack(right_)) {
    right_.packed = packed_.data();
  }

  // Without a bias, the product is added to the result.
  void operator()(const float* left, int64_t rows, const float* bias, float* result) const {
    gemm<float>({left, Offsets(left_rows_).first(rows), left_columns_}, right_,
                {result, Offsets(result_rows_).first(rows), bias, !bias});
  }

 private:
  Buffer<int64_t> matrix_rows_, left_rows_, left_columns_, result_rows_;
  Right<float> right_;
  Buffer<float> packed_;
};

void recurrence(Cell cell, bool is_reversed, const Tensor& projected, const Tensor& weight,
                const Tensor& bias, const Tensor& lengths, TensorSpan tensors,
                const Tensor& outputs) {
  const Trace trace(is_reversed, lengths, tensors);
  const int64_t width = trace.width;
  const RepeatedProduct multiply(weight.data<float>(), {width, trace.gates_width}, {1, width},
                                 trace.batch);
  trace.share_out([&](int64_t, int64_t first, int64_t last) {
    for (int64_t taken = 0; taken < trace.steps; ++taken) {
      const int64_t step = trace.step(taken);
      const CellRow top = trace.row(step, first);
      multiply(top.hidden_before, last - first, bias.data<float>(), top.gates);
      trace.for_each_sequence(first, last, [&](int64_t sequence) {
        const CellRow row = trace.row(step, sequence);
        float* output = Trace::at(outputs, step, sequence);
        if (trace.is_running(step, sequence)) {
          PD_SIMD(cell_step)(cell, Trace::at(projected, step, sequence), row);
          std::copy_n(row.hidden, width, output);
        } else {
          std::copy_n(row.hidden_before, width, row.hidden);
          if (cell == Cell::Lstm) std::copy_n(row.memory_before, width, row.memory);
          std::fill_n(output, width, 0.f);
        }
      });
    }
  });
}

void recurrence_grad(Cell cell, bool is_reversed, const Tensor& grad, const Tensor& weight,
                     const Tensor& lengths, TensorSpan tensors, TensorSpan state_grads,
                     const Tensor& projected_grad, const Tensor& recurrent_grad) {
  const Trace trace(is_reversed, lengths, tensors);
  const int64_t width = trace.width;
  const RepeatedProduct multiply(weight.data<float>(), weight.shape(), {width, 1}, trace.batch);
  float *const hidden = state_grads.front().data<float>(), *const memory =
                                                               state_grads.back().data<float>();
  trace.share_out([&](int64_t, int64_t first, int64_t last) {
    for (int64_t taken = trace.steps - 1; taken >= 0; --taken) {
      const int64_t step = trace.step(taken);
      trace.for_each_sequence(first, last, [&](int64_t sequence) {
        const CellRowGrads grads{
            Trace::at(grad, step, sequence), hidden + sequence * width, memory + sequence * width,
            Trace::at(projected_grad, step, sequence), Trace::at(recurrent_grad, step, sequence)};
        if (trace.is_running(step, sequence)) {
          PD_SIMD(cell_step_grad)(cell, trace.row(step, sequence), grads);
        } else {
          std::fill_n(grads.projected, trace.gates_width, 0.f);
          std::fill_n(grads.recurrent, trace.gates_width, 0.f);
        }
      });
      multiply(Trace::at(recurrent_grad, step, first), last - first, nullptr,
               hidden + first * width);
    }
  });
}

PD_PROVIDE(CPU, recurrence);
PD_PROVIDE(CPU, recurrence_grad);

}  // namespace
}  // namespace pd::cpu
