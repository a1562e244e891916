"""Optimizers that average the weights, and quasi-Newton methods."""

from paddle.incubate.optimizer import functional
from paddle.incubate.optimizer.lookahead import LookAhead
from paddle.incubate.optimizer.modelaverage import ModelAverage
from paddle.optimizer import LBFGS

__all__ = ["LBFGS", "LookAhead", "ModelAverage", "functional"]
