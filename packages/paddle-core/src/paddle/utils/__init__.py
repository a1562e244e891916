"""Helpers around the framework: names, nested structures, optional imports, downloads."""

from types import ModuleType

from paddle import _lazy
from paddle.utils import unique_name as unique_name
from paddle.utils.environment import *
from paddle.utils.structure import *


def __getattr__(name: str) -> ModuleType:
    return _lazy.submodule(__name__, name)
