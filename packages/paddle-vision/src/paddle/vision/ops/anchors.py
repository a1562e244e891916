"""Prior boxes, and boxes written as differences from them (Liu et al., 2016)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import paddle
from paddle import Tensor
from paddle._arguments import check_rank, one_of
from paddle._errors import invalid_argument, invalid_type, require
from paddle._op import op
from paddle.vision.ops._boxes import centres_and_sizes, check_shape, corners

__all__ = ["box_coder", "prior_box"]

Numbers = float | Sequence[float]


def _positive(values: Numbers, name: str) -> list[float]:
    numbers = [*map(float, values if isinstance(values, Iterable) else [values])]
    if not all(number > 0 for number in numbers):
        raise invalid_argument(f"{name} must be positive, but is {values!r}.")
    return numbers


def _prior_sizes(
    smalls: list[float], larges: list[float], ratios: list[float], flip: bool, squares_first: bool
) -> Iterator[tuple[float, float]]:
    distinct = [1.0]
    for ratio in ratios:
        if all(abs(ratio - seen) >= 1e-6 for seen in distinct):
            distinct += [ratio, 1 / ratio] if flip else [ratio]
    for number, small in enumerate(smalls):
        sizes = [(small * math.sqrt(ratio), small / math.sqrt(ratio)) for ratio in distinct]
        if larges:
            side = math.sqrt(small * larges[number])
            sizes.insert(1 if squares_first else len(sizes), (side, side))
        yield from sizes


@op
def prior_box(
    input: Tensor,
    image: Tensor,
    min_sizes: Numbers,
    max_sizes: Numbers | None = None,
    aspect_ratios: Numbers = (1.0,),
    variance: Sequence[float] = (0.1, 0.1, 0.2, 0.2),
    flip: bool = False,
    clip: bool = False,
    steps: Sequence[float] = (0.0, 0.0),
    offset: float = 0.5,
    min_max_aspect_ratios_order: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Boxes of several sizes and proportions around each position of a feature map.

    Args:
        input, image: The feature map and the images, [N, C, H, W]. Only their shapes matter.
        min_sizes: The sides of square boxes, in the image's pixels.
        max_sizes: For each, one more square whose side is the geometric mean of the two.
        aspect_ratios: Widths over heights, for further boxes of each small square's area.
        variance: Four numbers, to be repeated for every box.
        flip: Whether to add the reciprocal of each ratio.
        clip: Whether to clip the boxes to the image.
        steps: The (x, y) distance between positions; by default they span the image.
        offset: Where in its step each position lies.
        min_max_aspect_ratios_order: Whether the large square comes second, rather than last.

    Returns:
        The boxes, as shares of the image's size, and their variances: both [H, W, priors, 4].

    Examples:
        >>> features, image = paddle.ones([1, 1, 1, 2]), paddle.ones([1, 3, 8, 16])
        >>> paddle.vision.ops.prior_box(features, image, [4.0])[0].tolist()
        [[[[0.125, 0.25, 0.375, 0.75]], [[0.625, 0.25, 0.875, 0.75]]]]
    """
    check_rank(input, "input", 4)
    check_rank(image, "image", 4)
    smalls = _positive(min_sizes, "min_sizes")
    larges = _positive(max_sizes, "max_sizes") if max_sizes else []
    if not smalls or len(larges) not in (0, len(smalls)):
        raise invalid_argument(
            f"min_sizes {smalls} must be one or more, as many as max_sizes {larges}."
        )
    if not isinstance(steps, Sequence) or len(steps) != 2:
        raise invalid_argument(f"steps must be (x, y), but is {steps!r}.")
    if len(variance) != 4:
        raise invalid_argument(f"variance must hold 4 numbers, but is {variance!r}.")
    (rows, columns), (height, width) = input.shape[2:], image.shape[2:]
    if not all(steps):
        steps = width / max(columns, 1), height / max(rows, 1)
    ratios = _positive(aspect_ratios, "aspect_ratios")
    sizes = list(_prior_sizes(smalls, larges, ratios, flip, min_max_aspect_ratios_order))
    ys, xs = paddle.meshgrid(
        *(paddle.arange(count, dtype="float64", device=input.place) for count in (rows, columns))
    )
    centres = paddle.stack([(xs + offset) * steps[0], (ys + offset) * steps[1]], axis=-1)
    boxes = corners(centres.unsqueeze(2), paddle.to_tensor(sizes, "float64", place=input.place))
    boxes = (boxes / paddle.to_tensor([width, height] * 2, "float64", place=input.place)).astype(
        input.dtype
    )
    variances = paddle.zeros_like(boxes) + paddle.to_tensor(
        variance, boxes.dtype, place=input.place
    )
    return boxes.clip(0, 1) if clip else boxes, variances


