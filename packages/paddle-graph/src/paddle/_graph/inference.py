"""Shapes and dtypes without symbolic algebra: each call is run twice, on storage-less probes whose
dynamic sizes differ. A size that comes out the same both times is static.

Small probes keep their elements, on the host, so that a shape computed from another is known too.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._graph.effects import named_arguments
from paddle._graph.ir import DYNAMIC, leaves, map_leaves
from paddle._graph.shape_rules import CLAMPING, RULES, SELECTING
from paddle.device import device_guard

# Large and round enough to pass through the strides of a deep network.
PROBE_SIZES = (64, 128)
_LARGEST_KNOWN = 64
_LARGEST_SIZE = 1 << 24
_LARGEST_FILLED = 1 << 16
_FAILURES = (ValueError, IndexError, RuntimeError, AssertionError)
_NEEDS_ELEMENTS = ("without storage", "elements that are not there")  # In an error's message.

# Made-up elements from their positions and the operand's. A size that depends on them must vary.
Pattern = Callable[[Tensor, int], Tensor]
_PATTERNS: tuple[Pattern, ...] = (
    lambda positions, operand: positions * 0 + 1,
    lambda positions, operand: positions * 0 + 2 + operand,
    lambda positions, operand: positions * 0,
    lambda positions, operand: (positions + operand) % 7,
)


class Probes:
    """Two stand-ins for one tensor."""

    def __init__(self, first: Tensor, second: Tensor) -> None:
        self.pair = [_stand_in_for(x) for x in (first, second)]

    @classmethod
    def of_spec(
        cls,
        shape: Sequence[int],
        dtype: paddle.dtype,
        stop_gradient: bool = True,
        example: Sequence[int] | None = None,
    ) -> Probes:
        """For a tensor known by its shape; `example` gives sizes that are known to work."""
        shapes = [[size if n == DYNAMIC else n for n in shape] for size in PROBE_SIZES]
        if example is not None:
            shapes = [
                list(example),
                [2 * e or 1 if n == DYNAMIC else n for n, e in zip(shape, example, strict=True)],
            ]
        return cls(*(_leaf(_C.empty(sizes, dtype, "meta"), stop_gradient) for sizes in shapes))

    @classmethod
    def of_tensor(cls, x: Tensor) -> Probes:
        """For a tensor that the graph holds, which no probing may change."""
        if x._numel > _LARGEST_KNOWN or x.persistable:  # State will change between runs.
            return cls.of_spec(x.shape, x.dtype, x.stop_gradient)
        return cls(*(_leaf(_C.clone(_C.detach(x)), x.stop_gradient) for _ in PROBE_SIZES))

    @property
    def shape(self) -> tuple[int, ...]:
        first, second = (x.shape for x in self.pair)
        if len(first) != len(second):
            return tuple(first)
        return tuple(a if a == b else DYNAMIC for a, b in zip(first, second, strict=True))

    @property
    def has_elements(self) -> bool:
        return self.pair[0]._device != "meta"

    @property
    def signature(self) -> tuple[tuple[int, ...], paddle.dtype]:
        return self.shape, self.pair[0].dtype

    def like(self, dtype: paddle.dtype, stop_gradient: bool) -> Probes:
        """For another tensor of the same sizes, whose elements are not known."""
        hollow = (_leaf(_C.empty(x.shape, dtype, "meta"), stop_gradient) for x in self.pair)
        with paddle.enable_grad():
            return Probes(*map(_C.clone, hollow))  # Not leaves, so they may be written to.

    def forget_elements(self) -> None:
        self.pair = [_hollow(x) for x in self.pair]


def _leaf(x: Tensor, stop_gradient: bool) -> Tensor:
    x.stop_gradient = stop_gradient
    return x


def _hollow(x: Tensor) -> Tensor:
    with paddle.enable_grad():
        return _C.to_device(x, "meta")


def _stand_in_for(x: Tensor) -> Tensor:
    if x._numel > _LARGEST_KNOWN:
        return _hollow(x)
    with paddle.enable_grad():
        return _C.to_device(x, "cpu") if x.is_cuda else x


Sizes = tuple[int, int]
Axis = tuple[Probes, int]
StandIn = Callable[[Probes, int], Tensor]


def _as_it_is(probes: Probes, which: int) -> Tensor:
    return probes.pair[which]


def _like(x: Tensor, made: Tensor) -> Tensor:
    return made if x.stop_gradient else _C.clone(_leaf(made, False))


def _resized(chosen: Mapping[Axis, Sizes]) -> StandIn:
    def stand_in(probes: Probes, which: int) -> Tensor:
        x = probes.pair[which]
        shape = [chosen.get((probes, axis), (n, n))[which] for axis, n in enumerate(x.shape)]
        return x if x.shape == shape else _like(x, _C.empty(shape, x.dtype, "meta"))

    return stand_in


def _filled(operands: Sequence[Probes], pattern: Pattern, base: StandIn) -> StandIn:
    def stand_in(probes: Probes, which: int) -> Tensor:
        x = base(probes, which)
        if x._device != "meta" or probes not in operands:
            return x
        elements = pattern(_C.arange(0, 1, x._numel, "int64"), operands.index(probes))
        return _like(x, _C.cast(_C.view(elements, x.shape), x.dtype))

    return stand_in


class _Inference:
    """The attempts to find stand-ins on which one call succeeds."""

    def __init__(self, function: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self._function, self._args, self._kwargs = function, args, kwargs
        self._leaves = leaves((args, kwargs))
        self._operands = list(dict.fromkeys(x for x in self._leaves if isinstance(x, Probes)))
        self._dynamic = [
            (x, axis) for x in self._operands for axis, n in enumerate(x.shape) if n == DYNAMIC
        ]
        self.failures: list[Exception] = []

    def _run(
        self, stand_in: StandIn, function: Callable[..., Any] | None = None
    ) -> tuple[Any, Any] | None:
        def call(which: int) -> Any:
            made = {probes: stand_in(probes, which) for probes in self._operands}
            args, kwargs = map_leaves(
                lambda x: made[x] if isinstance(x, Probes) else x, (self._args, self._kwargs)
            )
            return (function or self._function)(*args, **kwargs)

        try:
            return call(0), call(1)
        except _FAILURES as failure:
            self.failures.append(failure)
            return None

    def as_they_are(self) -> list[tuple[Any, Any]]:
        if (results := self._run(_as_it_is)) is None:
            return []
        if self._dynamic and self._function.__name__ in CLAMPING:
            for axis in self._dynamic:
                if short := self._run(_resized({axis: (axis[0].pair[0].shape[axis[1]], 1)})):
                    results = _cut_short(results, short[1])
        return [results]

    def _candidates(self) -> list[Sizes]:
        """What a dynamic size may have to be: like another, a multiple of a number, or just it."""
        static = {n for x in self._operands for n in x.shape if n > 0}
        given = [abs(n) for n in self._leaves if type(n) is int and 1 < abs(n) < _LARGEST_SIZE]
        total = math.prod(given[:8])
        rests = {math.prod(n for n in x.shape if n > 0) for x in self._operands}
        exact = static | {1, sum(given), *given} | {total // n for n in rests if total % n == 0}
        others = [(x.pair[0].shape[axis], x.pair[1].shape[axis]) for x, axis in self._dynamic]
        multiples = [(n * PROBE_SIZES[0], n * PROBE_SIZES[1]) for n in (1, *given, total)]
        ordered = [*others, *multiples, *((n, n) for n in sorted(exact, reverse=True))]
        return [sizes for sizes in dict.fromkeys(ordered) if 0 < sizes[1] < _LARGEST_SIZE]

    def resized(self) -> list[tuple[Any, Any]]:
        """Changes as few dynamic sizes as it can, since a pinned one looks static."""
        groups = [self._dynamic]
        if len(self._dynamic) > 1:
            groups += [[axis] for axis in self._dynamic]
        for sizes, group in itertools.product(self._candidates() if self._dynamic else (), groups):
            chosen = dict.fromkeys(group, sizes)
            if (results := self._run(_resized(chosen))) is None:
                continue
            for axis in group:
                fewer = {other: sizes for other in chosen if other != axis}
                if fewer and (freer := self._run(_resized(fewer))):
                    chosen, results = fewer, freer
            return [results]
        return []

    def with_elements(self) -> list[tuple[Any, Any]]:
        """Made-up elements: first only for the few integers that may be sizes, then for all."""
        unknown = [x for x in self._operands if not x.has_elements]
        few = [
            x for x in unknown if x.pair[1]._numel <= _LARGEST_KNOWN and x.pair[1].dtype.is_integer
        ]
        attempts: list[tuple[list[Probes], StandIn]] = [(few, _as_it_is)] if few else []
        if self._dynamic and sum(x.pair[1]._numel for x in unknown) > _LARGEST_FILLED:
            attempts.append((unknown, _resized(dict.fromkeys(self._dynamic, (4, 8)))))
        for operands, base in [*attempts, (unknown, _as_it_is)] if unknown else []:
            runs = (self._run(_filled(operands, pattern, base)) for pattern in _PATTERNS)
            if results := [run for run in runs if run is not None]:
                return results
        return []

    def by_rule(self) -> list[tuple[Any, Any]]:
        if (rule := RULES.get(self._function.__name__)) is None:
            return []
        sizes = iter(PROBE_SIZES)
        results = self._run(
            lambda probes, which: _hollow(probes.pair[which]),
            lambda *args, **kwargs: rule(next(sizes), *args, **kwargs),
        )
        return [] if results is None else [results]

    def vague_axes(self) -> range:
        """The axes of the results that are dynamic even if all made-up elements agree on them."""
        named = named_arguments(self._function, self._args, self._kwargs)
        axes = leaves([named.get(name) for name in ("axis", "axes", "dim", "perm")])
        if any(isinstance(x, Probes) and not x.has_elements for x in axes):
            return range(sys.maxsize)
        return range(1 if self._function.__name__ in SELECTING else 0)


def _cut_short(results: tuple[Any, Any], short: Any) -> tuple[Any, Any]:
    first, second = results
    if not all(isinstance(x, Tensor) for x in (first, second, short)):
        return results
    if not first.ndim == second.ndim == short.ndim:
        return results
    sizes = zip(first.shape, second.shape, short.shape, strict=True)
    shape = [c if a == b else b for a, b, c in sizes]
    if second.shape == shape:
        return results
    return first, _like(second, _C.empty(shape, second.dtype, "meta"))


@contextlib.contextmanager
def _random_state_kept() -> Iterator[str]:
    state = _C.get_rng_state()
    try:
        yield state
    finally:
        _C.set_rng_state(state)


def infer(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """Call `function` on trees that hold `Probes`; its tensors come back as `Probes` too."""
    inference = _Inference(function, args, kwargs)
    with _random_state_kept() as state, device_guard("cpu"):
        if runs := inference.as_they_are():
            return _merged(runs, keeps_elements=_C.get_rng_state() == state)
        attempts = [inference.resized, inference.with_elements]
        if any(sign in str(inference.failures[0]) for sign in _NEEDS_ELEMENTS):
            attempts.reverse()
        for attempt in (inference.by_rule, *attempts):
            if runs := attempt():
                vague = inference.vague_axes() if attempt == inference.with_elements else range(0)
                return _merged(runs, keeps_elements=False, vague=vague)
    raise inference.failures[0]


def _common(tensors: Sequence[Tensor], vague: range) -> Probes:
    """Probes for the results of several runs, each on the first and then the second stand-ins."""
    like, shapes = tensors[0], [x.shape for x in tensors if x.ndim == tensors[0].ndim]
    axes = [
        PROBE_SIZES if axis in vague or len({*sizes[::2]}) + len({*sizes[1::2]}) != 2 else sizes[:2]
        for axis, sizes in enumerate(zip(*shapes, strict=True))
    ]
    made = (_C.empty([sizes[which] for sizes in axes], like.dtype, "meta") for which in (0, 1))
    with paddle.enable_grad():
        return Probes(*(_like(like, x) for x in made))


def _merged(runs: list[tuple[Any, Any]], keeps_elements: bool, vague: range = range(0)) -> Any:
    columns = [leaves(result) for run in runs for result in run]
    if len(set(map(len, columns))) > 1:
        raise ValueError("(InvalidArgument) the number of results depends on a dynamic size.")
    rows = zip(*columns, strict=True)

    def merge(leaf: Any) -> Any:
        row = next(rows)
        if not isinstance(leaf, Tensor):
            return leaf
        probes = Probes(*row) if len(row) == 2 and not vague else _common(row, vague)
        if not keeps_elements:
            probes.forget_elements()
        return probes

    return map_leaves(merge, runs[0][0])
