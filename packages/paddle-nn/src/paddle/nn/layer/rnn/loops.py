"""Running any cell over a sequence, one step at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import paddle
from paddle._arguments import may_match, size_of
from paddle._errors import invalid_argument, invalid_type, require
from paddle.framework import mode
from paddle.nn.layer.layers import Layer
from paddle.utils import flatten, map_structure, pack_sequence_as

if TYPE_CHECKING:
    from paddle._tensor import Tensor


def choose_rows(condition: Tensor, chosen: Tensor, other: Tensor) -> Tensor:
    """`where`, with a condition that covers the leading axes."""
    trailing = (None,) * (chosen.ndim - condition.ndim)
    return paddle.where(condition[(..., *trailing)], chosen, other)


def unfold_steps(
    advance: Callable[[Any, Any], tuple[Any, Any]], goes_on: Callable[[Any, Any], Any], state: Any
) -> tuple[Any, Any]:
    """Repeat `outputs, state = advance(step, state)`, once and then while `goes_on(step, state)`.

    Returns:
        The outputs, stacked along a new first axis, and the last state. In a graph, the steps after
        the first are one loop.
    """
    outputs, state = advance(0, state)
    if (recorder := mode.active.recorder) is None:
        history = [outputs]
        while goes_on(len(history), state):
            outputs, state = advance(len(history), state)
            history.append(outputs)
        return map_structure(lambda *steps: paddle.stack(steps), *history), state

    def body(step: Tensor, stacked: Any, state: Any) -> tuple[Tensor, Any, Any]:
        outputs, state = advance(step, state)
        return (
            step + 1,
            map_structure(lambda a, b: paddle.concat([a, b[None]]), stacked, outputs),
            state,
        )

    start = [1, map_structure(lambda x: x[None], outputs), state]
    _, stacked, state = recorder.while_loop(
        lambda step, _, state: goes_on(step, state), body, start
    )
    return stacked, state


def _check_lengths(lengths: Tensor, batch: int, steps: int) -> None:
    if not may_match(lengths.shape, [batch]):
        raise invalid_argument(f"sequence_length has shape {list(lengths.shape)}, not [{batch}].")
    for length in lengths.tolist() if mode.in_dynamic_mode() else ():
        if not 0 <= length <= steps:
            raise invalid_argument(f"sequence_length holds {length}, but there are {steps} steps.")


def rnn(
    cell: Layer,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    is_reverse: bool = False,
    **kwargs: Any,
) -> tuple[Any, Any]:
    """The function that `RNN` applies."""
    time_axis = 0 if time_major else 1
    sequences = flatten(inputs)
    steps, batch = size_of(sequences[0], time_axis), sequences[0].shape[1 - time_axis]
    is_known = isinstance(steps, int)
    if is_known and steps == 0:
        raise invalid_argument(f"inputs of shape {list(sequences[0].shape)} have no time steps.")
    if sequence_length is not None:
        _check_lengths(sequence_length, batch, steps)
    states = initial_states
    if states is None:
        states = cell.get_initial_states(batch_ref=inputs, batch_dim_idx=1 - time_axis)

    def apply(step: Any, frame: Sequence[Tensor], states: Any) -> tuple[Any, Any]:
        output, updated = cell(pack_sequence_as(inputs, list(frame)), states, **kwargs)
        if sequence_length is not None:
            updated = map_structure(partial(choose_rows, sequence_length > step), updated, states)
        return output, updated

    if is_known:
        frames = list(zip(*(paddle.unbind(x, time_axis) for x in sequences), strict=True))
        outputs: list[Any] = [None] * steps
        for step in reversed(range(steps)) if is_reverse else range(steps):
            outputs[step], states = apply(step, frames[step], states)
        return map_structure(lambda *each: paddle.stack(each, time_axis), *outputs), states

    def advance(count: Any, states: Any) -> tuple[Any, Any]:
        step = steps - 1 - count if is_reverse else count
        return apply(step, [x[step] if time_major else x[:, step] for x in sequences], states)

    stacked, states = unfold_steps(advance, lambda count, _: count < steps, states)
    return map_structure(
        lambda x: (x.flip(0) if is_reverse else x).moveaxis(0, time_axis), stacked
    ), states


def birnn(
    cell_fw: Layer,
    cell_bw: Layer,
    inputs: Any,
    initial_states: Any = None,
    sequence_length: Tensor | None = None,
    time_major: bool = False,
    **kwargs: Any,
) -> tuple[Any, tuple[Any, Any]]:
    """The function that `BiRNN` applies."""
    first = (None, None) if initial_states is None else initial_states
    require(len(first) == 2, f"initial_states must be a pair, but has length {len(first)}.")
    ahead, last_fw = rnn(cell_fw, inputs, first[0], sequence_length, time_major, False, **kwargs)
    back, last_bw = rnn(cell_bw, inputs, first[1], sequence_length, time_major, True, **kwargs)
    return map_structure(lambda *pair: paddle.concat(pair, -1), ahead, back), (last_fw, last_bw)


def _checked_cell(cell: Layer, name: str) -> Layer:
    if not callable(cell):
        raise invalid_type(f"{name} must be a recurrent cell, but is {cell!r}.")
    return cell


class RNN(Layer):
    """Runs a cell over sequences. For the built-in cells, `LSTM`, `GRU` and `SimpleRNN` are faster.

    Args:
        cell: Maps one step's inputs and the states to an output and the next states.
        is_reverse: Whether to run from the last step to the first.
        time_major: Whether sequences are [steps, batch, ...] and not [batch, steps, ...].

    Examples:
        >>> outputs, state = nn.RNN(nn.GRUCell(2, 3))(paddle.ones([5, 7, 2]))
        >>> list(outputs.shape), list(state.shape)
        ([5, 7, 3], [5, 3])
    """

    def __init__(self, cell: Layer, is_reverse: bool = False, time_major: bool = False) -> None:
        super().__init__()
        self.cell: Layer = _checked_cell(cell, "cell")
        self.is_reverse = is_reverse
        self.time_major = time_major

    def forward(
        self,
        inputs: Any,
        initial_states: Any = None,
        sequence_length: Tensor | None = None,
        **kwargs: Any,
    ) -> tuple[Any, Any]:
        """Return the outputs of all steps, and the last states.

        Args:
            inputs: The sequences: a tensor, or nested tensors.
            initial_states: By default, the cell's `get_initial_states`.
            sequence_length: [batch]. Past its length, a sequence keeps its states.
            **kwargs: Passed on to the cell.
        """
        return rnn(
            self.cell,
            inputs,
            initial_states,
            sequence_length,
            self.time_major,
            self.is_reverse,
            **kwargs,
        )


class BiRNN(Layer):
    """Runs one cell forwards and another backwards, and joins their outputs.

    Args:
        cell_fw: The cell that runs forwards.
        cell_bw: The cell that runs backwards.
        time_major: Whether sequences are [steps, batch, ...] and not [batch, steps, ...].

    Examples:
        >>> outputs, _ = nn.BiRNN(nn.GRUCell(2, 3), nn.GRUCell(2, 3))(paddle.ones([5, 7, 2]))
        >>> list(outputs.shape)
        [5, 7, 6]
    """

    def __init__(self, cell_fw: Layer, cell_bw: Layer, time_major: bool = False) -> None:
        super().__init__()
        sizes = [getattr(cell, "input_size", None) for cell in (cell_fw, cell_bw)]
        if sizes[0] != sizes[1]:
            raise invalid_argument(f"the two cells must have the same input size, not {sizes}.")
        self.cell_fw: Layer = _checked_cell(cell_fw, "cell_fw")
        self.cell_bw: Layer = _checked_cell(cell_bw, "cell_bw")
        self.time_major = time_major

    def forward(
        self,
        inputs: Any,
        initial_states: Any = None,
        sequence_length: Tensor | None = None,
        **kwargs: Any,
    ) -> tuple[Any, tuple[Any, Any]]:
        """Like `RNN.forward`, but the states are a pair: the forward and the backward cell's."""
        return birnn(
            self.cell_fw,
            self.cell_bw,
            inputs,
            initial_states,
            sequence_length,
            self.time_major,
            **kwargs,
        )
