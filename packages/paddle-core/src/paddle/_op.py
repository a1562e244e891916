"""`@op`, the one declaration of a public operator, and what is derived from it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from types import ModuleType
from typing import Any, TypeVar, cast, overload

import paddle
from paddle import _C
from paddle._errors import invalid_type

Function = TypeVar("Function", bound=Callable[..., Any])

OPERATORS: dict[str, Callable[..., Any]] = {}
"""Every operator declared so far, by module and name."""

# A PyTorch keyword, and the parameters of ours that it may stand for.
_SPELLINGS = {
    "input": ("x", "arr"),
    "tensors": ("x",),
    "other": ("y",),
    "dim": ("axis",),
    "dims": ("axis", "axes", "perm"),
    "size": ("shape",),
    "target": ("label",),
    "eps": ("epsilon",),
}


class _Adapter:
    """Rewrites the calls that an operator's body cannot take as they are."""

    def __init__(
        self,
        body: Callable[..., Any],
        spellings: Mapping[str, str],
        variadic: str | None,
        clashes: bool,
    ) -> None:
        self.clashing_name = body.__name__ if clashes else None
        code = body.__code__
        named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        self.positional = named[: code.co_argcount]
        self.spellings = {
            theirs: ours
            for theirs, candidates in _SPELLINGS.items()
            for ours in candidates
            if ours in named and theirs not in named
        } | dict(spellings)
        self.keywords = frozenset(self.spellings) | ({"out"} if "out" in named else set())
        self.out_position = self.positional.index("out") if "out" in self.positional else -1
        self.variadic_position = self.positional.index(variadic) if variadic else -1

    def __call__(self, operator: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        for theirs in self.spellings.keys() & kwargs.keys():
            ours = self.spellings[theirs]
            if self.clashing_name:
                raise invalid_type(
                    f"paddle.{self.clashing_name} takes `{ours}`, not `{theirs}`. For PyTorch's "
                    f"function, whose results differ, use paddle.compat.{self.clashing_name}."
                )
            if ours in kwargs:
                raise invalid_type(f"`{theirs}` is another name for `{ours}`; pass only one.")
            kwargs[ours] = kwargs.pop(theirs)
        if _C.is_spread(args, self.variadic_position):
            args = (*args[: self.variadic_position], list(args[self.variadic_position :]))
        if 0 <= self.out_position < len(args):
            rest = slice(self.out_position, None)
            kwargs.update(zip(self.positional[rest], args[rest], strict=False))
            args = args[: self.out_position]
        out = kwargs.pop("out", None)
        result = operator(*args, **kwargs)
        if out is None:
            return result
        if isinstance(result, _C.TensorBase):
            return overwrite(out, result)
        if not isinstance(out, tuple | list) or len(out) != len(result):
            raise invalid_type(f"out must hold {len(result)} tensors, but is {out!r}.")
        for target, value in zip(out, result, strict=True):
            overwrite(target, value)
        return result._make(out) if hasattr(result, "_make") else tuple(out)


def overwrite(target: Any, value: Any) -> Any:
    """Make `target` hold `value`, in its own storage if the shape and dtype allow."""
    if not isinstance(target, _C.TensorBase):
        raise invalid_type(f"the destination must be a Tensor, but is a {type(target).__name__}.")
    if (recorder := paddle.framework.mode.active.recorder) is None:
        _C.overwrite(cast(Any, target), value)
    else:
        recorder.overwrite(cast(Any, target), value)
    return target


def _declare(body: Function, adapter: _Adapter) -> Function:
    operator = _C.make_operator(
        body, adapter, adapter.keywords, adapter.out_position, adapter.variadic_position
    )
    functools.update_wrapper(operator, body)
    OPERATORS[f"{body.__module__}.{body.__name__}"] = operator
    return cast(Function, operator)


@overload
def op(body: Function, /) -> Function: ...
@overload
def op(
    *,
    spellings: Mapping[str, str] | None = None,
    variadic: str | None = None,
    clashes: bool = False,
) -> Callable[[Function], Function]: ...
def op(
    body: Function | None = None,
    /,
    *,
    spellings: Mapping[str, str] | None = None,
    variadic: str | None = None,
    clashes: bool = False,
) -> Function | Callable[[Function], Function]:
    """Declare a public operator.

    The operator takes PyTorch's keywords, names itself in errors, and is handed to the recorder
    while a graph is being built. If the body declares `out`, the result is written there for it:
    the body always sees None.

    Args:
        body: The function that computes the result.
        spellings: Further keywords, each with the parameter that it stands for.
        variadic: A list parameter that may also be spread, as in `x.reshape(3, 2)`.
        clashes: Whether PyTorch's function of this name returns something else, so that its
            keywords must be refused.
    """

    def declare(body: Function) -> Function:
        return _declare(body, _Adapter(body, spellings or {}, variadic, clashes))

    return declare if body is None else declare(body)


def is_operator(function: object) -> bool:
    """Whether `function` was declared with `op`."""
    return isinstance(getattr(function, "adapter", None), _Adapter)


def inplace(operator: Function, *, reshapes: bool = False) -> Function:
    """Derive `name_`, which leaves the result of the operator `name` in its first argument.

    Args:
        operator: The operator to derive from.
        reshapes: Whether the result is a view that the first argument becomes, as in `squeeze_`.
    """
    source = cast(Any, operator)
    name = source.__name__
    first = source.__wrapped__.__code__.co_varnames[0]

    @functools.wraps(source.__wrapped__)
    def body(*args: Any, **kwargs: Any) -> Any:
        if not args and first in kwargs:
            args = (kwargs.pop(first),)
        if not args or not isinstance(args[0], _C.TensorBase):
            raise invalid_type(f"{first} must be a Tensor.")
        target = cast(Any, args[0])
        # The gradient may need the old value, which the write is about to destroy.
        keep_old = not reshapes and _C.needs_grad([*args, *kwargs.values()])
        result = operator(_C.clone(target) if keep_old else target, *args[1:], **kwargs)
        if reshapes:
            _C.rebind(target, result)
        else:
            _C.overwrite(target, result, may_reshape=False)
        return target

    body.__name__ = body.__qualname__ = f"{name}_"
    _, heading, examples = (source.__doc__ or "").partition("    Examples:")
    body.__doc__ = (
        f"Like `{name}`, but write the result into `{first}` and return it.\n\n"
        + heading
        + examples.replace(f".{name}(", f".{name}_(")
    )
    return cast(Function, _declare(body, source.adapter))


def public_names(namespace: Mapping[str, object]) -> list[str]:
    """The names that a package gathered from its modules, without the modules themselves."""
    return [
        name
        for name, value in namespace.items()
        if not name.startswith("_")
        and not isinstance(value, ModuleType)
        and name not in ("TYPE_CHECKING", "annotations", "public_names", "attach_methods")
    ]


def attach_methods(namespace: Mapping[str, Any], names: Iterable[str]) -> None:
    """Make a `Tensor` method of each function whose first parameter takes a tensor."""
    for name in names:
        function = body = namespace[name]
        while hasattr(body, "__wrapped__"):
            body = body.__wrapped__
        if not hasattr(body, "__code__") or name in vars(_C.TensorBase):
            continue
        first = next(iter(body.__annotations__.values()), "")
        if "Tensor" in first or "Operand" in first:
            setattr(_C.TensorBase, name, function)
