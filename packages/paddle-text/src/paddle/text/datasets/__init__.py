"""Well-known data sets of text and tables, downloaded on first use."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.text.datasets.conll05 import *
from paddle.text.datasets.imdb import *
from paddle.text.datasets.imikolov import *
from paddle.text.datasets.movielens import *
from paddle.text.datasets.uci_housing import *
from paddle.text.datasets.wmt14 import *
from paddle.text.datasets.wmt16 import *

if not TYPE_CHECKING:
    __all__ = public_names(globals())
