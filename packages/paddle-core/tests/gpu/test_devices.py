"""Choosing a GPU, and moving tensors to it and back."""

import copy
import io
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest

import paddle
from paddle.device import cuda, device_guard

pytestmark = pytest.mark.gpu

CREATORS = [
    lambda **where: paddle.zeros([2], **where),
    lambda **where: paddle.ones([2], **where),
    lambda **where: paddle.empty([2], **where),
    lambda **where: paddle.full([2], 3, **where),
    lambda **where: paddle.eye(2, **where),
    lambda **where: paddle.arange(3, **where),
    lambda **where: paddle.rand([2], **where),
    lambda **where: paddle.randn([2], **where),
    lambda **where: paddle.randperm(3, **where),
    lambda **where: paddle.as_tensor([1], **where),
]


@pytest.fixture(autouse=True)
def _from_the_cpu():
    with device_guard("cpu"):
        yield


def needs_two_gpus():
    if cuda.device_count() < 2:
        pytest.skip("there is one GPU")


class TestSelection:
    @pytest.mark.parametrize("name", ["gpu", "gpu:0", "cuda", "CUDA:0"])
    def test_a_name(self, name):
        place = paddle.set_device(name)
        assert isinstance(place, paddle.CUDAPlace) and place == paddle.CUDAPlace(0)
        assert (paddle.get_device(), paddle.get_default_device()) == ("gpu:0", "cuda:0")

    def test_a_gpu_that_is_not_there(self):
        count = cuda.device_count()
        for request in (
            paddle.CUDAPlace,
            cuda.synchronize,
            lambda n: paddle.set_device(f"gpu:{n}"),
        ):
            with pytest.raises(ValueError, match=f"GPU {count} does not exist"):
                request(count)
        with pytest.raises(ValueError, match="expected a GPU"):
            cuda.memory_allocated("cpu")
        with pytest.raises(ValueError, match="cannot be the default"):
            paddle.set_device(paddle.CUDAPinnedPlace())
        assert paddle.get_device() == "cpu"

    def test_a_guard_is_for_one_thread(self):
        seen = []

        def choose():
            with device_guard("gpu"):
                seen.append(paddle.get_device())
                inside.set()
                leave.wait()

        inside, leave = threading.Event(), threading.Event()
        (thread := threading.Thread(target=choose)).start()
        inside.wait(60)
        seen.append(paddle.get_device())
        leave.set()
        thread.join()
        assert seen == ["gpu:0", "cpu"]

    def test_a_bare_name_is_the_current_gpu(self):
        needs_two_gpus()
        paddle.cuda.set_device(1)
        x = paddle.ones([1], device="cpu")
        assert x.cuda().place == x.to("gpu").place == paddle.CUDAPlace(1)
        assert paddle.cuda.current_device() == 1
        assert x.cuda().cuda(0).get_device() == 0

    def test_a_forked_child_is_told_why_it_has_no_gpu(self):
        program = """
import os, paddle
paddle.ones([1]).cuda()
if os.fork():
    raise SystemExit(os.waitstatus_to_exitcode(os.wait()[1]))
assert not paddle.is_compiled_with_cuda() and paddle.ones([2]).sum() == 2
paddle.set_device("gpu")
"""
        done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        assert "is not available" in done.stderr and "fork" in done.stderr.splitlines()[-1]


class TestCreation:
    @pytest.mark.parametrize("create", CREATORS)
    def test_the_default_and_the_argument(self, create):
        assert create().is_cpu and create(device="gpu").is_cuda
        paddle.set_device("gpu")
        assert create().is_cuda and create(device="cpu").is_cpu
        assert create(pin_memory=True).is_pinned()
        assert create(device=paddle.CUDAPinnedPlace()).is_pinned()

    def test_data(self):
        on_host = paddle.ones([1])
        paddle.set_device("gpu")
        made = [
            paddle.to_tensor(1),
            paddle.Tensor(np.ones(1)),
            paddle.Tensor(1),
            paddle.assign([1]),
        ]
        assert all(x.is_cuda for x in [*made, paddle.LongTensor([1]), paddle.randint(2, shape=[1])])
        assert paddle.to_tensor(on_host).is_cpu and paddle.from_numpy(np.ones(1)).is_cpu

    def test_printing(self):
        assert repr(paddle.to_tensor([1.5, 2], place="gpu")) == (
            "Tensor(shape=[2], dtype=float32, place=Place(gpu:0), stop_gradient=True,\n"
            "       [1.50000000, 2.        ])"
        )


