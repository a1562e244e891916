"""What an optimizer remembers about each parameter, and how that is saved and restored."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from paddle import _C
from paddle._tensor import Tensor
from paddle.framework.dtype import dtype as DType
from paddle.optimizer._matching import MASTER, by_owner, match

if TYPE_CHECKING:
    from paddle._typing import DTypeLike

HALVES = (DType.FLOAT16, DType.BFLOAT16)


class Slot(NamedTuple):
    """One tensor that a rule keeps for each parameter."""

    name: str
    fill: float = 0.0
    shape: Sequence[int] | None = None
    """By default the parameter's, after the `leading` axes."""
    leading: Sequence[int] = ()
    dtype: DType | None = None
    """By default the parameter's, but at least float32."""

    def shape_for(self, parameter: Tensor) -> list[int]:
        """The shape of this slot's tensor."""
        return [*self.leading, *parameter._local_shape] if self.shape is None else list(self.shape)


class Batch(NamedTuple):
    """The operands of one fused step, with one entry per parameter in each list."""

    params: list[Tensor]
    columns: list[Sequence[Tensor]]
    """The tensors to update, their gradients, and then each slot."""
    rates: list[float]
    decays: list[float]


def _share_block(state: Tensor, param: Tensor) -> None:
    """If the parameter is a block of a larger one, so is its state, as a checkpoint must know."""
    if (block := vars(param).get("_block")) and state.shape == param._local_shape:
        vars(state)["_block"] = block


