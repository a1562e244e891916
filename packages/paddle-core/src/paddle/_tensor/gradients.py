"""The methods of a tensor that concern its history and its gradient."""

# mypy: disable-error-code="misc"
# (Each method of this mixin takes `self` as the `Tensor` that it becomes part of.)

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from paddle import _C
from paddle._errors import invalid_type, precondition_not_met
from paddle._op import op

if TYPE_CHECKING:
    from paddle._tensor import Tensor
    from paddle._typing import Array


class GradNode:
    """One step of a tensor's history.

    Examples:
        >>> x = paddle.to_tensor([1.0], stop_gradient=False)
        >>> x.exp().grad_fn.next_functions == [x.grad_fn]
        True
    """

    def __init__(self, node: _C.Node) -> None:
        self._node = node

    def name(self) -> str:
        """The primitive whose gradient this step computes."""
        return self._node.name

    @property
    def next_functions(self) -> list[GradNode]:
        """The steps that receive this one's results."""
        return [GradNode(node) for node in self._node.next if node is not None]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GradNode) and self._node is other._node

    def __hash__(self) -> int:
        return id(self._node)

    def __repr__(self) -> str:
        return f"<GradNode {self.name()}>"


class Gradients(_C.TensorBase):
    __slots__ = ()

    @property
    def requires_grad(self) -> bool:
        """The opposite of `stop_gradient`."""
        return not self.stop_gradient

    @requires_grad.setter
    def requires_grad(self, value: bool) -> None:
        if not isinstance(value, bool):
            raise invalid_type(f"requires_grad must be a bool, but is {value!r}.")
        self.stop_gradient = not value

    def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
        """Set `requires_grad`, and return the tensor.

        Args:
            requires_grad: Whether the tensor receives a gradient.

        Examples:
            >>> paddle.ones([1]).requires_grad_().stop_gradient
            False
        """
        self.requires_grad = requires_grad
        return self

    @property
    def grad_fn(self: Tensor) -> GradNode | None:
        """The step of the history that receives this tensor's gradient, if there is one."""
        node = _C.grad_node(self)
        return None if node is None else GradNode(node)

    def backward(
        self: Tensor,
        grad_tensor: Tensor | None = None,
        retain_graph: bool = False,
        *,
        dump_backward_graph_path: str | None = None,
    ) -> None:
        """Add this tensor's gradient to the `grad` of each leaf that it was computed from.

        Args:
            grad_tensor: The gradient to start from, of this tensor's shape; by default, ones.
            retain_graph: Whether to keep the history for another pass.
            dump_backward_graph_path: A directory to describe the history in, for Graphviz.

        Examples:
            >>> x = paddle.to_tensor(3.0, stop_gradient=False)
            >>> (x * x).backward()
            >>> x.grad.item()
            6.0
        """
        if grad_tensor is None and dump_backward_graph_path is None:
            _C.backward([self], [None], bool(retain_graph))
            return
        from paddle.autograd import backward

        backward(self, grad_tensor, retain_graph, dump_backward_graph_path=dump_backward_graph_path)

    def gradient(self) -> Array | None:
        """A NumPy copy of `grad`, or None if there is none.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (x * x).backward()
            >>> x.gradient()
            array([6.], dtype=float32)
        """
        return None if self.grad is None else self.grad.numpy()

    def _grad_ivar(self) -> Tensor | None:
        return self.grad

    def _set_grad_ivar(self, value: Tensor) -> None:
        self.grad = value

    def clear_gradient(self: Tensor, set_to_zero: bool = True) -> None:
        """Forget the gradient gathered so far.

        Args:
            set_to_zero: Whether to leave zeros in `grad`, rather than None.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> (x * x).backward()
            >>> x.clear_gradient()
            >>> x.grad.tolist()
            [0.0]
        """
        _C.clear_grads([self], set_to_zero)

    clear_grad = clear_gradient

    def register_hook(self: Tensor, hook: Callable[[Tensor], Tensor | None]) -> _C.HookHandle:
        """Call `hook` with this tensor's gradient whenever it has been computed.

        Args:
            hook: Returns a replacement for the gradient, or None to keep it.

        Examples:
            >>> x = paddle.to_tensor([3.0], stop_gradient=False)
            >>> handle = x.register_hook(lambda grad: grad * 10)
            >>> (x * x).backward()
            >>> x.grad.tolist(), handle.remove()
            ([60.0], True)
        """
        if not callable(hook):
            raise invalid_type(f"register_hook: hook must be callable, but is {hook!r}.")
        if self.stop_gradient:
            raise precondition_not_met(
                "register_hook: a tensor with stop_gradient=True has no gradient to hook."
            )
        return _C.add_hook(self, hook)

    def retain_grads(self: Tensor) -> None:
        """Fill `grad` during backward passes although this tensor is not a leaf.

        Examples:
            >>> y = paddle.to_tensor([3.0], stop_gradient=False) * 2
            >>> y.retain_grads()
            >>> (y * y).backward()
            >>> y.grad.tolist()
            [12.0]
        """
        if not self.stop_gradient:
            _C.retain_grad(self)

    retain_grad = retain_grads

    @op
    def detach(self: Tensor) -> Tensor:
        """A tensor that shares these elements, but has no history.

        Examples:
            >>> paddle.to_tensor([1.0], stop_gradient=False).detach().stop_gradient
            True
        """
        return _C.detach(self)

    @op
    def detach_(self: Tensor) -> Tensor:
        """Cut this tensor from its history, and return it.

        Examples:
            >>> y = paddle.to_tensor([1.0], stop_gradient=False) * 2
            >>> y.detach_().is_leaf
            True
        """
        _C.TensorBase.__init__(self, _C.detach(self))
        return self
