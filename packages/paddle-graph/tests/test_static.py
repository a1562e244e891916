import copy
import threading

import numpy as np
import pytest

import paddle
from paddle import nn, static
from paddle.nn import functional as F

X = np.random.default_rng(0).standard_normal([6, 3]).astype("float32")
LABELS = np.array([[0], [1], [1], [0], [1], [0]])


@pytest.fixture(autouse=True)
def main():
    paddle.enable_static()
    with (
        static.program_guard(program := static.Program(), static.Program()),
        static.scope_guard(static.Scope()),
        paddle.utils.unique_name.guard(),
    ):
        yield program


def start():
    static.Executor().run(static.default_startup_program())


def run(*fetched, program=None, **feed):
    return static.Executor().run(program, feed, list(fetched))


def stored(name):
    return np.array(static.global_scope().find_var(name).get_tensor())


def network():
    return nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1D(4), nn.ReLU(), nn.Linear(4, 2))


OPTIMIZERS = {
    "sgd": lambda p: paddle.optimizer.SGD(0.1, p, weight_decay=0.01),
    "momentum": lambda p: paddle.optimizer.Momentum(0.1, 0.9, p),
    "adamw": lambda p: paddle.optimizer.AdamW(parameters=p, grad_clip=nn.ClipGradByGlobalNorm(0.1)),
    "lamb": lambda p: paddle.optimizer.Lamb(0.1, parameters=p),
}


@pytest.mark.parametrize("seeds_first", [True, False])
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_training_follows_the_eager_run_from_the_same_seed(name, seeds_first):
    paddle.seed(5 if seeds_first else 9)
    x, label = static.data("x", [None, 3]), static.data("label", [None, 1], "int64")
    loss = F.cross_entropy(network()(x), label)
    OPTIMIZERS[name](None).minimize(loss)
    if not seeds_first:
        paddle.seed(5)
    start()
    losses = [run(loss, x=X, label=LABELS)[0].item() for _ in range(4)]
    paddle.seed(5)
    start()
    assert [run(loss, x=X, label=LABELS)[0].item() for _ in range(4)] == losses

    paddle.disable_static()
    paddle.seed(5)
    optimizer = OPTIMIZERS[name]((net := network()).parameters())
    for expected in losses:
        (loss := F.cross_entropy(net(paddle.to_tensor(X)), paddle.to_tensor(LABELS))).backward()
        optimizer.step()
        optimizer.clear_grad()
        assert loss.item() == pytest.approx(expected)


def test_a_clone_for_testing_changes_nothing_and_needs_no_label(main):
    net = network()
    logits = F.dropout(net(static.data("x", [None, 3])), 0.5)
    loss = F.cross_entropy(logits, static.data("label", [None, 1], "int64"))
    paddle.optimizer.Adam().minimize(loss)
    test = main.clone(for_test=True)
    start()
    run(x=X, label=LABELS)
    before = {name: np.array(x) for name, x in main.state_dict().items()}
    (got,) = run(logits, program=test, x=X)
    assert before[net[1]._mean.name].any()
    assert "linear_0.w_0_moment1_0" in main.state_dict("opt")
    np.testing.assert_equal({name: np.array(x) for name, x in main.state_dict().items()}, before)
    paddle.disable_static()
    np.testing.assert_allclose(got, net.eval()(paddle.to_tensor(X)).numpy(), 1e-6)


def test_scopes_keep_values_apart_and_names_share_them():
    def build():
        with paddle.utils.unique_name.guard():
            return static.nn.fc(static.data("x", [None, 3]), 1).sum()

    paddle.optimizer.SGD(0.1).minimize(build())
    with static.program_guard(twin := static.Program(), static.Program()):
        total = build()
    start()
    first = stored("fc_0.w_0")
    with static.scope_guard(static.Scope()):
        start()
        run(x=X)
        assert not np.array_equal(stored("fc_0.w_0"), first)
    np.testing.assert_array_equal(stored("fc_0.w_0"), first)
    static.global_scope().find_var("fc_0.w_0").get_tensor().set(np.ones([3, 1], "float32"), None)
    assert run(total, program=twin, x=X)[0] == pytest.approx(X.sum())
    run(x=X)
    np.testing.assert_allclose(stored("fc_0.w_0")[:, 0], 1 - 0.1 * X.sum(0), 1e-5)


