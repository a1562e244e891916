"""A plan does what the calls that it stands for would do, in fewer kernels."""

import copy
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import paddle
import paddle.nn.functional as F
from paddle import _C, nn
from paddle._graph.plans import CACHE_SIZE, Stretch

CALLS = 3  # Interpreted, recorded, and replayed.


def compiled(function):
    return paddle.jit.to_static(function, full_graph=True)


def plans(function):
    function = getattr(function, "forward", function)
    stretches = [call.function for call in function.concrete_program.planned.calls]
    return [plan for each in stretches if isinstance(each, Stretch) for plan in each.plans()]


def kernels(function):
    return [name for plan in plans(function) for name in plan.kernels]


def leaf(*shape, dtype="float32"):
    return paddle.to_tensor(np.random.normal(size=shape), dtype, stop_gradient=False)


def warmed(function, *arguments):
    function = compiled(function)
    for _ in range(CALLS):
        function(*arguments)
    assert plans(function)
    return function


@pytest.fixture(autouse=True)
def seeded():
    paddle.seed(0)
    np.random.seed(0)


class Residual(nn.Layer):
    def __init__(self, convolution, activation):
        super().__init__()
        self.convolution, self.activation = convolution, activation
        self.norm = nn.BatchNorm2D(convolution._out_channels)
        for statistic in (self.norm._mean, self.norm._variance, self.norm.weight, self.norm.bias):
            statistic.set_value(paddle.rand(statistic.shape) + 0.5)

    def forward(self, x):
        y = self.norm(self.convolution(x))
        return self.activation(y + x if y.shape == x.shape else y)


CONVOLUTIONS = {
    "pointwise": lambda: nn.Conv2D(40, 40, 1),
    "wide": lambda: nn.Conv2D(40, 300, 1),
    "strided": lambda: nn.Conv2D(40, 7, 3, 2, 1),
    "winograd": lambda: nn.Conv2D(40, 40, 3, padding=1),
    "grouped": lambda: nn.Conv2D(40, 40, 3, padding=1, groups=4),
    "depthwise": lambda: nn.Conv2D(40, 40, 3, padding=1, groups=40),
    "transposed": lambda: nn.Conv2DTranspose(40, 10, 3, 2),
    "patches": lambda: nn.Conv2DTranspose(40, 6, 2, 2),
    "small_patches": lambda: nn.Conv2DTranspose(40, 1, [3, 2], [3, 2]),
    "one_channel": lambda: nn.Conv2D(40, 1, 1),
}
ACTIVATIONS = {
    "relu": F.relu,
    "relu6": F.relu6,
    "hardswish": lambda x: F.hardswish(x) * 0.5 + 1,
    "scaled": lambda x: paddle.scale(F.hardswish(x), 0.3, 0.7).tanh(),
    "between_scalars": lambda x: F.hardswish(x * 1.7 + 0.3) * 0.9 + 0.1,
    "half_affine": lambda x: F.relu(x * -1.7) + 0.3,
    "only_scaled": lambda x: paddle.scale(x, 0.3, 0.7),
    "swish": lambda x: x * F.sigmoid(x),
    "biased": lambda x: F.relu(paddle.arange(float(x.shape[1])).reshape([-1, 1, 1]) / -9 + x),
    "by_channel": lambda x: F.relu(x) * paddle.arange(float(x.shape[1])).reshape([-1, 1, 1]),
}


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("convolution", CONVOLUTIONS)
def test_a_convolution_takes_in_what_follows_it(convolution, activation):
    layer = Residual(CONVOLUTIONS[convolution](), ACTIVATIONS[activation]).eval()
    with paddle.no_grad():
        x = F.max_pool2d(paddle.randn([2, 40, 31, 30]), 1)  # Channels-last.
        expected = [layer(x).numpy() for _ in range(CALLS)][-1]
        assert_array_equal(warmed(layer, x)(x), expected)
    assert len(kernels(layer)) == 2  # The other one finds the scale of the batch norm.


@pytest.mark.parametrize("shape", [(50, 6), (2, 6, 5, 5)])
@pytest.mark.parametrize("finish", [lambda y, x: F.relu(y), lambda y, x: y.tanh() * x])
def test_a_batch_norm_writes_over_its_input_only_if_it_has_finished_with_it(shape, finish):
    mean, variance = paddle.randn([6]), paddle.rand([6]) + 0.5

    def function(x):
        x = (F.max_pool2d(x, 1) if x.ndim == 4 else x).sin()
        return finish(F.batch_norm(x, mean, variance, variance, mean), x)

    x = paddle.randn(shape)
    assert_array_equal(warmed(function, x)(x), function(x))


