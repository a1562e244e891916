"""Export to ONNX, so that a model also runs in other languages and runtimes."""

from paddle.onnx._export import export as export
