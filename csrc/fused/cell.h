#pragma once

namespace pd {

// The step of a recurrent network. A GRU stacks its gates as r, z, n; an LSTM as i, f, g, o.
enum class Cell { Tanh, Relu, Gru, Lstm };

}  // namespace pd
