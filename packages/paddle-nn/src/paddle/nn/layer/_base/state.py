"""A layer's tensors as a dictionary, and loading such a dictionary back."""

from __future__ import annotations

import warnings
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from paddle import _C
from paddle._errors import invalid_argument
from paddle._tensor import Tensor
from paddle.framework import mode
from paddle.nn.initializer.lazy_init import store
from paddle.nn.layer._base.hooks import Hook, HookRemoveHelper, add_hook
from paddle.nn.layer._base.traversal import Traversal

if TYPE_CHECKING:
    from paddle._typing import Array

StateDict = dict[str, Tensor]


class IncompatibleKeys(NamedTuple):
    """The keys on which a layer and a loaded dictionary disagree."""

    missing_keys: list[str]
    unexpected_keys: list[str]

    def __repr__(self) -> str:
        if not any(self):
            return "<All keys matched successfully>"
        return f"IncompatibleKeys(missing_keys={self[0]}, unexpected_keys={self[1]})"


class ShardedWeight(NamedTuple):
    """The part of a tensor that this process holds, and its position in the whole."""

    key: str
    local_tensor: Tensor
    local_shape: tuple[int, ...]
    global_shape: tuple[int, ...]
    global_offset: tuple[int, ...]
    is_flattened: bool = False
    flattened_range: slice | None = None


