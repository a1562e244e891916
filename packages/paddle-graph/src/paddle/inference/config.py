"""Which model a predictor loads, and how it runs it."""

from __future__ import annotations

import copy
import os
import warnings
from pathlib import Path

from paddle import _C, _cuda
from paddle._errors import invalid_argument, unimplemented
from paddle._graph.passes import PASSES, ROUNDING
from paddle.framework.dtype import dtype
from paddle.framework.place import gpu_name
from paddle.inference.enums import PrecisionType

__all__ = ["Config"]

PathLike = str | os.PathLike[str]

# Upstream's passes that do a part of what one of ours does.
_PASS_ALIASES = {
    "conv_eltwiseadd_bn_fuse_pass": "conv_bn_fuse_pass",
    "conv_elementwise_add_fuse_pass": "conv_bn_fuse_pass",
    "conv_bias_mkldnn_fuse_pass": "conv_bn_fuse_pass",
    "conv2d_add_fuse_pass": "conv_bn_fuse_pass",
    "conv2d_bias_fuse_pass": "conv_bn_fuse_pass",
    "conv2d_bn_fuse_pass": "conv_bn_fuse_pass",
    "depthwise_conv_bn_fuse_pass": "conv_bn_fuse_pass",
    "conv_transpose_eltwiseadd_bn_fuse_pass": "conv_transpose_bn_fuse_pass",
    "conv2d_transpose_bn_fuse_pass": "conv_transpose_bn_fuse_pass",
    "matmul_add_act_fuse_pass": "fc_fuse_pass",
    "matmul_elementwise_add_fuse_pass": "fc_fuse_pass",
    "delete_dropout_op_pass": "identity_op_clean_pass",
    "simplify_with_basic_ops_pass": "identity_op_clean_pass",
}


def _whole(number: float, name: str) -> int:
    """Callers in R and JSON files spell whole numbers as floats."""
    if number != int(number):
        raise invalid_argument(f"{name} must be a whole number, but is {number!r}.")
    return int(number)


def _gpu_precision(precision: PrecisionType) -> PrecisionType:
    if precision not in tuple(PrecisionType):
        raise invalid_argument(f"precision_mode must be a PrecisionType, but is {precision!r}.")
    if precision == PrecisionType.Int8:
        raise unimplemented("int8 inference is not supported.")
    return precision


def _has_gpu_or_warns() -> bool:
    if not _cuda.device_count():
        warnings.warn(f"{_cuda.absence('A GPU')} The model runs on the CPU.", stacklevel=3)
    return _cuda.device_count() > 0


def _existing(path: PathLike) -> str:
    if not os.path.isfile(path):
        raise RuntimeError(f"(NotFound) there is no file {os.fspath(path)}.")
    return os.fspath(path)


