"""Finding out which parameter each entry of an optimizer checkpoint belongs to.

Entries are keyed by automatic names such as `linear_3.w_0`, whose numbers count the layers made
so far in the process. A model that is built a second time therefore has other names.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paddle._tensor import Tensor

MASTER = "_fp32_master_0"
"""Follows the name of a half-precision parameter, to name its float32 copy."""

Signature = tuple[str, tuple[int, ...]]


def by_owner(tensors: Mapping[str, Tensor], slots: Collection[str]) -> dict[str, dict[str, Tensor]]:
    """Sort entries keyed `<parameter>_<slot>_<n>` by parameter and slot; ignore the others."""
    choices = "|".join(map(re.escape, slots))
    pattern = re.compile(rf"(.+?)(?:_fp32_master_\d+)?_({choices})_\d+", re.DOTALL)
    owners: dict[str, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        if match := pattern.fullmatch(key):
            owners.setdefault(match[1], {})[match[2]] = value
    return owners


def _signature(name: str, shape: Sequence[int]) -> Signature:
    return re.sub(r"_\d+", "", name), tuple(shape)


def _earliest_fit(part: Iterable[Signature], whole: list[Signature]) -> list[int] | None:
    """The first positions at which `part` occurs in `whole`, in order but perhaps with gaps."""
    positions = [-1]
    try:
        for signature in part:
            positions.append(whole.index(signature, positions[-1] + 1))
    except ValueError:
        return None
    return positions[1:]


def _only_fit(part: list[Signature], whole: list[Signature]) -> list[int] | None:
    """Like `_earliest_fit`, but None unless there is just one way."""
    earliest, latest = _earliest_fit(part, whole), _earliest_fit(part[::-1], whole[::-1]) or []
    return earliest if earliest == [len(whole) - 1 - i for i in reversed(latest)] else None


def match(saved: Mapping[str, Sequence[int]], parameters: Sequence[Tensor]) -> dict[str, Tensor]:
    """The parameter that each saved name stands for: by name if possible, or else by position.

    Args:
        saved: The shape of each parameter that has state in the checkpoint, in order.
        parameters: The optimizer's parameters, in order. Some may have no saved state.
    """
    by_name = {p.name: p for p in parameters if p.name in saved}
    trainable = [p for p in parameters if not p.stop_gradient]
    if len(by_name) == len(saved) or (by_name and all(p.name in by_name for p in trainable)):
        return by_name
    wanted = [_signature(name, shape) for name, shape in saved.items()]
    for candidates in (trainable, parameters):
        if positions := _only_fit(wanted, [_signature(p.name, p.shape) for p in candidates]):
            return {name: candidates[i] for name, i in zip(saved, positions, strict=True)}
    stranger = next(name for name in saved if name not in by_name)
    if not by_name:
        raise AssertionError(
            f"the optimizer state is for {len(saved)} parameters such as {stranger!r}, which match "
            f"this optimizer's {len(parameters)} neither by name nor, unambiguously, by order and "
            "shape. Build the model under paddle.utils.unique_name.guard() when saving and loading."
        )
    warnings.warn(
        f"the optimizer state of {len(saved) - len(by_name)} parameters, such as {stranger!r}, "
        "belongs to none of this optimizer's and is skipped.",
        stacklevel=4,
    )
    return by_name
