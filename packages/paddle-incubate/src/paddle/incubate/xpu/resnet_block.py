"""ResNet's basic block in one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle import ParamAttr
from paddle._arguments import one_of
from paddle.nn import Layer
from paddle.nn import functional as F
from paddle.nn.initializer import Constant, Normal
from paddle.tensor._operands import tensor

if TYPE_CHECKING:
    from paddle import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["ResNetBasicBlock", "resnet_basic_block"]

_ROLES = ("filter", "scale", "bias", "mean", "var")


def resnet_basic_block(
    x: Tensor,
    filter1: Tensor,
    scale1: Tensor,
    bias1: Tensor,
    mean1: Tensor,
    var1: Tensor,
    filter2: Tensor,
    scale2: Tensor,
    bias2: Tensor,
    mean2: Tensor,
    var2: Tensor,
    filter3: Tensor | None,
    scale3: Tensor | None,
    bias3: Tensor | None,
    mean3: Tensor | None,
    var3: Tensor | None,
    stride1: int,
    stride2: int,
    stride3: int,
    padding1: int,
    padding2: int,
    padding3: int,
    dilation1: int,
    dilation2: int,
    dilation3: int,
    groups: int,
    momentum: float,
    eps: float,
    data_format: str,
    has_shortcut: bool,
    use_global_stats: bool | None = None,
    training: bool = False,
    trainable_statistics: bool = False,
    find_conv_max: bool = True,
) -> Tensor:
    """`relu(unit2(relu(unit1(x))) + unit3(x))`, where a unit is a convolution and a batch norm.

    Args:
        x: The images.
        has_shortcut: If False, `x` itself stands in for `unit3(x)`.
        use_global_stats: Whether the norms use their running statistics even in training.
        training: Whether they use the batch's statistics, and update the running ones.
        trainable_statistics: Whether they do so outside training too.
        find_conv_max: A hint for quantised hardware, which does not change the result.
    """
    from_batch = (training or trainable_statistics) and not use_global_stats

    def unit(
        y: Tensor, weights: Sequence[Tensor | None], stride: int, padding: int, dilation: int
    ) -> Tensor:
        kernel, *rest = (tensor(each, role) for each, role in zip(weights, _ROLES, strict=True))
        scale, bias, mean, var = (each.flatten() for each in rest)
        y = F.conv2d(y, kernel, None, stride, padding, dilation, groups, data_format)
        return F.batch_norm(y, mean, var, scale, bias, from_batch, momentum, eps, data_format)

    y = F.relu(unit(x, (filter1, scale1, bias1, mean1, var1), stride1, padding1, dilation1))
    y = unit(y, (filter2, scale2, bias2, mean2, var2), stride2, padding2, dilation2)
    if has_shortcut:
        x = unit(x, (filter3, scale3, bias3, mean3, var3), stride3, padding3, dilation3)
    return F.relu(x + y)


class ResNetBasicBlock(Layer):
    """The weights of `resnet_basic_block`. Each numbered argument belongs to that unit.

    Args:
        act: Must be "relu".
        is_test: Whether to behave as in evaluation, even in training mode.

    Examples:
        >>> block = ResNetBasicBlock(*[4, 4, 3] * 3, padding1=1, padding2=1)
        >>> block(paddle.rand([2, 4, 5, 5])).shape
        paddle.Size([2, 4, 5, 5])
    """

    def __init__(
        self,
        num_channels1: int,
        num_filter1: int,
        filter1_size: int,
        num_channels2: int,
        num_filter2: int,
        filter2_size: int,
        num_channels3: int,
        num_filter3: int,
        filter3_size: int,
        stride1: int = 1,
        stride2: int = 1,
        stride3: int = 1,
        act: str = "relu",
        momentum: float = 0.9,
        eps: float = 1e-05,
        data_format: str = "NCHW",
        has_shortcut: bool = False,
        use_global_stats: bool = False,
        is_test: bool = False,
        filter1_attr: ParamAttrLike = None,
        scale1_attr: ParamAttrLike = None,
        bias1_attr: ParamAttrLike = None,
        moving_mean1_name: str | None = None,
        moving_var1_name: str | None = None,
        filter2_attr: ParamAttrLike = None,
        scale2_attr: ParamAttrLike = None,
        bias2_attr: ParamAttrLike = None,
        moving_mean2_name: str | None = None,
        moving_var2_name: str | None = None,
        filter3_attr: ParamAttrLike = None,
        scale3_attr: ParamAttrLike = None,
        bias3_attr: ParamAttrLike = None,
        moving_mean3_name: str | None = None,
        moving_var3_name: str | None = None,
        padding1: int = 0,
        padding2: int = 0,
        padding3: int = 0,
        dilation1: int = 1,
        dilation2: int = 1,
        dilation3: int = 1,
        trainable_statistics: bool = False,
        find_conv_max: bool = True,
    ) -> None:
        super().__init__()
        one_of(act, ["relu"], "act")
        given = locals()
        self._settings = {
            f"{setting}{unit}": given[f"{setting}{unit}"]
            for setting in ("stride", "padding", "dilation")
            for unit in (1, 2, 3)
        }
        self._settings.update(
            groups=1,
            momentum=momentum,
            eps=eps,
            data_format=data_format,
            has_shortcut=has_shortcut,
            use_global_stats=use_global_stats,
            trainable_statistics=trainable_statistics,
        )
        self._is_test = is_test
        self.filter_3 = self.scale_3 = self.bias_3 = self.mean_3 = self.var_3 = None
        for unit in range(1, 4 if has_shortcut else 3):
            inputs, outputs = given[f"num_channels{unit}"], given[f"num_filter{unit}"]
            size, channels = given[f"filter{unit}_size"], [1, 1, outputs]
            mean, var = (
                ParamAttr(given[f"moving_{role}{unit}_name"], trainable=False)
                for role in ("mean", "var")
            )
            he = Normal(0.0, (2 / (inputs * size * size)) ** 0.5)
            recipes = [
                ([outputs, inputs, size, size], given[f"filter{unit}_attr"], he),
                (channels, given[f"scale{unit}_attr"], Constant(1.0)),
                (channels, given[f"bias{unit}_attr"], Constant(0.0)),
                (channels, mean, Constant(0.0)),
                (channels, var, Constant(1.0)),
            ]
            for role, (shape, attr, start) in zip(_ROLES, recipes, strict=True):
                parameter = self.create_parameter(shape, attr, None, role == "bias", start)
                setattr(self, f"{role}_{unit}", parameter)

    def forward(self, x: Tensor) -> Tensor:
        weights = {
            f"{role}{unit}": getattr(self, f"{role}_{unit}")
            for unit in (1, 2, 3)
            for role in _ROLES
        }
        training = self.training and not self._is_test
        return resnet_basic_block(x, **weights, **self._settings, training=training)
