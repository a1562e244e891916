"""Finding and reading the files of the published data sets."""

from __future__ import annotations

import contextlib
import re
import tarfile
from collections.abc import Collection
from typing import NamedTuple

from paddle._errors import invalid_argument, require
from paddle.utils._datasets import Location, contents, locate, reading, tar_files


class Source(NamedTuple):
    """A published file, and its folder in the cache."""

    folder: str
    url: str
    md5: str

    def locate(self, given: Location | None, download: bool, argument: str = "data_file") -> str:
        """The copy that the user gave, or else the cached one."""
        return locate(given, argument, self.folder, self.url, self.md5, download)


def choose(value: str, choices: Collection[str], name: str) -> str:
    """`value`, if it is among `choices`. Paddle programs expect an `AssertionError` if not."""
    require(value in choices, f"{name} must be one of {list(choices)}, but is {value!r}.")
    return value


def parsing(name: str) -> contextlib.AbstractContextManager[None]:
    """Names the file in the errors that its contents cause."""
    return reading(name, ValueError, KeyError)


def read_tar(path: str, *patterns: str) -> list[dict[str, bytes]]:
    """For each regular expression, the files whose names match it, all read in one pass."""
    groups: list[dict[str, bytes]] = [{} for _ in patterns]
    with parsing(path), tarfile.open(path) as archive:
        for name, member in tar_files(archive):
            if homes := [g for g, p in zip(groups, patterns, strict=True) if re.fullmatch(p, name)]:
                content = contents(archive, member)
                for home in homes:
                    home[name] = content
    for group, pattern in zip(groups, patterns, strict=True):
        if not group:
            raise invalid_argument(f"{path} holds no file that matches {pattern}.")
    return groups


def lines_of(text: bytes, encoding: str = "utf-8") -> list[str]:
    """The stripped lines. Splitting the bytes keeps Unicode's other separators inside a line."""
    return [line.decode(encoding).strip() for line in text.splitlines()]
