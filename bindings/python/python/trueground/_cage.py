"""Catmull-Clark subdivision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _options
from ._arrays import floats, indices, packed, upright
from ._options import ComputeOptions, Up, choice, whole
from ._reading import Reading
from ._results import Surface

Boundary: TypeAlias = Literal["edge-and-corner", "edge-only"]
CreaseMethod: TypeAlias = Literal["uniform", "chaikin"]


class _Rules(NamedTuple):
    creases: list[tuple[list[int], float]]
    corners: list[tuple[int, float]]
    holes: list[int]
    boundary: str
    crease_method: str


class Cage:
    """A control mesh of any polygons, with OpenSubdiv's rules.

    Args:
        vertices: Of shape (n, 3).
        faces: The vertices of each, counter-clockwise.
        creases: The sharpness of edges, by their two vertices. It holds for so many levels, and from 10 on for good.
        corners: The same for vertices.
        holes: Faces that are left out, and still shape their neighbours.
        boundary: With `edge-only`, a vertex that has one face is rounded off.
        crease_method: How sharpness decays.
        up: Which axis points up.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: Iterable[ArrayLike],
        *,
        creases: Mapping[tuple[int, int], float] | None = None,
        corners: Mapping[int, float] | None = None,
        holes: Iterable[int] = (),
        boundary: Boundary = "edge-and-corner",
        crease_method: CreaseMethod = "uniform",
        up: Up = "z",
    ) -> None:
        rules = _Rules(
            [([whole("creases", a), whole("creases", b)], float(value)) for (a, b), value in (creases or {}).items()],
            [(whole("corners", vertex), float(value)) for vertex, value in (corners or {}).items()],
            [whole("holes", face) for face in holes],
            choice("boundary", boundary, Boundary),
            choice("crease_method", crease_method, CreaseMethod),
        )
        polygons, axis = [indices("faces", face).ravel().tolist() for face in faces], choice("up", up, Up)
        local, origin = upright("vertices", vertices, axis == "z")
        self.__setstate__((_native.Cage, (local, polygons, rules, origin, axis == "z"), axis))

    @classmethod
    def open(cls, path: str | PathLike[str], *, up: Up | None = None) -> Self:
        """Reads an OBJ, with OpenSubdiv's tags, or any other mesh. `up` is as for `trueground.open`."""
        cage, file = cls.__new__(cls), Path(path).absolute()
        reading = Reading(up=None if up is None else choice("up", up, Up))
        cage.__setstate__((_file, (file, file.read_bytes(), reading), reading.up or "z"))
        return cage

    @property
    def vertices(self) -> NDArray[np.float64]:
        """A copy of its pose at rest."""
        return np.frombuffer(self._inner.vertices()).reshape(-1, 3)

    def subdivide(
        self,
        levels: int,
        *,
        poses: ArrayLike | None = None,
        limit: bool = False,
        **compute: Unpack[ComputeOptions],
    ) -> Surface:
        """Refines the cage, or `poses` (..., n, 3) of it in one batch.

        With `limit`, the vertices are then moved onto the limit surface, and have its normals.
        """
        rest = self.vertices
        given = rest if poses is None else floats("poses", poses, 3)
        if given.shape[-2:] != rest.shape or not given.size:
            raise ValueError(f"poses has shape {given.shape}; it must have (..., {len(rest)}, 3)")
        rows, how = packed(given, np.float64).reshape(-1, 3), _options.compute(compute)
        vertices, normals, quads = self._inner.subdivide(rows, whole("levels", levels, 1), bool(limit), how)
        shape = (*given.shape[:-2], -1, 3)
        return Surface(
            np.frombuffer(vertices).reshape(shape),
            np.frombuffer(quads, np.uint32).reshape(-1, 4),
            np.frombuffer(normals).reshape(shape) if limit else None,
        )

    def __repr__(self) -> str:
        return f"<Cage: {self._inner.face_count():,} faces on {len(self.vertices):,} vertices; {self._up} up>"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state

    def __setstate__(self, state: tuple[Callable[..., _native.Cage], tuple[Any, ...], str]) -> None:
        make, recipe, self._up = self._state = state
        self._inner = make(*recipe)


def _file(*recipe: Any) -> _native.Cage:
    return _native.open_cage(*recipe)
