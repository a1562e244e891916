"""What the optimizers do beyond the recorded trajectories: precision, extension and refusals."""

import numpy as np
import pytest

import paddle
from paddle import nn, optimizer
from paddle.optimizer import lr

RULES = sorted(set(optimizer.__all__) - {"Optimizer", "LBFGS"})


def parameter(values=(1.0, 2.0), dtype="float32", **settings):
    attr = paddle.ParamAttr(initializer=nn.initializer.Assign(np.array(values)), **settings)
    return paddle.create_parameter(np.shape(values), dtype, attr=attr)


def descend(stepper, *parameters, steps=1):
    for _ in range(steps):
        sum((p * p).sum() for p in parameters).backward()
        stepper.step()
        stepper.clear_grad()


def outcome(rule, x, **settings):
    descend(getattr(optimizer, rule)(0.1, parameters=[x], **settings), x, steps=3)
    return x.astype("float64").numpy()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("dtype", "atol"), [("float64", 1e-4), ("float16", 5e-3), ("bfloat16", 4e-2)]
)
def test_every_dtype_follows_float32(rule, dtype, atol):
    x = parameter(dtype=dtype)
    np.testing.assert_allclose(outcome(rule, x), outcome(rule, parameter()), atol=atol)
    assert x.dtype == getattr(paddle, dtype)


@pytest.mark.parametrize("rule", RULES)
def test_scalar_empty_strided_and_large_parameters(rule):
    assert outcome(rule, parameter(1.0)) == outcome(rule, parameter([1.0]))[0]
    assert outcome(rule, parameter([])).shape == (0,)
    values = np.random.default_rng(0).normal(size=(300, 230)).astype("float32")
    strided = nn.Parameter(paddle.to_tensor(values.T.copy()).T)
    np.testing.assert_allclose(outcome(rule, strided), outcome(rule, parameter(values)), atol=1e-6)


@pytest.mark.parametrize("rule", RULES)
def test_a_pending_backward_pass_reads_the_values_before_the_step(rule):
    x = parameter()
    x.sum().backward()
    loss = (x * x).sum()
    getattr(optimizer, rule)(0.1, parameters=[x]).step()
    assert x.tolist() != [1.0, 2.0]
    assert paddle.grad(loss, x)[0].tolist() == [2.0, 4.0]


@pytest.mark.parametrize("rule", RULES)
def test_a_gradient_of_another_shape_is_refused(rule):
    x = parameter()
    with pytest.raises(ValueError, match=r"\[3\]"):
        getattr(optimizer, rule)(0.1, parameters=[x]).apply_gradients([(x, paddle.ones([3]))])
    assert x.tolist() == [1.0, 2.0]


def test_master_weights_keep_steps_too_small_for_half_precision():
    plain, mastered = parameter([1.0], "bfloat16", name="a"), parameter([1.0], "bfloat16", name="b")
    descend(optimizer.Momentum(5e-4, 0.0, [plain]), plain, steps=20)
    momentum = optimizer.Momentum(5e-4, 0.0, [mastered], multi_precision=True)
    descend(momentum, mastered, steps=20)
    assert plain.item() == 1.0
    assert mastered.item() == pytest.approx(0.98, abs=4e-3)
    assert list(momentum.state_dict()) == ["b_fp32_master_0_velocity_0", "master_weights"]
    assert momentum.state_dict()["master_weights"]["b"].dtype == paddle.float32


def test_low_precision_moments_are_rounded():
    x = parameter([1.3], "bfloat16", name="x")
    adamw = optimizer.AdamW(parameters=[x], multi_precision=True, use_lowprecision_moment=True)
    descend(adamw, x)
    moment = adamw.state_dict()["x_fp32_master_0_moment2_0"]
    assert moment.item() == moment.astype("bfloat16").item() != 0


def test_lr_ratio_scales_the_step_and_the_decay():
    got = outcome("AdamW", parameter(learning_rate=2.0), lr_ratio=lambda p: 0.5, weight_decay=0.3)
    np.testing.assert_allclose(got, outcome("AdamW", parameter(), weight_decay=0.3))


def test_rescale_grad_comes_before_the_decay():
    x = parameter()
    descend(optimizer.Momentum(0.1, parameters=[x], rescale_grad=0.5, weight_decay=1.0), x)
    np.testing.assert_allclose(x.numpy(), [0.8, 1.6], rtol=1e-6)


