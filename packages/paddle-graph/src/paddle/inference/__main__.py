"""`python -m paddle.inference`: inspect, time or convert a saved model."""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from collections import Counter
from collections.abc import Sequence

import paddle
from paddle._graph.formats import write_model
from paddle._graph.ir import DYNAMIC, Value
from paddle._graph.passes.analysis import all_calls
from paddle.inference import Config, Predictor
from paddle.inference.engine import portable_graph
from paddle.inference.precision import convert_graph
from paddle.jit._saving import with_types
from paddle.onnx._export import write_onnx

_REPORTED = OSError, ValueError, TypeError, IndexError, RuntimeError, MemoryError, ImportError


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, but got {text!r}")
    return int(text)


def _named_shape(text: str) -> tuple[str, list[int]]:
    name, equals, sizes = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=SIZE,SIZE,..., but got {text!r}")
    return name, [_positive(size) for size in sizes.split(",") if size]


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("model", help="a program file, its path without the suffix, or a directory")
    shared.add_argument("--params", help="the parameter file, if it is not beside the program")
    shared.add_argument("--no-optimize", action="store_true", help="apply no pass to the graph")
    parser = argparse.ArgumentParser(
        prog="python -m paddle.inference", description="Inspect, time or convert a saved model."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("inspect", parents=[shared], help="list inputs, outputs and operators")
    timing = commands.add_parser("benchmark", parents=[shared], help="time runs on made-up inputs")
    timing.add_argument(
        "--shape",
        action="append",
        default=[],
        type=_named_shape,
        metavar="NAME=SIZES",
        help="the shape of an input, such as x=1,3,224,224; a dynamic size is otherwise 1",
    )
    timing.add_argument("--runs", type=_positive, default=20, help="timed runs, after one untimed")
    timing.add_argument("--threads", type=_positive, help="CPU threads; by default, all")
    timing.add_argument("--profile", action="store_true", help="also time each operator")
    writing = commands.add_parser("convert", parents=[shared], help="write it in another form")
    writing.add_argument("output", help="the path of the result, without a suffix")
    writing.add_argument(
        "--to",
        choices=["json", "onnx", "float16", "bfloat16"],
        default="json",
        help="Paddle 3's format, ONNX, or Paddle 3's format with weights in half precision",
    )
    return parser


def _config(options: argparse.Namespace) -> Config:
    candidates = (options.model + suffix for suffix in ("", ".json", ".pdmodel"))
    model = next(filter(os.path.exists, candidates), None)
    if model is None:
        raise ValueError(f"there is no model at {options.model}")
    if os.path.basename(model) == "__model__" and not options.params:
        model = os.path.dirname(model) or os.curdir
    config = Config(model, options.params)
    config.switch_ir_optim(not options.no_optimize)
    return config


def _describe(value: Value) -> str:
    dtype = value.dtype.label if value.dtype else "unknown"
    return f"  {value.name}: {dtype} {list(value.shape or ())}"


def _inspect(config: Config) -> None:
    graph = Predictor(config)._engine.graph
    print("Inputs", *map(_describe, graph.body.parameters), sep="\n")
    print("Outputs", *map(_describe, graph.body.results), sep="\n")
    size = sum(x._numel * x.dtype.itemsize for x in graph.captures.values())
    print(f"Weights and constants\n  {len(graph.captures)} tensors, {size:,} bytes")
    calls = Counter(call.function.__name__ for call in all_calls(graph.body))
    print("Operators", *(f"  {name}: {count}" for name, count in calls.most_common()), sep="\n")


def _made_up(value: Value, shape: list[int] | None) -> paddle.Tensor:
    """Noise for floats, and otherwise zeros, which are valid as indices."""
    if shape is None:
        shape = [1 if size == DYNAMIC else size for size in value.shape or ()]
    zeros = paddle.zeros(shape, value.dtype)
    return paddle.rand_like(zeros) if zeros.is_floating_point() else zeros


def _benchmark(config: Config, options: argparse.Namespace) -> None:
    config.set_cpu_math_library_num_threads(options.threads or 0)
    predictor, shapes = Predictor(config), dict(options.shape)
    for name in shapes:
        predictor.get_input_handle(name)
    for name, value in predictor._engine.inputs.items():
        x = _made_up(value, shapes.get(name))
        predictor.get_input_handle(name).share_external_data(x)
        print(f"{name}: {x.dtype.label} {list(x.shape)}")
    predictor.run()
    observer = predictor._observed() if options.profile else None
    times = []
    for _ in range(options.runs):
        start = time.perf_counter()
        predictor.run()
        times.append((time.perf_counter() - start) * 1e3)
    print(f"runs: {options.runs}, threads: {config.cpu_math_library_num_threads()}")
    print(f"median {statistics.median(times):.3f} ms, from {min(times):.3f} to {max(times):.3f}")
    if observer is not None:
        print(observer.report())


def _convert(config: Config, prefix: str, form: str) -> None:
    graph = with_types(portable_graph(config, keeps_float32=form in ("json", "onnx")))
    if form == "onnx":
        write_onnx(graph, prefix)
        return
    if form != "json":
        convert_graph(graph, getattr(paddle, form))
    write_model(graph, prefix)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        if options.command == "inspect":
            _inspect(_config(options))
        elif options.command == "convert":
            _convert(_config(options), options.output, options.to)
        else:
            _benchmark(_config(options), options)
    except _REPORTED as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
