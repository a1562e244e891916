"""Quantising a model: after training from a few batches, or while it trains."""

from paddle.quantization import observers as observers
from paddle.quantization import quanters as quanters
from paddle.quantization.config import QuantConfig as QuantConfig
from paddle.quantization.factory import BaseObserver as BaseObserver
from paddle.quantization.factory import BaseQuanter as BaseQuanter
from paddle.quantization.factory import quanter as quanter
from paddle.quantization.quantize import PTQ as PTQ
from paddle.quantization.quantize import QAT as QAT
