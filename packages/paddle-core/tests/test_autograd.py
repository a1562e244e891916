"""The tape and its engine, through `backward`, `grad`, hooks and the grad modes."""

import gc
import math
import os
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import paddle
from paddle import _C
from paddle.autograd import hessian, jacobian, saved_tensors_hooks


def leaf(values=(1.0, 2.0), dtype="float64"):
    return paddle.to_tensor(np.array(values, dtype), stop_gradient=False)


class TestBackward:
    def test_gradients_accumulate_in_place(self):
        x = leaf()
        (x * x).backward()
        first = x.grad
        (x * 3).backward(paddle.to_tensor([1, 10]))
        assert x.grad.tolist() == first.tolist() == [5, 34]

    def test_gradients_of_different_leaves_share_no_memory(self):
        x, y, seed = leaf(), leaf(), paddle.ones([2], "float64")
        (x + y).backward(seed)
        x.grad.scale_(5)
        assert y.grad.tolist() == seed.tolist() == [1, 1]

    def test_clearing(self):
        x = leaf()
        x.clear_grad()
        assert x.grad is None
        x.backward()
        x.clear_grad()
        assert x.grad.tolist() == [0, 0]
        x.clear_gradient(False)
        assert x.grad is None and x.gradient() is None

    def test_without_a_history_nothing_happens(self):
        x = paddle.ones([2])
        (x * 2).backward()
        assert x.grad is None and x.grad_fn is None

    def test_a_second_pass_needs_retain_graph(self):
        x = leaf()
        y = x * x
        y.backward(retain_graph=True)
        y.backward()
        assert x.grad.tolist() == [4, 8]
        with pytest.raises(RuntimeError, match="retain_graph"):
            y.backward()

    def test_stop_gradient_cuts_later_uses_only(self):
        x = leaf()
        y = x * 2
        before = y * 3
        y.stop_gradient = True
        (before + y * 100).backward()
        assert x.grad.tolist() == [6, 6]

    def test_detaching_in_place_leaves_earlier_uses_alone(self):
        x = leaf()
        y = x * 2
        z = y * 3
        assert y.detach_() is y and y.stop_gradient and y.is_leaf
        z.backward()
        assert x.grad.tolist() == [6, 6]

    def test_only_retained_intermediates_keep_a_gradient(self):
        kept, dropped = leaf() * 1, leaf() * 1
        kept.retain_grads()
        (kept * dropped).backward()
        assert kept.grad.tolist() == [1, 2] and dropped.grad is None

    def test_a_tensor_stays_retained_after_a_write(self):
        y = leaf() * 1
        y.retain_grads()
        (y.scale_(3) * 2).backward()
        assert y.grad.tolist() == [2, 2]

    def test_a_leaf_that_changes_shape_and_dtype_gets_a_fitting_gradient(self):
        x = leaf()
        x.backward()
        x.data = paddle.ones([3])
        x.clear_grad()
        (x * 2).backward()
        assert (x.grad.tolist(), x.grad.dtype) == ([2, 2, 2], paddle.float32)

    def test_bad_seeds(self):
        y = leaf() * 2
        with pytest.raises(AssertionError, match=r"\[3\].*\[2\]"):
            y.backward(paddle.ones([3]))
        with pytest.raises(AssertionError, match="ndarray"):
            y.backward(np.ones(2))
        with pytest.raises(AssertionError, match="twice"):
            paddle.autograd.backward([y, y])

    def test_the_history_can_be_drawn(self, tmp_path):
        x = leaf()
        (x.exp() * x).backward(dump_backward_graph_path=str(tmp_path))
        drawing = (tmp_path / "backward_graph.dot").read_text()
        assert drawing.count("label=") == 3 and drawing.count("->") == 3


