"""The name that `paddle.fluid` has had since Paddle 2.6."""

import sys

from paddle import fluid

for _name, _module in list(sys.modules.items()):
    if _name.startswith("paddle.fluid"):
        sys.modules[_name.replace(fluid.__name__, __name__, 1)] = _module
