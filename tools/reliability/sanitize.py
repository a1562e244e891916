"""Checks the core under sanitizers: `python -m reliability.sanitize address|thread`.

Further arguments are given to Python in place of the usual checks.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pybind11

ROOT = Path(__file__).resolve().parents[2]
PYTEST = ["-m", "pytest", "-q", "-s"]  # A report ends the process, so it must not be captured.
OPERATORS = sorted(map(str, ROOT.glob("packages/*/tests/operators")))
# The operator table's tensors are too small for tiles, threads and fused convolutions.
LARGER = ["packages/paddle-core/tests/native", "packages/paddle-graph/tests/test_plans.py"]
KINDS = {
    "address": (
        "address,undefined",
        "libasan.so",
        [PYTEST + LARGER + OPERATORS, ["-m", "reliability.arguments", "100000"]],
    ),
    "thread": ("thread", "libtsan.so", [[*PYTEST, "packages/paddle-all/tests/test_threads.py"]]),
}

# An editable install redirects `paddle._C` to the ordinary build, whatever the path says.
WITHOUT_REDIRECTION = """
import sys
sys.meta_path[:] = [x for x in sys.meta_path if not x.__module__.startswith("_editable")]
"""
IS_INSTRUMENTED = "import paddle; assert 'sanitize-' in paddle._C.__file__, paddle._C.__file__"


def build(kind, sanitizers):
    """Returns a directory with a copy of paddle-core around the instrumented extension."""
    directory = ROOT / "build" / f"sanitize-{kind}"
    settings = {
        "PADDLE_SANITIZE": sanitizers,
        "CMAKE_BUILD_TYPE": "Sanitize",
        "CMAKE_CXX_FLAGS": "-O1",
        "pybind11_DIR": pybind11.get_cmake_dir(),
        "Python_EXECUTABLE": sys.executable,
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", ROOT, "-B", directory, "-GNinja", *options], check=True)
    subprocess.run(["cmake", "--build", directory, "-j", str(os.cpu_count())], check=True)
    shutil.rmtree(package := directory / "src/paddle", ignore_errors=True)
    shutil.copytree(ROOT / "packages/paddle-core/src/paddle", package)
    shutil.copy(next(directory.glob("_C*.so")), package)
    (package.parent / "sitecustomize.py").write_text(WITHOUT_REDIRECTION)
    return package.parent


def main(kind, *command):
    sanitizers, runtime, checks = KINDS[kind]
    sources = [build(kind, sanitizers), *ROOT.glob("packages/*/src"), ROOT / "tools"]
    ask = ["c++", "-print-file-name={}"]
    libraries = [
        subprocess.check_output([ask[0], ask[1].format(name)], text=True).strip()
        for name in (runtime, "libstdc++.so")  # The second must be there for exceptions to be seen.
    ]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, sources)),
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=1024",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "TSAN_OPTIONS": "halt_on_error=1",
    }
    subprocess.run([sys.executable, "-c", IS_INSTRUMENTED], env=environment, check=True)
    runs = [[sys.executable, *check] for check in ([command] if command else checks)]
    return max(abs(subprocess.run(run, cwd=ROOT, env=environment).returncode) for run in runs)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
