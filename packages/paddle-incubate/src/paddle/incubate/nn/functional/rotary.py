"""Rotary position embedding: Su et al., "RoFormer" (2021)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import paddle
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle._op import op
from paddle.incubate.nn.functional._shared import check_shape
from paddle.tensor._operands import widened

if TYPE_CHECKING:
    from paddle import Tensor

__all__ = ["fused_rotary_position_embedding"]


def spread(table: Tensor, halves: bool) -> Tensor:
    """From a column for each pair of features to one for each feature."""
    return paddle.stack([table, table], -2 if halves else -1).flatten(-2)


def rotate(x: Tensor, cos: Tensor, sin: Tensor, halves: bool, sections: int = 1) -> Tensor:
    """Turn pairs of features: neighbours, or partners in the two halves of each section."""
    if x.shape[-1] % (2 * sections):
        raise invalid_argument(f"heads of width {x.shape[-1]} cannot be paired for rotation.")
    wide, axis = widened(x), -2 if halves else -1
    pairs = x.shape[-1] // (2 * sections)
    layout = [sections, 2, pairs] if halves else [sections, pairs, 2]
    first, second = wide.unflatten(-1, layout).unbind(axis)
    across = paddle.stack([-second, first], axis).flatten(-3)
    return (wide * cos + across * sin).astype(x.dtype)


def _given(table: Tensor, name: str, width: int) -> Tensor:
    """The table as [1 or batch, positions, width]."""
    check_rank(table, name, 2, 4)
    if table.ndim == 2:
        check_shape(table, name, None, width)
        return table[None]
    check_shape(table, name, None, None, 1, width)
    return table[:, :, 0]


def _computed(positions: Tensor, width: int, base: float, halves: bool) -> list[Tensor]:
    # In float32, the angle at position 100,000 would be off by a hundredth.
    rates = base ** (paddle.arange(0, width - 1, 2, "float64", device=positions.place) / -width)
    angles = positions.astype("float64")[..., None] * rates
    return [spread(angles.cos(), halves), spread(angles.sin(), halves)]


@op
def fused_rotary_position_embedding(
    q: Tensor,
    k: Tensor | None = None,
    v: Tensor | None = None,
    sin: Tensor | None = None,
    cos: Tensor | None = None,
    position_ids: Tensor | None = None,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Turn each pair of features by an angle that grows with the token's position.

    Args:
        q: [batch, tokens, heads, width], with an even width.
        k: Likewise, perhaps with fewer heads.
        v: Likewise.
        sin: The sine for each position and feature: [positions, width] or [1, positions, 1, width].
        cos: The cosines. If both are None, pair i turns by `position / base ** (2 * i / width)`.
        position_ids: [batch, tokens]; by default 0, 1, 2 and so on.
        use_neox_rotary_style: True pairs neighbouring features, False those half a head apart.
        time_major: Whether the tokens' axis comes before the batch's.
        rotary_emb_base: The base in the formula above.

    Returns:
        The turned `q`, `k` and `v`, with None for those not given.

    Examples:
        >>> q = paddle.to_tensor([1.0, 0.0]).expand([1, 2, 1, 2])
        >>> turned, _, _ = fused_rotary_position_embedding(q)
        >>> [round(value, 2) for value in turned[0, 1, 0].tolist()]
        [0.54, 0.84]
    """
    check_rank(q, "q", 4)
    tokens, width, halves = q.shape[0 if time_major else 1], q.shape[3], not use_neox_rotary_style
    if position_ids is not None:
        check_shape(position_ids, "position_ids", None, tokens)
    if sin is None and cos is None:
        positions = (
            paddle.arange(tokens, device=q.place)[None] if position_ids is None else position_ids
        )
        tables = _computed(positions, width, rotary_emb_base, halves)
    elif sin is None or cos is None:
        raise invalid_argument("sin and cos must be given together.")
    else:
        tables = [_given(cos, "cos", width), _given(sin, "sin", width)]
        if position_ids is not None:
            rows = paddle.arange(tables[0].shape[0], device=q.place)[:, None]
            tables = [table[rows, position_ids] for table in tables]
        elif (known := min(table.shape[1] for table in tables)) < tokens:
            raise invalid_argument(f"sin and cos cover {known} positions, but q has {tokens}.")
    kind = "float64" if q.dtype == paddle.float64 else "float32"
    tables = [table[:, :tokens, None].astype(kind) for table in tables]
    cosines, sines = (table.transpose([1, 0, 2, 3]) if time_major else table for table in tables)

    def turned(x: Tensor, name: str) -> Tensor:
        check_shape(x, name, *q.shape[:2], None, width)
        return rotate(x, cosines, sines, halves)

    return (
        turned(q, "q"),
        None if k is None else turned(k, "k"),
        None if v is None else turned(v, "v"),
    )
