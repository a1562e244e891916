"""Optimizers and schedules follow the trajectories of upstream 3.3.1.

Running this file as a script, with upstream installed in our place, records them again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle import nn, optimizer
from paddle.optimizer import lr
from paddle.regularizer import L1Decay, L2Decay

RECORD = Path(__file__).parent / "data" / "trajectories.json"

DECAYS = {"l2": {"weight_decay": 0.1}, "l1": {"weight_decay": L1Decay(0.05)}}
CLIPS = {
    "clip_value": {"grad_clip": nn.ClipGradByValue(0.3)},
    "clip_norm": {"grad_clip": nn.ClipGradByNorm(0.4)},
    "clip_global": {"grad_clip": nn.ClipGradByGlobalNorm(0.5)},
}
BETAS = {"betas": {"beta1": 0.7, "beta2": 0.9}, "epsilon": {"epsilon": 0.05}}
VARIANTS = {
    "SGD": DECAYS | CLIPS,
    "Momentum": DECAYS | {"slow": {"momentum": 0.5}, "nesterov": {"use_nesterov": True}},
    "Adam": DECAYS | CLIPS | BETAS | {"amsgrad": {"amsgrad": True, "beta2": 0.5}},
    "AdamW": BETAS
    | {
        "decay": {"weight_decay": 0.3},
        "amsgrad": {"amsgrad": True, "beta2": 0.5},
        "no_bias": {"weight_decay": 0.3, "apply_decay_param_fun": lambda name: ".w_" in name},
    },
    "Adamax": DECAYS | BETAS,
    "NAdam": DECAYS | BETAS | {"warm": {"momentum_decay": 0.5}},
    "RAdam": DECAYS | BETAS,
    "Adagrad": DECAYS | {"start": {"epsilon": 0.05, "initial_accumulator_value": 0.3}},
    "Adadelta": DECAYS | {"rho": {"epsilon": 0.05, "rho": 0.7}},
    "RMSProp": DECAYS
    | {"rho": {"epsilon": 0.05, "rho": 0.7, "momentum": 0.5}, "centered": {"centered": True}},
    "Rprop": {"etas": {"etas": (0.3, 1.5), "learning_rate_range": (0.01, 0.1)}},
    "ASGD": DECAYS | {"window": {"batch_num": 3}},
    "Lamb": BETAS
    | {
        "decay": {"lamb_weight_decay": 0.3},
        "no_decay": {"lamb_weight_decay": 0.0},
        "always": {"lamb_weight_decay": 0.0, "always_adapt": True},
        "no_bias": {"exclude_from_weight_decay_fn": lambda p: p.ndim == 1},
    },
}
GROUP_SETTINGS = {
    "Adam": {"beta1": 0.5},
    "AdamW": {"beta2": 0.8},
    "RMSProp": {"rho": 0.8},
    "Adadelta": {"rho": 0.8},
    "Lamb": {"lamb_weight_decay": 0.3},
}
LAYOUTS = ("plain", "attributes", "groups", "scheduled")
RULES = [
    f"{rule}-{variant}"
    for rule, variants in VARIANTS.items()
    for variant in (*LAYOUTS, *variants)
    if (rule, variant) != ("Rprop", "scheduled")
]

LBFGS = {
    "fixed": {"learning_rate": 0.5, "max_iter": 3},
    "one_iteration": {"learning_rate": 0.5, "max_iter": 1},
    "short_history": {"learning_rate": 0.5, "max_iter": 4, "history_size": 2},
    "wolfe": {"line_search_fn": "strong_wolfe", "max_iter": 4},
    "wolfe_far": {"line_search_fn": "strong_wolfe", "learning_rate": 30.0, "max_eval": 6},
    "wolfe_near": {"line_search_fn": "strong_wolfe", "learning_rate": 0.01, "max_iter": 4},
    "tolerant": {"tolerance_grad": 0.05, "tolerance_change": 1e-3},
}

SCHEDULES = {
    "noam": lambda **k: lr.NoamDecay(64, 20, 2.0, **k),
    "piecewise": lambda **k: lr.PiecewiseDecay([10, 35], [0.5, 0.2, 0.1], **k),
    "natural_exp": lambda **k: lr.NaturalExpDecay(0.5, 0.05, **k),
    "inverse_time": lambda **k: lr.InverseTimeDecay(0.5, 0.2, **k),
    "polynomial": lambda **k: lr.PolynomialDecay(0.5, 60, **k),
    "polynomial_cycle": lambda **k: lr.PolynomialDecay(0.5, 30, 0.1, 2.0, True, **k),
    "warmup": lambda **k: lr.LinearWarmup(0.4, 20, 0.1, 0.5, **k),
    "warmup_cosine": lambda **k: lr.LinearWarmup(lr.CosineAnnealingDecay(0.5, 70), 20, 0, 0.5, **k),
    "exponential": lambda **k: lr.ExponentialDecay(0.5, 0.95, **k),
    "multi_step": lambda **k: lr.MultiStepDecay(0.5, [10, 35, 80], 0.5, **k),
    "step": lambda **k: lr.StepDecay(0.5, 15, 0.7, **k),
    "lambda": lambda **k: lr.LambdaDecay(0.5, lambda epoch: 0.97**epoch, **k),
    "multiplicative": lambda **k: lr.MultiplicativeDecay(0.5, lambda e: 1 - 1 / (e + 9), **k),
    "cosine": lambda **k: lr.CosineAnnealingDecay(0.5, 30, 0.05, **k),
    "restarts": lambda **k: lr.CosineAnnealingWarmRestarts(0.5, 12, **k),
    "restarts_longer": lambda **k: lr.CosineAnnealingWarmRestarts(0.5, 7, 2, 0.05, **k),
    "linear": lambda **k: lr.LinearLR(0.5, 40, 0.9, 0.2, **k),
    "one_cycle": lambda **k: lr.OneCycleLR(0.5, 110, **k),
    "one_cycle_three": lambda **k: lr.OneCycleLR(0.5, 110, 5, 0.01, 0.25, "linear", True, **k),
    "cyclic": lambda **k: lr.CyclicLR(0.1, 0.5, 10, **k),
    "cyclic_halving": lambda **k: lr.CyclicLR(0.1, 0.5, 7, 12, "triangular2", **k),
    "cyclic_exp": lambda **k: lr.CyclicLR(0.1, 0.5, 10, mode="exp_range", exp_gamma=0.98, **k),
    "cyclic_by_cycle": lambda **k: lr.CyclicLR(0.1, 0.5, 10, scale_fn=lambda n: 1 / n, **k),
    "cyclic_by_step": lambda **k: lr.CyclicLR(
        0.1, 0.5, 10, scale_fn=lambda n: 0.99**n, scale_mode="iterations", **k
    ),
}
PLATEAUS = {
    "min": {"patience": 3},
    "max": {"mode": "max", "patience": 2, "factor": 0.8, "cooldown": 4},
    "relative": {"patience": 2, "factor": 0.8, "threshold": 0.2, "min_lr": 0.05},
    "absolute": {"patience": 1, "threshold": 0.3, "threshold_mode": "abs", "epsilon": 1e-3},
}


def wave(*shape, phase, dtype="float32"):
    return paddle.to_tensor(np.sin(phase + 1.7 * np.arange(np.prod(shape))).reshape(shape), dtype)


def train(case):
    """The parameters and the optimizer's state after 20 steps."""
    rule, variant = case.split("-")
    settings = {"learning_rate": 0.05, **VARIANTS[rule].get(variant, {})}
    special = {"learning_rate": 0.5, "regularizer": L2Decay(0.2)} if variant == "attributes" else {}
    with paddle.utils.unique_name.guard():
        net = nn.Linear(2, 2, paddle.ParamAttr(**special))
        net.set_state_dict({"weight": wave(2, 2, phase=1), "bias": wave(2, phase=2)})
        parameters = net.parameters()
        if variant == "groups":
            first = {"learning_rate": 0.5, "weight_decay": 0.2, **GROUP_SETTINGS.get(rule, {})}
            parameters = [{"params": [net.weight], **first}, {"params": [net.bias]}]
        if variant == "scheduled":
            settings["learning_rate"] = lr.StepDecay(0.1, 4, 0.5)
        stepper = getattr(optimizer, rule)(parameters=parameters, **settings)
        for step in range(20):
            ((net(wave(4, 2, phase=step)) - wave(4, 2, phase=step / 3)) ** 2).mean().backward()
            stepper.step()
            stepper.clear_grad()
            if variant == "scheduled":
                settings["learning_rate"].step()
    tensors = {**net.state_dict(), **stepper.state_dict()}
    return {key: x.tolist() for key, x in tensors.items() if key != "LR_Scheduler"}


