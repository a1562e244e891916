"""This process's place among those of a job, and the door from lower layers to what runs jobs."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable
from typing import Any

remote_embedding: Callable[..., Any] | None = None
"""In a job with parameter servers, looks ids up in a table of theirs."""


def _first_of(names: tuple[str, ...], default: int) -> int:
    return next((int(os.environ[name]) for name in names if os.environ.get(name)), default)


def rank() -> int:
    return _first_of(("PMI_RANK", "OMPI_COMM_WORLD_RANK", "PADDLE_TRAINER_ID"), 0)


def size() -> int:
    return _first_of(("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "PADDLE_TRAINERS_NUM"), 1)


def workers() -> int:
    """The processes that are not parameter servers."""
    return _first_of(("PADDLE_TRAINERS_NUM",), size())


def local_rank() -> int:
    return _first_of(("PADDLE_LOCAL_RANK", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK"), 0)


def distributed(module: str) -> Any:
    """A module of paddle-distributed, which only a job of several processes needs installed."""
    return importlib.import_module(f"paddle.distributed.{module}")