class Bottleneck(nn.Layer):
    def __init__(self, activation, **geometry):
        super().__init__()
        self.body = nn.Sequential(
            Residual(nn.Conv2D(10, 70, 1), activation),
            Residual(nn.Conv2D(70, 70, groups=70, bias_attr=False, **geometry), activation),
            Residual(nn.Conv2D(70, 10, 1), nn.Identity()),
        )

    def forward(self, x):
        y = self.body(x)
        return y + x if y.shape == x.shape else y


@pytest.mark.parametrize(
    "activation", ["relu6", "hardswish", "between_scalars", "biased", "by_channel"]
)
@pytest.mark.parametrize(
    "geometry",
    [
        {"kernel_size": 3, "stride": 2, "padding": 1},
        {"kernel_size": 5, "padding": [2, 1]},
        {"kernel_size": 3, "dilation": 3, "padding": 7},
        {"kernel_size": 1, "stride": [3, 1]},
    ],
)
def test_large_images_pass_through_convolutions_row_by_row(geometry, activation):
    layer = Bottleneck(ACTIVATIONS[activation], **geometry).eval()
    with paddle.no_grad():
        x = F.max_pool2d(paddle.randn([3, 10, 53, 59]), 1)
        expected = layer(x).numpy()
        assert_array_equal(warmed(layer, x)(x), expected)
    assert [name for name in kernels(layer) if "conv" in name] == ["conv_chain"]


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize(
    ("options", "resamplings"),
    [
        ({"scale_factor": [3, 2]}, 1),
        ({"scale_factor": [2.5, 2]}, 2),
        ({"scale_factor": 2, "mode": "bilinear"}, 2),
    ],
)
def test_an_elementwise_step_reads_repeated_rows_where_they_lie(
    options, resamplings, channels_last
):
    def merge(small, large, gate):
        return F.relu(large * gate + F.interpolate(small, **options))

    small = paddle.randn([2, 3, 4, 130])
    small = F.max_pool2d(small, 1) if channels_last else small
    arguments = small, F.interpolate(small, **options).sin(), paddle.randn([3, 1, 1])
    function = warmed(merge, *arguments)
    assert_array_equal(function(*arguments), merge(*arguments))
    assert kernels(function) == ["resample"] * resamplings + ["map_chain"]


def test_an_image_with_two_readers_stays_whole():
    layer = Bottleneck(F.relu, kernel_size=3, padding=1).eval()
    with paddle.no_grad():
        x = F.max_pool2d(paddle.randn([3, 10, 53, 59]), 1)
        expected = layer(x).numpy()
        assert_array_equal(warmed(layer, x)(x), expected)
    assert [name for name in kernels(layer) if "conv" in name] == ["conv", "conv_chain"]


@pytest.mark.parametrize("way", ["in place", "replaced", "through an array"])
def test_kept_coefficients_follow_their_weights(way):
    layer = Residual(nn.Conv2D(3, 5, 1), F.relu).eval()
    x, variance = paddle.randn([2, 3, 4, 4]), layer.norm._variance
    with paddle.no_grad():
        warmed(layer, x)
        shared = np.from_dlpack(variance) if way == "through an array" else None
        for _ in range(2):
            layer(x)
            if way == "in place":
                variance[1:] *= 4
            elif way == "replaced":
                variance.data = variance * 4
            else:
                paddle.from_dlpack(shared).scale_(4)
            assert_allclose(layer(x), Residual.forward(layer, x), 1e-6)


def test_a_bad_index_raises_what_it_would_eagerly():
    function = warmed(lambda x, i: x.index_select(i) + 1, paddle.ones([3]), paddle.to_tensor([1]))
    with pytest.raises(ValueError, match="index_select: index 7"):
        function(paddle.ones([3]), paddle.to_tensor([7]))


@pytest.mark.parametrize("convolution", CONVOLUTIONS)
def test_training_takes_the_same_steps(convolution):
    eager = nn.Sequential(
        Residual(nn.Conv2D(3, 40, 3), F.relu6),
        Residual(CONVOLUTIONS[convolution](), F.relu),
        nn.Dropout(0.3),
        nn.AdaptiveAvgPool2D(2),
        nn.Flatten(),
    )
    twin = compiled(copy.deepcopy(eager))
    for network in (eager, twin):
        paddle.seed(1)
        optimizer = paddle.optimizer.SGD(0.1, network.parameters())
        for _ in range(5):
            scores = network(paddle.randn([2, 3, 33, 32]))
            F.cross_entropy(scores, paddle.to_tensor([1, 3])).backward()
            optimizer.step()
            optimizer.clear_grad()
    assert "relu" not in kernels(twin) != []
    for name, value in eager.state_dict().items():
        assert_allclose(twin.state_dict()[name], value, 1e-5, 1e-6, err_msg=name)


