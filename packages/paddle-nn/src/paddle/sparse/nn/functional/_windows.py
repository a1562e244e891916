"""Which stored sites a sliding window connects, for convolution and pooling."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import paddle
from paddle import _C
from paddle._errors import invalid_argument
from paddle.nn.functional._geometry import explicit_padding, is_named, same_padding
from paddle.sparse._pattern import Pattern, strides_of, true_positions, unravel
from paddle.sparse.layouts import SparseCooTensor, check_sparse
from paddle.tensor._positions import positions

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.functional._geometry import Ints, Padding


class Window(NamedTuple):
    """The geometry along each spatial axis."""

    kernel: Ints
    strides: Ints
    dilations: Ints
    before: Ints
    output: Ints


class Links(NamedTuple):
    """Pairs of an input site and an output site, ordered by the kernel element between them."""

    elements: Tensor
    inputs: Tensor
    outputs: Tensor


def sites_of(call: str, x: SparseCooTensor, rank: int) -> SparseCooTensor:
    """`x` with one entry for each occupied site, in order, that holds all of its channels."""
    check_sparse(call, "x", x, SparseCooTensor)
    if x.ndim != rank + 2:
        raise invalid_argument(f"{call}: x must have {rank + 2} axes, not shape {list(x.shape)}.")
    return x.to_sparse_coo(rank + 1).coalesce()


def sliding(
    sizes: Sequence[int],
    kernel: Ints,
    strides: Ints,
    dilations: Ints,
    padding: Padding,
    data_format: str,
    ceil_mode: bool = False,
) -> Window:
    """The window that a dense convolution or pooling would slide over `sizes`."""
    spans = [(width - 1) * gap + 1 for width, gap in zip(kernel, dilations, strict=True)]
    if is_named(padding, "SAME"):
        before, after = same_padding(sizes, spans, strides)
    else:
        before, after = explicit_padding(padding, len(kernel), data_format)
    output = []
    for size, span, stride, left, right in zip(sizes, spans, strides, before, after, strict=True):
        room = size + left + right - span
        if room < 0:
            raise invalid_argument(f"a window of {spans} does not fit in the padded sizes {sizes}.")
        output.append((room + (stride - 1 if ceil_mode else 0)) // stride + 1)
    return Window(kernel, strides, dilations, before, tuple(output))


def _reach(sites: Pattern, window: Window) -> Links:
    """Every output that a site contributes to, as its row-major position."""
    batch, *spatial = sites.coordinates
    batch_step, *steps = strides_of([sites.sizes[0], *window.output])
    # Each spatial axis adds an axis of kernel elements, before that of the sites.
    keys, lands = batch * batch_step, batch >= 0
    for along, step, width, stride, gap, before, size in zip(spatial, steps, *window, strict=True):
        start = along + _C.unsqueeze(before - positions(width, along) * gap, 1)
        output = start // stride
        keys = _C.unsqueeze(keys, -2) + output * step
        lands = _C.unsqueeze(lands, -2) & ((start >= 0) & (output < size) & (start % stride == 0))
    table = [prod(window.kernel), len(sites)]
    elements, inputs = _C.unbind(_C.nonzero(_C.view(lands, table)), 1)
    return Links(elements, inputs, _C.gather(_C.view(keys, table), 0, [elements, inputs]))


def spreading_links(sites: Pattern, window: Window) -> tuple[Pattern, Links]:
    """The outputs whose window holds any site, and the links to them."""
    elements, inputs, keys = _reach(sites, window)
    distinct, outputs = paddle.unique(keys, return_inverse=True)
    sizes = [sites.sizes[0], *window.output]
    return sites.changed(unravel(distinct, sizes), sizes, True), Links(elements, inputs, outputs)


def submanifold_links(sites: Pattern, kernel: Ints, dilations: Ints) -> Links:
    """The links among coalesced sites, under a window that is centred on each."""

    def find() -> Links:
        before = tuple(width // 2 * gap for width, gap in zip(kernel, dilations, strict=True))
        window = Window(kernel, (1,) * len(kernel), dilations, before, tuple(sites.sizes[1:]))
        elements, inputs, wanted = _reach(sites, window)
        stored = sites.keys()
        outputs = _C.minimum(_C.searchsorted(stored, wanted, False), len(sites) - 1)
        found = true_positions(stored[outputs] == wanted)
        return Links(elements[found], inputs[found], outputs[found])

    return sites.derive(("submanifold", kernel, dilations), find)