def test_gradients_of_gradients_with_seeds_and_blocked_paths():
    x, unused = static.data("x", []), static.data("unused", [])
    x.stop_gradient = unused.stop_gradient = False
    square = x * x
    slope, missing = static.gradients(square * x, [x, unused])
    (curvature,) = static.gradients(slope, x, paddle.full([], 10.0))
    (partial,) = static.gradients(square * x, x, no_grad_set={square})
    assert missing is None
    assert run(slope, curvature, partial, x=2) == [12, 120, 4]


def test_gradients_flow_through_branches_and_loops():
    x = static.data("x", [])
    x.stop_gradient = False
    (power,) = static.nn.while_loop(lambda y: y.abs() < 20, lambda y: y * x, [x])
    y = static.nn.cond(x > 0, lambda: power, lambda: paddle.ones([]))
    (slope,) = static.gradients(y, x)
    assert [run(y, slope, x=value) for value in (3, -3)] == [[27, 27], [1, 0]]


def test_writes_in_a_branch_happen_only_if_it_is_taken():
    count = static.create_global_var([1], 0, "int64", persistable=True, name="count")
    static.nn.cond(static.data("go", [], "bool"), lambda: [paddle.increment(count)][1:] or None)
    start()
    for go in (True, False, True):
        run(go=go)
    assert stored("count") == [2]


def test_neither_feeds_nor_constants_are_changed_by_a_run():
    array = np.ones([2], "float32")
    total = static.data("x", [2]).add_(paddle.to_tensor(array).scale_(2.0))
    array[:] = 5
    assert [run(total, x=array)[0].tolist() for _ in range(2)] == [[7, 7]] * 2


def test_use_prune_runs_only_the_steps_that_are_asked_for():
    a, b = (static.create_parameter([], "float32", name, is_bias=True) for name in "ab")
    first, _ = (paddle.optimizer.SGD(1.0).minimize(x * 1) for x in (a, b))
    assert static.Executor().run(fetch_list=[a, b, first], use_prune=True) == [-1, 0]
    assert run("a", "b", "a@GRAD") == [-2, -1, 1]


def test_a_scheduler_is_read_in_each_run():
    w = static.create_parameter([], "float32", is_bias=True)
    schedule = paddle.optimizer.lr.StepDecay(1.0, 1, 0.5)
    paddle.optimizer.SGD(schedule).minimize(-w)
    run()
    schedule.step()
    assert run(w) == [1.5]


def test_py_func_has_a_gradient_and_runs_once_for_each_run(main):
    seen, x = [], static.data("x", [None])
    x.stop_gradient = False
    out = main.global_block().create_var("out", [-1], "float32")
    static.py_func(np.tanh, x, out, lambda y, grad: grad * (1 - y**2), [x])
    static.py_func(seen.append, out, None)
    (slope,) = run(*static.gradients(out, x), x=X[0])
    np.testing.assert_allclose(slope, 1 - np.tanh(X[0]) ** 2, 1e-5)
    assert len(seen) == 1


def test_static_pylayer_may_use_what_its_forward_pass_computed():
    x, kept = static.data("x", []), []
    x.stop_gradient = False
    y = static.nn.static_pylayer(
        lambda x: kept.append(x + 1) or x * 2, [x], lambda grad: grad * kept[0] * x
    )
    assert run(y, *static.gradients(y, x), x=3) == [6, 12]


def test_print_shows_values_and_gradients_only_so_often(capsys):
    x = static.data("x", [2])
    x.stop_gradient = False
    slopes = static.gradients(static.Print(x, first_n=1, summarize=1) * 3, x)
    for _ in range(2):
        run(*slopes, x=[1, 2])
    lines = [line for line in capsys.readouterr().out.splitlines() if "data" in line]
    assert lines == ["  - data: [1.000000]", "  - data: [3.000000]"]


