"""How each of Paddle 3's operations becomes calls of our operators. Importing fills the table."""

from paddle._graph.formats.rules import creation, detection, layout, mathematics, neural, structure

__all__ = ["creation", "detection", "layout", "mathematics", "neural", "structure"]
