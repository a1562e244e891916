"""Runs a command with a simulated GPU: `python -m gpu.simulate COMMAND...`.

NVIDIA's real compiler turns the kernels into PTX. The library built from `simulator/` interprets
that on the CPU, and stands in for the driver and for NVIDIA's other libraries. It reads:

    GPU_SIMULATOR_MEMORY   the bytes of memory of each of its two devices
    GPU_SIMULATOR_REFUSE   1 makes cuBLASLt, cuDNN and cuFFT offer no algorithm
    GPU_SIMULATOR_GRAPHS   a file for the calls to cuDNN's graph API, which `gpu.replay` reads
    GPU_SIMULATOR_LAPACK   the OpenBLAS that does cuSOLVER's work; this module sets it
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from paddle._openblas import library_path

SOURCES = Path(__file__).resolve().parent / "simulator"
BUILD = SOURCES.parents[2] / "build"
WHEELS = BUILD / "nvidia"
CUDA = WHEELS / "nvidia" / "cu13"
CUDNN = WHEELS / "nvidia" / "cudnn"
NCCL = WHEELS / "nvidia" / "nccl"
LIBRARY = BUILD / "gpu-simulator" / "libcuda.so.1"
ALIASES = (
    "libcublasLt.so.13",
    "libcudnn.so.9",
    "libcufft.so.12",
    "libcusolver.so.12",
    "libnccl.so.2",
)
PINS = {
    "nvidia-cuda-nvrtc": "13.0.88",
    "nvidia-cuda-runtime": "13.0.96",
    "nvidia-cuda-crt": "13.0.88",
    "nvidia-cublas": "13.1.1.3",
    "nvidia-cudnn-cu13": "9.24.0.43",
    "nvidia-cufft": "12.0.0.61",
    "nvidia-cusolver": "12.0.4.66",
    "nvidia-cusparse": "12.6.3.3",  # cuSOLVER cannot be loaded without this and the next.
    "nvidia-nvjitlink": "13.0.88",
    "nvidia-nccl-cu13": "2.30.7",
}
FLAGS = (
    *("-std=c++20", "-fPIC", "-fno-semantic-interposition", "-fvisibility-inlines-hidden"),
    *("-Wall", "-Wextra", "-Wno-missing-field-initializers"),
    # Each PTX instruction rounds once, in the mode that it names.
    *("-ffp-contract=off", "-frounding-math", "-fno-math-errno"),
)
# These only check arguments or parse text; not optimising them shortens the build.
UNOPTIMISED = {"api", "cudnn", "cudnn_backend", "cusolver", "driver", "module", "nccl", "stream"}


def unpack_wheels() -> None:
    records = (f"{name.replace('-', '_')}-{version}.dist-info" for name, version in PINS.items())
    if all((WHEELS / record).exists() for record in records):
        return
    uv = shutil.which("uv")
    installer = (
        [uv, "pip", "install", "--python", sys.executable]
        if uv
        else [sys.executable, "-m", "pip", "install"]
    )
    # The wheels share one folder, which an installer replaces as a whole.
    pins = [f"{name}=={version}" for name, version in PINS.items()]
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        target = Path(scratch) / WHEELS.name
        subprocess.run([*installer, "-q", "--no-deps", "--target", str(target), *pins], check=True)
        shutil.rmtree(WHEELS, ignore_errors=True)
        target.rename(WHEELS)


def compile_source(source: Path) -> Path:
    """The object file of `source`, named after all that it depends on."""
    flags = [*FLAGS, "-O0" if source.stem in UNOPTIMISED else "-O2"]
    digest = hashlib.sha256(repr((flags, PINS)).encode())
    for path in (source, *sorted(SOURCES.glob("*.h"))):
        digest.update(path.read_bytes())
    result = LIBRARY.with_name(f"{source.stem}-{digest.hexdigest()[:12]}.o")
    if not result.exists():
        partial = result.with_suffix(".partial")
        includes = [f"-isystem{folder / 'include'}" for folder in (CUDA, CUDNN, NCCL)]
        subprocess.run(["g++", *flags, *includes, "-c", source, "-o", partial], check=True)
        partial.replace(result)
    return result


def build_simulator() -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_source, sorted(SOURCES.glob("*.cpp"))))
    stale = set(LIBRARY.parent.glob("*.o")) - set(objects)
    newest = max(path.stat().st_mtime_ns for path in objects)
    if stale or not LIBRARY.exists() or LIBRARY.stat().st_mtime_ns < newest:
        partial = LIBRARY.with_suffix(".partial")
        flags = ["-shared", "-pthread", "-Wl,-Bsymbolic,-z,defs,-z,nodelete"]
        subprocess.run(["g++", *flags, *objects, "-o", partial], check=True)
        partial.replace(LIBRARY)
    for path in stale:
        path.unlink()
    for alias in map(LIBRARY.with_name, ALIASES):
        if not alias.is_symlink():
            alias.symlink_to(LIBRARY.name)


def prepare() -> dict[str, str]:
    """Fetch and build what is missing, and return the variables that select the simulator."""
    LIBRARY.parent.mkdir(parents=True, exist_ok=True)
    with LIBRARY.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        unpack_wheels()
        build_simulator()
    return {
        "PADDLE_CUDA_LIBRARY_PATH": f"{LIBRARY.parent}{os.pathsep}{CUDA / 'lib'}",
        "GPU_SIMULATOR_LAPACK": os.fsdecode(library_path()),
        "PADDLE_CUDA_ARCH": "compute_90",
        "PADDLE_CUDA_CACHE": str(BUILD / "gpu-kernels"),
    }


def main(command: list[str]) -> None:
    if not command:
        sys.exit("usage: python -m gpu.simulate COMMAND...")
    if not shutil.which(command[0]):
        sys.exit(f"gpu.simulate: no command is called {command[0]}")
    os.execvpe(command[0], command, os.environ | prepare())


if __name__ == "__main__":
    main(sys.argv[1:])
