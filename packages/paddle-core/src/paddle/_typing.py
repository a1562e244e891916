"""Argument types shared by the public signatures. Import them under `TYPE_CHECKING`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from paddle._tensor import Tensor
from paddle.framework.dtype import dtype
from paddle.framework.place import Place

Array: TypeAlias = npt.NDArray[Any]
Number: TypeAlias = bool | int | float | complex
Operand: TypeAlias = Tensor | Number | Array | np.generic
IntLike: TypeAlias = int | Tensor
FloatLike: TypeAlias = float | Tensor
ShapeLike: TypeAlias = Sequence[int | Tensor] | Tensor | int
Axes: TypeAlias = Sequence[int | Tensor] | Tensor | int
DTypeLike: TypeAlias = dtype | str | np.dtype[Any] | type[Any]
PlaceLike: TypeAlias = Place | str
