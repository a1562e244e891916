"""Runs the models of PaddleClas, PaddleSeg, PaddleDetection and PaddleNLP, forward and backward.

    python tools/clients/sweep.py run theirs.json    # where Paddle and the libraries are installed
    python tools/clients/sweep.py run ours.json      # the same, with this implementation
    python tools/clients/sweep.py compare theirs.json ours.json

Both start from one seed, and so from nearly the same weights. To find why a model disagrees, run it
on both sides again, into new files, with --weights, then with --float64, then --batch-statistics.

The libraries contact servers when they are imported, so run this without a network. A run goes on
from the results that its file already has.
"""

import argparse
import collections
import functools
import json
import multiprocessing
import random
import re
import traceback
from pathlib import Path

import numpy as np

TOLERANCE = 2e-3


def digest(x):
    """Up to 64 evenly spaced elements."""
    flat = np.asarray(x.numpy(), np.float64).ravel()
    return flat[:: max(len(flat) // 64, 1)][:64].tolist()


def tensors(value):
    if hasattr(value, "stop_gradient"):
        return [value]
    items = (
        value.values()
        if isinstance(value, dict)
        else value
        if isinstance(value, list | tuple)
        else ()
    )
    return [x for item in items for x in tensors(item)]


def norm(x):
    """In float64, since the squares of an untrained network's gradients can overflow float32."""
    return float(np.linalg.norm(np.asarray(x.numpy(), np.float64)))


def share_weights(model, path):
    """The first side to run leaves its weights at `path`, and the second takes them."""
    import paddle

    if path.exists():
        model.set_state_dict(paddle.load(str(path), return_numpy=True))
    else:
        paddle.save(model.state_dict(), f"{path}.part")
        Path(f"{path}.part").replace(path)


def mapped(change, inputs):
    return [
        {key: change(item) for key, item in x.items()} if isinstance(x, dict) else change(x)
        for x in inputs
    ]


def measure(key, build, options):
    import paddle

    for seed in (paddle.seed, np.random.seed, random.seed):
        seed(1)
    model, inputs = build()
    model.eval()
    if options.weights:
        share_weights(model, options.weights / f"{key}.pdparams")
    if options.float64:
        model.to(dtype="float64")
        inputs = mapped(lambda x: x.astype("float64") if x.is_floating_point() else x, inputs)
    if options.batch_statistics:
        # With one sample, pooling after a batch norm would leave nothing but rounding error.
        inputs = mapped(lambda x: paddle.concat([x, x.flip(-1)]), inputs)
        for layer in model.sublayers():
            if "BatchNorm" in type(layer).__name__:
                layer.train()
    outputs, parameters = tensors(model(*inputs)), model.parameters()
    weights = [float(np.abs(digest(x)).sum()) for x in parameters]
    record = {"weights": [weights], "outputs": [digest(x) for x in outputs], "gradients": []}
    if terms := [(x * x.detach().sign()).mean() for x in outputs if x.size and not x.stop_gradient]:
        sum(terms).backward()
        record["gradients"].append([0 if x.grad is None else norm(x.grad) for x in parameters])
    return record


def in_child(job, seconds):
    """So that a crash or a hang is one result among the others."""

    def work():
        try:
            sender.send(job())
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            sender.send({"error": f"{error!r:.300} at {Path(place.filename).name}:{place.lineno}"})

    receiver, sender = multiprocessing.Pipe(duplex=False)
    (child := multiprocessing.get_context("fork").Process(target=work)).start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(seconds) else {"error": "timed out"}
    except EOFError:
        return {"error": "crashed"}
    finally:
        child.kill()
        child.join()


def run(path, options):
    from catalogue import LIBRARIES

    results = json.loads(path.read_text()) if path.exists() else {}
    for library, cases in LIBRARIES.items():
        for name, build in list(cases()):
            if (key := f"{library}/{name}") not in results and re.search(options.only, key):
                job = functools.partial(measure, key, build, options)
                results[key] = in_child(job, options.seconds)
                path.with_suffix(".part").write_text(json.dumps(results))
                path.with_suffix(".part").replace(path)


def difference(theirs, ours):
    for part in ("weights", "outputs", "gradients"):
        if list(map(len, theirs[part])) != list(map(len, ours[part])):
            return f"the {part} differ in size"
        for a, b in zip(theirs[part], ours[part], strict=True):
            sides = {"on Paddle": a, "here": b}
            if broken := [side for side, values in sides.items() if not np.isfinite(values).all()]:
                return f"the {part} are not finite {' and '.join(broken)}"
            scale = np.abs(a).max(initial=1e-30)
            if not np.allclose(a, b, 0, TOLERANCE * scale):
                return f"the {part} differ by {np.abs(np.subtract(a, b)).max() / scale:.1e}"
    return None


def compare(theirs, ours):
    counts = collections.defaultdict(lambda: np.zeros(4, int))
    for key in sorted(theirs.keys() & ours.keys()):
        runs = ["error" not in results[key] for results in (theirs, ours)]
        problem = difference(theirs[key], ours[key]) if all(runs) else ours[key].get("error")
        counts[key.partition("/")[0]] += [1, *runs, all(runs) and not problem]
        if problem and runs[0]:
            print(f"{key}: {problem}")
    print("| Library | Tried | Run on Paddle | Run here | Agree |\n|---|---|---|---|---|")
    for library, row in counts.items():
        print("|", " | ".join(map(str, (library, *row))), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["run", "compare"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--only", default="", help="a pattern for LIBRARY/MODEL")
    parser.add_argument("--seconds", type=float, default=150, help="the time limit for a model")
    parser.add_argument("--weights", type=Path, help="a folder through which to share the weights")
    parser.add_argument("--float64", action="store_true", help="rules out rounding")
    parser.add_argument(
        "--batch-statistics",
        action="store_true",
        help="batch norms work as in training, so that values do not grow with depth",
    )
    options = parser.parse_args()
    if options.action == "run":
        run(options.files[0], options)
    else:
        compare(*(json.loads(path.read_text()) for path in options.files))
