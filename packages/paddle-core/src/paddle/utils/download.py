"""A cache of downloaded weights and data sets.

`PADDLE_CACHE_HOME` moves the cache from `~/.cache/paddle`. `PADDLE_DOWNLOAD_MIRRORS` lists
addresses, separated by spaces, to try before a file's own; the path of its address is appended to
each. With `PADDLE_OFFLINE=1`, only the cache is used.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from paddle._arguments import one_of
from paddle._errors import failed_assertion, invalid_argument
from paddle.utils import _archive, _transfer
from paddle.utils._transfer import DownloadError as DownloadError

__all__ = ["get_path_from_url", "get_weights_path_from_url", "is_url"]

CACHE_HOME = os.path.expanduser(os.environ.get("PADDLE_CACHE_HOME") or "~/.cache/paddle")
WEIGHTS_HOME = os.path.join(CACHE_HOME, "hapi", "weights")
DATA_HOME = os.path.join(CACHE_HOME, "dataset")
DOWNLOAD_RETRY_LIMIT = 3
"""How many attempts in a row may bring no progress before an address is given up."""


def is_url(path: str) -> bool:
    """Whether `path` is an HTTP or HTTPS address.

    Examples:
        >>> paddle.utils.download.is_url("weights/model.pdparams")
        False
    """
    return path.startswith(("http://", "https://"))


def get_weights_path_from_url(url: str, md5sum: str | None = None) -> str:
    """The path of a file of weights in `WEIGHTS_HOME`, after downloading it if need be.

    Args:
        url, md5sum: As in `get_path_from_url`.

    Examples:
        >>> url = "https://example.com/model.pdparams"
        >>> paddle.utils.download.get_weights_path_from_url(url)  # doctest: +SKIP
        '/home/me/.cache/paddle/hapi/weights/model.pdparams'
    """
    return get_path_from_url(url, WEIGHTS_HOME, md5sum)


def get_path_from_url(
    url: str,
    root_dir: str | os.PathLike[str],
    md5sum: str | None = None,
    check_exist: bool = True,
    decompress: bool = True,
    method: str = "get",
) -> str:
    """The path of a file in `root_dir`, after downloading it if need be.

    An interrupted download resumes where it stopped. The file appears under its name only once it
    is complete, and of several processes that want it, one downloads while the others wait.

    Args:
        url: An HTTP or HTTPS address, whose last part names the file.
        root_dir: Where to keep the file.
        md5sum: The checksum that it must have.
        check_exist: Whether a file that is already there will do.
        decompress: Whether to unpack a tar or zip archive beside itself. The result is then its
            only top-level entry, or else a new directory that holds them all.
        method: "get" or "wget", which are the same here.

    Raises:
        DownloadError: A `RuntimeError` that says what failed, and where to put the file by hand.

    Examples:
        >>> _ = open("labels.txt", "w").close()
        >>> paddle.utils.download.get_path_from_url("https://example.com/labels.txt", ".")
        './labels.txt'
    """
    if not isinstance(url, str) or not is_url(url):
        raise failed_assertion(f"url must start with http:// or https://, but is {url!r}.")
    one_of(method, ("get", "wget"), "method")
    path = _map_path(url, root_dir)
    _transfer.fetch(url, Path(path), md5sum, DOWNLOAD_RETRY_LIMIT, reuse=check_exist)
    return _decompress(path) if decompress and _archive.is_archive(Path(path)) else path


# Paddle's model libraries import the private names below.


def _map_path(url: str, root_dir: str | os.PathLike[str]) -> str:
    name = urlsplit(url).path.replace("\\", "/").rpartition("/")[2]
    if name in ("", ".", ".."):
        raise invalid_argument(f"url must end in the name of a file, but is {url!r}.")
    return os.path.join(os.path.expanduser(root_dir), name)


def _md5check(fullname: str, md5sum: str | None = None) -> bool:
    return _transfer.is_intact(Path(fullname), md5sum)


def _decompress(fname: str) -> str:
    return os.path.join(os.path.dirname(fname), _archive.unpack(Path(fname)))


def _get_unique_endpoints(trainer_endpoints: Iterable[str]) -> set[str]:
    """One "host:port" for each host: the process that downloads for all of them."""
    ordered = sorted(trainer_endpoints, reverse=True)
    return set({endpoint.rpartition(":")[0]: endpoint for endpoint in ordered}.values())
