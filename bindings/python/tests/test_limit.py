import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trueground as tg
from numpy.testing import assert_allclose, assert_array_equal

HILL = np.array([[k % 3, k // 3, 9 * (k == 4)] for k in range(9)], float)
QUADS = [[k, k + 1, k + 4, k + 3] for k in (0, 1, 3, 4)]
FAR = np.array([500_000, 4_000_000, 0])


def test_places_broadcast_and_a_bad_one_is_its_own_answer():
    cage = tg.Cage(HILL + FAR, QUADS, uvs=HILL[:, :2] / 2, holes=[3])
    points = cage.evaluate([[0], [-1], [3]], [[1, 1], [0.5, 1], [2, 0]], verify="full")
    assert_allclose(points.position[0, :2] - FAR, [[1, 1, 4], [0.5, 1, 2.75]], atol=1e-5)
    assert_allclose([points.du[0, 1], points.dv[0, 1], points.normal[0, 0]], [[1, 0, 4.5], *np.eye(3)[1:]], atol=1e-5)
    assert_allclose(points.texture[0, 1], [0.25, 0.5], atol=1e-6)
    assert points.status[:, 0].tolist() == [tg.Status.OK, tg.Status.NO_SUCH_FACE, tg.Status.HOLE]
    assert points.status[0, 2] == tg.Status.OUTSIDE
    assert_array_equal(np.isnan(points.position).all(axis=-1), points.status != tg.Status.OK)
    assert cage.evaluate([], []).position.shape == (0, 3)
    assert tg.Cage(HILL, QUADS).evaluate(0, [0, 0]).texture is None
    with pytest.raises(ValueError, match="face holds float64"):
        cage.evaluate(0.5, [0, 0])
    with pytest.raises(ValueError, match="pose has shape"):
        cage.evaluate(0, [0, 0], pose=HILL[1:])


def test_threads_each_get_their_own_pose_and_the_next_call_the_rest_pose():
    cage = tg.Cage(HILL + FAR, QUADS)

    def top(scale):
        return cage.evaluate(0, np.ones((5000, 2)), pose=HILL * [1, 1, scale] + FAR).position[-1] - FAR

    with ThreadPoolExecutor(4) as pool:
        assert_allclose(list(pool.map(top, range(40))), [[1, 1, 4 * scale] for scale in range(40)], atol=1e-4)
    for own in (cage, pickle.loads(pickle.dumps(cage))):
        assert_allclose(own.evaluate(0, [1, 1]).position - FAR, [1, 1, 4], atol=1e-5)


def test_limit_is_ground_with_the_same_bits_on_a_gpu(random, gpu):
    cage, places = tg.Cage(HILL, QUADS), (random.integers(4, size=500), random.uniform(0.01, 0.99, (500, 2)))
    points, terrain = cage.evaluate(*places), tg.Terrain.from_cage(cage, "limit", limit_tolerance=0.1)
    heights = terrain.heights(points.position[:, :2])
    assert_allclose(heights, points.position[:, 2], atol=1e-5)
    assert_array_equal(terrain.with_backend(backend=gpu).heights(points.position[:, :2]), heights)
    assert_array_equal(cage.evaluate(*places, backend=gpu).position, points.position)
    with pytest.raises(ValueError, match="limit_tolerance needs"):
        tg.Terrain.from_cage(cage, 2, limit_tolerance=0.1)


@pytest.mark.parametrize("up", [None, "y", "z"])
def test_triangles_of_a_file_keep_their_fronts_and_lie_on_its_ground(shared, up):
    path = shared / "subdivision/cages/uv_cube.obj"
    mesh, terrain = tg.Cage.open(path, up=up).tessellate(0.01), tg.open(path, subdivide="limit", up=up)
    assert 0 < mesh.distance <= 0.01
    assert mesh.uv_triangles.shape == mesh.triangles.shape
    a, b, c = mesh.vertices[mesh.triangles.T]
    assert ((np.cross(b - a, c - a) * mesh.normals[mesh.triangles[:, 0]]).sum(axis=1) > 0).all()
    axis = 1 if up == "y" else 2
    top = mesh.vertices[mesh.normals[:, axis] > 0.5]
    assert_allclose(terrain.heights(np.delete(top, axis, axis=1)), top[:, axis], atol=1e-5)


def test_picture_displaces_each_pose_through_the_uvs():
    flat = HILL * [1, 1, 0]
    cage = tg.Cage(flat, QUADS, uvs=flat[:, :2] / 2)
    surface = cage.subdivide(2, poses=[flat, flat + np.array([0, 0, 7])], displace=[[0, 0], [0, 4]], displace_scale=0.5)
    heights = [tg.Terrain.from_mesh(own, surface.triangles).heights([[1.5, 0.5], [1, 1]]) for own in surface.vertices]
    assert_allclose(heights, [[2, 0.5], [9, 7.5]], atol=1e-5)
    with pytest.raises(ValueError, match="no UVs"):
        tg.Cage(flat, QUADS).subdivide(1, displace=np.zeros((2, 2)))