@op
def box_coder(
    prior_box: Tensor,
    prior_box_var: Tensor | Sequence[float] | None,
    target_box: Tensor,
    code_type: str = "encode_center_size",
    box_normalized: bool = True,
    axis: int = 0,
    name: str | None = None,
) -> Tensor:
    """Convert between boxes and codes: shifts of the centre and logarithms of the size.

    Args:
        prior_box: [P, 4].
        prior_box_var: The unit of the codes: four numbers, [P, 4], or None for ones.
        target_box: [T, 4] boxes to encode against every prior, or codes to decode.
        code_type: "encode_center_size" or "decode_center_size".
        box_normalized: False if coordinates are whole pixels, the last of which is in the box.
        axis: 0 if the codes to decode are [T, P, 4], and 1 if they are [P, T, 4].

    Returns:
        [T, P, 4] codes, or boxes in the shape of the codes. They have no gradient.

    Examples:
        >>> prior, box = paddle.to_tensor([[0.0, 0, 2, 2]]), paddle.to_tensor([[1.0, 0, 3, 2]])
        >>> paddle.vision.ops.box_coder(prior, None, box).tolist()
        [[[0.5, 0.0, 0.0, 0.0]]]
    """
    one_of(code_type, ("encode_center_size", "decode_center_size"), "code_type")
    check_shape(prior_box, "prior_box", "P", 4)
    prior_box, target_box = prior_box.detach(), target_box.detach()
    count, inclusive = prior_box.shape[0], not box_normalized
    if isinstance(prior_box_var, Tensor):
        check_shape(unit := prior_box_var.detach(), "prior_box_var", count, 4)
    elif isinstance(prior_box_var, list | tuple | None):
        numbers = [1.0] * 4 if prior_box_var is None else prior_box_var
        require(len(numbers) == 4, f"prior_box_var must hold 4 numbers, but is {numbers}.")
        unit = paddle.to_tensor([numbers], prior_box.dtype, place=prior_box.place)
    else:
        raise invalid_type(f"prior_box_var must be a Tensor or a list, but is {prior_box_var!r}.")

    if code_type == "encode_center_size":
        check_shape(target_box, "target_box", "T", 4)
        centres, sizes = centres_and_sizes(prior_box, inclusive)
        starts, ends = target_box.unsqueeze(1).split(2, axis=-1)
        shifts = ((starts + ends) / 2 - centres) / sizes
        scales = ((ends - starts + int(inclusive)) / sizes).abs().log()
        return paddle.concat([shifts, scales], axis=-1) / unit
    layout: tuple[int | str, ...] = (
        ("T", count) if one_of(axis, (0, 1), "axis") == 0 else (count, "T")
    )
    check_shape(target_box, "target_box", *layout, 4)
    centres, sizes = centres_and_sizes(prior_box.unsqueeze(axis), inclusive)
    shifts, scales = (target_box * unit.unsqueeze(axis)).split(2, axis=-1)
    return corners(centres + shifts * sizes, scales.exp() * sizes, inclusive)
