import os
import signal
from pathlib import Path

import numpy as np
import pytest
import trueground as tg

ROOT = Path(__file__).parents[3]

# A job in the background inherits an ignored SIGINT, and Python then installs no handler.
signal.signal(signal.SIGINT, signal.default_int_handler)


def skip(what):
    assert "TRUEGROUND_REQUIRE_ALL" not in os.environ, f"{what} is missing"
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    return folder if folder.is_dir() else skip("../shared")


@pytest.fixture(scope="session")
def gpu():
    try:
        tg.Terrain.from_grid(np.zeros((2, 2)), backend="gpu")
    except RuntimeError:
        skip("a GPU adapter")
    return "gpu"


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def z(random):
    return random.uniform(0, 4, (9, 13)).astype(np.float32)


@pytest.fixture
def rough(z):
    return tg.Terrain.from_grid(z)


@pytest.fixture
def xy(random):
    return random.uniform(0, 8, (6, 50, 2)).astype(np.float32)
