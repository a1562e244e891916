"""What `import paddle` does and leaves undone, and how it fails."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import paddle
from paddle import _lazy

WITHOUT_VISION = """
import os, paddle
paddle.__path__[:] = [path for path in paddle.__path__ if not os.path.isdir(f"{path}/vision")]
"""


def run(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_import_is_silent_and_lazy():
    finished = run(
        """
import logging, signal, sys
def state():
    handlers = [signal.getsignal(number) for number in signal.Signals]
    return handlers, logging.root.level, list(logging.root.handlers)
before = state()
import paddle
assert state() == before
assert not {"paddle.nn", "paddle.vision", "paddle.io", "scipy"} & sys.modules.keys()
"""
    )
    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "", "")


def test_every_listed_name_resolves():
    assert {"linalg", "save", "Tensor"} <= set(dir(paddle))
    assert [name for name in dir(paddle) if not hasattr(paddle, name)] == []


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'visoin'"):
        _ = paddle.visoin


@pytest.mark.parametrize(
    "use", ["paddle.vision", "import paddle.vision.models", "from paddle import vision"]
)
def test_a_missing_distribution_is_named(use):
    finished = run(f"{WITHOUT_VISION}assert 'vision' not in dir(paddle)\n{use}")
    assert "paddle.vision needs the distribution paddle-vision" in finished.stderr


def test_installing_over_upstream_is_refused(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "libpaddle.so").touch()
    with pytest.raises(ImportError, match="Uninstall paddlepaddle"):
        _lazy.join_distributions([os.fspath(tmp_path)])


def test_another_package_named_paddle_is_not_joined(tmp_path, monkeypatch):
    ours, theirs = tmp_path / "ours" / "paddle", tmp_path / "theirs" / "paddle"
    for directory in (ours, theirs):
        directory.mkdir(parents=True)
        monkeypatch.syspath_prepend(directory.parent)
    (theirs / "__init__.py").touch()
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    joined = set(map(Path, _lazy.join_distributions([])))
    assert ours in joined
    assert theirs not in joined


def test_a_star_import_takes_functions_and_no_modules():
    namespace = {}
    exec("from paddle import *", namespace)
    assert {"to_tensor", "save", "Tensor"} <= namespace.keys()
    assert not {"signal", "random", "nn", "TYPE_CHECKING"} & namespace.keys()
