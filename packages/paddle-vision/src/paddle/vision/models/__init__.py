"""Image classifiers, and the loading of their published weights."""

from paddle._op import public_names
from paddle.vision.models.alexnet import *
from paddle.vision.models.checkpoints import *
from paddle.vision.models.densenet import *
from paddle.vision.models.googlenet import *
from paddle.vision.models.inceptionv3 import *
from paddle.vision.models.lenet import *
from paddle.vision.models.mobilenetv1 import *
from paddle.vision.models.mobilenetv2 import *
from paddle.vision.models.mobilenetv3 import *
from paddle.vision.models.resnet import *
from paddle.vision.models.shufflenetv2 import *
from paddle.vision.models.squeezenet import *
from paddle.vision.models.vgg import *

__all__ = public_names(globals())
