"""The calls that move Python objects. They are pickled, so the ranks must trust each other."""

from __future__ import annotations

import pickle
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument
from paddle.distributed.communication.engine import Task
from paddle.distributed.communication.group import Group, or_world
from paddle.framework import mode

__all__ = [
    "all_gather_object",
    "broadcast_object_list",
    "recv_object_list",
    "scatter_object_list",
    "send_object_list",
]


def _pickled(value: Any) -> Tensor:
    return _C.from_array(np.frombuffer(pickle.dumps(value), np.uint8))


def _unpickled(x: Tensor) -> Any:
    return pickle.loads(x.numpy().tobytes())


@mode.recording(None)
def _exchange(label: str, group: Group, given: Mapping[int, Any]) -> list[Any]:
    """Give some positions an object each. Returns those that arrive, in the order of the ranks."""
    pickles = {id(value): _pickled(value) for value in given.values()}
    sent = [pickles[id(given[i])] if i in given else None for i in range(group.nranks)]
    sizes = paddle.to_tensor([0 if x is None else len(x) for x in sent], "int64", "cpu")
    group.channel.exchange(label, list(sizes), list(sizes)).wait()
    received = [paddle.empty([size], "uint8", device="cpu") for size in sizes.tolist()]
    group.channel.exchange(label, sent, received).wait()
    return [_unpickled(x) for x in received if len(x)]


def all_gather_object(object_list: list[Any], obj: Any, group: Group | None = None) -> None:
    """Fill `object_list` with the `obj` of each member of the group, by default the job.

    Examples:
        >>> paddle.distributed.all_gather_object(found := [], {"loss": 1})
        >>> found
        [{'loss': 1}]
    """
    if (group := or_world(group)).is_member():
        object_list[:] = _exchange("all_gather", group, dict.fromkeys(range(group.nranks), obj))


def broadcast_object_list(object_list: list[Any], src: int, group: Group | None = None) -> None:
    """Fill `object_list` with the items that it has on the rank `src`.

    Examples:
        >>> paddle.distributed.broadcast_object_list(["path"], 0)
    """
    if (group := or_world(group)).is_member():
        takers = range(group.nranks if group.position(src) == group.rank else 0)
        (object_list[:],) = _exchange("broadcast", group, dict.fromkeys(takers, object_list))


def scatter_object_list(
    out_object_list: list[Any],
    in_object_list: Sequence[Any] | None = None,
    src: int = 0,
    group: Group | None = None,
) -> None:
    """Make `out_object_list` hold this member's item of the `in_object_list` of the rank `src`.

    Examples:
        >>> paddle.distributed.scatter_object_list(mine := [], ["first"])
        >>> mine
        ['first']
    """
    if (group := or_world(group)).is_member():
        given = dict(enumerate(in_object_list or ())) if group.position(src) == group.rank else {}
        if group.position(src) == group.rank and len(given) != group.nranks:
            raise invalid_argument(f"there are {len(given)} objects for {group.nranks} ranks.")
        out_object_list[:] = _exchange("scatter", group, given)


@mode.recording(None)
def start_sending(value: Any, position: int, group: Group) -> list[Task]:
    content = _pickled(value)
    return [
        group.channel.send(x, position)
        for x in (paddle.to_tensor(len(content), place="cpu"), content)
    ]


@mode.recording(None)
def received(position: int, group: Group) -> Any:
    group.channel.receive(size := paddle.to_tensor(0, place="cpu"), position).wait()
    group.channel.receive(
        content := paddle.empty([int(size)], "uint8", device="cpu"), position
    ).wait()
    return _unpickled(content)


def send_object_list(
    object_list: list[Any],
    dst: int | None = None,
    group: Group | None = None,
    dst_in_group: int | None = None,
) -> None:
    """Send some objects to the rank `dst`, or to the position `dst_in_group`."""
    group = or_world(group)
    position = group.position(dst) if dst_in_group is None else dst_in_group
    for task in start_sending(object_list, position, group):
        task.wait()


def recv_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Group | None = None,
    src_in_group: int | None = None,
) -> None:
    """Fill a list with the objects that the rank `src`, or the position `src_in_group`, sends."""
    group = or_world(group)
    object_list[:] = received(group.position(src) if src_in_group is None else src_in_group, group)
