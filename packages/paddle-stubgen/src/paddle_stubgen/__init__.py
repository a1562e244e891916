"""Generates `_C.pyi`, and the merged `typings/` tree that lets editors follow a checkout."""
