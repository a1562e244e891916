"""What each operator of Paddle 1 and 2 is called in Paddle 3, and where its operands come from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from paddle._graph.formats.legacy.protobuf import Step
from paddle._graph.formats.program import Var
from paddle.framework.io.tensor_stream import DTYPES

# An entry reads `name operand... > output... ; new_attribute=old_attribute...`.
# An operand lists its sources, and the first that is filled wins: `Slot` is one variable, `Slot*` a
# list of them, and `@name` an attribute. An operator without an entry keeps its name, reads the
# slots X and Y (if it has them), and writes Out, which is also the output of an entry without `>`.
_BATCH_NORM = "batch_norm X Mean Variance Scale Bias > Y ; data_format=data_layout"
_BOUNDS = "StartsTensor|StartsTensorList*|@starts EndsTensor|EndsTensorList*|@ends"
_CONVOLUTION = "Input Filter Bias ResidualData > Output"
_TRANSPOSED = "Input Filter @output_size Bias > Output"
_RESIZING = "X OutSize SizeTensor* Scale ; data_format=data_layout"
_REDUCING = "X AxisTensor|AxisTensorList*|@dim ; keepdim=keep_dim dtype=out_dtype"
_ELEMENTWISE = {
    "add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "mod": "remainder",
    "floordiv": "floor_divide", "max": "maximum", "min": "minimum", "fmax": "fmax", "fmin": "fmin",
    "heaviside": "heaviside",
}  # fmt: skip
_REDUCTIONS = ("all", "amax", "amin", "any", "max", "mean", "min", "prod", "sum")
_RESIZINGS = ("nearest", "linear", "bilinear", "trilinear", "bicubic")

_ENTRIES = {
    **{f"elementwise_{old}": f"{new} X Y" for old, new in _ELEMENTWISE.items()},
    **{f"reduce_{name}": f"{name} {_REDUCING}" for name in _REDUCTIONS},
    **{f"{how}_interp{v}": f"{how}_interp {_RESIZING}" for how in _RESIZINGS for v in ("", "_v2")},
    **{f"{name}_v2": f"{name} X" for name in ("diag", "isfinite", "isinf", "isnan")},
    "addmm": "addmm Input X Y ; alpha=Alpha beta=Beta",
    "affine_grid": "affine_grid Theta OutputShape|@output_shape > Output",
    "arg_max": "argmax X @axis",
    "arg_min": "argmin X @axis",
    "argsort": "argsort X > Out Indices",
    "atan2": "atan2 X1 X2",
    "batch_norm": _BATCH_NORM,
    "box_coder": "box_coder PriorBox PriorBoxVar TargetBox > OutputBox",
    "brelu": "hardtanh X",
    "cast": "cast X ; dtype=out_dtype",
    "clip": "clip X Min|@min Max|@max",
    "concat": "concat X* AxisTensor|@axis",
    "conv2d": f"conv2d {_CONVOLUTION}",
    "conv2d_transpose": f"conv2d_transpose {_TRANSPOSED}",
    "conv3d": f"conv3d {_CONVOLUTION}",
    "conv3d_transpose": f"conv3d_transpose {_TRANSPOSED}",
    "cumsum": "cumsum X @axis",
    "deformable_conv": "deformable_conv Input Offset Filter Mask > Output",
    "deformable_conv_v1": "deformable_conv Input Offset Filter Mask > Output",
    "depthwise_conv2d": f"conv2d {_CONVOLUTION}",
    "depthwise_conv2d_transpose": f"conv2d_transpose {_TRANSPOSED}",
    "diagonal": "diagonal Input",
    "dropout": "dropout X Seed @dropout_prob ; mode=dropout_implementation",
    "einsum": "einsum Operands*",
    "expand": "tile X ExpandTimes|expand_times_tensor*|@expand_times",
    "expand_as_v2": "expand_as X Y",
    "expand_v2": "expand X Shape|expand_shapes_tensor*|@shape",
    "eye": "eye @num_rows @num_columns",
    "fill_any_like": "full_like X @value",
    "fill_constant": "fill_constant ShapeTensor|ShapeTensorList*|@shape ValueTensor|@value",
    "fill_constant_batch_size_like": "full_batch_size_like Input",
    "flatten": "flatten2 X",
    "flatten_contiguous_range": "flatten X",
    "frobenius_norm": "frobenius_norm X @dim ; keepdim=keep_dim",
    "gather": "gather X Index Axis|@axis",
    "gather_nd": "gather_nd X Index",
    "gaussian_random": "gaussian ShapeTensor|ShapeTensorList*|@shape",
    "grid_sampler": "grid_sample X Grid > Output",
    "group_norm": "group_norm X Scale Bias > Y ; data_format=data_layout",
    "hard_shrink": "hardshrink X",
    "hard_sigmoid": "hardsigmoid X",
    "hard_swish": "hardswish X",
    "increment": "increment X ; value=step",
    "index_put": "index_put x indices* value > out",
    "index_sample": "index_sample X Index",
    "index_select": "index_select X Index ; axis=dim",
    "instance_norm": "instance_norm X Scale Bias > Y",
    "inverse": "inverse Input > Output",
    "isclose": "isclose Input Other Rtol|@rtol Atol|@atol",
    "layer_norm": "layer_norm X Scale Bias > Y",
    "leaky_relu": "leaky_relu X ; negative_slope=alpha",
    "lerp": "lerp X Y Weight",
    "linspace": "linspace Start Stop Num",
    "lod_array_length": "array_length X",
    "lookup_table": "lookup_table Ids W",
    "lookup_table_v2": "embedding Ids W",
    "masked_select": "masked_select X Mask > Y",
    "matmul": "matmul X Y ; transpose_x=transpose_X transpose_y=transpose_Y",
    "matmul_v2": "matmul X Y ; transpose_x=trans_x transpose_y=trans_y",
    "matrix_nms": "matrix_nms BBoxes Scores > Out Index RoisNum",
    "max_pool2d_with_index": "max_pool2d_with_index X > Out Mask ; kernel_size=ksize",
    "max_pool3d_with_index": "max_pool3d_with_index X > Out Mask ; kernel_size=ksize",
    "mean": "mean_all X",
    "meshgrid": "meshgrid X* > Out*",
    "mul": "matmul_with_flatten X Y",
    "multiclass_nms3": "multiclass_nms3 BBoxes Scores RoisNum > Out Index NmsRoisNum",
    "mv": "mv X Vec",
    "nms": "nms Boxes > KeepBoxesIdxs ; threshold=iou_threshold",
    "one_hot_v2": "one_hot X depth_tensor|@depth",
    "pad": "pad X @pad_value",
    "pad3d": "pad3d X Paddings|@paddings ; pad_value=value",
    "pool2d": "pool2d X @ksize",
    "pool3d": "pool3d X @ksize",
    "pow": "elementwise_pow X FactorTensor|@factor",
    "prelu": "prelu X Alpha",
    "prior_box": "prior_box Input Image > Boxes Variances",
    "psroi_pool": "psroi_pool X ROIs RoisNum",
    "put_along_axis": "put_along_axis Input Index Value > Result ; axis=Axis reduce=Reduce",
    "range": "arange Start End Step",
    "read_from_array": "array_read X I",
    "repeat_interleave": "repeat_interleave_with_tensor_index X RepeatsTensor|@Repeats ; axis=dim",
    "reshape": "reshape X ShapeTensor*|Shape|@shape",
    "reshape2": "reshape X ShapeTensor*|Shape|@shape",
    "rnn": "rnn Input PreState* WeightList* SequenceLength > Out DropoutState State*",
    "roi_align": "roi_align X ROIs RoisNum",
    "roi_pool": "roi_pool X ROIs RoisNum",
    "roll": "roll X ShiftsTensor|@shifts",
    "scale": "scale X ScaleTensor|@scale",
    "scatter": "scatter X Ids Updates",
    "scatter_nd_add": "scatter_nd_add X Index Updates",
    "searchsorted": "searchsorted SortedSequence Values",
    "sequence_mask": "sequence_mask X MaxLenTensor|@maxlen > Y",
    "set_value": f"set_value Input ValueTensor {_BOUNDS} StepsTensorList*|@steps",
    "shape": "shape Input",
    "size": "numel Input",
    "slice": f"slice Input {_BOUNDS}",
    "softshrink": "softshrink X ; threshold=lambda",
    "split": "split X SectionsTensorList*|@sections AxisTensor|@axis > Out*",
    "squeeze": "squeeze X @axes",
    "squeeze2": "squeeze X @axes",
    "stack": "stack X* > Y",
    "strided_slice": f"strided_slice Input {_BOUNDS} StridesTensor|StridesTensorList*|@strides",
    "sum": "add_n X*",
    "sync_batch_norm": _BATCH_NORM,
    "take_along_axis": "take_along_axis Input Index > Result ; axis=Axis",
    "tensor_array_to_tensor": "array_to_tensor X > Out OutIndex",
    "tile": "tile X RepeatTimes|repeat_times_tensor*|@repeat_times",
    "top_k": "topk X K|@k > Out Indices",
    "top_k_v2": "topk X K|@k > Out Indices",
    "trace": "trace Input",
    "transpose": "transpose X ; perm=axis",
    "transpose2": "transpose X ; perm=axis",
    "unbind": "unbind X > Out*",
    "unfold": "unfold X > Y",
    "uniform_random": "uniform ShapeTensor|ShapeTensorList*|@shape @min @max",
    "unique": "unique X > Out Indices Index Counts",
    "unsqueeze": "unsqueeze X AxesTensor|AxesTensorList*|@axes",
    "unsqueeze2": "unsqueeze X AxesTensor|AxesTensorList*|@axes",
    "unstack": "unstack X > Y*",
    "where": "where Condition X Y",
    "where_index": "nonzero Condition",
    "write_to_array": "array_write_ Out X I",
    "yolo_box": "yolo_box X ImgSize > Boxes Scores",
}


def respell(
    step: Step, read: Callable[[str], Var]
) -> tuple[str, list[Any], dict[str, Any], list[Any]]:
    """The step's new name, its operands and attributes, and the names of its outputs."""
    default = " ".join([step.type, *(slot for slot in "XY" if slot in step.inputs)])
    signature, _, renamed = _ENTRIES.get(step.type, default).partition(";")
    call, _, returned = signature.partition(">")
    name, *operands = call.split()
    attributes = _attributes(step)
    for new, old in (pair.split("=") for pair in renamed.split()):
        if old in attributes:
            attributes[new] = attributes[old]
    outputs: list[Any] = []
    for slot in returned.split() or ["Out"]:
        names = step.outputs.get(slot.rstrip("*"), [])
        outputs.append(names if slot.endswith("*") else next(iter(names), ""))
    if step.type not in _ENTRIES:  # Even an operator without a rule must define what it writes.
        outputs += [n for names in step.outputs.values() for n in names if n != outputs[0]]
    found = [_operand(step, text, read) for text in operands]
    if name in ("set_value", "strided_slice"):
        found[-2] = _ends(*found[-2:])
    return f"1.{name}", found, attributes, outputs


def _ends(ends: Any, steps: Any) -> Any:
    """With a negative step, an end of -1 used to lie before the first element."""
    if not (isinstance(ends, list) and isinstance(steps, list)):
        return ends
    return [
        -(2**31) if end == -1 and isinstance(step, int) and step < 0 else end
        for end, step in zip(ends, steps, strict=True)
    ]


def _operand(step: Step, sources: str, read: Callable[[str], Var]) -> Any:
    slots = step.outputs | step.inputs if step.type == "write_to_array" else step.inputs
    for source in sources.split("|"):
        if names := slots.get(source.rstrip("*")):
            found = [read(name) for name in names]
            return found if source.endswith("*") or len(found) > 1 else found[0]
        if source.startswith("@") and source[1:] in step.attributes:
            value = step.attributes[source[1:]]
            return float(value) if source in ("@rtol", "@atol") else value
    return None


def _attributes(step: Step) -> dict[str, Any]:
    attributes = dict(step.attributes)
    for key, value in step.attributes.items():
        if key in ("dtype", "out_dtype"):
            attributes[key] = None if value == -1 else DTYPES[value]
        elif key.endswith("_values") and value:  # There is one such list for each dtype.
            attributes["values"] = value
    return attributes