class Accumulators:
    """Creates each parameter's state on first use, under the keys that upstream gives it."""

    _multi_precision = False

    def __init__(self, name: str | None) -> None:
        self._name = name
        self._accumulators: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        self._accumulators_holder: dict[str, Tensor] = {}  # Loaded, and not yet asked for.
        self._master_weights: dict[str, Tensor] = {}
        self._rows: dict[Tensor, tuple[Tensor, ...]] = {}
        self._owners: dict[str, Tensor] = {}

    def _forget_state(self) -> None:
        for table in (
            self._accumulators,
            self._accumulators_holder,
            self._master_weights,
            self._rows,
        ):
            table.clear()

    def _slots(self) -> list[Slot]:
        """What the rule keeps for each parameter, in the order in which its step takes them."""
        return []

    def _is_dtype_fp16_or_bf16(self, dtype: DType) -> bool:
        return dtype in HALVES

    def _has_master(self, param: Tensor) -> bool:
        return self._multi_precision and param.dtype in HALVES

    def _create_master_weight(self, param: Tensor) -> Tensor:
        if param.name not in self._master_weights:
            self._master_weights[param.name] = _C.cast(_C.detach(param), DType.FLOAT32)
        master = self._master_weights[param.name]
        master.name = param.name + MASTER
        _share_block(master, param)
        return master

    def _slot_name(self, name: str) -> str:
        return name if self._name is None else f"{self._name}_{name}"

    def _add_accumulator(
        self,
        name: str,
        param: Tensor,
        dtype: DTypeLike | None = None,
        fill_value: float = 0.0,
        shape: Sequence[int] | None = None,
        type: object = None,
        device: object = None,
    ) -> Tensor:
        slot = self._slot_name(name)
        if param.name not in self._accumulators[slot]:
            key = f"{param.name}_{slot}_0"
            kind = dtype or (DType.FLOAT32 if param.dtype in HALVES else param.dtype)
            if (value := self._accumulators_holder.pop(key, None)) is None:
                sizes = param._local_shape if shape is None else shape
                value = _C.full(sizes, fill_value, kind, param._device)
            value = _C.to_device(_C.cast(value, kind), param._device)
            value.name = key
            _share_block(value, param)
            self._accumulators[slot][param.name] = value
        return self._accumulators[slot][param.name]

    def _get_accumulator(self, name: str, param: Tensor) -> Tensor:
        try:
            return self._accumulators[self._slot_name(name)][param.name]
        except KeyError:
            raise KeyError(f"the parameter {param.name} has no accumulator {name!r} yet.") from None

    def _get_accumulator_master(self, name: str, param: Tensor) -> Tensor:
        return self._get_accumulator(name, self._stepped(param))

    def _stepped(self, param: Tensor) -> Tensor:
        """The tensor that the rule updates: the parameter, or its float32 master."""
        return self._create_master_weight(param) if self._has_master(param) else param

    def _create_row(self, param: Tensor) -> tuple[Tensor, ...]:
        """The stepped tensor of a parameter, followed by its slots."""
        if self._owners.setdefault(param.name, param) is not param:
            # State is keyed by name, so namesakes must not share it.
            param.name += "_namesake"
            return self._create_row(param)
        stepped = self._stepped(param)
        slots = [
            self._add_accumulator(slot.name, stepped, slot.dtype, slot.fill, slot.shape_for(param))
            for slot in self._slots()
        ]
        row = self._rows[param] = (stepped, *slots)
        return row

    def _create_accumulators(self, block: object, parameters: Iterable[Tensor]) -> None:
        for param in parameters:
            if param not in self._rows:
                self._create_row(param)

    def get_opti_var_name_list(self) -> list[str]:
        """The keys under which `state_dict` lists the per-parameter state.

        Examples:
            >>> adam = paddle.optimizer.Adam(parameters=[paddle.ones([1])])
            >>> adam.get_opti_var_name_list()
            []
        """
        return [x.name for slot in self._accumulators.values() for x in slot.values()]

    def _saved_state(self, parameters: Sequence[Tensor]) -> dict[str, Any]:
        # The parameters' order, not that of their first steps, lets a rebuilt model find its state.
        order = {p.name + tail: i for i, p in enumerate(parameters) for tail in ("", MASTER)}

        def in_order(table: Mapping[str, Tensor]) -> list[tuple[str, Tensor]]:
            return sorted(table.items(), key=lambda entry: order.get(entry[0], len(order)))

        state: dict[str, Any] = {
            x.name: x for slot in self._accumulators.values() for _, x in in_order(slot)
        }
        state |= self._accumulators_holder
        if self._master_weights:
            state["master_weights"] = dict(in_order(self._master_weights))
        return state

    def _restore_state(self, state: Mapping[str, Any], parameters: Sequence[Tensor]) -> None:
        """Replace all state with copies of the saved tensors, or refuse and change nothing."""
        tensors, masters = _copies(state), _copies(state.get("master_weights", {}))
        slots = {self._slot_name(slot.name): slot for slot in self._slots()}
        owners = by_owner(tensors, slots) if slots else {name: {} for name in masters}
        if slots and tensors and not owners:
            raise AssertionError(
                f"the state holds none of {type(self).__name__}'s entries ({', '.join(slots)}); "
                f"its keys are like {next(iter(tensors))!r}."
            )
        for owner, entries in owners.items():
            if missing := [slot for slot in slots if slot not in entries]:
                raise AssertionError(f"the state lacks the entry {owner}_{missing[0]}_0.")
        first = next(iter(slots), None)
        shapes = {
            owner: (masters[owner] if first is None else entries[first]).shape
            for owner, entries in owners.items()
        }
        # Entries of no known slot stay as they are, for a subclass that adds its own.
        known = {value for entries in owners.values() for value in entries.values()}
        held = {key: value for key, value in tensors.items() if value not in known}
        held_masters = {}
        for owner, param in match(shapes, parameters).items():
            stem = param.name + MASTER if self._has_master(param) else param.name
            for name, value in owners[owner].items():
                _check_shape(f"{owner}_{name}", value, slots[name].shape_for(param))
                held[f"{stem}_{name}_0"] = value
            if owner in masters and self._has_master(param):
                _check_shape(f"the master weight of {owner}", masters[owner], param.shape)
                held_masters[param.name] = _C.to_device(masters[owner], param._device)
        self._accumulators_holder = held
        self._master_weights = held_masters
        self._accumulators.clear()
        self._rows.clear()


def _copies(state: Mapping[str, object]) -> dict[str, Tensor]:
    return {
        key: _C.clone(_C.detach(value)) if isinstance(value, Tensor) else _C.from_array(value)
        for key, value in state.items()
        if isinstance(value, Tensor | np.ndarray)
    }


def _check_shape(label: str, value: Tensor, shape: list[int]) -> None:
    if value.shape != shape:
        raise AssertionError(f"{label} must have shape {list(shape)}, not {list(value.shape)}.")
