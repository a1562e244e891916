"""`Layer` and the containers."""

import copy
import gc
import pickle
import weakref
from collections import OrderedDict

import numpy as np
import pytest

import paddle
from paddle import nn
from paddle.utils import unique_name

KEYS = ["scale", "count", "fc.weight", "fc.bias", "tied.weight", "tied.bias"]


class MyNet2D(nn.Layer):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(2, 2)
        self.scale = self.create_parameter([2])
        self.register_buffer("count", paddle.ones([1]))
        self.ids = paddle.arange(2)
        self.tied = self.fc

    def forward(self, x, factor=1):
        return x * factor


@pytest.fixture
def net():
    with unique_name.guard():
        return MyNet2D()


def names(pairs):
    return [name for name, _ in pairs]


def test_members_are_listed_in_upstreams_order(net):
    assert [p.name for p in net.parameters()] == ["my_net2d_0.w_0", "linear_0.w_0", "linear_0.b_0"]
    assert list(net.state_dict()) == KEYS
    assert names(net.named_buffers()) == ["count", "ids"]
    assert names(net.named_sublayers("p", True, remove_duplicate=False)) == ["p", "p.fc", "p.tied"]
    assert names(net.named_parameters(include_sublayers=False)) == ["scale"]
    assert len(list(net.named_parameters(remove_duplicate=False))) == 5


def test_assignment_moves_a_name_between_kinds(net):
    net.count = net.create_parameter([1])
    net.fc = None
    net.late = None
    net.late = nn.ReLU()
    del net.scale
    assert list(net.state_dict()) == ["count", "tied.weight", "tied.bias"]
    assert net.fc is None
    assert isinstance(net.late, nn.ReLU)
    assert not hasattr(net, "scale")


def test_direct_edits_of_the_registries_show_as_attributes(net):
    relu, tanh = nn.ReLU(), nn.Tanh()
    net._sub_layers["fc"] = relu
    net._sub_layers.update(extra=tanh)
    net._parameters.pop("scale")
    del net._buffers["count"]
    assert (net.fc, net.extra) == (relu, tanh)
    assert not hasattr(net, "scale")
    assert not hasattr(net, "count")
    net._sub_layers = OrderedDict(only=relu)
    assert net.only is relu
    assert not hasattr(net, "fc")


def test_keys_do_not_hide_methods_or_attributes():
    layers = nn.LayerDict({"keys": nn.ReLU(), "training": nn.Tanh()})
    assert list(layers.keys()) == ["keys", "training"]
    assert layers.training is True
    layers.clear()
    assert layers.training is True


def test_a_failing_property_reports_its_own_error():
    class Broken(nn.Layer):
        @property
        def size(self):
            return self.misspelt

    with pytest.raises(AttributeError, match="misspelt"):
        _ = Broken().size


def test_a_model_is_freed_without_the_cycle_collector():
    gc.disable()
    try:
        model = weakref.ref(MyNet2D())
        assert model() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_independent(net, duplicate):
    twin = duplicate(net)
    assert twin.tied is twin.fc is twin._sub_layers["fc"]
    assert twin.scale is twin._parameters["scale"] is not net.scale
    assert twin.scale.tolist() == net.scale.tolist()
    twin._sub_layers["fc"] = nn.ReLU()
    assert (type(twin.fc), type(net.fc)) == (nn.ReLU, nn.Linear)


def test_hooks_run_in_order_and_can_be_removed(net):
    net.register_forward_pre_hook(lambda layer, inputs: inputs[0] + 1)
    first = net.register_forward_pre_hook(
        lambda layer, inputs, kwargs: ((inputs[0] * 2,), {"factor": 3}),
        prepend=True,
        with_kwargs=True,
    )
    with net.register_forward_post_hook(lambda *seen: seen[1:], with_kwargs=True):
        assert net(1) == ((3,), {"factor": 3}, 9)
    first.remove()
    assert net(1) == 2


def test_only_always_call_hooks_see_a_failure(net):
    calls = []
    net.register_forward_post_hook(lambda *seen: calls.append("plain"))
    net.register_forward_post_hook(lambda *seen: calls.append(seen[2]), always_call=True)
    with pytest.raises(TypeError):
        net(None)
    assert calls == [None]


def test_loading_skips_and_reports_what_does_not_fit(net):
    state = {"scale": np.zeros(3, "float32"), "count": np.full(1, 7, "float32"), "other": 1}
    with pytest.warns(UserWarning, match="Skip loading"):
        missing, unexpected = net.set_state_dict(state)
    assert (missing, unexpected) == (["scale", *KEYS[2:]], ["scale", "other"])
    assert net.count.item() == 7


@pytest.mark.filterwarnings("ignore:Skip loading")
def test_a_refused_checkpoint_changes_nothing(net):
    before = net.scale.tolist()
    with pytest.raises(AssertionError, match="count has dtype"):
        net.set_state_dict({"scale": paddle.zeros([2]), "count": paddle.ones([1], "float64")})
    with pytest.raises(RuntimeError, match=r"Missing key.*count"):
        net.load_state_dict({"scale": paddle.zeros([2])})
    assert net.scale.tolist() == before


