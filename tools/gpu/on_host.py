"""Checks the back end on a machine with a GPU, offline: `python tools/gpu/on_host.py [STAGE...]`.

It needs NVIDIA's wheels and what `NEEDS` lists for each stage. Nothing is installed. What each
stage prints is also kept in build/gpu-host.
"""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pybind11

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "gpu-host"
STAGE_SECONDS = 470

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
WORKERS = ["-n", "8"] if importlib.util.find_spec("xdist") else []
TABLE = sorted(ROOT.glob("packages/*/tests/operators"))
KERNELS = ROOT / "packages/paddle-core/tests/gpu/test_gpu_kernels.py"
SANITIZER = [
    "env",
    "PADDLE_CUDA_EXACT_MEMORY=1",
    "compute-sanitizer",
    "--error-exitcode",
    "1",
    "--tool",
]
BENCH = [sys.executable, ROOT / "benchmarks/compare.py", "--gpu", "--rounds=1", "--seconds=1"]

STAGES = {
    "build": [
        [
            *("cmake", "-S", ROOT, "-B", BUILD, "-DCMAKE_BUILD_TYPE=Release"),
            f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
            f"-DPython_EXECUTABLE={sys.executable}",
        ],
        ["cmake", "--build", BUILD, "-j", str(os.cpu_count())],
        ["cmake", "--install", BUILD, "--prefix", BUILD / "src"],
    ],
    "tests": [[*PYTEST, *WORKERS, "-m", "gpu", *sorted(ROOT.glob("packages/*/tests/gpu"))]],
    "table": [[*PYTEST, *WORKERS, "--device", "gpu", *TABLE]],
    "sanitize": [
        [*SANITIZER, "memcheck", *PYTEST, KERNELS],
        [*SANITIZER, "racecheck", *PYTEST, KERNELS, "-k", "reductions or TestFused"],
    ],
    "demo": [[sys.executable, ROOT / "examples/digits.py", "--device=gpu", "--output", BUILD]],
    "bench": [BENCH],
}
# Modules, or programs on the PATH.
NEEDS = {
    "build": ["cmake"],
    "tests": ["pytest", "scipy_openblas32", "mpi4py", "mpiexec", "PIL"],
    "table": ["pytest", "scipy_openblas32", "scipy"],
    "sanitize": ["pytest", "compute-sanitizer"],
    "demo": ["mlxtend", "matplotlib"],
    "bench": ["torch"],
}


def missing_for(stage: str) -> list[str]:
    return [x for x in NEEDS[stage] if not (importlib.util.find_spec(x) or shutil.which(x))]


def environment() -> dict[str, str]:
    """Puts a copy of paddle-core, around the extension that was built here, first on the path."""
    shutil.copytree(ROOT / "packages/paddle-core/src", BUILD / "src", dirs_exist_ok=True)
    folders = [BUILD / "src", *ROOT.glob("packages/*/src"), os.environ.get("PYTHONPATH")]
    path = os.pathsep.join(map(str, filter(None, folders)))
    return os.environ | {"PYTHONPATH": path, "PYTHONUNBUFFERED": "1"}


def passes(stage: str) -> bool:
    commands, variables = STAGES[stage], environment()
    # `timeout` ends a command's children too, and says 124 when it has.
    limit = ["timeout", str(STAGE_SECONDS if stage == "build" else STAGE_SECONDS // len(commands))]
    with (BUILD / f"{stage}.log").open("w") as log:
        for command in commands:
            output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            with subprocess.Popen([*limit, *command], cwd=ROOT, env=variables, **output) as process:
                for line in process.stdout:
                    print(line, end="", flush=True)
                    log.write(line)
            if process.returncode != 0:
                print(f"{stage} failed with status {process.returncode}.")
                return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(STAGES))
    stages = parser.parse_args().stages or list(STAGES)
    if unknown := [stage for stage in stages if stage not in STAGES]:
        parser.error(f"no stage is called {unknown[0]!r}; choose from {', '.join(STAGES)}")
    if lacking := [f"{x} needs {', '.join(found)}" for x in stages if (found := missing_for(x))]:
        parser.error(f"{'; '.join(lacking)}. Install them, or name other stages")
    if "build" in stages and not passes("build"):
        return 1
    # Without this, the tests would all be skipped, and seem to pass.
    probe = [sys.executable, "-c", "import paddle; paddle.set_device('gpu')"]
    if subprocess.run(probe, env=environment()).returncode != 0:
        return 1
    failed = [stage for stage in stages if stage != "build" and not passes(stage)]
    print(f"Failed: {', '.join(failed)}" if failed else "All stages passed.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
