"""Writers of the slot format: a line holds a sample, as each slot's count and then its values."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from paddle._errors import invalid_argument

__all__ = ["MultiSlotDataGenerator", "MultiSlotStringDataGenerator"]

Sample = Sequence[tuple[str, Sequence[Any]]]


class MultiSlotStringDataGenerator:
    """Subclass it, define `generate_sample`, and run it as a dataset's `pipe_command`.

    Examples:
        >>> class Words(paddle.distributed.fleet.MultiSlotStringDataGenerator):
        ...     def generate_sample(self, line):
        ...         return lambda: [[("words", ["7", "9"]), ("label", ["1"])]]
        >>> Words().run_from_memory()
        2 7 9 1 1
    """

    batch_size_ = 32

    def set_batch(self, batch_size: int) -> None:
        """Set how many samples `generate_batch` gets."""
        self.batch_size_ = batch_size

    def generate_sample(self, line: str | None) -> Callable[[], Iterable[Sample | None]]:
        """A function that yields a line's samples, each a list of names and values."""
        raise NotImplementedError(f"{type(self).__name__} must define generate_sample.")

    def generate_batch(self, samples: list[Sample]) -> Callable[[], Iterable[Sample]]:
        """A function that yields these samples, for a subclass to change them together."""
        return lambda: samples

    def _text(self, value: Any) -> str:
        if len(str(value).split()) != 1:
            raise invalid_argument(f"a slot's value must be one word, but is {value!r}.")
        return str(value)

    def _write(self, lines: Iterable[str | None]) -> None:
        samples = (s for line in lines for s in self.generate_sample(line)() if s is not None)
        while batch := list(itertools.islice(samples, self.batch_size_)):
            for sample in self.generate_batch(batch)():
                print(*(self._text(x) for _, values in sample for x in (len(values), *values)))

    def run_from_memory(self) -> None:
        """Print the samples of `generate_sample(None)`."""
        self._write([None])

    def run_from_stdin(self) -> None:
        """Print the samples of each line of the standard input."""
        self._write(sys.stdin)


class MultiSlotDataGenerator(MultiSlotStringDataGenerator):
    """The same, for values that are numbers.

    Examples:
        >>> class Ids(paddle.distributed.fleet.MultiSlotDataGenerator):
        ...     def generate_sample(self, line):
        ...         return lambda: [[("ids", [7, 9])]]
        >>> Ids().run_from_memory()
        2 7 9
    """

    def _text(self, value: Any) -> str:
        if not isinstance(value, int | float):
            raise invalid_argument(f"a slot's value must be an int or a float, but is {value!r}.")
        return str(value)
