"""Slices on tracks, in the protobuf trace format of Perfetto."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from paddle._protobuf import fields, message

Slice = tuple[str, str, int, int, int, dict[str, Any]]
"""Name, category, track, start, end and details."""

# Field numbers of Trace, TracePacket, TrackDescriptor, TrackEvent and DebugAnnotation.
_PACKET = 1
_TIMESTAMP, _SEQUENCE, _EVENT, _DESCRIPTOR = 8, 10, 11, 60
_UUID, _TRACK_NAME = 1, 2
_ANNOTATION, _TYPE, _TRACK, _CATEGORY, _NAME = 4, 9, 11, 22, 23
_TEXT, _KEY = 6, 10
_BEGIN, _END = 1, 2


def _packets(slices: Iterable[Slice]) -> Iterator[dict[int, Any]]:
    open_ends: dict[int, list[int]] = {}

    def close(track: int, until: float) -> Iterator[dict[int, Any]]:
        while (ends := open_ends[track]) and ends[-1] <= until:
            yield {_TIMESTAMP: ends.pop(), _EVENT: message({_TYPE: _END, _TRACK: track + 1})}

    for name, category, track, start, end, details in slices:
        if track not in open_ends:
            open_ends[track] = []
            yield {_DESCRIPTOR: message({_UUID: track + 1, _TRACK_NAME: f"thread {track}"})}
        yield from close(track, start)
        note = message({_KEY: "details", _TEXT: json.dumps(details)})
        what: dict[int, str | bytes] = {_NAME: name, _CATEGORY: category, _ANNOTATION: note}
        yield {_TIMESTAMP: start, _EVENT: message({_TYPE: _BEGIN, _TRACK: track + 1, **what})}
        open_ends[track].append(end)
    for track in open_ends:
        yield from close(track, float("inf"))


def encode(slices: Iterable[Slice]) -> bytes:
    """The slices are in the order of their starts, each before those within it."""
    packets = (message({_SEQUENCE: 1, **packet}) for packet in _packets(slices))
    return b"".join(message({_PACKET: packet}) for packet in packets)


def decode(content: bytes) -> Iterator[Slice]:
    begun: dict[int, list[Any]] = {}
    for _, encoded in fields(content):
        if _EVENT not in (packet := dict(fields(encoded))):
            continue
        event = dict(fields(packet[_EVENT]))
        track = event[_TRACK] - 1
        if event[_TYPE] == _BEGIN:
            begun.setdefault(track, []).append((event, packet[_TIMESTAMP]))
            continue
        event, start = begun[track].pop()
        name, category, note = (bytes(event[key]) for key in (_NAME, _CATEGORY, _ANNOTATION))
        details = json.loads(bytes(dict(fields(note))[_TEXT]))
        yield name.decode(), category.decode(), track, start, packet[_TIMESTAMP], details
