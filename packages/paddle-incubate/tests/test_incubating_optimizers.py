"""LookAhead and ModelAverage against upstream's trajectories, and the quasi-Newton minimisers."""

import numpy as np
import pytest

import paddle
from paddle.incubate import LookAhead, ModelAverage, autotune
from paddle.incubate.optimizer.functional import minimize_bfgs, minimize_lbfgs


def weight(value=10.0):
    return paddle.nn.Parameter(paddle.to_tensor([value]))


def descend(optimizer, x, steps, by_minimize=False):
    path = []
    for _ in range(steps):
        loss = x.sum()
        loss.backward()
        optimizer.minimize(loss) if by_minimize else optimizer.step()
        optimizer.clear_grad()
        path.append(x.item())
    return path


@pytest.mark.parametrize("by_minimize", [False, True])
def test_lookahead(by_minimize):
    x = weight()
    optimizer = LookAhead(paddle.optimizer.SGD(1.0, [x]), 0.25, 3)
    assert descend(optimizer, x, 7, by_minimize) == [9, 8, 8.5, 7.5, 6.5, 7.75, 6.75]


def test_lookahead_resumes(tmp_path):
    x = weight()
    first = LookAhead(paddle.optimizer.Momentum(0.1, parameters=[x]), k=3)
    descend(first, x, 4)
    paddle.save(first.state_dict(), tmp_path / "state")
    y = weight(x.item())
    second = LookAhead(paddle.optimizer.Momentum(0.1, parameters=[y]), k=3)
    second.set_state_dict(paddle.load(tmp_path / "state"))
    assert descend(second, y, 4) == descend(first, x, 4)


def test_the_average_follows_its_window():
    x = weight()
    average, found = ModelAverage(0.5, [x], 2, 4), []
    for i in range(12):
        x.set_value(paddle.to_tensor([2.0**i]))
        average.step()
        with average.apply():
            found.append(x.item())
        assert x.item() == 2**i
    assert found == pytest.approx(
        [1, 1.5, 7 / 3, 6, 28 / 3, 15, 112 / 3, 60, 99.2, 168, 480, 793.6]
    )


def test_the_average_never_loses_the_weights():
    x = weight()
    average = ModelAverage(0.5, [x])
    average.restore()
    with average.apply():
        assert x.item() == 10
    average.step()
    x.set_value(paddle.to_tensor([4.0]))
    with average.apply(need_restore=False):
        pass
    assert x.item() == 10
    with pytest.raises(ZeroDivisionError), average.apply():
        average.step()
        x.item() / 0
    assert x.item() == 4


def rosenbrock(x):
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


@pytest.mark.parametrize("minimize", [minimize_bfgs, minimize_lbfgs])
def test_minimisers(minimize):
    start = paddle.to_tensor([-1.2, 1.0, 0.5], "float64")
    converged, calls, x, value, gradient = minimize(
        rosenbrock, start, max_iters=99, dtype="float64"
    )[:5]
    assert converged.tolist() == [True] and calls.item() < 150 and start[0] == -1.2
    np.testing.assert_allclose(
        [*x.tolist(), value.item(), *gradient.tolist()], [1, 1, 1, 0, 0, 0, 0], atol=1e-5
    )
    assert not minimize(rosenbrock, start, max_iters=2, dtype="float64")[0]
    assert not minimize(lambda x: (x * paddle.nan).sum(), paddle.ones([2]))[0]
    newton = minimize(
        lambda x: x @ x, paddle.ones([2]), initial_inverse_hessian_estimate=paddle.eye(2) / 2
    )
    assert newton[1].item() == 2
    with pytest.raises(ValueError, match="positive definite"):
        minimize(rosenbrock, paddle.ones([2]), initial_inverse_hessian_estimate=-paddle.eye(2))
    with pytest.raises(NotImplementedError, match="'armijo'"):
        minimize(rosenbrock, paddle.ones([2]), line_search_fn="armijo")


def test_the_bfgs_update_equals_upstreams():
    result = minimize_bfgs(
        lambda x: ((x - paddle.to_tensor([2.0, 3.0])) ** 2).sum(), paddle.zeros([2])
    )
    assert result[1].item() == 3
    np.testing.assert_allclose(result[5], np.array([[11, -3], [-3, 8.5]]) / 13, rtol=1e-5)


def test_a_tuning_configuration_is_checked(tmp_path):
    (tmp_path / "tuning.json").write_text('{"kernel": {"enable": 1}}')
    with pytest.warns(UserWarning, match="needs a bool"):
        autotune.set_config(tmp_path / "tuning.json")
