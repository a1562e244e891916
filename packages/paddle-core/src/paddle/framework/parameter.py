"""Tensors that layers own and optimizers update."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from paddle import _C
from paddle._backports import Self
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._tensor import Tensor
from paddle.autograd.grad_mode import no_grad
from paddle.framework.place import device_name
from paddle.utils import unique_name

if TYPE_CHECKING:
    from paddle._typing import DTypeLike, PlaceLike, ShapeLike

__all__ = ["EagerParamBase", "Parameter"]


class EagerParamBase(Tensor):
    """A tensor that a layer registers as a parameter. Also known as `Parameter`.

    It either shares the elements of a tensor, or is made of zeros from a shape and a dtype.

    Args:
        data: A tensor, or a shape.
        dtype: The dtype that goes with a shape. After a tensor comes `requires_grad` instead.
        shape: The shape, as a keyword.
        requires_grad: Another name for `trainable`.
        trainable: Whether the parameter receives gradients.
        name: Identifies the parameter in optimizer checkpoints.
        device: Where to put it. On "meta" it holds no elements until `initialize` or `set_value`.
        optimize_attr: Its entry "learning_rate" multiplies the optimizer's rate.
        regularizer: The weight decay, which replaces the optimizer's.
        do_model_average: Whether model averaging includes it.
        need_clip: Whether gradient clipping includes it.
        is_distributed: Whether each process holds a different part of it.
        persistable: Whether it is saved with a model.

    Examples:
        >>> scale = paddle.framework.Parameter(paddle.ones([2]))
        >>> scale.trainable, scale.tolist()
        (True, [1.0, 1.0])
    """

    def __init__(
        self,
        data: Tensor | ShapeLike | None = None,
        dtype: DTypeLike | bool | None = None,
        *,
        shape: ShapeLike | None = None,
        requires_grad: bool = True,
        trainable: bool = True,
        name: str | None = None,
        device: PlaceLike | None = None,
        optimize_attr: dict[str, Any] | None = None,
        regularizer: Any = None,
        do_model_average: bool | None = None,
        need_clip: bool = True,
        is_distributed: bool = False,
        persistable: bool = True,
    ) -> None:
        if isinstance(dtype, bool):
            requires_grad, dtype = dtype, None
        if isinstance(data, Tensor):
            source = data if dtype is None else _C.cast(data, dtype)
            if device is not None:
                source = _C.to_device(source, device_name(device))
        else:
            source = _zeros(shape if data is None else data, dtype, device)
        _C.TensorBase.__init__(self, source)
        self.stop_gradient = not (trainable and requires_grad)
        self.name = name or unique_name.generate("_eager_param_base")
        self.persistable = persistable
        self.optimize_attr = {"learning_rate": 1.0} if optimize_attr is None else optimize_attr
        self.regularizer = regularizer
        self.do_model_average = do_model_average
        self.need_clip = need_clip
        self.is_distributed = is_distributed
        self._init_func: Callable[..., object] | None = None

    @classmethod
    def from_tensor(cls, tensor: Tensor, **kwargs: Any) -> Self:
        """A parameter that holds a copy of `tensor`.

        Args:
            tensor: The first values.
            **kwargs: The constructor's keywords.

        Examples:
            >>> paddle.framework.Parameter.from_tensor(paddle.ones([2]), name="scale").name
            'scale'
        """
        return cls(_C.clone(_C.detach(tensor)), **kwargs)

    @property
    def trainable(self) -> bool:
        """Whether the parameter receives gradients: the opposite of `stop_gradient`."""
        return not self.stop_gradient

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        if not isinstance(trainable, bool):
            raise invalid_argument(f"trainable must be a bool, but is {trainable!r}.")
        self.stop_gradient = not trainable

    def set_init_func(self, function: Callable[..., object]) -> None:
        """Put off initialisation until `initialize`.

        Args:
            function: An initializer. It is called with the parameter and None.

        Examples:
            >>> weight = paddle.framework.Parameter([2], "float32", device="meta")
            >>> weight.set_init_func(lambda parameter, block: parameter.fill_(3))
        """
        self._init_func = function

    def initialize(self) -> None:
        """Allocate a parameter that was created lazily, and run its initializer.

        Examples:
            >>> weight = paddle.framework.Parameter([2], "float32", device="meta")
            >>> weight.set_init_func(lambda parameter, block: parameter.fill_(3))
            >>> weight.initialize()
            >>> weight.tolist()
            [3.0, 3.0]
        """
        if self._init_func is None:
            raise precondition_not_met(f"initialize: {self.name} has no pending initializer.")
        if self._device == "meta":
            _C.set_data(self, _zeros(self.shape, self.dtype, None))
        with no_grad():
            self._init_func(self, None)
        self._init_func = None

    def __repr__(self) -> str:
        return f"Parameter containing:\n{super().__repr__()}"


Parameter = EagerParamBase


def _zeros(shape: ShapeLike | None, dtype: DTypeLike | None, device: PlaceLike | None) -> Tensor:
    if shape is not None and not isinstance(shape, list | tuple):
        raise invalid_type(
            f"Parameter: expected a Tensor or a shape, but got a {type(shape).__name__}."
        )
    sizes = [0] if shape is None else shape
    return _C.full(sizes, 0, _C.default_dtype() if dtype is None else dtype, device_name(device))
