"""Saving what several ranks hold as one file, which `paddle.load` opens in a single process."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import paddle
from paddle._errors import require
from paddle.distributed import barrier, get_rank
from paddle.distributed.checkpoint import merged_state_dict
from paddle.nn import Layer

__all__ = ["save", "save_for_auto_inference"]


def save(state_dict: Mapping[str, Any], path: str, **configs: Any) -> None:
    """Join the state dicts of all ranks, each of which must call this, and save the result.

    Args:
        state_dict: This rank's.
        path: The file.
        **configs: `gather_to`, the rank or ranks that write, by default 0; the hints `state_type`
            and `max_grouped_size`; and those of `paddle.save`.

    Examples:
        >>> from paddle.incubate.distributed.utils.io import save
        >>> save({"x": paddle.ones([1])}, "whole.pdparams")
    """
    writers = paddle.utils.flatten(configs.pop("gather_to", 0))
    options = {k: v for k, v in configs.items() if k not in ("state_type", "max_grouped_size")}
    whole = merged_state_dict(state_dict)
    if get_rank() in writers:
        paddle.save(whole, path, **options)
    barrier()


def save_for_auto_inference(path_prefix: str, dist_model: Layer, cvt2cpu: bool = False) -> None:
    """Save a split model whole, as `PREFIX.pdparams`, to be spread again in any way.

    Args:
        path_prefix: The file's path without that suffix.
        dist_model: This rank's model.
        cvt2cpu: A hint, since a file names no device.

    Examples:
        >>> from paddle.incubate.distributed.utils.io import save_for_auto_inference
        >>> save_for_auto_inference("model", nn.Linear(2, 2))
    """
    require(not path_prefix.endswith("/"), f"{path_prefix!r} must end in a file name.")
    save(dist_model.state_dict(), f"{path_prefix}.pdparams")
