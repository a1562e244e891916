"""Passes that round float32 in the steps that upstream's CPU predictor takes.

Some models magnify rounding a thousandfold, as a text detector does on a blank page. With more
exact arithmetic they would give outputs that differ from upstream's in the fourth digit.

The functions here bear the names of those that they stand in for, which is what profiles show.
A saved model cannot name them; see `spell_out`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import paddle
import paddle.nn.functional as F
from paddle import _C, Tensor
from paddle._graph.ir import Call, Graph, Value
from paddle._graph.passes.affine import Arguments, fold_scalars, hold
from paddle._graph.passes.analysis import all_blocks, all_calls, arguments
from paddle._graph.plans import plannable

_LONGEST_SUM = 512 * 512
"""In pixels. Beyond it, the error of such a sum nears one per cent, which is no longer rounding."""


@plannable
def scale(x: Tensor, gain: float, offset: float) -> Tensor:
    """With the product rounded before the sum, and neither moved into the weights before them."""
    return x * gain + offset


@plannable
def hardswish(x: Tensor) -> Tensor:
    """As `x * hardsigmoid(x)`."""
    return _C.hardswish_gated(x) if x.dtype == paddle.float32 else F.hardswish(x)


@plannable
def adaptive_avg_pool2d(x: Tensor) -> Tensor:
    """The mean of a whole image, summed in float32 from its first pixel to its last."""
    is_plain = x.dtype == paddle.float32 and x.is_cpu and x.ndim == 4 and x.size > 0
    if is_plain and x.shape[2] * x.shape[3] <= _LONGEST_SUM:
        return _C.running_mean(x)
    return F.adaptive_avg_pool2d(x, 1)


def _calls_of(graph: Graph, function: Callable[..., Tensor]) -> Iterator[tuple[Call, Arguments]]:
    for call in all_calls(graph.body):
        if call.function is function and call.autocast is None and (named := arguments(call)):
            yield call, named


def round_activations(graph: Graph) -> None:
    """Use `scale` and `hardswish` above. They are as exact as the usual ones."""
    fold_scalars(graph, into=scale)
    for call, named in _calls_of(graph, F.hardswish):
        call.function, call.args, call.kwargs = hardswish, (named["x"],), {}


def sum_pools_in_order(graph: Graph) -> None:
    """Use `adaptive_avg_pool2d` above, whose error grows with the size of the image."""
    for call, named in _calls_of(graph, F.adaptive_avg_pool2d):
        if named["output_size"] in (1, [1, 1], (1, 1)) and named["data_format"] == "NCHW":
            call.function, call.args, call.kwargs = adaptive_avg_pool2d, (named["x"],), {}


def spell_out(graph: Graph) -> None:
    """Put public operators in the place of those above, with the scalars still in steps."""

    def spelled(call: Call) -> list[Call]:
        if call.function is hardswish:
            return [replace(call, function=F.hardswish)]
        if call.function is adaptive_avg_pool2d:
            return [replace(call, function=F.adaptive_avg_pool2d, args=(*call.args, 1))]
        if call.function is not scale:
            return [call]
        x, *numbers = call.args
        gain, offset = (hold(graph, paddle.to_tensor(n, x.dtype, "cpu")) for n in numbers)
        product = Value(call.results.shape, x.dtype)
        return [
            replace(call, function=paddle.multiply, args=(x, gain), results=product),
            replace(call, function=paddle.add, args=(product, offset)),
        ]

    for block in all_blocks(graph.body):
        block.calls = [each for call in block.calls for each in spelled(call)]
