import itertools

import numpy as np

import paddle.nn.functional as F
from optable import OpSpec, Raises, Sample, booleans, normal, suite
from paddle.nn.functional._attention import attend, attend_with_weights
from paddle.nn.functional.flash_attention import flash_attention, flash_attn_unpadded

GPU_ONLY = "upstream has no CPU kernel"
OURS = "not an operator of upstream"


def numpy_attend_with_weights(query, key, value, mask=None, scale=None, diagonal=None):
    key, value = (np.repeat(x, query.shape[1] // x.shape[1], 1) for x in (key, value))
    scores = query @ key.swapaxes(2, 3) * (query.shape[3] ** -0.5 if scale is None else scale)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf) if mask.dtype == bool else scores + mask
    if diagonal is not None:
        scores = np.where(np.tri(*scores.shape[2:], diagonal), scores, -np.inf)
    weights = np.exp(scores)
    weights /= np.maximum(weights.sum(3, keepdims=True), 1e-30)
    return weights @ value, weights


def numpy_attend(*args, **kwargs):
    return numpy_attend_with_weights(*args, **kwargs)[0]


def numpy_sdpa(query, key, value, attn_mask=None, is_causal=False, scale=None, **hints):
    if query.ndim == 3:
        return numpy_sdpa(query[None], key[None], value[None])[0]
    heads = (x.swapaxes(1, 2) for x in (query, key, value))
    return numpy_attend(*heads, attn_mask, scale, 0 if is_causal else None).swapaxes(1, 2)


def numpy_flash(query, key, value, causal=False, return_softmax=False, softmax_scale=None, **off):
    heads = (x.swapaxes(1, 2) for x in (query, key, value))
    out, weights = numpy_attend_with_weights(*heads, None, softmax_scale, 0 if causal else None)
    return out.swapaxes(1, 2), weights if return_softmax else None


def unpack(qkv):
    query = qkv[..., :-2, :, :].reshape(*qkv.shape[:-3], -1, qkv.shape[-1])
    return query, qkv[..., -2, :, :], qkv[..., -1, :, :]


def numpy_unpadded(query, key, value, rows, columns, max_q, max_k, scale, causal=False):
    visible = np.zeros((len(query), len(key)), bool)
    for (a, b), (c, d) in zip(itertools.pairwise(rows), itertools.pairwise(columns), strict=True):
        visible[a:b, c:d] = np.tri(b - a, d - c, (d - c) - (b - a)) if causal else True
    return numpy_sdpa(query[None], key[None], value[None], visible, scale=scale)[0], None


def numpy_varlen(qkv, rows, columns, max_q, max_k, scale, causal=False, varlen_padded=True):
    kept = (np.arange(max_q) < np.diff(rows)[:, None]).ravel() if varlen_padded else slice(None)
    out = np.zeros_like(unpack(qkv)[0])
    out[kept] = numpy_unpadded(*unpack(qkv[kept]), rows, columns, max_q, max_k, scale, causal)[0]
    return out, None


def numpy_flashmask(query, key, value, bounds=None, causal=False, window_size=None):
    length = query.shape[1]
    visible = np.ones((*((1, 1) if bounds is None else bounds.shape[:2]), length, length), bool)
    if bounds is None:
        visible &= np.tri(length, k=window_size[1], dtype=bool)
        visible &= np.tri(length, k=window_size[0], dtype=bool).T
    else:
        for b, h, column in np.ndindex(bounds.shape[:3]):
            marks = list(bounds[b, h, column])
            if len(marks) == 2 and not causal:
                marks = [marks[0], None, 0, marks[1]]
            for start, end in itertools.zip_longest(marks[::2], marks[1::2]):
                visible[b, h, start:end, column] = False
    return numpy_sdpa(query, key, value, visible, causal)


def numpy_sparse(query, key, value, offset, columns, key_padding_mask=None, attn_mask=None):
    visible = np.zeros((*query.shape[:3], query.shape[2]), bool)
    for b, h, row in np.ndindex(query.shape[:3]):
        visible[b, h, row, columns[b, h, offset[b, h, row] : offset[b, h, row + 1]]] = True
    if key_padding_mask is not None:
        visible &= (key_padding_mask != 0)[:, None, None] & (attn_mask != 0)
    return numpy_attend(query, key, value, visible)


def qkv(query_shape, key_shape=None):
    key_shape = key_shape or query_shape
    return normal(*query_shape), normal(*key_shape, seed=1), normal(*key_shape, seed=2)


def int32(*values):
    return np.array(values, "int32")


HEADS_FIRST = [
    sample.differs(OURS)
    for sample in [
        Sample(normal(2, 2, 3, 2), normal(2, 1, 4, 2), normal(2, 1, 4, 3), normal(2, 1, 4), 0.7, 1),
        Sample(*qkv((1, 1, 3, 2)), diagonal=-1),
        Sample(*qkv((1, 1, 2, 2), (1, 1, 0, 2))),
    ]
]
CROSS, SELF = qkv((2, 2, 2, 3), (2, 3, 2, 3)), qkv((1, 3, 2, 2))
STARTS = int32(0, 1, 3)
PATTERN = int32([[0, 2, 2, 3]]), int32([[0, 2, 1, 0]])

SPECS = [
    OpSpec(
        attend,
        HEADS_FIRST,
        numpy_attend,
        errors=[
            Raises(
                ValueError,
                r"\[1, 1, 2, 4\]",
                Sample(*qkv((1, 1, 2, 3), (1, 1, 2, 4))).differs(OURS),
            ),
            Raises(ValueError, r"mask.*\[5\]", Sample(*SELF, normal(5)).differs(OURS)),
            Raises(ValueError, "1.5", Sample(*SELF, dropout=1.5).differs(OURS)),
        ],
    ),
    OpSpec(attend_with_weights, HEADS_FIRST, numpy_attend_with_weights),
    OpSpec(
        F.scaled_dot_product_attention,
        [
            Sample(*CROSS, is_causal=True, scale=0.3),
            Sample(*CROSS, normal(2, 1, 2, 3), dropout_p=0.5, training=False, backend="p2p"),
            Sample(*CROSS, np.array([True, False, True]) | booleans(2, 3), enable_gqa=False),
            Sample(*qkv((1, 2, 4, 2), (1, 3, 2, 2))),
            Sample(*qkv((3, 2, 2))),
            Sample(*qkv((0, 2, 1, 2))),
            Sample(*CROSS, np.array([[False], [True]])).differs("upstream gives NaN"),
            Sample(*CROSS, normal(2, 3), is_causal=True).differs("upstream drops the mask"),
        ],
        numpy_sdpa,
        errors=[
            Raises(TypeError, "mask must be bool", Sample(*SELF, int32(1, 0, 1))),
            Raises(AssertionError, "3 query heads", Sample(*qkv((1, 2, 3, 2), (1, 2, 2, 2)))),
        ],
    ),
    OpSpec(
        flash_attention,
        [
            Sample(*CROSS, causal=True, return_softmax=True, dropout=0.5, training=False),
            Sample(*SELF, softmax_scale=0.1).differs("upstream ignores the scale on the CPU"),
        ],
        numpy_flash,
        errors=[
            Raises(
                NotImplementedError,
                "rng_name",
                Sample(*SELF, 0.1, rng_name="local").differs("upstream ignores it on the CPU"),
            )
        ],
    ),
    OpSpec(
        F.flash_attn_qkvpacked,
        [
            Sample(normal(1, 3, 3, 2, 2), causal=True, return_softmax=True),
            Sample(normal(1, 2, 4, 2, 2)).differs(GPU_ONLY),
        ],
        lambda packed, **options: numpy_flash(*unpack(packed), **options),
    ),
    OpSpec(
        flash_attn_unpadded,
        [
            Sample(
                *qkv((3, 2, 2), (5, 1, 2)), STARTS, int32(0, 2, 5), 2, 3, 0.5, causal=causal
            ).differs(GPU_ONLY)
            for causal in (False, True)
        ],
        numpy_unpadded,
        errors=[
            Raises(
                ValueError,
                "0, 9",
                Sample(*qkv((3, 1, 2)), int32(0, 9), STARTS, 9, 9, 1).differs(GPU_ONLY),
            )
        ],
    ),
    OpSpec(
        F.flash_attn_varlen_qkvpacked,
        [
            Sample(normal(4, 3, 1, 2), STARTS, STARTS, 2, 2, 0.5, causal=True).differs(GPU_ONLY),
            Sample(normal(3, 4, 1, 2), STARTS, STARTS, 2, 2, 1, varlen_padded=False).differs(
                GPU_ONLY
            ),
        ],
        numpy_varlen,
    ),
    OpSpec(
        F.flashmask_attention,
        [
            sample.differs(GPU_ONLY)
            for sample in [
                Sample(*SELF, int32([[[1, 2], [3, 3], [3, 3]]]), causal=True),
                Sample(*SELF, int32([[[2, 0], [3, 1], [3, 1]]])),
                Sample(*SELF, int32([[[1, 2, 0, 0], [3, 3, 0, 1], [3, 3, 1, 2]]])),
                Sample(*SELF, window_size=(0, 1)),
            ]
        ],
        numpy_flashmask,
        errors=[Raises(ValueError, "2 or 4", Sample(*SELF, int32([[[1], [2], [3]]])))],
        grad_order=1,
    ),
    OpSpec(
        F.flash_attention_with_sparse_mask,
        [Sample(*SELF, int32([[2, 3, 3], [1, 2, 3]]), is_causal=True).differs(OURS)],
        lambda q, k, v, starts, is_causal: numpy_flashmask(q, k, v, starts[..., None], True),
        grad_order=1,
    ),
    OpSpec(
        F.sparse_attention,
        [
            Sample(*qkv((1, 1, 3, 2)), *PATTERN).differs(GPU_ONLY),
            Sample(
                *qkv((1, 1, 3, 2)), *PATTERN, int32([1, 0, 1]), 1 - np.eye(3, dtype="int32")
            ).differs(GPU_ONLY),
        ],
        numpy_sparse,
        errors=[
            Raises(
                ValueError,
                "sparse_csr_offset",
                Sample(*qkv((1, 1, 2, 2)), *PATTERN).differs(GPU_ONLY),
            )
        ],
    ),
]

TestAttention = suite(SPECS)
