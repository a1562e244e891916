"""Collects the docstring examples of every distribution, and isolates tests from each other."""

import contextlib
import ctypes
import importlib
import os
import sys
from pathlib import Path

import pytest
from _pytest.doctest import DoctestModule

pytest.register_assert_rewrite("optable")

SOURCE_ROOTS = list(Path(__file__).parent.glob("packages/*/src"))
EXAMPLE_NAMES = {"np": "numpy", "paddle": "paddle", "nn": "paddle.nn", "F": "paddle.nn.functional"}


def pytest_addoption(parser):
    parser.addoption("--device", default="cpu", help="the default device of every test")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not importlib.import_module("paddle").cuda.is_available():
        pytest.skip("needs a GPU; `hatch run simulate` has a simulated one")


def module_name(path):
    """The name that a source file or directory is imported by; None for any other path."""
    for root in SOURCE_ROOTS:
        if root in path.parents:
            return ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    return None


class Examples(DoctestModule):
    """A module's doctests. pytest alone would import `paddle/nn` a second time, as `nn`."""

    def _getobj(self):
        return importlib.import_module(module_name(self.path))


@pytest.hookimpl(tryfirst=True)
def pytest_collect_directory(path, parent):
    return pytest.Dir.from_parent(parent, path=path) if module_name(path) else None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    collectors = yield
    if file_path.suffix == ".py" and module_name(file_path):
        return [Examples.from_parent(parent, path=file_path)]
    return collectors


@pytest.fixture(autouse=True)
def _prepare_example(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        for alias, module in EXAMPLE_NAMES.items():
            with contextlib.suppress(ModuleNotFoundError):
                request.node.dtest.globs[alias] = importlib.import_module(module)


@pytest.fixture(autouse=True)
def _restore_global_state(pytestconfig):
    if (device := pytestconfig.getoption("device")) != "cpu":
        importlib.import_module("paddle").set_device(device)
    yield
    if "paddle._C" in sys.modules:
        sys.modules["paddle"].set_device("cpu")
        sys.modules["paddle"].set_default_dtype("float32")
        sys.modules["paddle"].disable_static()
        sys.modules["paddle.framework.mode"].set_dispatcher(None)
        sys.modules["paddle._C"].set_grad_enabled(True)


@pytest.fixture
def calls():
    """How often the simulated GPU's function of that name has been called."""
    folder = Path(os.environ.get("PADDLE_CUDA_LIBRARY_PATH", "").partition(os.pathsep)[0])
    if folder.name != "gpu-simulator":
        pytest.skip("only the simulator counts calls")
    count = ctypes.CDLL(folder / "libcuda.so.1").gpu_simulator_count
    return lambda name: count(name.encode())
