"""Turns a sample into a call on tensors, and its results back into arrays.

Only the public API is used, so that upstream can run this module too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

import paddle
from optable.spec import COMPLEX, FLOATS, Array, Sample

Layout = Callable[[Array], Any]


class Value(NamedTuple):
    """One result. `dtype` is None if it was no tensor; bfloat16 is held as float32."""

    array: Array
    dtype: str | None


def map_leaves(function: Callable[[Any], Any], tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: map_leaves(function, item) for key, item in tree.items()}
    if isinstance(tree, list | tuple):
        items = [map_leaves(function, item) for item in tree]
        return items if isinstance(tree, list) else tuple(items)
    return function(tree)


def leaves(tree: Any) -> Iterator[Any]:
    if isinstance(tree, dict | list | tuple):
        for item in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(item)
    elif tree is not None:
        yield tree


def dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("paddle.")


def to_array(value: Any) -> Any:
    if not isinstance(value, paddle.Tensor):
        return value
    array = value.numpy()
    if dtype_name(value) == "bfloat16":
        return np.asarray(array.astype(np.uint32) << 16).view(np.float32)
    return array


def to_values(result: Any) -> list[Value]:
    return [
        Value(np.asarray(to_array(x)), dtype_name(x) if isinstance(x, paddle.Tensor) else None)
        for x in leaves(result)
    ]


def cast(array: Array, dtype: str) -> Array:
    with np.errstate(all="ignore"):
        if dtype == "bfloat16":  # Carried as uint16: the upper half of a float32.
            return np.asarray(array.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
        return array.astype(dtype)


def random_like(shape: Sequence[int], dtype: str, seed: int) -> Array:
    """Weights or a direction; the values depend on the dtype only through its kind."""
    generator = np.random.default_rng([seed, 1, *shape])
    real, imaginary = generator.standard_normal((2, *shape))
    return np.asarray(real + 1j * imaginary if dtype in COMPLEX else real)


def seeds_for(outputs: Sequence[Any]) -> list[Any]:
    """Fixed random output gradients, which are zero where the output is not finite."""
    seeds = []
    for position, output in enumerate(outputs):
        weights = random_like(output.shape, dtype_name(output), position)
        weights = np.where(np.isfinite(to_array(output)), weights, 0)
        seeds.append(paddle.to_tensor(cast(weights, dtype_name(output))))
    return seeds


def pull_back(
    outputs: Sequence[Any], inputs: Sequence[Any], seeds: Sequence[Any], create_graph: bool = False
) -> list[Any]:
    """The gradient of each input, with zeros for those that no output depends on."""
    pairs = [pair for pair in zip(outputs, seeds, strict=True) if not pair[0].stop_gradient]
    gradients = [None] * len(inputs)
    if pairs:
        recording, weights = map(list, zip(*pairs, strict=True))
        gradients = paddle.grad(
            recording, list(inputs), weights, create_graph=create_graph, allow_unused=True
        )
    return [
        paddle.zeros(x.shape, x.dtype) if gradient is None else gradient
        for x, gradient in zip(inputs, gradients, strict=True)
    ]


def is_inexact(value: Any) -> bool:
    return isinstance(value, paddle.Tensor) and dtype_name(value) in FLOATS + COMPLEX


class Call:
    """A sample whose arrays have become tensors.

    Attributes:
        arguments: By position or keyword.
        variables: The tensors to differentiate by: those of the float64 and complex128 arrays.
        is_cast: Whether the dtype under test made any difference to the arguments.
    """

    def __init__(self, sample: Sample, dtype: str, layout: Layout | None = None) -> None:
        self.sample, self.dtype = sample, dtype
        self.variables: list[Any] = []
        self.is_cast = False
        self._cast_ids: set[int] = set()
        self._layout = layout or paddle.to_tensor
        self.arguments: dict[int | str, Any] = {
            key: map_leaves(lambda leaf, key=key: self._convert(key, leaf), argument)
            for key, argument in (*enumerate(sample.args), *sample.kwargs.items())
        }

    def _convert(self, key: int | str, leaf: Any) -> Any:
        if not isinstance(leaf, np.ndarray):
            return leaf
        if leaf.dtype == np.float64:
            tensor = self._layout(cast(leaf, self.dtype))
            self._cast_ids.add(id(tensor))
            self.is_cast = True
        else:
            tensor = self._layout(leaf)
        is_variable = leaf.dtype in (np.float64, np.complex128) and is_inexact(tensor)
        if is_variable and key not in self.sample.constants:
            self.variables.append(tensor)
        return tensor

    def _apply(self, function: Callable[..., Any], convert: Callable[[Any], Any]) -> Any:
        kwargs = map_leaves(convert, self.arguments)
        args = [kwargs.pop(position) for position in range(len(self.sample.args))]
        return function(*args, **kwargs)

    def run(self, op: Callable[..., Any], variables: Sequence[Any] | None = None) -> Any:
        """Call `op` from a fixed random state, on `variables` in place of the sample's if given."""
        substitutes = dict(zip(map(id, self.variables), variables or (), strict=False))
        paddle.seed(2024)
        return self._apply(op, lambda leaf: substitutes.get(id(leaf), leaf))

    def on_arrays(self, function: Callable[..., Any]) -> Any:
        """Call `function` on the values that the operator sees, in double precision."""

        def widen(leaf: Any) -> Any:
            if id(leaf) in self._cast_ids and is_inexact(leaf):
                return to_array(leaf).astype(np.complex128 if self.dtype in COMPLEX else np.float64)
            return to_array(leaf)

        with np.errstate(all="ignore"):
            return self._apply(function, widen)

    def outputs(self, op: Callable[..., Any], variables: Sequence[Any]) -> list[Any]:
        """The results that can carry a gradient."""
        if op.__name__.endswith("_"):  # A leaf that records may not be written to.
            variables = [x.clone() for x in variables]
        return [x for x in leaves(self.run(op, variables)) if is_inexact(x)]

    def gradients(self, op: Callable[..., Any]) -> list[Value]:
        """The first derivatives of a fixed random sum of the results."""
        if not (self.sample.is_differentiable and self.variables):
            return []
        for x in self.variables:
            x.stop_gradient = False
        outputs = self.outputs(op, self.variables)
        return to_values(pull_back(outputs, self.variables, seeds_for(outputs)))
