"""One step of a recurrent network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle._arguments import one_of, size_of
from paddle._errors import invalid_argument
from paddle.nn import functional as F
from paddle.nn.initializer import Constant, Uniform
from paddle.nn.layer.layers import Layer
from paddle.utils import flatten, is_sequence

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike
    from paddle.nn.initializer.creation import ParamAttrLike


class RNNCellBase(Layer):
    """The base of cells, whose `forward(inputs, states)` returns an output and the next states.

    Examples:
        >>> class RunningSum(nn.RNNCellBase):
        ...     state_shape = (1,)
        ...
        ...     def forward(self, inputs, states):
        ...         return inputs + states, inputs + states
        >>> nn.RNN(RunningSum())(paddle.ones([1, 3, 1]))[0].flatten().tolist()
        [1.0, 2.0, 3.0]
    """

    def get_initial_states(
        self,
        batch_ref: Any,
        shape: Any = None,
        dtype: Any = None,
        init_value: float = 0.0,
        batch_dim_idx: int = 0,
    ) -> Any:
        """Constant states for a batch.

        Args:
            batch_ref: A tensor, or nested tensors, whose batch size the states take.
            shape: One sample's state shape, or nested shapes; by default `state_shape`.
            dtype: One dtype, or one for each state; by default `state_dtype` or the parameters'.
            init_value: What the states are filled with.
            batch_dim_idx: The batch axis of `batch_ref`.

        Examples:
            >>> list(nn.GRUCell(2, 3).get_initial_states(paddle.ones([5, 2])).shape)
            [5, 3]
        """
        reference = flatten(batch_ref)[0]
        batch = size_of(reference, batch_dim_idx)

        def make(shapes: Any, dtypes: Any) -> Any:
            if not is_sequence(shapes):
                shapes = [shapes]
            if isinstance(shapes, Mapping):
                nested = isinstance(dtypes, Mapping)
                return {k: make(v, dtypes[k] if nested else dtypes) for k, v in shapes.items()}
            if not any(map(is_sequence, shapes)):
                sizes = shapes[1:] if shapes and shapes[0] == -1 else shapes
                return paddle.full(
                    [batch, *sizes], init_value, flatten(dtypes)[0], device=reference.place
                )
            each = dtypes if is_sequence(dtypes) else [dtypes] * len(shapes)
            states = [make(*pair) for pair in zip(shapes, each, strict=True)]
            return getattr(shapes, "_make", type(shapes))(states)

        return make(self.state_shape if shape is None else shape, dtype or self._default_dtype())

    def _default_dtype(self) -> Any:
        try:
            return self.state_dtype
        except NotImplementedError:
            return next((p.dtype for p in self.parameters()), paddle.get_default_dtype())

    @property
    def state_shape(self) -> Any:
        """The shape of one sample's state, or nested shapes if there are several states."""
        raise NotImplementedError(f"{type(self).__name__} must define state_shape.")

    @property
    def state_dtype(self) -> DTypeLike | Sequence[DTypeLike]:
        """The dtype of the states, for cells that have one of their own."""
        raise NotImplementedError(f"{type(self).__name__} does not define state_dtype.")


class _GatedCell(RNNCellBase):
    """A cell with an input and a recurrent affine map, each stacking one block for every gate."""

    def __init__(
        self,
        gates: int,
        input_size: int,
        hidden_size: int,
        attrs: Sequence[ParamAttrLike],
        output_size: int = 0,
    ) -> None:
        super().__init__()
        if hidden_size <= 0:
            raise invalid_argument(f"hidden_size must be positive, but is {hidden_size}.")
        self.input_size = input_size
        self.hidden_size = hidden_size
        rows = gates * hidden_size
        self.weight_ih = self._parameter([rows, input_size], attrs[0])
        self.weight_hh = self._parameter([rows, output_size or hidden_size], attrs[1])
        self.bias_ih = self._parameter([rows], attrs[2])
        self.bias_hh = self._parameter([rows], attrs[3])

    def _parameter(self, shape: list[int], attr: ParamAttrLike) -> Tensor:
        is_bias, bound = len(shape) == 1, self.hidden_size**-0.5
        initializer = Constant(0.0 if is_bias else 1.0) if attr is False else Uniform(-bound, bound)
        parameter: Tensor = self.create_parameter(shape, attr or None, None, is_bias, initializer)
        if attr is False:
            parameter.stop_gradient = True
        return parameter

    def _affine(self, inputs: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        return (
            F.linear(inputs, self.weight_ih.T, self.bias_ih),
            F.linear(hidden, self.weight_hh.T, self.bias_hh),
        )

    @property
    def state_shape(self) -> Any:
        """The shape of one sample's state."""
        return (self.hidden_size,)

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}"


