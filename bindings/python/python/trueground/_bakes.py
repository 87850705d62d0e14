"""Bakes as files."""

from __future__ import annotations

import os
import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native, _options
from ._ground import Ground
from ._options import Area, Pair, Progress, choice, numbers, pair
from ._results import Written, certificate, warn

Fit: TypeAlias = Literal["exact", "above", "below"]


class Grid(NamedTuple):
    """The grid that a bake is to make."""

    size: list[int] | None
    spacing: list[float] | None
    bounds: list[list[float]] | None
    fit: str
    diagonal: str | None
    fill_holes: bool


def grid_of(
    size: int | tuple[int, int] | None,
    spacing: Pair | None,
    bounds: Area | None,
    fit: Fit,
    diagonal: str | None,
    fill_holes: bool,
) -> Grid:
    """From the keywords of `Terrain.bake`."""
    if size is not None and spacing is not None:
        raise ValueError("give either size or spacing")
    area = None if bounds is None else numbers("bounds", bounds, 2, 2)
    return Grid(
        _options.size("size", size, 2),
        pair("spacing", spacing),
        area,
        choice("fit", fit, Fit),
        diagonal,
        bool(fill_holes),
    )


class Export:
    """A bake as heightmap files, each with its sidecar: see `Terrain.export`.

    It can be pickled, and a tile has the same bytes wherever it is written. So workers can share the tiles out.
    """

    def __init__(self, ground: Ground, path: str | os.PathLike[str], options: tuple[Any, ...]) -> None:
        self._ground, self._path, self._options = ground, Path(path).absolute(), options
        self._files = self._inner().files()

    @property
    def tiles(self) -> list[tuple[int, int]]:
        """The column and the row of each file."""
        return [(i, j) for j in range(self._files[1]) for i in range(self._files[0])]

    def write(self, tile: tuple[int, int] | None = None, *, progress: Progress | None = None) -> Written:
        """Bakes and writes every file, or one of the `tiles`.

        A tile that this very export has finished before is kept, and no file is ever left half written. `progress` is
        told how many pieces are done, and of how many.
        """
        self._path.parent.mkdir(parents=True, exist_ok=True)
        paths, gaps, settings = self._inner().write(_options.size("tile", tile), self._save, progress)
        return Written(paths, certificate(gaps), dict(settings))

    def __repr__(self) -> str:
        return f"<Export: {self._files[0]} x {self._files[1]} files as {self._path}>"

    def _inner(self) -> _native.Export:
        return _native.Export(self._ground._live(), self._path, *self._options)

    def _save(self, path: Path, heightmap: bytearray, sidecar: tuple[Path, str], system: str | None) -> None:
        files: dict[Path, bytes | bytearray] = {path: heightmap}
        if system is not None:
            prj = path.with_suffix(".prj")
            # Files of other kinds share a .prj, so one is replaced only if an earlier bake has written it.
            if not prj.exists() or (sidecar[0].exists() and not self._is_source(prj)):
                files[prj] = system.encode()
            elif prj.read_bytes() != system.encode():
                warn(f"{prj} is another file's, and is left as it is")
        # The sidecar goes last, since it says that the heightmap is finished.
        files[sidecar[0]] = sidecar[1].encode()
        for own in filter(self._is_source, files):
            raise ValueError(f"path: {own} is one of the files that the terrain was read from")
        with ExitStack() as cleanup:
            drafts = {own: own.with_name(f".{own.name}.{secrets.token_hex(4)}") for own in files}
            for own, draft in drafts.items():
                cleanup.callback(draft.unlink, missing_ok=True)
                draft.write_bytes(files[own])
            for own, draft in drafts.items():
                draft.replace(own.resolve())

    def _is_source(self, path: Path) -> bool:
        return path.exists() and any(own.exists() and path.samefile(own) for own in self._ground._sources())
