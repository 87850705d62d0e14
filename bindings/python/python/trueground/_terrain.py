"""Ground that is ready to be asked."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any, Literal, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _options
from ._arrays import floats, indices, packed, together, upright
from ._bakes import Export, Fit, grid_of
from ._cage import Cage
from ._options import Area, Compute, ComputeOptions, Pair, Progress, Up, choice, numbers, pair, whole
from ._picture import shaded
from ._queries import Queries
from ._results import Baked, Diagnosis, Explanation, certificate


class Part(NamedTuple):
    """A grid or a mesh in a world. As in glTF it is scaled, then turned, then moved, all in the world's axes."""

    terrain: Terrain
    translation: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    """A quaternion: x, y, z, w."""
    scale: float | tuple[float, float, float] = 1.0
    name: str = ""


class Terrain(Queries):
    """A grid, a mesh or a world, whose triangles answer exactly.

    Make one with a `from_` method or with `trueground.open`. It never changes, so threads may share it, and it can be
    pickled. Each way to make one takes these keywords:

    - `up`: which axis of your vectors points up, `"z"` or `"y"`. A point is the other two.
    - `backend`: `"cpu"`, `"gpu"`, or `"auto"` for the faster. All give the same bits.
    - `verify`: whether `"off"`, a `"sample"` or the `"full"` batch is checked against a float64 reference.
    - `threads`: whether large batches use all cores.
    """

    @classmethod
    def from_grid(
        cls,
        z: ArrayLike,
        *,
        spacing: Pair = 1.0,
        origin: tuple[float, float] = (0.0, 0.0),
        diagonal: str = "main",
        height_scale: float = 1.0,
        nodata: float | None = None,
        up: Up = "z",
        **compute: Unpack[ComputeOptions],
    ) -> Self:
        """Ground on which `z[row, column]` lies at `origin + (column, row) * spacing`.

        Args:
            z: Any real numbers. One that is NaN, masked or equal to `nodata` is a hole.
            spacing: Along the columns and along the rows. The second is negative for rows that run from north to south.
            origin: It may be a place on a map, with all of its digits.
            diagonal: How cells are cut: `main` from (0, 0) to (1, 1), `anti`, or a pattern such as `checker-even`.
            height_scale: Each height is `z` times this.
            nodata: The value of `z` that marks a hole.
            up: Which axis of your vectors points up.
            **compute: See `Terrain`.
        """
        found, scale = floats("z", z), numbers("height_scale", height_scale)
        if found.ndim != 2 or min(found.shape) < 2:
            raise ValueError(f"z has shape {found.shape}; it must have (rows, columns), and at least 2 of each")
        if max(found.shape) > 1 << 22 or found.size > 1 << 31:
            raise ValueError(f"z has shape {found.shape}, which is more than a grid may have")
        with np.errstate(over="ignore"):
            heights = np.array(found if scale == 1 else found * np.float64(scale), np.float32, order="C")
        if nodata is not None:
            heights[found == nodata] = np.nan
        place = (pair("spacing", spacing), numbers("origin", origin, 2), diagonal)
        axis = choice("up", up, Up)
        return cls(_grid, (heights, *place, axis == "z"), axis, _options.compute(compute))

    @classmethod
    def from_mesh(
        cls, vertices: ArrayLike, triangles: ArrayLike, *, up: Up = "z", **compute: Unpack[ComputeOptions]
    ) -> Self:
        """Ground of any triangles (m, 3) on vertices (n, 3), which may be in map coordinates."""
        corners, axis = indices("triangles", triangles), choice("up", up, Up)
        if corners.shape[1:] != (3,):
            raise ValueError(f"triangles has shape {corners.shape}; it must have (m, 3)")
        local, origin = upright("vertices", vertices, axis == "z")
        return cls(_mesh, (local, corners.copy(), origin, axis == "z"), axis, _options.compute(compute))

    @classmethod
    def from_cage(
        cls,
        cage: Cage,
        levels: int | Literal["limit"],
        *,
        limit_tolerance: float | None = None,
        **compute: Unpack[ComputeOptions],
    ) -> Self:
        """The triangles of a cage after some levels of Catmull-Clark, or its limit surface itself, in the cage's axes.

        On the limit surface, spheres and casts meet triangles within `limit_tolerance` of it: by default, 1/200 of the
        mean length of the cage's edges.
        """
        if not isinstance(cage, Cage):
            raise ValueError(f"cage is a {type(cage).__name__}; it must be a Cage")
        smoothing = _options.smoothing("levels", levels, limit_tolerance, 1)
        return cls(_subdivided, (cage, *smoothing), cage._up, _options.compute(compute))

    @classmethod
    def from_parts(cls, parts: Iterable[Part | Terrain], **compute: Unpack[ComputeOptions]) -> Self:
        """A world: grids and meshes that are asked as one ground. Grids whose lines agree are joined without a seam."""
        placed = [part if isinstance(part, Part) else Part(part) for part in parts]
        if not placed or not all(isinstance(part.terrain, Terrain) for part in placed):
            raise ValueError("parts must be one or more of Part or Terrain")
        if len({part.terrain.up for part in placed}) > 1:
            raise ValueError("parts must all have the same up axis")
        return cls(_world, (placed,), placed[0].terrain._up, _options.compute(compute))

    def with_backend(self, **compute: Unpack[ComputeOptions]) -> Self:
        """The same ground, made again with another `backend`, `verify` or `threads`."""
        return type(self)(self._make, self._recipe, self._up, _options.compute(compute))

    @property
    def up(self) -> str:
        """Which axis of your vectors points up."""
        return self._up

    @property
    def backend(self) -> str:
        """The name of the adapter, or the CPU's vectors and threads."""
        return self._live().backend()

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner of the box around the ground, of shape (2, 3)."""
        corners = np.array([[*point, height] for point, height in self._live().corners()])
        return np.sort(corners if self._up == "z" else corners[:, [0, 2, 1]], axis=0)

    def part_of(self, triangle: int) -> str | None:
        """In a world, the name of the part that has the triangle of a contact or a hit."""
        return None if triangle == -1 else self._live().part_of(whole("triangle", triangle))

    def bake(
        self,
        *,
        size: int | tuple[int, int] | None = None,
        spacing: Pair | None = None,
        bounds: Area | None = None,
        fit: Fit = "exact",
        diagonal: str | None = None,
        fill_holes: bool = False,
        progress: Progress | None = None,
    ) -> Baked:
        """Makes a grid of the topmost ground, and certifies how far the two are apart.

        Args:
            size: Its columns and rows. By default they are a grid's own, or follow a mesh's number of triangles.
            spacing: The distance between its samples, in place of a size.
            bounds: Two opposite corner samples. By default they are the ground's.
            fit: With `above` it is nowhere under the ground, and with `below` nowhere over it.
            diagonal: How its cells are cut. By default it is as a grid's are, or `main`.
            fill_holes: Gives the samples that have no ground the lowest height.
            progress: It is told how many pieces are done, and of how many.
        """
        grid = grid_of(size, spacing, bounds, fit, diagonal, fill_holes)
        samples, (columns, rows), origin, steps, pattern, gaps = _native.bake(self._live(), grid, progress)
        heights = np.frombuffer(samples, np.float32).reshape(rows, columns)
        recipe = (heights.copy(), steps, origin, pattern or "main", self._up == "z")
        terrain = Terrain(_grid, recipe, self._up, self._compute)
        return Baked(heights, (origin[0], origin[1]), (steps[0], steps[1]), terrain, certificate(gaps))

    def export(
        self,
        path: str | PathLike[str],
        *,
        engine: str | None = None,
        tile: int | None = None,
        height_range: tuple[float, float] | None = None,
        size: int | tuple[int, int] | None = None,
        spacing: Pair | None = None,
        bounds: Area | None = None,
        fit: Fit = "exact",
        diagonal: str | None = None,
        fill_holes: bool = False,
    ) -> Export:
        """Plans a `bake` as files, which the result's `write` makes.

        The extension picks the format, as for `trueground bake`. An `engine` such as `mujoco` picks the size, the
        layout and the encoding that it imports. `tile` cuts it into files of so many cells a side, and `height_range`
        is what an integer format spans.
        """
        grid, span = (
            grid_of(size, spacing, bounds, fit, diagonal, fill_holes),
            pair("height_range", height_range),
        )
        return Export(self, path, (grid, engine, None if tile is None else whole("tile", tile, 1), span))

    def diagnose(self, xy: ArrayLike, heights: ArrayLike, *, tolerance: float | None = None) -> Diagnosis:
        """Finds out why another program has these heights at these points: its diagonals, a flip, a shift or a scale.

        A dozen points in different cells are enough. Without a `tolerance`, one is worked out from their digits.
        """
        points, seen = together(xy=floats("xy", xy, 2), heights=floats("heights", heights)[..., None])
        observed = packed(np.concatenate([points, seen[..., :1]], axis=-1).reshape(-1, 3), np.float64)
        allowed = None if tolerance is None else numbers("tolerance", tolerance)
        fits, allowed, found = _native.diagnose(self._live(), observed, allowed)
        best, *rivals = [
            Explanation(surface, engines, transposed, tuple(flip), origin and tuple(origin), *rest)
            for surface, engines, transposed, flip, origin, *rest in found
        ]
        return Diagnosis(best, fits, allowed, rivals)

    def __repr__(self) -> str:
        kind, counts = self._live().kind()
        size = " x ".join(f"{count:,}" for count in counts) + {"grid": " samples", "mesh": " triangles"}.get(
            kind, " parts"
        )
        spans = ", ".join(
            f"{axis} {low:.9g} to {high:.9g}" for axis, (low, high) in zip("xyz", self.bounds.T, strict=True)
        )
        return f"<Terrain: {kind} of {size}; {spans}; {self._up} up; on {self.backend}>"

    def _repr_png_(self) -> bytes:
        return shaded(self, self.bounds)


def _grid(
    heights: NDArray[np.float32],
    spacing: list[float],
    origin: list[float],
    diagonal: str,
    is_z_up: bool,
    compute: Compute,
) -> _native.Terrain:
    return _native.Terrain.grid(heights, heights.shape[::-1], spacing, origin, diagonal, is_z_up, compute)


def _mesh(*recipe: Any) -> _native.Terrain:
    return _native.Terrain.mesh(*recipe)


def _subdivided(cage: Cage, levels: int | None, tolerance: float | None, compute: Compute) -> _native.Terrain:
    if levels is None:
        return _native.Terrain.limit(cage._inner, tolerance, compute)
    return _native.Terrain.subdivided(cage._inner, levels, compute)


def _world(parts: list[Part], compute: Compute) -> _native.Terrain:
    is_z_up, placements = parts[0].terrain.up == "z", []
    order = [0, 2, 1] if is_z_up else [0, 1, 2]
    for terrain, translation, rotation, scale, name in parts:
        moved, scaled = numbers("translation", translation, 3), numbers("scale", scale, 3, one_for_all=True)
        placed = (
            np.take(moved, order).tolist(),
            numbers("rotation", rotation, 4),
            np.take(scaled, order).tolist(),
        )
        placements.append((terrain._live(), *placed, str(name)))
    return _native.Terrain.world(placements, is_z_up, compute)
