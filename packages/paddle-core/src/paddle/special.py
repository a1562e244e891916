"""Special functions, under the names that `torch.special` gives them."""

from paddle.tensor.math import expm1, logsumexp, softmax

__all__ = ["expm1", "logsumexp", "softmax"]
