"""The best sequence of tags under a linear-chain model."""

from __future__ import annotations

import paddle
from paddle._arguments import check_rank
from paddle._errors import invalid_argument, out_of_range
from paddle._op import op
from paddle._tensor import Tensor
from paddle.nn import Layer

__all__ = ["ViterbiDecoder", "viterbi_decode"]


def _check(potentials: Tensor, transitions: Tensor, lengths: Tensor, fewest_tags: int) -> int:
    """The length of the longest sequence, if the arguments fit together."""
    check_rank(potentials, "potentials", 3)
    check_rank(transitions, "transition_params", 2)
    check_rank(lengths, "lengths", 1)
    batch, steps, tags = potentials.shape
    if steps == 0 or tags < fewest_tags:
        raise out_of_range(
            f"potentials needs at least 1 step and {fewest_tags} tags, but has shape "
            f"{list(potentials.shape)}."
        )
    if transitions.shape != [tags, tags] or lengths.shape != [batch]:
        raise invalid_argument(
            f"transition_params and lengths must have the shapes {[tags, tags]} and {[batch]}, "
            f"but have {list(transitions.shape)} and {list(lengths.shape)}."
        )
    if lengths.dtype not in (paddle.int32, paddle.int64):
        raise invalid_argument(f"lengths must hold integers, but is {lengths.dtype}.")
    sizes: list[int] = lengths.tolist()
    for size in sizes:
        if not 0 <= size <= steps:
            raise out_of_range(f"lengths must lie in [0, {steps}], but holds {size}.")
    return max(sizes, default=0)


@op
def viterbi_decode(
    potentials: Tensor,
    transition_params: Tensor,
    lengths: Tensor,
    include_bos_eos_tag: bool = True,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Find each sequence's tags with the highest sum of potentials and transition scores.

    Args:
        potentials: The score of each tag at each step: [batch, steps, tags].
        transition_params: `[i, j]` scores tag `j` following tag `i`.
        lengths: The number of steps that count in each sequence.
        include_bos_eos_tag: Whether to add the last *row* of `transition_params` at the first step,
            and the row before it at the last step.

    Returns:
        The best scores, [batch], and their int64 tags, [batch, max(lengths)], padded with zeros.
        Neither has a gradient.

    Examples:
        >>> potentials = paddle.to_tensor([[[3.0, 0.0], [0.0, 1.0]]])
        >>> stay = 2 * paddle.eye(2)
        >>> score, path = paddle.text.viterbi_decode(potentials, stay, paddle.to_tensor([2]), False)
        >>> score.tolist(), path.tolist()
        ([5.0], [[0, 0]])
    """
    longest = _check(potentials, transition_params, lengths, 2 if include_bos_eos_tag else 1)
    emissions, transitions = potentials.detach().unbind(1), transition_params.detach()
    lengths = lengths.unsqueeze(1)
    incoming = transitions.T.contiguous()  # The reductions then run along the last axis.

    best = emissions[0] + transitions[-1] if include_bos_eos_tag else emissions[0]
    origins = []
    for step in range(1, longest):
        candidates = best.unsqueeze(1) + incoming
        origins.append(candidates.argmax(-1))
        reached = candidates.take_along_axis(origins[-1].unsqueeze(-1), -1).squeeze(-1)
        best = paddle.where(step < lengths, reached + emissions[step], best)
    if include_bos_eos_tag:
        best = paddle.where(lengths > 0, best + transitions[-2], best)

    backwards = [best.argmax(-1, keepdim=True)]
    for step in range(longest - 1, 0, -1):
        origin = origins[step - 1].take_along_axis(backwards[-1], 1)
        backwards.append(paddle.where(step < lengths, origin, backwards[-1]))
    is_inside = paddle.arange(longest, device=lengths.place) < lengths
    return best.max(-1), paddle.where(is_inside, paddle.concat(backwards[::-1], 1)[:, :longest], 0)


class ViterbiDecoder(Layer):
    """`viterbi_decode` with fixed transition scores.

    Args:
        transitions: `[i, j]` scores tag `j` following tag `i`.
        include_bos_eos_tag: As in `viterbi_decode`.

    Examples:
        >>> decoder = paddle.text.ViterbiDecoder(paddle.zeros([2, 2]))
        >>> decoder(paddle.eye(2).unsqueeze(0), paddle.to_tensor([2]))[1].tolist()
        [[0, 1]]
    """

    def __init__(
        self, transitions: Tensor, include_bos_eos_tag: bool = True, name: str | None = None
    ) -> None:
        super().__init__()
        self.transitions = transitions
        self.include_bos_eos_tag, self.name = include_bos_eos_tag, name

    def forward(self, potentials: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The best scores and tags for `potentials`, [batch, steps, tags], of these `lengths`."""
        return viterbi_decode(potentials, self.transitions, lengths, self.include_bos_eos_tag)
