"""The logger of `fleet`."""

import logging

logger = logging.getLogger("paddle.distributed.fleet")


def set_log_level(level: int | str) -> None:
    """Set the logger's level, by number or by name."""
    logger.setLevel(level.upper() if isinstance(level, str) else level)
