"""Against programs that we did not write."""

import mujoco
import numpy as np
import rasterio
import trueground as tg
from matplotlib.tri import LinearTriInterpolator, Triangulation
from numpy.testing import assert_allclose, assert_array_equal


def test_matplotlib_interpolates_the_same_triangles(random):
    x, y, z = vertices = random.uniform(0, 10, (3, 200))
    delaunay, points = Triangulation(x, y), random.uniform(-1, 11, (5000, 2))
    expected = LinearTriInterpolator(delaunay, z)(*points.T).filled(np.nan)
    assert_allclose(tg.Terrain.from_mesh(vertices.T, delaunay.triangles).heights(points), expected, atol=2e-3)


def test_rasterio_has_the_same_values_at_pixel_centres(shared, random):
    for name in [
        "big_butte.tif",
        "derived_nodata_f32.tif",
        "derived_south_up_f32.tif",
        "west_bijou_gully.asc",
    ]:
        path = shared / "data/heightmaps" / name
        with rasterio.open(path) as raster:
            rows, columns = random.integers(0, raster.shape, (2000, 2)).T
            centres, values = (
                np.transpose(raster.xy(rows, columns)),
                raster.read(1, masked=True)[rows, columns],
            )
        found, expected = tg.open(path).heights(centres), values.astype(np.float32).filled(np.nan)
        # A lone sample among holes has no triangle.
        assert np.isfinite(found).sum() > 0.95 * np.isfinite(expected).sum()
        assert_array_equal(found[np.isfinite(found)], expected[np.isfinite(found)], name)


def test_mujoco_rays_meet_a_map_that_was_baked_for_it(shared, random, tmp_path):
    source = tg.open(shared / "data/heightmaps/jacksboro_fault_dem.npy", spacing=0.5, height_scale=0.01)
    written = source.export(tmp_path / "map.bin", engine="mujoco", size=(65, 49)).write()
    size, position = (written.settings[key].replace(",", "") for key in ("hfield size", "geom pos"))
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><asset><hfield name="h" file="{written.paths[0]}" size="{size}"/></asset>
        <worldbody><geom type="hfield" hfield="h" pos="{position}"/></worldbody></mujoco>"""
    )
    data, points = mujoco.MjData(model), random.uniform(*source.bounds[:, :2], (500, 2))
    mujoco.mj_forward(model, data)
    theirs = [50 - mujoco.mj_rayHfield(model, data, 0, [*point, 50], [0, 0, -1]) for point in points]
    assert_allclose(theirs, tg.open(written.paths[0]).heights(points), atol=1e-4)
    assert np.abs(theirs - source.heights(points)).max() <= written.certificate.distance + 1e-4
