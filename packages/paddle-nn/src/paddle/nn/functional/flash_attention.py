"""The entry points named after FlashAttention (Dao et al., 2022)."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import paddle
from paddle import _C
from paddle._arguments import check_rank
from paddle._errors import invalid_argument, unimplemented
from paddle._op import op
from paddle.nn.functional._attention import attend, attend_with_weights
from paddle.nn.functional.attention import heads_first
from paddle.nn.functional.attention import (
    scaled_dot_product_attention as scaled_dot_product_attention,
)

if TYPE_CHECKING:
    from paddle._tensor import Tensor

# `flash_attention` stays out: in `paddle.nn.functional`, that name is this module.
__all__ = [
    "flash_attention_with_sparse_mask",
    "flash_attn_qkvpacked",
    "flash_attn_varlen_qkvpacked",
    "flashmask_attention",
    "sdp_kernel",
]


@contextlib.contextmanager
def sdp_kernel(
    enable_math: bool = False, enable_flash: bool = True, enable_mem_efficient: bool = True
) -> Iterator[None]:
    """A hint about which implementations attention may use. There is one, so nothing changes.

    Args:
        enable_math: Allow the plain formula.
        enable_flash: Allow FlashAttention.
        enable_mem_efficient: Allow memory-efficient attention.

    Examples:
        >>> x = paddle.ones([1, 1, 1, 1])
        >>> with F.sdp_kernel(enable_math=True):
        ...     F.scaled_dot_product_attention(x, x, x).item()
        1.0
    """
    yield


def _dropout(rate: float, training: bool, fixed_seed_offset: Tensor | None, rng_name: str) -> float:
    if training and rate and (fixed_seed_offset is not None or rng_name):
        raise unimplemented(
            "fixed_seed_offset and rng_name are not supported; use paddle.seed to fix the dropout."
        )
    return rate if training else 0.0


def _attend(
    qkv: list[Tensor], scale: float | None, diagonal: int | None, dropout: float, weighs: bool
) -> tuple[Tensor, Tensor | None]:
    q, k, v = qkv
    if weighs:
        output, weights = attend_with_weights(q, k, v, None, scale, diagonal, dropout)
        return _C.transpose(output, 1, 2), weights
    return _C.transpose(attend(q, k, v, None, scale, diagonal, dropout), 1, 2), None


def _unpack(qkv: Tensor, rank: int) -> tuple[Tensor, Tensor, Tensor]:
    check_rank(qkv, "qkv", rank)
    if qkv.shape[-3] < 3:
        raise invalid_argument(f"axis -3 of qkv needs a size of 3 or more: {list(qkv.shape)}.")
    return qkv[..., :-2, :, :].flatten(-3, -2), qkv[..., -2, :, :], qkv[..., -1, :, :]


@op
def flash_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
) -> tuple[Tensor, Tensor | None]:
    """`scaled_dot_product_attention` without a mask.

    Args:
        query: [batch, queries, heads, width].
        key: [batch, keys, key heads, width].
        value: [batch, keys, key heads, value width].
        dropout: The chance that a weight is dropped in training.
        causal: Whether query i sees only the keys up to i.
        return_softmax: Whether to return the weights too, which takes quadratic memory.
        fixed_seed_offset: Not supported together with dropout.
        rng_name: Not supported together with dropout.
        training: Whether dropout is on.
        softmax_scale: What the scores are multiplied by; by default 1 / sqrt(width).

    Returns:
        The output, and the weights [batch, heads, queries, keys] or None.

    Examples:
        >>> x = paddle.ones([2, 5, 4, 8])
        >>> list(flash_attention(x, x, x, causal=True)[0].shape)
        [2, 5, 4, 8]
    """
    rate = _dropout(dropout, training, fixed_seed_offset, rng_name)
    qkv = heads_first(4, query, key, value)
    return _attend(qkv, softmax_scale, 0 if causal else None, rate, return_softmax)


@op
def flash_attn_qkvpacked(
    qkv: Tensor,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    *,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None]:
    """`flash_attention` on queries, keys and values that share one tensor.

    Args:
        qkv: [batch, length, heads / key heads + 2, key heads, width]; keys and values come last.
        dropout: The chance that a weight is dropped in training.
        causal: Whether query i sees only the keys up to i.
        return_softmax: Whether to return the weights too.
        fixed_seed_offset: Not supported together with dropout.
        rng_name: Not supported together with dropout.
        training: Whether dropout is on.

    Examples:
        >>> list(F.flash_attn_qkvpacked(paddle.ones([2, 5, 3, 4, 8]))[0].shape)
        [2, 5, 4, 8]
    """
    rate = _dropout(dropout, training, fixed_seed_offset, rng_name)
    return flash_attention(*_unpack(qkv, 5), rate, causal, return_softmax)


def _spans(boundaries: Tensor, total: int, longest: int, name: str) -> list[slice]:
    check_rank(boundaries, name, 1)
    marks = boundaries.tolist()
    spans = [slice(start, stop) for start, stop in pairwise(marks)]
    if not spans or marks[0] != 0 or marks != sorted(marks) or marks[-1] > total:
        raise invalid_argument(f"{name} must rise from 0 to at most {total}, but is {marks}.")
    if (length := max(span.stop - span.start for span in spans)) > longest:
        raise invalid_argument(f"{name} holds a length of {length}, above the maximum {longest}.")
    return spans


def _pad_to(x: Tensor, axis: int, size: int) -> Tensor:
    shape = list(x.shape)
    shape[axis] = size - shape[axis]
    return _C.concat([x, _C.full(shape, 0, x.dtype, x._device)], axis) if shape[axis] else x


def _attend_each(
    qkv: tuple[Tensor, Tensor, Tensor],
    spans: tuple[list[slice], list[slice]],
    longest: tuple[int, int],
    scale: float,
    dropout: float,
    causal: bool,
    weighs: bool,
) -> tuple[list[Tensor], Tensor | None]:
    """Attention within each sequence: their outputs, and their weights padded into one tensor."""
    if len(spans[0]) != len(spans[1]):
        raise invalid_argument(
            f"there are {len(spans[0])} query and {len(spans[1])} key sequences."
        )
    q, k, v = heads_first(3, *qkv)
    outputs, tables = [], []
    for rows, columns in zip(*spans, strict=True):
        parts = [q[:, :, rows], k[:, :, columns], v[:, :, columns]]
        diagonal = parts[1].shape[2] - parts[0].shape[2] if causal else None
        output, weights = _attend(parts, scale, diagonal, dropout, weighs)
        outputs.append(output[0])
        if weights is not None:
            tables.append(_pad_to(_pad_to(weights, 2, longest[0]), 3, longest[1]))
    return outputs, _C.concat(tables, 0) if weighs else None


@op
def flash_attn_unpadded(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None]:
    """Attention within each of several sequences that lie end to end.

    Args:
        query: [total queries, heads, width].
        key: [total keys, key heads, width].
        value: [total keys, key heads, value width].
        cu_seqlens_q: Where each sequence's queries start, and then where the last ones end.
        cu_seqlens_k: The same for the keys.
        max_seqlen_q: The most queries in a sequence.
        max_seqlen_k: The most keys in a sequence.
        scale: What the scores are multiplied by.
        dropout: The chance that a weight is dropped in training.
        causal: Whether queries see no later keys; the last query lines up with the last key.
        return_softmax: Whether to return the weights too, padded to the longest lengths.
        fixed_seed_offset: Not supported together with dropout.
        rng_name: Not supported together with dropout.
        training: Whether dropout is on.

    Examples:
        >>> x, starts = paddle.to_tensor([[[2.0]], [[4.0]], [[9.0]]]), paddle.to_tensor([0, 2, 3])
        >>> flash_attn_unpadded(x, x, x, starts, starts, 2, 2, 0.0)[0].flatten().tolist()
        [3.0, 3.0, 9.0]
    """
    rate = _dropout(dropout, training, fixed_seed_offset, rng_name)
    longest = int(max_seqlen_q), int(max_seqlen_k)
    spans = (
        _spans(cu_seqlens_q, len(query), longest[0], "cu_seqlens_q"),
        _spans(cu_seqlens_k, len(key), longest[1], "cu_seqlens_k"),
    )
    qkv = query, key, value
    outputs, weights = _attend_each(qkv, spans, longest, scale, rate, causal, return_softmax)
    return _pad_to(_C.concat(outputs, 0), 0, len(query)), weights


@op
def flash_attn_varlen_qkvpacked(
    qkv: Tensor,
    cu_seqlens_q: Tensor,
    cu_seqlens_k: Tensor,
    max_seqlen_q: int,
    max_seqlen_k: int,
    scale: float,
    dropout: float = 0.0,
    causal: bool = False,
    return_softmax: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    varlen_padded: bool = True,
    training: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor | None]:
    """`flash_attn_unpadded` on queries, keys and values that share one tensor.

    Args:
        qkv: [total length, heads / key heads + 2, key heads, width]; keys and values come last.
        cu_seqlens_q: The running total of the sequences' numbers of queries, from 0.
        cu_seqlens_k: The same for the keys.
        max_seqlen_q: The most queries in a sequence.
        max_seqlen_k: The most keys in a sequence.
        scale: What the scores are multiplied by.
        dropout: The chance that a weight is dropped in training.
        causal: Whether queries see no later keys.
        return_softmax: Whether to return the weights too.
        fixed_seed_offset: Not supported together with dropout.
        rng_name: Not supported together with dropout.
        varlen_padded: Whether each sequence takes up `max_seqlen_q` rows; padding gives zeros.
        training: Whether dropout is on.

    Examples:
        >>> qkv, starts = paddle.ones([4, 3, 1, 1]), paddle.to_tensor([0, 1, 3])
        >>> F.flash_attn_varlen_qkvpacked(qkv, starts, starts, 2, 2, 1.0)[0].flatten().tolist()
        [1.0, 0.0, 1.0, 1.0]
    """
    rate = _dropout(dropout, training, fixed_seed_offset, rng_name)
    parts, longest = _unpack(qkv, 4), (int(max_seqlen_q), int(max_seqlen_k))
    if not varlen_padded:
        return flash_attn_unpadded(
            *parts, cu_seqlens_q, cu_seqlens_k, *longest, scale, rate, causal, return_softmax
        )
    stride = longest[0]
    if len(qkv) != (len(cu_seqlens_q) - 1) * stride:
        raise invalid_argument(
            f"{len(cu_seqlens_q) - 1} sequences padded to {stride} do not make {len(qkv)} rows."
        )

    def padded(boundaries: Tensor, label: str) -> list[slice]:
        spans = _spans(boundaries, len(qkv), min(longest), label)
        return [slice(i * stride, i * stride + s.stop - s.start) for i, s in enumerate(spans)]

    spans = padded(cu_seqlens_q, "cu_seqlens_q"), padded(cu_seqlens_k, "cu_seqlens_k")
    outputs, weights = _attend_each(parts, spans, longest, scale, rate, causal, return_softmax)
    return _C.concat([_pad_to(output, 0, stride) for output in outputs], 0), weights


def _outside_bands(bounds: Tensor, rows: Tensor, causal: bool) -> Tensor:
    check_rank(bounds, "startend_row_indices", 4)
    past = [rows >= bound[:, :, None] for bound in _C.unbind(bounds, 3)]
    match causal, past:
        case True, [start]:
            return ~start
        case True, [start, end]:
            return ~start | end
        case False, [lower_start, upper_end]:
            return ~lower_start & upper_end
        case False, [lower_start, lower_end, upper_start, upper_end]:
            return (~lower_start | lower_end) & (~upper_start | upper_end)
    raise invalid_argument(
        f"with causal={causal}, the last axis of startend_row_indices must have size "
        f"{'1 or 2' if causal else '2 or 4'}, but its shape is {list(bounds.shape)}."
    )


def _refuse(**options: object) -> None:
    for option, value in options.items():
        if value is not None and value is not False:
            raise unimplemented(f"{option} is not supported.")


@op
def flashmask_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    startend_row_indices: Tensor | None = None,
    *,
    dropout: float = 0.0,
    causal: bool = False,
    window_size: int | tuple[int, int] | None = None,
    return_softmax_lse: bool = False,
    return_seed_offset: bool = False,
    fixed_seed_offset: Tensor | None = None,
    rng_name: str = "",
    training: bool = True,
    name: str | None = None,
    softmax_scale: float | None = None,
    block_mask: Tensor | None = None,
) -> Tensor:
    """Attention in which each key is hidden from one or two runs of queries.

    Args:
        query: [batch, queries, heads, width].
        key: [batch, keys, key heads, width].
        value: [batch, keys, key heads, value width].
        startend_row_indices: [batch, 1 or key heads, keys, n]. If causal, the start (n = 1) or
            the start and end (2) of the hidden run. If not, the start of a run to the last query
            and the end of a run from the first (2), or the starts and ends of two runs (4).
        dropout: The chance that a weight is dropped in training.
        causal: Whether queries see no later keys; the last query lines up with the last key.
        window_size: How far back, and how far ahead, a query sees; in place of the indices.
        return_softmax_lse: Not supported.
        return_seed_offset: Not supported.
        fixed_seed_offset: Not supported together with dropout.
        rng_name: Not supported together with dropout.
        training: Whether dropout is on.
        softmax_scale: What the scores are multiplied by; by default 1 / sqrt(width).
        block_mask: Not supported.

    Examples:
        >>> zeros, value = paddle.zeros([1, 3, 1, 1]), paddle.arange(3.0).reshape([1, 3, 1, 1])
        >>> output = F.flashmask_attention(zeros, zeros, value, causal=True, window_size=1)
        >>> output.flatten().tolist()
        [0.0, 0.5, 1.5]
    """
    _refuse(
        return_softmax_lse=return_softmax_lse,
        return_seed_offset=return_seed_offset,
        block_mask=block_mask,
    )
    rate = _dropout(dropout, training, fixed_seed_offset, rng_name)
    q, k, v = heads_first(4, query, key, value)
    rows, offset = paddle.arange(q.shape[2], device=query.place)[:, None], k.shape[2] - q.shape[2]
    visible = None
    if startend_row_indices is not None:
        if window_size is not None:
            raise invalid_argument("give startend_row_indices or window_size, not both.")
        visible = _outside_bands(startend_row_indices, rows, bool(causal))
        if 1 < visible.shape[1] < q.shape[1]:
            visible = visible.repeat_interleave(q.shape[1] // visible.shape[1], 1)
    elif window_size is not None:
        back, ahead = (window_size, window_size) if isinstance(window_size, int) else window_size
        distance = paddle.arange(k.shape[2], device=query.place) - (rows + offset)
        visible = (distance >= -back) & (distance <= ahead)
    output = attend(q, k, v, visible, softmax_scale, offset if causal else None, rate)
    return _C.transpose(output, 1, 2)


@op
def flash_attention_with_sparse_mask(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask_start_row_indices: Tensor,
    attn_mask_start_row: int = 0,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    return_softmax: bool = False,
    return_softmax_lse: bool = False,
    return_seed_offset: bool = False,
    training: bool = True,
    name: str | None = None,
) -> Tensor:
    """Causal attention in which each key is also hidden from some query onwards.

    Args:
        query: [batch, length, heads, width].
        key: The same shape.
        value: The same shape.
        attn_mask_start_row_indices: [batch, heads, length]: the first query not to see each key.
        attn_mask_start_row: A lower bound on those indices; only a hint.
        dropout_p: The chance that a weight is dropped in training.
        is_causal: Must be True.
        return_softmax: Not supported.
        return_softmax_lse: Not supported.
        return_seed_offset: Not supported.
        training: Whether dropout is on.

    Examples:
        >>> x, ends = paddle.arange(2.0).reshape([1, 2, 1, 1]), paddle.to_tensor([[[1, 2]]])
        >>> F.flash_attention_with_sparse_mask(x, x, x, ends, is_causal=True).flatten().tolist()
        [0.0, 1.0]
    """
    _refuse(return_softmax=return_softmax)
    if not is_causal:
        raise invalid_argument("is_causal must be True; see flashmask_attention for other masks.")
    return flashmask_attention(
        query,
        key,
        value,
        attn_mask_start_row_indices[..., None],
        dropout=dropout_p,
        causal=True,
        return_softmax_lse=return_softmax_lse,
        return_seed_offset=return_seed_offset,
        training=training,
    )
