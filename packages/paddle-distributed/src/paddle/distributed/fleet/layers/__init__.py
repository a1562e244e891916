"""Layers whose parameters are split among ranks."""
