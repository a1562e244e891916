"""An estimate of the arithmetic in one forward pass."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import paddle
from paddle import nn
from paddle._tensor import Tensor
from paddle.hapi.tracing import concrete_shape, count_elements, print_table, shapes, trace

__all__ = ["flops"]

Rule = Callable[[Any, Tensor, Tensor], int]
CustomRule = Callable[[Any, Any, Any], object]


def _convolution(layer: Any, x: Tensor, y: Tensor) -> int:
    window = layer._in_channels // layer._groups * math.prod(layer.weight.shape[2:])
    return int(y._numel * (window + (layer.bias is not None)))


def _adaptive_pool(layer: Any, x: Tensor, y: Tensor) -> int:
    window = math.prod(a // b for a, b in zip(x.shape, y.shape, strict=True))
    return y._numel * (window + 1)


def _rules() -> dict[type, Rule]:
    families: dict[tuple[type, ...], Rule] = {
        (nn.Conv1D, nn.Conv2D, nn.Conv3D): _convolution,
        (nn.Conv1DTranspose, nn.Conv2DTranspose, nn.Conv3DTranspose): _convolution,
        (nn.Linear,): lambda layer, x, y: x.shape[-1] * y._numel,
        (nn.BatchNorm, nn.BatchNorm2D): lambda layer, x, y: 2 * x._numel,
        (nn.LeakyReLU,): lambda layer, x, y: x._numel,
        (nn.ReLU, nn.ReLU6, nn.Dropout): lambda layer, x, y: 0,
        (nn.AvgPool1D, nn.AvgPool2D, nn.AvgPool3D): lambda layer, x, y: y._numel,
        (nn.AdaptiveAvgPool1D, nn.AdaptiveAvgPool2D, nn.AdaptiveAvgPool3D): _adaptive_pool,
    }
    return {kind: rule for kinds, rule in families.items() for kind in kinds}


def _apply_custom(rule: CustomRule, layer: nn.Layer, inputs: Any, output: Any) -> int:
    setattr(layer, "total_ops", paddle.zeros([1], "int64"))  # noqa: B010
    try:
        rule(layer, inputs, output)
        return int(layer.total_ops)
    finally:
        delattr(layer, "total_ops")


def flops(
    net: nn.Layer,
    input_size: Sequence[int],
    custom_ops: Mapping[type, CustomRule] | None = None,
    print_detail: bool = False,
) -> int:
    """Count the multiply-adds of convolutions, linear layers, batch norms and average pools.

    Args:
        net: The network. Only its innermost layers are counted, not the functions that it calls.
        input_size: The input's shape.
        custom_ops: For a type of layer, a function of (layer, inputs, output) that adds that
            call's count to `layer.total_ops`.
        print_detail: Whether to print a row for each call of a layer.

    Examples:
        >>> paddle.flops(nn.Linear(4, 2), [3, 4])
        Total Flops: 24     Total Params: 10
        24
    """
    rules, custom = _rules(), custom_ops or {}
    rows: list[tuple[Any, ...]] = []
    uncounted: set[str] = set()

    def observe(layer: nn.Layer, inputs: Any, output: Any) -> None:
        kind, count = type(layer), 0
        if kind in custom:
            count = _apply_custom(custom[kind], layer, inputs, output)
        elif kind in rules:
            count = rules[kind](layer, inputs[0], output)
        else:
            uncounted.add(kind.__name__)
        size = count_elements(layer.parameters())
        rows.append((layer.full_name(), shapes(inputs), shapes(output), size, count))

    everything = net.sublayers(include_self=True)
    layers = [layer for layer in everything if type(layer) in custom or not layer.sublayers()]
    trace(net, layers, paddle.zeros(concrete_shape(input_size)), observe)
    if print_detail:
        print_table(["Layer Name", "Input Shape", "Output Shape", "Params", "Flops"], rows)
    if uncounted:
        print(f"Counted as 0, for want of a rule in custom_ops: {', '.join(sorted(uncounted))}")
    total = sum(row[-1] for row in rows)
    print(f"Total Flops: {total}     Total Params: {count_elements(net.parameters())}")
    return int(total)