def test_loading_by_name_and_with_assign():
    layer = nn.Linear(1, 1, bias_attr=False)
    layer.set_state_dict({layer.weight.name: paddle.ones([1, 1])}, use_structured_name=False)
    assert layer.weight.item() == 1
    layer.load_state_dict({"weight": paddle.zeros([1, 1], "float64")}, assign=True)
    assert (layer.weight.item(), layer.weight.dtype) == (0, paddle.float64)


def test_casting_keeps_identity_gradients_and_indices(net):
    scale = net.scale
    scale.sum().backward()
    net.to(dtype="float64")
    assert net.scale is scale
    assert not scale.stop_gradient
    assert scale.dtype == scale.grad.dtype == net.count.dtype == paddle.float64
    assert net.ids.dtype == paddle.int64
    net.bfloat16(excluded_layers=nn.Linear)
    assert (scale.dtype, net.fc.weight.dtype) == (paddle.bfloat16, paddle.float64)


def test_lazy_parameters_wait_for_their_values():
    paddle.seed(1)
    eager = nn.Linear(2, 2)
    paddle.seed(1)
    with paddle.LazyGuard():
        huge, lazy, loaded = nn.Linear(2**20, 2**20), nn.Linear(2, 2), nn.Linear(2, 2)
    assert huge.weight.shape == [2**20, 2**20]
    lazy.weight.initialize()
    loaded.set_state_dict(eager.state_dict())
    assert lazy.weight.tolist() == loaded.weight.tolist() == eager.weight.tolist()


def test_repr_nests():
    assert repr(nn.Sequential(nn.LayerList([nn.Layer()]))) == (
        "Sequential(\n  (0): LayerList(\n    (0): Layer()\n  )\n)"
    )


def test_layer_list_behaves_like_a_list():
    a, b, c, d = (nn.Layer() for _ in range(4))
    layers = nn.LayerList([a, b])
    layers.insert(-1, c)
    layers += [d]
    del layers[0]
    layers[-1] = a
    assert list(layers) == [c, b, a]
    assert names(layers.named_children()) == ["0", "1", "2"]
    assert list(layers[::-2]) == [a, c]
    assert layers[paddle.to_tensor(1)] is layers.pop(1) is b


def test_sequential_keeps_names_and_never_overwrites_on_append():
    a, b, c = (nn.Layer() for _ in range(3))
    assert nn.Sequential(OrderedDict(x=a))["x"] is nn.Sequential(("x", a)).x is a
    net = nn.Sequential(a, b)
    del net[0]
    assert list(net.append(c)) == [b, c]


def test_parameter_containers():
    a, b = (paddle.create_parameter([1], "float32") for _ in range(2))
    listed, keyed = nn.ParameterList([a]).append(b), nn.ParameterDict([("z", a), ("y", b)])
    assert listed[-1] is keyed["y"] is b
    assert (list(listed.state_dict()), list(keyed.state_dict())) == (["0", "1"], ["z", "y"])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda net: setattr(net, "scale", paddle.ones([2])), TypeError, "parameter 'scale'"),
        (lambda net: setattr(net, "fc", 3), TypeError, "sublayer 'fc'"),
        (lambda net: setattr(net, "count", 3), TypeError, "buffer 'count'"),
        (lambda net: setattr(nn.Layer.__new__(nn.Layer), "a", net), ValueError, "__init__"),
        (lambda net: net.register_buffer("scale", None), KeyError, "already exists"),
        (lambda net: net.add_parameter("a.b", None), KeyError, "a.b"),
        (lambda net: net.add_sublayer("a", 3), AssertionError, "int"),
        (lambda net: net.create_parameter([-1]), AssertionError, r"\[-1\]"),
        (lambda net: net.create_parameter([1], dtype="int64"), TypeError, "int64"),
        (lambda net: net.get_sublayer("fc.weight"), AttributeError, "weight"),
        (lambda net: net.set_sublayer("new", nn.Layer(), strict=True), AttributeError, "new"),
        (lambda net: net.astype("foo"), ValueError, "foo"),
        (lambda net: net.train(1), ValueError, "but is 1"),
        (lambda net: nn.LayerList([net])[1], IndexError, "index 1"),
        (lambda net: nn.Sequential([net, net]), ValueError, r"\*layers"),
    ],
)
def test_misuse_is_named(net, call, error, message):
    with pytest.raises(error, match=message):
        call(net)
    assert list(net.state_dict()) == KEYS


def test_a_star_import_of_nn_takes_the_classes_and_no_modules():
    assert {"Layer", "Linear", "ClipGradByNorm", "dynamic_decode"} <= set(nn.__all__)
    assert not {"utils", "layer", "TYPE_CHECKING"} & set(nn.__all__)
