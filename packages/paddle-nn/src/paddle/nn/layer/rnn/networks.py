"""Stacked recurrent networks, each layer of which is one fused call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle._arguments import check_rank, may_match, one_of, size_of
from paddle._errors import invalid_argument
from paddle.nn import functional as F
from paddle.nn.functional._recurrence import recurrence
from paddle.nn.layer.container import LayerList
from paddle.nn.layer.rnn.cells import GRUCell, LSTMCell, SimpleRNNCell
from paddle.nn.layer.rnn.loops import RNN, BiRNN, rnn
from paddle.utils import flatten

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike
    from paddle.nn.layer.layers import Layer

_WEIGHTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class RNNBase(LayerList):
    """What `SimpleRNN`, `GRU` and `LSTM` share; `mode` is "RNN_TANH", "RNN_RELU", "GRU" or "LSTM".

    Each weight has two names, such as `weight_ih_l0` and `0.cell.weight_ih`.
    """

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        proj_size: int = 0,
    ) -> None:
        super().__init__()
        one_of(direction, ("forward", "bidirect", "bidirectional"), "direction")
        if num_layers < 1:
            raise invalid_argument(f"num_layers must be positive, but is {num_layers}.")
        if not 0 <= dropout <= 1:
            raise invalid_argument(f"dropout must be between 0 and 1, but is {dropout}.")
        self.mode = one_of(mode, ("RNN_TANH", "RNN_RELU", "GRU", "LSTM"), "mode")
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.dropout = dropout
        self.num_directions = 1 if direction == "forward" else 2
        self.time_major = time_major
        self.num_layers = num_layers
        self.state_components = 2 if mode == "LSTM" else 1
        self.proj_size = proj_size
        self.could_use_cudnn = not proj_size

        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr

        def cell(width: int) -> Layer:
            if mode == "LSTM":
                return LSTMCell(width, hidden_size, *attrs, proj_size)
            if mode == "GRU":
                return GRUCell(width, hidden_size, *attrs)
            return SimpleRNNCell(width, hidden_size, mode.removeprefix("RNN_").lower(), *attrs)

        for depth in range(num_layers):
            width = self.num_directions * (proj_size or hidden_size) if depth else input_size
            if direction == "forward":
                self.append(RNN(cell(width), False, time_major))
            else:
                self.append(BiRNN(cell(width), cell(width), time_major))
        names = [
            f"{weight}_l{depth}{suffix}"
            for depth in range(num_layers)
            for suffix in ("", "_reverse")[: self.num_directions]
            for weight in _WEIGHTS
        ]
        # Checkpoints pair names and parameters by position, even if a projection shifts the latter.
        for name, parameter in zip(names, self.parameters(), strict=False):
            setattr(self, name, parameter)

    def flatten_parameters(self) -> None:
        """Do nothing: the kernels take the weights wherever they lie."""

    def forward(
        self,
        inputs: Tensor,
        initial_states: Tensor | Sequence[Tensor] | None = None,
        sequence_length: Tensor | None = None,
    ) -> tuple[Tensor, Any]:
        """Return the last layer's outputs, and every layer's last states.

        Args:
            inputs: [batch, steps, input_size], or [steps, batch, input_size] if `time_major`.
            initial_states: [layers * directions, batch, width], or for an LSTM a pair (h, c) of
                those; zeros by default. The last states come back in the same form.
            sequence_length: [batch]. Past its length, a sequence keeps its states.
        """
        check_rank(inputs, "inputs", 3)
        if not may_match(inputs.shape[2:], [self.input_size]):
            raise invalid_argument(
                f"inputs must be {self.input_size} wide, but have shape {list(inputs.shape)}."
            )
        x = inputs if self.time_major else inputs.transpose([1, 0, 2])
        first_states = iter(self._states_by_cell(initial_states, x))
        last_states = []
        for depth, layer in enumerate(self):
            if depth:
                x = F.dropout(x, self.dropout, training=self.training)
            outputs = []
            cells = [layer.cell] if self.num_directions == 1 else [layer.cell_fw, layer.cell_bw]
            for cell, reverse in zip(cells, (False, True), strict=False):
                output, *states = self._run(cell, x, next(first_states), sequence_length, reverse)
                outputs.append(output)
                last_states.append(states)
            x = outputs[0] if len(outputs) == 1 else paddle.concat(outputs, -1)
        last = tuple(paddle.stack(component) for component in zip(*last_states, strict=True))
        return x if self.time_major else x.transpose([1, 0, 2]), last if len(last) > 1 else last[0]

    def _states_by_cell(self, given: Any, x: Tensor) -> list[tuple[Tensor, ...]]:
        count = self.num_layers * self.num_directions
        widths = (self.proj_size or self.hidden_size, self.hidden_size)[: self.state_components]
        shapes = [[count, size_of(x, 1), width] for width in widths]
        states = (
            [paddle.zeros(s, x.dtype, device=x.place) for s in shapes]
            if given is None
            else flatten(given)
        )
        actual = [list(state.shape) for state in states]
        if len(actual) != len(shapes) or not all(map(may_match, actual, shapes)):
            raise invalid_argument(f"initial_states must have the shapes {shapes}, not {actual}.")
        return list(zip(*(state.unbind(0) for state in states), strict=True))

    def _run(
        self,
        cell: Layer,
        x: Tensor,
        states: Sequence[Tensor],
        lengths: Tensor | None,
        reverse: bool,
    ) -> list[Tensor]:
        if self.proj_size:
            return flatten(rnn(cell, x, states, lengths, True, reverse))
        weights = [getattr(cell, name) for name in _WEIGHTS]
        return recurrence(self.mode, x, states, weights, lengths, reverse)

    def extra_repr(self) -> str:
        usual = {"num_layers": 1, "time_major": False, "dropout": 0}
        changed = [f"{k}={getattr(self, k)}" for k, v in usual.items() if getattr(self, k) != v]
        return ", ".join([str(self.input_size), str(self.hidden_size), *changed])


class SimpleRNN(RNNBase):
    """Layers of `SimpleRNNCell`.

    Args:
        input_size: The width of an input.
        hidden_size: The width of a state.
        num_layers: How many layers are stacked.
        direction: "forward", or "bidirect" (also "bidirectional").
        time_major: Whether sequences are [steps, batch, width] and not [batch, steps, width].
        dropout: The chance that an input of any layer but the first is dropped in training.
        activation: "tanh" or "relu".
        weight_ih_attr: How to make the input weights; False freezes them at 1.
        weight_hh_attr: The same for the recurrent weights.
        bias_ih_attr: How to make the input biases; False freezes them at 0.
        bias_hh_attr: The same for the recurrent biases.

    Examples:
        >>> outputs, h = nn.SimpleRNN(2, 3, num_layers=4)(paddle.ones([5, 7, 2]))
        >>> list(outputs.shape), list(h.shape)
        ([5, 7, 3], [4, 5, 3])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        activation: str = "tanh",
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        mode = "RNN_" + one_of(activation, ("tanh", "relu"), "activation").upper()
        layout = input_size, hidden_size, num_layers, direction, time_major, dropout
        super().__init__(mode, *layout, weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
        self.activation = activation


class LSTM(RNNBase):
    """Layers of `LSTMCell`.

    Args:
        input_size: The width of an input.
        hidden_size: The width of a state.
        num_layers: How many layers are stacked.
        direction: "forward", or "bidirect" (also "bidirectional").
        time_major: Whether sequences are [steps, batch, width] and not [batch, steps, width].
        dropout: The chance that an input of any layer but the first is dropped in training.
        weight_ih_attr: How to make the input weights; False freezes them at 1.
        weight_hh_attr: The same for the recurrent weights.
        bias_ih_attr: How to make the input biases; False freezes them at 0.
        bias_hh_attr: The same for the recurrent biases.
        proj_size: If positive, each h is projected down to this width.

    Examples:
        >>> outputs, (h, c) = nn.LSTM(2, 3, direction="bidirect")(paddle.ones([5, 7, 2]))
        >>> list(outputs.shape), list(c.shape)
        ([5, 7, 6], [2, 5, 3])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        layout = input_size, hidden_size, num_layers, direction, time_major, dropout
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__("LSTM", *layout, *attrs, proj_size)


class GRU(RNNBase):
    """Layers of `GRUCell`.

    Args:
        input_size: The width of an input.
        hidden_size: The width of a state.
        num_layers: How many layers are stacked.
        direction: "forward", or "bidirect" (also "bidirectional").
        time_major: Whether sequences are [steps, batch, width] and not [batch, steps, width].
        dropout: The chance that an input of any layer but the first is dropped in training.
        weight_ih_attr: How to make the input weights; False freezes them at 1.
        weight_hh_attr: The same for the recurrent weights.
        bias_ih_attr: How to make the input biases; False freezes them at 0.
        bias_hh_attr: The same for the recurrent biases.

    Examples:
        >>> outputs, h = nn.GRU(2, 3, time_major=True)(paddle.ones([7, 5, 2]))
        >>> list(outputs.shape), list(h.shape)
        ([7, 5, 3], [1, 5, 3])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        direction: str = "forward",
        time_major: bool = False,
        dropout: float = 0.0,
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        layout = input_size, hidden_size, num_layers, direction, time_major, dropout
        super().__init__("GRU", *layout, weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr)
