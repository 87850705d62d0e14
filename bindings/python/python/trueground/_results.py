"""What the calls return, raise and warn of."""

from __future__ import annotations

import sys
import warnings
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from ._terrain import Terrain

Floats: TypeAlias = NDArray[np.floating[Any]]
Point: TypeAlias = tuple[float, float]


class VerificationError(RuntimeError):
    """An answer differs from the CPU's bits, or from the float64 reference by more than its bound."""


class GroundWarning(UserWarning):
    """Something in a file was guessed or passed over."""


def warn(message: str) -> None:
    """Warns at the line that called this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, GroundWarning, stacklevel=level)


class Status(IntEnum):
    """Why a height, a `t` or a point of a limit surface is NaN."""

    OK = 0
    OUTSIDE = 1
    """The point is beyond the ground's border, or u or v is not from 0 to 1."""
    HOLE = 2
    """The triangles there have been removed."""
    NOTHING_BELOW = 3
    """There is ground, but none low enough for the step."""
    NON_FINITE = 4
    """A coordinate is NaN, infinite or masked."""
    CLEAR = 5
    """The cast meets nothing."""
    STARTS_INSIDE = 6
    """The cast starts under the ground, or its sphere in it."""
    NO_SUCH_FACE = 7
    """The cage has no such face, or the face no such corner."""


def status(answers: ArrayLike) -> NDArray[np.uint8]:
    """The `Status` of each height, or of each `t` of a cast.

    A miss carries its reason in the bits of its NaN. So ask this of answers, or slices of them, before any arithmetic.
    """
    values = np.asarray(answers, np.float32)
    reasons = values.view(np.uint32) & 7
    reasons = np.where(reasons == 0, Status.NON_FINITE, reasons)
    return np.where(np.isfinite(values), Status.OK, reasons).astype(np.uint8)


class Contacts(NamedTuple):
    """Where positions land. At a miss the numbers are NaN, and the triangle is -1."""

    height: Floats
    normal: Floats
    triangle: NDArray[np.int64]


class Hits(NamedTuple):
    """What casts meet first. Without a hit the numbers are NaN, and the triangle is -1."""

    t: Floats
    """The share of a segment, or the multiple of a ray's direction."""
    point: Floats
    """Of a sphere, its centre."""
    normal: Floats
    triangle: NDArray[np.int64]


class Surface(NamedTuple):
    """A subdivided cage."""

    vertices: NDArray[np.float64]
    quads: NDArray[np.uint32]
    normals: NDArray[np.float64] | None
    """If the vertices are on the limit surface."""

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """Two for each quad, as `Terrain.from_cage` has them."""
        return self.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


class LimitPoints(NamedTuple):
    """A limit surface at some places. Where `status` is not `Status.OK`, the numbers are NaN."""

    position: NDArray[np.float64]
    normal: Floats
    du: Floats
    """The position's derivative by u."""
    dv: Floats
    texture: Floats | None
    """The cage's own UVs there, if it has any."""
    status: NDArray[np.uint8]


class Tessellation(NamedTuple):
    """Triangles whose vertices lie on a limit surface, with no cracks."""

    vertices: NDArray[np.float64]
    triangles: NDArray[np.uint32]
    normals: Floats
    uvs: Floats | None
    uv_triangles: NDArray[np.uint32] | None
    """For each triangle, which of the UVs its corners have."""
    distance: float
    """The greatest that was measured from the surface, plus a tenth."""


class Certificate(NamedTuple):
    """How far a baked grid is from its source, anywhere and not only at samples."""

    above: float
    """The most by which the grid is over the source."""
    below: float
    """The most by which it is under."""
    above_at: Point | None
    below_at: Point | None
    is_bound: bool
    """Whether the distances are only bounds, as they are where the source has several layers."""
    bridged_hole: Point | None
    """A hole of the source that the grid covers."""

    @property
    def distance(self) -> float:
        """The greater of the two."""
        return max(self.above, self.below)


def certificate(fields: tuple[Any, ...]) -> Certificate:
    """From the native half's, whose points are lists."""
    return Certificate._make(tuple(field) if isinstance(field, list) else field for field in fields)


class Baked(NamedTuple):
    """A grid that was made from some ground."""

    heights: NDArray[np.float32]
    """`heights[row, column]` lies at `origin + (column, row) * spacing`, and is NaN where there is no ground."""
    origin: Point
    spacing: Point
    """Its second number is negative if the rows run from north to south."""
    terrain: Terrain
    """The same grid, to be asked."""
    certificate: Certificate


class Written(NamedTuple):
    """Heightmaps that are on disk, each with its sidecar."""

    paths: list[Path]
    certificate: Certificate
    settings: dict[str, str]
    """What the engine's importer asks for. With tiles, those of the first."""


class Explanation(NamedTuple):
    """A way to read the ground, under which it gives another program's heights."""

    surface: str
    """A pattern of diagonals, or `bilinear`, `nearest`, `average` or `mesh`."""
    engines: list[str]
    """Those that cut their cells so."""
    transposed: bool
    flip: tuple[bool, bool]
    origin: Point | None
    """Where the other program has a grid's first sample."""
    height_scale: float
    height_offset: float
    max_error: float
    missed: int
    """How many of the points lie where it has no ground."""


class Diagnosis(NamedTuple):
    """What `Terrain.diagnose` finds."""

    best: Explanation
    fits: bool
    """Whether the best explains every height. If not, it is the closest."""
    tolerance: float
    rivals: list[Explanation]
    """Others that fit as well."""
