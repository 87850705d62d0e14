"""Opens whatever the command does."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack

from . import _native, _options
from ._options import Area, ComputeOptions, Pair, Up, choice, numbers, pair, whole
from ._reading import Edge, Encoding, Reading
from ._terrain import Terrain


def open(
    path: str | PathLike[str],
    *,
    spacing: Pair | None = None,
    origin: tuple[float, float] | None = None,
    height_scale: float | None = None,
    height_offset: float | None = None,
    nodata: float | None = None,
    diagonal: str | None = None,
    engine: str | None = None,
    size: tuple[int, int] | None = None,
    sample_type: str | None = None,
    encoding: Encoding | None = None,
    transpose: bool = False,
    flip: tuple[bool, bool] = (False, False),
    edge: Edge = "sample",
    xyz: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip: int = 0,
    subdivide: int | Literal["limit"] = 0,
    limit_tolerance: float | None = None,
    area: Area | None = None,
    up: Up | None = None,
    **compute: Unpack[ComputeOptions],
) -> Terrain:
    """Reads a heightmap, a mesh, a folder of tiles, a `.vrt` or a `.world.json`, or takes `"demo"`.

    Points are in the file's own map coordinates. Each keyword that is given wins over the file and its sidecar.

    Args:
        path: The file or the folder.
        spacing: The distance between samples.
        origin: Where the first sample lies.
        height_scale: A height is the stored value times this, plus the offset.
        height_offset: See `height_scale`.
        nodata: The stored value that marks a hole.
        diagonal: How cells are cut.
        engine: Takes this engine's diagonal and its encoding of values.
        size: The columns and rows of a file without a header.
        sample_type: The samples of such a file, as in `u16be`.
        encoding: How a colour picture packs its heights.
        transpose: Swaps the rows and the columns.
        flip: Reverses the columns and the rows, after that.
        edge: With `pixel`, the ground goes on level to the edges of the outermost pixels.
        xyz: Whether three columns are x, y and z, or heights.
        delimiter: That of a grid in text.
        decimal: Its decimal mark.
        skip: The lines before it.
        subdivide: Levels of Catmull-Clark for a mesh, or its limit surface itself.
        limit_tolerance: See `Terrain.from_cage`.
        area: Of a world, reads only the tiles between these two corners.
        up: Which axis points up, both in a mesh's file and in your vectors. Without it a mesh is read as Y-up, and your
            vectors have the height last.
        **compute: See `Terrain`.
    """
    reading = Reading(
        pair("spacing", spacing),
        pair("origin", origin, one_for_all=False),
        None if height_scale is None else numbers("height_scale", height_scale),
        None if height_offset is None else numbers("height_offset", height_offset),
        None if nodata is None else float(nodata),
        diagonal,
        engine,
        _options.size("size", size),
        sample_type,
        None if encoding is None else choice("encoding", encoding, Encoding),
        bool(transpose),
        (bool(flip[0]), bool(flip[1])),
        choice("edge", edge, Edge),
        xyz,
        _character("delimiter", delimiter),
        _character("decimal", decimal),
        whole("skip", skip),
        *_options.smoothing("subdivide", subdivide, limit_tolerance),
        None if up is None else choice("up", up, Up),
    )
    file, axis, how = Path(path).absolute(), reading.up or "z", _options.compute(compute)
    if path != "demo" and _native.is_world(file):
        return Terrain(_world, (file, None if area is None else numbers("area", area, 2, 2), reading), axis, how)
    if area is not None:
        raise ValueError(f"{path}: this is no world, and `area` is for worlds")
    if path == "demo":
        return Terrain(_file, ("demo", _native.demo(), {}, reading._replace(sample_type="f32")), axis, how)
    content, beside = file.read_bytes(), {own: own.read_bytes() for own in _native.files_beside(file)}
    return Terrain(_file, (file, content, beside, reading), axis, how)


def _character(keyword: str, text: str | None) -> int | None:
    if text is not None and not (isinstance(text, str) and len(text) == 1 and text.isascii()):
        raise ValueError(f"{keyword} is {text!r}; it must be one ASCII character")
    return None if text is None else ord(text)


def _file(*recipe: Any) -> _native.Terrain:
    return _native.open_file(*recipe)


def _world(*recipe: Any) -> _native.Terrain:
    return _native.open_world(*recipe)
