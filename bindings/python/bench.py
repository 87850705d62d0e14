"""Times the package beside what Python users have today, on one thread.

Run it as `python bench.py`, with scipy and embreex installed.
"""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import trueground as tg
from embreex.mesh_construction import TriangleMesh  # type: ignore[import-not-found, import-untyped, unused-ignore]
from embreex.rtcore_scene import EmbreeScene  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates  # type: ignore[import-not-found, import-untyped, unused-ignore]


def race(job: str, peer: str, ours: Callable[[], object], theirs: Callable[[], object], calls: int = 1) -> None:
    """Prints the best of rounds in which the two take turns."""
    best = [np.inf, np.inf]
    for _ in range(7):
        for side, call in enumerate([ours, theirs]):
            call()
            start = time.perf_counter()
            for _ in range(calls):
                call()
            best[side] = min(best[side], 1e6 * (time.perf_counter() - start) / calls)
    print(f"| {job} | {best[0]:,.2f} us | {peer} | {best[1]:,.2f} us | {best[1] / best[0]:.1f} |", flush=True)


def numpy_scan(z: NDArray[Any], robots: NDArray[Any], yaws: NDArray[Any], pattern: NDArray[Any]) -> NDArray[Any]:
    """The same triangles, for a pattern that stays on a square grid of unit cells."""
    cosine, sine, (along, across) = np.cos(yaws)[:, None], np.sin(yaws)[:, None], pattern.T
    x, y = robots[:, :1] + cosine * along - sine * across, robots[:, 1:2] + sine * along + cosine * across
    column, row = np.floor(x), np.floor(y)
    u, v, side = x - column, y - row, len(z)
    cell = row.astype(np.intp) * side + column.astype(np.intp)
    near, far, between = z.take(cell), z.take(cell + side + 1), z.take(cell + np.where(u < v, side, 1))
    return np.asarray(near + np.maximum(u, v) * (between - near) + np.minimum(u, v) * (far - between))


def main() -> None:
    """On the demo landscape."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    random, grid = np.random.default_rng(1), tg.open("demo", threads=False)
    z, points = grid.bake().heights, random.uniform(0, 1024, (1_000_000, 2)).astype(np.float32)
    out, wide = np.empty(len(points), np.float32), points.astype(float)
    print("| job | time | peer | its time | times as fast |\n| --- | ---: | --- | ---: | ---: |")
    race(
        "a million heights",
        "`map_coordinates`",
        lambda: grid.heights(points, out=out),
        lambda: map_coordinates(z, points.T[::-1], order=1),
    )
    race(
        "the same in float64",
        "`map_coordinates`",
        lambda: grid.heights(wide),
        lambda: map_coordinates(z, wide.T[::-1], order=1),
    )

    rows, columns = np.indices(z.shape, np.float32)
    vertices, first = (
        np.stack([columns, rows, z], axis=-1).reshape(-1, 3),
        np.arange(z.size).reshape(z.shape)[:-1, :-1],
    )
    triangles = (first[..., None] + np.array([0, 1, 1026, 0, 1026, 1025])).reshape(-1, 3).astype(np.int32)
    mesh, scene = tg.Terrain.from_mesh(vertices, triangles, threads=False), EmbreeScene()
    TriangleMesh(scene, vertices, triangles)
    starts, down = (
        np.insert(points, 2, z.max() + 20, axis=1),
        np.tile(np.array([0, 0, -1], np.float32), (len(points), 1)),
    )
    race(
        "on it as a mesh",
        "embreex",
        lambda: mesh.heights(points),
        lambda: scene.run(starts, down, query="DISTANCE"),
    )

    robots, yaws = (
        random.uniform(9, 1015, (4096, 3)).astype(np.float32),
        random.uniform(0, 6, 4096).astype(np.float32),
    )
    pattern = np.mgrid[-8:8:17j, -5:5:11j].reshape(2, -1).T.astype(np.float32) * 0.9
    np.testing.assert_allclose(grid.scan(robots, yaws, pattern), numpy_scan(z, robots, yaws, pattern), atol=2e-3)
    race(
        "4,096 scans of 187",
        "NumPy",
        lambda: grid.scan(robots, yaws, pattern),
        lambda: numpy_scan(z, robots, yaws, pattern),
        5,
    )

    axis, line, point = np.arange(1025.0), z[0].astype(float), np.array([3.3, 4.4])
    race(
        "one point, as a tuple",
        "`np.interp`",
        lambda: grid.heights((3.3, 4.4)),
        lambda: np.interp(3.3, axis, line),
        20_000,
    )
    race(
        "one point, as an array",
        "`np.interp`",
        lambda: grid.heights(point),
        lambda: np.interp(3.3, axis, line),
        20_000,
    )


if __name__ == "__main__":
    main()
