"""Calls every operator and layer with one argument made wrong or extreme.

Each call must return, and then have a backward pass that returns; or raise a standard exception,
which for an operator must name it. The valid calls come from the operator table and from the
layers' examples. Usage: `python -m reliability.arguments COUNT [FIRST]`.
"""

import contextlib
import doctest
import functools
import inspect
import io
import random
import sys
import warnings

import numpy as np

import paddle
from accidents import ORDINARY
from optable.calls import map_leaves
from optable.rows import inplace_variant, load_rows, table_files
from paddle._blame import Brief
from reliability.supervisor import report, supervise

STANDARD = (*ORDINARY, AssertionError, MemoryError, ArithmeticError)
INTEGERS = (
    0,
    1,
    -1,
    2,
    -2,
    3,
    7,
    -9,
    64,
    2**31 - 1,
    2**31,
    -(2**31),
    2**40,
    2**62,
    2**63 - 1,
    -(2**63),
    2**64,
)
REALS = 0.0, -1.0, 0.5, 1.5, 1e-30, 1e30, -1e30, float("inf"), float("nan")
OTHERS = None, True, "", "text", [], [[]], (1, -1), [0], [2**40] * 2, [1] * 12, [None], {}, 1j
DTYPES = "bool int8 uint8 int32 int64 float16 bfloat16 float32 float64 complex64".split()  # noqa: SIM905


def _wrong_tensor(x, rng):
    shape, axis = list(x.shape), rng.randrange(max(x.ndim, 1))
    match rng.randrange(6):
        case 0:
            return x.astype(rng.choice(DTYPES))
        case 1:
            shape[axis : axis + 1] = rng.choice([[], [0], [1], [5], [2, 3], [1] * 9])
        case 2:
            shape = [rng.choice([0, 1, 2, 3]) for _ in range(rng.randrange(6))]
        case 3:
            return x.detach().flip([axis]).T.contiguous().T if x.ndim else x[None]
        case _:
            values = np.array(x.astype("float64" if x.is_floating_point() else x.dtype).numpy())
            limits = np.iinfo(values.dtype) if values.dtype.kind in "iu" else None
            choices = [n for n in INTEGERS if limits.min <= n <= limits.max] if limits else REALS
            values.flat[:: rng.choice([1, 3])] = rng.choice(choices)
            return paddle.to_tensor(values).astype(x.dtype)
    return paddle.to_tensor(np.resize(x.astype("float32").numpy(), shape)).astype(x.dtype)


def _wrong(value, rng):
    if rng.random() < 0.15:
        return rng.choice([*OTHERS, *INTEGERS[:3], paddle.ones([2]), paddle.to_tensor(-1)])
    if isinstance(value, paddle.Tensor):
        return _wrong_tensor(value, rng)
    if isinstance(value, list | tuple) and value:
        i = rng.randrange(len(value))
        return [
            *value[:i],
            *rng.choice([[], [value[i]] * 2, *[[_wrong(value[i], rng)]] * 4]),
            *value[i + 1 :],
        ]
    if isinstance(value, bool):
        return not value
    return rng.choice(
        REALS
        if isinstance(value, float)
        else INTEGERS
        if isinstance(value, int)
        else OTHERS + INTEGERS
    )


def _spoil(function, args, kwargs, rng):
    """The arguments with one replaced, which may be one that had been left at its default."""
    args, kwargs = list(args), dict(kwargs)
    parameters = list(inspect.signature(function).parameters.values())[len(args) :]
    defaults = {
        p.name: p.default for p in parameters if p.default is not p.empty and p.name != "name"
    }
    if keys := [*range(len(args)), *range(len(args)), *(defaults | kwargs)]:
        if isinstance(key := rng.choice(keys), int):
            args[key] = _wrong(args[key], rng)
        else:
            kwargs[key] = _wrong((defaults | kwargs)[key], rng)
    return args, kwargs


