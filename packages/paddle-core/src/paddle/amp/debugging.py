"""Finds where numbers overflow, and in which precision operators run."""

from __future__ import annotations

import contextlib
import csv
import enum
import functools
import json
import os
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument, precondition_not_met
from paddle._files import replacing
from paddle.framework import mode
from paddle.utils.structure import flatten

__all__ = [
    "DebugMode",
    "TensorCheckerConfig",
    "check_layer_numerics",
    "check_numerics",
    "collect_operator_stats",
    "compare_accuracy",
    "disable_operator_stats_collection",
    "disable_tensor_checker",
    "enable_operator_stats_collection",
    "enable_tensor_checker",
]

Function = TypeVar("Function", bound=Callable[..., Any])

_LARGEST_HALF = 65504.0
_UNINITIALISED = ("empty", "empty_like")


class DebugMode(enum.Enum):
    """What is reported: NaN and infinity as an error, or in print; also what float16 could not
    hold; or every tensor.

    Examples:
        >>> paddle.amp.debugging.DebugMode.CHECK_ALL.value
        3
    """

    CHECK_NAN_INF_AND_ABORT = 0
    CHECK_NAN_INF = 1
    CHECK_ALL_FOR_OVERFLOW = 2
    CHECK_ALL = 3


class _Figures(NamedTuple):
    op: str
    tensor: str
    dtype: str
    numel: int
    num_nan: int
    num_inf: int
    num_zero: int
    max: float
    min: float
    mean: float

    @classmethod
    def of(cls, x: Tensor, op: str, name: str) -> _Figures:
        values = _C.to_array(_C.cast(_C.detach(x), "float64"))
        counts = (int(mask.sum()) for mask in (np.isnan(values), np.isinf(values), values == 0))
        with np.errstate(all="ignore"):
            levels = [float(f(values)) if values.size else 0.0 for f in (np.max, np.min, np.mean)]
        return cls._make([op, name, x.dtype.label, values.size, *counts, *levels])

    @property
    def is_broken(self) -> bool:
        return self.num_nan + self.num_inf > 0

    def report(self, debug_mode: DebugMode, directory: str | None = None, where: str = "") -> None:
        overflows = max(self.max, -self.min) > _LARGEST_HALF
        level = 0 if self.is_broken else 2 if overflows else 3
        if level > debug_mode.value:
            return
        text = ", ".join(f"{key}={value}" for key, value in self._asdict().items())
        if directory is not None:
            os.makedirs(directory, exist_ok=True)
            with open(Path(directory, f"worker_{os.getpid()}.log"), "a", encoding="utf-8") as log:
                print(json.dumps(self._asdict()), file=log)
        if debug_mode is DebugMode.CHECK_NAN_INF_AND_ABORT:
            raise precondition_not_met(f"there is a NaN or an infinity: {text}.{where}")
        if directory is None:
            print(f"[PRECISION] {text}{where}")


def _floats(tree: Any) -> list[Tensor]:
    tensors = (x for x in flatten(tree) if isinstance(x, Tensor) and x._device != "meta")
    return [x for x in tensors if x.dtype.is_floating_point]


def check_numerics(
    tensor: Tensor,
    op_type: str,
    var_name: str,
    debug_mode: DebugMode = DebugMode.CHECK_NAN_INF_AND_ABORT,
) -> tuple[Tensor, Tensor]:
    """Look at the elements of one tensor.

    Args:
        tensor: What to look at.
        op_type: The operator to name in a report.
        var_name: What to call the tensor there.
        debug_mode: What to report.

    Returns:
        The counts of NaNs, infinities and zeros; and the maximum, the minimum and the mean.

    Examples:
        >>> x = paddle.to_tensor([0.0, 4.0])
        >>> [part.tolist() for part in paddle.amp.debugging.check_numerics(x, "input", "x")]
        [[0, 0, 1], [4.0, 0.0, 2.0]]
    """
    figures = _Figures.of(tensor, op_type, var_name)
    figures.report(debug_mode)
    return paddle.to_tensor(figures[4:7], "int64"), paddle.to_tensor(figures[7:], "float32")


