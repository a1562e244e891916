// Losses that sum over every alignment of a transcript with a longer sequence. Each returns the
// losses and their gradient by the log-probabilities, and records nothing on the tape.
#pragma once

#include <tuple>

#include "ops/kernels.h"

namespace pd {

// `logs` is [steps, batch, classes]. A transcript that cannot fit into its steps costs nothing.
std::tuple<Tensor, Tensor> ctc_loss(const Tensor& logs, const Tensor& labels,
                                    const Tensor& input_lengths, const Tensor& label_lengths,
                                    int64_t blank);
// `logs` is [batch, steps, labels + 1, classes]. `label_boost` scales the gradient of the labels.
std::tuple<Tensor, Tensor> rnnt_loss(const Tensor& logs, const Tensor& labels,
                                     const Tensor& input_lengths, const Tensor& label_lengths,
                                     int64_t blank, double label_boost);

namespace kernels {

// All are dense, and the slopes start as zeros. The int64 lengths and the blank have been checked;
// the int64 labels have not, since padding may hold anything.
inline Kernel<In /*logs*/, In /*labels*/, In /*input lengths*/, In /*label lengths*/,
              int64_t /*blank*/, Out /*losses*/, Out /*slopes*/>
    ctc_loss{"ctc_loss"};
inline Kernel<In, In, In, In, int64_t, double /*label boost*/, Out, Out> rnnt_loss{"rnnt_loss"};

}  // namespace kernels
}  // namespace pd
