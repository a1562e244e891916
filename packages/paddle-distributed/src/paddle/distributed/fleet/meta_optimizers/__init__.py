"""Optimizers for `fleet`."""
