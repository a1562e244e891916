import threading

import numpy as np
import pytest

import paddle
import paddle.nn.functional as F
from paddle import amp, nn


@pytest.mark.parametrize("dtype", [paddle.float16, paddle.bfloat16])
def test_each_operator_gets_its_precision_and_gradients_come_back_in_float32(dtype):
    layer, x = nn.Linear(4, 4), paddle.ones([2, 4])
    with amp.auto_cast(dtype=dtype):
        low = layer(x)
        assert [t.dtype for t in (low, F.relu(low), low * 2, low[0], x @ x.T)] == [dtype] * 5
        wide = F.softmax(low), low.sum(), low + x, paddle.concat([low, x])
        assert {t.dtype for t in wide} == {paddle.float32}
        assert paddle.matmul(x=x.double(), y=x.T.double()).dtype == paddle.float64
    low.sum().backward()
    assert layer.weight.grad.dtype == layer(x).dtype == paddle.float32
    np.testing.assert_array_equal(layer.weight.grad.numpy(), np.full((4, 4), 2))


def test_custom_lists_take_upstream_kernel_names():
    x = paddle.ones([2, 2])
    with amp.auto_cast(custom_white_list=["elementwise_add"], custom_black_list=["matmul_v2"]):
        assert ((x + x).dtype, (x @ x).dtype) == (paddle.float16, paddle.float32)
    with pytest.raises(ValueError, match="both"):
        amp.auto_cast(custom_white_list=["exp"], custom_black_list=["exp"])


def test_writes_reach_their_target_even_when_everything_is_cast():
    x, out, norm = paddle.ones([4, 2]), paddle.zeros([4, 2]), nn.BatchNorm1D(2)
    with amp.auto_cast(level="O2", use_promote=False):
        x.add_(x)
        x[0] = 6.0
        paddle.assign(x, out)
        norm(x)
    assert out[:, 0].tolist() == [6, 2, 2, 2]
    np.testing.assert_allclose(norm._mean.numpy(), 0.3, rtol=1e-6)


def test_the_setting_nests_survives_errors_and_stays_on_its_thread():
    seen = []
    with amp.auto_cast():
        with amp.auto_cast(enable=False):
            seen.append(amp.is_autocast_enabled())
        with pytest.raises(ValueError, match="matmul"):
            paddle.ones([2]) @ paddle.ones([3])
        thread = threading.Thread(target=lambda: seen.append(amp.is_autocast_enabled()))
        thread.start()
        thread.join()
        seen.append(amp.is_autocast_enabled())
    assert [*seen, amp.is_autocast_enabled()] == [False, False, True, False]


def test_decorate_spares_norms_and_keeps_steps_too_small_for_float16():
    net = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1D(2), nn.LayerNorm(2), nn.Embedding(2, 2))
    sgd = paddle.optimizer.SGD(1e-4, net.parameters())
    amp.decorate(net, sgd, "O2", save_dtype="float32", excluded_layers=nn.Embedding)
    assert [layer.weight.dtype for layer in net] == [paddle.float16, *[paddle.float32] * 3]
    assert {value.dtype for value in net.state_dict().values()} == {paddle.float32}
    net[0].bias.set_value(paddle.ones([2], "float16"))
    for _ in range(100):
        net[0].bias.sum().backward()
        sgd.step()
        sgd.clear_grad()
    np.testing.assert_allclose(net[0].bias.numpy(), 0.99, atol=5e-4)


def test_the_scaler_skips_overflows_and_adapts():
    x = paddle.to_tensor([0.0], stop_gradient=False)
    sgd = paddle.optimizer.SGD(1.0, [x])
    scaler = amp.GradScaler(init_loss_scaling=8.0, incr_every_n_steps=2)
    history = []
    for slope in (1.0, float("inf"), 1.0, 1.0, float("nan")):
        scaler.scale(x * slope).backward()
        scaler.step(sgd)
        with pytest.raises(RuntimeError, match="already stepped"):
            scaler.step(sgd)
        scaler.update()
        sgd.clear_grad()
        history.append((x.item(), scaler.state_dict()["scale"].item()))
    assert history == [(-1, 8), (-1, 4), (-2, 4), (-3, 8), (-3, 4)]
