"""Checkpoints that each rank writes a part of, and that load at any number of ranks.

A checkpoint is the files `RANK_ID.distcp`, in the format of `paddle.save`, and `ID.metadata`. That
is JSON which says where each piece of each tensor is. It is written last, so only a whole
checkpoint has one.
"""

from __future__ import annotations

import functools
import json
import math
import os
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import paddle
from paddle import _C, Tensor
from paddle._errors import invalid_argument, unimplemented
from paddle._files import replacing
from paddle.distributed.communication import Group, all_gather_object, barrier
from paddle.distributed.communication.group import or_world

__all__ = ["ShardedWeight", "load_state_dict", "save_state_dict", "shard_weight"]

_VERSION = 1


@dataclass
class ShardedWeight:
    """A rank's block of a larger tensor, for a state dict.

    Attributes:
        key: The tensor's name.
        local_tensor: The block.
        local_shape: Its shape.
        global_shape: That of the whole.
        global_offset: Where the block starts.
    """

    key: str
    local_tensor: Tensor
    local_shape: Sequence[int]
    global_shape: Sequence[int]
    global_offset: Sequence[int]


def shard_weight(key: str, weight: Tensor, axis: int, group: Group) -> ShardedWeight:
    """Describe a tensor as this rank's among the equal parts of a larger one.

    The parameters of tensor-parallel layers need no such description.

    Args:
        key: The tensor's name.
        weight: This rank's part.
        axis: The axis that is cut.
        group: The ranks that share the whole.
    """
    whole, offset = list(weight.shape), [0] * weight.ndim
    offset[axis], whole[axis] = whole[axis] * group.rank, whole[axis] * group.nranks
    return ShardedWeight(key, weight, list(weight.shape), whole, offset)


def _entries(state: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any, Any, Any]]:
    """The name of each leaf, its value or block, and the dict and the key under which it is."""
    for key, value in state.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _entries(value, f"{name}.")
        elif isinstance(value, Tensor):
            if any(placement.is_partial() for placement in value.placements or ()):
                raise invalid_argument(f"{name} is a partial sum; reshard it first.")
            block = _C.detach(value)
            whole, offset = vars(value).get("_block") or (list(block.shape), [0] * block.ndim)
            yield name, ShardedWeight(name, block, list(block.shape), whole, offset), state, key
        else:
            yield name, value, state, key


def _gathered(value: Any, group: Group) -> list[Any]:
    all_gather_object(values := list[Any](), value, group)
    return values


def merged_state_dict(state_dict: Mapping[str, Any]) -> dict[str, Any]:
    """What the ranks of the job hold, joined, on each of them. Nested names are joined by dots."""
    merged: dict[str, Any] = {}
    for theirs in _gathered({name: x for name, x, _, _ in _entries(state_dict)}, or_world(None)):
        for name, x in theirs.items():
            if not isinstance(x, ShardedWeight):
                merged.setdefault(name, x)
                continue
            whole = merged.setdefault(
                name, paddle.empty(list(x.global_shape), x.local_tensor.dtype)
            )
            spans = zip(x.global_offset, x.local_shape, strict=True)
            whole[tuple(slice(start, start + size) for start, size in spans)] = x.local_tensor
    return merged


def _latest(directory: Path) -> int:
    stems = (path.stem for path in directory.glob("*.metadata"))
    return max((int(stem) for stem in stems if stem.isdigit()), default=-1)


def save_state_dict(
    state_dict: Mapping[str, Any],
    path: str | os.PathLike[str],
    process_group: Group | None = None,
    coordinator_rank: int = 0,
    unique_id: int | None = None,
    async_save: bool = False,
    safetensors: bool = False,
    save_replicas: bool = False,
) -> None:
    """Write a checkpoint, together with the other ranks, into a directory that all can reach.

    Args:
        state_dict: This rank's tensors, blocks and other values; it may be nested. What several
            ranks hold is taken from the first.
        path: The directory. Earlier checkpoints in it stay.
        process_group: By default, the job.
        coordinator_rank: The rank that writes the metadata.
        unique_id: The checkpoint's number; by default, one more than the last.
        async_save: A hint, since the checkpoint is always whole when this returns.
        safetensors: Refused.
        save_replicas: A hint, since one copy is enough to load from.

    Examples:
        >>> paddle.distributed.save_state_dict({"x": paddle.ones([2])}, "checkpoint")
    """
    if safetensors:
        raise unimplemented("save_state_dict writes only its own format; see paddle.save.")
    group, directory = or_world(process_group), Path(path)
    values = {name: value for name, value, _, _ in _entries(state_dict)}
    forms = {
        name: [list(part) for part in (x.global_shape, x.global_offset, x.local_tensor.shape)]
        for name, x in values.items()
        if isinstance(x, ShardedWeight)
    }
    told = _gathered((dict.fromkeys(values, ([], [], [])) | forms, _latest(directory)), group)
    number = max(latest for _, latest in told) + 1 if unique_id is None else unique_id
    if (directory / f"{number}.metadata").exists():
        raise FileExistsError(f"{directory} has a checkpoint {number} already.")
    index: dict[str, dict[str, Any]] = {}
    for rank, (theirs, _) in enumerate(told):
        for name, (shape, offset, size) in theirs.items():
            pieces = index.setdefault(name, {"shape": shape, "pieces": []})["pieces"]
            if all(piece["offset"] != offset for piece in pieces):
                pieces.append({"offset": offset, "shape": size, "file": f"{rank}_{number}.distcp"})
    own = f"{group.rank}_{number}.distcp"
    mine = [name for name in values if any(p["file"] == own for p in index[name]["pieces"])]
    paddle.save(
        {name: getattr(values[name], "local_tensor", values[name]) for name in mine},
        directory / own,
    )
    barrier(group)
    if group.position(coordinator_rank) == group.rank:
        with replacing(directory / f"{number}.metadata") as scratch:
            Path(scratch).write_text(json.dumps({"version": _VERSION, "entries": index}), "utf-8")
    barrier(group)


