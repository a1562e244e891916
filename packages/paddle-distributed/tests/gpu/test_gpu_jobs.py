"""Jobs whose tensors are on GPUs. The scripts in `jobs` hold the assertions on values."""

import pytest

import paddle
from paddle.distributed import ReduceOp
from paddle.distributed.communication import nccl

pytestmark = pytest.mark.gpu


@pytest.fixture
def with_nccl():
    if not nccl.is_available():
        pytest.skip("there is no NCCL")


@pytest.fixture
def two_gpus(with_nccl):
    if paddle.device.cuda.device_count() < 2:
        pytest.skip("there is one GPU")


def test_the_calls_of_nccl(with_nccl):
    gpus = nccl.Communicator("gpu:0", 1, 0, nccl.new_id())
    x, y = paddle.arange(3.0, device="gpu:0"), paddle.zeros([3], device="gpu:0")
    gpus.reduce(x, ReduceOp.SUM, None)
    gpus.reduce(x, ReduceOp.AVG, 0)
    gpus.broadcast(x, 0)
    gpus.exchange({0: x}, {0: y})
    assert y.tolist() == [0, 1, 2] and int(paddle.version.nccl()) > 20000
    with pytest.raises(RuntimeError, match="ncclBroadcast has failed"):
        gpus.broadcast(x, 1)


def test_one_rank(launch, with_nccl):
    launch("--gpus 0", "gpu_collectives.py", "NCCL")


def test_two_ranks_take_the_given_gpus(launch, two_gpus):
    assert "rank 0 has gpu:1" in launch("--gpus 1,0", "gpu_collectives.py", "NCCL")


def test_ranks_that_share_a_gpu_go_through_the_host(launch, with_nccl):
    assert "share a GPU" in launch("--gpus 0,0", "gpu_collectives.py", "MPI")


def test_gloo_goes_through_the_host(launch):
    launch("--nproc_per_node 2", "gpu_collectives.py", "MPI", PADDLE_DISTRI_BACKEND="gloo")


@pytest.mark.parametrize("ways", ["data batch_norm", "tensor pipeline", "sharded", "auto"])
def test_parallel_training_gives_the_serial_losses(launch, ways):
    launch("--nproc_per_node 2", "training.py", *ways.split(), JOB_DEVICE="gpu")
