"""A pass that rounds float32 in the steps that upstream's CPU predictor takes.

Some models magnify rounding a thousandfold, as a text detector does on a blank page. With more
exact arithmetic they would give outputs that differ from upstream's in the fourth digit.

The operators here bear the names of those that they stand in for, which is what profiles show.
They have no place in a saved model.
"""

from __future__ import annotations

import paddle
import paddle.nn.functional as F
from paddle import _C, Tensor
from paddle._graph.ir import Graph
from paddle._graph.passes.affine import fold_scalars
from paddle._graph.passes.analysis import all_calls, arguments
from paddle._op import op


@op
def scale(x: Tensor, gain: float, offset: float) -> Tensor:
    """With the product rounded before the sum, and neither moved into the weights before them."""
    return x * gain + offset


@op
def hardswish(x: Tensor) -> Tensor:
    """As `x * hardsigmoid(x)`."""
    return _C.hardswish_gated(x) if x.dtype == paddle.float32 else F.hardswish(x)


@op
def adaptive_avg_pool2d(x: Tensor) -> Tensor:
    """The mean of a whole image, summed in float32 from its first pixel to its last."""
    if x.dtype == paddle.float32 and x.is_cpu and x.ndim == 4 and 0 not in x.shape:
        return _C.running_mean(x)
    return F.adaptive_avg_pool2d(x, 1)


def round_as_upstream(graph: Graph) -> None:
    """Put the operators above in the place of the usual ones."""
    fold_scalars(graph, into=scale)
    for call in all_calls(graph.body):
        if call.autocast is not None or call.function not in (F.hardswish, F.adaptive_avg_pool2d):
            continue
        if (named := arguments(call)) is None:
            continue
        if call.function is F.hardswish:
            call.function, call.args, call.kwargs = hardswish, (named["x"],), {}
        elif named["output_size"] in (1, [1, 1], (1, 1)) and named["data_format"] == "NCHW":
            call.function, call.args, call.kwargs = adaptive_avg_pool2d, (named["x"],), {}
