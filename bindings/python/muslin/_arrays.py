"""Checks the arrays that a caller gives, and names the one that is wrong."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Float = TypeVar("Float", np.float32, np.float64)
#: The length along each axis. None stands for any length.
Shape = tuple[int | None, ...]


def floats(name: str, values: ArrayLike, shape: Shape, dtype: type[Float]) -> NDArray[Float]:
    """The values as an array of this shape. Each must be finite in single precision, as the engine needs."""
    array = _shaped(name, values, shape, "iuf", "numbers")
    _require(name, array, np.abs(array) <= np.finfo(np.float32).max, "finite and under 3.4e38")
    return array.astype(dtype)


def indices(name: str, values: ArrayLike, shape: Shape, limit: int = 2**32) -> NDArray[Any]:
    """The values as an array of this shape. Each must be a whole number from 0 up to the limit."""
    array = _shaped(name, values, shape, "iu", "integers")
    _require(name, array, (array >= 0) & (array.astype(np.float64) < limit), f"from 0 to {limit - 1}")
    return array.astype(np.uint32 if limit <= 2**32 else np.uint64)


def vector(name: str, values: ArrayLike, length: int = 3) -> list[float]:
    return [float(each) for each in floats(name, values, (length,), np.float64)]


def _shaped(name: str, values: ArrayLike, shape: Shape, kinds: str, wording: str) -> NDArray[Any]:
    wanted = str(tuple("n" if length is None else length for length in shape)).replace("'", "")
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name}: it must have the shape {wanted}, and its rows differ in length") from None
    if array.shape == (0,) and shape[0] in (None, 0):
        return np.zeros([length or 0 for length in shape], np.int64)
    if array.ndim != len(shape) or any(need not in (None, has) for need, has in zip(shape, array.shape, strict=True)):
        raise InputError(f"{name}: it must have the shape {wanted}, not {array.shape}")
    if array.dtype.kind not in kinds:
        raise InputError(f"{name}: it must hold {wording}, not {array.dtype}")
    return array


def _require(name: str, array: NDArray[Any], is_right: NDArray[np.bool_], rule: str) -> None:
    if not is_right.all():
        place = tuple(np.argwhere(~is_right)[0])
        raise InputError(f"{name}[{', '.join(map(str, place))}]: it must be {rule}, not {array[place]}")
