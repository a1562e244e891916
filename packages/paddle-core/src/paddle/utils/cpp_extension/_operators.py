"""Makes Python operators, with gradients and shape rules, of an extension's declarations."""

from __future__ import annotations

import functools
import inspect
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument, invalid_type, precondition_not_met
from paddle._op import op, overwrite
from paddle.utils.cpp_extension._wire import Library
from paddle.utils.structure import flatten, map_structure, pack_sequence_as

_GRAD = "@GRAD"
_SCALARS: dict[str, Callable[[Any], Any]] = {
    "bool": bool,
    "int": operator.index,
    "int64_t": operator.index,
    "float": float,
    "double": float,
    "std::string": str.__str__,
}


class _Declaration(NamedTuple):
    number: int
    name: str
    order: int
    inputs: list[str]
    outputs: list[str]
    attributes: list[str]
    inplace: list[list[str]]
    functions: list[str]

    def attribute_types(self) -> dict[str, str]:
        pairs = (text.partition(":") for text in self.attributes)
        return {name.strip(): kind.replace(" ", "") for name, _, kind in pairs}


def _plain(name: str) -> str:
    return re.sub("@(VECTOR|OPTIONAL|NEW)", "", name)


def _checked_input(name: str, value: Any) -> Any:
    if value is None and "@OPTIONAL" in name:
        return None
    is_list = "@VECTOR" in name
    items = value if is_list and isinstance(value, list | tuple) else [None if is_list else value]
    if not all(isinstance(item, Tensor) for item in items):
        kind = "a list of tensors" if is_list else "a tensor"
        raise invalid_type(f"{_plain(name)} must be {kind}, but is {value!r}.")
    return list(items) if is_list else value


def _checked_attribute(name: str, kind: str, value: Any) -> Any:
    inner = re.fullmatch(r"std::vector<(.+)>", kind)
    if (convert := _SCALARS.get(inner[1] if inner else kind)) is None:
        raise invalid_type(f"the attribute {name} has the type {kind}, which is not supported.")
    try:
        return list(map(convert, value)) if inner else convert(value)
    except (TypeError, ValueError):
        raise invalid_type(f"{name} must be a {kind}, but is {value!r}.") from None


def _each(function: Callable[[Tensor], Any], tree: Any) -> Any:
    return map_structure(lambda x: None if x is None else function(x), tree)


def _is_differentiable(x: Tensor | None) -> bool:
    return x is not None and (x.is_floating_point() or x.is_complex())


