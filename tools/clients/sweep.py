"""Runs the models of PaddleClas, PaddleSeg, PaddleDetection and PaddleNLP, forward and backward.

    python tools/clients/sweep.py run theirs.json    # where Paddle and the libraries are installed
    python tools/clients/sweep.py run ours.json      # the same, with this implementation
    python tools/clients/sweep.py compare theirs.json ours.json

Both start from one seed, and so from the same weights. The libraries contact servers when they are
imported, so run this without a network. A run goes on from the results that its file already has.
"""

import argparse
import collections
import json
import multiprocessing
import random
import re
import traceback
from pathlib import Path

import numpy as np

SECONDS = 150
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


def measure(build):
    import paddle

    for seed in (paddle.seed, np.random.seed, random.seed):
        seed(1)
    model, inputs = build()
    model.eval()
    outputs, parameters = tensors(model(*inputs)), model.parameters()
    weights = [float(np.abs(digest(x)).sum()) for x in parameters]
    record = {"weights": [weights], "outputs": [digest(x) for x in outputs], "gradients": []}
    if terms := [(x * x.detach().sign()).mean() for x in outputs if x.size and not x.stop_gradient]:
        sum(terms).backward()
        grads = [0 if x.grad is None else np.linalg.norm(x.grad.numpy()) for x in parameters]
        record["gradients"].append(list(map(float, grads)))
    return record


def in_child(build):
    """So that a crash or a hang is one result among the others."""

    def work():
        try:
            sender.send(measure(build))
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            sender.send({"error": f"{error!r:.300} at {Path(place.filename).name}:{place.lineno}"})

    receiver, sender = multiprocessing.Pipe(duplex=False)
    (child := multiprocessing.get_context("fork").Process(target=work)).start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(SECONDS) else {"error": "timed out"}
    except EOFError:
        return {"error": "crashed"}
    finally:
        child.kill()
        child.join()


def run(path, pattern):
    from catalogue import LIBRARIES

    results = json.loads(path.read_text()) if path.exists() else {}
    for library, cases in LIBRARIES.items():
        for name, build in list(cases()):
            if (key := f"{library}/{name}") not in results and re.search(pattern, key):
                results[key] = in_child(build)
                path.with_suffix(".part").write_text(json.dumps(results))
                path.with_suffix(".part").replace(path)


def difference(theirs, ours):
    for part in ("weights", "outputs", "gradients"):
        if list(map(len, theirs[part])) != list(map(len, ours[part])):
            return f"the {part} differ in size"
        for a, b in zip(theirs[part], ours[part], strict=True):
            scale = np.abs(np.nan_to_num(a)).max(initial=1e-30)
            if not np.allclose(a, b, 0, TOLERANCE * scale, equal_nan=True):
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
    options = parser.parse_args()
    if options.action == "run":
        run(options.files[0], options.only)
    else:
        compare(*(json.loads(path.read_text()) for path in options.files))
