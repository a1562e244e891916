"""Rewrites Python functions so that their control flow and side effects can be captured."""
