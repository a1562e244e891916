"""Normalisations that make their own parameters."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, unimplemented
from paddle._graph import calls
from paddle.nn import SpectralNorm
from paddle.nn import functional as F
from paddle.nn.initializer import Constant
from paddle.static.nn._parameters import Parameters, activated, channel_axis
from paddle.static.program import builder

if TYPE_CHECKING:
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["batch_norm", "data_norm", "group_norm", "instance_norm", "layer_norm", "spectral_norm"]


def _affine(
    parameters: Parameters, size: int, scale: ParamAttrLike, shift: ParamAttrLike
) -> tuple[Tensor | None, Tensor | None]:
    return parameters.optional([size], scale, Constant(1.0)), parameters.bias([size], shift)


def _format_of(x: Tensor, layout: str) -> str:
    """The name of `layout` at the rank of `x`."""
    spatial = {3: "L", 4: "HW", 5: "DHW"}.get(x.ndim, "")
    return f"NC{spatial}" if channel_axis(x, layout) == 1 else f"N{spatial}C"


def batch_norm(
    input: Tensor,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Tensor:
    """Normalise each channel over the batch, and keep running statistics for testing.

    Args:
        input: A batch with a channel axis.
        act: The name of an activation.
        is_test: Whether to use the running statistics and leave them as they are.
        momentum: The weight of the old running statistics in each update.
        epsilon: Added to the variance.
        param_attr: How to make the scale; False leaves it out.
        bias_attr: How to make the shift; False leaves it out.
        data_layout: Where the channels are.
        in_place: A hint on memory use, which has no effect.
        moving_mean_name: The name of the running mean.
        moving_variance_name: The name of the running variance.
        do_model_average_for_mean_and_var: Whether moving averages of the model include those two.
        use_global_stats: Whether to use the running statistics in training too.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     _ = paddle.static.nn.batch_norm(paddle.static.data("x", [None, 3, 8, 8]), name="bn")
        >>> [parameter.name for parameter in main.all_parameters()]
        ['bn.w_0', 'bn.b_0', 'bn.w_1', 'bn.w_2']
    """
    parameters = Parameters("batch_norm", name, input)
    size = input.shape[channel_axis(input, data_layout)]
    scale, shift = _affine(parameters, size, param_attr, bias_attr)
    mean = parameters.statistic([size], Constant(0.0), moving_mean_name)
    variance = parameters.statistic([size], Constant(1.0), moving_variance_name)
    for statistic in (mean, variance):
        vars(statistic)["do_model_average"] = do_model_average_for_mean_and_var
    result = F.batch_norm(
        input,
        mean,
        variance,
        scale,
        shift,
        training=not is_test,
        momentum=momentum,
        epsilon=epsilon,
        data_format=_format_of(input, data_layout),
        use_global_stats=use_global_stats or None,
    )
    return activated(result, act)


def layer_norm(
    input: Tensor,
    scale: bool = True,
    shift: bool = True,
    begin_norm_axis: int = 1,
    epsilon: float = 1e-5,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Normalise each sample over its last axes.

    Args:
        input: The input.
        scale: Whether to learn a scale.
        shift: Whether to learn a shift.
        begin_norm_axis: The first of the axes.
        epsilon: Added to the variance.
        param_attr: How to make the scale.
        bias_attr: How to make the shift.
        act: The name of an activation.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.layer_norm(paddle.static.data("x", [None, 3, 8])).shape
        paddle.Size([-1, 3, 8])
    """
    parameters, shape = Parameters("layer_norm", name, input), list(input.shape[begin_norm_axis:])
    if not shape or min(shape) < 0:
        raise invalid_argument(f"layer_norm: the sizes to normalise must be known, not {shape}.")
    attrs = param_attr if scale else False, bias_attr if shift else False
    weight, bias = _affine(parameters, math.prod(shape), *attrs)
    return activated(F.layer_norm(input, shape, weight, bias, epsilon), act)


