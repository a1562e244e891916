"""A line search that meets the strong Wolfe conditions (Nocedal and Wright, section 3.5)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from paddle._tensor import Tensor

_SUFFICIENT_DECREASE = 1e-4
_CURVATURE = 0.9


class Point(NamedTuple):
    """The objective at one distance along the line."""

    step: float
    loss: float
    slope: float
    gradient: Tensor


def _cubic_minimum(a: Point, b: Point, low: float, high: float) -> float:
    """Where, within the bounds, the cubic through two points and their slopes is least."""
    try:
        d1 = a.slope + b.slope - 3 * (a.loss - b.loss) / (a.step - b.step)
        d2 = math.copysign(math.sqrt(d1 * d1 - a.slope * b.slope), b.step - a.step)
        step = b.step - (b.step - a.step) * (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2)
    except (ValueError, ZeroDivisionError):
        step = math.nan
    return (low + high) / 2 if math.isnan(step) else min(max(step, low), high)


def strong_wolfe(
    evaluate: Callable[[float], Point],
    start: Point,
    step: float,
    resolution: float,
    max_trials: int = 25,
) -> Point:
    """Find a point with a sufficiently lower loss and flatter slope than `start`.

    Args:
        evaluate: The objective at a distance.
        start: The objective at distance zero.
        step: The first distance to try.
        resolution: The width of interval at which to stop refining.
    """

    def too_high(point: Point) -> bool:
        return not point.loss <= start.loss + _SUFFICIENT_DECREASE * point.step * start.slope

    def flat(point: Point) -> bool:
        return abs(point.slope) <= -_CURVATURE * start.slope

    # Walk outwards until an interval must hold such a point.
    previous, point, trials = start, evaluate(step), 0
    while not (too_high(point) or (trials > 1 and point.loss >= previous.loss)):
        if flat(point) or trials == max_trials:
            return point
        if point.slope >= 0:
            break
        least = point.step + 0.01 * (point.step - previous.step)
        previous, point = point, evaluate(_cubic_minimum(previous, point, least, 10 * point.step))
        trials += 1

    # Narrow it, keeping the lower loss at the end called `best`.
    best, other = (point, previous) if point.loss < previous.loss else (previous, point)
    hugged_an_end = False
    for _ in range(trials, max_trials):
        low, high = sorted((best.step, other.step))
        if high - low < resolution:
            break
        step, margin = _cubic_minimum(best, other, low, high), 0.1 * (high - low)
        near_an_end = min(high - step, step - low) < margin
        if near_an_end and (hugged_an_end or not low < step < high):
            step, near_an_end = min(max(step, low + margin), high - margin), False
        hugged_an_end = near_an_end
        point = evaluate(step)
        if too_high(point) or point.loss >= best.loss:
            other = point
        elif flat(point):
            return point
        else:
            if point.slope * (other.step - best.step) >= 0:
                other = best
            best = point
    return best
