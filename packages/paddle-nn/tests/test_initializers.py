"""After `paddle.seed`, initializers and reparametrisations give the values of upstream 3.3.1.

Running this file as a script, with upstream installed in our place, records them again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.nn import init, initializer

RECORD = Path(__file__).parent / "data" / "initializers.json"

KERNEL = [2, 3, 2]
RULES = {
    "default": (None, [2, 3]),
    "default_vector": (None, [3]),
    "normal": (initializer.Normal(1.0, 2.0), [5]),
    "uniform": (initializer.Uniform(-0.5, 2.0), [5]),
    "truncated": (initializer.TruncatedNormal(std=0.02), [5]),
    "truncated_bounds": (initializer.TruncatedNormal(1.0, 2.0, 0.0, 3.0), [5]),
    "xavier_normal": (initializer.XavierNormal(), KERNEL),
    "xavier_uniform": (initializer.XavierUniform(3, 4, 2.0), [2, 3]),
    "kaiming_normal": (initializer.KaimingNormal(), KERNEL),
    "kaiming_fan": (initializer.KaimingNormal(5, nonlinearity="tanh"), [2, 3]),
    "kaiming_uniform": (initializer.KaimingUniform(None, 0.5, "leaky_relu", "fan_out"), KERNEL),
    "orthogonal_wide": (initializer.Orthogonal(2.0), KERNEL),
    "orthogonal_tall": (initializer.Orthogonal(), [3, 2]),
    "dirac": (initializer.Dirac(2), [4, 3, 2]),
    "bilinear": (initializer.Bilinear(), [1, 2, 3, 3]),
}
FUNCTIONS = ["uniform_", "normal_", "trunc_normal_", "orthogonal_", "eye_", "ones_"]
FUNCTIONS += [
    f"{author}_{kind}_" for author in ("xavier", "kaiming") for kind in ("uniform", "normal")
]
WRAPPERS = {
    "weight_norm": nn.utils.weight_norm,
    "weight_norm_whole": lambda layer: nn.utils.weight_norm(layer, dim=None),
    "weight_norm_inner": lambda layer: nn.utils.weight_norm(layer, dim=-2),
    "spectral_norm": nn.utils.spectral_norm,
    "spectral_norm_inner": lambda layer: nn.utils.spectral_norm(layer, "weight", 3, 1e-3, 1),
}


def values(case):
    paddle.seed(3)
    if case in RULES:
        rule, shape = RULES[case]
        tensors = [paddle.create_parameter(shape, "float32", default_initializer=rule)]
    elif case in WRAPPERS:
        layer = WRAPPERS[case](nn.Conv1D(3, 2, 2))
        output = layer(paddle.randn([1, 3, 3]))
        (output**2).sum().backward()
        tensors = [output, *layer.state_dict().values(), *(p.grad for p in layer.parameters())]
    else:
        tensors = [paddle.zeros([2, 3])]
        getattr(init, case)(tensors[0])
    # The last draw shows that the case took as much of the random stream as upstream's.
    return [value for x in (*tensors, paddle.rand([1])) for value in x.numpy().ravel().tolist()]


CASES = [*RULES, *FUNCTIONS, *WRAPPERS]


@pytest.mark.parametrize("case", CASES)
def test_matches_upstream(case):
    want = json.loads(RECORD.read_text())[case]
    np.testing.assert_allclose(values(case), want, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64"])
@pytest.mark.parametrize("case", RULES)
def test_other_dtypes_and_empty_shapes(case, dtype):
    rule, shape = RULES[case]
    weight = paddle.create_parameter(shape, dtype, default_initializer=rule)
    assert (weight.shape, weight.dtype) == (shape, getattr(paddle, dtype))
    assert weight.astype("float32").abs().sum() > 0
    assert paddle.create_parameter([0, *shape[1:]], dtype, default_initializer=rule).size == 0


def test_an_attribute_beats_the_global_initializer_which_beats_the_default():
    initializer.set_global_initializer(initializer.Constant(3.0), initializer.Constant(4.0))
    try:
        norm, linear = nn.LayerNorm(1), nn.Linear(1, 1, initializer.Constant(5.0))
    finally:
        initializer.set_global_initializer(None)
    assert [p.item() for p in (*norm.parameters(), *linear.parameters())] == [3, 4, 5, 4]


def test_an_initializer_writes_through_a_view():
    weight = nn.Linear(2, 1, initializer.Constant(1.0)).weight
    initializer.Constant(0.0)(weight[0])
    assert weight.tolist() == [[0], [1]]


def test_removing_weight_norm_keeps_the_output():
    layer, x = nn.utils.weight_norm(nn.Linear(2, 3)), paddle.randn([4, 2])
    layer.weight_g.set_value(layer.weight_g * 2)
    before = layer(x).numpy()
    np.testing.assert_allclose(nn.utils.remove_weight_norm(layer)(x).numpy(), before, rtol=1e-6)


def test_spectral_norm_allows_two_calls_before_one_backward():
    layer = nn.utils.spectral_norm(nn.Linear(2, 3))
    (layer(paddle.ones([2])) - layer(paddle.zeros([2]))).sum().backward()
    assert layer.weight_orig.grad.abs().sum() > 0


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: initializer.Uniform(1, 0), AssertionError, "1 and 0"),
        (lambda: initializer.KaimingNormal(3, mode="fan_out"), ValueError, "but is 3"),
        (lambda: initializer.calculate_gain("foo"), ValueError, "'foo'"),
        (lambda: initializer.Orthogonal()(paddle.ones([2])), AssertionError, r"\[2\]"),
        (lambda: initializer.Dirac(2)(paddle.ones([3, 2, 2])), AssertionError, r"\[3, 2, 2\]"),
        (lambda: initializer.Bilinear()(paddle.ones([1, 1, 3, 2])), ValueError, "3, 2"),
        (lambda: initializer.Normal()(paddle.ones([1], "int64")), TypeError, "int64"),
        (lambda: nn.utils.weight_norm(nn.Linear(1, 1), dim=2), AssertionError, "dim is 2"),
        (lambda: nn.utils.remove_weight_norm(nn.Linear(1, 1)), ValueError, "'weight'"),
        (lambda: nn.utils.vector_to_parameters(paddle.ones([3]), []), ValueError, "3 elements"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


if __name__ == "__main__":
    lines = [f'"{case}": {[float(f"{x:.7g}") for x in values(case)]}' for case in CASES]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
