"""The high-level API: training loops, and reports on a network's size and cost."""

from paddle.hapi import callbacks, hub
from paddle.hapi.dynamic_flops import flops
from paddle.hapi.model import Model
from paddle.hapi.model_summary import summary

__all__ = ["Model", "callbacks", "flops", "hub", "summary"]