def test_auc_keeps_totals_beside_a_window():
    overall, latest, _ = static.auc(static.data("x", [None, 1]), static.data("y", [None], "int64"))
    assert run(overall, latest, x=[[0.9], [0.1]], y=[1, 0]) == [1, 1]
    assert run(overall, latest, x=[[0.4], [0.6]], y=[1, 0]) == [0.75, 0]


def test_state_is_loaded_and_saved_at_once_in_static_mode(tmp_path):
    layer = nn.Linear(3, 1)
    y = layer(static.data("x", [None, 3]))
    start()
    layer.set_state_dict({"weight": np.ones([3, 1], "float32"), "bias": np.ones([1], "float32")})
    paddle.save(layer.state_dict(), path := str(tmp_path / "state"))
    layer.bias.set_value(np.zeros([1], "float32"))
    np.testing.assert_allclose(run(y, x=X)[0][:, 0], X.sum(1), 1e-5)
    layer.set_state_dict(paddle.load(path))
    np.testing.assert_allclose(run(y, x=X)[0][:, 0], X.sum(1) + 1, 1e-5)
    assert copy.deepcopy(layer).bias.tolist() == [1]


def test_a_loader_feeds_a_program(main):
    x = static.data("x", [None, 3])
    total, size = x.sum(), main.num_ops()
    for options in ({}, {"feed_list": [x], "return_list": False}):
        batches = list(paddle.io.DataLoader([(row,) for row in X], batch_size=3, **options))
        feeds = batches if options else [{"x": batch[0]} for batch in batches]
        found = [static.Executor().run(feed=feed, fetch_list=[total])[0] for feed in feeds]
        np.testing.assert_allclose(found, X.reshape(2, -1).sum(1), 1e-5)
    assert main.num_ops() == size


def test_the_mode_belongs_to_one_thread():
    seen = []
    thread = threading.Thread(target=lambda: seen.append(paddle.ones([1]).item()))
    thread.start()
    thread.join()
    assert seen == [1]
    assert not paddle.in_dynamic_mode()


def test_misuse_is_refused_with_its_cause():
    x = static.data("x", [None, 3])
    y = x @ paddle.ones([3, 1])
    with static.program_guard(static.Program()):
        foreign = static.data("z", [1]) + 1
    for kind, pattern, action in [
        (KeyError, "'x' is not fed", lambda: run(y)),
        (ValueError, "is fed paddle.float64", lambda: run(y, x=X.astype("float64"))),
        (ValueError, r"but is fed \[6, 2\]", lambda: run(y, x=X[:, :2])),
        (ValueError, "not one of this program", lambda: run(foreign)),
        (ValueError, "no variable named 'w'", lambda: run("w")),
        (TypeError, "variable or its name", lambda: run(3)),
        (TypeError, "only when the graph runs", lambda: bool(x)),
        (AssertionError, "only when the graph runs", x.numpy),
        (AssertionError, "minimize", paddle.optimizer.SGD(0.1).step),
        (ValueError, "only -1 or None", lambda: static.data("w", [-2])),
        (ValueError, "one branch returns", lambda: static.nn.cond(y.sum() > 0, lambda: x)),
        (TypeError, "one bool", lambda: static.nn.while_loop(abs, abs, [x])),
        (ValueError, "lod_level", lambda: static.nn.sequence_pool(x, "sum")),
    ]:
        with pytest.raises(kind, match=pattern):
            action()


ROWS = np.arange(10, dtype="float32").reshape(5, 2)
N = static.nn


def ints(*values):
    return paddle.to_tensor(values)


