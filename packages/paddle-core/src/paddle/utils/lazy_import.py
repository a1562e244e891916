"""Another module that programs import `try_import` from."""

from paddle.utils.environment import try_import as try_import
