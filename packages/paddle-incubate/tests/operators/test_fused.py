"""The fused operators against their plain formulas."""

import numpy as np
from scipy.special import erf, expit, softmax

from optable import FULL_FLOATS, OpSpec, Raises, Sample, normal, suite, uniform
from paddle import incubate
from paddle.incubate.nn import functional as fused

ACTIVATIONS = {
    None: lambda x: x,
    "relu": lambda x: np.maximum(x, 0),
    "gelu": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "geglu": lambda x: ACTIVATIONS["gelu"](np.split(x, 2, -1)[0]) * np.split(x, 2, -1)[1],
    "swiglu": lambda x: np.prod(np.split(x, 2, -1), 0) * expit(np.split(x, 2, -1)[0]),
}
X, Y, SCALE, SHIFT = normal(2, 3, 4), normal(2, 3, 4, seed=1), uniform(4), normal(4)
INT8 = {"quant_scale": 0.5, "quant_max_bound": 2, "quant_min_bound": -2}


def product(x, y, bias=None, transpose_x=False, transpose_y=False):
    return (x.mT if transpose_x else x) @ (y.mT if transpose_y else y) + (
        0 if bias is None else bias
    )


def quantized(x, quant_scale=-1, quant_round_type=0, quant_max_bound=0, quant_min_bound=0):
    if quant_scale < 0:
        return x
    steps = x * quant_scale * quant_max_bound * (1 + 1e-9 * quant_round_type)
    return np.clip(np.rint(steps), quant_min_bound, quant_max_bound).astype("int8")


def bias_act(
    x, bias=0, dequant_scales=1, shift=0, smooth=1, act_method="gelu", compute_dtype=None, **quant
):
    result = (ACTIVATIONS[act_method](x * dequant_scales + bias) + shift) * smooth
    return quantized(result, **quant)


def norm(x, scale=1, shift=0, epsilon=1e-5, centred=True):
    mean = x.mean(-1, keepdims=True) * centred
    inverse = 1 / np.sqrt(((x - mean) ** 2).mean(-1, keepdims=True) + epsilon)
    return (x - mean) * inverse * scale + (0 if shift is None else shift), mean, inverse


def layer_norm(
    x,
    scale,
    shift,
    epsilon,
    residual_alpha=1,
    begin_norm_axis=1,
    bias=0,
    residual=None,
    centred=True,
    **quant,
):
    total = x + bias + (0 if residual is None else residual_alpha * residual)
    rows = total.reshape(*x.shape[:begin_norm_axis], -1)
    y, mean, inverse = norm(rows, 1 if scale is None else scale, shift, epsilon, centred)
    y = quantized(total if scale is None else y.reshape(x.shape), **quant)
    results = y, None if residual is None else total, mean.ravel(), inverse.ravel()
    return results if centred else results[:2]


def dropout_add(x, y, p=0.5, training=True, mode="upscale_in_train"):
    return y + x * (1 - p if training or mode != "upscale_in_train" else 1)


def rotary(
    q,
    k=None,
    v=None,
    sin=None,
    cos=None,
    position_ids=None,
    use_neox_rotary_style=True,
    time_major=False,
    rotary_emb_base=1e4,
):
    """A pair of features is a complex number."""
    real, imaginary = (
        (np.s_[..., ::2], np.s_[..., 1::2])
        if use_neox_rotary_style
        else (np.s_[..., :2], np.s_[..., 2:])
    )
    if sin is None:
        turns = np.exp(1j * np.outer(np.arange(9), [1, rotary_emb_base**-0.5]))
    else:
        turns = (cos + 1j * sin).reshape(-1, 4)[real]
    turns = turns[np.arange(3)[None] if position_ids is None else position_ids][:, :, None]

    def turned(x):
        z = (x[real] + 1j * x[imaginary]) * (turns.swapaxes(0, 1) if time_major else turns)
        result = np.empty_like(x)
        result[real], result[imaginary] = z.real, z.imag
        return result

    return [None if x is None else turned(x) for x in (q, k, v)]


