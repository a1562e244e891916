import numpy as np
import pytest

import paddle
from paddle import metric

SCORES = [[0.1, 0.6, 0.3], [0.7, 0.2, 0.1], [0.2, 0.3, 0.5]]


@pytest.mark.parametrize("labels", [[2, 0, 0], [[2], [0], [0]], np.eye(3)[[2, 0, 0]]])
def test_accuracy_takes_every_form_of_label(labels):
    accuracy = metric.Accuracy((1, 2, 5), "a")
    accuracy.update(accuracy.compute(paddle.to_tensor(SCORES), paddle.to_tensor(labels)))
    assert accuracy.update(np.eye(1, 3)) == [1, 1, 1]
    assert accuracy.accumulate() == [0.5, 0.75, 1]
    assert accuracy.name() == ["a_top1", "a_top2", "a_top5"]
    accuracy.reset()
    assert accuracy.accumulate() == [0, 0, 0]


def test_accuracy_function_fills_its_counters():
    correct, total = paddle.zeros([1], "int32"), paddle.zeros([1], "int32")
    metric.accuracy(paddle.to_tensor(SCORES), paddle.to_tensor([[2], [0], [0]]), 2, correct, total)
    assert (correct.item(), total.item()) == (2, 3)


@pytest.mark.parametrize(("kind", "expected"), [(metric.Precision, 2 / 3), (metric.Recall, 0.25)])
def test_precision_and_recall(kind, expected):
    score = kind()
    assert score.accumulate() == 0
    score.update(paddle.to_tensor([0.5, 0.6, 0.1, 0.2, 0.51]), np.array([[1], [1], [1], [1], [0]]))
    assert score.accumulate() == expected
    with pytest.raises(ValueError, match="2 predictions, but 3 labels"):
        score.update(np.ones(2), np.ones(3))


@pytest.mark.parametrize(("curve", "expected"), [("ROC", 0.875), ("PR", (1 + 2 / 3) / 2)])
def test_auc_with_a_tie(curve, expected):
    auc = metric.Auc(curve, num_thresholds=4)
    auc.update(np.array([[0, 0.1], [0, 0.5], [0, 0.55], [0, 1]]), np.array([[0], [1], [0], [1]]))
    assert auc.accumulate() == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"probabilities, but hold -2\.0"):
        auc.update(np.array([[0, -2.0]]), np.array([1]))