def group_norm(
    input: Tensor,
    groups: int,
    epsilon: float = 1e-5,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    act: str | None = None,
    data_layout: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Normalise each sample over each group of channels.

    Args:
        input: A batch with a channel axis.
        groups: The number of groups.
        epsilon: Added to the variance.
        param_attr: How to make the scale; by default there is none.
        bias_attr: How to make the shift; by default there is none.
        act: The name of an activation.
        data_layout: Where the channels are.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.group_norm(paddle.static.data("x", [None, 4, 8, 8]), 2).shape
        paddle.Size([-1, 4, 8, 8])
    """
    parameters = Parameters("group_norm", name, input)
    size = input.shape[channel_axis(input, data_layout)]
    scale, shift = _affine(parameters, size, param_attr or False, bias_attr or False)
    layout = _format_of(input, data_layout)
    return activated(F.group_norm(input, groups, epsilon, scale, shift, layout), act)


def instance_norm(
    input: Tensor,
    epsilon: float = 1e-5,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    name: str | None = None,
) -> Tensor:
    """Normalise each channel of each sample.

    Args:
        input: [batch, channels, ...].
        epsilon: Added to the variance.
        param_attr: How to make the scale; by default there is none.
        bias_attr: How to make the shift; by default there is none.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.instance_norm(paddle.static.data("x", [None, 4, 8, 8])).shape
        paddle.Size([-1, 4, 8, 8])
    """
    parameters, layout = Parameters("instance_norm", name, input), _format_of(input, "NCHW")
    scale, shift = _affine(parameters, input.shape[1], param_attr or False, bias_attr or False)
    return F.instance_norm(input, weight=scale, bias=shift, eps=epsilon, data_format=layout)


def data_norm(
    input: Tensor,
    act: str | None = None,
    epsilon: float = 1e-5,
    param_attr: dict[str, float] | None = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    slot_dim: int = -1,
    sync_stats: bool = False,
    summary_decay_rate: float = 0.9999999,
    enable_scale_and_shift: bool = False,
) -> Tensor:
    """Normalise features by totals over all batches so far. A clone for testing freezes those.

    Args:
        input: [batch, features].
        act: The name of an activation.
        epsilon: Added to each squared deviation.
        param_attr: First values under the keys "batch_size", "batch_sum", "batch_square",
            "scale_w" and "bias".
        data_layout: Has no effect on two axes.
        in_place: A hint on memory use, which has no effect.
        moving_mean_name: The name of the total of the values.
        moving_variance_name: The name of the total of the squared deviations.
        do_model_average_for_mean_and_var: Whether moving averages of the model include the totals.
        slot_dim: Must be -1.
        sync_stats: Must be False.
        summary_decay_rate: The weight of the old totals in each update.
        enable_scale_and_shift: Whether to learn a scale and a shift.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.data_norm(paddle.static.data("x", [None, 4])).shape
        paddle.Size([-1, 4])
    """
    parameters = Parameters("data_norm", name, input)
    if slot_dim > 0 or sync_stats:
        raise unimplemented("data_norm takes neither slot_dim nor sync_stats.")
    if input.ndim != 2:
        raise invalid_argument(f"data_norm: input must have 2 axes, not shape {list(input.shape)}.")
    first = {"batch_size": 1e4, "batch_sum": 0.0, "batch_square": 1e4, "scale_w": 1.0, "bias": 0.0}
    first |= param_attr if isinstance(param_attr, dict) else {}
    names = {
        "batch_size": None,
        "batch_sum": moving_mean_name,
        "batch_square": moving_variance_name,
    }
    totals = [
        parameters.statistic(input.shape[1:], Constant(first[k]), n) for k, n in names.items()
    ]
    for each in totals:
        vars(each)["do_model_average"] = do_model_average_for_mean_and_var
    count, total, squares = (each.clone() for each in totals)
    centered = input - total / count
    result = centered * (count / squares).sqrt()
    if enable_scale_and_shift:
        attrs = Constant(first["scale_w"]), Constant(first["bias"])
        scale, shift = (parameters.weight(input.shape[1:], attr) for attr in attrs)
        result = result * scale + shift

    def accumulate(x: Tensor, deviations: Tensor) -> None:
        terms = paddle.ones_like(x), x, deviations.square() + epsilon
        for each, term in zip(totals, terms, strict=True):
            each.scale_(summary_decay_rate).add_(term.sum(0))

    builder("data_norm").append(calls.while_training, (accumulate, input, centered), {}, None)
    return activated(result, act)


def spectral_norm(
    weight: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, name: str | None = None
) -> Tensor:
    """Divide a weight by an estimate of its largest singular value.

    Args:
        weight: The weight.
        dim, power_iters, eps: As in `nn.SpectralNorm`.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.spectral_norm(paddle.static.data("w", [3, 4])).shape
        paddle.Size([3, 4])
    """
    result: Tensor = SpectralNorm(weight.shape, dim, power_iters, eps, weight.dtype)(weight)
    return result