def _recording(x):
    if isinstance(x, paddle.Tensor) and (x.is_floating_point() or x.is_complex()):
        x = x.detach().clone()
        x.stop_gradient = False
        return x.clone()
    return x.clone() if isinstance(x, paddle.Tensor) else x


def _text(name, args, kwargs):
    def show(value):
        is_small = isinstance(value, paddle.Tensor) and 0 < value.size < 100
        return Brief().repr(value) + (f"={value.flatten()[0].item()}.." if is_small else "")

    return (
        f"{name}({', '.join([*map(show, args), *(f'{k}={show(v)}' for k, v in kwargs.items())])})"
    )


def _judge(call, name):
    try:
        results = [x for x in paddle.utils.flatten(call()) if isinstance(x, paddle.Tensor)]
    except STANDARD as error:
        return ("refused", "") if name in str(error) else ("UNNAMED", repr(error)[:200])
    except Exception as error:
        return "UNUSUAL", repr(error)[:200]
    with contextlib.suppress(*STANDARD):
        paddle.autograd.backward([x for x in results if not x.stop_gradient and x.size < 1 << 20])
    return "returned", ""


def _operator_trial(spec, rng):
    sample, dtype = rng.choice(spec.samples), rng.choice(spec.dtypes)
    function = rng.choice([spec.op, inplace_variant(spec.op) or spec.op])

    def tensor(leaf):
        if not isinstance(leaf, np.ndarray):
            return leaf
        return (
            paddle.to_tensor(leaf).astype(dtype)
            if leaf.dtype == np.float64
            else paddle.to_tensor(leaf)
        )

    args, kwargs = _spoil(function, *map_leaves(tensor, [list(sample.args), sample.kwargs]), rng)
    args, kwargs = map_leaves(_recording, [args, kwargs]) if rng.random() < 0.7 else (args, kwargs)
    return _text(function.__name__, args, kwargs), lambda: _judge(
        lambda: function(*args, **kwargs), spec.name
    )


def _example_of(kind):
    """The arguments with which a layer's example first makes it, and then calls it."""
    seen = {}

    def spy(method):
        def spied(self, *args, **kwargs):
            seen.setdefault(method, (args, kwargs))
            return getattr(kind, method)(self, *args, **kwargs)

        return spied

    setattr(
        paddle.nn,
        kind.__name__,
        type(kind.__name__, (kind,), {m: spy(m) for m in ("__init__", "__call__")}),
    )
    names = {"np": np, "paddle": paddle, "nn": paddle.nn, "F": paddle.nn.functional}
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
        exec(doctest.script_from_examples(kind.__doc__ or ""), names)
    setattr(paddle.nn, kind.__name__, kind)
    return seen if len(seen) == 2 else None


def _layer_trial(kind, example, rng):
    making, calling = example["__init__"], map_leaves(_recording, list(example["__call__"]))
    if rng.random() < 0.6:
        making = _spoil(kind, *making, rng)
    else:
        calling = _spoil(lambda *args: None, *calling, rng)

    def call():
        return kind(*making[0], **making[1])(*calling[0], **calling[1])

    return _text(_text(kind.__name__, *making), *calling), lambda: _judge(call, "")


def sweep(numbers):
    """The faults of the trials with these numbers, each of which is also its trial's seed."""
    specs = [spec for file in table_files() for spec in load_rows(file)]
    kinds = {
        x for x in vars(paddle.nn).values() if inspect.isclass(x) and issubclass(x, paddle.nn.Layer)
    }
    examples = [(kind, _example_of(kind)) for kind in sorted(kinds, key=lambda kind: kind.__name__)]
    makers = [functools.partial(_operator_trial, spec) for spec in specs]
    makers += [functools.partial(_layer_trial, *pair) for pair in examples if pair[1]]

    def prepare(number):
        warnings.simplefilter("ignore")
        paddle.seed(number)
        label, trial = makers[number % len(makers)](random.Random(number))
        return f"{number} {label}", trial

    return report(supervise(prepare, numbers))


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:], 0][:2])
    sys.exit(bool(sweep(range(first, first + count))))
