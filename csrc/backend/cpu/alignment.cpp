// Both losses are the forward-backward algorithm on a lattice, in double-precision logarithms.
// `reach` is the probability of all paths up to a node, and `rest` that of all paths on from it.
#include "ops/alignment.h"

#include <cmath>
#include <limits>

#include "backend/cpu/thread_pool.h"
#include "core/dispatch.h"

namespace pd::cpu {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();

double log_add(double a, double b) {
  if (a == kNever) return b;
  if (b == kNever) return a;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

// One sample's scores and their slopes, which have the same layout.
template <class T>
struct Sample {
  const T* logs;
  T* slopes;
  int64_t steps, step_stride;
  std::span<const int64_t> labels;
};

template <class Loss>
void each_sample(const Tensor& logs, int batch_axis, const Tensor& labels, const Tensor& steps,
                 const Tensor& lengths, const Tensor& losses, const Tensor& slopes,
                 const Loss& loss) {
  const Dims strides = row_major_strides(logs.shape());
  dispatch<float, double>(logs.dtype(), [&]<class T>() {
    parallel_for(losses.numel(), 1, [&](int64_t begin, int64_t end) {
      for (int64_t n = begin; n < end; ++n) {
        const std::span transcript(labels.data<int64_t>() + n * labels.size(1),
                                   lengths.data<int64_t>()[n]);
        for (const int64_t label : transcript) {
          PD_CHECK(0 <= label && label < logs.size(-1), "a label must be from 0 to ",
                   logs.size(-1) - 1, ", but is ", label, ".");
        }
        const int64_t start = n * strides[batch_axis];
        losses.data<T>()[n] =
            loss(Sample<T>{logs.data<T>() + start, slopes.data<T>() + start,
                           steps.data<int64_t>()[n], strides[1 - batch_axis], transcript});
      }
    });
  });
}

// The states are the labels with a blank before, between and after them.
template <class T>
double ctc(const Sample<T>& sample, int64_t blank) {
  const auto& [logs, slopes, steps, step_stride, labels] = sample;
  int64_t least_steps = labels.size();
  for (size_t i = 1; i < labels.size(); ++i) least_steps += labels[i] == labels[i - 1];
  if (steps == 0 || steps < least_steps) return 0;

  const int64_t states = 2 * labels.size() + 1;
  std::vector<int64_t> classes(states, blank);
  for (size_t i = 0; i < labels.size(); ++i) classes[2 * i + 1] = labels[i];
  const auto skips_blank_into = [&](int64_t state) {
    return state > 1 && state < states && classes[state] != blank &&
           classes[state] != classes[state - 2];
  };

  std::vector<double> reach(steps * states, kNever);
  for (int64_t state = 0; state < std::min<int64_t>(2, states); ++state)
    reach[state] = logs[classes[state]];
  for (int64_t step = 1; step < steps; ++step) {
    const double* before = &reach[(step - 1) * states];
    for (int64_t state = 0; state < states; ++state) {
      double sum = state > 0 ? log_add(before[state], before[state - 1]) : before[state];
      if (skips_blank_into(state)) sum = log_add(sum, before[state - 2]);
      reach[step * states + state] = sum + logs[step * step_stride + classes[state]];
    }
  }
  const double total = states > 1 ? log_add(reach.end()[-1], reach.end()[-2]) : reach.back();
  if (total == kNever) return -total;

  std::vector<double> rest(states, kNever);
  std::fill(rest.end() - std::min<int64_t>(2, states), rest.end(), 0.0);
  for (int64_t step = steps - 1; step >= 0; --step) {
    for (int64_t state = 0; state < states; ++state) {
      const int64_t at = step * step_stride + classes[state];
      slopes[at] -= std::exp(reach[step * states + state] + rest[state] - total);
      rest[state] += logs[at];
    }
    for (int64_t state = 0; state + 1 < states; ++state) {
      rest[state] = log_add(rest[state], rest[state + 1]);
      if (skips_blank_into(state + 2)) rest[state] = log_add(rest[state], rest[state + 2]);
    }
  }
  return -total;
}

// A node is a step and a count of labels emitted; a blank moves to the next step.
template <class T>
double transducer(const Sample<T>& sample, int64_t classes, int64_t blank, double label_boost) {
  const int64_t length = sample.labels.size(), width = length + 1;
  const auto edge = [&](int64_t step, int64_t count, int64_t symbol) {
    return step * sample.step_stride + count * classes + symbol;
  };

  // The extra row is where the last blank leads.
  std::vector<double> rest((sample.steps + 1) * width, kNever);
  rest.back() = 0;
  for (int64_t step = sample.steps - 1; step >= 0; --step) {
    for (int64_t count = length; count >= 0; --count) {
      double* node = &rest[step * width + count];
      *node = node[width] + sample.logs[edge(step, count, blank)];
      if (count < length)
        *node = log_add(*node, node[1] + sample.logs[edge(step, count, sample.labels[count])]);
    }
  }
  const double total = rest.front();
  if (total == kNever) return -total;

  std::vector<double> reach(width, kNever);
  reach.front() = 0;
  for (int64_t step = 0; step < sample.steps; ++step) {
    for (int64_t count = 0; count <= length; ++count) {
      const double* node = &rest[step * width + count];
      if (count < length) {
        const int64_t at = edge(step, count, sample.labels[count]);
        const double emitted = reach[count] + sample.logs[at];
        sample.slopes[at] -= label_boost * std::exp(emitted + node[1] - total);
        reach[count + 1] = log_add(reach[count + 1], emitted);
      }
      const int64_t at = edge(step, count, blank);
      reach[count] += sample.logs[at];
      sample.slopes[at] -= std::exp(reach[count] + node[width] - total);
    }
  }
  return -total;
}

void ctc_loss(const Tensor& logs, const Tensor& labels, const Tensor& steps, const Tensor& lengths,
              int64_t blank, const Tensor& losses, const Tensor& slopes) {
  each_sample(logs, 1, labels, steps, lengths, losses, slopes,
              [&](const auto& sample) { return ctc(sample, blank); });
}

void rnnt_loss(const Tensor& logs, const Tensor& labels, const Tensor& steps, const Tensor& lengths,
               int64_t blank, double label_boost, const Tensor& losses, const Tensor& slopes) {
  each_sample(logs, 0, labels, steps, lengths, losses, slopes, [&](const auto& sample) {
    return transducer(sample, logs.size(-1), blank, label_boost);
  });
}

PD_PROVIDE(CPU, ctc_loss);
PD_PROVIDE(CPU, rnnt_loss);

}  // namespace
}  // namespace pd::cpu
