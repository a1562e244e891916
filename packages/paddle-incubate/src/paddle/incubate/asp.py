"""Structured sparsity: in every `m` neighbouring weights, `n` are zero and stay so."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import paddle
from paddle import Tensor, nn
from paddle._arguments import one_of
from paddle._errors import invalid_argument, invalid_type
from paddle.framework import mode

__all__ = [
    "add_supported_layer",
    "calculate_density",
    "decorate",
    "prune_model",
    "reset_excluded_layers",
    "set_excluded_layers",
]

Array = np.ndarray[Any, Any]
Pruner = Callable[[Array, int, int, str, str], tuple[Array, Array]]

_pruners: dict[str, Pruner | None] = dict.fromkeys(["fc", "linear", "conv2d"])
_excluded: dict[int | None, set[str]] = {}


def calculate_density(x: Any) -> float:
    """The share of the elements that are not zero.

    Args:
        x: An array or a tensor.

    Examples:
        >>> paddle.incubate.asp.calculate_density(np.array([0, 1, 2, 0]))
        0.5
    """
    return int(np.count_nonzero(values := np.asarray(x))) / max(values.size, 1)


def _along_rows(sizes: Array, n: int, m: int) -> Array:
    groups = sizes.reshape(-1, m)
    return (groups.argsort(1, kind="stable").argsort(1) >= n).reshape(sizes.shape)


@functools.cache
def _patterns(n: int, m: int) -> Array:
    """The squares that keep `m - n` places in each row, and no more in any column."""
    if m > 4:
        raise invalid_argument(f"mask_2d_best tries every pattern, and m={m} has too many.")
    rows = sorted(set(itertools.permutations([0] * n + [1] * (m - n))))
    squares = np.array(list(itertools.product(rows, repeat=m)))
    return np.compress((squares.sum(1) <= m - n).all(1), squares, 0).reshape(-1, m * m)


def _best_squares(squares: Array, n: int, m: int) -> Array:
    return np.asarray(_patterns(n, m)[(squares @ _patterns(n, m).T).argmax(1)])


def _greedy_squares(squares: Array, n: int, m: int) -> Array:
    kept, each = np.zeros(squares.shape, bool), np.arange(len(squares))
    in_rows, in_columns = np.zeros((2, len(squares), m), int)
    for place in (-squares).argsort(1, kind="stable").T:
        row, column = np.divmod(place, m)
        kept[each, place] = fits = np.maximum(in_rows[each, row], in_columns[each, column]) < m - n
        in_rows[each, row] += fits
        in_columns[each, column] += fits
    return kept


def _mask_of(matrix: Array, n: int, m: int, algorithm: str) -> Array:
    rows, columns = matrix.shape
    sizes = np.pad(np.abs(matrix), [(0, -rows % m), (0, -columns % m)])
    if algorithm == "mask_1d":
        return _along_rows(sizes, n, m)[:rows, :columns]
    squares = sizes.reshape(len(sizes) // m, m, -1, m).swapaxes(1, 2)
    choose = _best_squares if algorithm == "mask_2d_best" else _greedy_squares
    kept = choose(squares.reshape(-1, m * m), n, m).reshape(squares.shape)
    return kept.swapaxes(1, 2).reshape(sizes.shape)[:rows, :columns]


def _prune(weight: Array, m: int, n: int, algorithm: str, name: str) -> tuple[Array, Array]:
    """The groups lie along the inputs: the rows of a matrix, or the channels of a filter."""
    axis = 0 if weight.ndim == 2 else 1
    mask = np.ones_like(weight)
    if weight.shape[axis] >= m:
        last = np.moveaxis(weight, axis, -1)
        kept = _mask_of(last.reshape(-1, last.shape[-1]), n, m, algorithm)
        mask = np.moveaxis(kept.reshape(last.shape), -1, axis).astype(weight.dtype)
    return weight * mask, mask


def add_supported_layer(layer: str | type | nn.Layer, pruning_func: Pruner | None = None) -> None:
    """Have `prune_model` prune the weights of another kind of layer.

    Args:
        layer: The layer, its class, or how the names of its parameters start.
        pruning_func: Takes the weight as an array, `m`, `n`, the algorithm and the weight's name,
            and returns the pruned weight and the mask. By default, as for a `Linear`.

    Examples:
        >>> paddle.incubate.asp.add_supported_layer(nn.Bilinear)
    """
    if not isinstance(layer, str | type | nn.Layer):
        raise invalid_type(f"layer must be a name, a layer or its class, but is {layer!r}.")
    if not isinstance(layer, str):
        layer = (layer if isinstance(layer, type) else type(layer)).__name__
    _pruners[_key(layer)] = pruning_func


def _key(name: str) -> str:
    return name.replace("_", "").lower()


def set_excluded_layers(param_names: Iterable[str], main_program: Any = None) -> None:
    """Keep some weights from being pruned.

    Args:
        param_names: Their names, or the `full_name` of their layers.
        main_program: The static program that this applies to; by default, any model.

    Examples:
        >>> paddle.incubate.asp.set_excluded_layers(["embedding_0"])
    """
    _excluded.setdefault(main_program and id(main_program), set()).update(param_names)


def reset_excluded_layers(main_program: Any = None) -> None:
    """Undo `set_excluded_layers`.

    Args:
        main_program: The static program; by default, for all.

    Examples:
        >>> paddle.incubate.asp.reset_excluded_layers()
    """
    _excluded.clear() if main_program is None else _excluded.pop(id(main_program), None)


def prune_model(
    model: Any, n: int = 2, m: int = 4, mask_algo: str = "mask_1d", with_mask: bool = True
) -> dict[str, Array]:
    """Set the smallest weights of each group to zero, and return the masks by name.

    Args:
        model: A layer, or a static program whose startup program has run.
        n: The zeros in each group.
        m: The size of a group.
        mask_algo: "mask_1d", or "mask_2d_greedy" or "mask_2d_best" to hold in both directions.
        with_mask: Whether decorated optimizers keep those weights at zero.

    Examples:
        >>> layer = nn.Linear(8, 4)
        >>> masks = paddle.incubate.asp.prune_model(layer)
        >>> paddle.incubate.asp.calculate_density(layer.weight)
        0.5
    """
    one_of(mask_algo, ("mask_1d", "mask_2d_greedy", "mask_2d_best"), "mask_algo")
    if not 0 <= n <= m or m < 1:
        raise invalid_argument(f"prune_model: there cannot be {n} zeros in groups of {m}.")
    excluded, masks = _excluded.get(None, set()) | _excluded.get(id(model), set()), {}
    weights = model.parameters() if isinstance(model, nn.Layer) else model.all_parameters()
    for weight in weights:
        owner = weight.name.partition(".")[0]
        kind = _key(owner.rpartition("_")[0])
        if weight.ndim < 2 or kind not in _pruners or {owner, weight.name} & excluded:
            continue
        with mode.recording(None):
            values = weight.astype("float32").numpy()
            pruned, mask = (_pruners[kind] or _prune)(values, m, n, mask_algo, weight.name)
            weight.set_value(paddle.to_tensor(pruned, place=weight.place).astype(weight.dtype))
            masks[weight.name] = mask
            if with_mask:
                vars(weight)["_sparsity_mask"] = paddle.to_tensor(mask, place=weight.place).astype(
                    weight.dtype
                )
    return masks


def decorate(optimizer: Any) -> Any:
    """Make an optimizer keep pruned weights at zero. It is changed, and returned.

    Args:
        optimizer: Any optimizer.

    Examples:
        >>> layer = nn.Linear(8, 4)
        >>> optimizer = paddle.incubate.asp.decorate(paddle.optimizer.SGD(0.1, layer.parameters()))
    """
    step_group = optimizer._step_group

    def step_and_mask(group: Any, pairs: list[tuple[Tensor, Tensor]]) -> None:
        step_group(group, pairs)
        for weight, _ in pairs:
            if (mask := vars(weight).get("_sparsity_mask")) is not None:
                weight.set_value(weight.detach() * mask)

    optimizer._step_group = step_and_mask
    return optimizer
