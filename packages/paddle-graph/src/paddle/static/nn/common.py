"""Dense layers, embeddings, and the sampled loss over many classes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import paddle
from paddle import Tensor, _job
from paddle._errors import invalid_argument, invalid_type, unimplemented
from paddle.nn import functional as F
from paddle.nn.initializer import Constant
from paddle.static.nn._parameters import Parameters, activated, channel_axis

if TYPE_CHECKING:
    from paddle._typing import DTypeLike
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["bilinear_tensor_product", "embedding", "fc", "nce", "prelu", "sparse_embedding"]


def fc(
    x: Tensor | Sequence[Tensor],
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: ParamAttrLike | Sequence[ParamAttrLike] = None,
    bias_attr: ParamAttrLike = None,
    activation: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A fully connected layer. Several inputs each get a weight, and their products are added.

    Args:
        x: The input or inputs.
        size: The number of outputs.
        num_flatten_dims: How many leading axes to keep; the others are flattened into features.
        weight_attr: How to make the weight, or each input's.
        bias_attr: How to make the bias; False leaves it out.
        activation: The name of a function of `nn.functional`.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.fc(paddle.static.data("x", [None, 4, 4]), 10).shape
        paddle.Size([-1, 10])
    """
    inputs: list[Any] = list(x) if isinstance(x, list | tuple) else [x]
    attrs: list[Any] = list(weight_attr) if isinstance(weight_attr, list | tuple) else [weight_attr]
    if not inputs or len(attrs) not in (1, len(inputs)):
        raise invalid_argument(f"fc: {len(attrs)} weight attributes for {len(inputs)} inputs.")
    parameters, products = Parameters("fc", name, inputs[0]), []
    for each, attr in zip(inputs, attrs * len(inputs), strict=False):
        kept = each.ndim - 1 if num_flatten_dims == -1 else num_flatten_dims
        if not 0 <= kept < each.ndim:
            raise invalid_argument(f"fc: cannot keep {kept} axes of shape {list(each.shape)}.")
        features = each if kept == each.ndim - 1 else each.flatten(kept)
        products.append(features @ parameters.weight([features.shape[-1], size], attr))
    total, bias = sum(products[1:], products[0]), parameters.bias([size], bias_attr)
    return activated(total if bias is None else total + bias, activation)


def _remote(ids: Tensor, width: int, padding: int | None, *settings: object) -> Tensor:
    assert _job.remote_embedding
    rows: Tensor = _job.remote_embedding(ids, width, *settings)
    return rows if padding is None else rows * (ids != padding).unsqueeze(-1)


def embedding(
    input: Tensor,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: ParamAttrLike = None,
    dtype: DTypeLike = "float32",
) -> Tensor:
    """Look up each id in a new table.

    Args:
        input: The ids.
        size: The number of rows and their width.
        is_sparse: A hint on how to store the gradient, which is dense here.
        is_distributed: Whether the parameter servers hold the table, in a job that has some.
        padding_idx: An id that gives zeros and is not trained.
        param_attr: How to make the table.
        dtype: The table's dtype.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     ids = paddle.static.data("ids", [None, 5], "int64")
        ...     paddle.static.nn.embedding(ids, [9, 3]).shape
        paddle.Size([-1, 5, 3])
    """
    if len(size) != 2:
        raise invalid_argument(f"embedding: size must be [rows, width], but is {size!r}.")
    if is_distributed and _job.remote_embedding:
        return _remote(input, size[1], padding_idx, param_attr, dtype, None)
    table = Parameters("embedding", None, input, dtype).weight(size, param_attr)
    return F.embedding(input, table, padding_idx)


def sparse_embedding(
    input: Tensor,
    size: Sequence[int],
    padding_idx: int | None = None,
    is_test: bool = False,
    entry: object = None,
    table_class: str = "MemorySparseTable",
    param_attr: ParamAttrLike = None,
    dtype: DTypeLike = "float32",
    slot: int | None = None,
) -> Tensor:
    """`embedding` for ids of shape [..., 1], whose last axis the rows take the place of.

    In a job with parameter servers they hold the table, and any id may come.

    Args:
        input: The ids.
        size: The number of rows and their width.
        padding_idx: An id that gives zeros and is not trained.
        is_test: Whether the servers neither admit nor train rows.
        entry: When the servers admit an id, such as a `distributed.CountFilterEntry`.
        table_class: How a server would store the table; has no effect.
        param_attr: How to make the table.
        dtype: The table's dtype.
        slot: Labels the table for a server; has no effect.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     ids = paddle.static.data("ids", [None, 1], "int64")
        ...     paddle.static.nn.sparse_embedding(ids, [9, 3]).shape
        paddle.Size([-1, 3])
    """
    ids = input.squeeze(-1) if input.ndim > 1 and input.shape[-1] == 1 else input
    if _job.remote_embedding:
        with paddle.set_grad_enabled(not is_test and paddle.is_grad_enabled()):
            return _remote(ids, size[1], padding_idx, param_attr, dtype, entry)
    if entry is not None:
        raise unimplemented("sparse_embedding: `entry` needs a job with parameter servers.")
    return embedding(ids, size, padding_idx=padding_idx, param_attr=param_attr, dtype=dtype)


