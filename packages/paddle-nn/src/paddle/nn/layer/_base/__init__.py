"""The parts that `Layer` is assembled from, one concern to a module."""