class TestGrad:
    def test_any_order(self):
        x = leaf(0.7)
        y = paddle.sin(2 * x)
        for order in range(1, 7):
            (y,) = paddle.grad(y, x, create_graph=True)
            assert_allclose(y.item(), 2**order * math.sin(1.4 + order * math.pi / 2))
        assert x.grad is None

    def test_a_gradient_penalty_trains(self):
        x, w = leaf(), leaf([3.0, 4.0])
        (slope,) = paddle.grad((w * x * x).sum(), x, create_graph=True)
        slope.square().sum().backward()
        assert w.grad.tolist() == [24, 128]

    def test_intermediates_seeds_and_blocking(self):
        x = leaf()
        y = x * 2
        z = y * x
        seed = paddle.to_tensor([1.0, 10.0])
        found = paddle.grad([z, y], [x, y], [seed, None], retain_graph=True)
        assert [g.tolist() for g in found] == [[6, 82], [2, 21]]
        assert all(g.stop_gradient for g in found)
        assert paddle.grad(z, x, no_grad_vars=y)[0].tolist() == [2, 4]

    def test_results_own_their_memory(self):
        x, y = leaf(), leaf()
        first, second = paddle.grad((x + y).sum(), [x, y])
        first[0] = 9
        assert (first.tolist(), second.tolist()) == ([9, 1], [1, 1])

    @pytest.mark.parametrize("stranger", [leaf(), paddle.ones([2])])
    def test_unused_inputs(self, stranger):
        x = leaf()
        assert paddle.grad(x * 2, [x, stranger], allow_unused=True)[1] is None
        with pytest.raises(ValueError, match=r"input 1.*allow_unused"):
            paddle.grad(x * 2, [x, stranger])

    def test_a_constant_gradient_records_when_asked_to(self):
        x = leaf()
        assert not paddle.grad(x * 2, x, create_graph=True)[0].stop_gradient

    def test_bad_arguments(self):
        x = leaf()
        with pytest.raises(RuntimeError, match="duplicate"):
            paddle.grad(x * 2, [x, x])
        for arguments in [([], x), (1, x), (x, x, [None, None])]:
            with pytest.raises(AssertionError, match="grad: "):
                paddle.grad(*arguments)


def write_row(y, x):
    y[0][1:] = 0.0


def scale_slice(y, x):
    y[:, ::2].scale_(3)


def write_reversed_transpose(y, x):
    y.T[::-1][0] = x[:, 0] ** 2


def multiply_by_own_row(y, x):
    y.reshape([6])[:3].multiply_(y[1].clone())


def shift_onto_itself(y, x):
    y[:, 1:] = y[:, :-1]


def fill_unbound_row(y, x):
    y.unbind(0)[1].exp_()


def mask_through_view(y, x):
    row = y[1]
    row[row > 0.5] = x[0, 0]


class TestWrites:
    @pytest.mark.parametrize(
        "write",
        [
            write_row,
            scale_slice,
            write_reversed_transpose,
            multiply_by_own_row,
            shift_onto_itself,
            fill_unbound_row,
            mask_through_view,
        ],
    )
    @pytest.mark.parametrize("is_recorded", [True, False])
    def test_through_views_against_finite_differences(self, write, is_recorded):
        def loss(x):
            y = x * 2 if is_recorded else paddle.ones([2, 3], "float64")
            older_view = y[:, 1:]
            write(y, x)
            return (y.sin() * x).sum() + older_view.pow(3).sum()

        def slope(values):
            x = leaf(values)
            return x, paddle.grad(loss(x), x, create_graph=True)[0]

        start = np.array([[0.1, -0.7, 0.4], [0.9, 0.2, -0.3]])
        step = np.random.default_rng(0).normal(size=(2, 3)) * 1e-6
        x, first = slope(start)
        change = (loss(leaf(start + step)) - loss(leaf(start - step))).item() / 2
        assert_allclose((first.numpy() * step).sum(), change, rtol=1e-6)
        (second,) = paddle.grad(first, x, paddle.to_tensor(step), allow_unused=True)
        bend = (slope(start + step)[1] - slope(start - step)[1]).numpy() / 2
        assert_allclose(0 if second is None else second.numpy(), bend, atol=1e-11)

    @pytest.mark.parametrize(
        "edit",
        [
            lambda y: y.add_(y),
            lambda y: y.__setitem__(1, 50.0),
            lambda y: y[1:].zero_(),
            lambda y: y.detach().fill_(3),
        ],
    )
    def test_editing_a_saved_tensor_is_caught(self, edit):
        y = leaf() + 1
        loss = y * y
        edit(y)
        with pytest.raises(RuntimeError, match="inplace"):
            loss.backward()

    def test_set_value_escapes_the_check(self):
        x = leaf()
        loss = x * x
        x.set_value(np.array([5.0, 6.0]))
        loss.backward()
        assert x.grad.tolist() == [10, 12]

    def test_copy_escapes_the_check_as_upstream(self):
        x = leaf()
        y = x + 1
        loss = y * y
        y.copy_(paddle.full([2], 4.0, "float64"))
        loss.backward()
        assert x.grad.tolist() == [8, 8]

    def test_a_trainable_leaf_is_written_without_recording_or_through_a_view(self):
        x = leaf()
        with pytest.raises(ValueError, match="leaf"):
            x.zero_()
        with paddle.no_grad():
            x.fill_(3)
        x[:1].zero_()
        assert x.tolist() == [0, 3] and x.is_leaf and not x.stop_gradient