class State(Traversal):
    """Saves and restores a layer's parameters and persistable buffers."""

    def __init__(self) -> None:
        super().__init__()
        self._state_dict_hooks: OrderedDict[int, Hook] = OrderedDict()

    def register_state_dict_hook(self, hook: Hook) -> HookRemoveHelper:
        """Call `hook(state)` on the result of each `state_dict`.

        Args:
            hook: Edits the dictionary, or returns a new one.

        Returns:
            A handle whose `remove()` unregisters the hook.

        Examples:
            >>> layer = nn.Linear(2, 2)
            >>> handle = layer.register_state_dict_hook(lambda state: {"w": state["weight"]})
            >>> list(layer.state_dict())
            ['w']
        """
        return add_hook(self._state_dict_hooks, hook, prepend=False)

    def _state_dict_impl(
        self,
        destination: StateDict | None = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        include_non_persistable_buffer: bool = False,
        use_hook: bool = True,
        keep_vars: bool = True,
    ) -> StateDict:
        state = OrderedDict() if destination is None else destination
        hidden = () if include_non_persistable_buffer else self._non_persistable_buffer_names_set
        buffers = [entry for entry in self._buffers.items() if entry[0] not in hidden]
        for name, tensor in (*self._parameters.items(), *buffers):
            if tensor is not None:
                state[structured_name_prefix + name] = tensor if keep_vars else _C.detach(tensor)
        for name, layer in self._sub_layers.items():
            if include_sublayers and layer is not None:
                prefix = f"{structured_name_prefix}{name}."
                layer._state_dict_impl(
                    state, True, prefix, include_non_persistable_buffer, use_hook, keep_vars
                )
        for hook in self._state_dict_hooks.values() if use_hook else ():
            if (result := hook(state)) is not None:
                state = result
        return state

    def state_dict(
        self,
        destination: StateDict | None = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
        *,
        prefix: str = "",
    ) -> StateDict:
        """The parameters and persistable buffers by dotted path. They are not copied.

        Args:
            destination: A dictionary to add the entries to.
            include_sublayers: Whether to descend into sublayers.
            structured_name_prefix: Put before each key as it is.
            use_hook: Whether to run the hooks of `register_state_dict_hook`.
            keep_vars: Whether to list the tensors themselves rather than detached aliases.
            prefix: PyTorch's spelling of `structured_name_prefix`.

        Examples:
            >>> list(nn.Sequential(nn.Linear(2, 2)).state_dict())
            ['0.weight', '0.bias']
        """
        prefix += structured_name_prefix
        return self._state_dict_impl(
            destination, include_sublayers, prefix, False, use_hook, keep_vars
        )

    def to_static_state_dict(
        self,
        destination: StateDict | None = None,
        include_sublayers: bool = True,
        structured_name_prefix: str = "",
        use_hook: bool = True,
        keep_vars: bool = True,
    ) -> StateDict:
        """Like `state_dict`, but with every buffer, persistable or not.

        Args:
            destination: A dictionary to add the entries to.
            include_sublayers: Whether to descend into sublayers.
            structured_name_prefix: Put before each key as it is.
            use_hook: Whether to run the hooks of `register_state_dict_hook`.
            keep_vars: Whether to list the tensors themselves rather than detached aliases.

        Examples:
            >>> layer = nn.Layer()
            >>> layer.mask = paddle.ones([2])
            >>> list(layer.state_dict()), list(layer.to_static_state_dict())
            ([], ['mask'])
        """
        return self._state_dict_impl(
            destination, include_sublayers, structured_name_prefix, True, use_hook, keep_vars
        )

    def sharded_state_dict(self, structured_name_prefix: str = "") -> dict[str, ShardedWeight]:
        """Like `state_dict`, with each tensor described as a shard: here, the whole of it.

        Args:
            structured_name_prefix: Put before each key as it is.

        Examples:
            >>> nn.Linear(2, 3).sharded_state_dict()["weight"].global_shape
            (2, 3)
        """
        own = self._state_dict_impl(None, False, structured_name_prefix)
        shards = {
            key: ShardedWeight(key, x, tuple(x.shape), tuple(x.shape), (0,) * x.ndim)
            for key, x in own.items()
        }
        for name, layer in self._sub_layers.items():
            if layer is not None:
                shards |= layer.sharded_state_dict(f"{structured_name_prefix}{name}.")
        return shards

    def full(self, aoa_config: None = None, **kwargs: object) -> Iterator[tuple[str, Tensor]]:
        """Yield each entry of `state_dict` as a whole tensor, sorted by key.

        Args:
            aoa_config: Must be None: rules that rearrange shards need a distributed run.
            kwargs: Must be empty, for the same reason.

        Examples:
            >>> [key for key, _ in nn.Linear(2, 3).full()]
            ['bias', 'weight']
        """
        if aoa_config is not None or kwargs:
            given = ", ".join(kwargs) or "aoa_config"
            raise invalid_argument(f"full: {given} is not supported, since no tensor is sharded.")
        return iter(sorted(self.state_dict().items()))

    def _match(
        self, state: Mapping[str, Tensor | Array], by_path: bool, any_dtype: bool = False
    ) -> tuple[list[tuple[Tensor, Tensor]], IncompatibleKeys]:
        """Pair each tensor with its new value. Nothing is written, so a refusal loses nothing."""
        if not isinstance(state, Mapping):
            raise TypeError(f"state_dict must be a dict, but is a {type(state).__name__}.")
        pairs, missing, used = [], [], set()
        for path, target in self._state_dict_impl(use_hook=False).items():
            key = path if by_path else target.name
            value = _as_tensor(key, state[key]) if key in state else None
            if value is None or value.shape != target.shape:
                reason = (
                    f"{key} is not in the dictionary"
                    if value is None
                    else f"its shape is {list(target.shape)}, but {list(value.shape)} was given"
                )
                warnings.warn(f"Skip loading for {path}: {reason}.", stacklevel=3)
                missing.append(key)
            elif value.dtype != target.dtype and not any_dtype:
                raise AssertionError(
                    f"{key} has dtype {target.dtype}, but a value of dtype {value.dtype} was "
                    "given; cast one of them first."
                )
            else:
                pairs.append((target, value))
                used.add(key)
        return pairs, IncompatibleKeys(missing, [key for key in state if key not in used])

    @mode.recording(None)
    def set_state_dict(
        self, state_dict: Mapping[str, Tensor | Array], use_structured_name: bool = True
    ) -> tuple[list[str], list[str]]:
        """Copy values into the parameters and persistable buffers.

        A tensor whose key is absent, or whose shape differs, keeps its value, with a warning.

        Args:
            state_dict: Tensors or arrays, with the dtypes of the tensors they replace.
            use_structured_name: Whether the keys are dotted paths rather than tensor names.

        Returns:
            The keys that were not loaded, and the keys of `state_dict` that were not used.

        Examples:
            >>> nn.Linear(2, 2).set_state_dict(nn.Linear(2, 2).state_dict())
            ([], [])
        """
        pairs, keys = self._match(state_dict, use_structured_name)
        for target, value in pairs:
            store(target, value)
        return keys.missing_keys, keys.unexpected_keys

    set_dict = set_state_dict
    load_dict = set_state_dict

    def load_state_dict(
        self, state_dict: Mapping[str, Tensor | Array], strict: bool = True, assign: bool = False
    ) -> IncompatibleKeys:
        """PyTorch's spelling of `set_state_dict`, which by default insists that all keys match.

        Args:
            state_dict: Tensors or arrays by dotted path.
            strict: Whether a missing or unused key is an error, raised before anything is loaded.
            assign: Whether the layer's tensors take the dtypes of the given ones.

        Examples:
            >>> nn.Linear(2, 2).load_state_dict(nn.Linear(2, 2).state_dict())
            <All keys matched successfully>
        """
        pairs, keys = self._match(state_dict, by_path=True, any_dtype=assign)
        if strict and any(keys):
            raise RuntimeError(
                f"Error(s) in loading state_dict for {type(self).__name__}. "
                f"Missing key(s): {keys.missing_keys}. Unexpected key(s): {keys.unexpected_keys}."
            )
        for target, value in pairs:
            store(target, value)
        return keys


def _as_tensor(key: str, value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _C.from_array(np.asarray(value))
    raise AssertionError(f"{key} must be a Tensor or an array, but is a {type(value).__name__}.")
