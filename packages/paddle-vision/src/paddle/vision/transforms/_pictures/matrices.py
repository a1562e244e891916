"""Maps of the plane, as 3x3 matrices. The y axis points down, and angles are in degrees."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from paddle._errors import invalid_argument

Matrix = npt.NDArray[np.float64]
Points = Sequence[Sequence[float]]


def shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def linear(a: float, b: float, c: float, d: float) -> Matrix:
    return np.array([[a, b, 0], [c, d, 0], [0, 0, 1]], np.float64)


def rotation(angle: float) -> Matrix:
    """Turns clockwise. Rounding makes quarter turns exact."""
    cos, sin = (round(f(math.radians(angle)), 15) for f in (math.cos, math.sin))
    return linear(cos, -sin, sin, cos)


def about(x: float, y: float, matrix: Matrix) -> Matrix:
    """`matrix`, with its origin moved to (x, y)."""
    return np.asarray(shift(x, y) @ matrix @ shift(-x, -y))


def bounding_size(matrix: Matrix, height: int, width: int) -> tuple[int, int]:
    """The height and width, in whole pixels, that an image covers after an affine map."""
    xs, ys, _ = matrix @ [[0, width, width, 0], [0, 0, height, height], [1, 1, 1, 1]]
    return math.ceil(max(ys)) - math.floor(min(ys)), math.ceil(max(xs)) - math.floor(min(xs))


def homography(sources: Points, targets: Points) -> Matrix:
    """The map that takes four points to four others."""
    if np.shape(sources) != (4, 2) or np.shape(targets) != (4, 2):
        raise invalid_argument(f"expected twice four (x, y) points, not {targets} and {sources}.")
    equations = []
    for (x, y), (u, v) in zip(sources, targets, strict=True):
        equations += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
    # Least squares, because random corners of a small image may fall on one line.
    solution = np.linalg.lstsq(np.array(equations, np.float64), np.ravel(targets), rcond=None)[0]
    return np.append(solution, 1.0).reshape(3, 3)
