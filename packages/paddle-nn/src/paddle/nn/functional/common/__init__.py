"""Linear maps, dropout, padding, resizing and patches."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.nn.functional.common.noise import *
from paddle.nn.functional.common.padding import *
from paddle.nn.functional.common.patches import *
from paddle.nn.functional.common.products import *
from paddle.nn.functional.common.resizing import *
from paddle.nn.functional.distance import cosine_similarity as cosine_similarity

if not TYPE_CHECKING:
    __all__ = public_names(globals())
