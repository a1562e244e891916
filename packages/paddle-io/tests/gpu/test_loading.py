"""Batches arrive on the GPU, and samples are made on the CPU."""

import pytest

import paddle
from paddle.io import DataLoader

pytestmark = pytest.mark.gpu


class Samples(paddle.io.Dataset):
    def __init__(self, faulty=None):
        self.faulty = faulty

    def __len__(self):
        return 12

    def __getitem__(self, index):
        if index == self.faulty:
            raise LookupError("a bad sample")
        x = paddle.full([2], index)
        return {"x": x, "index": index, "made on": str(x.place)}


@pytest.fixture(autouse=True)
def _on_the_gpu():
    with paddle.device.device_guard("gpu"):
        yield


@pytest.mark.parametrize("staged", [True, False])
@pytest.mark.parametrize("workers", [0, 2])
def test_batches_arrive_in_order(workers, staged):
    loader = DataLoader(Samples(), batch_size=2, num_workers=workers, use_buffer_reader=staged)
    batches = list(loader)
    assert [batch["index"].tolist() for batch in batches] == [[i, i + 1] for i in range(0, 12, 2)]
    for batch in batches:
        assert batch["x"].is_cuda and batch["index"].is_cuda
        assert batch["x"][:, 0].tolist() == batch["index"].tolist()
        assert batch["made on"] == ["Place(cpu)"] * 2


@pytest.mark.parametrize("make", [paddle.CPUPlace, paddle.CUDAPinnedPlace])
def test_places_come_before_the_current_device(make):
    assert next(iter(DataLoader(Samples(), places=make())))["x"].place == make()
    with paddle.device.device_guard("cpu"):
        assert next(iter(DataLoader(Samples(), places=paddle.CUDAPlace(0))))["x"].is_cuda


def test_an_error_waits_for_the_batches_before_it():
    batches, seen = iter(DataLoader(Samples(faulty=3), num_workers=2)), []
    for handle in batches._pool._handles:  # So that there is something to read ahead.
        handle.connection.poll(60)
    with pytest.raises(LookupError, match="a bad sample"):
        for batch in batches:
            seen.append(batch["index"].item())
    assert seen == [0, 1, 2]


def test_tensors_on_the_gpu_need_no_workers_and_cannot_have_any():
    data = paddle.io.TensorDataset([paddle.arange(4)])
    assert [x.tolist() for (x,) in DataLoader(data, batch_size=2)] == [[0, 1], [2, 3]]
    with pytest.raises(RuntimeError, match="fork"):
        list(DataLoader(data, batch_size=2, num_workers=1, timeout=60))
