"""Another module that programs import the functions on nested structures from."""

from paddle.utils.structure import *  # noqa: F403
