"""Branches and loops inside a program. In eager mode they are plain Python."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._graph import flow
from paddle._graph.ir import DYNAMIC, leaves, map_leaves
from paddle._graph.tracer import Variable, active_tracer
from paddle.static.callbacks import static_pylayer

__all__ = ["case", "cond", "static_pylayer", "switch_case", "while_loop"]

Branch = Callable[[], Any]


def _check_callable(function: object, label: str) -> None:
    if not callable(function):
        raise invalid_type(f"{label} must be callable, but is {function!r}.")


def _number_as_tensor(leaf: Any) -> Any:
    for kind, dtype in ((bool, "bool"), (int, "int64"), (float, "float64")):
        if isinstance(leaf, kind):
            return paddle.full([], leaf, dtype)
    return leaf


def cond(
    pred: Tensor,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    name: str | None = None,
    return_names: Sequence[str] | None = None,
) -> Any:
    """Run one of two branches. Both must return the same structure of tensors and dtypes.

    Args:
        pred: One element, which chooses the branch.
        true_fn: Takes no arguments; None does nothing.
        false_fn: Likewise.
        return_names: Has no effect.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [])
        ...     y = paddle.static.nn.cond(x > 0, lambda: x * 2, lambda: -x)
        >>> [paddle.static.Executor().run(main, {"x": x}, [y])[0].item() for x in (3, -3)]
        [6.0, 3.0]
    """
    for label, function in (("true_fn", true_fn), ("false_fn", false_fn)):
        if function is not None:
            _check_callable(function, f"cond: {label}")
    if active_tracer() is None or not isinstance(pred, Tensor):
        chosen = true_fn if pred else false_fn
        return None if chosen is None else chosen()
    dtypes: list[list[Any]] = []

    def run(function: Branch | None) -> Any:
        results = None if function is None else map_leaves(_number_as_tensor, function())
        dtypes.append([getattr(leaf, "dtype", None) for leaf in leaves(results)])
        if dtypes[0] != dtypes[-1] and len(dtypes[0]) == len(dtypes[-1]):
            fault = invalid_argument if None in dtypes[0] + dtypes[-1] else precondition_not_met
            raise fault(f"cond: one branch returns {dtypes[0]}, and the other {dtypes[-1]}.")
        return results

    return flow.cond(pred, lambda: run(true_fn), lambda: run(false_fn))


def case(
    pred_fn_pairs: Sequence[tuple[Tensor, Branch]],
    default: Branch | None = None,
    name: str | None = None,
) -> Any:
    """Run the first branch whose condition holds.

    Args:
        pred_fn_pairs: Pairs of condition and branch.
        default: Runs if none holds; by default, the last branch.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [])
        ...     y = paddle.static.nn.case([(x > 9, lambda: x), (x > 0, lambda: -x)], lambda: x * 0)
        >>> paddle.static.Executor().run(main, {"x": 3}, [y])[0].item()
        -3.0
    """
    if not isinstance(pred_fn_pairs, list | tuple):
        raise invalid_type(f"case: expected a list of pairs, but got {pred_fn_pairs!r}.")
    pairs = list(pred_fn_pairs)
    for pair in pairs:
        if not (isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], Tensor)):
            raise invalid_type(f"case: expected a tuple of Tensor and function, but got {pair!r}.")
        _check_callable(pair[1], "case: a branch")
    if default is None and not pairs:
        raise invalid_argument("case: there is no branch to run.")
    rest = pairs.pop()[1] if default is None else default
    _check_callable(rest, "case: default")
    for pred, function in reversed(pairs):
        rest = functools.partial(cond, pred, function, rest)
    return rest()


def switch_case(
    branch_index: Tensor,
    branch_fns: Mapping[int, Branch] | Sequence[Branch | tuple[int, Branch]],
    default: Branch | None = None,
    name: str | None = None,
) -> Any:
    """Run the branch that a number picks.

    Args:
        branch_index: One integer.
        branch_fns: The branches: by number, in pairs after their numbers, or counted from 0.
        default: Runs for any other number; by default, the branch with the highest.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     i = paddle.static.data("i", [], "int64")
        ...     y = paddle.static.nn.switch_case(i, {1: lambda: i + 10, 2: lambda: i + 20})
        >>> [paddle.static.Executor().run(main, {"i": i}, [y])[0].item() for i in (1, 7)]
        [11, 27]
    """
    if not isinstance(branch_index, Tensor) or not branch_index.dtype.is_integer:
        raise invalid_type(f"switch_case: the index must be an integer Tensor: {branch_index!r}.")
    if not isinstance(branch_fns, Mapping | list | tuple):
        raise invalid_type(f"switch_case: expected a dict or a list, but got {branch_fns!r}.")
    pairs: list[Any] = list(branch_fns.items() if isinstance(branch_fns, Mapping) else branch_fns)
    if all(map(callable, pairs)):
        pairs = list(enumerate(pairs))
    for pair in pairs:
        if not (isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], int)):
            raise invalid_type(f"switch_case: expected a tuple of int and function: {pair!r}.")
    branches = dict(pairs)
    if len(branches) < len(pairs):
        raise invalid_argument(f"switch_case: a number repeats in {[key for key, _ in pairs]}.")
    return case([(branch_index == key, branches[key]) for key in sorted(branches)], default)


def while_loop(
    cond: Callable[..., Tensor],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """Replace the variables by `body(*loop_vars)` for as long as `cond(*loop_vars)` holds.

    Args:
        cond: Gives one bool.
        body: Gives the next variables, in the same structure.
        loop_vars: The first variables: tensors, or lists and dicts of them.
        is_test: Has no effect: history is kept only if a gradient needs it.

    Returns:
        The last variables.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [])
        ...     (y,) = paddle.static.nn.while_loop(lambda y: y < 100, lambda y: [y * 2], [x])
        >>> paddle.static.Executor().run(main, {"x": 3}, [y])[0].item()
        192.0
    """
    _check_callable(cond, "while_loop: cond")
    _check_callable(body, "while_loop: body")
    if not isinstance(loop_vars, list | tuple):
        raise invalid_type(f"while_loop: loop_vars must be a list, but is {loop_vars!r}.")
    if not loop_vars:
        raise invalid_argument("while_loop: loop_vars must not be empty.")

    def checked(*state: Any) -> Tensor:
        holds = cond(*state)
        is_flag = isinstance(holds, Tensor) and holds.dtype == paddle.bool
        if not is_flag or any(
            size not in (1, DYNAMIC)
            for size in (holds.probes.shape if isinstance(holds, Variable) else holds.shape)
        ):
            raise invalid_type(f"while_loop: cond must return one bool in a Tensor: {holds!r}.")
        return holds

    return flow.while_loop(checked, body, loop_vars)
