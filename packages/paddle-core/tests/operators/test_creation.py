"""Making tensors, and asking about them."""

import numpy as np

import paddle
from optable import (
    FULL_FLOATS,
    OpSpec,
    Raises,
    Sample,
    booleans,
    integers,
    normal,
    suite,
    uniform,
)

MATRIX = normal(3, 4)
WHOLE = integers(2, 3)
SOME_SHAPES = [Sample(MATRIX), Sample(normal()), Sample(normal(0, 2)), Sample(WHOLE)]
NEGATIVE_SIZE = Raises(ValueError, "-1", Sample([2, -1]))


def factory(op, samples, reference=None, **options):
    """An operator with no floating-point tensor among its inputs."""
    return OpSpec(op, samples, reference, dtypes=["float32"], grad_order=0, **options)


def filled(value):
    return lambda shape, dtype="float32", **_: np.full(np.ravel(shape).astype(int), value, dtype)


def shaped():
    return [
        Sample([2, 3]),
        Sample([]),
        Sample([0, 2], "int32"),
        Sample(np.array([2, 1]), dtype="bool"),
        Sample([2, np.array(3)], device="cpu", requires_grad=True),
    ]


def likes():
    return [*SOME_SHAPES, Sample(MATRIX, dtype="int32"), Sample(WHOLE, "float64", device="cpu")]


def has_shape(result, shape, *_, **__):
    assert result.shape == tuple(np.ravel(shape))


def has_shape_of(result, x, *_, **__):
    assert result.shape == x.shape


def copy_of(data, dtype=None, **_):
    return np.array(data, dtype)


def full(shape, fill_value, dtype=None):
    keeps_kind = isinstance(fill_value, bool | complex)
    return np.full(shape, fill_value, dtype or (None if keeps_kind else "float32"))


def closed_range(start=0, end=None, step=1, dtype="float32"):
    start, end = (0, start) if end is None else (start, end)
    return np.arange(start, end + step / 1000, step).astype(dtype)


def linspace(start, stop, num, dtype="float32"):
    return np.linspace(start, stop, int(num)).astype(dtype)


def diag(x, offset=0, padding_value=0):
    if x.ndim == 2:
        return np.diag(x, offset)
    on_diagonal = np.diagflat(np.ones(x.size, bool), offset)
    return np.where(on_diagonal, np.diagflat(x, offset), padding_value)


def diag_embed(input, offset=0, dim1=-2, dim2=-1):
    return np.moveaxis(np.apply_along_axis(np.diag, -1, input, offset), (-2, -1), (dim1, dim2))


def meshgrid(*args, indexing="ij"):
    return np.meshgrid(*(args[0] if isinstance(args[0], list) else args), indexing=indexing)


def triangle(op, reference):
    samples = [
        Sample(MATRIX),
        Sample(MATRIX, 1),
        Sample(normal(2, 2, 3), -1),
        Sample(MATRIX, 9),
        Sample(MATRIX, -9),
        Sample(normal(0, 2)),
        Sample(booleans(3, 3)),
        Sample(np.full((2, 2), np.nan)).no_grad(),
    ]
    return OpSpec(
        op, samples, reference, errors=[Raises(ValueError, "at least 2", Sample(normal(3)))]
    )


def triangle_indices(op, indices):
    return factory(
        op,
        [
            Sample(3, 3),
            Sample(3, 4, 1),
            Sample(4, 2, offset=-1, dtype="int32"),
            Sample(2, None),
            Sample(0, 0),
        ],
        lambda row, col, offset=0, dtype=None: np.array(indices(row, offset, col)),
        errors=[Raises(TypeError, "non-negative", Sample(-1, 2))],
    )


DATA = [
    Sample(MATRIX),
    Sample([[1, 2], [3, 4]]),
    Sample(2.5),
    Sample([True]),
    Sample([]),
    Sample([1.7, -1.7], dtype="int32"),
    Sample(WHOLE, dtype="float64"),
]
PARTS = [
    Sample(uniform(2, 1), normal(3)),
    Sample(uniform(), normal()),
    Sample(uniform(0), normal(0)),
]