def descend(case):
    """The position after each of three calls of `LBFGS.step`, and the evaluations made."""
    x = paddle.create_parameter([3], "float64", attr=nn.initializer.Assign([-0.6, 0.9, 0.4]))
    stepper = optimizer.LBFGS(parameters=[x], **LBFGS[case])

    def closure():
        stepper.clear_grad()
        loss = (3 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()
        loss.backward()
        return loss

    path = [[float(stepper.step(closure)), *x.tolist()] for _ in range(3)]
    return {"path": path, "evaluations": stepper.state_dict()["state"]["func_evals"]}


def rates(case):
    def follow(schedule, steps):
        return [schedule(), *(schedule.step() or schedule() for _ in range(steps - 1))]

    build = SCHEDULES[case]
    return {"fresh": follow(build(), 100), "resumed": follow(build(last_epoch=4), 10)}


def reductions(case):
    schedule = lr.ReduceOnPlateau(0.5, **PLATEAUS[case])
    metrics = 2 + np.sin(np.arange(100.0)) - np.arange(100) / 150
    return {"rates": [schedule.step(float(metric)) or schedule() for metric in metrics]}


RUNS = {train: RULES, descend: LBFGS, rates: SCHEDULES, reductions: PLATEAUS}
CASES = {f"{run.__name__}:{case}": (run, case) for run, cases in RUNS.items() for case in cases}


@pytest.fixture(scope="module")
def recorded():
    return json.loads(RECORD.read_text())


@pytest.mark.parametrize("label", CASES)
def test_matches_upstream(label, recorded):
    run, case = CASES[label]
    got, want = run(case), recorded[label]
    assert list(got) == list(want)
    rtol, atol = {train: (1e-4, 2e-5), descend: (1e-4, 1e-6)}.get(run, (1e-6, 1e-12))
    for key, values in want.items():
        np.testing.assert_allclose(got[key], values, rtol=rtol, atol=atol, err_msg=key)


if __name__ == "__main__":

    def line(label):
        run, case = CASES[label]
        rounded = json.loads(json.dumps(run(case)), parse_float=lambda x: float(f"{float(x):.7g}"))
        return f'"{label}":{json.dumps(rounded, separators=(",", ":"))}'

    RECORD.write_text("{\n" + ",\n".join(map(line, CASES)) + "\n}\n")
