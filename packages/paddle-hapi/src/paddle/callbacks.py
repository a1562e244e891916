"""Hooks that `paddle.Model` calls while it trains, evaluates and predicts."""

from typing import TYPE_CHECKING

from paddle.hapi.callbacks import *  # noqa: F403

if not TYPE_CHECKING:
    from paddle.hapi.callbacks import __all__ as __all__
