import errno
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
import traceback

import numpy as np
import pytest

import paddle
from paddle.io import DataLoader, Dataset, IterableDataset, get_worker_info

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers must be forked")
any_workers = pytest.mark.parametrize("num_workers", [0, 2])


class Made(Dataset):
    def __init__(self, make, size=6):
        self.make, self.size = make, size

    def __getitem__(self, index):
        return self.make(index)

    def __len__(self):
        return self.size


class Shards(IterableDataset):
    def __iter__(self):
        info = get_worker_info()
        return iter(range(7) if info is None else [range(5), range(5, 7)][info.id])


def values(loader):
    return [batch.tolist() for batch in loader]


def failing(error):
    def make(index):
        if index == 3:
            raise error
        return index

    return Made(make)


@pytest.fixture(autouse=True)
def nothing_is_left_behind():
    descriptors = len(os.listdir("/proc/self/fd"))
    yield
    assert not multiprocessing.active_children()
    assert len(os.listdir("/proc/self/fd")) <= descriptors


@any_workers
def test_fields_are_stacked_and_keep_their_structure(num_workers):
    def make(i):
        return np.full(2, i, "uint8"), {"n": i, "x": [0.5, "a"]}, paddle.full([], i, "bfloat16")

    image, extras, half = next(iter(DataLoader(Made(make), batch_size=2, num_workers=num_workers)))
    assert (image.dtype, image.tolist()) == (paddle.uint8, [[0, 0], [1, 1]])
    assert (extras["n"].dtype, extras["x"][0].dtype) == (paddle.int64, paddle.float64)
    assert extras["x"][1] == ["a", "a"]
    assert (half.dtype, half.astype("float32").tolist()) == (paddle.bfloat16, [0, 1])


@any_workers
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"batch_size": 4}, [[0, 1, 2, 3], [4, 5]]),
        ({"batch_size": 4, "drop_last": True}, [[0, 1, 2, 3]]),
        ({"batch_size": None}, [0, 1, 2, 3, 4, 5]),
        ({"batch_size": 2, "sampler": [5, 1, 3]}, [[5, 1], [3]]),
        ({"batch_sampler": [[2], [0, 4]], "places": "cpu"}, [[2], [0, 4]]),
        ({"batch_size": 3, "collate_fn": lambda rows: np.array(sum(rows))}, [3, 12]),
    ],
)
def test_batching_options(num_workers, options, expected):
    loader = DataLoader(Made(np.array), num_workers=num_workers, **options)
    assert values(loader) == values(loader()) == expected
    assert len(loader) == len(expected)


def test_streams_are_read_in_turn_until_all_have_ended():
    assert values(DataLoader(Shards(), batch_size=3)) == [[0, 1, 2], [3, 4, 5], [6]]
    loader = DataLoader(Shards(), batch_size=2, num_workers=2)
    assert values(list(loader)) == [[0, 1], [5, 6], [2, 3], [4]]
    loader = DataLoader(Shards(), batch_size=3, num_workers=2, drop_last=True)
    assert values(loader) == [[0, 1, 2]]


@any_workers
def test_batches_do_not_alias_the_dataset_or_each_other(num_workers):
    row = np.zeros(5000)
    loader = DataLoader(Made(lambda i: (row, row)), batch_size=None, num_workers=num_workers)
    for first, second in loader:
        first.add_(paddle.ones_like(first))
        assert not second.numpy().any()


def out_of_space(*args):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("broken", [None, "pwrite", "memfd_create"])
def test_large_batches_arrive_whole_even_without_shared_memory(monkeypatch, broken):
    if broken:
        # Some builds of Python have no `memfd_create`.
        monkeypatch.setattr(os, broken, out_of_space, raising=False)
    dataset = Made(lambda i: (np.arange(60_000.0).reshape(200, 300).T + i, np.full(9000, i)), 12)
    batches = list(DataLoader(dataset, batch_size=None, num_workers=2))
    for index, batch in enumerate(batches):
        for field, expected in zip(batch, dataset[index], strict=True):
            np.testing.assert_array_equal(field.numpy(), expected)
    assert len(batches) == 12


def test_huge_requests_and_replies_do_not_deadlock():
    loader = DataLoader(range(400_000), batch_size=100_000, num_workers=1, use_shared_memory=False)
    assert [batch[0].item() for batch in loader] == [0, 100_000, 200_000, 300_000]


@pytest.mark.parametrize("persistent", [False, True])
def test_augmentation_differs_between_workers_and_epochs_but_repeats_with_the_seed(persistent):
    def draws():
        np.random.seed(0)
        dataset = Made(
            lambda i: np.array([np.random.rand(), random.random(), paddle.rand([]).item()])
        )
        loader = DataLoader(dataset, num_workers=2, persistent_workers=persistent)
        return np.ravel([values(loader), values(loader)]).tolist()

    first = draws()
    assert len(set(first)) == 36
    assert draws() == first


