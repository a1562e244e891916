"""Sums of products over labelled axes, as a cheap sequence of matrix products."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from paddle import _C
from paddle._errors import invalid_argument

if TYPE_CHECKING:
    from paddle._tensor import Tensor

Labels: TypeAlias = tuple[str, ...]
Order: TypeAlias = tuple[tuple[int, int], ...]
"""Pairs of operands to contract in turn; each result takes the place of its pair's first."""

# Trying every order takes 3**n steps for n operands.
_MOST_OPERANDS_TO_SEARCH = 8


def contract(operands: Sequence[Tensor], terms: Sequence[Labels], output: Labels) -> Tensor:
    """Multiply `operands`, whose axes `terms` label, and sum over the labels not in `output`.

    An axis of size 1 broadcasts, and a label that an operand repeats selects a diagonal.
    """
    sizes = _label_sizes(operands, terms)
    pending = {
        position: _with_distinct_labels(operand, term, sizes)
        for position, (operand, term) in enumerate(zip(operands, terms, strict=True))
    }
    distinct = tuple(labels for _, labels in pending.values())
    for first, second in cheapest_order(distinct, output, tuple(sizes.items())):
        left, right = pending.pop(first), pending.pop(second)
        needed = set(output).union(*(labels for _, labels in pending.values()))
        pending[first] = _contract_pair(*left, *right, needed, sizes)
    ((result, labels),) = pending.values()
    result, labels = _sum_except(result, labels, output)
    result = _arranged(result, labels, output)
    return _C.clone(result) if len(operands) == 1 else _C.contiguous(result)


def _label_sizes(operands: Sequence[Tensor], terms: Sequence[Labels]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for operand, term in zip(operands, terms, strict=True):
        for label, size in zip(term, operand.shape, strict=True):
            known = sizes.setdefault(label, size)
            if known == 1:
                sizes[label] = size
            elif size not in (1, known):
                shapes = ", ".join(str(list(each.shape)) for each in operands)
                raise invalid_argument(
                    f"the axes labelled {label!r} have sizes {known} and {size}, "
                    f"in operands of shapes {shapes}."
                )
    return sizes


def _with_distinct_labels(
    x: Tensor, term: Labels, sizes: Mapping[str, int]
) -> tuple[Tensor, Labels]:
    """Drop the axes that broadcast, and take the diagonals that repeated labels ask for."""
    labels = [label for label, size in zip(term, x.shape, strict=True) if size == sizes[label]]
    if len(labels) < len(term):
        x = _C.view(x, [sizes[label] for label in labels])
    while repeated := next((label for label in labels if labels.count(label) > 1), None):
        first = labels.index(repeated)
        second = labels.index(repeated, first + 1)
        x = x.diagonal(0, first, second)
        del labels[second], labels[first]
        labels.append(repeated)
    return x, tuple(labels)


def _sum_except(x: Tensor, labels: Labels, kept: Collection[str]) -> tuple[Tensor, Labels]:
    summed = [axis for axis, label in enumerate(labels) if label not in kept]
    if not summed:
        return x, labels
    return _C.sum(x, summed), tuple(label for label in labels if label in kept)


def _arranged(x: Tensor, labels: Labels, wanted: Labels) -> Tensor:
    return x if labels == wanted else _C.permute(x, [labels.index(label) for label in wanted])


def _contract_pair(
    x: Tensor,
    x_labels: Labels,
    y: Tensor,
    y_labels: Labels,
    needed: set[str],
    sizes: Mapping[str, int],
) -> tuple[Tensor, Labels]:
    x, x_labels = _sum_except(x, x_labels, needed.union(y_labels))
    y, y_labels = _sum_except(y, y_labels, needed.union(x_labels))
    batch = tuple(label for label in x_labels if label in y_labels and label in needed)
    inner = tuple(label for label in x_labels if label not in needed)
    rows = tuple(label for label in x_labels if label not in y_labels)
    columns = tuple(label for label in y_labels if label not in x_labels)

    def matrices(operand: Tensor, labels: Labels, down: Labels, across: Labels) -> Tensor:
        shape = [sizes[label] for label in batch] + [_volume(down, sizes), _volume(across, sizes)]
        return _C.view(_arranged(operand, labels, batch + down + across), shape)

    left, right = matrices(x, x_labels, rows, inner), matrices(y, y_labels, inner, columns)
    product = _C.matmul(left, right) if inner else _C.multiply(left, right)
    labels = batch + rows + columns
    return _C.view(product, [sizes[label] for label in labels]), labels


def _volume(labels: Collection[str], sizes: Mapping[str, int]) -> int:
    return math.prod(sizes[label] for label in labels)


@functools.lru_cache(maxsize=256)
def cheapest_order(
    terms: tuple[Labels, ...], output: Labels, label_sizes: tuple[tuple[str, int], ...]
) -> Order:
    """The order that needs the fewest multiplications; a greedy one for very many operands."""
    sizes = dict(label_sizes)
    everything = frozenset(range(len(terms)))

    @functools.cache
    def labels_of(group: frozenset[int]) -> set[str]:
        """The labels that remain once the operands in `group` have been contracted."""
        outside = set(output).union(*(terms[position] for position in everything - group))
        return outside.intersection(label for position in group for label in terms[position])

    def cost(left: frozenset[int], right: frozenset[int]) -> int:
        return _volume(labels_of(left) | labels_of(right), sizes)

    @functools.cache
    def search(group: frozenset[int]) -> tuple[int, Order]:
        first, *others = sorted(group)
        options = []
        for count in range(1, len(group)):
            for right in map(frozenset, itertools.combinations(others, count)):
                left = group - right
                (left_cost, left_order), (right_cost, right_order) = search(left), search(right)
                total = left_cost + right_cost + cost(left, right)
                options.append((total, (*left_order, *right_order, (first, min(right)))))
        return min(options, default=(0, ()))

    def growth(pair: tuple[frozenset[int], frozenset[int]]) -> tuple[int, int]:
        before = sum(_volume(labels_of(group), sizes) for group in pair)
        return _volume(labels_of(pair[0] | pair[1]), sizes) - before, cost(*pair)

    if len(terms) <= _MOST_OPERANDS_TO_SEARCH:
        return search(everything)[1]
    groups = [frozenset([position]) for position in range(len(terms))]
    order = []
    while len(groups) > 1:
        left, right = min(itertools.combinations(groups, 2), key=growth)
        order.append((min(left), min(right)))
        groups[groups.index(left)] = left | right
        groups.remove(right)
    return tuple(order)
