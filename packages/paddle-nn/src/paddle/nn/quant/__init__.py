"""Layers that train with rounding, and products with weights of 8 or 4 bits."""

from paddle.nn.quant import format as format
from paddle.nn.quant import qat as qat
from paddle.nn.quant import quant_layers as quant_layers
from paddle.nn.quant.quant_layers import QuantStub as QuantStub
from paddle.nn.quant.quantized_linear import *
from paddle.nn.quant.stub import Stub as Stub