class SimpleRNNCell(_GatedCell):
    """Elman's cell: h' = activation(W_ih x + b_ih + W_hh h + b_hh).

    Args:
        input_size: The width of an input.
        hidden_size: The width of the state.
        activation: "tanh" or "relu".
        weight_ih_attr: How to make the input weights; False freezes them at 1.
        weight_hh_attr: The same for the recurrent weights.
        bias_ih_attr: How to make the input biases; False freezes them at 0.
        bias_hh_attr: The same for the recurrent biases.

    Examples:
        >>> output, state = nn.SimpleRNNCell(2, 3)(paddle.ones([5, 2]))
        >>> list(state.shape)
        [5, 3]
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        activation: str = "tanh",
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(1, input_size, hidden_size, attrs)
        self.activation = one_of(activation, ("tanh", "relu"), "activation")
        self._activation_fn = paddle.tanh if activation == "tanh" else F.relu

    def forward(self, inputs: Tensor, states: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From inputs [batch, input_size] and h (zeros by default), return h' twice."""
        hidden = self.get_initial_states(inputs) if states is None else states
        from_inputs, from_hidden = self._affine(inputs, hidden)
        hidden = self._activation_fn(from_inputs + from_hidden)
        return hidden, hidden

    def extra_repr(self) -> str:
        activation = "" if self.activation == "tanh" else f", activation={self.activation}"
        return super().extra_repr() + activation


class LSTMCell(_GatedCell):
    """The long short-term memory cell; its weights stack the gates i, f, g and o.

    c' = sigmoid(f) * c + sigmoid(i) * tanh(g), and h' = sigmoid(o) * tanh(c').

    Args:
        input_size: The width of an input.
        hidden_size: The width of the states.
        weight_ih_attr: How to make the input weights; False freezes them at 1.
        weight_hh_attr: The same for the recurrent weights.
        bias_ih_attr: How to make the input biases; False freezes them at 0.
        bias_hh_attr: The same for the recurrent biases.
        proj_size: If positive, h' is projected down to this width.

    Examples:
        >>> output, (h, c) = nn.LSTMCell(2, 4, proj_size=3)(paddle.ones([5, 2]))
        >>> list(h.shape), list(c.shape)
        ([5, 3], [5, 4])
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        proj_size: int = 0,
        name: str | None = None,
    ) -> None:
        if proj_size and not 0 < proj_size < hidden_size:
            raise invalid_argument(f"proj_size must be in [0, {hidden_size}), but is {proj_size}.")
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(4, input_size, hidden_size, attrs, proj_size)
        self.proj_size = proj_size
        if proj_size:
            self.weight_ho = self._parameter([hidden_size, proj_size], weight_hh_attr)
        self._gate_activation = F.sigmoid
        self._activation = paddle.tanh

    def forward(
        self, inputs: Tensor, states: Sequence[Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """From inputs [batch, input_size] and (h, c) (zeros by default), return h' and (h', c')."""
        hidden, cell = self.get_initial_states(inputs) if states is None else states
        from_inputs, from_hidden = self._affine(inputs, hidden)
        admit, keep, candidate, emit = paddle.split(from_inputs + from_hidden, 4, -1)
        gate = self._gate_activation
        cell = gate(keep) * cell + gate(admit) * self._activation(candidate)
        hidden = gate(emit) * self._activation(cell)
        if self.proj_size:
            hidden = hidden @ self.weight_ho
        return hidden, (hidden, cell)

    @property
    def state_shape(self) -> Any:
        """The shapes of one sample's h and c."""
        return (self.proj_size or self.hidden_size,), (self.hidden_size,)


class GRUCell(_GatedCell):
    """The gated recurrent unit; its weights stack the gates r, z and n.

    h' = z * h + (1 - z) * tanh(W_in x + b_in + r * (W_hn h + b_hn)).

    Args:
        input_size: The width of an input.
        hidden_size: The width of the state.
        weight_ih_attr: How to make the input weights; False freezes them at 1.
        weight_hh_attr: The same for the recurrent weights.
        bias_ih_attr: How to make the input biases; False freezes them at 0.
        bias_hh_attr: The same for the recurrent biases.

    Examples:
        >>> output, state = nn.GRUCell(2, 3)(paddle.ones([5, 2]))
        >>> list(state.shape)
        [5, 3]
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        weight_ih_attr: ParamAttrLike = None,
        weight_hh_attr: ParamAttrLike = None,
        bias_ih_attr: ParamAttrLike = None,
        bias_hh_attr: ParamAttrLike = None,
        name: str | None = None,
    ) -> None:
        attrs = weight_ih_attr, weight_hh_attr, bias_ih_attr, bias_hh_attr
        super().__init__(3, input_size, hidden_size, attrs)
        self._gate_activation = F.sigmoid
        self._activation = paddle.tanh

    def forward(self, inputs: Tensor, states: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From inputs [batch, input_size] and h (zeros by default), return h' twice."""
        hidden = self.get_initial_states(inputs) if states is None else states
        (x_r, x_z, x_n), (h_r, h_z, h_n) = (
            paddle.split(gates, 3, -1) for gates in self._affine(inputs, hidden)
        )
        reset, keep = self._gate_activation(x_r + h_r), self._gate_activation(x_z + h_z)
        candidate = self._activation(x_n + reset * h_n)
        hidden = candidate + keep * (hidden - candidate)
        return hidden, hidden