@pytest.mark.parametrize("rule", ["Adam", "AdamW"])
@pytest.mark.parametrize(("sparse", "lazy"), [(True, True), (True, False), (False, True)])
def test_lazy_mode_skips_the_unused_rows_of_a_sparse_embedding(rule, sparse, lazy):
    table = nn.Embedding(4, 2, sparse=sparse, weight_attr=nn.initializer.Constant(1.0))
    adam = getattr(optimizer, rule)(0.1, parameters=table.parameters(), lazy_mode=lazy)
    rows = []
    for ids in ([0, 0, 1], [2]):
        table(paddle.to_tensor(ids)).sum().backward()
        adam.step()
        adam.clear_grad()
        rows.append(table.weight.numpy()[:, 0])
    np.testing.assert_allclose(rows[0], [0.9, 0.9, 1, 1], atol=2e-3)
    assert rows[1][2] == pytest.approx(0.9256, abs=3e-3)
    assert (rows[1][0] == rows[0][0]) == (sparse and lazy)


def test_frozen_and_unused_parameters_stay():
    used, frozen, unused = parameter(), parameter(), parameter()
    sgd = optimizer.SGD(0.25, [used, frozen, unused], weight_decay=0.0)
    (used * frozen).sum().backward()
    frozen.stop_gradient = True
    sgd.step()
    assert [p.tolist() for p in (used, frozen, unused)] == [[0.75, 1.5], [1, 2], [1, 2]]


def test_parameters_with_one_name_keep_separate_state():
    a, b, alone = parameter([1.0], name="x"), parameter([5.0], name="x"), parameter([5.0])
    momentum = optimizer.Momentum(0.1, parameters=[a, b])
    descend(momentum, a, b, steps=3)
    assert b.item() == outcome("Momentum", alone)[0]
    assert len(momentum.state_dict()) == 2


def test_a_group_has_its_own_clipping():
    a, b = parameter([1.0]), parameter([1.0])
    groups = [{"params": [a], "grad_clip": nn.ClipGradByValue(0.5)}, {"params": b}]
    descend(optimizer.SGD(1.0, groups), a, b)
    assert (a.item(), b.item()) == (0.5, -1.0)


def test_minimize_can_narrow_the_parameters():
    a, b = parameter([1.0]), parameter([1.0])
    (loss := (a * b).sum()).backward()
    optimizer.SGD(0.5, [a, b]).minimize(loss, parameters=[b])
    assert (a.item(), b.item()) == (1.0, 0.5)


def test_a_subclass_can_wrap_the_step_of_each_parameter():
    class OnlyVectors(optimizer.Adam):
        def _append_optimize_op(self, block, param_and_grad):
            if param_and_grad[0].ndim == 1:
                super()._append_optimize_op(block, param_and_grad)

    vector, scalar = parameter(), parameter(1.0)
    descend(
        OnlyVectors(0.1, parameters=[vector, scalar], weight_decay=0.5), vector, scalar, steps=3
    )
    np.testing.assert_allclose(vector.numpy(), outcome("Adam", parameter(), weight_decay=0.5), 1e-6)
    assert scalar.item() == 1.0


def test_a_subclass_can_keep_state_of_its_own():
    class Counting(optimizer.Optimizer):
        def _create_accumulators(self, block, parameters):
            for p in parameters:
                self._add_accumulator("count", p, shape=[1])

        def _append_optimize_op(self, block, param_and_grad):
            self._get_accumulator("count", param_and_grad[0]).add_(paddle.ones([1]))

    x = parameter(name="x")
    first, second = Counting(0.1, [x]), Counting(0.1, [x])
    descend(first, x, steps=2)
    second.set_state_dict(first.state_dict())
    descend(second, x)
    assert second.state_dict()["x_count_0"].item() == 3


