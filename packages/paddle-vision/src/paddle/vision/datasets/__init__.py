"""Well-known image data sets, and folders of one's own images."""

from paddle._op import public_names
from paddle.vision.datasets import folder as folder
from paddle.vision.datasets.cifar import *
from paddle.vision.datasets.flowers import *
from paddle.vision.datasets.folder import *
from paddle.vision.datasets.mnist import *
from paddle.vision.datasets.voc2012 import *

__all__ = public_names(globals())