class TestHooks:
    def test_run_in_order_until_removed(self):
        x, seen = leaf(), []
        doubling = x.register_hook(lambda grad: grad * 2)
        x.register_hook(lambda grad: seen.append(grad.tolist()))
        (x + x).backward()
        assert doubling.remove() and not doubling.remove()
        (x + x).backward()
        assert seen == [[4, 4], [2, 2]] and x.grad.tolist() == [6, 6]

    def test_may_write_to_their_gradient(self):
        x, y, seed = leaf(), leaf(), paddle.ones([2], "float64")
        x.register_hook(lambda grad: grad.scale_(5))
        (x + y).backward(seed)
        (x + y).sum().backward()
        assert (x.grad.tolist(), y.grad.tolist(), seed.tolist()) == ([10, 10], [2, 2], [1, 1])

    def test_may_register_hooks_and_run_passes_of_their_own(self):
        x, other = leaf(), leaf()

        def hook(grad):
            x.register_hook(lambda grad: None)
            with paddle.enable_grad():
                (other * grad).backward()

        x.register_hook(hook)
        (x * 3).backward()
        assert other.grad.tolist() == x.grad.tolist() == [3, 3]

    @pytest.mark.parametrize(
        ("hook", "kind"),
        [
            (lambda grad: 1 / 0, ZeroDivisionError),
            (lambda grad: grad[:1], ValueError),
            (lambda grad: "text", (TypeError, ValueError)),
        ],
    )
    def test_failures_reach_the_caller(self, hook, kind):
        x = leaf()
        x.register_hook(hook)
        with pytest.raises(kind):
            x.backward()
        assert paddle.is_grad_enabled()

    def test_need_a_gradient(self):
        with pytest.raises(RuntimeError, match="stop_gradient"):
            paddle.ones([1]).register_hook(print)

    def test_saved_tensor_hooks_nest(self):
        calls = []

        def hooks(label):
            return saved_tensors_hooks(lambda x: calls.append(label) or x.numpy(), paddle.to_tensor)

        x = leaf()
        with hooks("outer"):
            with hooks("inner"):
                y = x.exp()
            y = y.log()
        y.square().backward()
        assert [*dict.fromkeys(calls)] == ["inner", "outer"]
        assert_allclose(x.grad.numpy(), [2, 4])

    @pytest.mark.parametrize("unpack", [lambda x: None, lambda x: paddle.ones([7])])
    def test_an_unpack_hook_must_give_the_tensor_back(self, unpack):
        with saved_tensors_hooks(lambda x: x, unpack):
            y = paddle.matmul(leaf(), leaf())
        with pytest.raises((TypeError, ValueError)):
            y.backward()


class TestGradMode:
    @pytest.mark.parametrize(
        "decorator",
        [
            lambda f: paddle.no_grad(f),
            paddle.no_grad(),
            lambda f: paddle.set_grad_enabled(False)(f),
        ],
    )
    def test_decorates_functions_and_generators(self, decorator):
        @decorator
        def steps():
            try:
                yield (yield paddle.is_grad_enabled())
            except KeyError:
                return paddle.is_grad_enabled()

        assert decorator(lambda step: (step, paddle.is_grad_enabled()))(step=1) == (1, False)
        running = steps()
        assert next(running) is False and paddle.is_grad_enabled()
        assert running.send("echo") == "echo"
        with pytest.raises(StopIteration, match="False"):
            running.throw(KeyError())

    def test_is_restored_after_reentry_and_errors(self):
        mode = paddle.no_grad()
        with pytest.raises(KeyError), mode, mode:
            raise KeyError
        assert paddle.is_grad_enabled()

    def test_a_plain_call_switches_for_good(self):
        paddle.set_grad_enabled(False)
        assert (leaf() * 2).stop_gradient

    def test_belongs_to_the_thread(self):
        with paddle.no_grad(), ThreadPoolExecutor(1) as pool:
            assert pool.submit(paddle.is_grad_enabled).result()


