import multiprocessing
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trueground as tg
from numpy.testing import assert_array_equal


def test_every_kind_of_ground_is_pickled(rough, xy):
    cage = tg.Cage([[0, 0, 0], [9, 0, 1], [9, 9, 0], [0, 9, 5]], [[0, 1, 2, 3]], corners={0: 1})
    mesh = tg.Terrain.from_mesh(*(lambda surface: (surface.vertices, surface.triangles))(cage.subdivide(2)))
    world = tg.Terrain.from_parts([rough, tg.Part(mesh, (1, 0, 0))])
    for terrain in [rough, mesh, world, tg.Terrain.from_cage(cage, 1), rough.bake(size=5).terrain]:
        assert_array_equal(pickle.loads(pickle.dumps(terrain)).heights(xy), terrain.heights(xy))


def test_ground_is_a_copy_of_its_array(z):
    terrain, before = tg.Terrain.from_grid(z), z[1, 1]
    z[:] = 0
    assert pickle.loads(pickle.dumps(terrain)).heights((1, 1)) == before


def test_threads_share_a_terrain(rough, random):
    batches = random.uniform(0, 8, (16, 50_000, 2))
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(rough.heights, batches)), rough.heights(batches))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("case", ["threads", "busy", "gpu"])
def test_forked_worker_does_not_hang(z, random, case, request):
    terrain = tg.Terrain.from_grid(z, backend=request.getfixturevalue("gpu") if case == "gpu" else "cpu")
    points, is_done = random.uniform(0, 8, (400_000, 2)), threading.Event()
    expected = terrain.heights(points)

    def keep_busy():
        while case == "busy" and not is_done.is_set():
            terrain.heights(points)

    def work():
        assert_array_equal(terrain.heights(points), expected)
        assert terrain.bake(size=40, fit="above").certificate.below == 0

    other, worker = (
        threading.Thread(target=keep_busy),
        multiprocessing.get_context("fork").Process(target=work, daemon=True),
    )
    other.start()
    worker.start()
    is_done.set()
    worker.join(120)
    other.join()
    assert worker.exitcode == 0


def test_progress_counts_pieces_and_ctrl_c_leaves_whole_tiles_to_resume_from(rough, tmp_path):
    export, told = rough.export(tmp_path / "map.r32", tile=4), []

    def interrupt(done, total):
        told.append((done, total))
        if done == 3:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        export.write(progress=interrupt)
    assert told == [(1, 6), (2, 6), (3, 6)]
    kept = {path: path.stat().st_ino for path in tmp_path.iterdir()}
    assert len(kept) == 4
    export.write()
    assert len(list(tmp_path.iterdir())) == 12
    assert all(path.stat().st_ino == number for path, number in kept.items())


def test_gil_is_released(rough, random):
    points, out = random.uniform(0, 8, (1_000_000, 2)), np.full(1_000_000, -1.0)
    worker = threading.Thread(target=lambda: rough.with_backend(threads=False).heights(points, out=out))
    was_seen_at_work = False
    worker.start()
    while worker.is_alive():
        was_seen_at_work |= out[0] != -1 and out[-1] == -1
    assert was_seen_at_work
