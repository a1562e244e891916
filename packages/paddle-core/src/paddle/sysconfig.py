"""Where a build system finds the parts of this installation."""

from __future__ import annotations

import os

from paddle import _C

__all__ = ["get_include", "get_lib"]


def get_include() -> str:
    """The directory to pass to `-I` so that `#include "paddle/extension.h"` works.

    Examples:
        >>> paddle.sysconfig.get_include().endswith("include")
        True
    """
    return os.path.join(os.path.dirname(__file__), "include")


def get_lib() -> str:
    """The directory of the native core. Custom operators need not link against it.

    Examples:
        >>> paddle.sysconfig.get_lib().endswith("paddle")
        True
    """
    return os.path.dirname(_C.__file__)
