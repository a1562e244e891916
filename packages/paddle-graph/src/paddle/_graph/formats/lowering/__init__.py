"""The rules that write our operators as Paddle's own, so that other programs can run a model."""

from paddle._graph.formats.lowering import (
    arithmetic,
    creation,
    detection,
    elementwise,
    gathering,
    images,
    indexing,
    networks,
    pooling,
    products,
    sequences,
    shapes,
    statistics,
    structure,
)

__all__ = [
    "arithmetic",
    "creation",
    "detection",
    "elementwise",
    "gathering",
    "images",
    "indexing",
    "networks",
    "pooling",
    "products",
    "sequences",
    "shapes",
    "statistics",
    "structure",
]
