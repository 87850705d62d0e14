from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeAlias, final

from numpy.typing import NDArray

from ._bakes import Grid
from ._cage import _Rules
from ._options import Compute, Progress
from ._queries import _Rule
from ._reading import Reading

_Array: TypeAlias = NDArray[Any]
_Probe: TypeAlias = tuple[float | None, float]
_Fields: TypeAlias = tuple[Any, ...]

__all__ = [
    "HASH",
    "NUMERICS_VERSION",
    "VERSION",
    "Cage",
    "Export",
    "Limit",
    "Terrain",
    "after_fork",
    "bake",
    "cast",
    "clamp",
    "collide",
    "contacts",
    "demo",
    "diagnose",
    "files_beside",
    "floors",
    "grey_png",
    "heights",
    "is_clear",
    "is_world",
    "normals",
    "one_height",
    "open_cage",
    "open_file",
    "open_world",
    "run_command",
    "scan",
    "workload_hash",
]

HASH: int
NUMERICS_VERSION: int
VERSION: str

@final
class Terrain:
    @staticmethod
    def grid(
        heights: _Array,
        size: Sequence[int],
        spacing: list[float],
        origin: list[float],
        diagonal: str,
        is_z_up: bool,
        compute: Compute,
    ) -> Terrain: ...
    @staticmethod
    def mesh(vertices: _Array, triangles: _Array, origin: list[float], is_z_up: bool, compute: Compute) -> Terrain: ...
    @staticmethod
    def subdivided(cage: Cage, levels: int, compute: Compute) -> Terrain: ...
    @staticmethod
    def limit(cage: Cage, tolerance: float | None, compute: Compute) -> Terrain: ...
    @staticmethod
    def world(parts: Sequence[_Fields], is_z_up: bool, compute: Compute) -> Terrain: ...
    def kind(self) -> tuple[str, list[int]]: ...
    def anchor(self) -> tuple[list[float], list[float]]: ...
    def corners(self) -> list[tuple[list[float], float]]: ...
    def backend(self) -> str: ...
    def part_of(self, triangle: int) -> str | None: ...

@final
class Cage:
    def __new__(
        cls, vertices: _Array, faces: list[list[int]], rules: _Rules, origin: list[float], is_z_up: bool
    ) -> Self: ...
    def vertices(self) -> bytearray: ...
    def face_count(self) -> int: ...
    def vertex_count(self) -> int: ...
    def subdivide(
        self, poses: _Array, levels: int, to_limit: bool, relief: _Fields | None, compute: Compute
    ) -> list[bytearray]: ...

@final
class Limit:
    def __new__(cls, cage: Cage, compute: Compute) -> Self: ...
    def set_pose(self, pose: _Array | None) -> None: ...
    def evaluate(self, places: _Array) -> list[bytearray]: ...
    def has_uvs(self) -> bool: ...
    def tessellate(self, tolerance: float) -> tuple[list[bytearray], float]: ...

@final
class Export:
    def __new__(
        cls,
        terrain: Terrain,
        path: Path,
        grid: Grid,
        engine: str | None,
        tile: int | None,
        height_range: list[float] | None,
    ) -> Self: ...
    def files(self) -> list[int]: ...
    def write(
        self,
        only: list[int] | None,
        save: Callable[[Path, bytearray, tuple[Path, str], str | None], None],
        progress: Progress | None,
    ) -> tuple[list[Path], _Fields, list[tuple[str, str]]]: ...

def after_fork() -> bool: ...
def bake(
    terrain: Terrain, grid: Grid, progress: Progress | None
) -> tuple[bytearray, list[int], list[float], list[float], str | None, _Fields]: ...
def cast(
    terrain: Terrain,
    starts: _Array,
    aims: _Array,
    t: _Array,
    points: _Array,
    normals: _Array,
    triangles: _Array,
    are_rays: bool,
    radius: float,
) -> None: ...
def clamp(terrain: Terrain, positions: _Array, offset: float, snaps: bool, rule: _Probe) -> None: ...
def collide(
    terrain: Terrain,
    previous: _Array,
    positions: _Array,
    impacts: _Array,
    velocities: _Array | None,
    rule: _Rule,
) -> None: ...
def contacts(
    terrain: Terrain,
    positions: _Array,
    heights: _Array,
    normals: _Array,
    triangles: _Array,
    rule: _Probe,
    is_smooth: bool,
) -> None: ...
def demo() -> bytes: ...
def diagnose(terrain: Terrain, observed: _Array, tolerance: float | None) -> tuple[bool, float, list[_Fields]]: ...
def files_beside(path: Path) -> list[Path]: ...
def floors(terrain: Terrain, positions: _Array, heights: _Array, rule: _Probe) -> None: ...
def grey_png(pixels: bytes, width: int, height: int) -> bytes: ...
def heights(terrain: Terrain, points: _Array, out: _Array, is_local: bool) -> None: ...
def is_clear(terrain: Terrain, starts: _Array, ends: _Array, radius: float) -> bytes: ...
def is_world(path: Path) -> bool: ...
def normals(terrain: Terrain, points: _Array, heights: _Array, normals: _Array, is_smooth: bool) -> None: ...
def one_height(terrain: Terrain, point: object) -> tuple[float, bool] | None: ...
def open_cage(path: Path, bytes: bytes, reading: Reading) -> Cage: ...
def open_file(path: Path, bytes: bytes, beside: dict[Path, bytes], reading: Reading, compute: Compute) -> Terrain: ...
def open_world(path: Path, area: list[list[float]] | None, reading: Reading, compute: Compute) -> Terrain: ...
def run_command(arguments: list[str]) -> int: ...
def scan(terrain: Terrain, positions: _Array, yaws: _Array, pattern: _Array, out: _Array) -> None: ...
def workload_hash(compute: Compute) -> int: ...
