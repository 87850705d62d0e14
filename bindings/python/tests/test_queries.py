import io

import numpy as np
import pytest
import trueground as tg
from numpy.testing import assert_allclose, assert_array_equal

SQUARE = np.array([[0, 0, 0], [4, 0, 0], [4, 2, 0], [0, 2, 0]], float)
HALVES = [[0, 1, 2], [0, 2, 3]]


def plane(kind, up):
    """It rises by 0.5 along x and by 0.25 along the second axis, over 20 by 20 from (-10, -10)."""
    corners = np.array([[-10, -10, -7.5], [10, -10, 2.5], [10, 10, 7.5], [-10, 10, -2.5]])
    z, vertices = corners[[0, 1, 3, 2], 2].reshape(2, 2), corners if up == "z" else corners[:, [0, 2, 1]]
    if kind == "grid":
        return tg.Terrain.from_grid(z, spacing=20, origin=(-10, -10), up=up)
    if kind == "north-up":
        return tg.Terrain.from_grid(z[::-1], spacing=(20, -20), origin=(-10, 10), up=up)
    if kind == "mesh":
        return tg.Terrain.from_mesh(vertices, HALVES, up=up)
    if kind == "cage":
        return tg.Terrain.from_cage(tg.Cage(vertices, [[0, 1, 2, 3]], up=up), 2)
    return tg.Terrain.from_parts([plane("mesh", up), plane("grid", up)])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("up", ["z", "y"])
@pytest.mark.parametrize("kind", ["grid", "north-up", "mesh", "cage", "world"])
def test_every_query_speaks_in_the_users_axes(kind, up, dtype):
    terrain = plane(kind, up).with_backend(verify="full")

    def vector(*xyz):
        return np.array(xyz, dtype)[[0, 1, 2] if up == "z" else [0, 2, 1]]

    def check(found, expected):
        assert_allclose(found, expected, atol=1e-3)

    normal = vector(-0.5, -0.25, 1) / np.sqrt(1.3125)
    check(terrain.bounds, [vector(-10, -10, -7.5), vector(10, 10, 7.5)])
    check(terrain.heights(dtype([[2, 4]])), [2])
    check(terrain.normals(dtype([2, 4])), normal)
    check(terrain.floors(vector(2, 4, 1.8), step=0.3), 2)
    check(terrain.contacts(vector(2, 4, 9)).normal, normal)
    check(terrain.cast(vector(2, 0, 2), directions=vector(0, 1, 0)).point, vector(2, 4, 2))
    assert terrain.is_clear(vector(2, 0, 2), [vector(2, 3, 2), vector(2, 5, 2)]).tolist() == [True, False]
    check(terrain.scan(vector(2, 4, 9), np.pi / 2, [[1, 0], [0, 2]]), [2.25, 1] if up == "z" else [1.75, 3])

    position, velocity = vector(2, 4, 0), vector(0, 0, -1)
    assert terrain.collide(vector(2, 4, 3), position, velocity, restitution=1) == 1
    check(velocity, vector(0, 0, -1) + 2 * normal / np.sqrt(1.3125))
    position = vector(2, 4, 9)
    terrain.clamp(position, offset=1, snap=True)
    check(position, vector(2, 4, 3))
    check(terrain.bake(size=5).terrain.heights((2, 4)), 2)


def test_scan_is_the_heights_of_the_turned_pattern_and_a_miss_spoils_nothing(rough, random):
    positions, yaws, pattern = (
        random.uniform(0, 8, (300, 3)),
        random.uniform(-9, 9, 300),
        random.uniform(-1, 1, (187, 2)),
    )
    positions[7] = np.nan
    turned = (pattern @ [1, 1j]) * np.exp(1j * yaws)[:, None] + (positions[:, :2] @ [1, 1j])[:, None]
    found = rough.scan(positions, yaws, pattern)
    assert_allclose(found, rough.heights(np.stack([turned.real, turned.imag], axis=-1)), atol=1e-5)
    assert 0.8 < np.isfinite(found).mean() < 1


