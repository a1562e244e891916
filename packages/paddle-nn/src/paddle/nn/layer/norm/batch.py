"""Batch normalisation layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from paddle import _job
from paddle._arguments import check_rank
from paddle._errors import invalid_argument
from paddle.framework.dtype import as_dtype, get_default_dtype
from paddle.framework.param_attr import ParamAttr
from paddle.nn import functional as F
from paddle.nn.initializer import Constant
from paddle.nn.layer._settings import describe, unusual
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import DTypeLike
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["BatchNorm", "BatchNorm1D", "BatchNorm2D", "BatchNorm3D", "SyncBatchNorm"]


class _RunningNorm(Layer):
    """The parameters and the running statistics of batch normalisation."""

    def _create_state(
        self,
        channels: int,
        weight_attr: ParamAttrLike,
        bias_attr: ParamAttrLike,
        mean_name: str | None,
        variance_name: str | None,
    ) -> None:
        # Half precision is too coarse for statistics that move by small steps.
        if as_dtype(self._dtype).label in ("float16", "bfloat16"):
            self._dtype = "float32"
        self.weight = self.create_parameter(
            [channels], weight_attr, self._dtype, default_initializer=Constant(1.0)
        )
        self.bias = self.create_parameter([channels], bias_attr, self._dtype, is_bias=True)
        self._mean = self._constant(channels, 0.0, mean_name)
        self._variance = self._constant(channels, 1.0, variance_name)

    def _constant(
        self, channels: int, value: float, name: str | None = None, is_bias: bool = False
    ) -> Tensor:
        """A parameter that training leaves alone."""
        attr = ParamAttr(name, Constant(value), trainable=False)
        constant: Tensor = self.create_parameter([channels], attr, self._dtype, is_bias)
        return constant


class _BatchNormBase(_RunningNorm):
    """Batch normalisation of inputs with any of the numbers of axes in `_ranks`."""

    _ranks: ClassVar[tuple[int, ...]] = (2, 3, 4, 5)

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=get_default_dtype())
        self._num_features = num_features
        self._momentum = momentum
        self._epsilon = epsilon
        self._weight_attr = weight_attr
        self._bias_attr = bias_attr
        self._data_format = data_format
        self._use_global_stats = use_global_stats
        self._name = name
        self._create_state(
            num_features,
            weight_attr,
            bias_attr,
            name and f"{name}_mean",
            name and f"{name}_variance",
        )

    def forward(self, input: Tensor) -> Tensor:
        check_rank(input, "input", *self._ranks)
        return F.batch_norm(
            input,
            self._mean,
            self._variance,
            self.weight,
            self.bias,
            self.training,
            self._momentum,
            self._epsilon,
            self._data_format,
            self._use_global_stats,
        )

    def extra_repr(self) -> str:
        return describe(
            num_features=self._num_features,
            momentum=self._momentum,
            epsilon=self._epsilon,
            **unusual(data_format=(self._data_format, "NCHW")),
            name=self._name,
        )


class BatchNorm1D(_BatchNormBase):
    """Batch normalisation of vectors or sequences, by running statistics outside training.

    Args:
        num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats: As
            in `BatchNorm2D`.

    Examples:
        >>> x = paddle.to_tensor([1.0, 3.0]).reshape([2, 1, 1])
        >>> nn.BatchNorm1D(1, epsilon=0.0)(x).flatten().tolist()
        [-1.0, 1.0]
    """

    _ranks = (2, 3)

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCL",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features,
            momentum,
            epsilon,
            weight_attr,
            bias_attr,
            data_format,
            use_global_stats,
            name,
        )


class BatchNorm2D(_BatchNormBase):
    """Batch normalisation of images, by running statistics outside training.

    Args:
        num_features: The number of channels.
        momentum, epsilon, data_format, use_global_stats: As in `functional.batch_norm`.
        weight_attr, bias_attr: How to create the scale and the shift; False leaves one out.

    Examples:
        >>> x = paddle.to_tensor([1.0, 3.0]).reshape([2, 1, 1, 1])
        >>> nn.BatchNorm2D(1, epsilon=0.0)(x).flatten().tolist()
        [-1.0, 1.0]
    """

    _ranks = (4,)


class BatchNorm3D(_BatchNormBase):
    """Batch normalisation of volumes, by running statistics outside training.

    Args:
        num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats: As
            in `BatchNorm2D`.

    Examples:
        >>> x = paddle.to_tensor([1.0, 3.0]).reshape([2, 1, 1, 1, 1])
        >>> nn.BatchNorm3D(1, epsilon=0.0)(x).flatten().tolist()
        [-1.0, 1.0]
    """

    _ranks = (5,)

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCDHW",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features,
            momentum,
            epsilon,
            weight_attr,
            bias_attr,
            data_format,
            use_global_stats,
            name,
        )


class SyncBatchNorm(_BatchNormBase):
    """Batch normalisation for data-parallel models. In one process it is the ordinary kind.

    Args:
        num_features, momentum, epsilon, data_format: As in `BatchNorm2D`.
        weight_attr, bias_attr: How to create the scale and the shift; False keeps one fixed.

    Examples:
        >>> nn.SyncBatchNorm(1, epsilon=0.0)(paddle.to_tensor([[1.0], [3.0]])).tolist()
        [[-1.0], [1.0]]
    """

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            num_features, momentum, epsilon, weight_attr, bias_attr, data_format, None, name
        )
        if weight_attr is False:
            self.weight = self._constant(num_features, 1.0)
        if bias_attr is False:
            self.bias = self._constant(num_features, 0.0, is_bias=True)

    def forward(self, x: Tensor) -> Tensor:
        if self.training and not self._use_global_stats and _job.workers() > 1:
            result: Tensor = _job.distributed("_batch_norm").normalise_jointly(self, x)
            return result
        return super().forward(x)

    @classmethod
    def convert_sync_batchnorm(cls, layer: Layer) -> Layer:
        """Replace each `BatchNorm1D`, `2D` and `3D` in a model by a layer that shares its state.

        Args:
            layer: The model, which is changed in place unless it is itself such a layer.

        Examples:
            >>> model = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.BatchNorm2D(3)))
            >>> type(model[0]).__name__
            'SyncBatchNorm'
        """
        result = layer
        if isinstance(layer, _BatchNormBase):
            result = cls(
                layer._num_features, layer._momentum, layer._epsilon, data_format=layer._data_format
            )
            result.training, result._name = layer.training, layer._name
            result._use_global_stats = layer._use_global_stats
            for key in ("weight", "bias", "_mean", "_variance"):
                setattr(result, key, getattr(layer, key))
        for key, child in list(layer.named_children()):
            result.add_sublayer(key, cls.convert_sync_batchnorm(child))
        return result


class BatchNorm(_RunningNorm):
    """Batch normalisation with the arguments of early Paddle, and an optional activation.

    Args:
        num_channels: The number of channels.
        act: The name of a function in `nn.functional` to apply afterwards.
        is_test: Whether to act as in evaluation, even in training.
        momentum, epsilon: As in `functional.batch_norm`.
        param_attr, bias_attr: How to create the scale and the shift; False leaves one out.
        dtype: That of the parameters.
        data_layout: Says whether channels are the second axis or the last.
        in_place, do_model_average_for_mean_and_var: Hints that do not change the result.
        moving_mean_name, moving_variance_name: The names of the running statistics.
        use_global_stats: Whether to use the running statistics in training too.
        trainable_statistics: Whether to use and track the batch's statistics in evaluation too.

    Examples:
        >>> nn.BatchNorm(1, act="relu", epsilon=0.0)(paddle.to_tensor([[1.0], [3.0]])).tolist()
        [[0.0], [1.0]]
    """

    def __init__(
        self,
        num_channels: int,
        act: str | None = None,
        is_test: bool = False,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        param_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        dtype: DTypeLike = "float32",
        data_layout: str = "NCHW",
        in_place: bool = False,
        moving_mean_name: str | None = None,
        moving_variance_name: str | None = None,
        do_model_average_for_mean_and_var: bool = True,
        use_global_stats: bool = False,
        trainable_statistics: bool = False,
    ) -> None:
        super().__init__(dtype=dtype)
        if act is not None and not callable(getattr(F, act, None)):
            raise invalid_argument(f"act must name a function in nn.functional, but is {act!r}.")
        self._act = act
        self._is_test = is_test
        self._momentum = momentum
        self._epsilon = epsilon
        self._param_attr = param_attr
        self._bias_attr = bias_attr
        self._data_layout = data_layout
        self._in_place = in_place
        self._use_global_stats = use_global_stats
        self._trainable_statistics = trainable_statistics
        self._create_state(
            num_channels, param_attr, bias_attr, moving_mean_name, moving_variance_name
        )

    def forward(self, input: Tensor) -> Tensor:
        learning = (self.training and not self._is_test) or self._trainable_statistics
        result = F.batch_norm(
            input,
            self._mean,
            self._variance,
            self.weight,
            self.bias,
            learning and not self._use_global_stats,
            self._momentum,
            self._epsilon,
            self._data_layout,
        )
        return result if self._act is None else getattr(F, self._act)(result)
