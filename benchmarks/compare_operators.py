"""Time the most used operators under Paddle and PyTorch, and print the speed-ups.

Usage: `python benchmarks/compare_operators.py TORCH_PYTHON [OPERATOR ...]`.
"""

import json
import shlex
import statistics
import subprocess
import sys
import timeit

from suite.frameworks import FRAMEWORKS
from suite.operators import CALLS, LAYOUTS, call


def best_seconds(function):
    number = max(int(0.002 / min(timeit.repeat(function, number=1, repeat=3))), 1)
    return min(timeit.repeat(function, number=number, repeat=7)) / number


def measure(python, framework, names):
    return json.loads(subprocess.check_output([*python, __file__, framework, *names]))


def main(peer, *names):
    names = names or list(CALLS)
    if peer in FRAMEWORKS:
        fw = FRAMEWORKS[peer]()
        print([[best_seconds(call(fw, name, layout)) for layout in LAYOUTS] for name in names])
        return
    rounds = [
        (measure([sys.executable], "paddle", names), measure(shlex.split(peer), "torch", names))
        for _ in range(3)
    ]
    print(f"{'':<20}" + "".join(f"{layout:>15}" for layout in LAYOUTS))
    ratios = []
    for row, name in enumerate(names):
        for column in range(len(LAYOUTS)):
            ours, theirs = (min(each[side][row][column] for each in rounds) for side in (0, 1))
            ratios.append(theirs / ours)
        print(f"{name:<20}" + "".join(f"{ratio:>15.2f}" for ratio in ratios[-len(LAYOUTS) :]))
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