class _Operator:
    """The kernels of one name: the operator, its gradient and the gradient of that."""

    def __init__(self, library: Library, orders: Mapping[int, _Declaration]) -> None:
        self._library, self._orders = library, orders

    def apply(self, order: int, inputs: list[Any], attributes: Mapping[str, Any]) -> list[Any]:
        """One value for each output. No input is written to."""
        declared = self._orders[order]
        own = [attributes[name] for name in declared.attribute_types()]
        is_meta = any(x is not None and x._device == "meta" for x in flatten(inputs))
        with paddle.no_grad(), paddle.device.device_guard("cpu"):
            outputs = (self._infer if is_meta else self._run_on_host)(declared, inputs, own)
        return self._with_gradient(order, inputs, outputs, attributes)

    def _run_on_host(
        self, declared: _Declaration, inputs: list[Any], attributes: list[Any]
    ) -> list[Any]:
        """The kernels are host code, so the operands of a GPU make a round trip."""
        gpu = next((x._device for x in flatten(inputs) if x is not None and x.is_cuda), None)
        if gpu is None:
            return self._run(declared, inputs, attributes)
        outputs = self._run(declared, _each(lambda x: _C.to_device(x, "cpu"), inputs), attributes)
        return list(_each(lambda x: _C.to_device(x, gpu), outputs))

    def _run(self, declared: _Declaration, inputs: list[Any], attributes: list[Any]) -> list[Any]:
        given = dict(zip(declared.inputs, inputs, strict=True))
        for name, _ in declared.inplace:
            given[name] = _each(lambda x: _C.clone(x).contiguous(), given[name])
        try:
            results = self._library.ask("kernel", declared.number, [*given.values(), *attributes])
        except RuntimeError as error:
            raise RuntimeError(f"{declared.name}: {error}") from None
        return self._as_outputs(declared, results, given)

    def _infer(self, declared: _Declaration, inputs: list[Any], attributes: list[Any]) -> list[Any]:
        given = dict(zip(declared.inputs, inputs, strict=True))

        def ask(role: str, describe: Callable[[Tensor], Any]) -> Any:
            described = [_each(describe, value) for value in inputs]
            if role in declared.functions:
                return self._library.ask(role, declared.number, [*described, *attributes])
            return described if len(inputs) == len(declared.outputs) == 1 else None

        if len(declared.inplace) == len(declared.outputs):
            return self._as_outputs(declared, [], _each(_C.clone, given))
        shapes, dtypes = (
            ask("shape", lambda x: list(x.shape)),
            ask("dtype", lambda x: x.dtype.label),
        )
        if shapes is None or dtypes is None or -1 in flatten(shapes):
            raise invalid_argument("the result's shape depends on elements that are not there.")
        results = [_C.empty(*pair, "meta") for pair in zip(shapes, dtypes, strict=True)]
        return self._as_outputs(declared, results, given)

    @staticmethod
    def _as_outputs(
        declared: _Declaration, results: list[Any], given: Mapping[str, Any]
    ) -> list[Any]:
        written = {output: given[name] for name, output in declared.inplace}
        returned = [name for name in declared.outputs if name not in written]
        if len(returned) == 1 and "@VECTOR" in returned[0]:
            results = [results]
        elif len(results) == len(declared.outputs):
            returned = declared.outputs
        if len(results) != len(returned):
            raise invalid_argument(
                f"the kernel must return {returned}, not {len(results)} tensors."
            )
        found = dict(zip(returned, results, strict=True)) | written
        return [found[name] for name in declared.outputs]

    def _with_gradient(
        self, order: int, inputs: list[Any], outputs: list[Any], attributes: Mapping[str, Any]
    ) -> list[Any]:
        if not _C.needs_grad(inputs):
            return outputs
        declared, backward = self._orders[order], self._orders.get(order + 1)
        names = map(_plain, (*declared.inputs, *declared.outputs))
        known = dict(zip(names, (*inputs, *outputs), strict=True))
        wanted = list(map(_plain, backward.inputs if backward else ()))
        saved = {name: known[name] for name in wanted if name in known}
        # The rule keeps only the forms of these, since the tensors would keep their own history.
        flat = flatten(outputs)
        has_grad = list(map(_is_differentiable, flat))
        forms = [map_structure(lambda _: 0, tree) for tree in (inputs, outputs, saved)]

        def rule(grads: list[Any], restored: list[Any]) -> list[Any]:
            if backward is None:
                macro = "PD_BUILD_DOUBLE_GRAD_OP" if order else "PD_BUILD_GRAD_OP"
                raise precondition_not_met(f"{declared.name} has no {macro} for this gradient.")
            rest = iter(grads)
            packed = pack_sequence_as(forms[1], [next(rest) if has else None for has in has_grad])
            at_hand = pack_sequence_as(forms[2], restored)
            at_hand |= {_plain(n) + _GRAD: g for n, g in zip(declared.outputs, packed, strict=True)}
            results = self.apply(order + 1, [at_hand[name] for name in wanted], attributes)
            found = dict(zip(map(_plain, backward.outputs), results, strict=True))
            return [
                grad
                for name, form in zip(declared.inputs, forms[0], strict=True)
                for grad in flatten(found.get(_plain(name) + _GRAD, _each(lambda _: None, form)))
            ]

        floats = list(filter(_is_differentiable, flat))
        attached = iter(
            _C.attach_gradient(declared.name, flatten(inputs), floats, flatten(saved), rule)
        )
        results = [next(attached) if has else x for x, has in zip(flat, has_grad, strict=True)]
        return list(pack_sequence_as(forms[1], results))


def _function(library: Library, orders: Mapping[int, _Declaration]) -> Callable[..., Any]:
    declared, kernels = orders[0], _Operator(library, orders)
    types = declared.attribute_types()
    names = [re.sub(r"\W", "_", _plain(name).lower()) for name in (*declared.inputs, *types)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    signature = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def body(*values: Any) -> Any:
        inputs = list(map(_checked_input, declared.inputs, values))
        given = zip(types.items(), values[len(inputs) :], strict=True)
        attributes = {name: _checked_attribute(name, kind, value) for (name, kind), value in given}
        return kernels.apply(0, inputs, attributes)

    body.__name__ = body.__qualname__ = declared.name
    body.__module__ = "paddle.utils.cpp_extension"
    pure = op(body)

    def function(*args: Any, **kwargs: Any) -> Any:
        values = signature.bind(*args, **kwargs).args
        results = dict(zip(declared.outputs, pure(*values), strict=True))
        for name, output in declared.inplace:
            if (target := values[declared.inputs.index(name)]) is not None:
                results[output] = map_structure(overwrite, target, results[output])
        return list(results.values()) if len(results) != 1 else results[declared.outputs[0]]

    functools.update_wrapper(function, body, updated=())
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def operators_in(path: str) -> Iterator[tuple[str, Callable[..., Any]]]:
    """Each operator of a compiled extension, by name."""
    library = Library(path)
    by_name: dict[str, dict[int, _Declaration]] = {}
    rows: Sequence[Any] = library.ask("describe")
    for declared in (_Declaration(number, *row) for number, row in enumerate(rows)):
        if "kernel" not in declared.functions:
            raise ImportError(f"the declaration of {declared.name} lacks SetKernelFn.")
        by_name.setdefault(declared.name, {})[declared.order] = declared
    for name, orders in by_name.items():
        if 0 not in orders:
            raise ImportError(f"{name} has a gradient, but no PD_BUILD_OP.")
        yield name, _function(library, orders)