def check_layer_numerics(func: Function) -> Function:
    """Decorate a layer's `forward`, so that a NaN or an infinity in or out of it is an error.

    Args:
        func: The method.

    Examples:
        >>> class Checked(nn.Layer):
        ...     @paddle.amp.debugging.check_layer_numerics
        ...     def forward(self, x):
        ...         return x * 2
        >>> Checked()(paddle.ones([1])).tolist()
        [2.0]
    """

    def check(layer: object, role: str, tree: Any) -> Any:
        for number, x in enumerate(_floats(tree)):
            check_numerics(x, type(layer).__name__, f"{role} {number}")
        return tree

    @functools.wraps(func)
    def checked(self: object, *args: Any, **kwargs: Any) -> Any:
        check(self, "input", [args, kwargs])
        return check(self, "output", func(self, *args, **kwargs))

    return cast(Function, checked)


class TensorCheckerConfig:
    """The options of `enable_tensor_checker`.

    Args:
        enable: Whether to check at all.
        debug_mode: What to report.
        output_dir: A directory for the reports, instead of printing them.
        checked_op_list: The only operators to check.
        skipped_op_list: Operators not to check.
        debug_step: The first and the end of the steps to check. Each call of
            `enable_tensor_checker` with this object begins a step, from 0.
        stack_height_limit: How many of the calling lines a report shows.

    Examples:
        >>> config = paddle.amp.debugging.TensorCheckerConfig(True, skipped_op_list=["log"])
    """

    def __init__(
        self,
        enable: bool,
        debug_mode: DebugMode = DebugMode.CHECK_NAN_INF_AND_ABORT,
        output_dir: str | None = None,
        checked_op_list: Sequence[str] | None = None,
        skipped_op_list: Sequence[str] | None = None,
        debug_step: Sequence[int] | None = None,
        stack_height_limit: int = 1,
    ) -> None:
        if debug_step is not None and not (len(debug_step) == 2 and debug_step[0] < debug_step[1]):
            raise invalid_argument(f"debug_step must be a start and an end, not {debug_step}.")
        self.enable, self.debug_mode, self.output_dir = enable, debug_mode, output_dir
        self.checked_op_list, self.skipped_op_list = checked_op_list, skipped_op_list
        self.debug_step, self.stack_height_limit = debug_step, stack_height_limit
        self.current_step_id = 0

    def _look_at(self, name: str, results: Any) -> None:
        is_skipped = name in (*_UNINITIALISED, *(self.skipped_op_list or ()))
        if is_skipped or name not in (self.checked_op_list or [name]):
            return
        for number, x in enumerate(_floats(results)):
            self._check(x, name, f"output {number}")
            if not x.stop_gradient and not x.is_leaf:
                x.register_hook(functools.partial(self._check, op=name, name=f"grad {number}"))

    def _check(self, x: Tensor, op: str, name: str) -> None:
        figures, where = _Figures.of(x, op, name), ""
        if figures.is_broken and self.stack_height_limit > 0:
            own = os.path.dirname(paddle.__file__)
            frames = [frame for frame in traceback.extract_stack() if own not in frame.filename]
            where = "\n" + "".join(traceback.format_list(frames[-self.stack_height_limit :]))
        figures.report(self.debug_mode, self.output_dir, where)


def enable_tensor_checker(checker_config: TensorCheckerConfig) -> None:
    """Check the results of this thread's eager operators from now on, and their gradients.

    Args:
        checker_config: What to check, and how.

    Examples:
        >>> debugging = paddle.amp.debugging
        >>> debugging.enable_tensor_checker(debugging.TensorCheckerConfig(True))
        >>> try:
        ...     paddle.zeros([1]).log()
        ... except RuntimeError as error:
        ...     print("op=log" in str(error))
        True
        >>> debugging.disable_tensor_checker()
    """
    config, step = checker_config, checker_config.current_step_id
    config.current_step_id += 1
    is_due = config.enable and (config.debug_step is None or step in range(*config.debug_step))
    mode.set_observer("checker", config._look_at if is_due else None)


def disable_tensor_checker() -> None:
    """Stop checking.

    Examples:
        >>> paddle.amp.debugging.disable_tensor_checker()
    """
    mode.set_observer("checker", None)


