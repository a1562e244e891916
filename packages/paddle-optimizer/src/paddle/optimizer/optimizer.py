"""`Optimizer`: everything about a step except the update rule itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from paddle import _C
from paddle._tensor import Tensor
from paddle.autograd import no_grad
from paddle.framework import mode
from paddle.optimizer._state import Accumulators, Batch
from paddle.optimizer.lr import LambdaDecay, LRScheduler
from paddle.regularizer import L2Decay, WeightDecayRegularizer

if TYPE_CHECKING:
    from paddle.optimizer._checks import Clip, Decay, Group, Pair, Parameters, Rate

__all__ = ["Optimizer"]

_T = TypeVar("_T")
_FULL_RATE = {"learning_rate": 1.0}


def _regularizer(weight_decay: Decay) -> WeightDecayRegularizer | None:
    if isinstance(weight_decay, int | float | np.number):
        return L2Decay(float(weight_decay))
    if weight_decay is not None and not callable(weight_decay):
        raise TypeError(f"weight_decay must be a number or a regularizer, but is {weight_decay!r}.")
    return weight_decay


def _tensors(parameters: Iterable[object]) -> list[Tensor]:
    tensors = []
    for parameter in parameters:
        if not isinstance(parameter, Tensor):
            raise TypeError(f"parameters must be Tensors, but one is a {type(parameter).__name__}.")
        tensors.append(parameter)
    return tensors


def _with_gradients(parameters: Iterable[Tensor]) -> list[Pair]:
    return [(p, grad) for p in parameters if not p.stop_gradient and (grad := p.grad) is not None]


class Optimizer(Accumulators):
    """The base class of the optimizers.

    A step clips the gradients, adds the regularizers' terms, and applies the rule to all
    parameters of a group in one native call. To write a rule of your own, override
    `_append_optimize_op(block, (parameter, gradient))`, and `_create_accumulators` if it has state.

    Args:
        learning_rate: A float or an `LRScheduler`. A parameter's `ParamAttr` may scale it.
        parameters: Tensors, or groups of them. A group is a dict with the key `"params"`, and
            optionally `"learning_rate"` (a factor on the optimizer's), `"weight_decay"`,
            `"grad_clip"` and the rule's own settings. A group's rate and decay replace those that
            its parameters got from a `ParamAttr`.
        weight_decay: A regularizer, or the strength of an `L2Decay`, for the parameters that have
            none of their own.
        grad_clip: A rule such as `nn.ClipGradByGlobalNorm`.

    Examples:
        >>> class SignDescent(paddle.optimizer.Optimizer):
        ...     def _append_optimize_op(self, block, param_and_grad):
        ...         param, grad = param_and_grad
        ...         param.subtract_(self.get_lr() * grad.sign())
        >>> x = paddle.to_tensor([3.0], stop_gradient=False)
        >>> (x * x).backward()
        >>> SignDescent(0.5, [x]).step()
        >>> x.item()
        2.5
    """

    _fuses_decay = True
    """Whether `_update` takes L2 decay as a coefficient, which saves a pass over the gradient."""
    _veto: Tensor | None = None
    """For `_update` to pass on, during `_step_unless`."""

    def __init__(
        self,
        learning_rate: Rate,
        parameters: Parameters = None,
        weight_decay: Decay = None,
        grad_clip: Clip = None,
        name: str | None = None,
    ) -> None:
        if parameters is None and mode.in_dynamic_mode():
            raise AttributeError("an optimizer needs parameters, such as model.parameters().")
        if isinstance(parameters, Tensor | dict):
            raise TypeError(
                "parameters must be a list of Tensors or of groups, but is a single "
                f"{type(parameters).__name__}."
            )
        if not isinstance(learning_rate, float | np.floating | LRScheduler):
            raise TypeError(
                f"learning_rate must be a float or an LRScheduler, but is {learning_rate!r}."
            )
        if grad_clip is not None and not callable(grad_clip):
            raise TypeError(f"grad_clip must be a rule such as ClipGradByNorm, not {grad_clip!r}.")
        super().__init__(name)
        self._learning_rate = learning_rate
        self.regularization = _regularizer(weight_decay)
        self._grad_clip = grad_clip
        self._group: Group = {}  # The one being stepped.
        # As upstream has them, both lists hold either tensors or groups.
        self._parameter_list: list[Any] = [] if parameters is None else list(parameters)
        self._param_groups: list[Any] = self._parameter_list
        if self._is_grouped():
            self._param_groups = []
            for group in self._parameter_list:
                self._add_param_group(group)
            self._parameter_list = self._param_groups
        else:
            _tensors(self._parameter_list)

    def _is_grouped(self) -> bool:
        return bool(self._param_groups) and isinstance(self._param_groups[0], dict)

    def _groups(self) -> list[Group]:
        return self._param_groups if self._is_grouped() else [{"params": self._param_groups}]

    def _all_parameters(self) -> list[Tensor]:
        return [parameter for group in self._groups() for parameter in group["params"]]

    def _add_param_group(self, param_group: Group) -> None:
        if not isinstance(param_group, dict) or "params" not in param_group:
            raise AssertionError(f"each group must be a dict with 'params', not {param_group!r}.")
        members = param_group["params"]
        if isinstance(members, set):
            raise TypeError("a group's parameters must be in a fixed order, but are a set.")
        members = _tensors([members] if isinstance(members, Tensor) else members)
        if not set(members).isdisjoint(self._all_parameters()):
            raise ValueError("some parameters appear in more than one parameter group.")
        group = {**self._group_defaults(), **param_group, "params": members}
        for parameter in members:
            self._adopt(parameter, group)
        self._param_groups.append(group)

    def _group_defaults(self) -> Group:
        return {"weight_decay": self.regularization, "grad_clip": self._grad_clip}

    def _adopt(self, parameter: Tensor, group: Group) -> None:
        """Hand a group's rate and decay to one of its parameters."""
        self._set_rate_factor(parameter, group)
        vars(parameter)["regularizer"] = _regularizer(group["weight_decay"])

    @staticmethod
    def _set_rate_factor(parameter: Tensor, group: Group) -> None:
        factor = group.get("learning_rate", 1.0)
        if not isinstance(factor, int | float | np.number | Tensor):
            raise TypeError(f"a group's learning_rate is a factor, so not {factor!r}.")
        vars(parameter).setdefault("optimize_attr", {})["learning_rate"] = factor

    def _option(self, name: str) -> float:
        """A hyperparameter, from the group being stepped if that sets it."""
        return float(self._group[name] if name in self._group else getattr(self, f"_{name}"))

    def _options(self, *names: str) -> list[float]:
        return [self._option(name) for name in names]

    def get_lr(self) -> float:
        """The present learning rate.

        Examples:
            >>> paddle.optimizer.SGD(0.5, [paddle.ones([1])]).get_lr()
            0.5
        """
        rate = self._learning_rate
        return rate() if isinstance(rate, LRScheduler) else rate

    def set_lr(self, value: float) -> None:
        """Change a learning rate that no scheduler controls.

        Args:
            value: The new rate.

        Examples:
            >>> sgd = paddle.optimizer.SGD(0.5, [paddle.ones([1])])
            >>> sgd.set_lr(0.25)
            >>> sgd.get_lr()
            0.25
        """
        if not isinstance(value, int | float | np.number):
            raise TypeError(f"the learning rate must be a float, but is {value!r}.")
        if isinstance(self._learning_rate, LRScheduler):
            raise RuntimeError("set_lr would conflict with the optimizer's LRScheduler.")
        self._learning_rate = float(value)

    def set_lr_scheduler(self, scheduler: LRScheduler) -> None:
        """Take the learning rate from a scheduler from now on.

        Args:
            scheduler: The scheduler.

        Examples:
            >>> sgd = paddle.optimizer.SGD(0.5, [paddle.ones([1])])
            >>> sgd.set_lr_scheduler(paddle.optimizer.lr.StepDecay(0.1, 10))
            >>> sgd.get_lr()
            0.1
        """
        if not isinstance(scheduler, LRScheduler):
            raise TypeError(f"scheduler must be an LRScheduler, but is {scheduler!r}.")
        self._learning_rate = scheduler

    def _rates(self, params: Sequence[Tensor]) -> list[float]:
        rate = self.get_lr()
        return [
            rate * (getattr(p, "optimize_attr", None) or _FULL_RATE).get("learning_rate", 1.0)
            for p in params
        ]

    def _global_learning_rate(self, program: object = None) -> Tensor:
        return _C.full([], self.get_lr(), _C.default_dtype())

    def _create_param_lr(self, param_and_grad: Pair) -> Tensor:
        return _C.full([], float(self._rates(param_and_grad[:1])[0]), _C.default_dtype())

    def step(self) -> None:
        """Update every trainable parameter that has a gradient.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (x * x).backward()
            >>> paddle.optimizer.SGD(0.25, [x]).step()
            >>> x.item()
            1.5
        """
        if mode.active.recorder is not None:
            raise mode.active.recorder.refusal("step() is for eager code; programs use minimize.")
        span = _C.Span(type(self).__name__, "Optimization") if _C.is_profiling() else None
        for group in self._groups():
            self._step_group(group, _with_gradients(group["params"]))
        if span:
            span.end()

    def _heeds_veto(self) -> bool:
        """Whether a step changes nothing but through a kernel that takes a veto.

        A subclass may do more in its step, so each class answers for itself alone.
        """
        return False

    def _step_unless(self, veto: Tensor, step: Callable[[], _T]) -> _T:
        """Take a step that the device cancels if `veto` is true, so the host need not read that."""
        self._veto = veto
        try:
            return step()
        finally:
            self._veto = None

    def _step_group(self, group: Group, pairs: list[Pair]) -> None:
        self._group = group
        try:
            with no_grad():
                if (clip := group.get("grad_clip", self._grad_clip)) is not None:
                    pairs = [pair for pair in clip(pairs) if pair[1] is not None]
                if not pairs:
                    return
                if type(self)._append_optimize_op is Optimizer._append_optimize_op:
                    self._step_fused(
                        *self._regularize(pairs, self.regularization, self._fuses_decay)
                    )
                else:
                    self._step_each(self.append_regularization_ops(pairs, self.regularization))
        finally:
            self._group = {}

    def _regularize(
        self, pairs: Sequence[Pair], default: WeightDecayRegularizer | None, fuse: bool
    ) -> tuple[list[Tensor], list[Tensor], list[float]]:
        """The parameters, their penalised gradients, and any L2 coefficients left to the rule."""
        params, grads = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        decays = [0.0] * len(pairs)
        for i, param in enumerate(params):
            if (penalty := getattr(param, "regularizer", None) or default) is None:
                continue
            if fuse and type(penalty) is L2Decay:
                decays[i] = penalty._coeff
            elif grads[i] is not None:
                grads[i] = grads[i] + penalty(param.detach(), grads[i], None)
        return params, grads, decays

    def _step_fused(self, params: list[Tensor], grads: list[Tensor], decays: list[float]) -> None:
        known = self._rows
        rows = [known.get(p) or self._create_row(p) for p in params]
        stepped, *slots = zip(*rows, strict=True)
        if self._master_weights:
            grads = [_C.cast(grad, x.dtype) for grad, x in zip(grads, stepped, strict=True)]
        self._update(Batch(params, [stepped, grads, *slots], self._rates(params), decays))
        if self._master_weights:
            for param, master in zip(params, stepped, strict=True):
                if master is not param:
                    _C.spare_saved(param)
                    _C.set_value(param, master)

    def _update(self, batch: Batch) -> None:
        """Apply the rule."""
        raise NotImplementedError(f"{type(self).__name__} defines no update rule.")

    def _step_each(self, pairs: list[Pair]) -> None:
        self._create_accumulators(None, [param for param, _ in pairs])
        for pair in pairs:
            self._append_optimize_op(None, pair)
        self._finish_update(None, pairs)

    def _append_optimize_op(self, block: object, param_and_grad: Pair) -> None:
        self._step_fused([param_and_grad[0]], [param_and_grad[1]], [0.0])

    def _finish_update(self, block: object, parameters_and_grads: list[Pair]) -> None:
        """Runs after a subclass's `_append_optimize_op` has seen every parameter."""

    def append_regularization_ops(
        self,
        parameters_and_grads: Iterable[Pair],
        regularization: WeightDecayRegularizer | None = None,
    ) -> list[Pair]:
        """Add each parameter's penalty term to its gradient, out of place.

        Args:
            parameters_and_grads: Pairs of parameter and gradient.
            regularization: For the parameters that have no regularizer of their own.

        Examples:
            >>> x = paddle.to_tensor([4.0])
            >>> sgd, decay = paddle.optimizer.SGD(0.1, [x]), paddle.regularizer.L2Decay(0.5)
            >>> [(_, grad)] = sgd.append_regularization_ops([(x, paddle.ones([1]))], decay)
            >>> grad.item()
            3.0
        """
        params, grads, _ = self._regularize(list(parameters_and_grads), regularization, False)
        return list(zip(params, grads, strict=True))

    def backward(
        self,
        loss: Tensor,
        startup_program: object = None,
        parameters: Iterable[Tensor] | None = None,
        no_grad_set: Iterable[Tensor | str] | None = None,
        callbacks: object = None,
    ) -> list[Pair]:
        """Collect the gradients that `loss.backward()` has left, or add them to a program.

        Args:
            loss: The loss, already differentiated.
            startup_program: For static programs; it has no effect on eager code.
            parameters: The parameters to look at; by default, the optimizer's.
            no_grad_set: For static programs; in eager code, set `stop_gradient` instead.
            callbacks: For static programs.

        Returns:
            Pairs of parameter and gradient, for `apply_gradients`.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (loss := x * x).backward()
            >>> [grad.item() for _, grad in paddle.optimizer.SGD(0.1, [x]).backward(loss)]
            [6.0]
        """
        if not isinstance(loss, Tensor):
            raise AssertionError(f"loss must be a Tensor, but is a {type(loss).__name__}.")
        if mode.active.recorder is not None:
            chosen = parameters or self._all_parameters() or None
            return mode.active.recorder.backward(loss, chosen, no_grad_set)
        return _with_gradients(_tensors(parameters or self._all_parameters()))

    def apply_gradients(self, params_grads: Iterable[tuple[Tensor, Tensor | None]]) -> list[Any]:
        """Make a step with the given gradients instead of the parameters' own.

        Args:
            params_grads: Pairs of parameter and gradient.

        Returns:
            The operations added to a static program: none, in eager code.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> _ = paddle.optimizer.SGD(0.5, [x]).apply_gradients([(x, paddle.ones([1]))])
            >>> x.item()
            2.5
        """
        left = {p: grad for p, grad in params_grads if grad is not None and not p.stop_gradient}
        if mode.active.recorder is not None:
            if not self._parameter_list:
                self._parameter_list.extend(left)
            return mode.active.recorder.step(self, list(left.items()))
        for group in self._groups():
            self._step_group(group, [(p, left.pop(p)) for p in group["params"] if p in left])
        self._step_group({}, list(left.items()))
        return []

    def minimize(
        self,
        loss: Tensor,
        startup_program: object = None,
        parameters: Iterable[Tensor] | None = None,
        no_grad_set: Iterable[Tensor | str] | None = None,
    ) -> tuple[list[Any], list[Pair]]:
        """`backward`, then `apply_gradients`. In eager code, call `loss.backward()` first.

        Args:
            loss: The loss, already differentiated.
            startup_program: For static programs; it has no effect on eager code.
            parameters: The parameters to update; by default, the optimizer's.
            no_grad_set: For static programs; in eager code, set `stop_gradient` instead.

        Returns:
            The results of `apply_gradients` and of `backward`.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (loss := x * x).backward()
            >>> _ = paddle.optimizer.SGD(0.25, [x]).minimize(loss)
            >>> x.item()
            1.5
        """
        pairs = self.backward(loss, startup_program, parameters, no_grad_set)
        return self.apply_gradients(pairs), pairs

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Clear the gradients of the trainable parameters.

        Args:
            set_to_zero: Whether to leave zeros rather than None. With zeros, momentum and decay
                go on moving a parameter that the next batch does not use.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (x * x).backward()
            >>> paddle.optimizer.SGD(0.25, [x]).clear_grad()
            >>> x.grad.item()
            0.0
        """
        for group in self._groups():
            _C.clear_grads([p for p in group["params"] if not p.stop_gradient], set_to_zero)

    clear_gradients = clear_grad

    def zero_grad(self, set_to_none: bool = True) -> None:
        """PyTorch's spelling of `clear_grad`, which leaves None by default.

        Args:
            set_to_none: Whether to leave None rather than zeros.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (x * x).backward()
            >>> paddle.optimizer.SGD(0.25, [x]).zero_grad()
            >>> x.grad is None
            True
        """
        self.clear_grad(not set_to_none)

    def state_dict(self) -> dict[str, Any]:
        """The state of the rule and of the scheduler, for `paddle.save`. It is not copied.

        Examples:
            >>> x = paddle.create_parameter([1], "float32", name="x")
            >>> momentum = paddle.optimizer.Momentum(parameters=[x])
            >>> x.sum().backward()
            >>> momentum.step()
            >>> list(momentum.state_dict())
            ['x_velocity_0']
        """
        state = self._saved_state(self._all_parameters())
        if isinstance(self._learning_rate, LRScheduler):
            state["LR_Scheduler"] = self._learning_rate.state_dict()
        return state

    @mode.recording(None)
    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from a `state_dict`.

        Entries find their parameters by name. If the names differ, as when a model is built again
        in the same process, they go by order and shape.

        Args:
            state_dict: The saved state, which is copied.

        Examples:
            >>> x = paddle.ones([1])
            >>> sgd = paddle.optimizer.SGD(paddle.optimizer.lr.StepDecay(1.0, 1), [x])
            >>> sgd.set_state_dict({"LR_Scheduler": {"last_epoch": 1, "last_lr": 0.1}})
            >>> sgd.get_lr()
            0.1
        """
        if not isinstance(state_dict, Mapping):
            raise TypeError(f"state_dict must be a dict, but is a {type(state_dict).__name__}.")
        scheduler, schedule = self._learning_rate, state_dict.get("LR_Scheduler")
        needs_schedule = isinstance(scheduler, LRScheduler) and type(scheduler) is not LambdaDecay
        if needs_schedule and schedule is None:
            raise AssertionError("the optimizer has a scheduler, but the state no 'LR_Scheduler'.")
        self._restore_state(state_dict, self._all_parameters())
        if isinstance(scheduler, LRScheduler) and schedule is not None:
            scheduler.set_state_dict(schedule)

    load_state_dict = set_state_dict
