"""Recurrent cells, the loops that run them, and whole stacked networks."""

from paddle.nn.layer.rnn.cells import GRUCell, LSTMCell, RNNCellBase, SimpleRNNCell
from paddle.nn.layer.rnn.loops import RNN, BiRNN
from paddle.nn.layer.rnn.loops import birnn as birnn
from paddle.nn.layer.rnn.loops import rnn as rnn
from paddle.nn.layer.rnn.networks import GRU, LSTM, SimpleRNN
from paddle.nn.layer.rnn.networks import RNNBase as RNNBase

__all__ = [
    "GRU",
    "LSTM",
    "RNN",
    "BiRNN",
    "GRUCell",
    "LSTMCell",
    "RNNCellBase",
    "SimpleRNN",
    "SimpleRNNCell",
]
