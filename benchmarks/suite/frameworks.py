"""One vocabulary over Paddle and PyTorch, so that each workload is written once."""

from __future__ import annotations

import abc
import contextlib
import importlib
import io
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt


class Framework(abc.ABC):
    """What the two spell alike is reached through `lib` and `nn`; the rest are methods."""

    name: str
    spatial_suffix: str
    no_bias: dict[str, bool]
    batch_first: dict[str, bool]
    is_gpu = False

    def __init__(self) -> None:
        self.lib: Any = importlib.import_module(self.name)
        self.nn = self.lib.nn
        self._random = np.random.default_rng(0)

    def normal(self, *shape: int) -> Any:
        return self.tensor(self._random.standard_normal(shape, dtype=np.float32))

    def integers(self, bound: int, *shape: int) -> Any:
        return self.tensor(self._random.integers(0, bound, shape))

    def layer2d(self, kind: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(self.nn, kind + self.spatial_suffix)(*args, **kwargs)

    def tuned(self, network: Any) -> Any:
        """The network with the framework's fastest settings."""
        return network

    def for_inference(self, network: Any, inputs: Any) -> Callable[[], Any]:
        network = self.tuned(network)
        network.eval()

        def step() -> Any:
            with self.mixed_precision():
                return network(inputs)

        return self.lib.no_grad()(step if self.is_gpu else lambda: network(inputs))

    def mixed_precision(self) -> Any:
        """A context in which a GPU computes in bfloat16."""
        return contextlib.nullcontext()

    def synchronize(self) -> None:
        if self.is_gpu:
            self.lib.cuda.synchronize()

    @property
    @abc.abstractmethod
    def layer_class(self) -> Any: ...

    @abc.abstractmethod
    def tensor(self, array: npt.NDArray[Any]) -> Any: ...

    @abc.abstractmethod
    def attend(self, *operands: Any) -> Any:
        """Attention over a query, keys and values of shape [batch, time, heads, width]."""

    @abc.abstractmethod
    def adamw(self, network: Any, rate: float) -> Any: ...

    @abc.abstractmethod
    def clear_gradients(self, optimizer: Any) -> None: ...


class Paddle(Framework):
    name = "paddle"
    spatial_suffix = "2D"

    def __init__(self) -> None:
        super().__init__()
        self.no_bias, self.batch_first = {"bias_attr": False}, {}

    @property
    def layer_class(self) -> Any:
        return self.nn.Layer

    def tensor(self, array: npt.NDArray[Any]) -> Any:
        return self.lib.to_tensor(array)

    def attend(self, *operands: Any) -> Any:
        return self.nn.functional.scaled_dot_product_attention(*operands)

    def adamw(self, network: Any, rate: float) -> Any:
        return self.lib.optimizer.AdamW(rate, parameters=network.parameters())

    def clear_gradients(self, optimizer: Any) -> None:
        optimizer.clear_grad()


class Torch(Framework):
    """PyTorch at its best on a CPU: channels-last images and the fused optimizer."""

    name = "torch"
    spatial_suffix = "2d"

    def __init__(self) -> None:
        super().__init__()
        self.no_bias, self.batch_first = {"bias": False}, {"batch_first": True}

    @property
    def layer_class(self) -> Any:
        return self.nn.Module

    def tuned(self, network: Any) -> Any:
        return network.to(memory_format=self.lib.channels_last)

    def tensor(self, array: npt.NDArray[Any]) -> Any:
        tensor = self.lib.from_numpy(array)
        return self.tuned(tensor) if array.ndim == 4 else tensor

    def attend(self, *operands: Any) -> Any:
        heads_first = (x.transpose(1, 2) for x in operands)
        return self.nn.functional.scaled_dot_product_attention(*heads_first).transpose(1, 2)

    def adamw(self, network: Any, rate: float) -> Any:
        return self.lib.optim.AdamW(network.parameters(), rate, fused=True)

    def clear_gradients(self, optimizer: Any) -> None:
        optimizer.zero_grad()


class Compiled(Paddle):
    def tuned(self, network: Any) -> Any:
        return self.lib.jit.to_static(network)


class OnnxRuntime(Torch):
    """Runs what PyTorch exports. Anything but inference is PyTorch's own."""

    def for_inference(self, network: Any, inputs: Any) -> Callable[[], Any]:
        runtime = importlib.import_module("onnxruntime")
        self.lib.onnx.export(network.eval(), inputs, file := io.BytesIO(), dynamo=False)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = self.lib.get_num_threads()
        session = runtime.InferenceSession(file.getvalue(), options)
        feed = {session.get_inputs()[0].name: inputs.contiguous().numpy()}
        return lambda: self.lib.from_numpy(session.run(None, feed)[0])


class PaddleGpu(Paddle):
    is_gpu = True

    def __init__(self) -> None:
        super().__init__()
        if not self.lib.cuda.is_available():
            raise NotImplementedError("there is no GPU")
        self.lib.set_device("gpu")

    def mixed_precision(self) -> Any:
        return self.lib.amp.auto_cast(dtype="bfloat16")


class TorchGpu(Torch):
    is_gpu = True

    def __init__(self) -> None:
        super().__init__()
        if not self.lib.cuda.is_available():
            raise NotImplementedError("there is no GPU")
        self.lib.backends.cudnn.benchmark = True

    def tuned(self, network: Any) -> Any:
        return super().tuned(network.cuda())

    def tensor(self, array: npt.NDArray[Any]) -> Any:
        return super().tensor(array).cuda()

    def mixed_precision(self) -> Any:
        return self.lib.autocast("cuda", self.lib.bfloat16)


FRAMEWORKS: dict[str, type[Framework]] = {
    "paddle": Paddle,
    "torch": Torch,
    "compiled": Compiled,
    "onnxruntime": OnnxRuntime,
}
ON_GPU: dict[str, type[Framework]] = {"paddle-gpu": PaddleGpu, "torch-gpu": TorchGpu}


def make(name: str) -> Framework:
    try:
        return (FRAMEWORKS | ON_GPU)[name]()
    except ModuleNotFoundError as error:
        raise NotImplementedError(f"{error.name} is not installed") from None  # asv's way to skip.
