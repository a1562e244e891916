"""Automatic differentiation."""

from paddle.autograd import ir_backward as ir_backward
from paddle.autograd.autograd import *
from paddle.autograd.backward_mode import *
from paddle.autograd.checking import *
from paddle.autograd.grad_mode import *
from paddle.autograd.hooks import *
from paddle.autograd.py_layer import *
