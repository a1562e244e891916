"""Text data sets, and Viterbi decoding for sequence labelling."""

from typing import TYPE_CHECKING

from paddle._op import public_names
from paddle.text.datasets import *
from paddle.text.viterbi_decode import ViterbiDecoder as ViterbiDecoder
from paddle.text.viterbi_decode import viterbi_decode as viterbi_decode

if not TYPE_CHECKING:
    __all__ = public_names(globals())
