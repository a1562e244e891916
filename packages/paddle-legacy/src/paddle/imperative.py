"""The 2.0 previews' name for `paddle.fluid.dygraph`."""

from paddle.fluid.dygraph import *  # noqa: F403
from paddle.fluid.dygraph import load_dygraph, save_dygraph

load, save = load_dygraph, save_dygraph
