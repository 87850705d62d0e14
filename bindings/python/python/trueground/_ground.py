"""Native ground that can be made again: after pickling, and in a forked child that cannot use its parent's."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import _native
from ._options import Compute

_ALL: weakref.WeakSet[Ground] = weakref.WeakSet()


class Ground:
    """What `make(*recipe, compute)` returns, and the way to get that again."""

    _inner: _native.Terrain

    def __init__(
        self, make: Callable[..., _native.Terrain], recipe: tuple[Any, ...], up: str, compute: Compute
    ) -> None:
        self._make, self._recipe, self._up, self._compute = make, recipe, up, compute
        self._inner = make(*recipe, compute)
        self._position, self._scale = self._inner.anchor()
        is_plain = self._position == [0, 0] and self._scale[0] == abs(self._scale[1]) == 1
        # Only then may the native half take float32 as it is, which it counts from the anchor.
        self._is_local = is_plain and (up == "z" or self._scale[1] > 0)
        _ALL.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._make, self._recipe, self._up, self._compute)

    def _sources(self) -> Iterator[Path]:
        """The files that it was read from."""
        for item in self._recipe:
            if isinstance(item, Path):
                yield from (item, *_native.files_beside(item))
            elif isinstance(item, list):
                yield from (path for part in item if isinstance(part, tuple) for path in part[0]._sources())

    def _live(self) -> _native.Terrain:
        try:
            return self._inner
        except AttributeError:
            self._inner = self._make(*self._recipe, self._compute)
            return self._inner


def _after_fork() -> None:
    may_be_locked = _native.after_fork()
    for ground in _ALL:
        if (may_be_locked or ground._compute.backend != "cpu") and hasattr(ground, "_inner"):
            # Freeing it would wait for threads that are gone.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(ground._inner))
            del ground._inner


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
