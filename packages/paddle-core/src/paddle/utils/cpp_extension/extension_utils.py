"""The steps of `load`, under the names by which libraries call them."""

from __future__ import annotations

import os
import subprocess
import sys
from types import ModuleType

from paddle.utils.cpp_extension.loading import load_library


def load_op_meta_info_and_register_op(lib_filename: str) -> list[str]:
    """Load a compiled extension, and return the names of its operators."""
    return [name for name in vars(load_library(lib_filename)) if not name.startswith("__")]


def _import_module_from_library(
    module_name: str, build_directory: str, verbose: bool = False
) -> ModuleType:
    return load_library(os.path.join(build_directory, f"{module_name}.so"))


def _jit_compile(file_path: str, verbose: bool = False) -> None:
    """Build with a `setup.py`."""
    directory, script = os.path.split(os.path.abspath(file_path))
    command = [sys.executable, script, *["--quiet"] * (not verbose), "build"]
    subprocess.run(command, cwd=directory, check=True)