_calls: Counter[tuple[str, str]] = Counter()
_COLUMNS = ("float16", "bfloat16", "float32", "other")


def _count(name: str, results: Any) -> None:
    label = next((x.dtype.label for x in _floats(results)), None)
    _calls[name, label if label in _COLUMNS else "other"] += 1


def enable_operator_stats_collection() -> None:
    """Start counting this thread's operator calls by the dtypes of their results.

    Examples:
        >>> paddle.amp.debugging.enable_operator_stats_collection()
        >>> paddle.amp.debugging.disable_operator_stats_collection()
        operator                  float16  bfloat16   float32     other
    """
    _calls.clear()
    mode.set_observer("statistics", _count)


def disable_operator_stats_collection() -> None:
    """Stop counting, and print the table, if counting had begun.

    Examples:
        >>> paddle.amp.debugging.disable_operator_stats_collection()
    """
    if mode.set_observer("statistics", None) is None:
        return
    print(f"{'operator':<23}" + "".join(f"{column:>10}" for column in _COLUMNS))
    for name in sorted({name for name, _ in _calls}):
        print(f"{name:<23}" + "".join(f"{_calls[name, column]:>10}" for column in _COLUMNS))


@contextlib.contextmanager
def collect_operator_stats() -> Iterator[None]:
    """Count the operator calls of a `with` block by dtype, and print the table.

    Examples:
        >>> x = paddle.ones([2, 2])
        >>> with paddle.amp.debugging.collect_operator_stats(), paddle.amp.auto_cast():
        ...     y = x @ x
        operator                  float16  bfloat16   float32     other
        matmul                          1         0         0         0
    """
    enable_operator_stats_collection()
    try:
        yield
    finally:
        disable_operator_stats_collection()


def _reports(directory: str) -> dict[tuple[str, str, int], _Figures]:
    if not (logs := sorted(Path(directory).glob("worker_*.log"))):
        raise FileNotFoundError(f"{directory} holds no reports of the tensor checker.")
    found, seen = {}, Counter[tuple[str, str]]()
    for line in (line for log in logs for line in log.read_text(encoding="utf-8").splitlines()):
        figures = _Figures(**json.loads(line))
        found[figures.op, figures.tensor, seen[figures.op, figures.tensor]] = figures
        seen[figures.op, figures.tensor] += 1
    return found


def compare_accuracy(
    dump_path: str,
    another_dump_path: str,
    output_filename: str,
    loss_scale: float = 1,
    dump_all_tensors: bool = False,
) -> None:
    """Set the reports of two runs side by side, in a CSV file.

    Args:
        dump_path: The `output_dir` of a run in float32 under `DebugMode.CHECK_ALL`.
        another_dump_path: That of a run in mixed precision.
        output_filename: The file to write.
        loss_scale: By how much the second run's gradients are scaled.
        dump_all_tensors: Whether to list also the tensors whose ranges agree to 1%.

    Examples:
        >>> debugging = paddle.amp.debugging
        >>> for dtype in ("float32", "float16"):
        ...     config = debugging.TensorCheckerConfig(True, debugging.DebugMode.CHECK_ALL, dtype)
        ...     debugging.enable_tensor_checker(config)
        ...     y = paddle.full([1], 20, dtype).exp()
        >>> debugging.disable_tensor_checker()
        >>> debugging.compare_accuracy("float32", "float16", "report.csv")
        >>> open("report.csv").readlines()[1].startswith("exp,")
        True
    """
    first, second = _reports(dump_path), _reports(another_dump_path)
    columns = _Figures._fields[2:]
    rows: list[Sequence[Any]] = [["op", "tensor", "call", *columns, *(f"{c} 2" for c in columns)]]
    for key, theirs in second.items():
        if (ours := first.get(key)) is None:
            continue
        scale = loss_scale if key[1].startswith("grad") else 1
        size = max(ours.max, -ours.min)
        agrees = np.allclose(ours[7:], np.divide(theirs[7:], scale), 0, 0.01 * np.nan_to_num(size))
        if dump_all_tensors or not agrees:
            rows.append([*key, *ours[2:], *theirs[2:]])
    with replacing(output_filename) as scratch, open(scratch, "w", newline="") as file:
        csv.writer(file).writerows(rows)