def test_lbfgs_resumes_and_survives_a_nan_loss():
    def solve(x, stepper, loss):
        def closure():
            stepper.clear_grad()
            (value := loss(x).sum()).backward()
            return value

        stepper.step(closure)

    x, twin = parameter(), parameter()
    first, second = (optimizer.LBFGS(parameters=[p], max_iter=3, max_eval=9) for p in (x, twin))
    solve(x, first, lambda x: x**4)
    twin.set_value(x)
    second.set_state_dict(first.state_dict())
    solve(x, first, lambda x: x**4)
    solve(twin, second, lambda x: x**4)
    assert twin.tolist() == x.tolist()

    x = parameter([0.5])
    searching = optimizer.LBFGS(50.0, parameters=[x], line_search_fn="strong_wolfe")
    solve(x, searching, lambda x: 10 * x - x.log())
    assert x.item() == pytest.approx(0.1, abs=1e-3)


def test_jumping_to_an_epoch_gives_that_epochs_rate():
    for build in (lambda: lr.LinearLR(1.0, 8, 0.2), lambda: lr.CosineAnnealingDecay(1.0, 8)):
        walked, jumped = build(), build()
        for _ in range(5):
            walked.step()
        jumped.step(5)
        assert jumped() == pytest.approx(walked())


def test_verbose_schedule_prints(capsys):
    lr.StepDecay(1.0, 1, 0.5, verbose=True).step()
    assert capsys.readouterr().out.splitlines()[1] == "Epoch 1: StepDecay set learning rate to 0.5."


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda p: optimizer.SGD(0.1), AttributeError, "needs parameters"),
        (lambda p: optimizer.SGD(1, p), TypeError, "but is 1"),
        (lambda p: optimizer.SGD(0.1, p[0]), TypeError, "single"),
        (lambda p: optimizer.SGD(0.1, [3]), TypeError, "one is a int"),
        (lambda p: optimizer.SGD(0.1, p, grad_clip=1), TypeError, "grad_clip"),
        (lambda p: optimizer.SGD(0.1, [{"params": p}] * 2), ValueError, "more than one"),
        (lambda p: optimizer.SGD(0.1, [{"params": set(p)}]), TypeError, "a set"),
        (lambda p: optimizer.SGD(lr.StepDecay(0.1, 1), p).set_lr(1.0), RuntimeError, "conflict"),
        (lambda p: optimizer.Adam(beta1=1.0, parameters=p), ValueError, "beta1.*1.0"),
        (lambda p: optimizer.Adam(epsilon=-1.0, parameters=p), ValueError, "epsilon.*-1.0"),
        (lambda p: optimizer.AdamW(parameters=p, weight_decay=None), TypeError, "None"),
        (lambda p: optimizer.Rprop(100.0, parameters=p), ValueError, "100.0"),
        (lambda p: optimizer.ASGD(batch_num=0, parameters=p), ValueError, "batch_num"),
        (lambda p: optimizer.LBFGS(parameters=p).minimize(p[0]), NotImplementedError, "closure"),
        (lambda p: lr.StepDecay(-1.0, 2), ValueError, "-1.0"),
        (lambda p: lr.StepDecay(1.0, 2.0), TypeError, "step_size"),
        (lambda p: lr.StepDecay(1.0, 0), AssertionError, "step_size"),
        (lambda p: lr.MultiStepDecay(1.0, [2, 1]), ValueError, r"\[2, 1\]"),
        (lambda p: lr.PiecewiseDecay([1, 2], [1, 2]), ValueError, "one more value"),
        (lambda p: lr.LinearWarmup(0.1, 2, 1, 1), AssertionError, "end_lr"),
        (lambda p: lr.OneCycleLR(1.0, 10).step(11), ValueError, "step 11"),
        (lambda p: lr.CyclicLR(0.1, 1.0, 2, mode="x"), ValueError, "'x'"),
        (lambda p: lr.ReduceOnPlateau(1.0).step(p[0]), AssertionError, r"shape \[2\]"),
        (lambda p: lr.StepDecay(1.0, 2).set_state_dict({}), RuntimeError, "last_lr"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call([parameter()])


@pytest.mark.parametrize(("dtype", "master"), [("float32", False), ("float16", True)])
def test_a_step_may_come_between_a_forward_and_its_backward_pass(dtype, master):
    critic, sample = parameter(dtype=dtype), parameter(dtype=dtype)
    pending = (critic * sample).sum()
    descend(optimizer.SGD(0.25, [critic], multi_precision=master), critic)
    pending.backward()
    assert (sample.grad.tolist(), critic.tolist()) == ([1.0, 2.0], [0.5, 1.0])
