import copy
import dataclasses
import gc
import random
import warnings
import weakref

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.jit import to_static
from paddle.jit._function import CACHE_SIZE
from paddle.static import InputSpec

pytestmark = pytest.mark.filterwarnings("error")
both_modes = pytest.mark.parametrize("full_graph", [False, True])
SHIFT = 1.0


def close(got, want):
    np.testing.assert_allclose(got.numpy(), want.numpy(), rtol=1e-5, atol=1e-6)


class Base(nn.Layer):
    def forward(self, x):
        return x + SHIFT


class Net(Base):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(2, 4), nn.BatchNorm1D(4), nn.Dropout(0.5))
        self.settings, self.__scale = {"powers": [1]}, 2.0

    @property
    def scale(self):
        return self.__scale

    def forward(self, x, negate=False):
        y = nn.ReLU()(self.body(super().forward(x))) * self.scale
        for power in self.settings["powers"]:
            y = y**power
        if hasattr(self, "head"):
            y = self.head(y)
        return -y if negate else y


CHANGES = {
    "mode": lambda net: net.eval(),
    "attribute": lambda net: setattr(net, "_Net__scale", 3.0),
    "nested list": lambda net: net.settings["powers"].append(2),
    "setting of a sublayer": lambda net: setattr(net.body[2], "p", 0.1),
    "new attribute": lambda net: setattr(net, "head", nn.Tanh()),
    "sublayer": lambda net: net.body.add_sublayer("last", nn.Sigmoid()),
    "order": lambda net: net.body._sub_layers.move_to_end("1"),
    "parameter": lambda net: setattr(net.body[0], "bias", net.create_parameter([4])),
    "values": lambda net: net.body[0].weight.set_value(paddle.ones([2, 4])),
    "hook": lambda net: net.body[0].register_forward_post_hook(lambda layer, x, y: y * y),
    "global": lambda net: globals().update(SHIFT=SHIFT + 1),
}


@both_modes
@pytest.mark.parametrize("change", CHANGES)
def test_a_layer_follows_changes(change, full_graph):
    net, x = to_static(Net(), full_graph=full_graph), paddle.rand([5, 2])
    net(x), net(x)
    assert net.forward.get_traced_count() == 1
    CHANGES[change](net)
    paddle.seed(1)
    got = net(x)
    paddle.seed(1)
    close(got, Net.forward(net, x))


def test_arguments_and_modes_choose_the_graph():
    net, x = to_static(Net().eval(), [InputSpec([None, 2])]), paddle.rand([5, 2])
    close(net(x, negate=True), -net(x))
    close(net(x[:3]), net(x)[:3])
    assert net.forward.get_traced_count() == 2
    with paddle.no_grad():
        assert net(x).stop_gradient
    assert not net(x).stop_gradient
    assert net.to(dtype="float64")(x.astype("float64")).dtype == paddle.float64


@both_modes
def test_auto_cast_inside_and_outside(full_graph):
    def products(x):
        with paddle.amp.auto_cast(enable=False):
            exact = x @ x
        return exact.dtype, (x @ x).dtype, exact, x @ x

    function, x = to_static(products, full_graph=full_graph), paddle.ones([2, 2])
    for enable in (False, True):
        with paddle.amp.auto_cast(enable, dtype="bfloat16"):
            got, want = function(x), products(x)
        assert (*got[:2], got[2].dtype, got[3].dtype) == want[:2] * 2


@both_modes
def test_a_whole_training_step(full_graph):
    def train(convert):
        paddle.seed(3)
        net = Net()
        rate = paddle.optimizer.lr.StepDecay(0.1, 1, 0.5)
        optimizer = paddle.optimizer.AdamW(rate, parameters=net.parameters())

        @convert
        def step(x):
            loss = net(x).square().mean()
            loss.backward()
            optimizer.step()
            optimizer.clear_grad()
            return loss

        losses = []
        for _ in range(4):
            losses.append(step(paddle.rand([6, 2])))
            rate.step()
        return [*losses, *net.parameters()]

    for pair in zip(train(to_static(full_graph=full_graph)), train(lambda f: f), strict=True):
        close(*pair)


