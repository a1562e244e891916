"""Computations on sequences that are stored end to end, beside a tensor of their lengths."""

from __future__ import annotations

import paddle
from paddle import Tensor
from paddle._errors import invalid_argument
from paddle.nn import functional as F


def _starts(lengths: Tensor) -> Tensor:
    return lengths.cumsum() - lengths


def _positions(lengths: Tensor) -> tuple[Tensor, Tensor]:
    """For each row, which sequence it is in, and how far into it."""
    owners = paddle.arange(len(lengths), device=lengths.place).repeat_interleave(lengths)
    return owners, paddle.arange(len(owners), device=lengths.place) - _starts(lengths)[owners]


def _runs(starts: Tensor, lengths: Tensor) -> Tensor:
    owners, steps = _positions(lengths)
    return starts[owners] + steps


def _rows_or(x: Tensor, rows: Tensor, is_valid: Tensor, fill: Tensor | float) -> Tensor:
    filler = paddle.zeros([1, *x.shape[1:]], x.dtype, device=x.place) + fill
    return paddle.concat([x, filler.astype(x.dtype)])[paddle.where(is_valid, rows, len(x))]


def _check_rows(x: Tensor, lengths: Tensor) -> None:
    if int(lengths.sum()) != len(x):
        raise invalid_argument(f"the lengths {lengths.tolist()} do not add up to {len(x)} rows.")


def pad(x: Tensor, lengths: Tensor, fill: Tensor | float, width: int | None = None) -> Tensor:
    _check_rows(x, lengths)
    longest = max(lengths.tolist(), default=0)
    if width is not None and width < longest:
        raise invalid_argument(f"maxlen is {width}, but a sequence has {longest} rows.")
    steps = paddle.arange(longest if width is None else width, device=x.place)
    return _rows_or(x, _starts(lengths)[:, None] + steps, steps < lengths[:, None], fill)


def unpad(x: Tensor, lengths: Tensor) -> Tensor:
    return x[_positions(lengths)]


def windows(x: Tensor, lengths: Tensor, start: int, width: int, fill: float) -> Tensor:
    """[rows, width, ...]: the rows from `start` after each, with `fill` outside its sequence."""
    _check_rows(x, lengths)
    (owners, steps), shifts = (
        _positions(lengths),
        paddle.arange(start, start + width, device=x.place),
    )
    reached = steps[:, None] + shifts
    is_inside = (reached >= 0) & (reached < lengths[owners][:, None])
    return _rows_or(x, paddle.arange(len(x), device=x.place)[:, None] + shifts, is_inside, fill)


def pool(x: Tensor, lengths: Tensor, kind: str, fill: float) -> Tensor:
    _check_rows(x, lengths)
    if kind in ("first", "last"):
        rows = _starts(lengths) if kind == "first" else lengths.cumsum() - 1
        return _rows_or(x, rows, lengths > 0, fill)
    counts = lengths.reshape([-1, *[1] * (x.ndim - 1)])
    padded = pad(x, lengths, -float("inf") if kind == "max" else 0, max([1, *lengths.tolist()]))
    if kind == "max":
        pooled = padded.take_along_axis(padded.argmax(1, keepdim=True), 1).squeeze(1)
    else:
        power = {"sum": 0, "sqrt": 0.5, "average": 1}[kind]
        pooled = padded.sum(1) / counts.clip(min=1).astype(x.dtype) ** power
    return paddle.where(counts > 0, pooled, paddle.full([], fill, x.dtype, device=x.place))


def softmax(x: Tensor, lengths: Tensor) -> Tensor:
    return unpad(F.softmax(pad(x, lengths, paddle.finfo(x.dtype).min), 1), lengths)


def expand(x: Tensor, lengths: Tensor | None, repeats: Tensor) -> tuple[Tensor, Tensor]:
    lengths = paddle.ones([len(x)], "int64", device=x.place) if lengths is None else lengths
    if len(lengths) != len(repeats):
        raise invalid_argument(f"x has {len(lengths)} sequences, but y has {len(repeats)}.")
    owners, _ = _positions(repeats)
    return x[_runs(_starts(lengths)[owners], lengths[owners])], lengths[owners]


def reshape(x: Tensor, lengths: Tensor, width: int) -> tuple[Tensor, Tensor]:
    counts = lengths * x.shape[1]
    if (counts % width != 0).any():
        raise invalid_argument(f"sequences of {counts.tolist()} elements cannot be {width} wide.")
    return x.reshape([-1, width]), counts // width


def slices(x: Tensor, lengths: Tensor, offsets: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
    offsets, kept = (each.flatten().astype("int64") for each in (offsets, kept))
    if ((offsets < 0) | (kept < 0) | (offsets + kept > lengths)).any():
        raise invalid_argument(
            f"{kept.tolist()} rows from {offsets.tolist()} do not fit in {lengths.tolist()}."
        )
    return x[_runs(_starts(lengths) + offsets, kept)], kept


def scatter(x: Tensor, columns: Tensor, lengths: Tensor, updates: Tensor) -> Tensor:
    index = paddle.stack([_positions(lengths)[0], columns.flatten().astype("int64")], 1)
    return paddle.scatter_nd_add(x, index, updates.flatten())
