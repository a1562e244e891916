"""Audio files, spectral features and datasets."""

from paddle.audio import backends, datasets, features, functional
from paddle.audio.backends.wave_backend import info, load, save

__all__ = ["backends", "datasets", "features", "functional", "info", "load", "save"]
