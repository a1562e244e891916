"""Rules for the operations of neural networks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle._graph.formats.importer import Importer
from paddle._graph.formats.rules.declare import Operand, direct, integer, ints, number, rank, rule
from paddle._graph.ir import Value
from paddle.nn.functional._recurrence import recurrence
from paddle.tensor._indexing import getitem

for _name in ("mish", "relu", "sigmoid", "silu", "softsign"):
    direct(_name, getattr(F, _name), "x")

direct("affine_grid", F.affine_grid, "theta", "out_shape:ints", "align_corners=")
direct("celu", F.celu, "x", "alpha=")
direct("channel_shuffle", F.channel_shuffle, "x", "groups=", "data_format=")
direct("elu", F.elu, "x", "alpha=")
direct("gelu", F.gelu, "x", "approximate=")
direct("grid_sample", F.grid_sample, "x", "grid", "mode=", "padding_mode=", "align_corners=")
direct("hardshrink", F.hardshrink, "x", "threshold=")
direct("hardsigmoid", F.hardsigmoid, "x", "slope=", "offset=")
direct("hardtanh", F.hardtanh, "x", "min=t_min", "max=t_max")
direct("leaky_relu", F.leaky_relu, "x", "negative_slope=")
direct("log_softmax", F.log_softmax, "x", "axis=")
direct("logsigmoid", F.log_sigmoid, "x")
direct("maxout", F.maxout, "x", "groups=", "axis=")
direct("one_hot", F.one_hot, "x", "num_classes:int")
direct("pad", F.pad, "x", "value:number", "pad=paddings")
direct("pad3d", F.pad, "x", "pad:ints", "mode=", "value=pad_value", "data_format=")
direct("pixel_shuffle", F.pixel_shuffle, "x", "upscale_factor=", "data_format=")
direct("pixel_unshuffle", F.pixel_unshuffle, "x", "downscale_factor=", "data_format=")
direct("selu", F.selu, "x", "scale=", "alpha=")
direct("softmax", F.softmax, "x", "axis=")
direct("softplus", F.softplus, "x", "beta=", "threshold=")
direct("softshrink", F.softshrink, "x", "threshold=")
direct("tanh_shrink", F.tanhshrink, "x")
direct("temporal_shift", F.temporal_shift, "x", "seg_num=", "shift_ratio=", "data_format=")
direct("thresholded_relu", F.thresholded_relu, "x", "threshold=", "value=")
direct("unfold", F.unfold, "x", "kernel_sizes=", "strides=", "paddings=", "dilations=")


def _layout(data_format: str, spatial: int) -> str:
    """Files say NCHW, NHWC or AnyLayout whatever the number of spatial axes."""
    axes = {2: "HW", 3: "DHW"}.get(spatial, "L")
    return f"N{axes}C" if data_format.endswith("C") else f"NC{axes}"


def _padding(paddings: Sequence[int], algorithm: str) -> Sequence[int] | str:
    return algorithm if algorithm in ("SAME", "VALID") else paddings


@rule("relu6")
def _relu6(importer: Importer, x: Operand, *, threshold: float = 6.0) -> Value:
    if threshold == 6:
        return importer.call(F.relu6, x)
    return importer.call(F.hardtanh, x, 0.0, threshold)


@rule("swish")
def _swish(importer: Importer, x: Operand, *, beta: float = 1.0) -> Value:
    if beta == 1:
        return importer.call(F.swish, x)
    gate = importer.call(F.sigmoid, importer.call(paddle.scale, x, beta))
    return importer.call(paddle.multiply, x, gate)


@rule("hardswish")
def _hardswish(
    importer: Importer, x: Operand, *, threshold: float = 6, scale: float = 6, offset: float = 3
) -> Value:
    if (threshold, scale, offset) != (6, 6, 3):
        raise NotImplementedError("its threshold, scale and offset are not 6, 6 and 3")
    return importer.call(F.hardswish, x)


@rule("prelu")
def _prelu(
    importer: Importer, x: Operand, alpha: Operand, *, mode: str, data_format: str = "NCHW"
) -> Value:
    if mode == "element":
        raise NotImplementedError("it has a slope for each element")
    slopes = importer.call(paddle.flatten, alpha)
    return importer.call(F.prelu, x, slopes, _layout(data_format, 2))


@rule("dropout")
def _dropout(
    importer: Importer,
    x: Operand,
    seed: Operand = None,
    computed_p: Operand = None,
    *,
    p: float = 0.5,
    is_test: bool = False,
    mode: str = "downgrade_in_infer",
) -> Value:
    mode = mode.replace("downgrade", "downscale")
    p = p if computed_p is None else number(computed_p)
    return importer.call(F.dropout, x, p, training=not is_test, mode=mode)


@rule("embedding")
def _embedding(importer: Importer, ids: Operand, table: Operand, *, padding_idx: int = -1) -> Value:
    return importer.call(F.embedding, ids, table, None if padding_idx == -1 else padding_idx)


@rule("lookup_table")
def _lookup_table(importer: Importer, ids: Operand, table: Operand, *, padding_idx: int) -> Value:
    ids = importer.call(paddle.squeeze, ids, [-1])
    return _embedding(importer, ids, table, padding_idx=padding_idx)


@rule("sequence_mask")
def _sequence_mask(importer: Importer, x: Operand, maxlen: Operand, *, out_dtype: str) -> Value:
    maxlen = integer(maxlen)
    return importer.call(F.sequence_mask, x, None if maxlen == -1 else maxlen, out_dtype)


@rule("conv2d depthwise_conv2d conv3d")
def _convolution(
    importer: Importer,
    x: Operand,
    weight: Operand,
    bias: Operand = None,
    residual: Operand = None,
    *,
    strides: list[int],
    paddings: list[int],
    dilations: list[int],
    groups: int = 1,
    padding_algorithm: str = "EXPLICIT",
    data_format: str = "NCHW",
    fuse_activation: str = "",
    fuse_relu_before_depthwise_conv: bool = False,
) -> Value:
    if residual is not None or fuse_activation or fuse_relu_before_depthwise_conv:
        raise NotImplementedError("it has been fused for another engine")
    function = F.conv2d if len(strides) == 2 else F.conv3d
    padding, layout = _padding(paddings, padding_algorithm), _layout(data_format, len(strides))
    return importer.call(function, x, weight, bias, strides, padding, dilations, groups, layout)


@rule("conv2d_transpose depthwise_conv2d_transpose conv3d_transpose")
def _transposed_convolution(
    importer: Importer,
    x: Operand,
    weight: Operand,
    computed_size: Operand = None,
    bias: Operand = None,
    *,
    strides: list[int],
    paddings: list[int],
    dilations: list[int],
    output_padding: Sequence[int] = (),
    output_size: Sequence[int] = (),
    groups: int = 1,
    padding_algorithm: str = "EXPLICIT",
    data_format: str = "NCHW",
) -> Value:
    size = ints(computed_size) or output_size or None
    return importer.call(
        F.conv2d_transpose if len(strides) == 2 else F.conv3d_transpose,
        x,
        weight,
        bias,
        strides,
        _padding(paddings, padding_algorithm),
        output_padding=0 if size else output_padding or 0,
        dilation=dilations,
        groups=groups,
        output_size=size,
        data_format=_layout(data_format, len(strides)),
    )


@rule("pool2d pool3d")
def _pool(
    importer: Importer,
    x: Operand,
    computed_size: Operand = None,
    *,
    pooling_type: str,
    strides: list[int],
    paddings: list[int],
    kernel_size: list[int] | None = None,
    ceil_mode: bool = False,
    exclusive: bool = True,
    global_pooling: bool = False,
    adaptive: bool = False,
    padding_algorithm: str = "EXPLICIT",
    data_format: str = "NCHW",
) -> Value:
    spatial = rank(x) - 2
    layout = _layout(data_format, spatial)
    size = [1] * spatial if global_pooling else ints(computed_size) or kernel_size
    if pooling_type not in ("avg", "max"):
        raise NotImplementedError(f"its pooling_type is {pooling_type!r}")
    name = f"{pooling_type}_pool{spatial}d"
    if not (adaptive or global_pooling):
        options = {"exclusive": exclusive} if pooling_type == "avg" else {}
        window = size, strides, _padding(paddings, padding_algorithm)
        return importer.call(
            getattr(F, name), x, *window, ceil_mode=ceil_mode, data_format=layout, **options
        )
    if pooling_type == "avg":
        return importer.call(getattr(F, f"adaptive_{name}"), x, size, layout)
    if layout.endswith("C"):
        raise NotImplementedError("it is an adaptive maximum over channels-last data")
    return importer.call(getattr(F, f"adaptive_{name}"), x, size)


@rule("max_pool2d_with_index max_pool3d_with_index")
def _max_pool_with_index(
    importer: Importer,
    x: Operand,
    *,
    kernel_size: list[int],
    strides: list[int],
    paddings: list[int],
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Value, ...]:
    name = f"max_pool{len(kernel_size)}d"
    if adaptive or global_pooling:
        size = 1 if global_pooling else kernel_size
        return tuple(importer.call_many(2, getattr(F, f"adaptive_{name}"), x, size, True))
    window = kernel_size, strides, paddings
    return tuple(importer.call_many(2, getattr(F, name), x, *window, True, ceil_mode))


@rule("batch_norm batch_norm_ sync_batch_norm_")
def _batch_norm(
    importer: Importer,
    x: Operand,
    *statistics_and_weights: Operand,
    epsilon: float,
    momentum: float = 0.9,
    data_format: str = "NCHW",
    is_test: bool = False,
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> Value:
    training = not (use_global_stats or (is_test and not trainable_statistics))
    layout = _layout(data_format, rank(x) - 2)
    return importer.call(
        F.batch_norm, x, *statistics_and_weights, training, momentum, epsilon, layout
    )


@rule("layer_norm")
def _layer_norm(
    importer: Importer,
    x: Operand,
    scale: Operand,
    bias: Operand,
    *,
    epsilon: float,
    begin_norm_axis: int,
) -> Value:
    sizes = list(x.shape[begin_norm_axis:])
    if -1 in sizes:
        actual = importer.call(paddle.shape, x)
        sizes = [importer.call(getitem, actual, axis) for axis in range(-len(sizes), 0)]
    return importer.call(F.layer_norm, x, sizes, scale, bias, epsilon)


@rule("group_norm")
def _group_norm(
    importer: Importer,
    x: Operand,
    scale: Operand,
    bias: Operand,
    *,
    epsilon: float,
    groups: int,
    data_format: str = "NCHW",
) -> Value:
    layout = _layout(data_format, rank(x) - 2)
    return importer.call(F.group_norm, x, groups, epsilon, scale, bias, layout)


@rule("instance_norm")
def _instance_norm(
    importer: Importer, x: Operand, scale: Operand, bias: Operand, *, epsilon: float
) -> Value:
    return importer.call(F.instance_norm, x, weight=scale, bias=bias, eps=epsilon)


@rule("nearest_interp linear_interp bilinear_interp trilinear_interp bicubic_interp")
def _interpolate(
    importer: Importer,
    x: Operand,
    out_size: Operand,
    size_list: Operand,
    computed_scale: Operand,
    *,
    interp_method: str,
    align_corners: bool,
    align_mode: int = 1,
    data_format: str = "NCHW",
    out_d: int = -1,
    out_h: int = -1,
    out_w: int = -1,
    scale: list[float] | float = 0.0,
) -> Value:
    if align_corners and interp_method == "nearest":
        raise NotImplementedError("it aligns corners")
    spatial = rank(x) - 2
    factors = scale if isinstance(scale, list) else [scale] * spatial
    target: dict[str, Any] = {"size": [out_d, out_h, out_w][-spatial:]}
    if size_list or out_size:
        target = {"size": ints(size_list or out_size)}
    elif computed_scale is not None:
        target = {"scale_factor": computed_scale}
    elif min(factors, default=0) > 0:
        target = {"scale_factor": factors}
    return importer.call(
        F.interpolate,
        x,
        **target,
        mode=interp_method,
        align_corners=align_corners,
        align_mode=align_mode,
        data_format=_layout(data_format, spatial),
    )


@rule("rnn")
def _rnn(
    importer: Importer,
    x: Operand,
    initial: list[Operand],
    weights: list[Operand],
    lengths: Operand,
    dropout_state: Operand = None,
    *,
    mode: str,
    num_layers: int,
    is_bidirec: bool,
    is_test: bool = False,
    dropout_prob: float = 0.0,
) -> tuple[Value, None, list[Value]]:
    directions = 2 if is_bidirec else 1
    if len(weights) != 4 * num_layers * directions:
        raise NotImplementedError(f"it has {len(weights)} weights for {num_layers} layers")
    matrices, biases = weights[: len(weights) // 2], weights[len(weights) // 2 :]
    finals = []
    for layer in range(num_layers):
        if layer and dropout_prob and not is_test:
            x = importer.call(F.dropout, x, dropout_prob)
        outputs = []
        for direction in range(directions):
            cell = layer * directions + direction
            states = [importer.call(getitem, state, cell) for state in initial]
            own = matrices[2 * cell : 2 * cell + 2] + biases[2 * cell : 2 * cell + 2]
            output, *last = importer.call_many(
                1 + len(states), recurrence, mode, x, states, own, lengths, direction == 1
            )
            outputs.append(output)
            finals.append(last)
        x = importer.call(paddle.concat, outputs, -1) if is_bidirec else outputs[0]
    return x, None, [importer.call(paddle.stack, list(kind)) for kind in zip(*finals, strict=True)]