class Cube(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensor()[0] * 10


@both_modes
def test_custom_and_inner_gradients(full_graph):
    @to_static(full_graph=full_graph)
    def slope(x):
        return paddle.grad(Cube.apply(x) + x * x, x, create_graph=True)[0]

    assert slope(paddle.to_tensor([2.0], stop_gradient=False)).tolist() == [24.0]


class Counting(nn.Layer):
    def __init__(self):
        super().__init__()
        self.calls, self.log, self.total = 0, [], paddle.zeros([2])

    def appends(self, x):
        self.log.append(1)
        return x * x.numpy().sum()

    def counts(self, x):
        self.calls += 1
        return x * self.calls

    def writes_then_reads(self, x):
        self.total.add_(x)
        return x * self.total.tolist()[0]

    def draws(self, x):
        return x * random.random() + np.random.rand()

    def catches(self, x):
        try:
            return x[paddle.to_tensor([5])]
        except (IndexError, ValueError):
            return x

    def accumulates(self, x):
        before = self.total
        if x.sum() > 0:
            self.total = self.total + x
        return before * 1


@pytest.mark.parametrize(
    "name", ["appends", "counts", "writes_then_reads", "draws", "catches", "accumulates"]
)
def test_what_cannot_be_captured_runs_eagerly_once_with_one_warning(name):
    def run(convert):
        random.seed(0), np.random.seed(0)
        net = Counting()
        function = convert(getattr(net, name))
        results = [function(paddle.full([2], i + 1.0)).tolist() for i in range(3)]
        return results, net.calls, net.log, net.total.tolist()

    with pytest.warns(UserWarning, match="test_to_static.py") as caught:
        assert run(to_static) == run(lambda f: f)
    assert len(caught) == 1


def test_a_full_graph_carries_tensor_attributes_from_call_to_call():
    net = Counting()
    function = to_static(net.accumulates, full_graph=True)
    assert [function(paddle.full([2], v)).tolist()[0] for v in (1.0, -1.0, 2.0)] == [0, 1, 1]
    assert (net.total.tolist(), function.get_traced_count()) == ([3, 3], 1)


def test_a_full_graph_has_python_side_effects_once_and_prints_each_time(capsys):
    log = []

    @to_static(full_graph=True)
    def function(x):
        while x.sum() < 4:
            log.append("traced")
            x = x * 2
        print("sum", int(x.sum()))
        return x

    function(paddle.ones([1])), function(paddle.full([1], 3.0))
    assert (log, capsys.readouterr().out) == (["traced"], "sum 4\nsum 6\n")


def test_a_full_graph_names_the_line_and_leaves_no_variable_behind():
    net, kept = Counting(), []
    with pytest.raises(RuntimeError, match=r"test_to_static.py\", line \d+\n +return x \* x.numpy"):
        to_static(net.appends, full_graph=True)(paddle.ones([2]))
    with pytest.raises(RuntimeError, match="outlives the call"):
        to_static(lambda x: kept.append(x + 1), full_graph=True)(paddle.ones([2]))
    assert (net.log, kept, paddle.in_dynamic_mode()) == ([1], [], True)


@both_modes
def test_writes_reach_bases_arguments_and_buffers(full_graph):
    average = paddle.zeros([2])

    @to_static(full_graph=full_graph)
    def set_one_cell(x):
        y = x * 1
        y[0][1] = 5.0
        x[1].scale_(2.0)
        average.set_value(average + x[1])
        return y

    x = paddle.ones([2, 2])
    assert set_one_cell(x).tolist() == [[1, 5], [1, 1]]
    set_one_cell(x)
    assert (x.tolist(), average.tolist()) == ([[1, 1], [4, 4]], [6, 6])


@dataclasses.dataclass
class Batch:
    x: paddle.Tensor
    weight: float = 1.0


@both_modes
def test_structured_arguments_and_results(full_graph):
    @to_static(full_graph=full_graph)
    def function(batch, *rest, **named):
        return {"batch": Batch(batch.x * batch.weight + rest[0][0] + named["z"]), "tag": "t"}

    for value in (1.0, 2.0):
        x = paddle.full([1], value)
        result = function(Batch(x, 3.0), [x], z=x)
        assert (result["batch"].x.tolist(), result["tag"]) == ([5 * value], "t")
    assert function.get_traced_count() == 1


class Decorated(nn.Layer):
    def __init__(self):
        super().__init__()
        self.inner = to_static(nn.Linear(2, 2))

    @to_static(full_graph=True)
    @paddle.no_grad()
    def forward(self, x):
        return self.inner(x) if x.sum() > 0 else x


def test_each_instance_and_copy_has_its_own_graphs_and_can_be_freed():
    first, x = Decorated(), paddle.ones([1, 2])
    assert first(x).stop_gradient
    twin = copy.deepcopy(first)
    twin.inner.bias.set_value(paddle.ones([2]))
    close(twin(x), first(x) + 1)
    reference = weakref.ref(first)
    del first
    gc.collect()
    assert reference() is None


@both_modes
def test_the_cache_is_bounded(full_graph):
    function = to_static(lambda x, k: x * k, full_graph=full_graph)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for k in range(CACHE_SIZE + 5):
            assert function(paddle.ones([]), k).item() == k
    assert (function.get_traced_count(), len(caught)) == (CACHE_SIZE, not full_graph)


def test_a_function_without_source():
    function = eval("lambda x: x + 1")
    assert to_static(function, full_graph=True)(paddle.ones([])).item() == 2
    with pytest.warns(UserWarning, match="source"):
        assert to_static(function)(paddle.ones([])).item() == 2


def test_logging_and_introspection(capsys):
    function = to_static(lambda x: -x if x > 0 else x * 3, [InputSpec([1], name="given")])
    paddle.jit.set_code_level(), paddle.jit.set_verbosity(1, also_to_stdout=True)
    try:
        function(paddle.ones([1]))
    finally:
        paddle.jit.set_code_level(0), paddle.jit.set_verbosity(0)
    printed = capsys.readouterr()
    assert function.code in printed.err
    assert "captured <lambda>" in printed.out
    assert [x.name for x in function.inputs] == ["given"]
    assert "given" in str(function.main_program)


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (TypeError, lambda: to_static(abs, InputSpec([1]))),
        (TypeError, lambda: to_static(3)),
        (TypeError, lambda: to_static(abs, build_strategy=1)),
        (ValueError, lambda: to_static(abs, backend="x")),
        (TypeError, lambda: paddle.jit.set_verbosity("a")),
        (TypeError, lambda: paddle.jit.ignore_module(["os"])),
    ],
)
def test_bad_arguments(error, call):
    with pytest.raises(error, match=r"but (is|got)"):
        call()