class Config:
    """The model and the options for `create_predictor`.

    Args:
        model: A program file (`.json`, `.pdmodel` or `__model__`), a directory that holds a model,
            or a `Config` to copy.
        params: The parameter file of a program file. After a directory, the prefix that the names
            of both files share.

    Examples:
        >>> config = paddle.inference.Config()
        >>> config.switch_ir_optim(False)
        >>> config.ir_optim()
        False
    """

    Precision = PrecisionType
    Float32 = PrecisionType.Float32
    Int8 = PrecisionType.Int8
    Half = PrecisionType.Half
    Bfloat16 = PrecisionType.Bfloat16

    def __init__(
        self, model: PathLike | Config | None = None, params: PathLike | None = None
    ) -> None:
        self._directory = self._program = self._params = ""
        self._buffers: tuple[bytes, bytes] | None = None
        self._optimizes = self._uses_onednn = self._logs = True
        self._profiles = self._uses_bfloat16 = self._uses_feed_fetch = self._uses_new_ir = False
        self._level = 2
        self._deleted: set[str] = set()
        self._threads: int | None = None
        self._gpu: int | None = None
        self._gpu_precision = PrecisionType.Float32
        if isinstance(model, Config):
            vars(self).update(copy.deepcopy(vars(model)))
        elif model is not None:
            self.set_model(model, params)

    def set_model(self, model: PathLike, params: PathLike | None = None) -> None:
        """Choose the model, as the constructor does."""
        if params is None:
            is_program = os.path.isfile(model)
            self._directory = "" if is_program else os.fspath(model)
            self._program = os.fspath(model) if is_program else ""
            self._params = os.path.splitext(model)[0] + ".pdiparams" if is_program else ""
        else:
            if os.path.isdir(model):
                prefix = os.path.join(model, params)
                is_old = os.path.exists(f"{prefix}.pdmodel") and not os.path.exists(
                    f"{prefix}.json"
                )
                model, params = prefix + (".pdmodel" if is_old else ".json"), f"{prefix}.pdiparams"
            elif not os.path.exists(model) and os.fspath(model).endswith(".pdmodel"):
                # Programs written for Paddle 2 expect `jit.save` to have made this file.
                successor = os.path.splitext(model)[0] + ".json"
                model = successor if os.path.exists(successor) else model
            self._directory, self._program, self._params = "", _existing(model), os.fspath(params)
        self._buffers = None

    def set_prog_file(self, path: PathLike) -> None:
        """Choose the program file."""
        self._program, self._buffers = os.fspath(path), None

    def set_params_file(self, path: PathLike) -> None:
        """Choose the parameter file."""
        self._params, self._buffers = os.fspath(path), None

    def set_model_buffer(
        self, prog_buffer: bytes, prog_size: int, params_buffer: bytes, params_size: int
    ) -> None:
        """Take the model from the first bytes of two buffers, and not from files."""
        contents = []
        for buffer, size in ((prog_buffer, prog_size), (params_buffer, params_size)):
            content = buffer.encode() if isinstance(buffer, str) else bytes(buffer)
            if not 0 <= size <= len(content):
                raise invalid_argument(
                    f"the size is {size}, but the buffer has {len(content)} bytes."
                )
            contents.append(content[: _whole(size, "size")])
        self._buffers = contents[0], contents[1]

    def model_dir(self) -> str:
        """The directory of the model, or "" if it was given as files."""
        return self._directory

    def prog_file(self) -> str:
        """The program file, or "" if none was given."""
        return self._program

    def params_file(self) -> str:
        """The parameter file, or "" if none was given."""
        return self._params

    def model_from_memory(self) -> bool:
        """Whether the model comes from `set_model_buffer`."""
        return self._buffers is not None

    def _sources(self) -> tuple[PathLike | bytes, PathLike | bytes | None]:
        """Where the program and the parameters are."""
        if self._buffers is not None:
            return self._buffers
        if self._program:
            if not self._params:
                return _existing(self._program), os.path.dirname(self._program) or os.curdir
            return _existing(self._program), self._params
        if not self._directory:
            raise invalid_argument("the Config names no model; call set_model first.")
        directory = Path(self._directory)
        if (directory / "__model__").is_file():
            combined = directory / "__params__"
            return directory / "__model__", combined if combined.exists() else directory
        weights = list(directory.glob("*.pdiparams"))
        for suffix in (".json", ".pdmodel") if len(weights) == 1 else ():
            if (program := weights[0].with_suffix(suffix)).is_file():
                return program, weights[0]
        raise RuntimeError(
            f"(NotFound) {directory} holds neither a __model__ nor exactly one .pdiparams file "
            "with its program."
        )

    def switch_ir_optim(self, x: bool = True) -> None:
        """Choose whether the graph is optimised when it is loaded. By default it is."""
        self._optimizes = bool(x)

    def ir_optim(self) -> bool:
        """Whether the graph is optimised when it is loaded."""
        return self._optimizes

    def set_optimization_level(self, opt_level: int = 2) -> None:
        """At 0 apply no pass, at 1 only those that remove calls, and from 2 on all."""
        self._level = _whole(opt_level, "opt_level")

    def delete_pass(self, name: str) -> None:
        """Leave out a pass. Upstream's names stand for ours that does that work, if any."""
        self._deleted.add(_PASS_ALIASES.get(name, name))

    def _passes(self) -> list[str]:
        if not self._optimizes or self._level < 1:
            return []
        chosen = (name for name in PASSES if self._level > 1 or "fuse" not in name)
        is_plain = self._gpu is None and not self._uses_bfloat16
        deleted = self._deleted if is_plain else self._deleted | ROUNDING
        # The wider pass would fold the biases that the user asked to leave.
        if "conv2d_transpose_bias_fuse_pass" in deleted:
            deleted = deleted | {"conv_transpose_bn_fuse_pass"}
        return [name for name in chosen if name not in deleted]

    def _makes_plans(self) -> bool:
        return self._optimizes and self._level > 1

    def set_cpu_math_library_num_threads(self, count: int) -> None:
        """Run on this many threads; below 1, on as many as the process uses."""
        count = _whole(count, "the number of threads")
        self._threads = count if count > 0 else None

    def cpu_math_library_num_threads(self) -> int:
        """The number of threads that a run uses."""
        return self._threads or _C.get_num_threads()

    def enable_profile(self) -> None:
        """Time each operator. See `Predictor.profile_report`."""
        self._profiles = True

    def disable_glog_info(self) -> None:
        """Log nothing. Otherwise, loading is reported to the logger `paddle.inference` as INFO."""
        self._logs = False

    def glog_info_disabled(self) -> bool:
        """Whether `disable_glog_info` was called."""
        return not self._logs

    def enable_onednn(self) -> None:
        """Use the tuned CPU kernels, which are the only ones; oneDNN itself is not used."""
        self._uses_onednn = True

    def disable_onednn(self) -> None:
        """Undo `enable_onednn_bfloat16`. The kernels stay the same."""
        self._uses_onednn = self._uses_bfloat16 = False

    def onednn_enabled(self) -> bool:
        """False after `disable_onednn`."""
        return self._uses_onednn

    def enable_onednn_bfloat16(self) -> None:
        """Compute convolutions and matrix products in bfloat16. Outputs keep their dtypes."""
        self._uses_bfloat16 = True

    def enable_onednn_int8(self, *args: object, **kwargs: object) -> None:
        """Refused: there are no int8 kernels."""
        raise unimplemented("int8 inference is not supported.")

    def set_onednn_cache_capacity(self, capacity: int = 0) -> None:
        """Has no effect: the plans for recent input shapes hold no tensors."""

    enable_mkldnn, disable_mkldnn, mkldnn_enabled = enable_onednn, disable_onednn, onednn_enabled
    enable_mkldnn_bfloat16, enable_mkldnn_int8 = enable_onednn_bfloat16, enable_onednn_int8
    set_mkldnn_cache_capacity = set_onednn_cache_capacity

    def enable_use_gpu(
        self,
        memory_pool_init_size_mb: int = 100,
        device_id: int = 0,
        precision_mode: PrecisionType = PrecisionType.Float32,
    ) -> None:
        """Run on a GPU. If there is none, warn of what is missing and run on the CPU.

        Args:
            memory_pool_init_size_mb: A hint; memory is taken as it is needed.
            device_id: The GPU's number.
            precision_mode: With `Half` or `Bfloat16`, products, convolutions and attention run in
                that dtype, as under `amp.auto_cast`. Outputs keep their dtypes.
        """
        if _has_gpu_or_warns():
            gpu_name(number := _whole(device_id, "device_id"), "enable_use_gpu")
            self._gpu_precision, self._gpu = _gpu_precision(precision_mode), number

    def enable_tensorrt_engine(
        self,
        workspace_size: int = 1 << 30,
        max_batch_size: int = 1,
        min_subgraph_size: int = 3,
        precision_mode: PrecisionType = PrecisionType.Float32,
        *args: object,
        **kwargs: object,
    ) -> None:
        """Run on the GPU at `precision_mode`, with our own kernels: TensorRT itself is not used.

        The other arguments tune TensorRT, and change no result. Without a GPU this warns.
        """
        if _has_gpu_or_warns():
            if precision_mode == PrecisionType.Float32:  # `enable_use_gpu` may have asked for less.
                precision_mode = self._gpu_precision
            self.enable_use_gpu(device_id=self.gpu_device_id(), precision_mode=precision_mode)

    def set_trt_dynamic_shape_info(self, *args: object, **kwargs: object) -> None:
        """Has no effect: a dynamic axis takes any size."""

    def disable_gpu(self) -> None:
        """Run on the CPU, as is the default."""
        self._gpu, self._gpu_precision = None, PrecisionType.Float32

    def use_gpu(self) -> bool:
        """Whether the model runs on a GPU."""
        return self._gpu is not None

    def gpu_device_id(self) -> int:
        """The number of the chosen GPU; 0 if there is none."""
        return self._gpu or 0

    def _device(self) -> str:
        return "cpu" if self._gpu is None else gpu_name(self._gpu, "create_predictor")

    def _low_dtype(self) -> dtype | None:
        if self._gpu is None:
            return dtype.BFLOAT16 if self._uses_bfloat16 else None
        halves = {PrecisionType.Half: dtype.FLOAT16, PrecisionType.Bfloat16: dtype.BFLOAT16}
        return halves.get(self._gpu_precision)

    def tensorrt_engine_enabled(self) -> bool:
        """Whether TensorRT is used, which it never is."""
        return False

    def enable_memory_optim(self, x: bool = True) -> None:
        """Has no effect: each tensor is always freed after its last use."""

    def enable_new_executor(self, x: bool = True) -> None:
        """Has no effect: there is one executor."""

    def enable_new_ir(self, x: bool = True) -> None:
        """Has no effect on a run: every format becomes the same kind of graph."""
        self._uses_new_ir = bool(x)

    def new_ir_enabled(self) -> bool:
        """What `enable_new_ir` was given."""
        return self._uses_new_ir

    def switch_use_feed_fetch_ops(self, x: bool = True) -> None:
        """Has no effect on a run: handles and `run(inputs)` both always work."""
        self._uses_feed_fetch = bool(x)

    def use_feed_fetch_ops_enabled(self) -> bool:
        """What `switch_use_feed_fetch_ops` was given."""
        return self._uses_feed_fetch

    def switch_specify_input_names(self, x: bool = True) -> None:
        """Has no effect: inputs always have names."""

    def summary(self) -> str:
        """A table of the settings that affect a run."""
        rows = {
            "model": "(in memory)" if self._buffers else self._program or self._directory,
            "parameters": "(in memory)" if self._buffers else self._params,
            "device": self._device(),
            "threads": self.cpu_math_library_num_threads(),
            "precision": low.label if (low := self._low_dtype()) else "as saved",
            "passes": ", ".join(self._passes()) or "none",
            "profile": self._profiles,
        }
        return "\n".join(f"{key:<12}{value}" for key, value in rows.items())
