"""PyTorch's place for the seed functions. The random operators are at the root of `paddle`."""

from paddle.framework.random import get_rng_state, initial_seed, manual_seed, set_rng_state

__all__ = ["get_rng_state", "initial_seed", "manual_seed", "set_rng_state"]
