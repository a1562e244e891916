"""Bad values, full memory, crossed streams and damaged caches."""

import os
import subprocess
import sys

import numpy as np
import pytest

import paddle
from paddle import _C

pytestmark = pytest.mark.gpu


def on_gpu(values):
    return paddle.to_tensor(values, place="gpu")


class TestBadValues:
    @pytest.mark.parametrize(
        ("call", "kind", "message"),
        [
            (
                lambda x: x[on_gpu([0, 9])],
                IndexError,
                "getitem .* index 9 is out of range for axis 0",
            ),
            (lambda x: _C.embedding(x, on_gpu([-1]), None), ValueError, r"id -1 .* in \[0, 3\)"),
            (lambda x: _C.softmax_cross_entropy(x, on_gpu([0, 5, 1]), -100), IndexError, "label 5"),
            (lambda x: x.astype("int64") // on_gpu([1, 0]), ValueError, "division by zero"),
            (lambda x: _C.check_within(x / 2, 1, 2, "p"), ValueError, "from 1 to 2, but holds 0.5"),
        ],
    )
    def test_the_next_wait_raises_once(self, call, kind, message):
        x = paddle.ones([3, 2], device="gpu")
        call(x)
        with pytest.raises(kind, match=message):
            paddle.device.synchronize("gpu")
        assert (x + 1).sum().item() == 12

    def test_reading_raises_too(self):
        picked = on_gpu([1.0])[on_gpu([4])]
        with pytest.raises(IndexError, match="index 4"):
            picked.numpy()

    def test_a_write_with_a_bad_index_changes_nothing(self):
        x = on_gpu([1.0, 2.0])
        x[on_gpu([0, 2])] = 7.0
        with pytest.raises(IndexError, match="index 2"):
            paddle.device.synchronize("gpu")
        assert x.tolist() == [1.0, 2.0]


class TestMemory:
    def test_too_much_gives_the_sizes(self):
        with pytest.raises(
            MemoryError, match=r"gpu:0: cannot allocate 4398046511104 bytes .* free"
        ):
            paddle.empty([2**40], "float32", device="gpu")
        assert on_gpu([1.0]).exp().item() == pytest.approx(np.e)

    def test_the_cache_is_freed_before_giving_up(self):
        paddle.device.cuda.empty_cache()
        free = _C.cuda_memory_info("gpu")[0]
        for share in (0.55, 0.65):
            assert paddle.empty([int(share * free)], "uint8", device="gpu").size == int(
                share * free
            )
        paddle.device.cuda.empty_cache()

    def test_a_small_block_falls_back_on_the_gaps_between_large_ones(self, calls):
        program = """
import paddle
paddle.set_device("gpu")
paddle.empty([paddle.device.cuda.get_device_properties().total_memory - (16 << 20)], "uint8")
large, small = paddle.empty([2 << 20], "uint8"), paddle.ones([4])
assert small.sum().item() == 4
"""
        subprocess.run([sys.executable, "-c", program], check=True)

    def test_memory_that_another_stream_reads_is_not_reused_early(self):
        side, x = paddle.device.Stream("gpu"), paddle.full([1000], 1.0, device="gpu")
        side.wait_stream(paddle.device.current_stream("gpu"))
        with paddle.device.stream_guard(side):
            doubled = x * 2
        address = _C.cuda_address(x)
        del x
        successor = paddle.full([1000], 5.0, device="gpu")
        assert _C.cuda_address(successor) == address and successor.max().item() == 5
        side.synchronize()
        assert doubled.max().item() == 2


class TestTransfers:
    @pytest.mark.parametrize("view", [lambda x: x, lambda x: x.T, lambda x: x[::-1, 1::2]])
    @pytest.mark.parametrize(("here", "there"), [("cpu", "gpu"), ("gpu", "cpu"), ("gpu", "gpu:1")])
    def test_views_on_both_sides(self, here, there, view):
        if there == "gpu:1" and paddle.device.cuda.device_count() < 2:
            pytest.skip("needs two GPUs")
        values = np.arange(24.0).reshape(4, 6)
        target, expected = paddle.zeros([4, 6], "int32", device=there), np.zeros((4, 6))
        _C.set_value(view(target), view(paddle.to_tensor(values, place=here)))
        view(expected)[...] = view(values)
        np.testing.assert_array_equal(target.numpy(), expected)

    def test_host_operands_follow_the_others(self):
        host = paddle.to_tensor([[1.0, 2.0]], place="cpu", stop_gradient=False)
        product = (host + on_gpu([1.0, 1.0])) @ on_gpu([[3.0], [4.0]])
        product.backward()
        assert product.place.is_gpu_place() and product.item() == 18
        assert host.grad.place.is_cpu_place() and host.grad.tolist() == [[3.0, 4.0]]

    def test_what_goes_through_the_host_is_counted(self):
        before = _C.cuda_host_kernels().get("cholesky", 0)
        factor = paddle.linalg.cholesky(on_gpu([[4.0]]))
        assert factor.place.is_gpu_place() and factor.item() == 2
        assert _C.cuda_host_kernels()["cholesky"] == before + 1


def run_with_cache(folder):
    program = "import paddle; print(paddle.full([2], 3.0, device='gpu').tolist())"
    environment = os.environ | {"PADDLE_CUDA_CACHE": str(folder)}
    assert (
        subprocess.check_output([sys.executable, "-c", program], env=environment) == b"[3.0, 3.0]\n"
    )


def test_a_damaged_kernel_on_disk_is_compiled_again(tmp_path):
    run_with_cache(tmp_path)
    (file,) = tmp_path.iterdir()
    whole, inode = file.read_bytes(), file.stat().st_ino
    run_with_cache(tmp_path)
    assert file.stat().st_ino == inode
    file.write_bytes(whole[:-200])
    run_with_cache(tmp_path)
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    run_with_cache(tmp_path / "file" / "folder")