class TestScale:
    @pytest.mark.parametrize(
        "step", [lambda y: y + 1, lambda y: y * y, lambda y: y[:], lambda y: y.scale_(1.0)]
    )
    def test_a_100k_deep_graph_runs_and_is_freed_on_a_small_stack(self, step):
        def run():
            x = leaf([1.0])
            y = x * 1
            for _ in range(100_000):
                y = step(y)
            y.backward(retain_graph=True)
            return x.grad.item()

        previous = threading.stack_size(512 * 1024)
        try:
            with ThreadPoolExecutor(1) as pool:
                assert pool.submit(run).result() in (1, math.inf)
        finally:
            threading.stack_size(previous)

    def test_threads_add_to_one_gradient(self):
        w = paddle.ones([200, 200]).requires_grad_()

        def train(_):
            for _ in range(25):
                (w * 2).sum().backward()

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(train, range(4)))
        assert w.grad.unique().tolist() == [200]

    @pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
    @pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
    def test_a_forked_child_differentiates_its_parents_graph(self):
        threads = _C.get_num_threads()
        _C.set_num_threads(2)
        w = paddle.ones([256, 256]).requires_grad_()
        loss = (w @ w).sum()
        child = os.fork()
        if child == 0:
            status = 1
            try:
                loss.backward()
                status = int(w.grad.unique().tolist() != [512])
            finally:
                os._exit(status)
        _C.set_num_threads(threads)
        assert os.waitpid(child, 0)[1] == 0


class TestMemory:
    """Each test lends an array to a tensor, and watches for the array's release."""

    @pytest.fixture
    def lend(self):
        watched = []

        def lend():
            array = np.ones(100)
            watched.append(weakref.ref(array))
            return paddle.from_numpy(array).requires_grad_()

        lend.is_freed = lambda: watched[0]() is None
        gc.disable()
        yield lend
        gc.enable()

    def test_backward_frees_what_was_saved(self, lend):
        y = lend().sin().exp()
        assert not lend.is_freed()
        y.backward()
        assert lend.is_freed()

    def test_graphs_need_no_collector(self, lend):
        x = lend()
        y = (x * x).exp()
        y[:2].multiply_(x[:2])
        y.retain_grads()
        paddle.grad(x.sin() * x, x, create_graph=True)
        del x, y
        assert lend.is_freed()

    @pytest.mark.parametrize("derive", [lambda x: x, lambda x: x.sin()])
    def test_a_hook_that_refers_to_its_tensor_is_collected(self, lend, derive):
        x = derive(lend())
        x.register_hook(lambda grad, x=x: grad * x)
        del x
        gc.collect()
        assert lend.is_freed()

    def test_a_hook_outlives_its_tensor_while_the_graph_needs_it(self):
        x = leaf()
        y = x * 1
        y.register_hook(lambda grad, y=y: grad * y)
        z = y * 3
        del y
        gc.collect()
        z.backward()
        assert x.grad.tolist() == [3, 6]


class TestJacobian:
    def test_values_and_indexing(self):
        x, matrix = leaf(), np.arange(6.0).reshape(3, 2)
        found = jacobian(paddle.to_tensor(matrix) @ x, x)
        assert found.shape == [3, 2]
        for index in [1, -1, (0, 1), np.s_[:], np.s_[::-2, 1], np.s_[:0], np.s_[..., 0], [2, 0]]:
            assert found[index].tolist() == matrix[index].tolist()
        assert (2 * found - found).tolist() == found.numpy().tolist() == matrix.tolist()
        with pytest.raises(IndexError):
            found[3]

    def test_rows_are_computed_once_and_only_if_read(self):
        x, passes = leaf(), []
        y = x * x
        y.register_hook(passes.append)
        found = jacobian(y, x)
        assert found[1, 1].item() == found[1][1].item() == 4 and len(passes) == 1

    def test_batches_scalars_and_sequences(self):
        x, z = leaf([[1.0, 2.0], [3.0, 4.0]]), leaf(3.0)
        assert jacobian(x * x, x, 0)[:, 1].tolist() == [[0, 4], [0, 8]]
        assert jacobian(x.sum(1), x, 0).shape == [2, 2]
        assert (jacobian(z * z, z) + 0).item() == 6
        v = leaf()
        blocks = jacobian((v * z, v), (v, z))
        assert blocks[0][1][:].tolist() == [1, 2] and blocks[1][1][:].tolist() == [0, 0]

    def test_hessian(self):
        x, z = leaf(), leaf(3.0)
        blocks = hessian((x * x * z).sum(), (x, z))
        assert blocks[0][0][:].tolist() == [[6, 0], [0, 6]] and blocks[0][1][:].tolist() == [2, 4]
        assert hessian(x.sum(), x)[:].tolist() == [[0, 0], [0, 0]]
        batch = leaf([[1.0], [2.0]])
        assert hessian(batch**3, batch, 0)[:].tolist() == [[[6]], [[12]]]

    def test_bad_shapes(self):
        x = leaf([[1.0, 2.0]])
        for call in [lambda: jacobian(x, x), lambda: jacobian(x, x, 1), lambda: hessian(x, x, 0)]:
            with pytest.raises(ValueError, match=r"must (have|be|hold)"):
                call()
