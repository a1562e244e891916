import json
import re

import pytest

import paddle
from paddle import profiler
from paddle.amp import debugging
from paddle.autograd import PyLayer, gradcheck


def recorded(**options):
    weight = paddle.ones([64, 32]).requires_grad_()
    with profiler.Profiler(on_trace_ready=lambda _: None, **options) as recorder:
        with profiler.RecordEvent('my "step"'):
            (paddle.ones([16, 64]) @ weight).tanh().sum().backward()
        recorder.step(16)
    return recorder


def test_events_nest():
    events = {(e.kind, e.name): e for e in reversed(recorded().profiler_result.events)}
    chain = [
        events["ProfileStep", "ProfileStep#0"],
        events["PythonUserDefined", 'my "step"'],
        events["Backward", "backward"],
        events["Operator", "matmul_grad"],
    ]
    assert [e.start for e in chain] == sorted(e.start for e in chain)
    assert [e.end for e in chain] == sorted((e.end for e in chain), reverse=True)


def test_shapes_flops_and_memory():
    events = recorded(with_flops=True, profile_memory=True).profiler_result.events
    operator, kernel = [event for event in events if event.name == "matmul"][:2]
    assert (kernel.shapes, kernel.flops()) == ([[16, 64], [64, 32], [16, 32]], 2 * 16 * 64 * 32)
    assert operator.allocated_after - operator.allocated_before == 16 * 32 * 4


@pytest.mark.parametrize("format", ["json", "pb"])
def test_a_trace_reads_back(format, tmp_path):
    recorder = recorded(record_shapes=True, profile_memory=True)
    recorder.export(path := tmp_path / "trace", format)
    assert profiler.load_profiler_result(path).events == recorder.profiler_result.events
    if format == "json":
        assert {row["ph"] for row in json.loads(path.read_text())["traceEvents"]} == {"X", "C"}
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(ValueError, match="is not a trace"):
        profiler.load_profiler_result(path)


def test_the_summary(capsys):
    recorder = recorded(profile_memory=True)
    recorder.summary(time_unit="us")
    text = capsys.readouterr().out
    assert re.search(r"^tanh +1 .*\n  map +1 ", text, re.MULTILINE)
    assert all(f"{title} Summary" in text for title in ("Model", "Kernel", "Memory", "UserDefined"))
    assert re.fullmatch(r" batch_cost: [\d.]+ s ips: [\d.]+ rows/s", recorder.step_info("rows"))


def test_each_cycle_is_handed_over():
    found = []

    def collect(recorder):
        found.append([e.name for e in recorder.profiler_result.events if e.kind == "ProfileStep"])

    scheduler = profiler.make_scheduler(closed=1, ready=1, record=2, repeat=2, skip_first=1)
    with profiler.Profiler(scheduler=scheduler, on_trace_ready=collect) as recorder:
        for _ in range(12):
            recorder.step()
    assert found == [["ProfileStep#3", "ProfileStep#4"], ["ProfileStep#7", "ProfileStep#8"]]


def test_only_one_records():
    with profiler.Profiler(on_trace_ready=id), pytest.raises(RuntimeError, match="another"):
        profiler.Profiler().start()
    assert not profiler.utils.in_profiler_mode()


def test_the_checker_names_the_operator_and_sees_gradients():
    x = paddle.zeros([1]).requires_grad_()
    paddle.set_flags({"FLAGS_check_nan_inf": True})
    try:
        with pytest.raises(RuntimeError, match=r"(?s)op=divide.*1 / x"):
            1 / x
        with pytest.raises(RuntimeError, match="op=multiply, tensor=grad 0"):
            (x * 2).sqrt().backward()
    finally:
        paddle.set_flags({"FLAGS_check_nan_inf": False})
    assert (1 / x).isinf()


def test_a_checked_layer_names_its_input():
    forward = debugging.check_layer_numerics(lambda self, x: x)
    with pytest.raises(RuntimeError, match="tensor=input 0"):
        forward(object(), paddle.full([1], float("nan")))


class Wrong(PyLayer):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, grad):
        return grad * paddle.to_tensor([[2.0, 2.0], [3.0, 2.0]], "float64")


def test_gradcheck_names_the_input_and_the_element():
    with pytest.raises(AssertionError, match=r"gradient for input 1 at \[1, 0\]"):
        gradcheck(lambda x, y: x + Wrong.apply(y), [paddle.ones([1]), paddle.ones([2, 2])])
