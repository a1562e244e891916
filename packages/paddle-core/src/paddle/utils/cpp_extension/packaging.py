"""Building an extension into a package, with setuptools."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paddle._errors import require
from paddle.utils.cpp_extension.compiling import compiler_command, link
from paddle.utils.environment import try_import

__all__ = ["CUDAExtension", "CppExtension", "setup"]

_LIBRARY_SUFFIX = "_pd_"
_MODULE = '''"""Custom operators for Paddle. This file is generated."""

import os

from paddle.utils.cpp_extension import load_library

_library = load_library(os.path.join(os.path.dirname(__file__), {library!r}))
globals().update({{name: value for name, value in vars(_library).items() if name[:2] != "__"}})
'''


def _setuptools(module: str = "setuptools") -> Any:
    # Before Python 3.12, importing pip masks the finder of setuptools' own distutils, and importing
    # setuptools then fails. PaddleNLP imports them in that order, which upstream allows by loading
    # setuptools with `paddle`.
    if "setuptools" not in sys.modules:
        finder = getattr(sys.modules.get("_distutils_hack"), "DISTUTILS_FINDER", None)
        getattr(finder, "__dict__", {}).pop("spec_for_distutils", None)
    return try_import(module)


def CppExtension(sources: Sequence[str], *args: Any, **kwargs: Any) -> Any:
    """Some C++ files, for the `ext_modules` of `setup`.

    Args:
        sources: The files.
        *args: As for `setuptools.Extension`.
        **kwargs: Likewise. `extra_compile_args` may also be a dict, with a list under "cxx".

    Examples:
        >>> paddle.utils.cpp_extension.CppExtension(["relu.cc"]).sources
        ['relu.cc']
    """
    if isinstance(flags := kwargs.get("extra_compile_args"), dict):
        kwargs["extra_compile_args"] = list(flags.get("cxx", ()))
    name = kwargs.pop("name", None) or ""
    files = [sources] if isinstance(sources, str) else list(sources)
    return _setuptools().Extension(name, files, *args, **kwargs)


def CUDAExtension(sources: Sequence[str], *args: Any, **kwargs: Any) -> Any:
    """As `CppExtension`. Building it fails if it has `.cu` files, since operators run on the host.

    Args:
        sources: The files.
        *args: As for `setuptools.Extension`.
        **kwargs: Likewise.

    Examples:
        >>> paddle.utils.cpp_extension.CUDAExtension(["relu.cc", "relu.cu"]).sources
        ['relu.cc', 'relu.cu']
    """
    return CppExtension(sources, *args, **kwargs)


def _write_module(library: str) -> str:
    directory, name = os.path.split(library)
    path = Path(directory, f"{name.partition('.')[0].removesuffix(_LIBRARY_SUFFIX)}.py")
    path.write_text(_MODULE.format(library=name), encoding="utf-8")
    return str(path)


def _build_command() -> type:
    base: Any = _setuptools("setuptools.command.build_ext").build_ext

    class BuildExtension(base):  # type: ignore[misc]
        def build_extension(self, ext: Any) -> None:
            macros = [f"-D{k}" if v is None else f"-D{k}={v}" for k, v in ext.define_macros]
            flags = [*macros, *(f"-I{path}" for path in ext.include_dirs), *ext.extra_compile_args]
            link_flags = [
                *ext.extra_objects,
                *(f"-L{path}" for path in ext.library_dirs),
                *(f"-Wl,-rpath,{path}" for path in ext.runtime_library_dirs),
                *(f"-l{name}" for name in ext.libraries),
                *ext.extra_link_args,
            ]
            target = self.get_ext_fullpath(ext.name)
            link(compiler_command(ext.sources, flags), link_flags, target, verbose=False)
            _write_module(target)

        def run(self) -> None:
            super().run()
            for ext in self.extensions if self.inplace else ():
                _write_module(self.get_ext_fullpath(ext.name))

    return BuildExtension


def setup(**attr: Any) -> None:
    """`setuptools.setup` for a package of operators, which are then in the module `name`.

    Args:
        **attr: As for `setuptools.setup`. `ext_modules` is one extension, or a list of them, in
            which case each needs a name.
    """
    require("name" in attr, "setup needs a name, which the module will have.")
    given = attr.get("ext_modules", [])
    extensions = list(given) if isinstance(given, list | tuple) else [given]
    for extension in extensions:
        require(extension.name or len(extensions) == 1, "each of several extensions needs a name.")
        extension.name = (extension.name or attr["name"]) + _LIBRARY_SUFFIX
    commands = {"build_ext": _build_command(), **attr.get("cmdclass", {})}
    attr = {"py_modules": [], **attr, "ext_modules": extensions, "cmdclass": commands}
    _setuptools().setup(**attr)
