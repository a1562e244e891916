"""The helper with which layers of Paddle 1 made their parameters."""

from __future__ import annotations

from typing import Any, NoReturn

import paddle
from paddle._errors import unimplemented
from paddle.nn.initializer.creation import new_parameter
from paddle.utils import unique_name


class LayerHelper:
    """Holds a layer's arguments, and names its parameters."""

    def __init__(self, layer_type: str, **kwargs: Any) -> None:
        self.layer_type, self.kwargs = layer_type, kwargs
        self.name = kwargs.get("name") or unique_name.generate(layer_type)
        self.param_attr, self.bias_attr = kwargs.get("param_attr"), kwargs.get("bias_attr")

    def input_dtype(self, input_param_name: str = "input") -> paddle.dtype:
        """The dtype of an argument."""
        dtype: paddle.dtype = paddle.utils.flatten(self.kwargs[input_param_name])[0].dtype
        return dtype

    def create_parameter(
        self,
        attr: Any,
        shape: list[int],
        dtype: Any = None,
        is_bias: bool = False,
        default_initializer: Any = None,
    ) -> paddle.Tensor | None:
        """A parameter named after the layer, or None if `attr` is False."""
        kind = dtype or paddle.get_default_dtype()
        return new_parameter(self.name, shape, attr, kind, is_bias, default_initializer)

    def append_op(self, *args: Any, **kwargs: Any) -> NoReturn:
        """Refused: a program is built by calling the public functions."""
        raise unimplemented(f"{self.layer_type} cannot be appended by name; call its function.")

    create_variable_for_type_inference = append_op
