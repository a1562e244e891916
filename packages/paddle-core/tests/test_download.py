"""The downloader, against a server on the loopback interface that misbehaves to order."""

import hashlib
import io
import os
import subprocess
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

from paddle.utils import _transfer, download
from paddle.utils.download import DownloadError, get_path_from_url

DATA = bytes(range(256)) * 40
MD5 = hashlib.md5(DATA).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Range"]))
        fault = server.faults.pop(0) if server.faults else None
        body = server.files.get(unquote(self.path))
        if body is None or isinstance(fault, int):
            return self.send_error(fault or 404)
        version, start = f'"{hashlib.sha1(body).hexdigest()}"', 0
        if self.headers["Range"] and self.headers.get("If-Range", version) == version:
            start = 0 if fault == "no ranges" else int(self.headers["Range"][6:-1])
        if start >= len(body):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("ETag", version)
        self.send_header("Content-Length", len(body) - start)
        self.end_headers()
        if fault in ("stall", "slow"):
            server.released.wait(5 if fault == "stall" else 0.5)
        body = body[::-1] if fault == "corrupt" else body
        if fault != "stall":
            self.wfile.write(body[start : start + 1000] if fault == "cut" else body[start:])
        return None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("PADDLE_OFFLINE", raising=False)
    monkeypatch.delenv("PADDLE_DOWNLOAD_MIRRORS", raising=False)
    monkeypatch.setattr(_transfer, "BACKOFF", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root = f"http://127.0.0.1:{server.server_port}"
        server.url = f"{server.root}/set/data.bin"
        server.files, server.faults, server.requests = {"/set/data.bin": DATA}, [], []
        server.released = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.released.set()
        server.shutdown()


def fetched(*arguments, **keywords):
    return Path(get_path_from_url(*arguments, **keywords)).read_bytes()


def visible(directory):
    return sorted(name for name in os.listdir(directory) if not name.startswith("."))


def test_a_file_is_downloaded_once(server, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "WEIGHTS_HOME", str(tmp_path / "new" / "权重"))
    for _ in range(2):
        path = download.get_weights_path_from_url(server.url, MD5.upper())
        assert Path(path) == tmp_path / "new" / "权重" / "data.bin"
    assert Path(path).read_bytes() == DATA
    assert len(server.requests) == 1


def test_names_with_spaces_and_queries(server, tmp_path):
    server.files["/数 据.bin?token=a/b"] = DATA
    assert fetched(f"{server.root}/数 据.bin?token=a/b", tmp_path) == DATA
    assert visible(tmp_path) == ["数 据.bin"]


@pytest.mark.parametrize("md5", [MD5, None])
def test_attempts_that_bring_progress_are_not_counted(server, tmp_path, md5):
    server.faults = ["cut"] * 5
    assert fetched(server.url, tmp_path, md5) == DATA
    assert [span for _, span in server.requests] == [None, *(f"bytes={n}000-" for n in range(1, 6))]


def test_a_later_call_resumes(server, tmp_path):
    server.faults = ["cut", 404]
    with pytest.raises(DownloadError):
        get_path_from_url(server.url, tmp_path)
    assert visible(tmp_path) == []
    assert fetched(server.url, tmp_path) == DATA
    assert server.requests[-1][1] == "bytes=1000-"


def test_two_versions_of_a_file_are_not_spliced(server, tmp_path):
    server.faults = ["cut", 404]
    with pytest.raises(DownloadError):
        get_path_from_url(server.url, tmp_path)
    server.files["/set/data.bin"] = DATA[::-1]
    assert fetched(server.url, tmp_path) == DATA[::-1]


@pytest.mark.parametrize(
    "faults", [[503, 429], ["corrupt"], ["cut", "no ranges"], ["cut", 416], ["stall"]]
)
def test_passing_faults(server, tmp_path, faults, monkeypatch):
    monkeypatch.setattr(_transfer, "TIMEOUT", 0.5)
    server.faults = list(faults)
    assert fetched(server.url, tmp_path, MD5) == DATA


@pytest.mark.parametrize(
    ("faults", "reason"), [([404], "404"), ([503] * 3, "503"), (["corrupt"] * 3, "MD5 checksum")]
)
def test_the_error_says_what_to_put_where(server, tmp_path, faults, reason):
    server.faults = list(faults)
    with pytest.raises(RuntimeError, match=reason) as caught:
        get_path_from_url(server.url, tmp_path, MD5)
    assert all(part in str(caught.value) for part in (server.url, MD5, str(tmp_path / "data.bin")))
    assert len(server.requests) == len(faults)
    assert visible(tmp_path) == []


def test_an_old_file_stays_until_it_is_replaced(server, tmp_path):
    (tmp_path / "data.bin").write_bytes(b"old")
    server.faults = [404]
    with pytest.raises(DownloadError, match="is there, but has the MD5"):
        get_path_from_url(server.url, tmp_path, MD5)
    assert fetched(server.url, tmp_path) == b"old"
    assert fetched(server.url, tmp_path, check_exist=False) == DATA


def test_mirrors_come_first(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PADDLE_DOWNLOAD_MIRRORS", f"{server.root}/empty {server.root}/full/")
    server.files["/full/set/data.bin"] = DATA
    assert fetched(server.url, tmp_path, MD5) == DATA
    assert [path for path, _ in server.requests] == ["/empty/set/data.bin", "/full/set/data.bin"]


def test_offline(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PADDLE_OFFLINE", "1")
    with pytest.raises(DownloadError, match=r"PADDLE_OFFLINE is set\nGet .* save it as"):
        get_path_from_url(server.url, tmp_path, MD5)
    (tmp_path / "data.bin").write_bytes(DATA)
    assert fetched(server.url, tmp_path, MD5) == DATA
    assert server.requests == []


def test_one_of_several_processes_downloads(server, tmp_path):
    server.faults = ["slow"]
    program = "import sys, paddle; paddle.utils.download.get_path_from_url(*sys.argv[1:])"
    command = [sys.executable, "-c", program, server.url, tmp_path, MD5]
    processes = [subprocess.Popen(command) for _ in range(3)]
    assert [process.wait(60) for process in processes] == [0, 0, 0]
    assert len(server.requests) == 1


def test_bad_addresses(server, tmp_path):
    with pytest.raises(AssertionError, match="http"):
        get_path_from_url("data.bin", tmp_path)
    with pytest.raises(ValueError, match="name of a file"):
        get_path_from_url(f"{server.root}/..", tmp_path)


def test_one_endpoint_for_each_host():
    assert download._get_unique_endpoints(["a:2", "a:1", "b:1"]) == {"a:1", "b:1"}


def packed(suffix, names):
    buffer = io.BytesIO()
    if suffix == "zip":
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in names:
                archive.writestr(name, DATA)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for name in names:
                member = tarfile.TarInfo(name.partition(" -> ")[0])
                if " -> " in name:
                    member.type, member.linkname = tarfile.SYMTYPE, name.partition(" -> ")[2]
                else:
                    member.size = len(DATA)
                archive.addfile(member, io.BytesIO(DATA))
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", ["zip", "tgz"])
@pytest.mark.parametrize(
    ("names", "result", "file"),
    [
        (["a.txt"], "a.txt", "a.txt"),
        (["top/a", "top/b/c", "__MACOSX/top/._a"], "top", "top/b/c"),
        (["a", "b/c"], "pack", "pack/b/c"),
    ],
)
def test_archives_are_unpacked(server, tmp_path, suffix, names, result, file):
    server.files[f"/pack.{suffix}"] = packed(suffix, names)
    assert get_path_from_url(f"{server.root}/pack.{suffix}", tmp_path) == str(tmp_path / result)
    assert (tmp_path / file).read_bytes() == DATA
    assert visible(tmp_path) == sorted([result, f"pack.{suffix}"])


def test_unpacking_happens_once_and_keeps_other_files(tmp_path):
    (tmp_path / "top").mkdir()
    (tmp_path / "top" / "mine").write_text("kept")
    (tmp_path / "pack.zip").write_bytes(packed("zip", ["top/a"]))
    download._decompress(str(tmp_path / "pack.zip"))
    (tmp_path / "top" / "a").write_text("edited")
    download._decompress(str(tmp_path / "pack.zip"))
    assert [(tmp_path / "top" / name).read_text() for name in ("a", "mine")] == ["edited", "kept"]


@pytest.mark.parametrize(
    ("suffix", "name"),
    [("zip", "../out"), ("zip", "..\\out"), ("tgz", "a/../../out"), ("tgz", "link -> ../..")],
)
def test_nothing_is_written_outside(tmp_path, suffix, name):
    (cache := tmp_path / "a" / "cache").mkdir(parents=True)
    (cache / f"pack.{suffix}").write_bytes(packed(suffix, ["fine", name]))
    with pytest.raises(ValueError, match="unsafe"):
        download._decompress(str(cache / f"pack.{suffix}"))
    assert [path.name for path in tmp_path.rglob("[!.]*")] == ["a", "cache", f"pack.{suffix}"]


@pytest.mark.parametrize("suffix", ["zip", "tgz"])
def test_a_cut_archive_leaves_nothing(tmp_path, suffix):
    (tmp_path / "pack").write_bytes(packed(suffix, [f"top/{n}" for n in range(40)])[:-300])
    with pytest.raises(ValueError, match="damaged"):
        download._decompress(str(tmp_path / "pack"))
    assert visible(tmp_path) == ["pack"]


def test_a_file_of_zeros_is_no_archive(server, tmp_path):
    server.files["/set/data.bin"] = bytes(20_000)
    assert fetched(server.url, tmp_path) == bytes(20_000)
