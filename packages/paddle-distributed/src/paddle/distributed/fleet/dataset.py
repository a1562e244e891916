"""Datasets of files in the slot format, for `Executor.train_from_dataset`."""

from __future__ import annotations

import itertools
import random
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np

from paddle._errors import invalid_argument, precondition_not_met, require

if TYPE_CHECKING:
    from paddle._typing import Array

__all__ = ["InMemoryDataset", "QueueDataset"]

Sample = list["Array"]

_HINTS = {
    "thread_num",
    "input_type",
    "queue_num",
    "fleet_send_batch_size",
    "fleet_send_sleep_seconds",
}
_HINTS |= {"fea_eval", "candidate_size"}


class QueueDataset:
    """Reads its files while it is iterated.

    Examples:
        >>> dataset = paddle.distributed.QueueDataset()
        >>> dataset.init(batch_size=32, pipe_command="cat")
    """

    def __init__(self) -> None:
        self.filelist: list[str] = []
        self._settings: dict[str, Any] = {"batch_size": 1, "use_var": [], "pipe_command": "cat"}

    def init(self, **kwargs: Any) -> None:
        """Change settings.

        Args:
            **kwargs: `batch_size`; `use_var`, the input that each slot feeds; `pipe_command`, a
                shell command that turns a file into the slot format; and hints on threads.
        """
        if unknown := [k for k, v in kwargs.items() if v and k not in {*self._settings, *_HINTS}]:
            raise invalid_argument(f"a dataset has no setting {', '.join(unknown)}.")
        require(kwargs.get("batch_size", 1) > 0, "batch_size must be positive.")
        self._settings |= kwargs

    def set_filelist(self, filelist: Sequence[str]) -> None:
        """Set the local files that this process reads."""
        self.filelist = list(filelist)

    def _parse(self, line: bytes) -> Sample:
        words, sample = iter(line.split()), []
        for variable in self._settings["use_var"]:
            count, is_id = int(next(words, b"-1")), variable.dtype.is_integer
            values = [
                (int if is_id else float)(word) for word in itertools.islice(words, max(count, 0))
            ]
            if len(values) != count:
                raise ValueError(f"the slot {variable.name} is cut short")
            if is_id:  # Hashed ids use all 64 bits.
                values = [(value + 2**63) % 2**64 - 2**63 for value in values]
            sample.append(np.array(values, variable.dtype.label))
        if next(words, None):
            raise ValueError("it has more slots than use_var")
        return sample

    def _read(self) -> Iterator[Sample]:
        command = self._settings["pipe_command"]
        for path in self.filelist:
            with (
                open(path, "rb") as file,
                subprocess.Popen(command, shell=True, stdin=file, stdout=subprocess.PIPE) as pipe,
            ):
                for number, line in enumerate(pipe.stdout or (), 1):
                    try:
                        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
                            yield self._parse(line)
                    except ValueError as error:
                        raise invalid_argument(f"{path}, sample {number}: {error}.") from None
            if pipe.returncode:
                raise ChildProcessError(f"`{command}` exited with {pipe.returncode} on {path}.")

    def _samples(self) -> Iterable[Sample]:
        return self._read()

    def _batches(self) -> Iterator[list[tuple[Any, Sequence[Array]]]]:
        """Each input, with the values that each sample has for it."""
        samples = iter(self._samples())
        while batch := list(itertools.islice(samples, self._settings["batch_size"])):
            yield list(zip(self._settings["use_var"], zip(*batch, strict=True), strict=True))


class InMemoryDataset(QueueDataset):
    """Reads its files once, so that the samples can be shuffled.

    Examples:
        >>> dataset = paddle.distributed.InMemoryDataset()
        >>> dataset.load_into_memory()
        >>> dataset.get_memory_data_size()
        0
    """

    _memory: list[Sample] | None = None
    _loading: Future[None] | None = None

    def update_settings(self, **kwargs: Any) -> None:
        """`init`."""
        self.init(**kwargs)

    def set_date(self, date: str) -> None:
        """Label the data."""
        self.date = date

    def _samples(self) -> list[Sample]:
        if self._memory is None:
            raise precondition_not_met("call load_into_memory first.")
        return self._memory

    def load_into_memory(self, is_shuffle: bool = False) -> None:
        """Read the files."""
        self._memory = list(self._read())
        if is_shuffle:
            self.local_shuffle()

    def preload_into_memory(self, thread_num: int | None = None) -> None:
        """Start reading the files, in one thread."""
        self._loading = (pool := ThreadPoolExecutor(1)).submit(self.load_into_memory)
        pool.shutdown(wait=False)

    def wait_preload_done(self) -> None:
        """Wait for that."""
        if self._loading:
            self._loading.result()

    def release_memory(self) -> None:
        """Forget the samples."""
        self._memory = None

    def local_shuffle(self) -> None:
        """Shuffle this process's samples."""
        random.shuffle(self._samples())

    def global_shuffle(self, fleet: Any = None, thread_num: int = 12) -> None:
        """Shuffle, and with `fleet` deal the samples of all workers out evenly among them."""
        self.local_shuffle()
        if fleet is not None:
            pooled = list(itertools.chain(*fleet.util.all_gather(self._samples())))
            self._memory = pooled[fleet.worker_index() :: fleet.worker_num()]
            self.local_shuffle()

    def slots_shuffle(self, slots: Sequence[str]) -> None:
        """Shuffle the values of some slots among the samples, as to judge how much they matter."""
        names = [variable.name for variable in self._settings["use_var"]]
        require(set(slots) <= set(names), f"the slots are {names}, not {slots}.")
        for slot in map(names.index, slots):
            values = random.sample(
                [sample[slot] for sample in self._samples()], len(self._samples())
            )
            for sample, value in zip(self._samples(), values, strict=True):
                sample[slot] = value

    def get_memory_data_size(self, fleet: Any = None) -> int:
        """The number of samples here, or with `fleet` on all workers."""
        count = len(self._memory or ())
        return count if fleet is None else int(fleet.util.all_reduce(count))

    get_shuffle_data_size = get_memory_data_size
