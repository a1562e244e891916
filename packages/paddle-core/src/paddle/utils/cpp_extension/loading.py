"""Compiling an extension when it is first needed."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from paddle._errors import invalid_argument, invalid_type
from paddle.utils._transfer import companion, lock
from paddle.utils.cpp_extension._operators import operators_in
from paddle.utils.cpp_extension.compiling import (
    compiler_command,
    get_build_directory,
    link,
    run_compiler,
)

__all__ = ["load", "load_library"]


def _strings(values: Sequence[str | os.PathLike[str]] | None, name: str) -> list[str]:
    if not isinstance(values, list | tuple | None):
        raise invalid_type(f"load: {name} must be a list, but is {values!r}.")
    return [os.fspath(value) for value in values or ()]


def _checksum(library: Path) -> bytes:
    return hashlib.sha256(library.read_bytes()).digest()


def _is_whole(library: Path) -> bool:
    record = companion(library, "sha256")
    return library.exists() and record.exists() and record.read_bytes() == _checksum(library)


def load_library(path: str | os.PathLike[str]) -> ModuleType:
    """The operators of an extension that is compiled already, as a module.

    A saved model that calls them can be loaded from then on.

    Args:
        path: The shared library.
    """
    module = ModuleType(os.path.basename(path).partition(".")[0])
    module.__file__ = os.path.abspath(path)
    vars(module).update(operators_in(module.__file__))
    return module


def load(
    name: str,
    sources: Sequence[str | os.PathLike[str]],
    extra_cxx_cflags: Sequence[str] | None = None,
    extra_cuda_cflags: Sequence[str] | None = None,
    extra_ldflags: Sequence[str] | None = None,
    extra_include_paths: Sequence[str] | None = None,
    extra_library_paths: Sequence[str] | None = None,
    build_directory: str | os.PathLike[str] | None = None,
    verbose: bool = False,
) -> ModuleType:
    """Compile some C++ files, and return a module with a function for each operator in them.

    The library is kept, and compiled again when a source, a header or a flag changes.

    Args:
        name: The module's name.
        sources: The files.
        extra_cxx_cflags: Flags for the compiler, which `CXX` names.
        extra_cuda_cflags: Flags for `.cu` files, which this build cannot compile.
        extra_ldflags: Flags for the linker.
        extra_include_paths: Directories of headers.
        extra_library_paths: Directories of libraries.
        build_directory: By default, `get_build_directory()`.
        verbose: Whether to print the commands and the compiler's warnings.

    Examples:
        >>> with open("twice.cc", "w") as file:
        ...     _ = file.write('''#include "paddle/extension.h"
        ...     std::vector<paddle::Tensor> Twice(const paddle::Tensor& x) { return {x + x}; }
        ...     PD_BUILD_OP(twice).Inputs({"X"}).Outputs({"Y"}).SetKernelFn(PD_KERNEL(Twice));''')
        >>> ops = paddle.utils.cpp_extension.load("ops", ["twice.cc"], build_directory=".")
        >>> ops.twice(paddle.to_tensor([1, 2])).tolist()
        [2, 4]
    """
    if not name.isidentifier():
        raise invalid_argument(f"load: name must be an identifier, but is {name!r}.")
    flags = _strings(extra_cxx_cflags, "extra_cxx_cflags")
    flags += [f"-I{path}" for path in _strings(extra_include_paths, "extra_include_paths")]
    link_flags = _strings(extra_ldflags, "extra_ldflags")
    for path in map(os.path.abspath, _strings(extra_library_paths, "extra_library_paths")):
        link_flags += [f"-L{path}", f"-Wl,-rpath,{path}"]
    command = compiler_command(_strings(sources, "sources"), flags)

    # The preprocessed text holds every header that the sources reach.
    text = run_compiler([*command, "-E"], verbose=False)
    digest = hashlib.sha256(repr((command, link_flags)).encode() + text).hexdigest()[:16]
    target = os.path.join(build_directory or get_build_directory(verbose), f"{name}.{digest}.so")
    os.makedirs(os.path.dirname(target), exist_ok=True)
    library = Path(target)
    with lock(library):
        if not _is_whole(library):  # Loading a damaged library would end the process.
            try:
                link(command, link_flags, target, verbose)
            except RuntimeError:  # Each failed edit of the source would leave a lock file.
                companion(library, "lock").unlink(missing_ok=True)
                raise
            companion(library, "sha256").write_bytes(_checksum(library))
    return load_library(target)
