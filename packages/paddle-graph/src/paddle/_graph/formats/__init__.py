"""Model files: their containers, and the translation between their operations and graphs."""

from paddle._graph.formats.reading import read_model
from paddle._graph.formats.writing import write_model

__all__ = ["read_model", "write_model"]
