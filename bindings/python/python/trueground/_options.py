"""Checks keyword options, so that an error names the one that is wrong."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, get_args

import numpy as np

from . import _native

Up: TypeAlias = Literal["y", "z"]
Backend: TypeAlias = Literal["cpu", "gpu", "auto"]
Verify: TypeAlias = Literal["off", "sample", "full"]
Pair: TypeAlias = float | tuple[float, float]
Area: TypeAlias = tuple[tuple[float, float], tuple[float, float]]
Progress: TypeAlias = Callable[[int, int], object]


class ComputeOptions(TypedDict, total=False):
    """Where to compute, and how much to check."""

    backend: Backend
    verify: Verify
    threads: bool


class Compute(NamedTuple):
    """The same, checked."""

    backend: str
    verify: str
    threads: bool


def compute(options: ComputeOptions) -> Compute:
    """With the defaults filled in."""
    for keyword in options.keys() - Compute._fields:
        raise TypeError(f"there is no keyword {keyword!r}")
    backend = choice("backend", options.get("backend", "cpu"), Backend)
    return Compute(backend, choice("verify", options.get("verify", "off"), Verify), bool(options.get("threads", True)))


def choice(keyword: str, value: object, literal: Any) -> str:
    """One of a `Literal`'s strings, in any case."""
    if not isinstance(value, str) or value.lower() not in get_args(literal):
        raise ValueError(f"{keyword} is {value!r}; it must be one of {', '.join(map(repr, get_args(literal)))}")
    return value.lower()


def whole(keyword: str, value: Any, least: int = 0) -> int:
    """An integer that fits 32 bits."""
    if not isinstance(value, int | np.integer) or not least <= value < 2**32:
        raise ValueError(f"{keyword} is {value!r}; it must be a whole number from {least} to {2**32 - 1}")
    return operator.index(value)


def numbers(keyword: str, value: Any, *shape: int, one_for_all: bool = False) -> Any:
    """Finite floats, in lists of this shape."""
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError) as why:
        raise ValueError(f"{keyword} is {value!r}: {why}") from None
    if not np.isfinite(array).all() or (array.shape != shape and not (one_for_all and array.ndim == 0)):
        raise ValueError(f"{keyword} is {value!r}; it must be finite, and of shape {shape}")
    return np.broadcast_to(array, shape).tolist()


def pair(keyword: str, value: Pair | None, *, one_for_all: bool = True) -> Any:
    """Two floats, or `None`."""
    return None if value is None else numbers(keyword, value, 2, one_for_all=one_for_all)


def smoothing(keyword: str, levels: int | str, tolerance: float | None, least: int = 0) -> tuple[int | None, Any]:
    """Levels of subdivision, or `None` for the limit surface, and then that one's tolerance."""
    if isinstance(levels, str):
        choice(keyword, levels, Literal["limit"])
        return None, None if tolerance is None else numbers("limit_tolerance", tolerance)
    if tolerance is not None:
        raise ValueError(f"limit_tolerance needs {keyword}='limit'")
    return whole(keyword, levels, least), None


def size(keyword: str, value: int | tuple[int, int] | None, least: int = 0) -> list[int] | None:
    """Two integers, or `None`."""
    if value is None:
        return None
    pair(keyword, value)
    return [whole(keyword, side, least) for side in np.broadcast_to(value, 2).tolist()]


def workload_hash(backend: Backend = "cpu") -> int:
    """Runs a fixed workload of every kind of query, and hashes the answers. It must return `HASH`."""
    return _native.workload_hash(compute({"backend": backend}))