SPECS = [
    OpSpec(
        paddle.to_tensor,
        [*DATA, Sample([1j], place="cpu", stop_gradient=False)],
        copy_of,
        grad_order=0,
        errors=[
            Raises(ValueError, "rectangular", Sample([[1], [1, 2]])),
            Raises(ValueError, "None", Sample([1, None])),
            Raises(ValueError, "'a'", Sample(["a"])),
            Raises(TypeError, "str", Sample("a")),
            Raises(TypeError, "NoneType", Sample(None)),
            Raises(TypeError, "not a dtype", Sample([1], "real")),
        ],
    ),
    OpSpec(
        paddle.as_tensor,
        [*DATA, Sample([1.0], device="cpu", requires_grad=True)],
        copy_of,
        grad_order=0,
    ),
    OpSpec(
        paddle.asarray,
        [*DATA, Sample(MATRIX, copy=False), Sample(MATRIX, copy=True)],
        copy_of,
        grad_order=0,
    ),
    OpSpec(
        paddle.assign,
        [
            *SOME_SHAPES,
            Sample([1.5, 2.0]),
            Sample(3),
            Sample(MATRIX, np.zeros((3, 4))).mutates(1),
            Sample(MATRIX, np.zeros(1)).mutates(1),
        ],
        lambda x, output=None: np.array([x] if isinstance(x, int) else x),
    ),
    OpSpec(paddle.clone, SOME_SHAPES, np.copy),
    OpSpec(paddle.complex, PARTS, lambda real, imag: real + 1j * imag, dtypes=FULL_FLOATS),
    OpSpec(
        paddle.polar,
        PARTS,
        lambda abs, angle: abs * np.exp(1j * angle),
        dtypes=FULL_FLOATS,
        errors=[Raises(TypeError, "int64", Sample(WHOLE, WHOLE))],
    ),
    factory(paddle.zeros, shaped(), filled(0), errors=[NEGATIVE_SIZE]),
    factory(
        paddle.ones,
        shaped(),
        filled(1),
        errors=[NEGATIVE_SIZE, Raises(TypeError, "int", Sample([2.0]))],
    ),
    factory(paddle.empty, shaped(), check=has_shape),
    factory(
        paddle.full,
        [
            Sample([2], 7),
            Sample([], True),
            Sample([1], 1j),
            Sample([2], "1.5"),
            Sample([2], np.array(3)),
            Sample([1], 2**60 + 1, "int64"),
            Sample([2], 1.7, "int32"),
            Sample([0], np.nan),
        ],
        full,
        errors=[
            Raises(ValueError, "single number", Sample([2], WHOLE)),
            Raises(TypeError, "NoneType", Sample([2], None)),
        ],
    ),
    factory(
        paddle.tensor.fill_constant,
        [Sample([2], "int32", 7), Sample([1], "float64", 0.1, force_cpu=True)],
        lambda shape, dtype, value, **_: np.full(shape, value, dtype),
    ),
    OpSpec(
        paddle.zeros_like, likes(), lambda x, dtype=None, **_: np.zeros_like(x, dtype), grad_order=0
    ),
    OpSpec(
        paddle.ones_like, likes(), lambda x, dtype=None, **_: np.ones_like(x, dtype), grad_order=0
    ),
    OpSpec(paddle.empty_like, likes(), check=has_shape_of, grad_order=0),
    OpSpec(
        paddle.full_like,
        [
            Sample(MATRIX, 1.5),
            Sample(WHOLE, 1.7),
            Sample(normal(), -np.inf),
            Sample(MATRIX, np.array(2), "int32"),
        ],
        np.full_like,
        grad_order=0,
        errors=[Raises(ValueError, "out of range", Sample(WHOLE, 2**40, "int32"))],
    ),
    factory(
        paddle.arange,
        [
            Sample(4),
            Sample(4.0),
            Sample(1, 7, 2),
            Sample(5, 0, -2),
            Sample(3, 1),
            Sample(0, 1, 0.3),
            Sample(np.array(1), np.array(4)),
            Sample(0, 3, dtype="float64"),
            Sample(2**60, 2**60 + 2),
        ],
        np.arange,
        errors=[
            Raises(ValueError, "step", Sample(0, 3, 0)),
            Raises(ValueError, "finite", Sample(0, np.inf)),
        ],
    ),
    factory(
        paddle.range,
        [Sample(3), Sample(0, 1, 0.5), Sample(4, 1, -2), Sample(1, 4, dtype="int64")],
        closed_range,
    ),
    factory(
        paddle.linspace,
        [
            Sample(0, 1, 5),
            Sample(2, -1, 4, "float64"),
            Sample(0, -10, 7, "int32"),
            Sample(1, 2, 1),
            Sample(0, 1, 0),
            Sample(np.array(0), np.array(2), np.array(3, "int32")),
        ],
        linspace,
        errors=[Raises(ValueError, "negative", Sample(0, 1, -1))],
    ),
    factory(
        paddle.logspace,
        [
            Sample(0, 2, 3),
            Sample(-1, 2, 4, 0.5, "float64"),
            Sample(0, 2, 4, 2, "int32"),
            Sample(1, 2, 1),
        ],
        lambda start, stop, num, base=10.0, dtype="float32": np.logspace(
            start, stop, num, base=base, dtype=dtype
        ),
    ),
    OpSpec(
        paddle.meshgrid,
        [
            Sample(normal(2), normal(3)),
            Sample([normal(2), normal(), normal(3)]),
            Sample(normal(2), normal(3), normal(1), indexing="xy"),
            Sample(normal(0), normal(2)),
            Sample(normal(2)),
        ],
        meshgrid,
        errors=[
            Raises(ValueError, "axes", Sample(MATRIX, normal(2))),
            Raises(ValueError, "mix", Sample(normal(2), WHOLE[0])),
        ],
    ),
    factory(
        paddle.eye,
        [Sample(3), Sample(2, 4, "int32"), Sample(3, 1), Sample(0), Sample(np.array(2))],
        lambda rows, columns=None, dtype=float: np.eye(rows, columns, dtype=dtype),
        errors=[Raises(TypeError, "non-negative", Sample(-1))],
    ),
    triangle(paddle.tril, np.tril),
    triangle(paddle.triu, np.triu),
    triangle_indices(paddle.tril_indices, np.tril_indices),
    triangle_indices(paddle.triu_indices, np.triu_indices),
    OpSpec(
        paddle.diag,
        [
            Sample(normal(3)),
            Sample(normal(2), -1, 7),
            Sample(normal()),
            Sample(normal(0)),
            *(Sample(MATRIX, offset) for offset in (0, 2, -1, 9)),
        ],
        diag,
        errors=[Raises(ValueError, "axes", Sample(normal(1, 1, 1)))],
    ),
    OpSpec(
        paddle.diagflat,
        [*SOME_SHAPES[1:], Sample(normal(2, 2), 1), Sample(normal(2), -2)],
        np.diagflat,
    ),
    OpSpec(
        paddle.diag_embed,
        [
            Sample(WHOLE),
            Sample(WHOLE, -1, 2, 0),
            Sample(normal(2, 2), 1).differs("upstream has no gradient"),
        ],
        diag_embed,
        errors=[Raises(ValueError, "must differ", Sample(MATRIX, 0, 1, -2))],
    ),
    OpSpec(
        paddle.vander,
        [
            Sample(normal(3)),
            Sample(np.array([0.0, 2.0]), 4, True),
            Sample(normal(2), 0),
            Sample(normal(2), 1),
            Sample(WHOLE[0]),
            Sample(normal(2) + 1j),
        ],
        np.vander,
        errors=[
            Raises(ValueError, "axes", Sample(MATRIX)),
            Raises(ValueError, "at least 0", Sample(normal(2), -1)),
        ],
    ),
    *(
        OpSpec(
            op,
            [
                *SOME_SHAPES,
                *(
                    Sample(x).differs("upstream's is_empty lacks the kernel")
                    for x in (booleans(2), normal(2) + 1j)
                ),
            ],
            reference,
            grad_order=0,
        )
        for op, reference in [
            (paddle.shape, lambda x: np.array(x.shape, "int64")),
            (paddle.rank, np.ndim),
            (paddle.numel, np.size),
            (paddle.is_empty, lambda x: x.size == 0),
            (paddle.is_complex, np.iscomplexobj),
            (paddle.is_floating_point, lambda x: x.dtype.kind == "f"),
            (paddle.is_integer, lambda x: x.dtype.kind == "i"),
        ]
    ),
]

TestOperators = suite(SPECS)
