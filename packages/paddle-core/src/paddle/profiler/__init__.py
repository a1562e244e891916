"""Where the time and the memory go: by step, operator and kernel."""

from paddle.profiler import utils as utils
from paddle.profiler.profiler import *
from paddle.profiler.schedule import *
from paddle.profiler.tables import SortedKeys as SortedKeys
from paddle.profiler.tables import SummaryView as SummaryView
from paddle.profiler.utils import RecordEvent as RecordEvent
from paddle.profiler.utils import TracerEventType as TracerEventType
from paddle.profiler.utils import load_profiler_result as load_profiler_result
