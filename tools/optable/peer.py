"""The half of `optable.upstream` that runs under the other interpreter.

Jobs run in a forked child. When one crashes or hangs, a new child takes over from the next.
"""

from __future__ import annotations

import functools
import os
import pickle
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import paddle
from optable.calls import Call, Value, to_values
from optable.spec import Sample

SECONDS_PER_JOB = 10


@dataclass
class Outcome:
    """What came of one call. Errors are kept as `Type: message`."""

    values: list[Value] = field(default_factory=list)
    gradients: list[Value] = field(default_factory=list)
    error: str | None = None
    gradient_error: str | None = None


class Unpickler(pickle.Unpickler):
    def persistent_load(self, pid: Any) -> Any:
        return getattr(paddle, pid)


def resolve(path: str) -> Any:
    """What a dotted path below `paddle` names, or None."""
    try:
        return functools.reduce(getattr, path.split("."), paddle)
    except (AttributeError, ImportError):  # A distribution may not be installed.
        return None


def _summary(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"


def observe(op: Callable[..., Any], sample: Sample, dtype: str, differentiate: bool) -> Outcome:
    try:
        outcome = Outcome(to_values(Call(sample, dtype).run(op)))
    except Exception as error:
        return Outcome(error=_summary(error))
    if differentiate:
        try:
            outcome.gradients = Call(sample, dtype).gradients(op)
        except Exception as error:
            outcome.gradient_error = _summary(error)
    return outcome


def _run(job: Path) -> Outcome:
    with job.open("rb") as file:
        paths, *arguments = Unpickler(file).load()
    for op in filter(None, map(resolve, paths)):
        return observe(op, *arguments)
    return Outcome(error=f"Missing: none of {paths} exists")


def main(directory: str) -> None:
    """Write an `.outcome` file beside each `.job` file."""
    jobs = sorted(Path(directory).glob("*.job"))

    def pending() -> list[Path]:
        return [job for job in jobs if not job.with_suffix(".outcome").exists()]

    def finish(job: Path, outcome: Outcome) -> None:
        job.with_suffix(".partial").write_bytes(pickle.dumps(outcome))
        job.with_suffix(".partial").rename(job.with_suffix(".outcome"))

    while pending():
        if (child := os.fork()) == 0:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                for job in pending():
                    signal.alarm(SECONDS_PER_JOB)
                    finish(job, _run(job))
            finally:
                os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        for job in pending()[:1]:
            cause = "Hang: no answer" if code == -signal.SIGALRM else f"Crash: status {code}"
            finish(job, Outcome(error=cause))
