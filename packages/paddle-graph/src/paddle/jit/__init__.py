"""Turns eager code into graphs, and saves and loads them."""

from paddle.jit._saving import save
from paddle.jit._settings import (
    enable_to_static,
    ignore_module,
    not_to_static,
    set_code_level,
    set_verbosity,
)
from paddle.jit.api import to_static
from paddle.jit.translated_layer import TranslatedLayer, load

__all__ = [
    "TranslatedLayer",
    "enable_to_static",
    "ignore_module",
    "load",
    "not_to_static",
    "save",
    "set_code_level",
    "set_verbosity",
    "to_static",
]
