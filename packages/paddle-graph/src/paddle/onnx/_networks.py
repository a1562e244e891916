"""Convolutions, pooling, norms and recurrences."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from paddle.onnx._builder import Builder, NoForm, Value, rule

# Where ONNX has each gate among Paddle's, and the operator.
_CELLS = {
    "LSTM": ([0, 3, 1, 2], "LSTM"),
    "GRU": ([1, 0, 2], "GRU"),
    "RNN_TANH": ([0], "RNN"),
    "RNN_RELU": ([0], "RNN"),
}


def _on_images(names: str) -> Callable[[Callable[..., Value]], None]:
    """Declare a rule that knows only channels-first images."""

    def declare(function: Callable[..., Value]) -> None:
        @functools.wraps(function)
        def apply(b: Builder, x: Value, *rest: Any, data_format: str = "NCHW", **named: Any) -> Any:
            if not data_format.endswith("C") or x.rank < 3:
                return function(b, x, *rest, **named)
            order = [0, x.rank - 1, *range(1, x.rank - 1)]
            turned = b.Transpose(x, perm=order)._replace(shape=tuple(x.shape[i] for i in order))
            result = function(b, turned._replace(dtype=x.dtype), *rest, **named)
            return b.Transpose(result, perm=[0, *range(2, x.rank), 1])

        rule(names, also="data_format")(apply)

    return declare


def _padding(paddings: Sequence[int], algorithm: str, rank: int) -> dict[str, Any]:
    if algorithm == "SAME":
        return {"auto_pad": "SAME_UPPER"}
    return {"pads": [*paddings] * 2 if len(paddings) == rank else [*paddings[::2], *paddings[1::2]]}


@_on_images("conv2d depthwise_conv2d conv3d")
def _conv(
    b: Builder,
    x: Value,
    weight: Value,
    *,
    strides: list[int],
    paddings: list[int],
    padding_algorithm: str,
    dilations: list[int],
    groups: int,
) -> Value:
    padding = _padding(paddings, padding_algorithm, len(strides))
    dilated = None if padding_algorithm == "SAME" else dilations
    return b.Conv(x, weight, strides=strides, dilations=dilated, group=groups, **padding)


@_on_images("conv2d_transpose")
def _conv_transpose(
    b: Builder,
    x: Value,
    weight: Value,
    size: Value,
    *,
    strides: list[int],
    paddings: list[int],
    output_padding: list[int],
    padding_algorithm: str,
    dilations: list[int],
    groups: int,
) -> Value:
    if padding_algorithm == "SAME" or (size.known() and -1 in x.shape[2:]):
        raise NoForm
    pads = _padding(paddings, padding_algorithm, 2)["pads"]
    extra = [
        wanted + pads[i] + pads[i + 2] - 1
        - (x.shape[2 + i] - 1) * strides[i]
        - (weight.shape[2 + i] - 1) * dilations[i]
        for i, wanted in enumerate(size.known())
    ]  # fmt: skip
    options = {"strides": strides, "dilations": dilations, "group": groups, "pads": pads}
    return b.ConvTranspose(x, weight, output_padding=extra or output_padding or None, **options)


def _averaging(b: Builder, x: Value, axis: int, count: int) -> Value:
    """The matrix, [size, count], whose columns average the adaptive windows along an axis."""
    size, windows = b.size(x, axis), b.Range(0, count, 1)
    starts = b.Div(b.Mul(windows, size), count)
    ends = b.Div(b.Add(b.Mul(b.Add(windows, 1), size), count - 1), count)
    positions = b.Unsqueeze(b.Range(0, size, 1), [1])
    inside = b.And(b.GreaterOrEqual(positions, starts), b.Less(positions, ends))
    return b.Div(b.cast(inside, x.dtype), b.cast(b.Sub(ends, starts), x.dtype))


@_on_images("pool2d")
def _pool(
    b: Builder,
    x: Value,
    size: Value,
    *,
    pooling_type: str,
    adaptive: bool,
    strides: list[int],
    paddings: list[int],
    padding_algorithm: str,
    ceil_mode: bool,
    exclusive: bool,
) -> Value:
    if adaptive and size.known() == [1, 1]:
        return b.GlobalAveragePool(x)
    if adaptive:
        down, across = (_averaging(b, x, 2 + i, count) for i, count in enumerate(size.known()))
        return b.MatMul(b.Transpose(down), b.MatMul(x, across))
    window = {"kernel_shape": size.known(), "strides": strides, "ceil_mode": ceil_mode}
    window |= _padding(paddings, padding_algorithm, 2)
    if pooling_type == "max":
        return b.MaxPool(x, **window)
    return b.AveragePool(x, count_include_pad=not exclusive, **window)


@rule("max_pool2d_with_index")
def _adaptive_max_pool(b: Builder, x: Value, *, kernel_size: list[int]) -> Value:
    if kernel_size == [1, 1]:
        return b.GlobalMaxPool(x)
    for axis, count in enumerate(kernel_size, 2):
        size = b.Reshape(b.size(x, axis), [1])
        starts = [b.Div(b.Mul(size, i), count) for i in range(count)]
        ends = [b.Div(b.Add(b.Mul(size, i + 1), count - 1), count) for i in range(count)]
        windows = (b.Slice(x, *bounds, [axis]) for bounds in zip(starts, ends, strict=True))
        x = b.Concat(*(b.reduce("Max", window, [axis]) for window in windows), axis=axis)
    return x


def _or_filled(b: Builder, given: Value | None, number: float, count: int, dtype: str) -> Value:
    return given or b.constant([number] * count, dtype)


@_on_images("batch_norm_")
def _batch_norm(
    b: Builder,
    x: Value,
    mean: Value,
    variance: Value,
    weight: Value | None,
    bias: Value | None,
    *,
    epsilon: float,
    use_global_stats: bool,
) -> Value:
    if not use_global_stats:
        raise NoForm
    affine = (_or_filled(b, z, n, mean.shape[0], x.dtype) for z, n in ((weight, 1), (bias, 0)))
    return b.BatchNormalization(x, *affine, mean, variance, epsilon=epsilon)


def _normalized(b: Builder, x: Value, epsilon: Value) -> Value:
    centred = b.Sub(x, b.reduce("Mean", x, [-1]))
    return b.Div(centred, b.Sqrt(b.Add(b.reduce("Mean", b.Mul(centred, centred), [-1]), epsilon)))


def _affine(b: Builder, x: Value, weight: Value | None, bias: Value | None) -> Value:
    x = b.Mul(x, weight) if weight else x
    return b.Add(x, bias) if bias else x


@rule("layer_norm")
def _layer_norm(
    b: Builder, x: Value, weight: Value | None, bias: Value | None, *, epsilon: float
) -> Value:
    if b.opset >= 17 and weight:
        return b.LayerNormalization(x, weight, bias, epsilon=epsilon)
    return _affine(b, _normalized(b, x, b.constant(epsilon, x.dtype)), weight, bias)


@_on_images("group_norm instance_norm")
def _group_norm(
    b: Builder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    *,
    epsilon: float,
    groups: int = 0,
) -> Value:
    grouped = _normalized(b, b.Reshape(x, [0, groups, -1]), b.constant(epsilon, x.dtype))
    spread = (z and b.Reshape(z, [-1] + [1] * (x.rank - 2)) for z in (weight, bias))
    return _affine(b, b.Reshape(grouped, b.Shape(x)), *spread)


@rule("dropout")
def _dropout(b: Builder, x: Value, seed: None, p: Value, *, is_test: bool, mode: str) -> Value:
    if not is_test:
        return b.Dropout(x, b.scalar(p), b.constant(True, "bool"))
    return x if mode == "upscale_in_train" else b.Mul(x, b.constant(1 - p.known()[0], x.dtype))


@rule("embedding")
def _embedding(b: Builder, ids: Value, table: Value, *, padding_idx: int) -> Value:
    rows = b.Gather(table, ids)
    if padding_idx < 0:
        return rows
    is_padding = b.Unsqueeze(b.Equal(b.cast(ids, "int64"), padding_idx), [-1])
    return b.Where(is_padding, b.constant(0, table.dtype), rows)


@_on_images("channel_shuffle")
def _channel_shuffle(b: Builder, x: Value, *, groups: int) -> Value:
    split = b.Reshape(x, [0, groups, x.shape[1] // groups, -1])
    return b.Reshape(b.Transpose(split, perm=[0, 2, 1, 3]), b.Shape(x))


@_on_images("pixel_shuffle")
def _pixel_shuffle(b: Builder, x: Value, *, upscale_factor: int) -> Value:
    return b.DepthToSpace(x, blocksize=upscale_factor, mode="CRD")


@_on_images("nearest_interp bilinear_interp bicubic_interp")
def _interpolate(
    b: Builder,
    x: Value,
    sizes: Value | None,
    *unused: None,
    scale: list[float],
    interp_method: str,
    align_corners: bool,
    align_mode: int,
) -> Value:
    mode = interp_method.removeprefix("bi")
    is_centred = mode == "cubic" or (mode == "linear" and align_mode == 0)
    origin = "align_corners" if align_corners else "half_pixel" if is_centred else "asymmetric"
    options = {"mode": mode, "nearest_mode": "floor", "coordinate_transformation_mode": origin}
    if sizes is None:
        return b.Resize(x, None, b.constant([1, 1, *scale], "float32"), **options)
    shape = b.Concat(b.Slice(b.Shape(x), [0], [2]), b.cast(sizes, "int64"), axis=0)
    return b.Resize(x, None, None, shape, **options)


@rule("rnn")
def _recurrence(
    b: Builder,
    x: Value,
    states: list[Value],
    weights: list[Value],
    lengths: Value | None,
    unused: Value,
    *,
    mode: str,
    is_bidirec: bool,
    hidden_size: int,
) -> Any:
    (gates, operator), directions = _CELLS[mode], 1 + is_bidirec
    order = [gate * hidden_size + unit for gate in gates for unit in range(hidden_size)]
    first, second, *biases = (b.Gather(z, order) for z in (*weights[:2], *weights[-2:]))
    stacked = (
        b.Concat(*[b.Unsqueeze(z, [0])] * directions, axis=0)
        for z in (first, second, b.Concat(*biases, axis=0))
    )
    options: dict[str, Any] = {"direction": "bidirectional" if is_bidirec else "forward"}
    options |= {"linear_before_reset": 1} if mode == "GRU" else {}
    options |= {"activations": ["Relu"] * directions} if mode == "RNN_RELU" else {}
    outputs, *last = b.node(
        operator, 1 + len(states), x, *stacked, lengths, *states, hidden_size=hidden_size, **options
    )
    return b.Reshape(b.Transpose(outputs, perm=[0, 2, 1, 3]), [0, 0, -1]), None, last
