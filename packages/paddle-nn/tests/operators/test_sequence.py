import numpy as np
from scipy.special import expit

import paddle.nn.functional as F
from optable import INTEGERS, OpSpec, Raises, Sample, integers, normal, suite
from paddle.nn.functional._recurrence import recurrence

GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


def numpy_step(mode, a, b, h, c=None):
    if mode == "LSTM":
        i, f, g, o = np.split(a + b, 4)
        c = expit(f) * c + expit(i) * np.tanh(g)
        return expit(o) * np.tanh(c), c
    if mode == "GRU":
        r, z, _ = np.split(expit(a + b), 3)
        return (z * h + (1 - z) * np.tanh(a[-len(h) :] + r * b[-len(h) :]),)
    return (np.tanh(a + b) if mode == "RNN_TANH" else np.maximum(a + b, 0),)


def numpy_recurrence(mode, inputs, states, weights, lengths=None, reverse=False):
    weight_ih, weight_hh, bias_ih, bias_hh = weights
    outputs = np.zeros((len(inputs), *states[0].shape), inputs.dtype)
    last = np.array(states)
    for row in range(inputs.shape[1]):
        for step in range(len(inputs) if lengths is None else lengths[row])[
            :: -1 if reverse else 1
        ]:
            a, b = weight_ih @ inputs[step, row] + bias_ih, weight_hh @ last[0, row] + bias_hh
            last[:, row] = numpy_step(mode, a, b, *last[:, row])
            outputs[step, row] = last[0, row]
    return [outputs, *last]


def recurrent(mode, *options, steps=3, batch=3):
    rows = 2 * GATES[mode]
    states = [normal(batch, 2, seed=seed) for seed in range(2 if mode == "LSTM" else 1)]
    weights = [normal(rows, 1), normal(rows, 2) / 2, normal(rows), normal(rows, seed=1)]
    sample = Sample(mode, normal(steps, batch, 1), states, weights, *options)
    return sample.differs("not an operator of upstream")


def numpy_sequence_mask(x, maxlen=None, dtype="int64"):
    return (np.arange(x.max(initial=0) if maxlen is None else maxlen) < x[..., None]).astype(dtype)


def numpy_gather_tree(ids, parents):
    out = ids.copy()
    for row, beam in np.ndindex(ids.shape[1:]):
        at = beam
        for step in reversed(range(len(ids))):
            out[step, row, beam], at = ids[step, row, at], parents[step, row, at]
    return out


SPECS = [
    OpSpec(
        recurrence,
        [
            *(recurrent(mode) for mode in GATES),
            *(recurrent(mode, np.array([2, 0, 3]), True) for mode in GATES),
            recurrent("LSTM", np.array([1, 3, 2], "int32")),
            recurrent("GRU", batch=0),
            recurrent("LSTM", steps=0),
        ],
        numpy_recurrence,
        errors=[
            Raises(ValueError, "sequence_length 7", recurrent("GRU", np.array([1, 7, 1]))),
            Raises(ValueError, "sequence_length -1", recurrent("GRU", np.array([1, -1, 1]))),
            Raises(ValueError, r"\[2\]", recurrent("GRU", np.array([1, 1]))),
        ],
    ),
    OpSpec(
        F.sequence_mask,
        [
            Sample(integers(2, 3, high=4)),
            Sample(np.array([1, -1, 9]), maxlen=3, dtype="float32"),
            Sample(np.array(2), dtype="bool"),
            Sample(np.array([0, 0])).differs("upstream refuses an empty last axis"),
            Sample(integers(0)).differs("upstream refuses an empty last axis"),
        ],
        numpy_sequence_mask,
        dtypes=INTEGERS,
        grad_order=0,
    ),
    OpSpec(
        F.gather_tree,
        [Sample(integers(steps, 2, 3), integers(steps, 2, 3, high=3)) for steps in (1, 4)],
        numpy_gather_tree,
        errors=[Raises(ValueError, "holds 5", Sample(integers(2, 1, 2), np.full((2, 1, 2), 5)))],
        dtypes=INTEGERS,
        grad_order=0,
    ),
]

TestSequence = suite(SPECS)
