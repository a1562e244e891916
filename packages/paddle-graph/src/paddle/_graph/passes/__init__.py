"""Rewrites that make a graph cheaper to run for inference, whatever the shapes of its inputs.

They take the captured tensors to be constants, so the graph must own them. None is changed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

import paddle
from paddle._graph.ir import Graph
from paddle._graph.passes import affine, rounding, simplify

ROUNDING = frozenset({"activation_rounding_pass", "pool_rounding_pass"})
"""The passes whose result is only for running, and only on the CPU in full precision."""

PASSES: dict[str, Callable[[Graph], None]] = {
    "constant_folding_pass": simplify.fold_constants,
    "identity_op_clean_pass": simplify.drop_identities,
    "activation_rounding_pass": rounding.round_activations,
    "pool_rounding_pass": rounding.sum_pools_in_order,
    "conv_bn_fuse_pass": affine.fold_into_convolutions,
    "conv2d_transpose_bias_fuse_pass": affine.fold_biases_into_transposed_convolutions,
    "conv_transpose_bn_fuse_pass": affine.fold_into_transposed_convolutions,
    "fc_fuse_pass": affine.fold_into_products,
    "scale_fuse_pass": affine.fold_scalars,
    "dead_code_elimination_pass": simplify.drop_dead_calls,
}


def optimize(graph: Graph, names: Collection[str] = PASSES.keys() - ROUNDING) -> None:
    """Apply the named passes to `graph`, in the order of `PASSES`."""
    with paddle.no_grad():
        for name, apply in PASSES.items():
            if name in names:
                apply(graph)
