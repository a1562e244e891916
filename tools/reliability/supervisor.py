"""Runs numbered trials in a child process, so that a crash or a hang is only one verdict."""

import collections
import contextlib
import multiprocessing
import os
import resource
import signal

SPARE_BYTES = 1 << 29
SLOW_SECONDS = 0.5
HANG_SECONDS = 30
IS_SANITIZED = "san" in os.environ.get("LD_PRELOAD", "")


class Slow(BaseException):
    """Interrupts a trial as Ctrl-C would. Long work that can be interrupted is no hang."""


def _interrupt(*_):
    raise Slow


def _limit_memory():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not IS_SANITIZED:  # Sanitizers reserve terabytes of addresses.
        with open("/proc/self/statm") as file:
            used = int(file.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + SPARE_BYTES,) * 2)


def _work(prepare, numbers, pipe):
    _limit_memory()
    signal.signal(signal.SIGALRM, _interrupt)
    for number in numbers:
        label, trial = prepare(number)
        pipe.send(label)
        try:
            signal.setitimer(signal.ITIMER_REAL, SLOW_SECONDS)
            verdict = trial()
            signal.setitimer(signal.ITIMER_REAL, 0)
        except Slow:
            verdict = "interrupted", ""
        pipe.send(verdict)


def supervise(prepare, numbers):
    """Yield the label, the verdict and a detail of each trial.

    `prepare(number)` returns a label, and a function that returns the other two.
    """
    left = collections.deque(numbers)
    while left:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(
            target=_work, args=(prepare, left, sender)
        )
        child.start()
        sender.close()
        try:
            while left:
                label, verdict = f"trial {left.popleft()}", None
                with contextlib.suppress(EOFError):
                    label = receiver.recv()
                    verdict = receiver.recv() if receiver.poll(HANG_SECONDS) else ("HANG", "")
                if verdict is None:
                    child.join()
                    verdict = "CRASH", f"exit status {child.exitcode}"
                yield label, *verdict
                if verdict[0] in ("HANG", "CRASH"):
                    break
        finally:
            child.kill()
            child.join()


def report(results):
    """Print the faults, whose verdicts are in capitals, and the counts. Returns the faults."""
    counts, faults = collections.Counter(), []
    for label, verdict, detail in results:
        counts[verdict] += 1
        if verdict.isupper():
            faults.append(f"{verdict} {label}: {detail}")
            print(faults[-1], flush=True)
    print(f"{counts.total()} trials:", ", ".join(f"{n} {verdict}" for verdict, n in counts.items()))
    return faults
