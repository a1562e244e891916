"""Time the reference workloads under Paddle and PyTorch, and print the ratios.

Each measurement has a process of its own, so that the two thread pools never compete.
"""

from __future__ import annotations

import argparse
import math
import shlex
import statistics
import subprocess
import sys
import time

from suite.frameworks import FRAMEWORKS, ON_GPU, make
from suite.workloads import OTHERS, REFERENCE, WORKLOADS


def median_milliseconds(framework: str, workload: str, seconds: float) -> float:
    fw = make(framework)
    step = WORKLOADS[workload](fw)
    burst = 10 if fw.is_gpu else 1  # Lets the host run ahead of the device, as it does in training.
    for _ in range(3):
        result = step()
    durations: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(durations) < 3 or time.perf_counter() < deadline:
        fw.synchronize()
        start = time.perf_counter()
        for _ in range(burst):
            result = step()
        fw.synchronize()
        durations.append((time.perf_counter() - start) / burst)
    if not math.isfinite(float(result.detach().sum())):
        raise FloatingPointError(f"the result of {workload} is not finite")
    return statistics.median(durations) * 1e3


def measure(python: list[str], framework: str, workload: str, seconds: float) -> float:
    """Milliseconds a step, measured in a new process; NaN if that fails."""
    command = [*python, __file__, workload, f"--only={framework}", f"--seconds={seconds}"]
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode == 0:
        return float(finished.stdout.split()[-1])
    cause = finished.stderr.strip().rpartition("\n")[2] or f"status {finished.returncode}"
    print(f"{workload} failed under {framework}: {cause}", file=sys.stderr)
    return math.nan


def draw(path: str, names: list[str], ratios: list[float]) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 0.9 + 0.3 * len(names)), layout="constrained")
    axes.bar_label(axes.barh(names, ratios, color="#2962ff"), fmt="%.1f×", padding=3)  # noqa: RUF001
    axes.axvline(1, color="black", linewidth=1)
    axes.invert_yaxis()
    axes.set_xlabel("Speed-up over the peer")
    axes.spines[["top", "right"]].set_visible(False)
    with pyplot.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--seconds", type=float, default=2.0, help="for each measurement")
    parser.add_argument(
        "--torch-python",
        type=shlex.split,
        default=[sys.executable],
        metavar="COMMAND",
        help="starts a Python that has PyTorch (default: this one)",
    )
    parser.add_argument("--others", action="store_true", help="the workloads beyond the reference")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--gpu", action="store_true", help="larger sizes, mostly in bfloat16")
    mode.add_argument(
        "--compiled", action="store_true", help="to_static, beside ONNX Runtime in inference"
    )
    parser.add_argument("--rounds", type=int, default=2, help="turns; the best of each side counts")
    parser.add_argument("--chart", metavar="FILE", help="also draw the speed-ups, as SVG or PNG")
    parser.add_argument(
        "--only", choices=FRAMEWORKS | ON_GPU, help="time one framework, in this process"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in WORKLOADS]:
        parser.error(f"no workload is called {unknown[0]!r}; choose from {', '.join(WORKLOADS)}")
    names = options.names or list(OTHERS if options.others else REFERENCE)
    if options.only:
        for name in names:
            print(name, median_milliseconds(options.only, name, options.seconds))
        return

    print(f"{'workload':<18}{'Paddle ms':>12}{'peer ms':>12}{'speed-up':>10}")
    frameworks = ("compiled", "onnxruntime") if options.compiled else ("paddle", "torch")
    if options.gpu:
        frameworks = tuple(ON_GPU)
    sides, ratios = list(zip(([sys.executable], options.torch_python), frameworks, strict=True)), []
    for name in names:
        times = [
            measure(python, framework, name, options.seconds)
            for python, framework in sides * options.rounds
        ]
        ours, theirs = min(times[::2]), min(times[1::2])
        ratios.append(theirs / ours)
        print(f"{name:<18}{ours:>12.3f}{theirs:>12.3f}{ratios[-1]:>10.2f}", flush=True)
    print(f"{'geometric mean':<42}{statistics.geometric_mean(ratios):>10.2f}")
    if options.chart:
        draw(options.chart, names, ratios)


if __name__ == "__main__":
    main()
