"""Helpers for split models."""
