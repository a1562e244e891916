"""Finds the library that serves LAPACK. The native core calls this on first use."""

from __future__ import annotations

import glob
import importlib.util
import os


def library_path() -> bytes:
    """The shared library of `scipy-openblas32`, found without importing that package."""
    spec = importlib.util.find_spec("scipy_openblas32")
    for directory in (spec.submodule_search_locations or ()) if spec else ():
        for path in glob.glob(os.path.join(glob.escape(directory), "lib", "libscipy_openblas*")):
            if path.endswith((".so", ".dylib")):
                return os.fsencode(path)
    raise ModuleNotFoundError(
        "Matrix factorizations need the package scipy-openblas32, which is not installed. "
        "Install it with `pip install scipy-openblas32`."
    )
