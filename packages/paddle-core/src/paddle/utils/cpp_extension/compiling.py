"""Runs the C++ compiler."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Sequence

from paddle import sysconfig
from paddle._files import replacing


def get_build_directory(verbose: bool = False) -> str:
    """Where `load` keeps what it compiles: `PADDLE_EXTENSION_DIR`, or `~/.cache/paddle_extensions`.

    Args:
        verbose: Whether to print it too.

    Examples:
        >>> isinstance(paddle.utils.cpp_extension.get_build_directory(), str)
        True
    """
    directory = os.environ.get("PADDLE_EXTENSION_DIR") or os.path.expanduser(
        "~/.cache/paddle_extensions"
    )
    if verbose:
        print(f"Extensions are built in {directory}")
    return directory


def compiler_command(sources: Sequence[str], flags: Sequence[str]) -> list[str]:
    """The command that compiles `sources`, without its output."""
    for source in sources:
        if source.endswith(".cu"):
            raise RuntimeError(f"cannot compile {source}: custom operators take no CUDA sources.")
        if not os.path.isfile(source):
            raise FileNotFoundError(f"there is no source file {source}.")
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    # Hidden symbols keep the declarations of two extensions apart.
    ours = ["-std=c++17", "-O2", "-fPIC", "-fvisibility=hidden", f"-I{sysconfig.get_include()}"]
    return [*compiler, *ours, *flags, *map(os.path.abspath, sources)]


def run_compiler(command: Sequence[str], verbose: bool) -> bytes:
    """The command's output. If it fails, the error holds the compiler's message."""
    if verbose:
        print(shlex.join(command))
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except FileNotFoundError:
        raise RuntimeError(f"there is no compiler {command[0]}; install one, or set CXX.") from None
    messages = done.stderr.decode(errors="replace")
    if done.returncode:
        raise RuntimeError(f"compiling failed:\n{shlex.join(command)}\n{messages}")
    if verbose:
        print(messages, end="")
    return done.stdout


def link(command: Sequence[str], link_flags: Sequence[str], target: str, verbose: bool) -> None:
    """Compile into a shared library, which appears whole or not at all."""
    with replacing(target) as scratch:
        run_compiler([*command, "-shared", *link_flags, "-o", scratch], verbose)
