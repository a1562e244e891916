"""The JSON container in which Paddle 3 keeps a program."""

from __future__ import annotations

import itertools
import json
import math
from typing import Any, NamedTuple

from paddle._graph.formats.program import PARAMETER, Operation, Region, Var

VERSION = 4

_DTYPES = {
    "0.t_bool": "bool", "0.t_i8": "int8", "0.t_ui8": "uint8", "0.t_i16": "int16",
    "0.t_i32": "int32", "0.t_i64": "int64", "0.t_f16": "float16", "0.t_bf16": "bfloat16",
    "0.t_f32": "float32", "0.t_f64": "float64", "0.t_c64": "complex64", "0.t_c128": "complex128",
}  # fmt: skip
_DTYPE_TAGS = {label: tag for tag, label in _DTYPES.items()}
_PLAIN_TAGS = {bool: "0.a_bool", int: "0.a_i32", float: "0.a_f32", str: "0.a_str"}
_PARAMETER_FLAGS = ("persistable", "stop_gradient", "trainable")


class Tagged(NamedTuple):
    """An attribute to write with a given tag, such as `Tagged("1.a_dtype", "int64")`.

    Without one, a bool, int, float, str or list becomes an `a_bool`, `a_i32`, `a_f32`, `a_str` or
    `a_array`. Parsing drops all tags.
    """

    tag: str
    value: Any


def parse(text: bytes | str) -> Region:
    """The program in `text`."""
    document = json.loads(text)
    if document["base_code"]["magic"] != "pir":
        raise ValueError("it is JSON, but not a PIR program")
    (region,) = document["program"]["regions"]
    return _parse_region(region, {0: None})


def _parse_region(region: Any, outer: dict[int, Var | None]) -> Region:
    (block,) = region["blocks"]
    known = dict(outer)
    parsed = Region()
    for argument in block["args"]:
        known[argument["#"]] = var = _parse_type(argument["TT"])
        parsed.arguments.append(var)
    for entry in block["ops"]:
        is_parameter = entry["#"] == PARAMETER
        operation = _parse_parameter(entry) if is_parameter else _parse_operation(entry, known)
        for result in [entry["O"]] if is_parameter else entry["O"]:
            var = _parse_type(result["TT"])
            operation.results.append(var)
            if result["%"]:
                known[result["%"]] = var
        flags = {} if is_parameter else _parse_attributes(entry.get("OA", ()))
        for var, stop in zip(operation.results, flags.get("stop_gradient", ()), strict=False):
            var.stop_gradient = stop
        parsed.operations.append(operation)
    return parsed


def _parse_parameter(entry: Any) -> Operation:
    flags = zip(_PARAMETER_FLAGS, map(bool, entry.get("OA", (1, 1, 0))), strict=True)
    return Operation(PARAMETER, attributes={"name": str(entry["A"][3]), **dict(flags)})


def _parse_operation(entry: Any, known: dict[int, Var | None]) -> Operation:
    ids = [operand["%"] for operand in entry["I"]]
    if undefined := [number for number in ids if number not in known]:
        raise ValueError(f"{entry['#']} reads the value {undefined[0]}, which nothing defines")
    return Operation(
        str(entry["#"]),
        [known[number] for number in ids],
        _parse_attributes(entry["A"]),
        regions=[_parse_region(region, known) for region in entry.get("regions", ())],
    )


def _parse_attributes(entries: Any) -> dict[str, Any]:
    return {entry["N"]: _parse_attribute(entry["AT"]) for entry in entries}


def _parse_attribute(entry: Any) -> Any:
    if "VD" in entry:
        return float(entry["VD"])
    if entry["#"] == "0.a_array":
        return [_parse_attribute(item) for item in entry["D"]]
    if entry["#"] in ("0.a_c64", "0.a_c128"):
        return complex(*entry["D"])
    if entry["#"] == "1.a_dtype" and entry["D"].startswith("Undefined"):
        return None
    return entry.get("D")


def _parse_type(entry: Any) -> Var:
    tag = entry["#"]
    if tag == "0.t_vec":
        return Var(kind="list", items=tuple(map(_parse_type, entry["D"])))
    if tag not in ("0.t_dtensor", "1.t_dense_tensor_array"):
        return Var()
    element, sizes = entry["D"][:2]
    shape, dtype = tuple(map(int, sizes)), _DTYPES.get(element["#"])
    return Var(shape, dtype, "tensor" if tag == "0.t_dtensor" else "array")


def serialize(program: Region) -> bytes:
    """The text of a `.json` file that holds `program`."""
    document = {
        "base_code": {"magic": "pir", "trainable": True, "version": VERSION},
        "program": {"regions": [_Numbering().region(program)]},
    }
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


class _Numbering:
    """Numbers regions and values in the order in which they are written."""

    def __init__(self) -> None:
        self.ids: dict[Var | None, int] = {None: 0}
        self.regions, self.results = itertools.count(), itertools.count(1)
        self.arguments = itertools.count(-1, -1)

    def region(self, region: Region) -> dict[str, Any]:
        number = next(self.regions)
        self.ids.update(zip(region.arguments, self.arguments, strict=False))
        block = {
            "#": f"block_{number}",
            "args": [{"#": self.ids[var], "TT": _type(var)} for var in region.arguments],
            "ops": [self.operation(operation) for operation in region.operations],
        }
        return {"#": f"region_{number}", "blocks": [block]}

    def operation(self, operation: Operation) -> dict[str, Any]:
        self.ids.update(zip(operation.results, self.results, strict=False))
        results = [{"%": self.ids[var], "TT": _type(var)} for var in operation.results]
        attributes = operation.attributes
        if operation.name == PARAMETER:
            flags = [int(attributes[flag]) for flag in _PARAMETER_FLAGS]
            head = {"#": PARAMETER, "A": [0, 1, 1, attributes["name"]], "DA": []}
            return head | {"O": results[0], "OA": flags, "QA": []}
        per_result = {"persistable": [True]} if operation.name == "1.fetch" else {}
        if results:
            per_result["stop_gradient"] = [var.stop_gradient for var in operation.results]
        entry: dict[str, Any] = {
            "#": operation.name,
            "A": _attributes(attributes),
            "I": [{"%": self.ids[operand]} for operand in operation.operands],
            "O": results,
            "OA": _attributes(per_result),
        }
        if operation.regions:
            entry["regions"] = [self.region(region) for region in operation.regions]
        return entry


def _attributes(attributes: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"AT": _attribute(value), "N": name} for name, value in attributes.items()]


def _attribute(attribute: Any) -> dict[str, Any]:
    if isinstance(attribute, Tagged):
        tag, value = attribute
    elif isinstance(attribute, list | tuple):
        tag, value = "0.a_array", [_attribute(item) for item in attribute]
    elif isinstance(attribute, complex):
        tag, value = "0.a_c128", [attribute.real, attribute.imag]
    else:
        tag, value = _PLAIN_TAGS[type(attribute)], attribute
    if isinstance(value, float) and not math.isfinite(value):
        return {"#": tag, "VD": "NaN" if math.isnan(value) else str(value).upper()}
    return {"#": tag, "D": value}


def _type(var: Var) -> dict[str, Any]:
    if var.kind == "list":
        return {"#": "0.t_vec", "D": [_type(item) for item in var.items]}
    if var.dtype is None:
        return {"#": "NULL"}
    layout = [{"#": _DTYPE_TAGS[var.dtype]}, list(var.shape or ()), "NCHW"]
    if var.kind == "array":
        return {"#": "1.t_dense_tensor_array", "D": layout}
    return {"#": "0.t_dtensor", "D": [*layout, [], 0]}
