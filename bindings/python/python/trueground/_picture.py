"""The ground as a notebook shows it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._queries import Queries

SIDE = 480
LIGHT = (-0.5, 0.5, 0.7071)


def shaded(ground: Queries, bounds: NDArray[np.float64]) -> bytes:
    """A PNG of it from above, lit from the upper left. Where there is none, it is transparent."""
    order = [0, 1, 2] if ground._up == "z" else [0, 2, 1]
    low, high = bounds[:, order[:2]]
    lengths = (high - low) * np.abs(ground._scale)
    width, height = np.maximum(np.round(SIDE * lengths / (lengths.max() or 1)), 1).astype(int).tolist()
    x, second = (low[k] + (high[k] - low[k]) * (np.arange(n) + 0.5) / n for k, n in enumerate((width, height)))
    # From above, y runs up the page and z down it.
    is_z_up = ground._up == "z"
    normals = ground.normals(np.stack(np.meshgrid(x, second[::-1] if is_z_up else second), axis=-1))[..., order]
    light = (normals * (1, 1 if is_z_up else -1, 1)) @ LIGHT
    pixels = np.stack([40 + 215 * np.clip(np.nan_to_num(light), 0, 1), 255 * np.isfinite(light)], axis=-1)
    return _native.grey_png(pixels.astype(np.uint8).tobytes(), width, height)
