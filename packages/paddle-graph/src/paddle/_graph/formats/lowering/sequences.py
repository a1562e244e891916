"""Attention and recurrence, whose fused operators differ from Paddle's."""

from __future__ import annotations

import math
from typing import Any

import paddle
import paddle.nn.functional as F
from paddle import Tensor
from paddle._graph.formats.exporter import Exporter, lowers, need
from paddle._graph.formats.lowering import operands as make
from paddle._graph.formats.lowering.declare import traced
from paddle._graph.formats.lowering.operands import as_longs, dims, shaped
from paddle._graph.formats.program import Var
from paddle.nn.functional._attention import attend
from paddle.nn.functional._recurrence import recurrence


@lowers(attend)
def _attend(
    out: Exporter,
    like: Var,
    query: Var,
    key: Var,
    value: Var,
    mask: Var | None,
    scale: float | None,
    diagonal: int | None,
) -> Var:
    _, heads, _, width = dims(query)
    if 1 < dims(key)[1] < heads:
        key, value = (traced(out, _for_each_head, z, heads) for z in (key, value))
    if diagonal is not None:
        mask = traced(out, _causal, query, key, mask, diagonal)
    need(dims(key)[1] in (1, heads) and (width > 0 or scale is not None))
    query = make.scaled(out, query, width**-0.5 if scale is None else scale)
    scores = shaped(like, [*dims(like)[:3], dims(key)[2]])
    scores = make.matmul(out, scores, query, key, transposes=True)
    if mask is None:
        return make.matmul(out, like, out.emit("1.softmax", [scores], scores, axis=-1), value)
    bias, is_blind = _bias(out, mask, like.dtype)
    scores = out.emit("1.add", [scores, bias], scores)
    result = make.matmul(out, like, out.emit("1.softmax", [scores], scores, axis=-1), value)
    return out.emit("1.multiply", [result, make.scaled(out, is_blind, -1, 1)], like)


def _for_each_head(shared: Tensor, heads: int) -> Tensor:
    return shared.repeat_interleave(heads // shared.shape[1], 1)


def _causal(query: Tensor, key: Tensor, mask: Tensor | None, diagonal: int) -> Tensor:
    sees = paddle.arange(key.shape[2]) <= paddle.arange(query.shape[2]).unsqueeze(1) + diagonal
    if mask is None:
        return sees
    return mask & sees if mask.dtype == paddle.bool else paddle.where(sees, mask, -math.inf)


def _bias(out: Exporter, mask: Var, dtype: str | None) -> tuple[Var, Var]:
    """What to add to the scores, and 1 for each query that may look nowhere.

    Such a query must give zeros, so its row of the mask, which would give NaN, is cleared.
    """
    need(dims(mask))
    bias = make.cast(out, mask, dtype)
    if mask.dtype == "bool":
        bias = out.emit("1.log", [bias], bias)
    rows = shaped(bias, [*dims(bias)[:-1], 1])
    nothing = make.full(out, -math.inf, dtype)
    is_hidden = out.emit("1.equal", [bias, nothing], make.typed(bias, "bool"))
    last = as_longs([len(dims(bias)) - 1])
    is_blind = out.emit("1.all", [is_hidden], make.typed(rows, "bool"), axis=last, keepdim=True)
    is_blind = make.cast(out, is_blind, dtype)
    return out.emit("1.maximum", [bias, out.emit("1.log", [is_blind], rows)], bias), is_blind


@lowers(F.scaled_dot_product_attention)
def _scaled_dot_product_attention(
    out: Exporter,
    like: Var,
    query: Var,
    key: Var,
    value: Var,
    attn_mask: Var | None,
    dropout_p: float,
    is_causal: bool,
    training: bool,
    scale: float | None,
) -> Var:
    need(not (training and dropout_p) and len(dims(query)) == 4)
    need(attn_mask is None or len(dims(attn_mask)) != 3)
    order = [0, 2, 1, 3]

    def swapped(x: Var) -> Var:
        return shaped(x, [dims(x)[axis] for axis in order])

    q, k, v = (out.emit("1.transpose", [x], swapped(x), perm=order) for x in (query, key, value))
    heads = _attend(out, swapped(like), q, k, v, attn_mask, scale, 0 if is_causal else None)
    return out.emit("1.transpose", [heads], like, perm=order)


@lowers(F.flash_attention.flash_attention)
def _flash_attention(
    out: Exporter,
    like: Any,
    query: Var,
    key: Var,
    value: Var,
    dropout: float,
    causal: bool,
    training: bool,
    softmax_scale: float | None,
) -> Var:
    options = None, dropout, causal, training, softmax_scale
    return _scaled_dot_product_attention(out, like[0], query, key, value, *options)


@lowers(recurrence)
def _recurrence(
    out: Exporter,
    like: list[Var],
    mode: str,
    inputs: Var,
    states: list[Var],
    weights: list[Var],
    lengths: Var | None,
    reverse: bool,
) -> list[Var]:
    # Paddle's runs backwards only as the second of two directions. Reversing the steps costs less,
    # but would move the padding of short sequences to their front.
    directions = 2 if reverse and lengths else 1
    flips = reverse and not lengths
    hidden_size, input_size = dims(weights[1])[1], dims(weights[0])[1]
    first = [
        out.emit(
            "1.stack",
            [make.combine(out, [state] * directions)],
            shaped(state, [directions, *dims(state)]),
            axis=0,
        )
        for state in states
    ]
    outputs, _, last, _ = out.add(
        "1.rnn",
        [
            out.emit("1.flip", [inputs], inputs, axis=[0]) if flips else inputs,
            make.combine(out, first),
            make.combine(out, [*weights[:2] * directions, *weights[2:] * directions]),
            lengths and make.cast(out, lengths, "int32"),
            make.full(out, 0, "uint8"),
        ],
        [
            shaped(like[0], [*dims(like[0])[:2], directions * hidden_size]),
            Var((), "uint8"),
            Var(kind="list", items=tuple(first)),
            Var((), "uint8"),
        ],
        dropout_prob=0.0,
        is_bidirec=directions == 2,
        input_size=input_size,
        hidden_size=hidden_size,
        num_layers=1,
        mode=mode,
        seed=0,
        is_test=True,
    )
    if flips:
        outputs = out.emit("1.flip", [outputs], outputs, axis=[0])
    elif reverse:
        bounds = make.ints(out, hidden_size), make.ints(out, 2 * hidden_size)
        named = {"axes": as_longs([2]), "infer_flags": as_longs([1]), "decrease_axis": []}
        outputs = out.emit("1.slice", [outputs, *bounds], like[0], **named)
    return [outputs, *(make.take(out, x, 0, directions - 1) for x in make.unpack(out, last))]
