"""Models that a repository offers through its `hubconf.py`."""

from paddle.hapi.hub import *  # noqa: F403
from paddle.hapi.hub import __all__ as __all__
