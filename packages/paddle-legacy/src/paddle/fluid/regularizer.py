"""Weight decay, whose coefficient was named `regularization_coeff`."""

from __future__ import annotations

from paddle import regularizer

__all__ = ["L1Decay", "L1DecayRegularizer", "L2Decay", "L2DecayRegularizer"]


def L1Decay(regularization_coeff: float = 0.0) -> regularizer.L1Decay:
    """`paddle.regularizer.L1Decay`."""
    return regularizer.L1Decay(regularization_coeff)


def L2Decay(regularization_coeff: float = 0.0) -> regularizer.L2Decay:
    """`paddle.regularizer.L2Decay`."""
    return regularizer.L2Decay(regularization_coeff)


L1DecayRegularizer, L2DecayRegularizer = L1Decay, L2Decay