class TestTransfers:
    @pytest.mark.parametrize("blocking", [True, False])
    def test_a_round_trip_with_its_gradient(self, blocking):
        x = paddle.arange(6.0).reshape([2, 3]).requires_grad_()
        held = x.T.pin_memory()
        assert isinstance(held.place, paddle.CUDAPinnedPlace) and held.pin_memory() is held
        there = held.cuda(blocking=blocking)
        assert there.is_cuda and there.cuda() is there and there.tolist() == x.T.tolist()
        (there * there).cpu().sum().backward()
        assert x.grad.is_cpu and x.grad.tolist() == (2 * x).tolist()

    def test_to(self):
        x = paddle.ones([1])
        y = x.to("gpu", "float16")
        assert (
            (y.place, y.dtype)
            == (x.to(y).place, x.to(y).dtype)
            == (paddle.CUDAPlace(0), paddle.float16)
        )
        assert y.pin_memory().cpu().place == paddle.CPUPlace() and y.pin_memory().item() == 1

    def test_writes_keep_the_device(self):
        x = paddle.zeros([2], device="gpu")
        x.set_value(np.float32([1, 2]))
        assert x.is_cuda and x.tolist() == [1, 2]
        assert x.copy_(paddle.ones([2])).is_cuda and x.tolist() == [1, 1]
        assert x.copy_(paddle.ones([3])).is_cuda and x.tolist() == [1, 1, 1]
        with pytest.raises(ValueError, match="without a copy"):
            x.__array__(copy=False)

    def test_copies_and_pickles(self):
        x = paddle.to_tensor([1, 2], "bfloat16", "gpu")
        for twin in (copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
            assert (twin.place, twin.dtype, twin.tolist()) == (x.place, x.dtype, [1, 2])

    @pytest.mark.parametrize("safetensors", [False, True])
    def test_a_checkpoint_goes_to_the_current_device(self, safetensors, tmp_path):
        path = tmp_path / "state"
        paddle.save({"w": paddle.eye(2, 3, device="gpu").T}, path, safetensors=safetensors)
        for device in ("cpu", "gpu:0"):
            place = paddle.set_device(device)
            found = paddle.load(path)["w"]
            assert found.place == place and found.tolist() == np.eye(3, 2).tolist()

    def test_a_lone_tensor_keeps_its_name(self):
        paddle.set_device("gpu")
        paddle.save(x := paddle.ones([1]), file := io.BytesIO())
        found = paddle.load(io.BytesIO(file.getvalue()))
        assert found.is_cuda and found.name == x.name


class TestSharing:
    def test_dlpack(self):
        x = paddle.zeros([2], device="gpu")
        assert x.__dlpack_device__() == (2, 0)
        paddle.from_dlpack(x).add_(paddle.ones_like(x))
        paddle.from_dlpack(paddle.to_dlpack(x)).add_(paddle.ones_like(x))
        assert x.tolist() == paddle.from_dlpack(x, device="cpu").tolist() == [2, 2]
        assert paddle.from_dlpack(x.__dlpack__(dl_device=(1, 0))).is_cpu
        assert paddle.from_dlpack(np.ones(1), device="gpu").is_cuda
        with pytest.raises(BufferError, match="needs a copy"):
            paddle.from_dlpack(x, device="cpu", copy=False)

    def test_dlpack_finishes_the_work_for_another_stream(self):
        with cuda.stream_guard(stream := cuda.Stream()):
            (paddle.ones([64]) * 2).__dlpack__(stream=1)
        assert stream.query()

    def test_the_array_interface(self):
        x = paddle.ones([2, 3], device="gpu")
        assert x.T.__cuda_array_interface__ == {
            "shape": (3, 2),
            "typestr": "<f4",
            "data": (x.data_ptr(), False),
            "strides": (4, 12),
            "stream": 1,
            "version": 3,
        }
        assert not hasattr(x.cpu(), "__cuda_array_interface__")


class TestStreams:
    def test_a_guard_and_an_event_order_the_work(self):
        first, side = cuda.current_stream(), cuda.Stream(priority=1)
        x = paddle.ones([4], device="gpu")
        side.wait_stream(first)
        with cuda.stream_guard(side):
            assert paddle.device.current_stream() == side != first
            y = x + paddle.ones([4])
        assert cuda.current_stream() == first and paddle.get_device() == "cpu"
        first.wait_event(side.record_event())
        assert (y * 2).tolist() == [4] * 4
        assert first.cuda_stream == 0 != side.cuda_stream

    def test_events_keep_time(self):
        start, end, on_host = cuda.Event(True), cuda.Event(enable_timing=True), cuda.Event(True)
        start.record()
        end.record()
        assert start.elapsed_time(end) >= 0 and end.query()
        on_host.record(paddle.device.current_stream("cpu"))
        with pytest.raises(RuntimeError, match="of gpu:0 and of cpu"):
            start.elapsed_time(on_host)

    def test_synchronize_covers_the_gpus_in_use(self):
        paddle.ones([64], device="gpu").exp()
        paddle.device.synchronize()
        assert cuda.current_stream().query()


def test_memory_statistics():
    before = cuda.memory_allocated()
    cuda.reset_max_memory_allocated()
    x = paddle.empty([1 << 18], device="gpu")
    assert cuda.memory_reserved() >= cuda.memory_allocated() >= before + (1 << 20)
    del x
    assert cuda.max_memory_allocated() >= before + (1 << 20) > cuda.memory_allocated()
    cuda.synchronize()
    cuda.empty_cache()
    cuda.reset_peak_memory_stats()
    assert cuda.max_memory_allocated() == cuda.memory_allocated()
    assert cuda.max_memory_reserved() == cuda.memory_reserved()
    free, total = cuda.mem_get_info()
    assert 0 < free <= total <= cuda.get_device_properties().total_memory


def test_what_the_installation_reports(capsys):
    major, minor = cuda.get_device_capability("gpu:0")
    assert 10 * major + minor in paddle.version.cuda_archs()
    assert float(paddle.version.cuda()) >= 12 and paddle.version.cudnn().startswith("9.")
    assert paddle.amp.is_float16_supported("gpu")
    assert paddle.amp.is_bfloat16_supported("gpu") == (major >= 8)
    paddle.utils.run_check()
    assert f"gpu:0 ({cuda.get_device_name()})" in capsys.readouterr().out


def test_a_random_state_repeats_the_draws():
    paddle.set_device("gpu")
    for get, put in [
        (paddle.get_cuda_rng_state, paddle.set_cuda_rng_state),
        (paddle.get_rng_state, paddle.set_rng_state),
    ]:
        state, first = get(), paddle.rand([4]).tolist()
        assert len(state) == cuda.device_count() and paddle.rand([4]).tolist() != first
        put(state)
        assert paddle.rand([4]).tolist() == first


def test_a_flag_reaches_the_back_end(capfd):
    x = paddle.eye(2, device="gpu")
    paddle.set_flags({"FLAGS_log_host_kernels": True})
    try:
        assert paddle.linalg.cholesky(x).is_cuda
    finally:
        paddle.set_flags({"FLAGS_log_host_kernels": False})
    assert "cholesky" in capfd.readouterr().err


def test_auto_cast():
    x = paddle.ones([2, 2], device="gpu")
    with paddle.amp.auto_cast():
        product = x @ x
        assert (product.dtype, product.sum().dtype) == (paddle.float16, paddle.float32)
    assert product.is_cuda and product.tolist() == [[2, 2], [2, 2]]


def test_fft_and_sparse_results_stay_on_the_gpu():
    x = paddle.to_tensor([1.0, 0, 2, 0], place="gpu", stop_gradient=False)
    spectrum = paddle.fft.rfft(x)
    assert spectrum.is_cuda and spectrum.tolist() == [3, -1, 3]
    spectrum.real().sum().backward()
    assert x.grad.is_cuda and x.grad.tolist() == [3, 0, 1, 0]
    matrix = paddle.sparse.sparse_coo_tensor([[0, 1], [1, 0]], x.detach()[::2])
    product = paddle.sparse.matmul(matrix, paddle.eye(2, device="gpu"))
    assert matrix.indices().is_cuda and product.is_cuda and product.tolist() == [[0, 1], [2, 0]]
