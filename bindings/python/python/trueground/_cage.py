"""Catmull-Clark subdivision."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _options
from ._arrays import floats, indices, packed, upright
from ._limit import Limits, evaluated, tessellated
from ._options import ComputeOptions, Up, choice, numbers, whole
from ._reading import Reading
from ._results import LimitPoints, Surface, Tessellation

Boundary: TypeAlias = Literal["edge-and-corner", "edge-only"]
CreaseMethod: TypeAlias = Literal["uniform", "chaikin"]


class _Rules(NamedTuple):
    creases: list[tuple[list[int], float]]
    corners: list[tuple[int, float]]
    holes: list[int]
    boundary: str
    crease_method: str
    uvs: tuple[list[list[float]], list[int]] | None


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
        uvs: Texture coordinates, of shape (m, 2).
        uv_faces: Which of those each face has. By default they are numbered as its vertices are.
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
        uvs: ArrayLike | None = None,
        uv_faces: Iterable[ArrayLike] | None = None,
        up: Up = "z",
    ) -> None:
        polygons, axis = _polygons("faces", faces), choice("up", up, Up)
        mapped = polygons if uv_faces is None else _polygons("uv_faces", uv_faces)
        if list(map(len, mapped)) != list(map(len, polygons)) or (uvs is None and uv_faces is not None):
            raise ValueError("uv_faces must come with uvs, and have a number for each corner of each face")
        rules = _Rules(
            [([whole("creases", a), whole("creases", b)], float(value)) for (a, b), value in (creases or {}).items()],
            [(whole("corners", vertex), float(value)) for vertex, value in (corners or {}).items()],
            [whole("holes", face) for face in holes],
            choice("boundary", boundary, Boundary),
            choice("crease_method", crease_method, CreaseMethod),
            None if uvs is None else (floats("uvs", uvs, 2).reshape(-1, 2).tolist(), list(chain(*mapped))),
        )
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
        displace: ArrayLike | None = None,
        displace_scale: float = 1.0,
        **compute: Unpack[ComputeOptions],
    ) -> Surface:
        """Refines the cage, or `poses` (..., n, 3) of it in one batch.

        With `limit`, the vertices are then moved onto the limit surface, and have its normals.

        `displace` is a picture (rows, columns) whose first row is at v = 1. Each vertex moves along its limit normal by
        `displace_scale` times the value at its UV, and on a seam by the mean. The result then has no normals.
        """
        rest = self.vertices
        given = rest if poses is None else floats("poses", poses, 3)
        if given.shape[-2:] != rest.shape or not given.size:
            raise ValueError(f"poses has shape {given.shape}; it must have (..., {len(rest)}, 3)")
        rows, how = packed(given, np.float64).reshape(-1, 3), _options.compute(compute)
        relief = None if displace is None else _relief(displace, displace_scale)
        vertices, normals, quads = self._inner.subdivide(rows, whole("levels", levels, 1), bool(limit), relief, how)
        shape = (*given.shape[:-2], -1, 3)
        return Surface(
            np.frombuffer(vertices).reshape(shape),
            np.frombuffer(quads, np.uint32).reshape(-1, 4),
            np.frombuffer(normals).reshape(shape) if limit and relief is None else None,
        )

    def evaluate(
        self,
        face: ArrayLike,
        uv: ArrayLike,
        *,
        corner: ArrayLike = 0,
        pose: ArrayLike | None = None,
        **compute: Unpack[ComputeOptions],
    ) -> LimitPoints:
        """The limit surface at each face (...) and u and v (..., 2), in OpenSubdiv's parameterisation.

        A face that is no quad has a quad at each `corner`, as in Ptex. `pose` (n, 3) stands in for the vertices. The
        first call pays for the topology, and a place that is not on the surface spoils no other.
        """
        with self._limits.posed(self._pose(pose), _options.compute(compute)) as limit:
            return evaluated(limit, face, corner, uv)

    def tessellate(self, tolerance: float, *, pose: ArrayLike | None = None) -> Tessellation:
        """Triangles within `tolerance` of the limit surface: few where it is flat."""
        with self._limits.posed(self._pose(pose), _options.compute({})) as limit:
            return tessellated(limit, numbers("tolerance", tolerance))

    def _pose(self, pose: ArrayLike | None) -> NDArray[np.float64] | None:
        given, shape = None if pose is None else floats("pose", pose, 3), (self._inner.vertex_count(), 3)
        if given is not None and given.shape != shape:
            raise ValueError(f"pose has shape {given.shape}; it must have {shape}")
        return None if given is None else packed(given, np.float64)

    def __repr__(self) -> str:
        return f"<Cage: {self._inner.face_count():,} faces on {len(self.vertices):,} vertices; {self._up} up>"

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state

    def __setstate__(self, state: tuple[Callable[..., _native.Cage], tuple[Any, ...], str]) -> None:
        make, recipe, self._up = self._state = state
        self._inner = make(*recipe)
        self._limits = Limits(self._inner)


def _polygons(name: str, faces: Iterable[ArrayLike]) -> list[list[int]]:
    return [indices(name, face).ravel().tolist() for face in faces]


def _relief(picture: ArrayLike, scale: float) -> tuple[NDArray[np.float32], tuple[int, ...], float]:
    found = floats("displace", picture)
    if found.ndim != 2 or min(found.shape) < 2:
        raise ValueError(f"displace has shape {found.shape}; it must have (rows, columns), and at least 2 of each")
    return packed(found, np.float32), found.shape[::-1], numbers("displace_scale", scale)


def _file(*recipe: Any) -> _native.Cage:
    return _native.open_cage(*recipe)