def _overlap(block: ShardedWeight, piece: Mapping[str, Any]) -> tuple[Any, Any, int]:
    """The index of the common part in the block and in the piece, and its size."""
    ours, theirs, sizes = [], [], []
    axes = block.global_offset, block.local_tensor.shape, piece["offset"], piece["shape"]
    for start, size, other_start, other_size in zip(*axes, strict=True):
        first, end = max(start, other_start), min(start + size, other_start + other_size)
        ours.append(slice(first - start, end - start))
        theirs.append(slice(first - other_start, end - other_start))
        sizes.append(max(end - first, 0))
    return tuple(ours), tuple(theirs), math.prod(sizes)


def _read_index(directory: Path, number: int | None) -> dict[str, Any]:
    path = directory / f"{_latest(directory) if number is None else number}.metadata"
    if not path.exists():
        raise FileNotFoundError(f"{directory} holds no whole checkpoint with that number.")
    try:
        metadata = json.loads(path.read_bytes())
        if metadata["version"] != _VERSION:
            raise ValueError(f"it has the version {metadata['version']}")
        return dict(metadata["entries"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise invalid_argument(f"{path} is not metadata that can be read here: {error}") from None


def load_state_dict(
    state_dict: MutableMapping[str, Any],
    path: str | os.PathLike[str],
    process_group: Group | None = None,
    coordinator_rank: int = 0,
    unique_id: int | None = None,
    offload: bool = False,
    mw_name_compatibility: bool = True,
    aoa_config: object = None,
    safetensors: bool = False,
    worker_groups: object = None,
    comm_method: str = "broadcast",
) -> None:
    """Fill a state dict in place. If anything is missing or does not fit, nothing is changed.

    Each rank reads the pieces that it needs by itself, so the arguments on communication are hints.

    Args:
        state_dict: This rank's tensors, blocks and other values.
        path: The directory.
        unique_id: The checkpoint's number; by default, that of the last whole one.
        aoa_config, safetensors: Refused.

    Examples:
        >>> paddle.distributed.save_state_dict({"x": paddle.ones([2])}, "checkpoint")
        >>> paddle.distributed.load_state_dict(state := {"x": paddle.zeros([2])}, "checkpoint")
        >>> state["x"].tolist()
        [1.0, 1.0]
    """
    if aoa_config or safetensors:
        raise unimplemented("load_state_dict takes neither aoa_config nor safetensors.")
    index = _read_index(Path(path), unique_id)
    read = functools.cache(lambda file: paddle.load(Path(path, os.path.basename(file))))
    writes: list[functools.partial[None]] = []
    for name, block, owner, key in _entries(state_dict):
        if name not in index:
            raise invalid_argument(f"the checkpoint in {path} has no {name}.")
        shape, pieces = index[name]["shape"], index[name]["pieces"]
        if not isinstance(block, ShardedWeight):
            writes.append(functools.partial(owner.__setitem__, key, read(pieces[0]["file"])[name]))
            continue
        if shape != list(block.global_shape):
            raise invalid_argument(f"{name} has shape {shape} in {path}, not {block.global_shape}.")
        overlaps = [(piece, *_overlap(block, piece)) for piece in pieces]
        if sum(size for *_, size in overlaps) != block.local_tensor.size:
            raise invalid_argument(f"the checkpoint in {path} has only a part of {name}.")
        for piece, ours, theirs, size in overlaps:
            if size:
                target, source = _C.detach(block.local_tensor)[ours], read(piece["file"])[name]
                writes.append(functools.partial(_C.set_value, target, source[theirs]))
    for write in writes:
        write()
