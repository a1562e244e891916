"""Runs a pipeline by the schedule 1F1B: after a lead-in, each stage alternates the two passes."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

import paddle
from paddle import Tensor
from paddle._arguments import one_of
from paddle._errors import invalid_argument, invalid_type, require
from paddle.amp import GradScaler
from paddle.distributed.communication import Task, broadcast_object_list
from paddle.distributed.communication.objects import received, start_sending
from paddle.distributed.fleet.base.distributed_strategy import DistributedStrategy
from paddle.distributed.fleet.base.topology import HybridCommunicateGroup
from paddle.distributed.fleet.meta_parallel.parallel_layers import PipelineLayer
from paddle.distributed.fleet.meta_parallel.tensor_parallel import MetaParallelBase
from paddle.utils import flatten, map_structure


def _trained(value: Any) -> list[Tensor]:
    return [x for x in flatten(value) if isinstance(x, Tensor) and not x.stop_gradient]


class PipelineParallel(MetaParallelBase):
    """What `fleet.distributed_model` makes of a `PipelineLayer`.

    Its `data` is a pair of inputs and labels, each a tensor or a tuple of them, which it cuts into
    `accumulate_steps` parts; or a list of the parts; or an iterator of a pair for each part.
    """

    _layers: PipelineLayer

    def __init__(
        self, layers: PipelineLayer, hcg: HybridCommunicateGroup, strategy: DistributedStrategy
    ) -> None:
        if not isinstance(layers, PipelineLayer):
            raise invalid_type(f"a pipeline needs a PipelineLayer, not a {type(layers).__name__}.")
        super().__init__(layers, hcg, strategy)
        settings, self.pp_group = strategy.pipeline_configs, hcg.get_pipe_parallel_group()
        one_of(settings["schedule_mode"], ("1F1B",), "schedule_mode")
        self.accumulate_steps = settings["accumulate_steps"]
        self.micro_batch_size = settings["micro_batch_size"]
        self.stage_id: int = self.pp_group.rank
        self.num_stages: int = self.pp_group.nranks
        self._sends: list[Task] = []

    def is_pipeline_first_stage(self) -> bool:
        """Whether this process reads the inputs."""
        return self.stage_id == 0

    def is_pipeline_last_stage(self) -> bool:
        """Whether this process computes the loss."""
        return self.stage_id == self.num_stages - 1

    def _part(self, whole: Any, number: int) -> Any:
        if isinstance(whole, tuple):
            return tuple(self._part(each, number) for each in whole)
        if isinstance(whole, dict):
            return {key: self._part(each, number) for key, each in whole.items()}
        if whole is None or isinstance(whole, list):
            return whole and whole[number]
        if len(whole) != (size := self.micro_batch_size) * self.accumulate_steps:
            raise invalid_argument(
                f"a batch of {len(whole)} is not {self.accumulate_steps} accumulate_steps "
                f"of micro_batch_size {size}."
            )
        return whole[number * size : (number + 1) * size]

    def _send(self, value: Any, direction: int) -> None:
        self._sends = [task for task in self._sends if not task.is_completed()]
        self._sends += start_sending(value, self.stage_id + direction, self.pp_group)

    def _forward_passes(self, data: Any, loss: int | None) -> Iterator[tuple[Any, Any]]:
        """The inputs and the outputs, or losses, of each part."""
        is_first, is_last = self.is_pipeline_first_stage(), self.is_pipeline_last_stage()
        for number in range(self.accumulate_steps):
            inputs = labels = None
            if is_first or is_last:
                is_cut = isinstance(data, Iterator)
                inputs, labels = next(data) if is_cut else self._part(tuple(data), number)
            if not is_first:
                inputs, flags = received(self.stage_id - 1, self.pp_group)
                for x, stops in zip(flatten(inputs), flags, strict=True):
                    if isinstance(x, Tensor):
                        x.stop_gradient = stops
            outputs = self._layers(inputs)
            if not is_last:
                flags = [getattr(x, "stop_gradient", True) for x in flatten(outputs)]
                plain = map_structure(lambda x: x.detach() if isinstance(x, Tensor) else x, outputs)
                self._send((plain, flags), 1)
            elif loss is not None:
                criterion = self._layers._loss_fn[loss]
                assert criterion, "the PipelineLayer has no loss_fn."
                outputs = criterion(outputs, labels)
            yield inputs, outputs

    def _backward_pass(self, inputs: Any, outputs: Any, scaler: GradScaler | None) -> None:
        if self.is_pipeline_last_stage():
            (scaler.scale(outputs) if scaler else outputs).scale(
                1 / self.accumulate_steps
            ).backward()
        else:
            grads = received(self.stage_id + 1, self.pp_group)
            pairs = [p for p in zip(_trained(outputs), grads, strict=True) if p[1] is not None]
            if pairs:
                paddle.autograd.backward([x for x, _ in pairs], [grad for _, grad in pairs])
        if not self.is_pipeline_first_stage():
            self._send([x.grad for x in _trained(inputs)], -1)

    def _shared_losses(self, losses: list[Any], separately: bool = False) -> Tensor:
        """Those of the last stage, on every stage."""
        while self._sends:
            self._sends.pop().wait()
        found = [paddle.stack(losses).detach() if self.is_pipeline_last_stage() else None]
        broadcast_object_list(found, self.pp_group.ranks[-1], self.pp_group)
        assert found[0] is not None
        return found[0] if separately else found[0].mean(0)

    def forward_backward_pipeline(
        self,
        data: Any,
        scaler: GradScaler | None = None,
        static_scheduler: bool = False,
        return_micro_batch_loss: bool = False,
        loss_fn_idx: int = 0,
    ) -> Tensor:
        """Add a batch's gradients to the parameters', and return its mean loss."""
        require(not static_scheduler, "the schedule cannot be listed without being run.")
        waiting: collections.deque[tuple[Any, Any]] = collections.deque()
        losses = []
        for inputs, outputs in self._forward_passes(data, loss_fn_idx):
            waiting.append((inputs, outputs))
            losses.append(outputs if self.is_pipeline_last_stage() else None)
            if len(waiting) == self.num_stages - self.stage_id:
                self._backward_pass(*waiting.popleft(), scaler)
        while waiting:
            self._backward_pass(*waiting.popleft(), scaler)
        loss = self._shared_losses(losses, return_micro_batch_loss)
        self._layers.allreduce_shared_weight_gradients()
        return loss

    def train_batch(
        self,
        data: Any,
        optimizer: Any,
        lr_scheduler: Any = None,
        scaler: GradScaler | None = None,
        loss_fn_idx: int = 0,
        return_micro_batch_loss: bool = False,
    ) -> Tensor:
        """Train on a batch, and return its mean loss on every stage."""
        self.train()
        loss = self.forward_backward_pipeline(
            data, scaler, False, return_micro_batch_loss, loss_fn_idx
        )
        if scaler:
            scaler.step(optimizer)
            scaler.update()
        else:
            optimizer.step()
        optimizer.clear_grad()
        if lr_scheduler:
            lr_scheduler.step()
        return loss

    def eval_batch(
        self,
        data: Any,
        compute_loss: bool = False,
        loss_fn_idx: int = 0,
        return_host_tensor: bool = False,
    ) -> Any:
        """A batch's mean loss, or else this stage's outputs for each part."""
        self.eval()
        with paddle.no_grad():
            passes = self._forward_passes(data, loss_fn_idx if compute_loss else None)
            results = [outputs for _, outputs in passes]
        while self._sends:
            self._sends.pop().wait()
        return self._shared_losses(results) if compute_loss else results
