from __future__ import annotations

import ast
import functools
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Literal, overload

import pytest

from paddle_stubgen.__main__ import generate, outdated, write
from paddle_stubgen.mirror import mirror
from paddle_stubgen.native import assemble, declared_names, tensor_base_stub

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import ShapeLike


def reshape(x: Tensor, shape: ShapeLike, copy: bool = False, limit: float = float("inf")) -> Tensor:
    """Change the shape."""


reshape.adapter = SimpleNamespace(variadic_position=1)


@overload
def largest(x: Tensor, where: Literal[True]) -> tuple[Tensor, Tensor]: ...
@overload
def largest(x: Tensor, where: Literal[False] = False) -> Tensor: ...
def largest(x, where=False): ...


def join(*inputs: Tensor) -> Tensor: ...


class Base:
    reshape = bool = reshape
    largest = largest
    join_ = functools.wraps(join)(lambda *args: None)


@pytest.mark.parametrize(
    "line",
    [
        "def reshape(self, shape: paddle._typing.ShapeLike, copy: builtins.bool=False, "
        "limit: float=...) -> paddle.Tensor:",
        "def reshape(self, *shape: int | paddle.Tensor) -> paddle.Tensor:",
        "@typing.overload\n    def largest(self, where: typing.Literal[True])",
        "def join_(self, *inputs: paddle.Tensor)",
        "def __bool__(self) -> builtins.bool:",
        "def complex(real: builtins.complex) -> paddle.Tensor:",
        "Change the shape.",
    ],
)
def test_the_native_stub(line):
    assert line in assemble("def complex(real: complex) -> paddle.Tensor: ...", Base)


def test_the_template_agrees_with_the_extension():
    from paddle import _C

    declared = declared_names(tensor_base_stub(_C.TensorBase, set()))
    implied = {"__delitem__", "__doc__", "__module__", "__new__", "__dict__", "__weakref__"}
    assert vars(_C.TensorBase).keys() - implied - declared == set()
    assert declared - set(dir(_C.TensorBase)) == set()


def test_a_mirror_keeps_declarations_and_drops_behaviour():
    source = '''
from __future__ import annotations
__path__ = extend(__path__)
if TYPE_CHECKING:
    from paddle import nn as nn
else:
    __getattr__ = lazy
register()
class Linear(Layer):
    def __init__(self, size: int = 1, init: Init = Zeros()) -> None:
        """Make one.

        Examples:
            >>> Linear()
        """
        self.size = size
        self.weight: Parameter = create(size)
        self._init = init
'''
    expected = '''
from paddle import nn as nn
class Linear(Layer):
    size: int
    weight: Parameter
    def __init__(self, size: int = 1, init: Init = ...) -> None:
        """Make one."""
'''
    assert mirror(source) == ast.unparse(ast.parse(expected))


def test_changed_and_removed_modules_outdate_their_stubs(tmp_path):
    core, nn = (tmp_path / f"packages/paddle-{name}/src/paddle" for name in ("core", "nn"))
    for file in (core / "fft.py", nn / "layers.py"):
        file.parent.mkdir(parents=True)
        file.write_text("def f(x: int) -> int: return x")
    write(tmp_path, generate(tmp_path, ""))
    assert outdated(tmp_path, generate(tmp_path, "")) == []

    (core / "fft.py").write_text("def f(x: float) -> int: return 1")
    (nn / "layers.py").unlink()
    stubs = generate(tmp_path, "")
    assert outdated(tmp_path, stubs) == [Path(f"typings/paddle/{n}.pyi") for n in ("fft", "layers")]
    write(tmp_path, stubs)
    assert outdated(tmp_path, stubs) == []
