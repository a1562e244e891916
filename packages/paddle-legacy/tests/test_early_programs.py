"""Whole programs, each in a fresh interpreter: they rely on the mode that a process starts in."""

import subprocess
import sys

import pytest

PROGRAMS = {
    "placeholders_need_no_mode_switch": """
        p, q = (paddle.nn.data(name=n, shape=[2], dtype="int64") for n in "pq")
        total = paddle.elementwise_add(p, q)
        feed = {"p": np.array([4, 1]), "q": np.array([7, 1])}
        (out,) = paddle.Executor(paddle.CPUPlace()).run(feed=feed, fetch_list=[total])
        assert out.dtype == np.int64 and out.tolist() == [11, 2]
    """,
    "imperative_mode": """
        from paddle.imperative import to_variable
        paddle.enable_imperative()
        total = paddle.elementwise_add(to_variable(np.array([4])), to_variable(np.array([7])))
        assert total.numpy().tolist() == [11]
    """,
    "fluid_fc_with_an_implicit_batch_axis": """
        import paddle.fluid as fluid
        image = fluid.layers.data(name="image", shape=[6, 5], dtype="float32")
        hidden = fluid.layers.fc(input=image, size=9, act="tanh")
        executor = fluid.Executor(fluid.CPUPlace())
        executor.run(fluid.default_startup_program())
        batch = np.random.rand(3, 6, 5).astype("float32")
        (out,) = executor.run(feed={"image": batch}, fetch_list=[hidden])
        weight = np.array(fluid.global_scope().find_var("fc_0.w_0").get_tensor())
        np.testing.assert_allclose(out, np.tanh(batch.reshape(3, 30) @ weight), atol=1e-5)
    """,
    "model_as_a_base_class": """
        from paddle.incubate.hapi.loss import CrossEntropy
        from paddle.incubate.hapi.model import Input, Loss, Model

        class Classifier(Model):
            def __init__(self):
                super().__init__()
                self.fc = paddle.nn.Linear(6, 3)

            def forward(self, x):
                return paddle.nn.functional.softmax(self.fc(x))

        assert issubclass(CrossEntropy, Loss)
        net = Classifier()
        adam = paddle.optimizer.AdamOptimizer(learning_rate=0.1, parameter_list=net.parameters())
        specs = [Input([None, 6], "float32", name="x")], [Input([None, 1], "int64", name="y")]
        net.prepare(adam, CrossEntropy(), None, *specs, device="cpu")
        paddle.enable_imperative(paddle.CPUPlace())
        x, y = np.eye(6, dtype="float32"), np.arange(6).reshape(6, 1) % 3
        losses = [float(np.ravel(net.train_batch(inputs=x, labels=y))[0]) for _ in range(40)]
        assert losses[-1] < 0.2 * losses[0], losses
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    source = "import numpy as np, paddle\nif True:" + PROGRAMS[name]
    done = subprocess.run(
        [sys.executable, "-c", source], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
