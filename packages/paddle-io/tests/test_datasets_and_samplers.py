import numpy as np
import pytest

import paddle
from paddle import io


class Stream(io.IterableDataset):
    def __iter__(self):
        return iter(range(3))


def seeded(sampler):
    np.random.seed(3)
    paddle.seed(3)
    return list(sampler)


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        (io.RandomSampler(range(8)), [5, 7, 4, 6, 3, 1, 0, 2]),
        (io.RandomSampler(range(8), True, 5), [2, 0, 1, 3, 0]),
        (io.RandomSampler(range(8), False, 5), [5, 7, 4, 6, 3]),
        (io.RandomSampler(range(2), generator=[3, 2, 1]), [3, 2]),
        (io.SubsetRandomSampler(range(10, 18)), [11, 14, 17, 13, 16, 10, 12, 15]),
        (io.WeightedRandomSampler([1, 2, 3, 4], 6), [2, 3, 1, 2, 3, 3]),
        (io.WeightedRandomSampler(np.array([1, 2, 3, 4]), 3, False), [2, 3, 1]),
        (io.WeightedRandomSampler([[0, 1], [1, 0]], 2), [1, 1, 0, 0]),
        (io.BatchSampler(sampler=[4, 2, 0], batch_size=2, drop_last=True), [[4, 2]]),
        (io.DistributedBatchSampler(range(11), 2, 3, 2), [[4, 5], [10, 0]]),
        (io.DistributedBatchSampler(range(11), 4, 2, 1), [[4, 5, 6, 7], [10, 0]]),
        (io.DistributedBatchSampler(range(11), 4, 2, 1, drop_last=True), [[4, 5, 6, 7]]),
        (io.DistributedBatchSampler(range(11), 2, 16, 15), [[4]]),
        (io.DistributedBatchSampler([], 2), []),
    ],
)
def test_a_seeded_sampler_gives_paddles_order(sampler, expected):
    assert seeded(sampler) == expected
    assert len(sampler) == len(expected)


def test_distributed_shuffle_changes_with_the_epoch():
    sampler = io.DistributedBatchSampler(range(11), 2, 3, 1, shuffle=True)
    assert [list(sampler), list(sampler)] == [[[4, 10], [9, 3]], [[4, 10], [0, 9]]]


def test_distributed_sampler_reads_its_rank_from_the_launcher(monkeypatch):
    monkeypatch.setenv("PADDLE_TRAINERS_NUM", "2")
    monkeypatch.setenv("PADDLE_TRAINER_ID", "1")
    assert list(io.DistributedBatchSampler(range(4), 1)) == [[1], [3]]


def test_random_split_follows_the_seed():
    paddle.seed(3)
    parts = io.random_split(range(8), [0.3, 0.3, 0.4])
    assert [part.indices for part in parts] == [[1, 4, 7], [3, 6], [0, 2, 5]]
    parts = io.random_split(range(8), [3, 5], np.random.default_rng(0))
    assert [*parts[0], *parts[1]] == np.random.default_rng(0).permutation(8).tolist()


def test_concat_dataset_skips_empty_parts_and_counts_from_the_end():
    joined = io.ConcatDataset([[], [1], [], [2, 3]])
    assert list(joined) == [1, 2, 3]
    assert joined[-3] == 1


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: io.TensorDataset([paddle.ones([3]), paddle.ones([2])]), AssertionError, "3, 2"),
        (lambda: io.ComposeDataset([[1], [1, 2]]), AssertionError, "1, 2"),
        (lambda: io.ConcatDataset([Stream()]), AssertionError, "Stream"),
        (lambda: io.ConcatDataset([[1]])[-2], ValueError, "-2"),
        (lambda: io.ChainDataset([[1]]), AssertionError, "list"),
        (lambda: len(Stream()), RuntimeError, "no length"),
        (lambda: len(io.Dataset()), NotImplementedError, "__len__"),
        (lambda: io.random_split(range(8), [3, 3]), ValueError, "8 samples"),
        (lambda: io.random_split(range(8), [9, -1]), ValueError, "-1"),
        (lambda: io.RandomSampler(range(8), num_samples=12), ValueError, "12"),
        (lambda: list(io.WeightedRandomSampler([1, -1], 2)), AssertionError, "-1"),
        (lambda: list(io.WeightedRandomSampler([1, 0], 2, False)), AssertionError, "positive"),
        (lambda: io.BatchSampler(), AssertionError, "dataset and sampler"),
        (lambda: io.DistributedBatchSampler([1], 1, 3, 3), AssertionError, "rank"),
        (lambda: paddle.batch(list, 0), ValueError, "batch_size"),
    ],
)
def test_misuse_is_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
