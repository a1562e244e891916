"""Another home of `save_for_auto_inference`."""

from paddle.incubate.distributed.utils.io.dist_save import (
    save_for_auto_inference as save_for_auto_inference,
)
