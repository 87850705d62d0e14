"""From whatever users have to the rows that the native half views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._options import Progress
from ._results import Floats

FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
CHUNK = 1 << 20
"""Rows between which Ctrl-C is seen, and the most that are ever copied at once."""
_CPU = 1


def array(name: str, value: Any) -> NDArray[Any]:
    """An array of real numbers, which may be masked. It shares the memory of a tensor."""
    if not isinstance(value, np.ndarray):
        is_tensor = hasattr(value, "__dlpack__")
        if is_tensor and value.__dlpack_device__()[0] != _CPU:
            raise ValueError(f"{name} is not in the CPU's memory; copy it there first")
        try:
            value = np.from_dlpack(value) if is_tensor else np.asarray(value)
        except (BufferError, RuntimeError, TypeError, ValueError) as why:
            raise ValueError(f"{name} is no array: {why}") from None
    if value.dtype.kind not in "fiu":
        raise ValueError(f"{name} holds {value.dtype}; it must hold real numbers")
    return value if np.ma.isMaskedArray(value) else np.asarray(value)


def floats(name: str, value: Any, width: int | None = None) -> Floats:
    """As `array`, with NaN for what is masked, and a last axis of `width`."""
    found = array(name, value)
    if width is not None and found.shape[-1:] != (width,):
        if found.shape != (0,):
            raise ValueError(f"{name} has shape {found.shape}; it must have (..., {width})")
        found = found.reshape(0, width)
    return np.ma.filled(found.astype(float_of(found)), np.nan) if np.ma.isMaskedArray(found) else found


def float_of(*arrays: NDArray[Any]) -> np.dtype[Any]:
    """float32 if they all are that or less, and else float64."""
    return FLOATS[any(one.dtype.kind != "f" or one.itemsize > 4 for one in arrays)]


def writable(name: str, value: Any, shape: tuple[int, ...] | None = None) -> Floats:
    """An array of the user's that a call will write. Without a shape, it is of vectors."""
    if not isinstance(value, np.ndarray) and not hasattr(value, "__dlpack__"):
        raise ValueError(f"{name} is a {type(value).__name__}; it is written in place, so it must be an array")
    found = array(name, value)
    if found.dtype.kind != "f" or found.itemsize < 4:
        raise ValueError(f"{name} holds {found.dtype}; it is written in place, so it must hold float32 or float64")
    if not found.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if found.shape != shape if shape is not None else found.shape[-1:] != (3,):
        raise ValueError(f"{name} has shape {found.shape}; it must have {'(..., 3)' if shape is None else shape}")
    return found


def together(**arrays: Floats) -> Sequence[Floats]:
    """Broadcast against each other."""
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = " and ".join(f"{name} {one.shape}" for name, one in arrays.items())
        raise ValueError(f"the shapes of {shapes} do not broadcast") from None


def packed(values: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """In C's order. A number that is too large becomes infinite, which the native half refuses or answers."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(values, dtype)


def indices(name: str, value: Any) -> NDArray[np.uint32]:
    """Packed."""
    found = array(name, value)
    if found.size and (found.dtype.kind == "f" or found.min() < 0 or found.max() >= 2**32):
        raise ValueError(f"{name} must hold whole numbers, counted from 0")
    return packed(found, np.uint32)


def in_rows(
    call: Callable[..., object],
    shape: tuple[int, ...],
    reads: Sequence[Floats],
    writes: Sequence[NDArray[Any]],
    dtype: np.dtype[Any] | None = None,
    progress: Progress | None = None,
    chunk: int = CHUNK,
) -> None:
    """Calls with rows of each array, whose leading axes are `shape`, a chunk at a time.

    What cannot be viewed is copied in and out. `dtype` is that which vectors of the user's must have.
    """
    count = int(np.prod(shape, dtype=np.int64)) if len(shape) != 1 else shape[0]
    if count == 0:
        return
    reads = [one.copy() if any(np.may_share_memory(one, other) for other in writes) else one for one in reads]
    tables = [one.reshape(count, -1) for one in (*reads, *writes)]
    written = tables[len(reads) :]
    is_shared = [any(np.may_share_memory(one, other) for other in written[:k]) for k, one in enumerate(written)]
    for first in range(0, count, chunk):
        rows = [table[first : first + chunk] for table in tables]
        read = [_viewable(own, dtype) for own in rows[: len(reads)]]
        room = [_room(own, dtype, shared) for own, shared in zip(rows[len(reads) :], is_shared, strict=True)]
        call(*read, *room)
        for own, filled in zip(rows[len(reads) :], room, strict=True):
            if filled is not own:
                np.copyto(np.ma.getdata(own), filled, where=~np.ma.getmaskarray(own).any(axis=1, keepdims=True))
        if progress:
            progress(min(first + chunk, count), count)
    for one, table in zip(writes, written, strict=True):
        if not np.may_share_memory(one, table):
            np.ma.getdata(one)[...] = np.ma.getdata(table).reshape(one.shape)


def _viewable(rows: Floats, dtype: np.dtype[Any] | None) -> Floats:
    wanted = float_of(rows) if dtype is None else dtype
    return rows if rows.dtype == wanted and min(rows.strides) >= rows.itemsize else packed(rows, wanted)


def _room(rows: NDArray[Any], dtype: np.dtype[Any] | None, is_shared: bool) -> NDArray[Any]:
    if rows.dtype.kind != "f":
        return rows
    wanted = dtype if dtype is not None and rows.shape[1] == 3 else float_of(rows)
    is_packed = rows.shape[1] == 1 or rows.strides[1] == rows.itemsize
    is_viewable = rows.dtype == wanted and is_packed and rows.strides[0] >= rows.shape[1] * rows.itemsize
    if is_viewable and not is_shared and not np.ma.isMaskedArray(rows):
        return rows
    return np.array(np.ma.filled(rows, np.nan), wanted, order="C")


def upright(name: str, vertices: Any, is_z_up: bool) -> tuple[NDArray[np.float32], list[float]]:
    """Vertices in the local frame, where Y is up, and the place of that on the map."""
    found = floats(name, vertices, 3).astype(np.float64)
    if found.ndim != 2:
        raise ValueError(f"{name} has shape {found.shape}; it must have (n, 3)")
    level, origin = found[:, [0, 1 if is_z_up else 2]], np.zeros(2)
    if len(found) and np.isfinite(level).all():
        # float32 cannot hold a place on the map, so what is far out for its size is counted from its middle.
        middle, width = np.median(level, axis=0), np.ptp(np.percentile(level, [5, 95], axis=0), axis=0).max()
        step = 2.0 ** np.floor(np.log2(width)) if 0 < width < 1 else 1.0
        origin = np.where(np.abs(middle) > 4 * width, np.round(middle / step) * step, 0.0)
    x, second = (level - origin).T
    local = [x, found[:, 2], 0.0 - second] if is_z_up else [x, found[:, 1], second]
    return packed(np.stack(local, axis=1), np.float32), origin.tolist()
