"""Checks very large inputs, and that cost grows in proportion to size. It needs 10 GB of memory.

Usage: `python -m reliability.scale`.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import paddle

TOLERATED_GROWTH = 20  # For ten times the size; caches make a large case slower for each element.


def huge_tensor():
    x = paddle.ones([2**16, 2**15 + 1], "int8")
    x[-1, -1] = 3
    assert x.size > 2**31 and x.argmax().item() == x.size - 1
    assert x.flatten()[paddle.to_tensor([x.size - 1])].item() == 3
    assert (x + x).max().item() == 6 and x.T.contiguous()[-1, -1].item() == 3
    assert (x == 3).nonzero().tolist() == [[2**16 - 1, 2**15]]
    assert x.sum().item() == x.size + 2


def checkpoint(elements):
    with tempfile.TemporaryDirectory() as directory:
        x, path = paddle.ones([elements]), Path(directory, "big.pdparams")
        x[-1] = 7
        paddle.save({"x": x}, path)
        del x
        assert path.stat().st_size > 4 * elements
        assert paddle.load(path)["x"][-2:].tolist() == [1, 7]


def tape(nodes):
    y = x = paddle.ones([1], requires_grad=True)
    for _ in range(nodes):
        y = y + x
    y.backward()
    assert x.grad.item() == nodes + 1


def program(calls):
    def chain(x):
        for _ in range(calls // 2):
            x = x.T + 1
        return x

    with tempfile.TemporaryDirectory() as directory:
        paddle.jit.save(chain, f"{directory}/m", [paddle.static.InputSpec([2, 2])])
        predictor = paddle.inference.create_predictor(paddle.inference.Config(directory))
    assert predictor.run([paddle.zeros([2, 2])])[0].max().item() == calls // 2


def dataset(samples):
    loader = paddle.io.DataLoader(
        paddle.io.TensorDataset([paddle.arange(samples)]), batch_size=100, shuffle=True
    )
    assert sum(int(np.sum(x.numpy())) for (x,) in loader) == samples * (samples - 1) // 2


USUAL_SIZES = {tape: 100_000, program: 2000, dataset: 100_000, checkpoint: 2**30 // 10 + 1000}


def _measured(function, *args):
    start, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    function(*args)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, max(peak - before, 1024) / 1024


def cost(function, *args):
    """The processor seconds and the MiB that a call takes, in a process of its own."""
    with ProcessPoolExecutor(1) as pool:
        return np.array(pool.submit(_measured, function, *args).result())


def main():
    print("over 2**31 elements: {:.1f} s, {:.0f} MiB".format(*cost(huge_tensor)))
    worst = 0
    for function, size in USUAL_SIZES.items():
        usual, large = cost(function, size), cost(function, 10 * size)
        line = "{} of {:,}: {:.1f} s, {:.0f} MiB; {:.1f} and {:.1f} times those of a tenth"
        print(line.format(function.__name__, 10 * size, *large, *large / usual), flush=True)
        worst = max(worst, *large / usual)
    return worst > TOLERATED_GROWTH


if __name__ == "__main__":
    sys.exit(int(main()))
