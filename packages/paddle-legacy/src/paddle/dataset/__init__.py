"""The datasets as readers: functions that return a fresh iterator over examples."""

from paddle.dataset import cifar, common, imdb, mnist, uci_housing

__all__ = ["cifar", "common", "imdb", "mnist", "uci_housing"]