def test_persistent_workers_survive_an_epoch_that_is_left_early():
    started = []
    dataset = Made(lambda i: np.array([i, os.getpid(), len(started)]))
    loader = DataLoader(
        dataset, num_workers=2, persistent_workers=True, worker_init_fn=started.append
    )
    first = values(loader)
    next(iter(loader))
    assert values(loader) == first
    assert [row[0][2] for row in first] == [1] * 6
    assert [a.tolist() == b.tolist() for a, b in zip(loader, loader, strict=True)] == [False] * 6


class Picky(Exception):
    def __init__(self, path, *, line):
        super().__init__(f"{path}:{line}")


@any_workers
@pytest.mark.parametrize(
    "error", [FileNotFoundError(2, "missing", "cat_0007.jpg"), Picky("cat_0007.jpg", line=1)]
)
def test_an_exception_keeps_its_type_and_traceback(num_workers, error):
    seen = []
    with pytest.raises(type(error), match=r"cat_0007\.jpg") as caught:
        seen.extend(batch.item() for batch in DataLoader(failing(error), num_workers=num_workers))
    assert seen == [0, 1, 2]
    assert "in make" in "".join(traceback.format_exception(caught.value))


@any_workers
def test_a_stray_stop_iteration_does_not_cut_the_epoch_short(num_workers):
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(DataLoader(failing(StopIteration()), num_workers=num_workers))


def test_a_failed_epoch_does_not_pass_for_a_finished_one():
    batches = iter(DataLoader(Made(int), num_workers=1, worker_init_fn=lambda worker: 1 / worker))
    with pytest.raises(ZeroDivisionError):
        next(batches)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        next(batches)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda i: os.kill(os.getpid(), signal.SIGKILL), "worker . .* killed by signal 9"),
        (lambda i: os._exit(7), "worker . .* status 7"),
    ],
)
def test_a_dead_worker_is_reported_as_such(make, message):
    with pytest.raises(RuntimeError, match=message):
        list(DataLoader(Made(make), num_workers=2))


def test_timeout():
    with pytest.raises(RuntimeError, match=r"timed out after 0\.1 s"):
        list(DataLoader(Made(lambda i: time.sleep(600)), num_workers=1, timeout=0.1))


@any_workers
def test_ctrl_c_interrupts_a_wait_for_data(num_workers):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    batches = iter(DataLoader(Made(lambda i: time.sleep(600)), num_workers=num_workers))
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            next(batches)
    finally:
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("method", "ending"),
    [("fork", "pass"), ("fork", "os.kill(os.getpid(), 9)"), ("spawn", "pass")],
)
def test_workers_end_with_the_program(method, ending):
    program = f"""
import multiprocessing, os, numpy, paddle
multiprocessing.set_start_method({method!r})
batches = iter(paddle.io.DataLoader(numpy.ones((9, 5000)), num_workers=2))
print(next(batches).sum().item(), flush=True)
{ending}"""
    # The workers share these pipes, so the call returns only when all of them are gone.
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
    )
    assert (done.stdout, done.stderr) == ("5000.0\n", "")


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (
            lambda i: {"image": np.ones(i + 1)},
            ValueError,
            r"\['image'\] has shapes \[1\] and \[2\]",
        ),
        (lambda i: (paddle.ones([i + 1]),), ValueError, r"sample\[0\] has shapes"),
        (lambda i: [1] * (i + 1), RuntimeError, r"lengths \[1, 2\]"),
        (lambda i: (1, None), TypeError, r"sample\[1\] is a NoneType"),
        (lambda i: {i: 1}, KeyError, "only some"),
    ],
)
def test_samples_that_cannot_be_batched_are_described(make, kind, message):
    with pytest.raises(kind, match=message):
        list(DataLoader(Made(make), batch_size=2))


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 0},
        {"num_workers": -1},
        {"timeout": -1},
        {"prefetch_factor": 0},
        {"batch_sampler": [[0]], "batch_size": 2},
        {"sampler": [0], "shuffle": True},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(AssertionError, match=next(iter(options))):
        DataLoader([1], **options)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_large_samples_are_stacked_like_small_ones(dtype):
    images = list(np.random.default_rng(0).random((3, 200, 200), "float32"))
    images[1] = images[1].T.astype(dtype)
    ((batch, labels),) = DataLoader([(x, i) for i, x in enumerate(images)], batch_size=3)
    np.testing.assert_array_equal(batch.numpy(), np.array(images), strict=True)
    assert labels.tolist() == [0, 1, 2]


def test_large_samples_of_two_shapes_are_named():
    with pytest.raises(ValueError, match=r"shapes \[200, 200\] and \[200\]"):
        list(DataLoader([(np.ones((200, 200)),), (np.ones(200),)], batch_size=2))
