"""Where NVIDIA's libraries are looked for, and what is said of those that are missing."""

import ctypes
import subprocess
import sys
from types import SimpleNamespace

import pytest

from paddle._cuda import libraries
from paddle._cuda.libraries import BLAS, DNN, NVRTC, Missing


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts empty files under `tmp_path`, whose folder `wheels` is the package `nvidia`."""

    def refuse(name):
        raise OSError(f"{name}: no such file")

    def make(*paths):
        for path in map(tmp_path.joinpath, paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        return [str(tmp_path / path) for path in paths]

    wheels = SimpleNamespace(submodule_search_locations=[str(tmp_path / "wheels")])
    monkeypatch.setattr(libraries.importlib.util, "find_spec", lambda name: wheels)
    monkeypatch.setattr(ctypes, "CDLL", refuse)
    monkeypatch.setenv(libraries.SEARCH_PATH, str(tmp_path / "own"))
    return make


def with_driver(monkeypatch, version):
    def report(pointer):
        pointer._obj.value = version

    monkeypatch.setattr(ctypes, "CDLL", lambda name: SimpleNamespace(cuDriverGetVersion=report))


def test_the_variable_comes_before_the_wheels_and_those_before_the_system(install, monkeypatch):
    install("wheels/cu13/lib/libnvrtc.so.13")
    expected = install("own/libnvrtc.so.13", "wheels/cu13/lib/libcublasLt.so.13")
    with_driver(monkeypatch, 13000)
    assert libraries.find([NVRTC, BLAS, DNN], 13) == [*expected, "libcudnn.so.9"]


def test_an_optional_library_has_the_version_of_the_others(install):
    newer, older = install("wheels/cu13/lib/libcufft.so.12", "wheels/cufft/lib/libcufft.so.11")
    assert libraries.find_beside("libnvrtc.so.13", libraries.FOURIER) == newer
    assert libraries.find_beside("libnvrtc.so.12", libraries.FOURIER) == older
    assert libraries.find_beside("libnvrtc.so.13", libraries.SOLVER) == "libcusolver.so.12"


def test_versions_are_not_mixed(install):
    install("wheels/cu13/lib/libnvrtc.so.13")
    older = install("wheels/cuda_nvrtc/lib/libnvrtc.so.12", "wheels/cublas/lib/libcublasLt.so.12")
    assert libraries.find([NVRTC, BLAS], 13) == libraries.find([NVRTC, BLAS], 12) == older


@pytest.mark.parametrize(("major", "advice"), [(13, r"paddle-core\[cuda\]"), (12, "cublas-cu12")])
def test_each_missing_library_is_named(install, major, advice):
    install("wheels/cudnn/lib/libcudnn.so.9")
    names = rf"^NVRTC \(libnvrtc.so.{major}\), cuBLASLt \(libcublasLt.so.{major}\) cannot"
    with pytest.raises(Missing, match=f"{names}.*{advice}"):
        libraries.find([NVRTC, BLAS, DNN], major)


@pytest.mark.parametrize(("version", "major"), [(12080, 12), (13000, 13), (14010, 13)])
def test_the_driver_decides_the_version(install, monkeypatch, version, major):
    with_driver(monkeypatch, version)
    assert libraries.find_driver() == ("libcuda.so.1", major)


def test_a_missing_or_old_driver_is_named(install, monkeypatch):
    with pytest.raises(Missing, match=r"driver cannot be loaded \(libcuda.so.1"):
        libraries.find_driver()
    with_driver(monkeypatch, 11040)
    with pytest.raises(Missing, match=r"only CUDA 11\.4"):
        libraries.find_driver()


def test_a_program_for_the_cpu_looks_for_nothing():
    program = """
import sys, paddle
paddle.set_device("cpu")
paddle.to_tensor([1.0]).to("cpu").place, paddle.device.synchronize()
paddle.device.cuda.empty_cache()
assert "paddle._cuda.libraries" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
