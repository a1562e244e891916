"""The same few calls on local files and on Hadoop's."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

__all__ = ["HDFSClient", "LocalFS"]


class ExecuteError(OSError):
    """The `hadoop` command has failed."""


FSFileExistsError, FSFileNotExistsError, FSTimeOut = (
    FileExistsError,
    FileNotFoundError,
    TimeoutError,
)


class LocalFS:
    """The local file system.

    Examples:
        >>> files = paddle.distributed.fleet.utils.LocalFS()
        >>> files.mkdirs("data/train")
        >>> files.ls_dir("data")
        (['train'], [])
    """

    def ls_dir(self, fs_path: str) -> tuple[list[str], list[str]]:
        """The names of the directories and of the files in a directory, if there is one."""
        _, directories, files = next(os.walk(fs_path), ("", [], []))
        return sorted(directories), sorted(files)

    def list_dirs(self, fs_path: str) -> list[str]:
        """The names of the directories in a directory."""
        return self.ls_dir(fs_path)[0]

    def is_exist(self, fs_path: str) -> bool:
        """Whether anything is there."""
        return os.path.exists(fs_path)

    def is_dir(self, fs_path: str) -> bool:
        """Whether a directory is there."""
        return os.path.isdir(fs_path)

    def is_file(self, fs_path: str) -> bool:
        """Whether something other than a directory is there."""
        return self.is_exist(fs_path) and not self.is_dir(fs_path)

    def mkdirs(self, fs_path: str) -> None:
        """Make a directory and its parents, as far as they are missing."""
        os.makedirs(fs_path, exist_ok=True)

    def touch(self, fs_path: str, exist_ok: bool = True) -> None:
        """Make an empty file, unless one is there."""
        Path(fs_path).touch(exist_ok=exist_ok)

    def delete(self, fs_path: str) -> None:
        """Remove a file or a tree, if it is there."""
        if self.is_dir(fs_path) and not os.path.islink(fs_path):
            shutil.rmtree(fs_path)
        else:
            Path(fs_path).unlink(missing_ok=True)

    def rename(self, fs_src_path: str, fs_dst_path: str) -> None:
        """Give a file or a directory another path."""
        os.rename(fs_src_path, fs_dst_path)

    def mv(
        self, src_path: str, dst_path: str, overwrite: bool = False, test_exists: bool = False
    ) -> None:
        """`rename`, onto a free path unless `overwrite`. `test_exists` is always on."""
        if not self.is_exist(src_path):
            raise FileNotFoundError(f"there is no {src_path}.")
        if os.path.normpath(src_path) != os.path.normpath(dst_path):
            self._make_room(self, dst_path, overwrite)
            self.rename(src_path, dst_path)

    @staticmethod
    def _make_room(system: LocalFS, path: str, overwrite: bool) -> None:
        if system.is_exist(path):
            if not overwrite:
                raise FileExistsError(f"{path} exists already.")
            system.delete(path)

    def need_upload_download(self) -> bool:
        """Whether files must be copied before they can be opened."""
        return False


class HDFSClient(LocalFS):
    """Hadoop's file system, through the `hadoop fs` command.

    Args:
        hadoop_home: The directory that has `bin/hadoop`.
        configs: Its `-D` settings, such as `fs.default.name`.
        time_out: The milliseconds that one call may take, with its second attempt.
        sleep_inter: The milliseconds before that attempt, which only calls that read get.

    Examples:
        >>> paddle.distributed.fleet.utils.HDFSClient("/opt/hadoop", {}).need_upload_download()
        True
    """

    def __init__(
        self,
        hadoop_home: str,
        configs: Mapping[str, str] | None,
        time_out: float = 300000,
        sleep_inter: float = 1000,
    ) -> None:
        settings = [f"-D{key}={value}" for key, value in (configs or {}).items()]
        self._command = [os.path.join(hadoop_home, "bin", "hadoop"), "fs", *settings]
        self._timeout, self._pause = time_out / 1000, sleep_inter / 1000

    def _run(self, options: str, *paths: str) -> subprocess.CompletedProcess[str]:
        safe = [f"./{path}" if str(path).startswith("-") else str(path) for path in paths]
        command, deadline = (
            [*self._command, *options.split(), *safe],
            time.monotonic() + self._timeout,
        )
        for is_last in (False, True) if options.startswith(("-ls", "-test", "-cat")) else (True,):
            try:
                left = deadline - time.monotonic()
                done = subprocess.run(command, capture_output=True, text=True, timeout=left)
            except subprocess.TimeoutExpired:
                raise TimeoutError(f"hadoop fs {options} took over {self._timeout:g} s.") from None
            is_no = options.startswith("-test") and done.returncode == 1
            if done.returncode == 0 or (is_no and "Exception" not in done.stderr):
                return done
            if not is_last:
                time.sleep(self._pause)
        raise ExecuteError(f"hadoop fs {options} {' '.join(safe)}: {done.stderr.strip()}")

    def _listing(self, *paths: str) -> list[list[str]]:
        rows = (line.split(None, 7) for line in self._run("-ls", *paths).stdout.splitlines())
        return [row for row in rows if len(row) == 8]

    def ls_dir(self, fs_path: str) -> tuple[list[str], list[str]]:
        rows = self._listing(fs_path) if self.is_exist(fs_path) else []
        names = [(row[0].startswith("d"), os.path.basename(row[7])) for row in rows]
        return [name for is_dir, name in names if is_dir], [n for is_dir, n in names if not is_dir]

    def list_files_info(self, path_list: Sequence[str]) -> list[dict[str, str | int]]:
        """The `path` and the `size` of each file at or in these paths."""
        rows = self._listing(*path_list) if path_list else []
        return [{"path": row[7], "size": int(row[4])} for row in rows if not row[0].startswith("d")]

    def is_exist(self, fs_path: str) -> bool:
        return self._run("-test -e", fs_path).returncode == 0

    def is_dir(self, fs_path: str) -> bool:
        return self._run("-test -d", fs_path).returncode == 0

    def mkdirs(self, fs_path: str) -> None:
        self._run("-mkdir -p", fs_path)

    def touch(self, fs_path: str, exist_ok: bool = True) -> None:
        if not self.is_exist(fs_path):
            self._run("-touchz", fs_path)
        elif not exist_ok:
            raise FileExistsError(f"{fs_path} exists already.")

    def delete(self, fs_path: str) -> None:
        self._run("-rm -r -f", fs_path)

    def rename(self, fs_src_path: str, fs_dst_path: str) -> None:
        self._run("-mv", fs_src_path, fs_dst_path)

    def mv(
        self, fs_src_path: str, fs_dst_path: str, overwrite: bool = False, test_exists: bool = True
    ) -> None:
        super().mv(fs_src_path, fs_dst_path, overwrite)

    def cat(self, fs_path: str | None = None) -> str:
        """The text of a file, without its last line break; empty if there is no such file."""
        is_there = fs_path is not None and self.is_file(fs_path)
        return self._run("-cat", str(fs_path)).stdout.removesuffix("\n") if is_there else ""

    def upload(
        self, local_path: str, fs_path: str, multi_processes: int = 5, overwrite: bool = False
    ) -> None:
        """Copy a file, or the contents of a directory. `multi_processes` is a hint."""
        if not os.path.exists(local_path):
            raise FileNotFoundError(f"there is no {local_path}.")
        sources = [local_path]
        if os.path.isdir(local_path):
            sources = sorted(map(str, Path(local_path).iterdir()))
            self.mkdirs(fs_path)
        if sources:
            self._run("-put -f" if overwrite else "-put", *sources, fs_path)

    def upload_dir(self, local_dir: str, dest_dir: str, overwrite: bool = False) -> None:
        """Copy a directory into another."""
        name = os.path.basename(os.path.normpath(local_dir))
        self.upload(local_dir, f"{dest_dir.rstrip('/')}/{name}", overwrite=overwrite)

    def download(
        self, fs_path: str, local_path: str, multi_processes: int = 5, overwrite: bool = False
    ) -> None:
        """Fetch a file, or the contents of a directory. `multi_processes` is a hint."""
        if not self.is_exist(fs_path):
            raise FileNotFoundError(f"there is no {fs_path}.")
        sources = [fs_path]
        if self.is_dir(fs_path):
            sources = [row[7] for row in self._listing(fs_path)]
            os.makedirs(local_path, exist_ok=True)
        if sources:
            self._run("-get -f" if overwrite else "-get", *sources, local_path)

    def need_upload_download(self) -> bool:
        return True
