"""The rules that write our operators as Paddle's own, so that other programs can run a model."""

from paddle._graph.formats.lowering import arithmetic, networks, sequences, shapes, structure

__all__ = ["arithmetic", "networks", "sequences", "shapes", "structure"]
