"""Random changes of colour."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import ClassVar

from paddle._errors import invalid_argument, invalid_type
from paddle.vision.transforms import functional as F
from paddle.vision.transforms._pictures import Img
from paddle.vision.transforms.transforms._checks import Interval
from paddle.vision.transforms.transforms.base import BaseTransform

__all__ = [
    "BrightnessTransform",
    "ColorJitter",
    "ContrastTransform",
    "HueTransform",
    "SaturationTransform",
]


class _Jitter(BaseTransform):
    """Calls `_adjust` with a random factor. `value` is its range, or None if that is `_neutral`."""

    _neutral: ClassVar[float] = 1
    _limits: ClassVar[tuple[float, float]] = (0, math.inf)

    @staticmethod
    def _adjust(img: Img, factor: float, /) -> Img:
        raise NotImplementedError

    def __init__(self, value: Interval, keys: Sequence[str] | None = None) -> None:
        super().__init__(keys)
        name, (least, most) = type(self).__name__, self._limits
        if not isinstance(value, Sequence):
            low, high = max(self._neutral - value, least), self._neutral + value
        elif len(value) == 2:
            low, high = value
        else:
            raise invalid_type(f"{name} takes a number or (low, high), but got {value!r}.")
        if not least <= low <= high <= most:
            raise invalid_argument(f"{name}: {value!r} is no range within [{least}, {most}].")
        self.value = None if low == high == self._neutral else [low, high]

    def _apply_image(self, img: Img) -> Img:
        return img if self.value is None else self._adjust(img, random.uniform(*self.value))


class BrightnessTransform(_Jitter):
    """Calls `adjust_brightness` with a random factor.

    Args:
        value: The (low, high) of the factor, or how far it may stray from 1.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.BrightnessTransform((2, 2))(np.uint8([[50]])).tolist()
        [[100]]
    """

    _adjust = staticmethod(F.adjust_brightness)


class ContrastTransform(_Jitter):
    """Calls `adjust_contrast` with a random factor.

    Args:
        value, keys: As in `BrightnessTransform`.

    Examples:
        >>> paddle.vision.transforms.ContrastTransform(0.25).value
        [0.75, 1.25]
    """

    _adjust = staticmethod(F.adjust_contrast)


class SaturationTransform(_Jitter):
    """Calls `adjust_saturation` with a random factor.

    Args:
        value, keys: As in `BrightnessTransform`.

    Examples:
        >>> paddle.vision.transforms.SaturationTransform(2).value
        [0, 3]
    """

    _adjust = staticmethod(F.adjust_saturation)


class HueTransform(_Jitter):
    """Calls `adjust_hue` with a random factor.

    Args:
        value: The (low, high) of the factor, or how far it may stray from 0; at most 0.5.
        keys: As in `BaseTransform`.

    Examples:
        >>> paddle.vision.transforms.HueTransform(0.25).value
        [-0.25, 0.25]
    """

    _adjust = staticmethod(F.adjust_hue)
    _neutral = 0
    _limits = (-0.5, 0.5)


class ColorJitter(BaseTransform):
    """Changes brightness, contrast, saturation and hue by random amounts, in a random order.

    Args:
        brightness, contrast, saturation: As the `value` of `BrightnessTransform`.
        hue: As the `value` of `HueTransform`.
        keys: As in `BaseTransform`.

    Examples:
        >>> jitter = paddle.vision.transforms.ColorJitter(0.4, 0.4, 0.4, 0.1)
        >>> list(jitter(paddle.rand([3, 4, 5])).shape)
        [3, 4, 5]
    """

    def __init__(
        self,
        brightness: Interval | None = 0,
        contrast: Interval | None = 0,
        saturation: Interval | None = 0,
        hue: Interval | None = 0,
        keys: Sequence[str] | None = None,
    ) -> None:
        super().__init__(keys)
        self.brightness = brightness
        self.contrast = contrast
        self.saturation = saturation
        self.hue = hue
        self._steps()  # A bad range is refused now, not in the middle of training.

    def _steps(self) -> list[_Jitter]:
        kinds = BrightnessTransform, ContrastTransform, SaturationTransform, HueTransform
        values = self.brightness, self.contrast, self.saturation, self.hue
        return [kind(value) for kind, value in zip(kinds, values, strict=True) if value is not None]

    def _apply_image(self, img: Img) -> Img:
        steps = self._steps()
        random.shuffle(steps)
        for step in steps:
            img = step._apply_image(img)
        return img
