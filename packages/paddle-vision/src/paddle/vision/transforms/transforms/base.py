"""The base class of transforms, and their composition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from paddle._backports import add_note
from paddle._errors import invalid_argument

__all__ = ["BaseTransform", "Compose"]


class Compose:
    """Applies transforms one after another.

    Args:
        transforms: Any callables, each of which takes the result of the one before.

    Examples:
        >>> from paddle.vision.transforms import Compose, Resize, ToTensor
        >>> list(Compose([Resize(2), ToTensor()])(np.zeros((4, 6, 3), "uint8")).shape)
        [3, 2, 3]
    """

    def __init__(self, transforms: Sequence[Callable[[Any], Any]]) -> None:
        self.transforms = transforms

    def __call__(self, data: Any) -> Any:
        for position, transform in enumerate(self.transforms):
            try:
                data = transform(data)
            except Exception as error:
                add_note(error, f"Raised by transforms[{position}] of a Compose: {transform!r}")
                raise
        return data

    def __repr__(self) -> str:
        lines = "".join(f"\n    {transform}" for transform in self.transforms)
        return f"{type(self).__name__}({lines}\n)"


class BaseTransform:
    """A transform of an image, or of a tuple that holds an image and what belongs to it.

    A subclass defines `_apply_image`, and an `_apply_KEY` for each further kind of item that it
    can change. What `_get_params` returns for a call is `self.params` during that call, so that
    all items can share one random draw.

    Args:
        keys: The kinds of the first items of the tuple, such as "image", "boxes", "mask" or
            "coords". By default there is one image. Any further items are passed on unchanged.

    Examples:
        >>> class Invert(paddle.vision.transforms.BaseTransform):
        ...     def _apply_image(self, image):
        ...         return 255 - image
        >>> Invert()((np.uint8([[5]]), "label"))
        (array([[250]], dtype=uint8), 'label')
    """

    def __init__(self, keys: Sequence[str] | None = None) -> None:
        self.keys = ("image",) if keys is None else keys
        if not isinstance(self.keys, Sequence) or isinstance(self.keys, str):
            raise invalid_argument(f"keys must be a sequence of strings, but is {keys!r}.")
        for key in self.keys:
            if not hasattr(self, f"_apply_{key}"):
                raise NotImplementedError(f"{type(self).__name__} has no _apply_{key}.")
        self.params: Any = None

    def __call__(self, inputs: Any) -> Any:
        items = inputs if isinstance(inputs, tuple) else (inputs,)
        self.params = self._get_params(items)
        pairs = zip(self.keys, items, strict=False)
        results = [getattr(self, f"_apply_{key}")(item) for key, item in pairs]
        results += items[len(results) :]
        return results[0] if len(results) == 1 else tuple(results)

    def __repr__(self) -> str:
        settings = {k: v for k, v in vars(self).items() if k not in ("keys", "params")}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in settings.items())})"

    def _get_params(self, inputs: tuple[Any, ...]) -> Any:
        return None

    def _refuse(self, data: Any, /) -> Any:
        raise NotImplementedError(
            f"{type(self).__name__} lacks an _apply_ method for one of its keys {self.keys}."
        )

    def _apply_image(self, image: Any, /) -> Any:
        return self._refuse(image)

    _apply_boxes = _apply_coords = _apply_mask = _refuse
