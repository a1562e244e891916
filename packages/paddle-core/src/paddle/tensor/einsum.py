"""Einstein summation."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import failed_assertion, invalid_argument, invalid_type
from paddle._op import op
from paddle.tensor.linalg._contraction import Labels, contract
from paddle.tensor.linalg._matrices import check_tensor, identity

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["einsum"]


@op
def einsum(equation: str, *operands: Tensor) -> Tensor:
    """Sum products of the operands' elements, as an equation such as `"ij,jk->ik"` describes.

    Three or more operands are contracted in the order that needs the fewest multiplications.

    Args:
        equation: For each operand, one letter per axis, and after `->` the letters of the result.
            Upper and lower case are the same letter. Letters missing from the result are summed
            over; a repeated letter means a diagonal; `...` stands for axes that broadcast. Without
            `->`, the result has `...` and then the letters used once, in alphabetical order.
        operands: The tensors. An axis of size 1 broadcasts against others with its letter.

    Examples:
        >>> x = paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]])
        >>> paddle.einsum("ij,kj->ik", x, x).tolist()
        [[5.0, 11.0], [11.0, 25.0]]
        >>> paddle.einsum("ii", x).item()
        5.0
    """
    if not isinstance(equation, str):
        raise invalid_type(f"equation must be a string, but is a {type(equation).__name__}.")
    tensors = list(operands)
    if len(operands) == 1 and isinstance(operands[0], list | tuple):
        tensors = list(operands[0])
    for operand in tensors:
        check_tensor(operand, "each operand")
    terms, output = _parse(equation, tuple(operand.ndim for operand in tensors))
    if len({operand.dtype for operand in tensors}) > 1:
        common = _C.result_type(tensors)
        tensors = [_C.cast(operand, common) for operand in tensors]
    distinct = tuple(dict.fromkeys(output))
    result = contract(tensors, terms, distinct)
    return result if distinct == output else _on_diagonals(result, distinct, output)


def _on_diagonals(x: Tensor, labels: Labels, output: Labels) -> Tensor:
    """Spread `x` along the diagonals that the repeated labels of `output` describe."""
    sizes = dict(zip(labels, x.shape, strict=True))
    firsts = [output.index(label) for label in output]
    x = _C.view(
        x, [sizes[label] if firsts[axis] == axis else 1 for axis, label in enumerate(output)]
    )
    for axis, first in enumerate(firsts):
        if first != axis:
            size = sizes[output[axis]]
            shape = [size if each in (first, axis) else 1 for each in range(len(output))]
            x = _C.where(_C.view(identity(size, size, x), shape) != 0, x, 0)
    return x


@functools.lru_cache(maxsize=256)
def _parse(equation: str, ranks: tuple[int, ...]) -> tuple[tuple[Labels, ...], Labels]:
    """The labels of each operand's axes, and those of the result."""
    inputs, arrow, result = "".join(equation.lower().split()).partition("->")
    texts = inputs.split(",")
    if len(texts) != len(ranks):
        raise failed_assertion(
            f"{equation!r} describes {len(texts)} operands, but {len(ranks)} were given."
        )
    for text in (*texts, result):
        if stray := [each for each in text.replace("...", "", 1) if not "a" <= each <= "z"]:
            raise failed_assertion(
                f"{equation!r} holds {stray[0]!r}; a term takes letters and at most one '...'."
            )
    hidden = [rank - len(text.replace("...", "")) for text, rank in zip(texts, ranks, strict=True)]
    for text, rank, count in zip(texts, ranks, hidden, strict=True):
        if count < 0 or (count and "..." not in text):
            raise failed_assertion(f"the term {text!r} does not fit an operand with {rank} axes.")
    if not arrow:
        once = sorted(letter for letter in inputs if letter.isalpha() and inputs.count(letter) == 1)
        result = "..." + "".join(once)
    if max(hidden) and "..." not in result:
        raise failed_assertion(f"the result of {equation!r} must keep the axes that '...' covers.")
    if unknown := [letter for letter in result if letter.isalpha() and letter not in inputs]:
        raise invalid_argument(
            f"the result of {equation!r} has {unknown[0]!r}, but no operand does."
        )
    return tuple(map(_labels, texts, hidden)), _labels(result, max(hidden))


def _labels(text: str, hidden: int) -> Labels:
    before, _, after = text.partition("...")
    # Counted from the end, since that is how broadcasting aligns axes.
    return (*before, *(f"...[{axis}]" for axis in range(-hidden, 0)), *after)
