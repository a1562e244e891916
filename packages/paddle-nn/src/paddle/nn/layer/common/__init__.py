"""Linear maps, embeddings, dropout, padding and reshaping."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.layer.common.learned import *
from paddle.nn.layer.common.noise import *
from paddle.nn.layer.common.padding import *
from paddle.nn.layer.common.reshaping import *
from paddle.nn.layer.distance import CosineSimilarity as CosineSimilarity

if not TYPE_CHECKING:
    __all__ = public_names(globals())
