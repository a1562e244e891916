"""Viterbi decoding, against a search of every path."""

import itertools

import numpy as np

import paddle
from optable import FULL_FLOATS, OpSpec, Raises, Sample, normal, suite


def exhaustive(potentials, transition_params, lengths, include_bos_eos_tag=True):
    scores = np.zeros(len(lengths), potentials.dtype)
    paths = np.zeros((len(lengths), max(lengths, default=0)), np.int64)
    for row, length in enumerate(lengths):

        def score(path, row=row, length=length):
            total = potentials[row, range(len(path)), path].sum()
            total += transition_params[path[:-1], path[1:]].sum()
            if include_bos_eos_tag:
                total += transition_params[-1, path[0]]
                total += transition_params[-2, path[-1]] if length else 0
            return total

        best = max(itertools.product(range(potentials.shape[2]), repeat=max(length, 1)), key=score)
        scores[row], paths[row, :length] = score(best), best[:length]
    return scores, paths


def call(*lengths, potentials=None, transitions=None, **options):
    potentials = normal(len(lengths), 4, 3) if potentials is None else potentials
    transitions = normal(3, 3) if transitions is None else transitions
    return Sample(potentials, transitions, np.array(lengths, np.int64), **options)


SPECS = [
    OpSpec(
        paddle.text.viterbi_decode,
        reference=exhaustive,
        samples=[
            call(4, 1, 3, 2),
            call(2, 3, include_bos_eos_tag=False),
            call(0, 2),
            call(1),
            call(0).differs("upstream crashes"),
            call().differs("upstream crashes"),
            call(3, 2, potentials=np.zeros((2, 4, 3)), transitions=np.zeros((3, 3))),
            call(4, transitions=np.where(np.eye(3), -np.inf, 0), include_bos_eos_tag=False),
        ],
        errors=[
            Raises(ValueError, "3 axes", call(1, potentials=normal(4, 3))),
            Raises(ValueError, r"\[3, 3\] and \[1\]", call(1, transitions=normal(2, 2))),
            Raises(IndexError, "at least 1 step", call(0, potentials=normal(1, 0, 3))),
            Raises(IndexError, "holds 5", call(5)),
            Raises(IndexError, "holds -1", call(-1).differs("upstream fails to allocate")),
            Raises(ValueError, "integers", Sample(normal(1, 4, 3), normal(3, 3), normal(1))),
        ],
        dtypes=FULL_FLOATS,
        grad_order=0,
    )
]

TestViterbi = suite(SPECS)


def test_the_decoder_follows_its_parameter():
    transitions = paddle.create_parameter([2, 2], "float32")
    decoder = paddle.text.ViterbiDecoder(transitions, include_bos_eos_tag=False)
    transitions.set_value(np.array([[0, 0], [5, 0]], np.float32))
    score, path = decoder(paddle.ones([1, 2, 2]), paddle.to_tensor([2]))
    assert (score.tolist(), path.tolist(), score.stop_gradient) == ([7.0], [[1, 0]], True)
    assert list(decoder.state_dict()) == ["transitions"]
