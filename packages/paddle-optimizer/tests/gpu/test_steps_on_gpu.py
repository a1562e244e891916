"""Optimizer steps and loss scaling on a GPU, against the CPU."""

from functools import partial

import numpy as np
import pytest

import paddle
from paddle import optimizer

pytestmark = pytest.mark.gpu

KINDS = [
    *(optimizer.SGD, optimizer.Momentum, optimizer.Adam, optimizer.AdamW, optimizer.Adamax),
    *(optimizer.Adadelta, optimizer.Adagrad, optimizer.RMSProp, optimizer.Rprop, optimizer.Lamb),
    *(optimizer.NAdam, optimizer.RAdam, optimizer.ASGD, partial(optimizer.ASGD, batch_num=3)),
]


def make(kind, device):
    random = np.random.default_rng(0)
    params = [
        paddle.to_tensor(random.standard_normal(size), dtype, device, stop_gradient=False)
        for size, dtype in [(3, "float32"), (4100, "float32"), (0, "float32"), (5, "float64")]
    ]
    scaler = paddle.amp.GradScaler(init_loss_scaling=8.0, incr_every_n_steps=2)
    return params, kind(0.1, parameters=params), scaler


def step(params, stepper, scaler, factor=1.0):
    scaler.scale(sum((x * x).sum() for x in params) * factor).backward()
    scaler.step(stepper)
    scaler.update()
    stepper.clear_grad()


@pytest.mark.parametrize("kind", KINDS)
def test_an_overflow_skips_the_step_as_on_the_cpu(kind):
    runs = [make(kind, device) for device in ("gpu", "cpu")]
    for run in runs:
        for factor in (1.0, float("inf"), 1.0, 1.0, 1.0):
            step(*run, factor)
    (params, _, scaler), (expected, _, _) = runs
    for x, y in zip(params, expected, strict=True):
        np.testing.assert_allclose(x.numpy(), y.numpy(), rtol=1e-4, atol=1e-5)
    state = scaler.state_dict()
    assert (state["scale"].item(), state["incr_count"], state["decr_count"]) == (8.0, 1, 0)


@pytest.mark.parametrize("kind", [optimizer.NAdam, optimizer.RAdam])
def test_the_state_after_warming_up_is_the_cpus(kind):
    runs = [make(kind, device) for device in ("gpu", "cpu")]
    for _ in range(8):
        for run in runs:
            step(*run)
    found, expected = ([*params, *stepper.state_dict().values()] for params, stepper, _ in runs)
    for x, y in zip(found, expected, strict=True):
        np.testing.assert_allclose(x.numpy(), y.numpy(), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_scaled_step_never_waits(kind, calls):
    def waits():
        return sum(calls(f"cu{name}Synchronize") for name in ("Ctx", "Stream", "Event"))

    run, before = make(kind, "gpu"), waits()
    for factor in (1.0, float("nan"), 1.0):
        step(*run, factor)
    assert waits() == before
    run[0][0].numpy()
    assert waits() == before + 1
