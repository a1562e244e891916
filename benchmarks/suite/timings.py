"""What asv measures: each workload's step and peak memory, and the time to start."""

from __future__ import annotations

import importlib.metadata
import statistics
import timeit

from .frameworks import FRAMEWORKS, ON_GPU, make
from .networks import lenet, mlp
from .workloads import REFERENCE, WORKLOADS, training


class Steps:
    params = (list(WORKLOADS), list(FRAMEWORKS))
    param_names = ("workload", "framework")
    timeout = 300

    def setup(self, workload: str, framework: str) -> None:
        self.step = WORKLOADS[workload](make(framework))
        for _ in range(3):  # A plan is made in the second call.
            self.step()

    def time_step(self, workload: str, framework: str) -> None:
        self.step()

    def peakmem_step(self, workload: str, framework: str) -> None:
        self.step()


class Threads:
    """One thread and two take turns, so that a busy host slows both."""

    params = (["matmul", "train_resnet", "train_mobilenet", "train_encoder", "infer_resnet50"],)
    param_names = ("workload",)
    unit = "times one thread's rate"
    timeout = 300

    def track_two_threads(self, workload: str) -> float:
        fw = make("paddle")
        step = WORKLOADS[workload](fw)

        def seconds(threads: int) -> float:
            fw.lib.set_flags({"FLAGS_paddle_num_threads": threads})
            return min(timeit.repeat(step, number=1, repeat=4))

        return statistics.median(seconds(1) / seconds(2) for _ in range(7))


class GpuSteps:
    """Skipped where there is no GPU."""

    params = (list(REFERENCE), list(ON_GPU))
    param_names = ("workload", "framework")
    timeout = 300

    def setup(self, workload: str, framework: str) -> None:
        self.fw = make(framework)
        self.step = REFERENCE[workload](self.fw)
        self.time_ten_steps(workload, framework)

    def time_ten_steps(self, workload: str, framework: str) -> None:
        for _ in range(10):
            self.step()
        self.fw.synchronize()

    def track_peak_memory(self, workload: str, framework: str) -> int:
        return self.fw.lib.cuda.max_memory_allocated()

    track_peak_memory.unit = "bytes"


class WholeSteps:
    """The forward pass, the backward pass and the update as one compiled function."""

    params = (["mlp", "lenet"],)
    param_names = ("network",)

    def setup(self, network: str) -> None:
        fw = make("paddle")
        build, shape = {"mlp": (mlp, (32, 32)), "lenet": (lenet, (32, 1, 28, 28))}[network]
        step = training(fw, build(fw), fw.normal(*shape), fw.integers(10, 32))
        self.step = fw.lib.jit.to_static(step, full_graph=True)
        for _ in range(3):
            self.step()

    def time_step(self, network: str) -> None:
        self.step()

    def peakmem_ten_steps(self, network: str) -> None:
        for _ in range(10):
            self.step()

    def peakmem_thousand_steps(self, network: str) -> None:
        for _ in range(1000):
            self.step()


class Size:
    params = (
        [
            "core",
            "nn",
            "optimizer",
            "io",
            "graph",
            "hapi",
            "vision",
            "audio",
            "text",
            "distributed",
            "incubate",
            "legacy",
        ],
    )
    param_names = ("distribution",)
    unit = "bytes"

    def track_installed(self, distribution: str) -> int:
        return sum(
            file.size or 0 for file in importlib.metadata.files(f"paddle-{distribution}") or ()
        )


class Imports:
    params = ("nn optimizer io static hapi vision audio text distributed incubate fluid".split(),)  # noqa: SIM905
    param_names = ("package",)

    def timeraw_import(self, package: str) -> tuple[str, str]:
        return f"import paddle.{package}", "import paddle"


class Startup:
    """asv runs each returned program in a fresh interpreter. NumPy's import is the yardstick."""

    def timeraw_import_numpy(self) -> str:
        return "import numpy"

    def timeraw_import_paddle(self) -> str:
        return "import paddle"

    def timeraw_first_layer(self) -> str:
        return "import paddle; paddle.nn.Linear(4, 4)(paddle.ones([1, 4]))"