def test_fields_of_one_array_are_collided_in_place():
    state = np.float32([[1, 1, 1, 1, 1, -1, 0, 0, -2]] * 3)
    tg.Terrain.from_grid(np.zeros((3, 3))).collide(state[:, :3], state[:, 3:6], state[:, 6:], restitution=0.5)
    assert_allclose(state, [[1, 1, 1, 1, 1, 0.5, 0, 0, 1]] * 3, atol=1e-3)


@pytest.mark.parametrize("rows", [1, -1])
def test_part_is_scaled_turned_and_moved_and_is_named(rows):
    land = tg.Terrain.from_grid(np.zeros((2, 2)), spacing=(40, 40 * rows), origin=(0, 20 - 20 * rows))
    ramp = tg.Terrain.from_mesh(SQUARE + SQUARE[:, 1:2] * [0, 0, 1], HALVES)
    world = tg.Terrain.from_parts(
        [tg.Part(ramp, (10, 20, 3), (0, 0, 1, 1), (2, 1, 1), "ramp"), tg.Part(land, name="land")]
    )
    contacts = world.contacts([[9.5, 27, 0], [10.5, 27, 0], [-1, 0, 0]])
    assert_allclose(contacts.height, [3.5, 0, np.nan])
    assert [world.part_of(triangle) for triangle in contacts.triangle] == ["ramp", "land", None]


def test_mesh_in_map_coordinates_keeps_its_millimetres():
    origin = np.array([500_000.123, 5_000_000.456, 0])
    terrain = tg.Terrain.from_mesh(SQUARE + SQUARE[:, 1:2] * [0, 0, 1] + origin, HALVES)
    assert_allclose(terrain.heights(origin[:2] + 1.001), 1.001, atol=1e-5)


def test_cube_subdivides_by_the_rules_and_keeps_its_fronts():
    corners = np.array([[x, y, z] for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)])
    faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
    cube = tg.Cage(corners, faces)
    assert_allclose(
        cube.subdivide(1, poses=[corners, 2 * corners]).vertices[:, :8],
        [corners * 5 / 9, corners * 10 / 9],
        atol=1e-6,
    )
    surface = cube.subdivide(2, limit=True)
    assert_allclose(surface.normals[:8], corners / np.sqrt(3), atol=1e-6)
    a, b, c = surface.vertices[surface.triangles.T]
    assert ((np.cross(b - a, c - a) * a).sum(axis=1) > 0).all()
    assert_array_equal(tg.Cage(corners, faces, corners={0: 10}).subdivide(2).vertices[0], corners[0])


def test_doctor_finds_a_transposed_grid_with_the_other_diagonal(random):
    z, xy = random.uniform(0, 9, (9, 9)), random.uniform(0, 8, (40, 2))
    diagnosis = tg.Terrain.from_grid(z).diagnose(xy, tg.Terrain.from_grid(z.T, diagonal="anti").heights(xy))
    assert (diagnosis.fits, diagnosis.best.surface, diagnosis.best.transposed) == (True, "anti", True)


def test_it_says_what_it_is_and_draws_itself(z):
    from matplotlib.image import imread

    z[0, 0] = np.nan
    terrain = tg.Terrain.from_grid(z)
    assert repr(terrain).startswith("<Terrain: grid of 13 x 9 samples; x 0 to 12, y 0 to 8, z ")
    picture = imread(io.BytesIO(terrain._repr_png_()))
    assert (picture.shape, picture[-1, 0, 3], picture[0, 0, 3]) == ((320, 480, 4), 0, 1)


def test_wheel_has_the_pinned_hash():
    assert tg.workload_hash() == tg.HASH == 0x2E3F341DAD0618E0


def test_gpu_has_the_cpus_bits(rough, xy, gpu):
    on_gpu = rough.with_backend(backend=gpu, verify="full")
    assert on_gpu.backend != rough.backend
    assert on_gpu.heights(xy).tobytes() == rough.heights(xy).tobytes()