def padded_attention(
    q, k, v, lengths, kv_lengths, mask=None, scale=0.5, causal=False, pre_cache_length=0
):
    result = np.zeros_like(q)
    k, v = (np.repeat(x, q.shape[1] // x.shape[1], 1) for x in (k, v))
    for i, (n, m) in enumerate(
        zip(lengths.ravel(), kv_lengths.ravel() + pre_cache_length, strict=True)
    ):
        scores = q[i, :, :n] @ k[i, :, :m].mT * scale + (0 if mask is None else mask[i, :, :n, :m])
        if causal:
            scores = np.where(np.tri(n, m, pre_cache_length), scores, -np.inf)
        result[i, :, :n] = softmax(scores, -1) @ v[i, :, :m]
    return result


def feedforward(
    x,
    w1,
    w2,
    b1=0,
    b2=0,
    scale1=1,
    shift1=0,
    scale2=1,
    shift2=0,
    dropout1_rate=0.5,
    dropout2_rate=0.5,
    activation="relu",
    pre_layer_norm=False,
    training=True,
    mode=None,
    add_residual=True,
):
    y = norm(x, scale1, shift1)[0] if pre_layer_norm else x
    y = ACTIVATIONS[activation](y @ w1 + b1) * (1 - dropout1_rate if mode else 1)
    y = (y @ w2 + b2) * (1 - dropout2_rate if mode else 1) + x * add_residual
    return y if pre_layer_norm else norm(y, scale2, shift2)[0]


def self_attention(
    x,
    qkv,
    out,
    pre_layer_norm=False,
    pre_ln_scale=1,
    ln_bias=0,
    qkv_bias=0,
    linear_bias=0,
    cache_kv=None,
    attn_mask=0,
    training=True,
    mode=None,
    add_residual=True,
    num_heads=-1,
    transpose_qkv_wb=False,
):
    y = norm(x, pre_ln_scale)[0] if pre_layer_norm else x
    y = y @ qkv if transpose_qkv_wb else np.einsum("btf,khwf->btkhw", y, qkv)
    q, *kv = (y + qkv_bias).reshape(2, 3, 3, 2, 2).transpose(2, 0, 3, 1, 4)
    kv = np.stack(kv) if cache_kv is None else np.concatenate([cache_kv, kv], 3)
    if np.ndim(attn_mask) and attn_mask.dtype.kind != "f":
        attn_mask = np.where(attn_mask, 0, -np.inf)
    kept = 0.5 if mode else 1
    y = (kept * softmax(q @ kv[0].mT / 2**0.5 + attn_mask, -1) @ kv[1]).swapaxes(1, 2)
    y = kept * (y.reshape(x.shape) @ out + linear_bias) + x * add_residual
    y = y if pre_layer_norm else norm(y, 1, ln_bias)[0]
    return y if cache_kv is None else (y, kv)


def expert_choice(x, gate, w0, b0, w1, b1, act_type):
    result, weights = x.copy(), softmax(gate, -1)
    for i, e in np.ndindex(len(x), len(w0)):
        for t in np.argsort(-gate[i, :, e])[: x.shape[1] // 16]:
            hidden = ACTIVATIONS[act_type](x[i, t] @ w0[e] + b0[e, 0])
            result[i, t] += weights[i, t, e] * (hidden @ w1[e] + b1[e, 0])
    return result


def token_choice(x, router, w1, w2, ffn1_bias=0, ffn2_bias=0, moe_topk=2, norm_topk_prob=True):
    weights = softmax(x @ router, -1)
    weights *= weights >= np.sort(weights)[..., -moe_topk, None]
    weights /= weights.sum(-1, keepdims=True) if norm_topk_prob else 1
    everyone = ACTIVATIONS["swiglu"](x[:, None] @ w1 + ffn1_bias) @ w2 + ffn2_bias
    return np.einsum("bte,betf->btf", weights, everyone)


def balance(probabilities, loads, mask, dispatched, experts, use_group, k, clip_min):
    ours = len(probabilities) if mask is None else mask.sum()
    everyones = ours if dispatched is None else dispatched.sum()
    shares = loads.reshape(-1, experts).sum(0) / everyones
    loss = probabilities.sum(0) / ours @ shares * experts / k**use_group
    return loss, np.float64(everyones), shares


Q, K = normal(2, 3, 2, 4), normal(2, 3, 1, 4)
ANGLES = normal(5, 2)
PAIRS, HALVES = ANGLES.repeat(2, 1), np.tile(ANGLES, 2)[None, :, None]
POSITIONS = np.array([[4, 0, 2], [1, 1, 3]])
QKV = normal(2, 2, 3, 4), normal(2, 1, 4, 4), normal(2, 1, 4, 4, seed=1)
LENGTHS = np.array([[3], [1]], "int32"), np.array([[3], [2]], "int32")
POISONED = np.where(np.arange(4)[:, None] < 3, QKV[1], np.nan)
FFN = X, normal(4, 5), normal(5, 4), normal(5), SHIFT, SCALE, normal(4, seed=2), -SCALE, -SHIFT
MHA = X, normal(3, 2, 2, 4) / 2, normal(4, 4)
EXPERTS = normal(2, 2, 3), normal(2, 1, 3), normal(2, 3, 2), normal(2, 1, 2)
MOE = X, normal(4, 5), normal(5, 4, 4), normal(5, 2, 4)
EVALUATING = {"training": False}
DOWNSCALED = {"training": False, "mode": "downscale_in_infer"}

SPECS = [
    OpSpec(
        fused.cal_aux_loss,
        [
            Sample(uniform(2, 3), POSITIONS[0], None, None, 3, False, 2, 1e-6),
            Sample(uniform(2, 3), POSITIONS, np.array([1, 0]), np.ones(4, bool), 3, True, 2, 1e-6),
        ],
        balance,
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        fused.fused_matmul_bias,
        [
            Sample(X, normal(4, 4), SHIFT),
            Sample(X, normal(5, 4), transpose_y=True),
            Sample(X, Y, SHIFT, transpose_x=True),
            Sample(normal(0, 4), normal(4, 2)),
        ],
        product,
        tolerance=4,
    ),
    OpSpec(
        fused.fused_linear,
        [Sample(X, normal(4, 2)), Sample(X, normal(2, 4), normal(2), True)],
        lambda x, w, bias=None, transpose=False: product(x, w, bias, False, transpose),
        tolerance=4,
    ),
    OpSpec(
        fused.fused_linear_activation,
        [Sample(X, normal(4, 4), SHIFT, activation=kind) for kind in (None, "relu", "gelu")]
        + [Sample(normal(3, 2), normal(4, 3), SHIFT, True, True)],
        lambda *args, activation=None: ACTIVATIONS[activation](product(*args)),
        tolerance=4,
    ),
    OpSpec(
        fused.fused_bias_act,
        [
            Sample(X),
            Sample(X, SHIFT, act_method="geglu"),
            Sample(X, SHIFT, shift=normal(2), smooth=uniform(2), act_method="swiglu"),
            Sample(
                np.array([[3, -1, 2, 7]], "int32"),
                dequant_scales=SCALE.astype("float32"),
                act_method="relu",
                compute_dtype="fp32",
                **INT8,
            ).no_grad(),
            *(
                Sample(
                    np.array([0.5, 1.5, 9, -1]), act_method="relu", quant_round_type=kind, **INT8
                ).no_grad()
                for kind in (0, 1)
            ),
        ],
        bias_act,
        errors=[
            Raises(ValueError, "'tanh'", Sample(X, act_method="tanh")),
            Raises(TypeError, "scales", Sample(POSITIONS)),
            Raises(ValueError, "bounds", Sample(X, quant_scale=1)),
        ],
        tolerance=4,
    ),
    OpSpec(
        fused.fused_dropout_add,
        [
            Sample(X, Y, 0.0),
            Sample(X, Y, 1.0),
            Sample(X, Y, **EVALUATING),
            Sample(X, Y, 0.25, **DOWNSCALED),
        ],
        dropout_add,
        errors=[Raises(ValueError, "residual must have shape", Sample(X, SHIFT))],
    ),
    OpSpec(
        fused.fused_layer_norm,
        [
            Sample(X, uniform(12), normal(12), 1e-5),
            Sample(X, SCALE, None, 0.1, 2.0, 2, bias=SHIFT, residual=Y),
            Sample(X, None, None, 1e-5, begin_norm_axis=-1, residual=Y),
            Sample(X, SCALE, SHIFT, 1e-5, begin_norm_axis=2, **INT8).no_grad(),
        ],
        layer_norm,
        errors=[
            Raises(ValueError, "residual must have shape", Sample(X, None, None, 0, residual=SHIFT))
        ],
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        fused.fused_rms_norm,
        [
            Sample(X, uniform(12), None, 1e-5),
            Sample(X, SCALE, SHIFT, 0.1, begin_norm_axis=2, bias=-SHIFT, residual=Y),
        ],
        lambda *args, **kwargs: layer_norm(*args, centred=False, **kwargs),
        tolerance=4,
    ),
    OpSpec(
        fused.fused_rms_norm_ext,
        [Sample(X, SCALE, 0.1)],
        lambda x, scale, epsilon: (
            norm(x, scale, 0, epsilon, False)[0],
            norm(x, 1, 0, epsilon, False)[2][..., 0],
        ),
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        fused.fast_ln,
        [Sample(X, SCALE, SHIFT, 0.1)],
        lambda *args: layer_norm(*args, begin_norm_axis=2),
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        fused.fused_bias_dropout_residual_layer_norm,
        [
            Sample(X, Y, SHIFT, SCALE, -SHIFT, 0.25, 0.1, **mode)
            for mode in (EVALUATING, DOWNSCALED)
        ],
        lambda x, y, bias, scale, shift, p, epsilon, **mode: norm(
            dropout_add(x + bias, y, p, **mode), scale, shift, epsilon
        )[0],
        tolerance=4,
    ),
    OpSpec(
        fused.fused_rotary_position_embedding,
        [
            Sample(Q, K, -K),
            Sample(Q, position_ids=POSITIONS, use_neox_rotary_style=False, rotary_emb_base=50.0),
            Sample(Q, K, sin=np.sin(PAIRS), cos=np.cos(PAIRS)),
            Sample(
                Q.swapaxes(0, 1).copy(),
                None,
                None,
                np.sin(HALVES),
                np.cos(HALVES),
                POSITIONS,
                False,
                True,
            ),
        ],
        rotary,
        errors=[
            Raises(ValueError, "together", Sample(Q, sin=PAIRS)),
            Raises(ValueError, "cover 2 positions", Sample(Q, sin=PAIRS[:2], cos=PAIRS[:2])),
            Raises(ValueError, "width 3", Sample(normal(1, 2, 1, 3))),
        ],
    ),
    OpSpec(
        fused.variable_length_memory_efficient_attention,
        [
            Sample(*QKV, *LENGTHS),
            Sample(*QKV, *LENGTHS, normal(2, 1, 5, 5), 0.3),
            Sample(*QKV, *LENGTHS, causal=True, pre_cache_length=1),
            Sample(QKV[0], POISONED, POISONED, *LENGTHS).no_grad(),
        ],
        padded_attention,
        errors=[
            Raises(
                ValueError,
                r"seq_lens must lie in \[0, 3\]",
                Sample(*QKV, LENGTHS[0] + 1, LENGTHS[1]),
            )
        ],
        tolerance=2,
    ),
    OpSpec(
        fused.blha_get_max_len,
        [
            Sample(*LENGTHS, np.zeros(2, "int32")),
            Sample(POSITIONS[1], POSITIONS[0], np.zeros(2, "int32")),
        ],
        lambda a, b, batch: [each.ravel()[: len(batch)].max(keepdims=True) for each in (a, b)],
        dtypes=["float32"],
        grad_order=0,
    ),
    OpSpec(
        fused.fused_feedforward,
        [
            Sample(*FFN[:3], **EVALUATING),
            Sample(*FFN, 0.0, 0.0, "gelu", pre_layer_norm=True),
            Sample(*FFN, 0.1, 0.3, add_residual=False, **DOWNSCALED),
        ],
        feedforward,
        errors=[Raises(NotImplementedError, "ring_id is 0", Sample(*FFN, ring_id=0))],
        dtypes=FULL_FLOATS,
        tolerance=4,
    ),
    OpSpec(
        fused.fused_multi_head_attention,
        [
            Sample(*MHA, ln_bias=SHIFT, attn_mask=np.tri(3, dtype="int64"), **EVALUATING),
            Sample(
                *MHA,
                True,
                SCALE,
                qkv_bias=normal(3, 2, 2),
                linear_bias=SHIFT,
                cache_kv=normal(2, 2, 2, 1, 2),
                attn_mask=normal(2, 1, 3, 4),
                **DOWNSCALED,
            ),
            Sample(
                X,
                normal(4, 12),
                MHA[2],
                qkv_bias=normal(12),
                add_residual=False,
                num_heads=2,
                transpose_qkv_wb=True,
                **EVALUATING,
            ),
        ],
        self_attention,
        errors=[
            Raises(ValueError, "qkv_weight must have shape", Sample(X, X, X)),
            Raises(ValueError, "num_heads", Sample(X, normal(4, 12), X, transpose_qkv_wb=True)),
        ],
        dtypes=FULL_FLOATS,
        tolerance=4,
    ),
    OpSpec(
        fused.fused_ec_moe,
        [
            Sample(normal(2, 32, 2), normal(2, 32, 2, seed=1), *EXPERTS, "gelu"),
            Sample(normal(1, 3, 2), normal(1, 3, 2), *EXPERTS, "relu"),
        ],
        expert_choice,
        dtypes=FULL_FLOATS,
    ),
    OpSpec(
        fused.fused_moe,
        [
            Sample(*MOE),
            Sample(
                *MOE,
                ffn1_bias=normal(5, 1, 4),
                ffn2_bias=normal(5, 1, 4, seed=1),
                moe_topk=1,
                norm_topk_prob=False,
            ),
        ],
        token_choice,
        errors=[
            Raises(
                NotImplementedError, "quant_method", Sample(*MOE, quant_method="weight_only_int8")
            )
        ],
        dtypes=FULL_FLOATS,
        tolerance=4,
    ),
    OpSpec(
        incubate.softmax_mask_fuse,
        [Sample(Q, normal(2, 1, 2, 4))],
        lambda x, mask: softmax(x + mask, -1),
    ),
    OpSpec(
        incubate.softmax_mask_fuse_upper_triangle,
        [Sample(normal(1, 2, 3, 3))],
        lambda x: softmax(np.where(np.tri(3), x, -np.inf), -1),
    ),
    OpSpec(
        incubate.identity_loss,
        [Sample(SHIFT), Sample(SHIFT, "Sum"), Sample(SHIFT, 1)],
        lambda x, kind=None: {None: x, "Sum": x.sum(), 1: x.mean()}[kind],
        errors=[Raises(TypeError, "'max'", Sample(X, "max"))],
    ),
]

TestFused = suite(SPECS)
