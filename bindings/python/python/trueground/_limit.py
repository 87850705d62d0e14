"""A cage's limit surface, at places and as triangles."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import CHUNK, array, floats, packed, together
from ._options import Compute
from ._results import LimitPoints, Status, Tessellation

_STATUSES = np.array([Status.OK, Status.NO_SUCH_FACE, Status.HOLE, Status.OUTSIDE], np.uint8)
"""By the native half's numbers."""


class Limits:
    """Keeps a cage's tables between calls. Each thread borrows a set, and a forked child makes its own."""

    def __init__(self, cage: _native.Cage) -> None:
        self._cage = cage
        self._idle: dict[tuple[int, Compute], _native.Limit] = {}

    @contextmanager
    def posed(self, pose: NDArray[np.float64] | None, compute: Compute) -> Iterator[_native.Limit]:
        """Lends the surface of one pose, or of the cage's own."""
        key = (os.getpid(), compute)
        limit = self._idle.pop(key, None) or _native.Limit(self._cage, compute)
        try:
            limit.set_pose(pose)
            yield limit
        finally:
            self._idle[key] = limit


def evaluated(limit: _native.Limit, face: ArrayLike, corner: ArrayLike, uv: ArrayLike) -> LimitPoints:
    """At places that broadcast against each other."""
    counted = {name: _counted(name, value)[..., None] for name, value in (("face", face), ("corner", corner))}
    faces, corners, shares = together(**counted, uv=packed(floats("uv", uv, 2), np.float32))
    places = np.concatenate([faces[..., :1], corners[..., :1], shares.view(np.uint32)], axis=-1).reshape(-1, 4)
    parts = [limit.evaluate(places[first : first + CHUNK]) for first in range(0, len(places), CHUNK)]
    position, directions, uvs, status = (bytearray().join(part[k] for part in parts) for k in range(4))
    shape = shares.shape[:-1]
    normal, du, dv = np.moveaxis(np.frombuffer(directions, np.float32).reshape(*shape, 3, 3), -2, 0)
    texture = np.frombuffer(uvs, np.float32).reshape(*shape, 2) if limit.has_uvs() else None
    reasons = np.frombuffer(status, np.uint8).reshape(shape)
    return LimitPoints(np.frombuffer(position).reshape(*shape, 3), normal, du, dv, texture, _STATUSES[reasons])


def tessellated(limit: _native.Limit, tolerance: float) -> Tessellation:
    """Within a distance of the surface."""
    (vertices, triangles, normals, uvs, uv_triangles), distance = limit.tessellate(tolerance)
    return Tessellation(
        np.frombuffer(vertices).reshape(-1, 3),
        np.frombuffer(triangles, np.uint32).reshape(-1, 3),
        np.frombuffer(normals, np.float32).reshape(-1, 3),
        np.frombuffer(uvs, np.float32).reshape(-1, 2) if uvs else None,
        np.frombuffer(uv_triangles, np.uint32).reshape(-1, 3) if uvs else None,
        distance,
    )


def _counted(name: str, value: ArrayLike) -> NDArray[Any]:
    """One that is masked or negative becomes a number that no cage has."""
    found = array(name, value)
    if found.size and found.dtype.kind == "f":
        raise ValueError(f"{name} holds {found.dtype}; it must hold whole numbers")
    whole = np.ma.filled(found.astype(np.int64), -1)
    return np.where((whole < 0) | (whole >= 2**32), 2**32 - 1, whole).astype(np.uint32)
