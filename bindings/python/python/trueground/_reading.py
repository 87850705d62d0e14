"""The options of a file."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Encoding: TypeAlias = Literal["terrarium", "terrain-rgb"]
Edge: TypeAlias = Literal["sample", "pixel"]


class Reading(NamedTuple):
    """The keywords of `open`, checked."""

    spacing: list[float] | None = None
    origin: list[float] | None = None
    height_scale: float | None = None
    height_offset: float | None = None
    nodata: float | None = None
    diagonal: str | None = None
    engine: str | None = None
    size: list[int] | None = None
    sample_type: str | None = None
    encoding: str | None = None
    transpose: bool = False
    flip: tuple[bool, bool] = (False, False)
    edge: str = "sample"
    xyz: bool | None = None
    delimiter: int | None = None
    decimal: int | None = None
    skip: int = 0
    subdivide: int | None = 0
    """`None` is the limit surface."""
    limit_tolerance: float | None = None
    up: str | None = None
