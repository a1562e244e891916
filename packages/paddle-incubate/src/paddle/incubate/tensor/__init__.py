"""Moving tensors between the host and an accelerator."""

from paddle.incubate.tensor import manipulation as manipulation
