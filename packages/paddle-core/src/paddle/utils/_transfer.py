"""Brings one file from the network to the disk, whole or not at all."""

from __future__ import annotations

import os
import sys
import time
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from filelock import FileLock
from tqdm import tqdm

from paddle._backports import file_digest

TIMEOUT = 30.0
"""The seconds that a server may stay silent."""
BACKOFF = 0.5
"""The seconds before the second attempt; each further one waits twice as long."""

_PASSING_STATUSES = (408, 416, 429, 500, 502, 503, 504)


class DownloadError(RuntimeError):
    """A file is neither in the cache nor to be had from any of its addresses."""


def companion(path: Path, role: str) -> Path:
    """A hidden file beside `path`."""
    return path.with_name(f".{path.name}.{role}")


def lock(path: Path) -> FileLock:
    """Excludes other processes and threads. The system releases it if its holder dies."""
    return FileLock(companion(path, "lock"))


def checksum(path: Path) -> str:
    return file_digest(path, "md5")


def is_intact(path: Path, md5: str | None) -> bool:
    return path.is_file() and (not md5 or checksum(path) == md5.lower())


class _Partial:
    """A download in progress, which outlives its process so that the next can resume it."""

    def __init__(self, target: Path, md5: str | None) -> None:
        self.name = target.name
        self.md5 = md5
        self.data = companion(target, "part")
        # The server's ETag or date for the data, which tells whether its file has changed since.
        self.version = companion(target, "version")

    def size(self) -> int:
        """The bytes to resume from. With neither checksum nor version, they cannot be trusted."""
        trusted = self.data.exists() and (self.md5 or self.version.exists())
        return self.data.stat().st_size if trusted else 0

    def discard(self) -> None:
        self.data.unlink(missing_ok=True)
        self.version.unlink(missing_ok=True)

    def complete(self, url: str) -> None:
        """Ask once for what is missing."""
        start = self.size()
        headers = {"User-Agent": "paddle"}
        if start:
            headers["Range"] = f"bytes={start}-"
            if not self.md5:
                headers["If-Range"] = self.version.read_text()
        request = Request(quote(url, safe="%/:?#[]@!$&'()*+,;="), headers=headers)
        try:
            with urlopen(request, timeout=TIMEOUT) as response:
                self._receive(response, start)
        except HTTPError as error:
            error.close()
            if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                self.discard()
            raise
        if self.md5 and (found := checksum(self.data)) != self.md5.lower():
            self.discard()
            raise HTTPException(f"the download has the MD5 checksum {found}")

    def _receive(self, response: HTTPResponse, start: int) -> None:
        headers = response.headers
        if response.status != HTTPStatus.PARTIAL_CONTENT:
            start = 0
            self.discard()
            if version := headers["ETag"] or headers["Last-Modified"]:
                self.version.write_text(version)
        elif not headers.get("Content-Range", "").startswith(f"bytes {start}-"):
            self.discard()
            raise HTTPException(f"asked to resume at {start}, got {headers['Content-Range']}")
        length = headers.get("Content-Length", "")
        total = start + int(length) if length.isdigit() else None
        # `disable=None` keeps the bar out of log files.
        bar = tqdm(
            desc=self.name, total=total, initial=start, unit="B", unit_scale=True, disable=None
        )
        with bar, self.data.open("ab") as file:
            while chunk := response.read1(1 << 20):
                bar.update(file.write(chunk))
            if total is not None and file.tell() < total:
                raise HTTPException(f"the connection closed after {file.tell()} of {total} bytes")


def _try_address(url: str, partial: _Partial, attempts: int) -> str | None:
    """Complete `partial` from one address, or else return the reason why not."""
    print(f"Downloading {url}", file=sys.stderr)
    failures, furthest = 0, partial.size()
    while True:
        try:
            partial.complete(url)
            return None
        except (OSError, HTTPException, ValueError) as error:
            if partial.size() > furthest:
                failures, furthest = 0, partial.size()
                continue
            failures += 1
            is_final = isinstance(error, HTTPError) and error.code not in _PASSING_STATUSES
            if is_final or failures >= attempts:
                return str(error)
            time.sleep(BACKOFF * 2 ** (failures - 1))


def _addresses(url: str) -> list[str]:
    mirrors = os.environ.get("PADDLE_DOWNLOAD_MIRRORS", "").split()
    return [*(mirror.rstrip("/") + urlsplit(url).path for mirror in mirrors), url]


def _failure(url: str, target: Path, md5: str | None, reasons: list[str]) -> DownloadError:
    if md5 and target.is_file() and not is_intact(target, md5):
        reasons = [f"{target} is there, but has the MD5 checksum {checksum(target)}", *reasons]
    listed = "".join(f"  {reason}\n" for reason in reasons)
    return DownloadError(
        f"Could not download {target.name}:\n{listed}"
        f"Get {url}{f' (MD5 {md5})' if md5 else ''} some other way and save it as "
        f"{target.absolute()}, or set PADDLE_DOWNLOAD_MIRRORS."
    )


def fetch(url: str, target: Path, md5: str | None, attempts: int, reuse: bool) -> None:
    """Make `target` a complete copy of the file at `url`. An old one stays until then."""
    if reuse and is_intact(target, md5):  # Without the lock, so that a read-only cache works.
        return
    if os.environ.get("PADDLE_OFFLINE", "").lower() not in ("", "0", "false"):
        raise _failure(url, target, md5, ["PADDLE_OFFLINE is set"])
    target.parent.mkdir(parents=True, exist_ok=True)
    with lock(target):
        if reuse and is_intact(target, md5):
            return
        partial, reasons = _Partial(target, md5), []
        for address in _addresses(url):
            if (reason := _try_address(address, partial, attempts)) is None:
                partial.data.replace(target)
                partial.discard()
                return
            reasons.append(f"{address}: {reason}")
    raise _failure(url, target, md5, reasons)
