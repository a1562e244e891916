"""A table of a network's layers, shapes and parameters."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from numbers import Integral
from typing import TYPE_CHECKING, Any

import paddle
from paddle import nn
from paddle._errors import invalid_argument, invalid_type
from paddle.hapi.tracing import concrete_shape, count_elements, print_table, shapes, trace
from paddle.utils import flatten

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

__all__ = ["summary"]


def _zeros(size: Any, dtypes: Iterator[DTypeLike | None]) -> Any:
    """Tensors for a shape, a spec, or nested lists of those."""
    if hasattr(size, "shape"):
        return paddle.zeros(concrete_shape(size.shape), next(dtypes, None) or size.dtype)
    if not isinstance(size, list | tuple):
        raise invalid_type(f"input_size must be a shape, a spec or a list of them, not {size!r}.")
    if all(item is None or isinstance(item, Integral) for item in size):
        return paddle.zeros(concrete_shape(size), next(dtypes, None))
    return [_zeros(item, dtypes) for item in size]


def _megabytes(values: Iterable[Any]) -> float:
    return sum(x._numel * x.element_size() for x in values if isinstance(x, paddle.Tensor)) / 2**20


def _is_listed(layer: nn.Layer, net: nn.Layer) -> bool:
    if isinstance(layer, nn.layer.rnn.RNNBase):
        return True
    if isinstance(layer, nn.Sequential | nn.LayerList):
        return False
    return layer is not net or not net.sublayers()


def summary(
    net: nn.Layer,
    input_size: Any = None,
    dtypes: DTypeLike | Sequence[DTypeLike] | None = None,
    input: Any = None,
) -> dict[str, int]:
    """Run a network once, and print each layer's shapes and number of parameters.

    Args:
        net: The network. Its mode, its running statistics and the random state stay as they are.
        input_size: The input's shape or spec, or a list with one for each input. An unknown size,
            -1 or None, counts as 1.
        dtypes: The dtype of all inputs, or a list with one for each.
        input: A real input, or a list of them, in place of `input_size`.

    Returns:
        The counts "total_params" and "trainable_params"; a shared parameter counts once.

    Examples:
        >>> paddle.summary(nn.Sequential(nn.Linear(4, 2), nn.ReLU()), (1, 4))  # doctest: +ELLIPSIS
        ---------------------------------------------------
        Layer (type)   Input Shape   Output Shape   Param #
        ---------------------------------------------------
        Linear-1       [[1, 4]]      [1, 2]              10
        ReLU-1         [[1, 2]]      [1, 2]               0
        ...
        {'total_params': 10, 'trainable_params': 10}
    """
    if input is None:
        if input_size is None:
            raise invalid_argument("summary needs input_size or input.")
        is_list = isinstance(dtypes, list | tuple)
        input = _zeros(input_size, iter(flatten(dtypes)) if is_list else repeat(flatten(dtypes)[0]))
    rows: list[tuple[object, ...]] = []
    activations: list[float] = []
    calls = Counter[str]()

    def observe(layer: nn.Layer, inputs: Any, output: Any) -> None:
        kind = type(layer).__name__
        calls[kind] += 1
        count = count_elements(layer.parameters(include_sublayers=False))
        rows.append((f"{kind}-{calls[kind]}", shapes(inputs), shapes(output), f"{count:,}"))
        activations.append(2 * _megabytes(flatten(output)))  # Each has a gradient too.

    layers = [layer for layer in net.sublayers(include_self=True) if _is_listed(layer, net)]
    trace(net, layers, input, observe)
    parameters = net.parameters()
    total = count_elements(parameters)
    trainable = count_elements(p for p in parameters if not p.stop_gradient)
    sizes = {
        "Input size": _megabytes(flatten(input)),
        "Forward/backward pass size": sum(activations),
        "Params size": _megabytes(parameters),
    }
    sizes["Estimated Total Size"] = sum(sizes.values())
    print_table(
        ["Layer (type)", "Input Shape", "Output Shape", "Param #"],
        rows,
        f"Total params: {total:,}\nTrainable params: {trainable:,}\n"
        f"Non-trainable params: {total - trainable:,}",
        "\n".join(f"{name} (MB): {size:.2f}" for name, size in sizes.items()),
    )
    return {"total_params": total, "trainable_params": trainable}
