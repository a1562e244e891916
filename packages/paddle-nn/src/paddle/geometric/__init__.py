"""Learning on graphs: message passing, segment reductions, sampling and renumbering."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.geometric.math import *
from paddle.geometric.message_passing import *
from paddle.geometric.reindex import *
from paddle.geometric.sampling import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
