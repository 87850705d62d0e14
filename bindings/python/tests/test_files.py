import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trueground as tg
from numpy.testing import assert_array_equal

COMMAND = Path(sys.executable).with_name("trueground")


def run(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "name",
    ["heightmaps/mackay.tif", "heightmaps/N57E011.hgt.gz", "meshes/dungeon.obj", "levels/godot_room.glb"],
)
def test_file_answers_as_it_does_for_the_command(shared, random, tmp_path, name):
    terrain = tg.open(shared / "data" / name)
    points = random.uniform(*terrain.bounds[:, :2], (300, 2))
    np.save(tmp_path / "points.npy", points)
    assert run("height", shared / "data" / name, tmp_path / "points.npy", "-o", tmp_path / "out.npy").returncode == 0
    assert_array_equal(terrain.heights(points), np.load(tmp_path / "out.npy")[:, 2].astype(np.float32))


def test_bake_has_the_commands_bytes_and_spares_its_source(shared, tmp_path):
    source = Path(shutil.copy(shared / "data/heightmaps/big_butte.tif", tmp_path))
    terrain = tg.open(source)
    written = terrain.export(tmp_path / "ours.tif", size=(60, 50), fit="above").write()
    run("bake", source, "-o", tmp_path / "its.tif", "--out-size", "60x50", "--fit", "above")
    assert written.paths[0].read_bytes() == (tmp_path / "its.tif").read_bytes()
    baked = terrain.bake(size=(60, 50), fit="above")
    assert_array_equal(baked.heights, tg.open(written.paths[0]).bake().heights)
    assert baked.certificate.above == written.certificate.above > baked.certificate.below == 0
    with pytest.raises(ValueError, match="read from"):
        terrain.export(source, size=9).write()


def test_tiles_open_as_a_world_whole_or_in_part(rough, xy, tmp_path):
    assert len(rough.export(tmp_path / "tiles/map.r32", tile=4).write().paths) == 6
    assert_array_equal(tg.open(tmp_path / "tiles").heights(xy), rough.heights(xy))
    assert np.isnan(tg.open(tmp_path / "tiles", area=((0, 0), (1, 1))).heights([(1, 1), (11, 7)])).tolist() == [
        False,
        True,
    ]


def test_pickle_outlives_the_file_and_its_sidecar(tmp_path):
    (tmp_path / "map.r8").write_bytes(bytes([0, 0, 0, 8]))
    (tmp_path / "map.r8.json").write_text(json.dumps({"format": 1, "height_scale": 0.5, "colour": 1}))
    with pytest.warns(tg.GroundWarning, match="colour") as warned:
        pickled = pickle.dumps(tg.open(tmp_path / "map.r8", edge="pixel"))
    assert warned[0].filename == __file__
    shutil.rmtree(tmp_path)
    with pytest.warns(tg.GroundWarning):
        assert pickle.loads(pickled).heights((1.4, 1.4)) == 4


def test_bad_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.tif"):
        tg.open(tmp_path / "gone.tif")
    (tmp_path / "map.r16").write_bytes(bytes(12))
    with pytest.raises(ValueError, match=r"map\.r16.*`size`"):
        tg.open(tmp_path / "map.r16")
    with pytest.raises(OSError, match=r"map\.r16"):
        tg.open("demo").export(tmp_path / "map.r16/a.png", size=9).write()


def test_command_has_its_name_and_its_exit_codes():
    assert run("--version").stdout == f"trueground {tg.__version__}\n"
    assert [run("info", "gone.tif").returncode, run("height").returncode] == [1, 2]
