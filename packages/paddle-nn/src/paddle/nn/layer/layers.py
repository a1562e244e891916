"""`Layer`, the base class of every model."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._backports import Self
from paddle.framework.dtype import get_default_dtype
from paddle.framework.mode import in_dynamic_mode
from paddle.nn.initializer.creation import new_parameter
from paddle.nn.layer._base.conversion import Conversion
from paddle.nn.layer._base.hooks import HookRemoveHelper as HookRemoveHelper
from paddle.nn.layer._base.hooks import Hooks
from paddle.nn.layer._base.state import State
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike, PlaceLike, ShapeLike
    from paddle.nn.initializer.creation import InitializerLike, ParamAttrLike

__all__ = ["Layer", "Module"]


def in_declarative_mode() -> bool:
    """Whether operators build a graph, as under `to_static`."""
    return not in_dynamic_mode()


@functools.cache
def _snake_case(name: str) -> str:
    """`Conv2DTranspose` becomes `conv2d_transpose`. Optimizer checkpoints rely on this rule."""
    words = re.sub("(.)([A-Z][a-z]+)", r"\1_\2", name)
    return re.sub("([a-z])([A-Z])", r"\1_\2", words).lower()


class _Helper:
    """Stands for `Layer._helper`, which subclasses ask for the default dtype."""

    get_default_dtype = staticmethod(get_default_dtype)


class Layer(Hooks, State, Conversion):
    """A part of a model, which holds parameters, buffers and other layers.

    A subclass assigns these to attributes in `__init__`, and computes its output in `forward`.

    Args:
        name_scope: The stem of the parameters' names; by default the class name in snake case.
        dtype: Kept as `_dtype` for subclasses.

    Examples:
        >>> class Scale(nn.Layer):
        ...     def __init__(self):
        ...         super().__init__()
        ...         ones = nn.initializer.Constant(1.0)
        ...         self.weight = self.create_parameter([2], default_initializer=ones)
        ...
        ...     def forward(self, x):
        ...         return x * self.weight
        >>> Scale()(paddle.to_tensor([3.0, 4.0])).tolist()
        [3.0, 4.0]
    """

    training: bool
    _helper = _Helper()

    def __init__(self, name_scope: str | None = None, dtype: DTypeLike = "float32") -> None:
        stem = _snake_case(type(self).__name__) if name_scope is None else name_scope
        self.training = True
        self._full_name = unique_name.generate(stem)
        self._dtype = dtype
        Hooks.__init__(self)
        State.__init__(self)

    def full_name(self) -> str:
        """The layer's unique name, with which the names of its parameters begin.

        Examples:
            >>> with paddle.utils.unique_name.guard():
            ...     nn.Linear(2, 2).full_name()
            'linear_0'
        """
        return self._full_name

    def create_parameter(
        self,
        shape: ShapeLike,
        attr: ParamAttrLike = None,
        dtype: DTypeLike | None = None,
        is_bias: bool = False,
        default_initializer: InitializerLike | None = None,
        device: PlaceLike | None = None,
    ) -> Any:
        """Make a parameter named after this layer. Assign it to an attribute to register it.

        Args:
            shape: Its shape.
            attr: A `ParamAttr`, a name or an initializer; False asks for no parameter.
            dtype: By default, the default floating-point dtype.
            is_bias: Whether it starts at zero rather than Xavier-uniform, if nothing else is said.
            default_initializer: Used unless `attr` or `set_global_initializer` names another.

        Returns:
            The parameter, or None if `attr` is False.

        Examples:
            >>> nn.Layer().create_parameter([2], is_bias=True).tolist()
            [0.0, 0.0]
        """
        return new_parameter(
            self._full_name, shape, attr, dtype, is_bias, default_initializer, device
        )

    def create_tensor(
        self,
        name: str | None = None,
        persistable: bool | None = None,
        dtype: DTypeLike | None = None,
    ) -> Tensor:
        """Make an empty tensor named after this layer, for `paddle.assign` to fill later.

        Args:
            persistable: The tensor's `persistable` flag.
            dtype: By default, the default floating-point dtype.

        Examples:
            >>> with paddle.utils.unique_name.guard():
            ...     nn.Layer().create_tensor("cache").name
            'layer_0.cache'
        """
        tensor = _C.empty([0], get_default_dtype() if dtype is None else dtype)
        stem = f"{self._full_name}."
        tensor.name = stem + name if name else unique_name.generate(f"{stem}_generated_var")
        tensor.persistable = bool(persistable)
        return tensor

    create_variable = create_tensor

    def train(self, mode: bool = True) -> Self:
        """Put this layer and those below it in training mode, as dropout and batch norm heed.

        Args:
            mode: False chooses evaluation mode.

        Examples:
            >>> nn.Dropout().eval().train().training
            True
        """
        if not isinstance(mode, bool):
            raise ValueError(f"mode must be True or False, but is {mode!r}.")
        return self._set_training(mode)

    def eval(self) -> Self:
        """Put this layer and those below it in evaluation mode. Gradients are still recorded.

        Examples:
            >>> nn.Dropout().eval()(paddle.ones([2])).tolist()
            [1.0, 1.0]
        """
        return self._set_training(False)

    def _set_training(self, mode: bool) -> Self:
        # Loops call this at each step, so it builds no paths and avoids the slow assignment.
        layers: list[Layer] = [self]
        seen: set[Layer] = {self}
        for layer in layers:
            if layer.training is not mode:
                layer.training = mode
            for child in layer._sub_layers.values():
                if child is not None and child not in seen:
                    seen.add(child)
                    layers.append(child)
        return self

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        """Freeze or unfreeze every parameter.

        Args:
            requires_grad: Whether the parameters get gradients.

        Examples:
            >>> nn.Linear(2, 2).requires_grad_(False).weight.stop_gradient
            True
        """
        for parameter in self.parameters():
            parameter.stop_gradient = not requires_grad
        return self

    def clear_gradients(self, set_to_zero: bool = True) -> None:
        """Clear the gradients of the trainable parameters.

        Args:
            set_to_zero: Whether to leave zeros rather than None.

        Examples:
            >>> layer = nn.Linear(1, 1)
            >>> layer(paddle.ones([1])).backward()
            >>> layer.clear_gradients()
            >>> layer.bias.grad.tolist()
            [0.0]
        """
        _C.clear_grads([p for p in self.parameters() if not p.stop_gradient], set_to_zero)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """PyTorch's spelling of `clear_gradients`, which leaves None by default.

        Args:
            set_to_none: Whether to leave None rather than zeros.

        Examples:
            >>> layer = nn.Linear(1, 1)
            >>> layer(paddle.ones([1])).backward()
            >>> layer.zero_grad()
            >>> layer.bias.grad is None
            True
        """
        self.clear_gradients(not set_to_none)

    def extra_repr(self) -> str:
        """The settings that `repr` shows between the parentheses; subclasses override this.

        Examples:
            >>> nn.Linear(2, 3).extra_repr()
            'in_features=2, out_features=3, dtype=float32'
        """
        return ""

    def _get_name(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        settings = self.extra_repr()
        lines = [f"({name}): {layer!r}" for name, layer in self._sub_layers.items()]
        if "\n" in settings:
            settings, lines = "", [settings, *lines]
        body = "".join(f"\n{line}" for line in lines).replace("\n", "\n  ")
        return self._get_name() + (f"({settings}{body}\n)" if body else f"({settings})")


Module = Layer
