"""Classifiers for very many classes, which own their weights and compute their own loss."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import paddle
from paddle._errors import invalid_argument
from paddle.nn.functional import linear, log_softmax
from paddle.nn.functional.loss import adaptive_log_softmax_with_loss, hsigmoid_loss
from paddle.nn.functional.loss.many_classes import cluster_log_probabilities
from paddle.nn.layer.layers import Layer

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle.nn.initializer.creation import ParamAttrLike

__all__ = ["AdaptiveLogSoftmaxWithLoss", "HSigmoidLoss"]


class HSigmoidLoss(Layer):
    """A tree of binary classifiers; see `hsigmoid_loss`.

    Args:
        feature_size: The number of input features.
        num_classes: The number of classes, at least 2; with `is_custom`, that of inner nodes.
        weight_attr: How to make the weight, which has a row for each inner node.
        bias_attr: How to make the bias; False for none.
        is_custom: Whether `forward` is given the paths through a tree of your own.
        is_sparse: Makes no difference to the values: the weight's gradient is always dense.

    Examples:
        >>> nn.HSigmoidLoss(3, 5)(paddle.ones([2, 3]), paddle.to_tensor([0, 4])).shape == [2, 1]
        True
    """

    def __init__(
        self,
        feature_size: int,
        num_classes: int,
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        is_custom: bool = False,
        is_sparse: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        if num_classes < 2 and not is_custom:
            raise invalid_argument(f"num_classes must be at least 2, but is {num_classes}.")
        self._feature_size = feature_size
        self._num_classes = num_classes
        self._is_custom = is_custom
        self._is_sparse = is_sparse
        nodes = num_classes if is_custom else num_classes - 1
        self.weight = self.create_parameter([nodes, feature_size], weight_attr)
        self.bias = self.create_parameter([nodes, 1], bias_attr, is_bias=True)

    def forward(
        self,
        input: Tensor,
        label: Tensor,
        path_table: Tensor | None = None,
        path_code: Tensor | None = None,
    ) -> Tensor:
        return hsigmoid_loss(
            input,
            label,
            self._num_classes,
            self.weight,
            self.bias,
            path_table,
            path_code,
            self._is_sparse,
        )


class AdaptiveLogSoftmaxWithLoss(Layer):
    """A softmax that spends less on rare classes; see `adaptive_log_softmax_with_loss`.

    Args:
        in_features: The number of input features.
        n_classes: The number of classes, numbered from the most frequent.
        cutoffs: The first class of each cluster, increasing.
        weight_attr: How to make the weights.
        bias_attr: How to make the head's bias.
        div_value: Each cluster's projection is this many times narrower than the one before.
        head_bias: Whether the head has a bias.

    Examples:
        >>> classifier = nn.AdaptiveLogSoftmaxWithLoss(16, 10, cutoffs=[3, 6])
        >>> logs, loss = classifier(paddle.ones([2, 16]), paddle.to_tensor([1, 7]))
        >>> round(classifier.log_prob(paddle.ones([1, 16])).exp().sum().item(), 4)
        1.0
    """

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Sequence[int],
        weight_attr: ParamAttrLike = None,
        bias_attr: ParamAttrLike = None,
        div_value: float = 4.0,
        head_bias: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__()
        steps = itertools.pairwise([0, *cutoffs, n_classes])
        if len(cutoffs) == 0 or any(low >= high or low != int(low) for low, high in steps):
            raise invalid_argument(
                f"cutoffs must be increasing integers from 1 to {n_classes - 1}, "
                f"but is {list(cutoffs)}."
            )
        if not div_value > 0:
            raise invalid_argument(f"div_value must be positive, but is {div_value}.")
        self.in_features = in_features
        self.n_classes = n_classes
        self.cutoffs = [*map(int, cutoffs), n_classes]
        self.div_value = div_value
        self.is_head_bias = head_bias
        self.shortlist_size = self.cutoffs[0]
        self.n_clusters = len(cutoffs)
        self.head_size = self.shortlist_size + self.n_clusters
        self.head_weight = self.create_parameter([in_features, self.head_size], weight_attr)
        self.head_bias = (
            self.create_parameter([self.head_size], bias_attr, is_bias=True) if head_bias else None
        )
        self.tail_weights: list[list[Tensor]] = []
        for cluster, (start, stop) in enumerate(itertools.pairwise(self.cutoffs)):
            width = int(in_features // div_value ** (cluster + 1))
            weights: list[Tensor] = []
            for part, shape in enumerate(([in_features, width], [width, stop - start])):
                weight = self.create_parameter(shape, weight_attr)
                # A plain list would hide the weight from optimizers and checkpoints.
                self.add_parameter(f"tail_weight_{cluster}_{part}", weight)
                weights.append(weight)
            self.tail_weights.append(weights)

    def forward(self, input: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        return adaptive_log_softmax_with_loss(
            input, label, self.head_weight, self.tail_weights, self.cutoffs, self.head_bias
        )

    def log_prob(self, input: Tensor) -> Tensor:
        """The log-probability of every class, shape [N, n_classes].

        Args:
            input: Features of shape [N, in_features].

        Examples:
            >>> nn.AdaptiveLogSoftmaxWithLoss(8, 5, [2]).log_prob(paddle.ones([3, 8])).shape[1]
            5
        """
        head = log_softmax(linear(input, self.head_weight, self.head_bias))
        tails = [
            head[..., column, None] + cluster_log_probabilities(input, weights)
            for column, weights in enumerate(self.tail_weights, self.shortlist_size)
        ]
        return paddle.concat([head[..., : self.shortlist_size], *tails], -1)

    def predict(self, input: Tensor) -> Tensor:
        """The most probable class of each sample, as int64.

        Args:
            input: Features of shape [N, in_features].

        Examples:
            >>> len(nn.AdaptiveLogSoftmaxWithLoss(8, 5, [2]).predict(paddle.ones([3, 8])))
            3
        """
        return self.log_prob(input).argmax(-1)
