"""The programs of Paddle 1 and 2: `.pdmodel` and `__model__` files."""

from paddle._graph.formats.legacy import protobuf
from paddle._graph.formats.legacy.upgrade import upgrade
from paddle._graph.formats.program import Region


def parse(content: bytes) -> Region:
    """The program in `content`, in the operations of Paddle 3."""
    return upgrade(protobuf.parse(content))
