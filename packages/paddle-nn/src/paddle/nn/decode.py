"""Generating sequences one step at a time."""

from __future__ import annotations

import contextlib
from collections import namedtuple
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import paddle
from paddle._arguments import size_of
from paddle._errors import invalid_argument
from paddle.nn import functional as F
from paddle.nn.layer.rnn.loops import choose_rows, unfold_steps
from paddle.utils import flatten, map_structure

if TYPE_CHECKING:
    from paddle._tensor import Tensor

__all__ = ["BeamSearchDecoder", "dynamic_decode"]

OutputWrapper = namedtuple("OutputWrapper", ["scores", "predicted_ids", "parent_ids"])
StateWrapper = namedtuple("StateWrapper", ["cell_states", "log_probs", "finished", "lengths"])


class Decoder:
    """What `dynamic_decode` drives."""

    def initialize(self, inits: Any, /) -> tuple[Any, Any, Tensor]:
        """Return the first inputs, the first states, and which sequences have already finished."""
        raise NotImplementedError

    def step(self, time: Tensor, inputs: Any, states: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return this step's outputs, the next states and inputs, and what has now finished."""
        raise NotImplementedError

    def finalize(
        self, outputs: Any, final_states: Any, sequence_lengths: Tensor
    ) -> tuple[Any, Any]:
        """Turn the outputs of all steps, stacked, and the last states into the result."""
        return outputs, final_states

    @property
    def tracks_own_finished(self) -> bool:
        """Whether `step` remembers what finished earlier, as it must if it reorders sequences."""
        return False


class BeamSearchDecoder(Decoder):
    """Keeps the `beam_size` most likely sequences of each sample at every step.

    Args:
        cell: Maps inputs and states, whose first axis is batch * beam_size, to outputs and states.
        start_token: The token that every sequence starts from.
        end_token: The token that finishes a sequence.
        beam_size: How many sequences to keep.
        embedding_fn: Turns the chosen tokens into the cell's next inputs.
        output_fn: Turns the cell's outputs into logits over the vocabulary.

    Examples:
        >>> cell, embedding, output = nn.GRUCell(4, 4), nn.Embedding(9, 4), nn.Linear(4, 9)
        >>> decoder = nn.BeamSearchDecoder(cell, 0, 1, 3, embedding, output)
        >>> tokens, _ = nn.dynamic_decode(decoder, paddle.zeros([2, 4]), max_step_num=0)
        >>> list(tokens.shape)
        [2, 1, 3]
    """

    OutputWrapper = OutputWrapper
    StateWrapper = StateWrapper
    kinf = 1e9  # Stands for an infinite cost, but keeps the sums of costs finite.

    def __init__(
        self,
        cell: Callable[..., Any],
        start_token: int,
        end_token: int,
        beam_size: int,
        embedding_fn: Callable[[Tensor], Any] | None = None,
        output_fn: Callable[[Any], Tensor] | None = None,
    ) -> None:
        if beam_size < 1:
            raise invalid_argument(f"beam_size must be positive, but is {beam_size}.")
        self.cell = cell
        self.start_token = start_token
        self.end_token = end_token
        self.beam_size = beam_size
        self.embedding_fn = embedding_fn
        self.output_fn = output_fn

    @staticmethod
    def tile_beam_merge_with_batch(x: Tensor, beam_size: int) -> Tensor:
        """Repeat each sample once for each beam, as a cell needs its other arguments.

        Examples:
            >>> nn.BeamSearchDecoder.tile_beam_merge_with_batch(paddle.arange(2), 2).tolist()
            [0, 0, 1, 1]
        """
        return paddle.repeat_interleave(x, beam_size, 0)

    def _split_batch_beams(self, x: Tensor) -> Tensor:
        return x.unflatten(0, [size_of(x, 0) // self.beam_size, self.beam_size])

    def _merge_batch_beams(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1)

    def _expand_to_beam_size(self, x: Tensor) -> Tensor:
        return paddle.stack([x] * self.beam_size, 1)

    def _embed(self, tokens: Tensor) -> Any:
        return tokens if self.embedding_fn is None else self.embedding_fn(tokens)

    def initialize(self, initial_cell_states: Any) -> tuple[Any, Any, Tensor]:
        """Start from the cell's states for a batch, with only each sample's first beam alive."""
        first = flatten(initial_cell_states)[0]
        self.batch_size = size_of(first, 0)
        shape = [self.batch_size, self.beam_size]
        log_probs = paddle.full(shape, -self.kinf, device=first.place)
        log_probs[:, 0] = 0
        finished = paddle.zeros(shape, "bool", device=first.place)
        lengths = paddle.zeros(shape, "int64", device=first.place)
        cell_states = map_structure(self._expand_to_beam_size, initial_cell_states)
        states = self.StateWrapper(cell_states, log_probs, finished, lengths)
        tokens = paddle.full(shape, self.start_token, "int64", device=first.place)
        return self._embed(tokens), states, finished

    def _mask_probs(self, probs: Tensor, finished: Tensor) -> Tensor:
        """Let a finished beam go on with `end_token` alone, at no cost."""
        vocabulary = probs.shape[-1]
        if not -vocabulary <= self.end_token < vocabulary:
            raise invalid_argument(
                f"end_token is {self.end_token}, but there are {vocabulary} tokens."
            )
        only_end = paddle.full([vocabulary], -self.kinf, probs.dtype, device=probs.place)
        only_end[self.end_token] = 0
        return paddle.where(finished.unsqueeze(-1), only_end, probs)

    def _gather(self, x: Tensor, indices: Tensor, batch_size: int) -> Tensor:
        return x[paddle.arange(batch_size, device=x.place).unsqueeze(1), indices]

    def _beam_search_step(
        self, time: Tensor, logits: Tensor, next_cell_states: Any, beam_state: Any
    ) -> tuple[Any, Any]:
        self.vocab_size = logits.shape[-1]
        step_log_probs = self._mask_probs(F.log_softmax(logits), beam_state.finished)
        candidates = (step_log_probs + beam_state.log_probs.unsqueeze(-1)).flatten(1)
        scores, choices = paddle.topk(candidates, self.beam_size)
        parents, tokens = choices // self.vocab_size, choices % self.vocab_size
        follow = partial(self._gather, indices=parents, batch_size=size_of(logits, 0))
        had_finished = follow(beam_state.finished)
        return self.OutputWrapper(scores, tokens, parents), self.StateWrapper(
            cell_states=map_structure(follow, next_cell_states),
            log_probs=scores,
            finished=had_finished | (tokens == self.end_token),
            lengths=follow(beam_state.lengths) + (~had_finished).astype("int64"),
        )

    def step(self, time: Tensor, inputs: Any, states: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Run the cell on every beam, and keep each sample's best continuations."""
        merged = map_structure(self._merge_batch_beams, (inputs, states.cell_states))
        outputs, cell_states = map_structure(self._split_batch_beams, self.cell(*merged, **kwargs))
        logits = outputs if self.output_fn is None else self.output_fn(outputs)
        chosen, states = self._beam_search_step(time, logits, cell_states, states)
        return chosen, states, self._embed(chosen.predicted_ids), states.finished

    def finalize(
        self, outputs: Any, final_states: Any, sequence_lengths: Tensor
    ) -> tuple[Any, Any]:
        """Trace the beams back into whole sequences of tokens, [steps, batch, beam_size]."""
        return F.gather_tree(outputs.predicted_ids, outputs.parent_ids), final_states

    @property
    def tracks_own_finished(self) -> bool:
        """True, since the beams change places."""
        return True


def dynamic_decode(
    decoder: Decoder,
    inits: Any = None,
    max_step_num: int | None = None,
    output_time_major: bool = False,
    impute_finished: bool = False,
    is_test: bool = False,
    return_length: bool = False,
    **kwargs: Any,
) -> tuple[Any, ...]:
    """Step a decoder until all its sequences have finished.

    Args:
        decoder: For instance a `BeamSearchDecoder`.
        inits: Passed to `decoder.initialize`.
        max_step_num: The number, counted from 0, of the last step to take.
        output_time_major: Whether outputs are [steps, batch, ...] and not [batch, steps, ...].
        impute_finished: Whether a finished sequence keeps its states, for decoders that do not
            track this themselves.
        is_test: A hint that no gradient will be needed.
        return_length: Whether to return the sequences' lengths too.
        **kwargs: Passed to `decoder.step`.

    Returns:
        The outputs and the last states, and then the lengths if asked for.

    Examples:
        >>> def countdown(tokens, state):
        ...     return 50 * F.one_hot((tokens - 1).clip(0), 4), state
        >>> decoder = nn.BeamSearchDecoder(countdown, start_token=3, end_token=0, beam_size=1)
        >>> nn.dynamic_decode(decoder, paddle.zeros([1, 1]))[0].flatten().tolist()
        [2, 1, 0]
    """

    def advance(step: Any, progress: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
        inputs, states, finished, lengths = progress
        time = paddle.full([1], step, "int64")
        outputs, updated, inputs, ended = decoder.step(time, inputs, states, **kwargs)
        if decoder.tracks_own_finished:
            lengths = getattr(updated, "lengths", lengths)
        else:
            ended = ended | finished
            lengths = lengths + (~finished).astype("int64")
            if impute_finished:
                updated = map_structure(partial(choose_rows, finished), states, updated)
        return outputs, (inputs, updated, ended, lengths)

    def goes_on(step: Any, progress: tuple[Any, ...]) -> Any:
        is_open = ~progress[2].all()
        return is_open if max_step_num is None else is_open & (step <= max_step_num)

    inputs, states, finished = decoder.initialize(inits)
    start = inputs, states, finished, paddle.zeros_like(finished, "int64")
    outputs, (_, states, _, lengths) = unfold_steps(advance, goes_on, start)
    with contextlib.suppress(NotImplementedError):
        outputs, states = decoder.finalize(outputs, states, lengths)
    if not output_time_major:
        outputs = map_structure(lambda x: x.transpose([1, 0, *range(2, x.ndim)]), outputs)
    return (outputs, states, lengths) if return_length else (outputs, states)
