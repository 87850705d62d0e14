"""The questions that a terrain answers."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import CHUNK, FLOATS, float_of, floats, in_rows, together, writable
from ._ground import Ground
from ._options import Progress, choice, numbers
from ._results import Contacts, Floats, Hits

Response: TypeAlias = Literal["bounce", "stick", "report"]

WALKS = 1 << 16
"""The chunk of the queries that may each take microseconds."""


class _Rule(NamedTuple):
    response: str
    restitution: float
    friction: float
    radius: float
    water: float | None
    open_underside: bool


class Queries(Ground):
    """The half of `Terrain` that takes arrays."""

    def heights(self, xy: ArrayLike, *, out: ArrayLike | None = None) -> Floats:
        """The height of the topmost ground at each point: from shape (..., 2) to (...).

        A miss is NaN, and `status` says why. The heights are float32 if the points are, and else the same values as
        float64. With `out`, they go there and nothing is allocated.
        """
        native = self._live()
        if out is None:
            one = _native.one_height(native, xy) if self._compute.verify == "off" else None
            if one is not None:
                return (np.float32 if one[1] else np.float64)(one[0])  # type: ignore[return-value]
            if type(xy) is np.ndarray and xy.shape[1:] == (2,) and len(xy) <= CHUNK:  # noqa: SIM102
                if xy.dtype in FLOATS and xy.flags.c_contiguous:
                    found = np.empty(len(xy), xy.dtype)
                    _native.heights(native, xy, found, self._is_local)
                    return found
        points = floats("xy", xy, 2)
        heights = _answers(out, points.shape[:-1], points)
        in_rows(partial(_native.heights, native, is_local=self._is_local), heights.shape, [points], [heights])
        return _returned(heights, out)

    def scan(
        self, positions: ArrayLike, yaws: ArrayLike, pattern: ArrayLike, *, out: ArrayLike | None = None
    ) -> Floats:
        """The heights in a pattern that moves and turns with each robot: from (..., 3), (...) and (k, 2) to (..., k).

        A yaw is in radians, counter-clockwise about the up axis. A position's own height plays no part, and may be left
        out. The pattern is in the unit of the heights, even on a map in degrees.
        """
        places, offsets = floats("positions", positions), floats("pattern", pattern, 2)
        if places.shape[-1:] not in ((2,), (3,)):
            raise ValueError(f"positions has shape {places.shape}; it must have (..., 3) or (..., 2)")
        if offsets.ndim != 2:
            raise ValueError(f"pattern has shape {offsets.shape}; it must have (k, 2)")
        level = places[..., ::2] if self._up == "y" and places.shape[-1] == 3 else places[..., :2]
        level, turns = together(positions=level, yaws=floats("yaws", yaws)[..., None])
        heights = _answers(out, (*level.shape[:-1], len(offsets)), places)
        native, offsets = self._live(), np.ascontiguousarray(offsets, float_of(offsets))

        def scan(places: Floats, turns: Floats, heights: Floats) -> None:
            packed = np.ascontiguousarray(heights)
            _native.scan(native, places, turns, offsets, packed.reshape(-1))
            if packed is not heights:
                heights[...] = packed

        if len(offsets):
            in_rows(scan, level.shape[:-1], [level, turns[..., 0]], [heights], chunk=1 + CHUNK // len(offsets))
        return _returned(heights, out)

    def normals(self, xy: ArrayLike, *, smooth: bool = False, out: ArrayLike | None = None) -> Floats:
        """The upward unit normal of the topmost ground at each point: from (..., 2) to (..., 3), and NaN at a miss.

        It is the triangle's own, or with `smooth` one that is continuous across edges.
        """
        points = floats("xy", xy, 2)
        normals = _answers(out, (*points.shape[:-1], 3), points)

        def ask(points: Floats, normals: Floats) -> None:
            heights = np.empty(len(points), np.float32)
            _native.normals(self._live(), points, heights, normals, smooth)
            normals[np.isnan(heights)] = np.nan

        in_rows(ask, points.shape[:-1], [points], [normals], self._dtype(points))
        return _returned(normals, out)

    def floors(
        self, positions: ArrayLike, *, step: float = 0.0, radius: float = 0.0, out: ArrayLike | None = None
    ) -> Floats:
        """The highest floor that is at most `step` above each position: from (..., 3) to (...), and NaN at a miss.

        With a `radius`, it is the height at which the centre of such a sphere comes to rest.
        """
        places = floats("positions", positions, 3)
        heights = _answers(out, places.shape[:-1], places)
        ask = partial(_native.floors, self._live(), rule=_probe(step, radius))
        in_rows(ask, heights.shape, [places], [heights], self._dtype(places), chunk=WALKS if radius else CHUNK)
        return _returned(heights, out)

    def contacts(
        self, positions: ArrayLike, *, step: float | None = None, radius: float = 0.0, smooth: bool = False
    ) -> Contacts:
        """As `floors`, with the normal and the triangle. Without a `step`, it is the topmost ground."""
        places = floats("positions", positions, 3)
        shape, dtype = places.shape[:-1], float_of(places)
        heights, normals, triangles = (
            np.empty(shape, dtype),
            np.empty(places.shape, dtype),
            np.empty(shape, np.uint32),
        )
        ask = partial(_native.contacts, self._live(), rule=_probe(step, radius), is_smooth=smooth)
        in_rows(ask, shape, [places], [heights, normals, triangles], self._dtype(places), chunk=WALKS)
        return Contacts(heights, normals, _marked(heights, triangles, normals))

    def clamp(
        self,
        positions: ArrayLike,
        *,
        offset: float = 0.0,
        snap: bool = False,
        step: float | None = None,
        radius: float = 0.0,
    ) -> None:
        """Lifts each position (..., 3) that is under the ground plus `offset` to there, in place.

        With `snap`, those above come down too. Only the height is written, and not at a miss. `step` and `radius` are
        as for `contacts`.
        """
        places = writable("positions", positions)
        offset, rule = numbers("offset", offset), _probe(step, radius)
        ask = partial(_native.clamp, self._live(), offset=offset, snaps=snap, rule=rule)
        in_rows(ask, places.shape[:-1], [], [places], self._dtype(places), chunk=WALKS if radius else CHUNK)

    def cast(
        self,
        starts: ArrayLike,
        ends: ArrayLike | None = None,
        *,
        directions: ArrayLike | None = None,
        radius: float = 0.0,
        progress: Progress | None = None,
    ) -> Hits:
        """The first ground along each segment to `ends`, or along each ray in `directions`. The shapes broadcast.

        With a `radius` it sweeps a sphere. `progress` is told how many are done, and of how many.
        """
        if (ends is None) == (directions is None):
            raise ValueError("give either ends or directions")
        name, aim = ("ends", ends) if directions is None else ("directions", directions)
        origins, aims = together(starts=floats("starts", starts, 3), **{name: floats(name, aim, 3)})
        shape, dtype = origins.shape[:-1], float_of(origins)
        t, triangles = np.empty(shape, dtype), np.empty(shape, np.uint32)
        points, normals = np.empty(origins.shape, dtype), np.empty(origins.shape, dtype)
        ask = partial(_native.cast, self._live(), are_rays=ends is None, radius=_probe(None, radius)[1])
        wanted = self._dtype(origins) if ends is None else self._dtype(origins, aims)
        in_rows(ask, shape, [origins, aims], [t, points, normals, triangles], wanted, progress, WALKS)
        return Hits(t, points, normals, _marked(t, triangles, points, normals))

    def is_clear(self, starts: ArrayLike, ends: ArrayLike, *, radius: float = 0.0) -> NDArray[np.bool_]:
        """Whether each segment, or a sphere along it, meets no ground. It is faster than `cast`."""
        origins, aims = together(starts=floats("starts", starts, 3), ends=floats("ends", ends, 3))
        are_clear, radius = np.empty(origins.shape[:-1], np.bool_), _probe(None, radius)[1]

        def ask(origins: Floats, aims: Floats, are_clear: NDArray[np.bool_]) -> None:
            are_clear[:, 0] = np.frombuffer(_native.is_clear(self._live(), origins, aims, radius), np.bool_)

        in_rows(ask, are_clear.shape, [origins, aims], [are_clear], self._dtype(origins, aims), chunk=WALKS)
        return are_clear

    def collide(
        self,
        previous: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike | None = None,
        *,
        response: Response = "bounce",
        restitution: float = 0.0,
        friction: float = 0.0,
        radius: float = 0.0,
        water: float | None = None,
        open_underside: bool = False,
        progress: Progress | None = None,
    ) -> NDArray[np.uint32]:
        """Takes particles from `previous` to `positions` without passing through the ground, and counts their impacts.

        Args:
            previous: Where they were, of shape (..., 3).
            positions: Where they would be without the ground. It is changed in place.
            velocities: If they are given, they are turned in place as the steps are.
            response: With `stick` a particle stops, and with `report` it goes on untouched.
            restitution: The share of its motion into the ground that it gets back. With 0 it slides.
            friction: Coulomb's coefficient.
            radius: Makes them spheres.
            water: The height of a level surface that they meet from above.
            open_underside: Lets them pass under the lowest surface, as of a lone bridge.
            progress: It is told how many are done, and of how many.
        """
        places = writable("positions", positions)
        before = floats("previous", previous, 3)
        if before.shape != places.shape:
            raise ValueError(f"previous has shape {before.shape}, and positions {places.shape}")
        speeds = [] if velocities is None else [writable("velocities", velocities, places.shape)]
        rule = _Rule(
            choice("response", response, Response),
            numbers("restitution", restitution),
            numbers("friction", friction),
            numbers("radius", radius),
            None if water is None else numbers("water", water),
            bool(open_underside),
        )

        def ask(before: Floats, places: Floats, impacts: NDArray[np.uint32], speeds: Floats | None = None) -> None:
            _native.collide(self._live(), before, places, impacts, speeds, rule)

        impacts = np.empty(places.shape[:-1], np.uint32)
        in_rows(
            ask,
            impacts.shape,
            [before],
            [places, impacts, *speeds],
            self._dtype(before, places),
            progress,
            WALKS,
        )
        return impacts

    def _dtype(self, *positions: Floats) -> np.dtype[Any]:
        """That in which the native half takes these for coordinates on the map."""
        return float_of(*positions) if self._is_local else FLOATS[1]


def _probe(step: float | None, radius: float) -> tuple[float | None, float]:
    if numbers("radius", radius) < 0:
        raise ValueError(f"radius is {radius}; it must be 0 or more")
    return None if step is None or step == np.inf else numbers("step", step), float(radius)


def _answers(out: ArrayLike | None, shape: tuple[int, ...], like: Floats) -> Floats:
    return np.empty(shape, float_of(like)) if out is None else np.ma.getdata(writable("out", out, shape))


def _returned(answers: Floats, out: Any) -> Floats:
    return answers[()] if out is None and answers.ndim == 0 else answers if out is None else out


def _marked(answers: Floats, triangles: NDArray[np.uint32], *vectors: Floats) -> NDArray[np.int64]:
    """Makes the vectors NaN at each miss, and returns the triangles with -1 there."""
    missed = np.isnan(answers)
    for one in vectors:
        one[missed] = np.nan
    return np.where(missed, -1, triangles.astype(np.int64))
