"""Convolutions, norms and recurrences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from paddle.onnx._builder import Builder, NoForm, Value, on_images, rule

# Where ONNX has each gate among Paddle's, and the operator.
_CELLS = {
    "LSTM": ([0, 3, 1, 2], "LSTM"),
    "GRU": ([1, 0, 2], "GRU"),
    "RNN_TANH": ([0], "RNN"),
    "RNN_RELU": ([0], "RNN"),
}


def padding_of(paddings: Sequence[int], algorithm: str, rank: int) -> dict[str, Any]:
    if algorithm == "SAME":
        return {"auto_pad": "SAME_UPPER"}
    return {"pads": [*paddings] * 2 if len(paddings) == rank else [*paddings[::2], *paddings[1::2]]}


@on_images("conv2d depthwise_conv2d conv3d")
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
    padding = padding_of(paddings, padding_algorithm, len(strides))
    dilated = None if padding_algorithm == "SAME" else dilations
    return b.Conv(x, weight, strides=strides, dilations=dilated, group=groups, **padding)


@on_images("conv2d_transpose conv3d_transpose")
def _conv_transpose(
    b: Builder,
    x: Value,
    weight: Value,
    size: Value | None = None,
    *,
    output_size: Sequence[int] = (),
    strides: list[int],
    paddings: list[int],
    output_padding: list[int],
    padding_algorithm: str,
    dilations: list[int],
    groups: int,
) -> Value:
    sizes, rank = size.known() if size else output_size, len(strides)
    if padding_algorithm == "SAME" or (sizes and -1 in x.shape[2:]):
        raise NoForm
    pads = padding_of(paddings, padding_algorithm, rank)["pads"]
    extra = [
        wanted + pads[i] + pads[i + rank] - 1
        - (x.shape[2 + i] - 1) * strides[i]
        - (weight.shape[2 + i] - 1) * dilations[i]
        for i, wanted in enumerate(sizes)
    ]  # fmt: skip
    options = {"strides": strides, "dilations": dilations, "group": groups, "pads": pads}
    return b.ConvTranspose(x, weight, output_padding=extra or output_padding or None, **options)


def _or_filled(b: Builder, given: Value | None, number: float, count: int, dtype: str) -> Value:
    return given or b.constant([number] * count, dtype)


@on_images("batch_norm_")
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


@rule("instance_norm")
def _instance_norm(
    b: Builder, x: Value, weight: Value | None, bias: Value | None, *, epsilon: float
) -> Value:
    channels = b.Slice(b.Shape(x), [1], [2])
    affine = (z or b.Expand(b.constant(n, x.dtype), channels) for z, n in ((weight, 1), (bias, 0)))
    return b.InstanceNormalization(x, *affine, epsilon=epsilon)


@on_images("group_norm")
def _group_norm(
    b: Builder,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    *,
    epsilon: float,
    groups: int,
) -> Value:
    grouped = _normalized(b, b.Reshape(x, [0, groups, -1]), b.constant(epsilon, x.dtype))
    spread = (z and b.Reshape(z, [-1] + [1] * (x.rank - 2)) for z in (weight, bias))
    return _affine(b, b.Reshape(grouped, b.Shape(x)), *spread)


@rule("dropout")
def _dropout(b: Builder, x: Value, seed: None, p: Value, *, is_test: bool, mode: str) -> Value:
    if not is_test:
        if p.elements is not None and p.known() == [1]:
            raise NoForm("with p=1")
        x = b.Dropout(x, b.scalar(p), b.constant(True, "bool"))._replace(dtype=x.dtype)
    return x if mode == "upscale_in_train" else b.Mul(x, b.constant(1 - p.known()[0], x.dtype))


@rule("embedding")
def _embedding(b: Builder, ids: Value, table: Value, *, padding_idx: int) -> Value:
    rows = b.Gather(table, ids)
    if padding_idx < 0:
        return rows
    is_padding = b.Unsqueeze(b.Equal(b.cast(ids, "int64"), padding_idx), [-1])
    return b.Where(is_padding, b.constant(0, table.dtype), rows)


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
    if lengths is not None:  # A runtime ends a sequence without steps with zeros.
        has_steps = b.Unsqueeze(b.Greater(lengths, b.constant(0, lengths.dtype)), [-1])
        last = [b.Where(has_steps, *pair) for pair in zip(last, states, strict=True)]
    return b.Reshape(b.Transpose(outputs, perm=[0, 2, 1, 3]), [0, 0, -1]), None, last
