import numpy as np

import paddle
from optable import OpSpec, Raises, Sample, integers, normal, suite


def numpy_accuracy(input, label, k=1):
    best = np.argsort(-input, 1)[:, :k]
    return np.float32((best == label).sum() / max(len(label), 1))


SPECS = [
    OpSpec(
        paddle.metric.accuracy,
        reference=numpy_accuracy,
        samples=[
            Sample(normal(9, 4), integers(9, 1, high=4)),
            Sample(normal(9, 4), integers(9, 1, high=4), k=3),
        ],
        errors=[
            Raises(ValueError, "label must have 2 axes", Sample(normal(2, 4), integers(2))),
            Raises(ValueError, r"\[2, 1\]", Sample(normal(2, 4), integers(3, 1))),
        ],
        dtypes=("float32",),
        grad_order=0,
    )
]

TestMetricOperators = suite(SPECS)
