"""The fused operator beneath `SimpleRNN`, `GRU` and `LSTM`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import _C
from paddle._op import op

if TYPE_CHECKING:
    from paddle._tensor import Tensor


@op
def recurrence(
    mode: str,
    inputs: Tensor,
    states: Sequence[Tensor],
    weights: Sequence[Tensor],
    lengths: Tensor | None = None,
    reverse: bool = False,
) -> list[Tensor]:
    """Run one layer of a recurrent network, in one direction, over whole sequences.

    Args:
        mode: "RNN_TANH", "RNN_RELU", "GRU" or "LSTM".
        inputs: [steps, batch, input size].
        states: The first hidden state, [batch, hidden size], and for an LSTM the first cell state.
        weights: The cell's `weight_ih`, `weight_hh`, `bias_ih` and `bias_hh`.
        lengths: [batch]. Past its length, a sequence keeps its state and outputs zeros.
        reverse: Whether to run from the last step to the first.

    Returns:
        The outputs, [steps, batch, hidden size], and then the last states.

    Examples:
        >>> one, zero = paddle.ones([1, 1]), paddle.zeros([1])
        >>> weights = [one, one, zero, zero]
        >>> outputs, _ = recurrence("RNN_RELU", paddle.ones([3, 1, 1]), [one], weights)
        >>> outputs.flatten().tolist()
        [2.0, 3.0, 4.0]
    """
    weight_ih, weight_hh, bias_ih, bias_hh = weights
    projected = _C.linear(inputs, _C.transpose(weight_ih, 0, 1), bias_ih)
    return _C.recurrence(mode, projected, list(states), weight_hh, bias_hh, lengths, reverse)
