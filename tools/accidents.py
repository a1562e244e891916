"""Helpers for tests of what goes wrong for users. As a script, it runs one `isolated` test."""

import contextlib
import os
import re
import resource
import runpy
import signal
import subprocess
import sys

import numpy as np
import pytest

import paddle

ORDINARY = (ValueError, IndexError, TypeError, RuntimeError)
SECONDS = 20


def run_python(args, cwd):
    """The exit status of a fresh interpreter, or None if it hangs; and its output."""
    log = os.path.join(cwd, "output.log")
    with open(log, "wb") as out:
        command = [sys.executable, *args]
        child = subprocess.Popen(command, cwd=cwd, stdout=out, stderr=out, start_new_session=True)
        try:
            status = child.wait(SECONDS)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)  # It and its workers.
            child.wait()
    with open(log, encoding="utf-8", errors="replace") as file:
        return status, file.read()


def isolated(body):
    """Run a test in its own process and directory, with limits on time and memory."""

    def test(tmp_path):
        status, output = run_python([__file__, body.__code__.co_filename, body.__name__], tmp_path)
        if status != 0:
            what = "hang" if status is None else f"signal {-status}" if status < 0 else "failure"
            pytest.fail(f"{what}\n{output[-2500:]}", pytrace=False)

    test.__name__, test.__doc__, test.body = body.__name__, body.__doc__, body
    return test


def assert_names(error, *values):
    """The message mentions every value; a tuple lists acceptable alternatives."""
    text = re.sub(r"\(at [^)]*\)", "", str(error)).lower()  # source locations do not count
    for value in values:
        options = value if isinstance(value, tuple) else (value,)
        patterns = [
            rf"(?<!\d){v}(?!\d)" if isinstance(v, int) else re.escape(v.lower()) for v in options
        ]
        assert any(re.search(p, text) for p in patterns), f"{value!r} is not named in: {error!r}"


@contextlib.contextmanager
def refuses(*values, kinds=ORDINARY):
    try:
        yield
    except kinds as error:
        assert_names(error, *values)
    else:
        raise AssertionError("the bad input was accepted without an error")


def ramp(*shape):
    return np.arange(int(np.prod(shape)), dtype="float32").reshape(shape)


def noise(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape).astype("float32")


def leaf(array):
    return paddle.to_tensor(array, stop_gradient=False)


def same(got, want, rtol=1e-5, atol=1e-6):
    got = got.numpy() if isinstance(got, paddle.Tensor) else np.asarray(got)
    assert got.shape == np.shape(want), f"shape {got.shape}, expected {np.shape(want)}"
    np.testing.assert_allclose(got, want, rtol=rtol, atol=atol)


def export(layer, prefix, shape):
    layer.eval()
    paddle.jit.save(layer, prefix, input_spec=[paddle.static.InputSpec(shape, "float32")])


def open_predictor(prefix):
    graph = prefix + (".json" if os.path.exists(prefix + ".json") else ".pdmodel")
    return paddle.inference.create_predictor(paddle.inference.Config(graph, prefix + ".pdiparams"))


def predict(predictor, array):
    predictor.get_input_handle(predictor.get_input_names()[0]).copy_from_cpu(array)
    predictor.run()
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def resident_mib():
    with open("/proc/self/statm") as f:
        return int(f.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (16 << 30, resource.getrlimit(resource.RLIMIT_AS)[1]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    runpy.run_path(sys.argv[1])[sys.argv[2]].body()
