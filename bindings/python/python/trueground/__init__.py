"""Where is the ground? Triangle-exact heights, casts and bakes for NumPy arrays.

Make a `Terrain` from arrays or `open` a file, and ask it. Arrays are Z-up unless you say otherwise.
"""

from . import _native
from ._bakes import Export
from ._cage import Cage
from ._files import open
from ._options import workload_hash
from ._results import (
    Baked,
    Certificate,
    Contacts,
    Diagnosis,
    Explanation,
    GroundWarning,
    Hits,
    LimitPoints,
    Status,
    Surface,
    Tessellation,
    VerificationError,
    Written,
    status,
)
from ._terrain import Part, Terrain

__version__: str = _native.VERSION
HASH: int = _native.HASH
"""What `workload_hash` returns on a backend that is right."""
NUMERICS_VERSION: int = _native.NUMERICS_VERSION
"""It changes whenever any result changes by a bit."""

__all__ = [
    "HASH",
    "NUMERICS_VERSION",
    "Baked",
    "Cage",
    "Certificate",
    "Contacts",
    "Diagnosis",
    "Explanation",
    "Export",
    "GroundWarning",
    "Hits",
    "LimitPoints",
    "Part",
    "Status",
    "Surface",
    "Terrain",
    "Tessellation",
    "VerificationError",
    "Written",
    "open",
    "status",
    "workload_hash",
]
