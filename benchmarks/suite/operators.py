"""The operators that model libraries call most: small and large, contiguous and strided."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .frameworks import Framework, make

# `x` and `y` are matrices, `image` is `x` with four axes, `i` picks rows, and `mask` is x > y.
# Where the spellings differ, PyTorch's comes second.
CALLS: dict[str, tuple[str, ...]] = {
    **{
        name: (f"P.{name}(x)",)
        for name in ("abs", "cos", "sin", "floor", "exp", "tanh", "max", "min")
    },
    **{name: (f"P.{name}(positive)",) for name in ("log", "sqrt", "rsqrt")},
    **{name: (f"P.{name}(x, y)",) for name in ("add", "multiply", "divide", "maximum", "minimum")},
    **{name: (f"P.{name}(x, 1)",) for name in ("sum", "mean", "argmax", "cumsum", "argsort")},
    **{name: (f"P.{name}(x)",) for name in ("zeros_like", "ones_like", "triu", "flatten")},
    **{
        name: (f"F.{name}(x)",)
        for name in ("relu", "gelu", "sigmoid", "silu", "normalize", "dropout")
    },
    **{name: (f"F.{name}(x, -1)",) for name in ("softmax", "log_softmax")},
    **{name: (f"F.{name}(image, 2)",) for name in ("max_pool2d", "avg_pool2d")},
    "adaptive_avg_pool2d": ("F.adaptive_avg_pool2d(image, 1)",),
    "interpolate": ("F.interpolate(image, scale_factor=2, mode='bilinear')",),
    "pad": ("F.pad(image, [1, 1, 1, 1])",),
    "conv2d": ("F.conv2d(image, filters)",),
    "layer_norm": ("F.layer_norm(x, [n])",),
    "embedding": ("F.embedding(i, x)",),
    "one_hot": ("F.one_hot(i, n)", "F.one_hot(i, n).float()"),
    "cross_entropy": ("F.cross_entropy(x, i)",),
    "concat": ("P.concat([x, y], 1)",),
    "stack": ("P.stack([x, y])",),
    "split": ("P.split(x, 2, 1)", "P.chunk(x, 2, 1)"),
    "reshape": ("P.reshape(x, [-1, 2])",),
    "transpose": ("P.transpose(x, [1, 0])", "P.permute(x, [1, 0])"),
    "unsqueeze": ("P.unsqueeze(x, 0)",),
    "expand": ("x.expand([2, n, n])",),
    "tile": ("P.tile(x, [2, 1])",),
    "roll": ("P.roll(x, 3, 1)",),
    "cast": ("x.astype('int64')", "x.long()"),
    "arange": ("P.arange(n * n)",),
    "zeros": ("P.zeros([n, n])",),
    "full": ("P.full([n, n], 2.0)",),
    "linspace": ("P.linspace(0, 1, n * n)",),
    "rand": ("P.rand([n, n])",),
    "matmul": ("P.matmul(x, y)",),
    "einsum": ("P.einsum('ij,kj->ik', x, y)",),
    "where": ("P.where(mask, x, y)",),
    "gather": ("P.gather(x, i)", "P.index_select(x, 0, i)"),
    "index_select": ("P.index_select(x, i, 1)", "P.index_select(x, 1, i)"),
    "clip": ("P.clip(x, -1, 1)",),
    "pow": ("P.pow(x, 3)",),
    "equal": ("x == y",),
    "logical_and": ("P.logical_and(mask, mask)",),
    "nonzero": ("P.nonzero(mask)",),
    "topk": ("P.topk(x, 4)",),
}
LAYOUTS = ["small", "large", "small_strided", "large_strided"]


def call(fw: Framework, name: str, layout: str) -> Callable[[], Any]:
    n = 16 if layout.startswith("small") else 1024
    x, y = fw.normal(n, n), fw.normal(n, n)
    names = {"x": x, "y": y, "positive": x.abs(), "mask": x > y}
    names["image"] = x.reshape([1, 8, n // 4, n // 2])
    if layout.endswith("strided"):
        names = {key: value.mT for key, value in names.items()}
    names |= {"P": fw.lib, "F": fw.nn.functional, "n": n, "i": fw.integers(n, n)}
    names["filters"] = fw.normal(8, 8, 3, 3)
    return eval(f"lambda: {CALLS[name][0 if fw.name == 'paddle' else -1]}", names)


class Operators:
    params = (list(CALLS), LAYOUTS, ["paddle", "torch"])
    param_names = ("operator", "layout", "framework")

    def setup(self, operator: str, layout: str, framework: str) -> None:
        self.call = call(make(framework), operator, layout)

    def time_call(self, operator: str, layout: str, framework: str) -> None:
        self.call()
