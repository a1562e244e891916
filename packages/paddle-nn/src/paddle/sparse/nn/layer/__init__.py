"""The sparse layers, by family."""
