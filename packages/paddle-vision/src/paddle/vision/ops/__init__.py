"""Operators and layers for detection models. A box is (left, top, right, bottom)."""

from paddle._op import public_names
from paddle.vision.ops.anchors import *
from paddle.vision.ops.blocks import *
from paddle.vision.ops.deformable import *
from paddle.vision.ops.files import *
from paddle.vision.ops.proposals import *
from paddle.vision.ops.regions import *
from paddle.vision.ops.suppression import *
from paddle.vision.ops.yolo import *

__all__ = public_names(globals())
