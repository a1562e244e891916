"""What programs took from the native module of Paddle 1."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import paddle
from paddle import CPUPlace, CUDAPinnedPlace, CUDAPlace, is_compiled_with_cuda
from paddle._arguments import one_of
from paddle._errors import invalid_argument
from paddle._op import OPERATORS
from paddle.device import cuda
from paddle.inference import Config as AnalysisConfig
from paddle.inference import Predictor
from paddle.static import Scope
from paddle.static.lod import LoDTensor

__all__ = [
    "AnalysisConfig",
    "AnalysisPredictor",
    "CPUPlace",
    "CUDAPinnedPlace",
    "CUDAPlace",
    "LoDTensor",
    "Scope",
    "create_paddle_predictor",
    "is_compiled_with_cuda",
]


class AnalysisPredictor(Predictor):
    """`paddle.inference.Predictor`, with the early names of its methods."""

    get_input_tensor = Predictor.get_input_handle
    get_output_tensor = Predictor.get_output_handle

    def zero_copy_run(self) -> None:
        """Compute the outputs from what was copied into the inputs."""
        self.run()


class VarDesc:
    """`VarType` has the dtypes, under their native names."""

    VarType = SimpleNamespace(
        **{
            member.name.replace("FLOAT", "FP").replace("BFP", "BF"): member
            for member in paddle.dtype
        }
    )


class eager:
    """What libraries call of the native tape."""

    Tensor = paddle.Tensor

    @staticmethod
    def _run_custom_op(name: str, *arguments: Any) -> list[Any]:
        if (operator := OPERATORS.get(f"paddle.utils.cpp_extension.{name}")) is None:
            raise invalid_argument(f"no extension with the operator {name} has been loaded.")
        return list(operator(*arguments))


def default_cuda_generator(index: int) -> paddle.Generator:
    """The generator of a GPU."""
    return paddle.Generator(CUDAPlace(index))


def device_memory_stat_current_value(stat: str, device: int) -> int:
    """The bytes of a GPU that are "Allocated" or "Reserved"."""
    choices = {"Allocated": cuda.memory_allocated, "Reserved": cuda.memory_reserved}
    return choices[one_of(stat, choices, "stat")](device)


def device_memory_stat_peak_value(stat: str, device: int) -> int:
    """The highest `device_memory_stat_current_value` so far."""
    choices = {"Allocated": cuda.max_memory_allocated, "Reserved": cuda.max_memory_reserved}
    return choices[one_of(stat, choices, "stat")](device)


get_cuda_device_count = cuda.device_count
default_cpu_generator = paddle.Generator
Place = paddle.framework.Place


def create_paddle_predictor(config: AnalysisConfig) -> AnalysisPredictor:
    """`paddle.inference.create_predictor`."""
    return AnalysisPredictor(config)