@pytest.mark.parametrize(
    ("build", "rows", "lengths"),
    [
        (lambda x: N.sequence_pool(x, "average", pad_value=-1), [[1, 2], [-1, -1], [6, 7]], None),
        (lambda x: N.sequence_pool(-x, "max"), [[0, -1], [0, 0], [-4, -5]], None),
        (N.sequence_last_step, [[2, 3], [0, 0], [8, 9]], None),
        (lambda x: N.sequence_softmax(x[:, :1] * 0), [[1 / 2]] * 2 + [[1 / 3]] * 3, [2, 0, 3]),
        (lambda x: N.sequence_pad(x[:, 0], 9.0)[0], [[0, 2, 9], [9, 9, 9], [4, 6, 8]], None),
        (lambda x: N.sequence_unpad(*N.sequence_pad(x, 0.0, 4)), ROWS, [2, 0, 3]),
        (lambda x: N.sequence_reshape(x, 1), ROWS.reshape(-1, 1), [4, 0, 6]),
        (lambda x: N.sequence_slice(x, ints(1, 0, 0), ints(1, 0, 2)), ROWS[1:4], [1, 0, 2]),
        (lambda x: N.sequence_expand_as(ints(7, 8, 9), x), [7, 7, 9, 9, 9], [2, 0, 3]),
        (lambda x: N.sequence_expand(x[:, 0], x), [0, 2] * 2 + [4, 6, 8] * 3, [2, 2, 3, 3, 3]),
        (
            lambda x: N.sequence_enumerate(x[:, :1].astype("int64"), 2, -1),
            [[0, 2], [2, -1], [4, 6], [6, 8], [8, -1]],
            [2, 0, 3],
        ),
        (
            lambda x: N.sequence_scatter(paddle.ones([3, 2]), (x[:, 0] > 4).long(), x[:, 1]),
            [[5, 1], [1, 1], [6, 17]],
            None,
        ),
        (
            lambda x: N.sequence_conv(x, 1, param_attr=nn.initializer.Constant(1.0)),
            [[6], [6], [22], [39], [30]],
            [2, 0, 3],
        ),
        (
            lambda x: N.row_conv(x, 1, nn.initializer.Constant(1.0)),
            [[2, 4], [2, 3], [10, 12], [14, 16], [8, 9]],
            [2, 0, 3],
        ),
    ],
)
def test_sequence_operators(build, rows, lengths):
    result = build(static.data("x", [None, 2], lod_level=1))
    feed = {"x": static.create_lod_tensor(ROWS, [[2, 0, 3]])}
    (got,) = static.Executor().run(feed=feed, fetch_list=[result], return_numpy=False)
    np.testing.assert_allclose(np.array(got), rows, 1e-6)
    assert lengths is None or got.recursive_sequence_lengths() == [lengths]


def test_a_model_of_sequences_learns():
    ids = static.data("ids", [None], "int64", lod_level=1)
    features = N.sequence_conv(N.embedding(ids, [5, 4]), 4, act="tanh")
    logits = N.fc(N.sequence_pool(features, "max"), 2)
    loss = F.cross_entropy(logits, ints(0, 1))
    paddle.optimizer.Adam(0.1).minimize(loss)
    feed = static.create_lod_tensor(np.arange(5), [[2, 3]])
    assert [run(loss, ids=feed)[0] for _ in range(30)][-1] < 0.01


def test_data_norm_accumulates_except_in_a_clone_for_testing(main):
    first = {"batch_size": 2.0, "batch_sum": 2.0, "batch_square": 8.0}
    y = N.data_norm(static.data("x", [None, 1]), param_attr=first, epsilon=0.0)
    assert run(y, program=main.clone(for_test=True), x=[[5.0]]) == run(y, x=[[5.0]]) == [2]
    assert [x.item() for x in main.all_parameters()] == pytest.approx([3, 7, 24])


def test_a_variable_can_be_declared_in_a_block():
    paddle.enable_static()
    with static.program_guard(program := static.Program()):
        y = static.Variable(program.global_block(), name="x", shape=[-1], is_data=True) * 2
    assert static.Executor().run(program, {"x": [1.0, 2.0]}, [y])[0].tolist() == [2, 4]


@pytest.mark.parametrize("name", ["IpuStrategy", "ipu_shard_guard", "xpu_places"])
def test_other_hardware_is_refused(name):
    with pytest.raises(RuntimeError, match=name):
        getattr(static, name)()
