"""Seeded random programs must give the same values and gradients eagerly and as graphs."""

import random
import runpy

import numpy as np
import pytest

import paddle
from paddle.static import InputSpec

EXPRESSIONS = [
    "{0} * 0.5 + {1}",
    "paddle.tanh({0} - {1})",
    "paddle.sin({0}) * paddle.cos({1})",
    "{0} - {1}.mean(0)",
    "paddle.concat([{0}[1:], {1}[:1]])",
    "{0}.reshape([{0}.shape[0] * 3]).flip(0).reshape({1}.shape)",
    "{0} / (n + {1}.shape[0])",
    "({0} + 1 if {1}.sum() > 0.3 else {0} * -0.5)",
    "paddle.stack(kept).mean(0) + {0}",
]
CONDITIONS = ["{0}.sum() > 0.1", "n % 2", "{0}[0, 0] < 0.2 and n < 4", "not n or {0}.max() > 1.1"]


def block(rng, depth, in_loop):
    def filled(choices):
        return rng.choice(choices).format(rng.choice("abc"), rng.choice("abc"))

    def nested(is_loop):
        return [f"    {line}" for line in block(rng, depth + 1, is_loop)]

    lines = []
    for _ in range(rng.randint(1, 3) if depth else 4):
        name, kind = rng.choice("abc"), rng.randrange(9 if depth < 2 else 6)
        if kind < 2:
            lines += [f"{name} = {filled(EXPRESSIONS)}"]
        elif kind == 2:
            lines += [f"{name} = {name} + 0", f"{name}[0][1:] = {filled(['{0}'])}.sum(0)[:2] * 0.3"]
        elif kind == 3:
            lines += ["n += 1", f"kept.append({name} + 0)"]
        elif kind < 6:
            jump = rng.choice(["break", "continue"] * 2 * in_loop + [f"return {name} * 2, n"])
            lines += [f"if {filled(CONDITIONS)}:", f"    {jump}"]
        elif kind == 6:
            lines += [f"if {filled(CONDITIONS)}:", *nested(in_loop), "else:", *nested(in_loop)]
        elif kind == 7:
            lines += [f"for _ in range({rng.choice(['2', 'len(a)', 'n % 3'])}):", *nested(True)]
        else:
            lines += [f"while n < 5 and {name}.mean() < 0.7:", "    n += 1", *nested(True)]
    return lines


def random_program(seed, directory):
    lines = ["c, n, kept = a * b, 0, [a]", *block(random.Random(seed), 0, False)]
    body = "".join(f"    {line}\n" for line in [*lines, "return a + b + c, n + len(kept)"])
    (directory / "program.py").write_text(f"import paddle\ndef program(a, b):\n{body}")
    return runpy.run_path(str(directory / "program.py"))["program"]


def outcome(function, arrays):
    inputs = [paddle.to_tensor(array, stop_gradient=False) for array in arrays]
    y, n = function(*inputs)
    (y.square().sum() + sum(inputs).sum()).backward()
    return np.concatenate([y.numpy(), *(x.grad.numpy() for x in inputs), [[int(n)] * 3]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
def test_a_random_program(seed, tmp_path):
    program, specs = random_program(seed, tmp_path), [InputSpec([None, 3], "float64")] * 2
    if seed % 3 == 2:
        paddle.jit.save(program, tmp_path / "model", specs)
        converted = paddle.jit.load(tmp_path / "model")
    else:
        converted = paddle.jit.to_static(program, specs if seed % 3 else None, full_graph=seed % 3)
    rng = np.random.default_rng(seed)
    for rows in (1, 2, 2, 2, 2, 2, 4, 3) if seed % 3 else (2,) * 6:
        arrays = rng.normal(size=(2, rows, 3))
        np.testing.assert_allclose(
            outcome(converted, arrays), outcome(program, arrays), 1e-9, 1e-12
        )
