"""Makes the loss scalers of several ranks skip the same steps."""

from __future__ import annotations

from typing import Any

import paddle
from paddle.amp import GradScaler
from paddle.distributed.communication.differentiable import summed
from paddle.distributed.communication.group import Group, or_world


def share_overflow(scaler: GradScaler, group: Group | None = None) -> GradScaler:
    """Have a scaler skip a step on every rank if the gradients of any have overflowed.

    Args:
        scaler: It is changed in place.
        group: By default, the job.

    Examples:
        >>> paddle.distributed.fleet.distributed_scaler(paddle.amp.GradScaler()).is_enable()
        True
    """
    unscale = scaler.unscale_

    def unscale_together(optimizer: Any) -> None:
        unscale(optimizer)
        if scaler.is_enable():
            own = scaler._overflowed[id(optimizer)].astype("int64").to(paddle.get_default_device())
            scaler._overflowed[id(optimizer)] = summed(own, or_world(group)) > 0

    vars(scaler)["unscale_"] = unscale_together
    return scaler