@pytest.mark.parametrize("rows", [1, 2, 50])
def test_a_product_takes_in_its_activation(rows):
    def function(x, weight, bias, skip):
        return F.gelu(x @ weight + bias).reshape([-1]) + skip

    arguments = [paddle.randn(shape) for shape in ([rows, 70], [70, 33], [33], [rows * 33])]
    expected = function(*arguments)
    with paddle.no_grad():
        function = warmed(function, *arguments)
        assert_allclose(function(*arguments), expected, 1e-5, 1e-5)
    assert kernels(function) == ["matmul", "map"]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_elementwise_calls_share_one_pass(dtype):
    def function(x, y, mask):
        z = paddle.tanh(x * 2 + y.T[0])
        return paddle.where(mask, z * z, x).exp()

    arguments = paddle.randn([70, 90], dtype), paddle.randn([90, 2], dtype), paddle.rand([90]) > 0.5
    planned = warmed(function, *arguments)
    assert_array_equal(planned(*arguments), function(*arguments))
    assert kernels(planned) == ["map_chain"]


def test_a_long_chain_is_cut():
    def function(*terms):
        for _ in range(5):
            terms = [sum(terms).sin(), *terms[1:]]
        return terms[0]

    terms = [paddle.randn([5000]) for _ in range(12)]
    assert_array_equal(warmed(function, *terms)(*terms), function(*terms))


def test_a_step_is_not_moved_past_a_write():
    def function(x, state):
        early = state * 2
        state.add_(x)
        return early + state

    planned, state = compiled(function), paddle.zeros([2])
    results = [planned(paddle.ones([2]), state)[0].item() for _ in range(5)]
    assert (results, state.tolist()) == ([1, 4, 7, 10, 13], [5, 5])
    assert plans(planned)


def test_a_written_input_may_overlap_another():
    def function(x, y):
        x.scale_(2)
        return x + y

    planned = warmed(function, paddle.ones([2]), paddle.ones([2]))
    x = paddle.ones([2])
    assert planned(x, x.detach()).tolist() == [4, 4]


def test_inputs_may_lie_anywhere_in_their_storage():
    rows, planned = paddle.arange(15.0).reshape([5, 3]), compiled(lambda x: x[1:] * 2 + x[0])
    assert [planned(row).tolist() for row in rows] == [[2 + 9 * i, 4 + 9 * i] for i in range(5)]
    assert len(plans(planned)) == 1


def test_each_result_is_new():
    planned = warmed(lambda x: (x + 1, paddle.ones([2]) * 2), paddle.zeros([2]))
    planned(paddle.zeros([2]))[1].zero_()
    assert planned(paddle.zeros([2]))[1].tolist() == [2, 2]


def test_a_view_of_an_input_stays_one():
    planned = compiled(lambda x: x.reshape([2, 2]).T)
    for grad_mode in (True, False):
        for _ in range(CALLS):
            x = paddle.zeros([4])
            with paddle.set_grad_enabled(grad_mode):
                planned(x)[0, 1] = 5
            assert x.tolist() == [0, 0, 5, 0]


def test_random_numbers_follow_the_seed():
    def function(x):
        attended = F.scaled_dot_product_attention(x, x, x, dropout_p=0.5)
        return F.dropout(attended, 0.5) + paddle.rand(x.shape)

    def outcomes(function):
        paddle.seed(3)
        return [(y.numpy(), paddle.grad(y, x)[0].numpy()) for y in map(function, [x] * 4)]

    x, planned = leaf(1, 5, 2, 4), compiled(function)
    assert_allclose(outcomes(planned), outcomes(function), 1e-6, 1e-6)
    assert "philox_key" in kernels(planned)


def test_only_a_call_that_reads_elements_is_left_out():
    def function(x):
        y = (x * 2 - 1).masked_select(x > 0)
        return (y[:2] + 1).exp()

    planned = warmed(function, paddle.ones([4]))
    x = paddle.to_tensor([1.0, -1.0, 0.5, 2.0])
    assert planned(x).tolist() == function(x).tolist()
    assert len(plans(planned)) >= 2


def test_an_error_names_the_operator():
    table = paddle.ones([4, 2])
    planned = warmed(lambda ids: F.embedding(ids, table) + 1, paddle.to_tensor([1]))
    with pytest.raises(ValueError, match="embedding: id 9 is out of range"):
        planned(paddle.to_tensor([9]))
    assert planned(paddle.to_tensor([3])).tolist() == [[2, 2]]


