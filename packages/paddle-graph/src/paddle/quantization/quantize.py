"""Puts quanters into a model, and turns them into fixed scales for deployment."""

from __future__ import annotations

import copy
from typing import Any, TypeVar

from paddle import Tensor
from paddle._errors import require
from paddle.nn import Layer
from paddle.nn.quant.format import ConvertibleQuantedLayer, LinearQuanterDequanter
from paddle.quantization.config import QuantConfig, SingleLayerConfig
from paddle.quantization.factory import BaseQuanter

__all__ = ["PTQ", "QAT"]

Model = TypeVar("Model", bound=Layer)


class ObserveWrapper(Layer):
    """A layer whose first input passes through a quanter, if it holds floats."""

    def __init__(self, observer: Layer, observed: Layer) -> None:
        super().__init__()
        self._observer, self._observed = observer, observed

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if inputs and isinstance(inputs[0], Tensor) and inputs[0].is_floating_point():
            inputs = (self._observer(inputs[0]), *inputs[1:])
        return self._observed(*inputs, **kwargs)

    def __getattr__(self, name: str) -> Any:  # The layer's owner may read its weight, for one.
        if name in ("_observed", "_sub_layers") or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._observed, name)


class _Quantization:
    def __init__(self, config: QuantConfig) -> None:
        self._config = config

    def _insert(self, parent: Layer, inherited: SingleLayerConfig) -> None:
        config = self._config
        for name, child in list(parent._sub_layers.items()):
            if child is None:
                continue
            factories = config._for(child, inherited)
            is_container = hasattr(child, "__len__")
            is_leaf = type(child) in config.customized_leaves or not child._sub_layers
            if type(child) in config.qat_layer_mappings:
                if not (any(factories) or getattr(child, "_observer", None)):
                    continue
                made = config.qat_layer_mappings[type(child)](child, factories)
            elif is_leaf and not is_container and factories.activation:
                made = ObserveWrapper(factories.activation._instance(child), child)
            else:
                if not is_leaf:
                    self._insert(child, factories)
                continue
            parent.add_sublayer(name, made.train() if child.training else made.eval())

    def _quantized(self, model: Model, inplace: bool) -> Model:
        model = model if inplace else copy.deepcopy(model)
        self._insert(model, self._config._for(model, self._config.global_config))
        return model

    def convert(self, model: Model, inplace: bool = False, remain_weight: bool = False) -> Model:
        """Fix the scales, so that the model can be evaluated and exported.

        Args:
            model: What `quantize` returned, after it has run.
            inplace: Whether to change the model, instead of a copy.
            remain_weight: Whether the weights stay as they are, and are rounded in each call.
        """
        model = model if inplace else copy.deepcopy(model)
        for layer in model.sublayers(include_self=True):
            if isinstance(layer, ConvertibleQuantedLayer):
                layer._convert(remain_weight)
            for name, child in list(layer._sub_layers.items()):
                # An observer of integers, or in a branch that never ran, has nothing to fix.
                if isinstance(child, BaseQuanter) and getattr(child, "_seen", True):
                    layer.add_sublayer(name, LinearQuanterDequanter.from_quanter(child))
        return model


class PTQ(_Quantization):
    """Quantisation after training: observers find the ranges from a few batches.

    Args:
        config: Which layers get which observers.

    Examples:
        >>> observer = paddle.quantization.observers.AbsmaxObserver()
        >>> ptq = paddle.quantization.PTQ(paddle.quantization.QuantConfig(observer, observer))
        >>> observed = ptq.quantize(nn.Sequential(nn.Linear(4, 2)).eval())
        >>> _ = observed(paddle.randn([16, 4]))
        >>> ptq.convert(observed)[0].weight.abs().max().item()
        127.0
    """

    def quantize(self, model: Model, inplace: bool = False) -> Model:
        """The model with observers, in evaluation mode.

        Args:
            model: A trained model.
            inplace: Whether to change the model, instead of a copy.
        """
        return self._quantized(model, inplace).eval()


class QAT(_Quantization):
    """Training with rounding, so that the weights adapt to it.

    Args:
        config: Which layers get which quanters.

    Examples:
        >>> quanter = paddle.quantization.quanters.FakeQuanterWithAbsMaxObserver()
        >>> qat = paddle.quantization.QAT(paddle.quantization.QuantConfig(quanter, quanter))
        >>> type(qat.quantize(nn.Sequential(nn.Linear(4, 2)))[0]).__name__
        'QuantedLinear'
    """

    def quantize(self, model: Model, inplace: bool = False) -> Model:
        """The model with quanters.

        Args:
            model: A model in training mode.
            inplace: Whether to change the model, instead of a copy.
        """
        require(model.training, "QAT needs a model in training mode; call its train().")
        return self._quantized(model, inplace)
