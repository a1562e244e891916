"""Compare rows of the operator table with upstream Paddle, or record its outputs.

    python -m optable.upstream --peer /path/to/python [--record] [-k NAME] FILE...

The peer is a command that starts a Python with `paddlepaddle` and pytest installed.
"""

from __future__ import annotations

import argparse
import os
import pickle
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import paddle
from optable import recorded
from optable.calls import Value
from optable.compare import TOLERANCES, assert_close, assert_same_dtypes
from optable.peer import Outcome, observe, resolve
from optable.rows import ROOT, load_rows
from optable.spec import OpSpec, Sample
from optable.suite import GRADIENT_SLACK, describe, usual_dtype

NAMESPACES = (
    "",
    "nn.functional.",
    "linalg.",
    "fft.",
    "signal.",
    "text.",
    "special.",
    "vision.ops.",
    "Tensor.",
    "tensor.",
    "tensor.random.",
)
PEER_SCRIPT = """
import sys
sys.path.append(sys.argv[1])
from optable.peer import main
main(sys.argv[2])
"""


class Job(NamedTuple):
    test_file: Path
    spec: OpSpec
    sample: Sample
    dtype: str
    is_valid: bool

    @property
    def arguments(self) -> tuple[Sample, str, bool]:
        return self.sample, self.dtype, self.is_valid and self.spec.grad_order > 0


class _Pickler(pickle.Pickler):
    def persistent_id(self, obj: Any) -> str | None:
        return str(obj).removeprefix("paddle.") if isinstance(obj, paddle.dtype) else None


def list_jobs(test_file: Path) -> list[Job]:
    jobs = []
    for spec in load_rows(test_file):
        # Upstream has few half-precision kernels for the CPU.
        dtypes = [name for name in spec.dtypes if not name.endswith("float16")] or spec.dtypes
        jobs += [Job(test_file, spec, s, name, True) for s in spec.samples for name in dtypes]
        jobs += [Job(test_file, spec, e.sample, usual_dtype(spec), False) for e in spec.errors]
    return [job for job in jobs if job.sample.difference is None]


def public_paths(spec: OpSpec) -> list[str]:
    paths = [namespace + spec.name for namespace in NAMESPACES]
    defined_at = f"{spec.op.__module__}.{spec.name}".removeprefix("paddle.")
    return [*(path for path in paths if resolve(path) is spec.op), defined_at]


def ask_peer(peer: str, jobs: Sequence[Job]) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as directory:
        files = [Path(directory, f"{index:06}.job") for index in range(len(jobs))]
        for job, path in zip(jobs, files, strict=True):
            with path.open("wb") as file:
                _Pickler(file).dump((public_paths(job.spec), *job.arguments))
        finished = subprocess.run(
            [*shlex.split(peer), "-c", PEER_SCRIPT, str(ROOT / "tools"), directory],
            env=os.environ | {"PYTHONPATH": ""},  # Our own `paddle` must not reach the peer.
            capture_output=True,
            text=True,
            errors="replace",
        )
        if finished.returncode:
            sys.exit(f"the peer failed: {finished.stderr.strip().rpartition(os.linesep)[2]}")
        return [pickle.loads(path.with_suffix(".outcome").read_bytes()) for path in files]


def find_difference(job: Job, ours: Outcome, theirs: Outcome) -> str | None:
    if ours.error or theirs.error:
        kinds = {(outcome.error or "").partition(":")[0] for outcome in (ours, theirs)}
        if len(kinds) == 1 and not job.is_valid:
            return None
        return f"ours: {ours.error or 'succeeds'}\n    upstream: {theirs.error or 'succeeds'}"
    stage, scale = "result", job.spec.tolerance
    try:
        assert_same_dtypes(ours.values, theirs.values)
        if job.spec.check is not None:  # No single right value: only the shapes must agree.
            shapes = [[value.array.shape for value in side.values] for side in (ours, theirs)]
            assert shapes[0] == shapes[1], f"the shapes are {shapes[0]}, expected {shapes[1]}"
            return None
        assert_close(ours.values, theirs.values, job.dtype, scale)
        stage = "gradient"
        assert not ours.gradient_error, f"ours: {ours.gradient_error}"
        if not theirs.gradient_error:  # Having a gradient that upstream lacks breaks no program.
            assert_close(ours.gradients, theirs.gradients, job.dtype, scale * GRADIENT_SLACK)
    except AssertionError as error:
        return f"{stage}: {' '.join(str(error).split())[:500]}"
    return None


def record(test_file: Path, answers: Sequence[tuple[Job, Outcome]]) -> None:
    records: dict[str, list[Value]] = {}
    # The most precise dtype comes last, and replaces the others under the same key.
    for job, outcome in sorted(answers, key=lambda pair: -TOLERANCES.get(pair[0].dtype, 0)):
        if (
            job.test_file == test_file
            and job.is_valid
            and job.spec.is_recorded
            and not outcome.error
        ):
            records[recorded.key(job.spec, job.sample, job.dtype)] = outcome.values
    if records:
        recorded.save(test_file, records)
    print(f"{test_file}: recorded {len(records)} calls")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--peer", required=True, help="the command that starts upstream's Python")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--record", action="store_true", help="store outputs as references")
    choice.add_argument("-k", default="", metavar="NAME", help="only operators containing NAME")
    options = parser.parse_args()

    jobs = [job for file in options.files for job in list_jobs(file) if options.k in job.spec.name]
    answers = list(zip(jobs, ask_peer(options.peer, jobs), strict=True))
    if options.record:
        for file in options.files:
            record(file, answers)
    differing: set[tuple[int, int]] = set()
    for job, theirs in answers:
        identity = (id(job.spec), id(job.sample))
        if identity in differing:  # One report a sample, not one a dtype.
            continue
        if difference := find_difference(job, observe(job.spec.op, *job.arguments), theirs):
            differing.add(identity)
            print(f"{job.spec.name}({describe(job.sample)}) in {job.dtype}\n    {difference}")
    print(f"{len(jobs)} calls compared; {len(differing)} samples differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
