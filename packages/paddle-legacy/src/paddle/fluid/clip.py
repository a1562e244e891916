"""Gradient clipping."""

from paddle import nn

__all__ = ["GradientClipByGlobalNorm", "GradientClipByNorm", "GradientClipByValue"]

GradientClipByGlobalNorm = nn.ClipGradByGlobalNorm
GradientClipByNorm = nn.ClipGradByNorm
GradientClipByValue = nn.ClipGradByValue
