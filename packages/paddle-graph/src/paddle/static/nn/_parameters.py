"""What the layers of `static.nn` share: making parameters, adding a bias, activating."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import paddle
from paddle import ParamAttr, Tensor
from paddle._errors import invalid_argument, invalid_type
from paddle.nn import functional as F
from paddle.nn.initializer.creation import new_parameter
from paddle.static.variables import WeightNormParamAttr
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._typing import DTypeLike
    from paddle.nn.initializer.creation import InitializerLike, ParamAttrLike


def _lengths(v: Tensor, dim: int | None) -> Tensor:
    axes = [axis for axis in range(v.ndim) if dim is None or axis != dim % v.ndim]
    return (v.square().sum(axes, keepdim=True) if axes else v.square()).sqrt()


class Parameters:
    """Makes the parameters of one call of a layer, named `<kind>_<n>.w_0` and so on."""

    def __init__(self, kind: str, name: str | None, x: Tensor, dtype: DTypeLike | None = None):
        if not isinstance(x, Tensor):
            raise invalid_type(f"{kind}: the input must be a Tensor, not a {type(x).__name__}.")
        self._kind, self._stem = kind, name or unique_name.generate(kind)
        self._dtype = dtype or x.dtype

    def optional(
        self,
        shape: Sequence[int],
        attr: ParamAttrLike,
        initializer: InitializerLike | None = None,
        is_bias: bool = False,
    ) -> Tensor | None:
        """A parameter, or None if `attr` is False."""
        if any(not isinstance(size, int) or size < 0 for size in shape):
            raise invalid_argument(
                f"{self._kind}: a parameter would have shape {list(shape)}; the sizes that it is "
                "made from must be known."
            )
        if isinstance(attr, WeightNormParamAttr):
            return self._normalized(shape, attr, initializer)
        return new_parameter(self._stem, shape, attr, self._dtype, is_bias, initializer)

    def weight(
        self, shape: Sequence[int], attr: ParamAttrLike, initializer: InitializerLike | None = None
    ) -> Tensor:
        if (weight := self.optional(shape, attr, initializer)) is None:
            raise invalid_argument(f"{self._kind} needs a weight, but its attribute is False.")
        return weight

    def bias(self, shape: Sequence[int], attr: ParamAttrLike) -> Tensor | None:
        return self.optional(shape, attr, is_bias=True)

    def statistic(
        self, shape: Sequence[int], initializer: InitializerLike, name: str | None = None
    ) -> Tensor:
        """A parameter that no optimizer changes."""
        return self.weight(shape, ParamAttr(name, initializer, trainable=False))

    def _normalized(
        self, shape: Sequence[int], attr: WeightNormParamAttr, initializer: InitializerLike | None
    ) -> Tensor:
        stem = attr.name or unique_name.generate(f"{self._stem}.w")

        def part(suffix: str, sizes: Sequence[int], fill: Any) -> Tensor:
            settings = ParamAttr()
            vars(settings).update(vars(attr), name=stem + suffix, initializer=fill)
            return self.weight(sizes, settings)

        v = part("_v", shape, attr.initializer or initializer)
        lengths = _lengths(v, attr.dim)
        g = part("_g", lengths.shape, lambda g, _: g.set_value(_lengths(v.detach(), attr.dim)))
        return v * (g / lengths)


def activated(x: Tensor, act: str | None) -> Tensor:
    if act is None:
        return x
    if not isinstance(act, str):
        raise invalid_type(f"an activation is given by its name, but got {act!r}.")
    if (function := getattr(F, act, None) or getattr(paddle, act, None)) is None:
        raise invalid_argument(f"there is no activation named {act!r}.")
    result: Tensor = function(x)
    return result


def channel_axis(x: Tensor, layout: str) -> int:
    if layout not in ("NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC"):
        raise invalid_argument(f"the layout must be one like 'NCHW' or 'NHWC', but is {layout!r}.")
    if x.ndim < 2:
        raise invalid_argument(f"the input needs a channel axis, but has shape {list(x.shape)}.")
    return 1 if layout.startswith("NC") else x.ndim - 1