def bilinear_tensor_product(
    x: Tensor,
    y: Tensor,
    size: int,
    act: str | None = None,
    name: str | None = None,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
) -> Tensor:
    """`x @ W[k] @ y + b[k]` for each row, and each `k` below `size`.

    Args:
        x: [batch, m].
        y: [batch, n].
        size: The number of outputs.
        act: The name of an activation.
        param_attr: How to make the weight.
        bias_attr: How to make the bias; False leaves it out.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 3])
        ...     paddle.static.nn.bilinear_tensor_product(x, x, 5).shape
        paddle.Size([-1, 5])
    """
    parameters = Parameters("bilinear_tensor_product", name, x)
    weight = parameters.weight([size, x.shape[-1], y.shape[-1]], param_attr)
    return activated(F.bilinear(x, y, weight, parameters.bias([1, size], bias_attr)), act)


def prelu(
    x: Tensor,
    mode: str,
    param_attr: ParamAttrLike = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """A leaky ReLU whose slopes are learnt, starting from 0.25.

    Args:
        x: The input.
        mode: One slope for `"all"`, for each `"channel"`, or for each `"element"` of a sample.
        param_attr: How to make the slopes.
        data_format: Where the channels are.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     paddle.static.nn.prelu(paddle.static.data("x", [None, 3, 8, 8]), "channel").shape
        paddle.Size([-1, 3, 8, 8])
    """
    parameters = Parameters("prelu", name, x)
    if mode == "all":
        shape = [1]
    elif mode == "channel":
        channels = channel_axis(x, data_format)
        shape = [x.shape[axis] if axis == channels else 1 for axis in range(x.ndim)]
    elif mode == "element":
        shape = [1, *x.shape[1:]]
    else:
        raise invalid_argument(f"prelu: mode must be 'all', 'channel' or 'element', not {mode!r}.")
    return paddle.where(x > 0, x, x * parameters.weight(shape, param_attr, Constant(0.25)))


def _noise(sampler: str, classes: int, custom: Any) -> np.ndarray[Any, Any]:
    if sampler == "uniform":
        return np.full(classes, 1 / classes)
    if sampler == "log_uniform":
        return np.diff(np.log(np.arange(1, classes + 2))) / math.log(classes + 1)
    if sampler != "custom_dist":
        raise invalid_argument(
            f"nce: sampler must be 'uniform', 'log_uniform' or 'custom_dist', not {sampler!r}."
        )
    if np.shape(custom) != (classes,):
        raise invalid_argument(f"nce: custom_dist must hold {classes} probabilities: {custom!r}.")
    return np.asarray(custom, np.float64)


def nce(
    input: Tensor,
    label: Tensor,
    num_total_classes: int,
    sample_weight: Tensor | None = None,
    param_attr: ParamAttrLike = None,
    bias_attr: ParamAttrLike = None,
    num_neg_samples: int | None = None,
    name: str | None = None,
    sampler: str = "uniform",
    custom_dist: Sequence[float] | None = None,
    seed: int = 0,
    is_sparse: bool = False,
) -> Tensor:
    """The noise-contrastive loss of each row: tell its true classes from a few random ones.

    Args:
        input: [batch, features].
        label: The true classes, [batch, count].
        num_total_classes: The number of classes.
        sample_weight: A factor for each row.
        param_attr: How to make the classes' weights.
        bias_attr: How to make their biases; False leaves them out.
        num_neg_samples: How many classes to draw for each row; by default 10.
        sampler: `"uniform"`, `"log_uniform"` or `"custom_dist"`.
        custom_dist: The probability of each class, for the last of those.
        seed: If it is not 0, every run draws the same classes.
        is_sparse: A hint on how to store the gradient, which is dense here.

    Returns:
        [batch, 1]: the loss, divided by one more than the number of draws.

    Examples:
        >>> paddle.enable_static()
        >>> with paddle.static.program_guard(main := paddle.static.Program()):
        ...     x = paddle.static.data("x", [None, 4])
        ...     label = paddle.static.data("y", [None, 1], "int64")
        ...     paddle.static.nn.nce(x, label, 100).shape
        paddle.Size([-1, 1])
    """
    parameters, draws = Parameters("nce", name, input), num_neg_samples or 10
    if not isinstance(label, Tensor) or label.dtype != paddle.int64:
        raise invalid_type(f"nce: label must be an int64 Tensor, but is {label!r}.")
    if input.ndim != 2:
        raise invalid_argument(f"nce: input must have 2 axes, but has shape {list(input.shape)}.")
    noise = paddle.to_tensor(_noise(sampler, num_total_classes, custom_dist), input.dtype)
    weight = parameters.weight([num_total_classes, input.shape[1]], param_attr)
    bias = parameters.bias([num_total_classes, 1], bias_attr)

    def odds(classes: Tensor) -> Tensor:
        """The log of the model's probability over the noise's."""
        logits = (weight[classes] * input.unsqueeze(1)).sum(-1)
        logits = logits if bias is None else logits + bias[classes].squeeze(-1)
        return F.log_sigmoid(logits) - (draws * noise[classes]).log()

    points = paddle.uniform([paddle.shape(input)[0], draws], input.dtype, 0.0, 1.0, seed)
    drawn = paddle.bucketize(points, noise.cumsum(), right=True).clip(max=num_total_classes - 1)
    true = label.unsqueeze(1) if label.ndim == 1 else label
    loss = F.softplus(-odds(true)).sum(1, keepdim=True) + F.softplus(odds(drawn)).sum(
        1, keepdim=True
    )
    return (loss if sample_weight is None else loss * sample_weight.reshape([-1, 1])) / (draws + 1)
