"""Operators on sequences of different lengths: variables with a `lod_level`.

The rows of all sequences are stored end to end, and the lengths travel beside them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle._graph.inference import Probes
from paddle._graph.ir import DYNAMIC
from paddle._graph.tracer import Variable
from paddle.nn import functional as F
from paddle.static.nn import _ragged
from paddle.static.nn._parameters import Parameters, activated
from paddle.static.program import builder

if TYPE_CHECKING:
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = [
    "row_conv",
    "sequence_conv",
    "sequence_enumerate",
    "sequence_expand",
    "sequence_expand_as",
    "sequence_first_step",
    "sequence_last_step",
    "sequence_pad",
    "sequence_pool",
    "sequence_reshape",
    "sequence_scatter",
    "sequence_slice",
    "sequence_softmax",
    "sequence_unpad",
]

_POOLS = ("sum", "average", "sqrt", "max", "first", "last")


def _lod(x: Tensor) -> tuple[Variable, ...]:
    if not isinstance(x, Variable) or not x.lod:
        raise invalid_argument(
            f"expected sequences, from an input with a lod_level, but got {x!r}."
        )
    return x.lod


def _call(
    function: Callable[..., Any],
    args: Sequence[Any],
    row_shape: Sequence[int],
    lod: tuple[Variable, ...] | None = (),
) -> Variable:
    """Add a call whose shape no probe can tell. With `lod=None`, it returns new lengths too."""
    tracer, x = builder("a sequence operator"), args[0]
    stop_gradient = all(each.stop_gradient for each in args if isinstance(each, Tensor))
    probes = Probes.of_spec([DYNAMIC, *row_shape], x.dtype).like(x.dtype, stop_gradient)
    result = tracer.new_variable(probes)
    if lod is None:
        result.lod = (tracer.new_variable(Probes.of_spec([DYNAMIC], paddle.int64)),)
        tracer.append(function, args, {}, (result, *result.lod))
    else:
        result.lod = lod
        tracer.append(function, args, {}, result)
    return result


def _windows(x: Tensor, start: int, width: int, fill: float = 0) -> Variable:
    lod = _lod(x)
    return _call(_ragged.windows, (x, lod[-1], start, width, fill), [width, *x.shape[1:]], lod)


def sequence_conv(
    input: Tensor,
    num_filters: int,
    filter_size: int = 3,
    filter_stride: int = 1,
    padding: bool = True,
    padding_start: int | None = None,
    bias_attr: ParamAttrLike = None,
    param_attr: ParamAttrLike = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Convolve along each sequence, which is padded with zeros to keep its length.

    Args:
        input: Sequences of feature vectors.
        num_filters: The number of output features.
        filter_size: How many rows a filter spans.
        filter_stride: Must be 1.
        padding: Has no effect; see `padding_start`.
        padding_start: Where the filter starts, counted from its row; by default it is centred.
        bias_attr: How to make the bias; False leaves it out.
        param_attr: How to make the filters.
        act: The name of an activation.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4], lod_level=1)
        ...     paddle.static.nn.sequence_conv(x, 2).shape
        paddle.Size([-1, 2])
    """
    parameters = Parameters("sequence_conv", name, input)
    if filter_stride != 1:
        raise invalid_argument(f"sequence_conv: filter_stride must be 1, but is {filter_stride}.")
    start = -(filter_size // 2) if padding_start is None else padding_start
    context = _windows(input, start, filter_size).flatten(1)
    weight = parameters.weight([context.shape[1], num_filters], param_attr)
    return activated(F.linear(context, weight, parameters.bias([num_filters], bias_attr)), act)


def row_conv(
    input: Tensor,
    future_context_size: int,
    param_attr: ParamAttrLike = None,
    act: str | None = None,
) -> Tensor:
    """Mix each step with the next few, feature by feature.

    Args:
        input: Sequences of feature vectors, or [batch, steps, features].
        future_context_size: How many steps to look ahead.
        param_attr: How to make the weights.
        act: The name of an activation.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.row_conv(paddle.static.data("x", [None, 7, 4]), 2).shape
        paddle.Size([-1, 7, 4])
    """
    span = future_context_size + 1
    weight = Parameters("row_conv", None, input).weight([span, input.shape[-1]], param_attr)
    if input.ndim != 3:
        return activated((_windows(input, 0, span) * weight).sum(1), act)
    padded = F.pad(input, [0, future_context_size], data_format="NLC")
    return activated((padded.unfold(1, span, 1) * weight.T).sum(-1), act)


def sequence_pool(
    input: Tensor, pool_type: str, is_test: bool = False, pad_value: float = 0.0
) -> Tensor:
    """Reduce each innermost sequence to one row.

    Args:
        input: Sequences.
        pool_type: `"sum"`, `"average"`, `"max"`, `"first"`, `"last"`, or `"sqrt"` for the sum
            over the root of the length.
        is_test: Has no effect.
        pad_value: What an empty sequence gives.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 1], "float64", 1)
        ...     y = paddle.static.nn.sequence_pool(x, "sum")
        >>> x = paddle.static.create_lod_tensor([[1.0], [2.0, 3.0]], [[1, 2]])
        >>> paddle.static.Executor().run(main, {"x": x}, [y])[0].tolist()
        [[1.0], [5.0]]
    """
    lod, kind = _lod(input), str(pool_type).lower()
    if kind not in _POOLS:
        raise invalid_argument(f"pool_type must be one of {_POOLS}, but is {pool_type!r}.")
    return _call(_ragged.pool, (input, lod[-1], kind, pad_value), input.shape[1:], lod[:-1])


def sequence_first_step(input: Tensor) -> Tensor:
    """The first row of each sequence.

    Args:
        input: Sequences.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4], lod_level=1)
        ...     paddle.static.nn.sequence_first_step(x).lod_level
        0
    """
    return sequence_pool(input, "first")


def sequence_last_step(input: Tensor) -> Tensor:
    """The last row of each sequence.

    Args:
        input: Sequences.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4], lod_level=2)
        ...     paddle.static.nn.sequence_last_step(x).lod_level
        1
    """
    return sequence_pool(input, "last")


def sequence_softmax(input: Tensor, use_cudnn: bool = False, name: str | None = None) -> Tensor:
    """The softmax over each sequence.

    Args:
        input: Sequences of single scores.
        use_cudnn: Has no effect.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 1], lod_level=1)
        ...     paddle.static.nn.sequence_softmax(x).shape
        paddle.Size([-1, 1])
    """
    lod = _lod(input)
    return _call(_ragged.softmax, (input, lod[-1]), input.shape[1:], lod)


def sequence_expand(x: Tensor, y: Tensor, ref_level: int = -1, name: str | None = None) -> Tensor:
    """Repeat each sequence, or each row, of `x` as often as its counterpart in `y` is long.

    Args:
        x: Rows, or one level of sequences.
        y: Sequences, of which only the lengths count.
        ref_level: Which level of `y` to follow.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4])
        ...     y = paddle.static.data("y", [None], lod_level=1)
        ...     paddle.static.nn.sequence_expand(x, y).shape
        paddle.Size([-1, 4])
    """
    own, levels = getattr(x, "lod", ()), _lod(y)
    if len(own) > 1 or not -len(levels) <= ref_level < len(levels):
        raise invalid_argument(
            f"cannot expand {len(own)} levels by the level {ref_level} of {len(levels)}."
        )
    args = x, own[0] if own else None, levels[ref_level]
    result = _call(_ragged.expand, args, x.shape[1:], None)
    result.lod = result.lod[: len(own)]
    return result


def sequence_expand_as(x: Tensor, y: Tensor, name: str | None = None) -> Tensor:
    """Repeat each row of `x` to make a sequence as long as its counterpart in `y`.

    Args:
        x: One row for each sequence.
        y: Sequences, of which only the lengths count.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4])
        ...     y = paddle.static.data("y", [None], lod_level=1)
        ...     paddle.static.nn.sequence_expand_as(x, y).lod_level
        1
    """
    result = _call(_ragged.expand, (x, None, _lod(y)[-1]), x.shape[1:], None)
    result.lod = _lod(y)
    return result


def sequence_pad(
    x: Tensor, pad_value: Tensor | float, maxlen: int | None = None, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Pad the sequences to one length.

    Args:
        x: Sequences.
        pad_value: A number or a row to pad with.
        maxlen: The length; by default, the longest.

    Returns:
        The batch, [sequences, length, ...], and the lengths before padding.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4], lod_level=1)
        ...     paddle.static.nn.sequence_pad(x, 0.0, 9)[0].shape
        paddle.Size([-1, 9, 4])
    """
    lengths, shape = _lod(x)[-1], [DYNAMIC if maxlen is None else maxlen, *x.shape[1:]]
    return _call(_ragged.pad, (x, lengths, pad_value, maxlen), shape), lengths.clone()


def sequence_unpad(x: Tensor, length: Tensor, name: str | None = None) -> Tensor:
    """Turn a padded batch into sequences.

    Args:
        x: [sequences, length, ...].
        length: How much of each to keep.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 9, 4])
        ...     n = paddle.static.data("n", [None], "int64")
        ...     paddle.static.nn.sequence_unpad(x, n).shape
        paddle.Size([-1, 4])
    """
    lengths = builder("sequence_unpad").variable(length.flatten().astype("int64"))
    return _call(_ragged.unpad, (x, lengths), x.shape[2:], (lengths,))


def sequence_reshape(input: Tensor, new_dim: int) -> Tensor:
    """Cut the elements of each sequence into rows of another width.

    Args:
        input: Sequences of feature vectors.
        new_dim: The new width, which must divide the number of elements of each.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4], lod_level=1)
        ...     paddle.static.nn.sequence_reshape(x, 2).shape
        paddle.Size([-1, 2])
    """
    return _call(_ragged.reshape, (input, _lod(input)[-1], new_dim), [new_dim], None)


def sequence_slice(
    input: Tensor, offset: Tensor, length: Tensor, name: str | None = None
) -> Tensor:
    """Keep a part of each sequence.

    Args:
        input: Sequences.
        offset: Where each part starts.
        length: How long it is.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4], lod_level=1)
        ...     n = paddle.static.data("n", [2], "int64")
        ...     paddle.static.nn.sequence_slice(x, n, n).lod_level
        1
    """
    return _call(_ragged.slices, (input, _lod(input)[-1], offset, length), input.shape[1:], None)


def sequence_scatter(
    input: Tensor, index: Tensor, updates: Tensor, name: str | None = None
) -> Tensor:
    """Add each sequence of updates to one row of a matrix.

    Args:
        input: One row for each sequence.
        index: Sequences of column numbers.
        updates: What to add in each of those places.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 6])
        ...     i = paddle.static.data("i", [None, 1], "int64", 1)
        ...     paddle.static.nn.sequence_scatter(x, i, i.astype("float32")).shape
        paddle.Size([-1, 6])
    """
    return _call(_ragged.scatter, (input, index, _lod(index)[-1], updates), input.shape[1:])


def sequence_enumerate(
    input: Tensor, win_size: int, pad_value: int = 0, name: str | None = None
) -> Tensor:
    """For each id, the window of ids that starts with it.

    Args:
        input: Sequences of single ids.
        win_size: The length of a window.
        pad_value: Stands for the ids past the end of a sequence.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 1], "int64", 1)
        ...     paddle.static.nn.sequence_enumerate(x, 3).shape
        paddle.Size([-1, 3])
    """
    return _windows(input, 0, win_size, pad_value).flatten(1)
