"""Changes to images, which may be Pillow images, [H, W, C] arrays or [C, H, W] tensors."""

from paddle._op import public_names
from paddle.vision.transforms import functional as functional
from paddle.vision.transforms.functional import *
from paddle.vision.transforms.transforms import *

__all__ = public_names(globals())