def test_derivatives_of_higher_order():
    def derivatives(function):
        found = [function(x, weight)]
        for _ in range(3):
            found += paddle.grad(found[-1].square().sum(), [weight, x], create_graph=True)
        return [each.numpy().ravel() for each in found]

    def function(x, weight):
        return F.softmax(paddle.tanh(x @ weight) * x)

    x, weight = leaf(2, 3, dtype="float64"), leaf(3, 3, dtype="float64")
    found = derivatives(warmed(function, x, weight))
    assert_allclose(np.concatenate(found), np.concatenate(derivatives(function)), 1e-10)


def test_calls_in_flight_keep_their_own_activations():
    planned = warmed(lambda x: (x * x).exp(), leaf(3))
    first, second = leaf(3), leaf(3)
    results = planned(first), planned(second)
    for x, y in zip((first, second), results, strict=True):
        y.backward(retain_graph=True)
        y.backward()
        assert_allclose(x.grad, (4 * x * y).numpy(), 1e-6)
        with pytest.raises(RuntimeError, match="already been freed"):
            y.backward()


def test_separate_branches_have_separate_backward_passes():
    def function(x, y):
        hidden = (x * x).exp()
        return (y * y).sum(), (hidden * hidden).sum()

    x, y = leaf(2), leaf(2)
    first, second = warmed(function, x, y)(x, y)
    first.backward()
    assert x.grad is None
    second.backward()
    assert_allclose(x.grad, paddle.grad(function(x, y)[1], x)[0], 1e-6)


def test_one_result_has_a_gradient_for_another():
    def function(x):
        hidden = x.sin() * 2
        return hidden, (hidden * hidden).sum()

    x = leaf(3)
    hidden, loss = warmed(function, x)(x)
    assert_allclose(paddle.grad(loss, hidden)[0], 2 * hidden.numpy())


def test_changing_what_was_saved_is_noticed():
    x = leaf(3)
    y = warmed(lambda x: (x + 1).exp(), x)(x)
    y.detach().zero_()
    with pytest.raises(RuntimeError, match=r"shape \[3\].*inplace"):
        y.backward()


def test_hooks_on_saved_tensors_see_each_of_them():
    x, shapes = leaf(3), []
    planned = warmed(lambda x: (x + 1).exp(), x)
    with paddle.autograd.saved_tensors_hooks(lambda t: shapes.append(t.dtype) or t, lambda t: t):
        planned(x).backward()
    assert shapes == [paddle.float32]


def test_mixed_precision_has_plans_of_its_own():
    layer, x = nn.Sequential(nn.Linear(8, 8), nn.ReLU()), paddle.randn([4, 8])
    twin = warmed(copy.deepcopy(layer), x)
    with paddle.amp.auto_cast(dtype="bfloat16"):
        for _ in range(CALLS):
            assert paddle.equal_all(twin(x), layer(x))
    assert twin(x).dtype == paddle.float32


def test_a_whole_training_step():
    def losses(convert):
        paddle.seed(2)
        network = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
        optimizer = paddle.optimizer.Adam(0.1, parameters=network.parameters())

        @convert
        def step(x):
            loss = F.mse_loss(network(x), x[:, :1])
            loss.backward()
            optimizer.step()
            optimizer.clear_grad()
            return loss

        return step, [step(paddle.rand([16, 4])).item() for _ in range(6)]

    step, found = losses(compiled)
    assert_allclose(found, losses(lambda function: function)[1], 1e-5)
    assert len(plans(step)) == 1


def test_the_cache_is_bounded_and_holds_no_tensors():
    spec = paddle.static.InputSpec([None, 1000])
    planned = paddle.jit.to_static(lambda x: (x + 1).exp().sum(0), [spec], full_graph=True)
    planned(paddle.ones([1, 1000]))
    before = _C.memory_stats()["allocated"]
    for rows in range(1, 3 * CACHE_SIZE):
        planned(paddle.ones([rows, 1000]))
        planned(paddle.ones([rows, 1000]))
    assert len(plans(planned)) == CACHE_SIZE
    assert _C.memory_stats()["allocated"] == before


def test_threads_share_a_plan():
    weight, wrong = paddle.randn([200, 200]), []
    planned = warmed(lambda x: F.relu(x @ weight) + 1, paddle.ones([100, 200]))

    def work(number):
        x = paddle.full([100, 200], number, "float32")
        expected = F.relu(x @ weight) + 1
        wrong.extend(number for _ in range(30) if not paddle.allclose(planned(x), expected))

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == []
