import tracemalloc

import numpy as np
import pytest
import trueground as tg
from numpy.testing import assert_allclose, assert_array_equal


class Tensor:
    def __init__(self, array, device=1):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, lambda: (device, 0)


def unaligned(values):
    records = np.zeros(values.shape[:-1], [("tag", "u1"), ("values", values.dtype, values.shape[-1])])
    records["values"] = values
    return records["values"]


LAYOUTS = {
    "packed": np.copy,
    "float64": lambda a: a.astype(float),
    "big-endian": lambda a: a.astype(">f4"),
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "columns": lambda a: np.concatenate([a, a, a], axis=-1)[..., a.shape[-1] : 2 * a.shape[-1]],
    "every other": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "unaligned": unaligned,
    "masked": np.ma.array,
    "long double": lambda a: a.astype(np.longdouble),
}


@pytest.mark.parametrize("layout", [*LAYOUTS.values(), Tensor, np.ndarray.tolist], ids=[*LAYOUTS, "tensor", "list"])
def test_any_layout_has_the_same_heights(rough, xy, layout):
    assert_array_equal(rough.heights(layout(xy)), rough.heights(xy.reshape(-1, 2)).reshape(6, 50))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_is_written_in_place(rough, xy, layout):
    positions = layout(np.concatenate([xy, np.full((6, 50, 1), -1, np.float32)], axis=-1))
    out = layout(np.zeros((6, 50, 3), np.float32))
    rough.clamp(positions)
    assert_array_equal(positions, np.concatenate([xy, rough.heights(xy)[..., None]], axis=-1))
    assert rough.normals(xy, out=out) is out
    assert_array_equal(out, rough.normals(xy))


def test_tensor_is_clamped_in_place(rough, z):
    positions = np.array([[2.0, 1.0, -5.0]])
    rough.clamp(Tensor(positions))
    assert positions[0, 2] == z[1, 2]


def test_shapes_and_types_follow_the_points(rough, z):
    assert [type(rough.heights(one)) for one in [(2, 1), [2.0, 1.0], np.float32([2, 1]), np.int16([2, 1])]] == [
        np.float64,
        np.float64,
        np.float32,
        np.float64,
    ]
    assert rough.heights((2, 1)) == rough.heights(np.array([2.0, 9.0, 1.0])[::2]) == z[1, 2]
    assert rough.heights([[2, 1], [3, 4]]).tolist() == [z[1, 2], z[4, 3]]
    assert rough.heights([]).shape == (0,)
    assert rough.heights(np.zeros((3, 0, 2))).shape == (3, 0)
    assert rough.heights(np.broadcast_to([2.0, 1.0], (4, 2))).tolist() == [z[1, 2]] * 4
    assert rough.contacts([2, 1, 0]).normal.shape == (3,)


def test_out_may_be_a_column_of_the_points_themselves(rough, xy):
    expected = rough.heights(xy)
    rough.heights(xy, out=xy[..., 0])
    assert_array_equal(xy[..., 0], expected)


@pytest.mark.parametrize("origin", [(0, 0), (-3.3, 2.5)])
def test_with_out_nothing_is_allocated(z, random, origin):
    terrain = tg.Terrain.from_grid(z, origin=origin)
    state, out = random.uniform(0, 8, (100_000, 13)).astype(np.float32), np.empty(100_000, np.float32)
    tracemalloc.start()
    terrain.heights(state[:, :2], out=out)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 20_000
    assert_array_equal(out, terrain.heights(state[:, :2].astype(float)))


def test_batch_of_several_chunks_is_answered_whole(rough, random):
    points = random.uniform(0, 8, (1000, 2)).astype(np.float32)
    assert_array_equal(rough.heights(np.tile(points, (1100, 1, 1))), np.tile(rough.heights(points), (1100, 1)))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_miss_has_its_reason(dtype):
    z = np.ma.array(np.int16([[1, 1, 1, 1, 1], [1, 1, -9, 1, 1]]), mask=[[0, 0, 0, 0, 1], [0, 0, 0, 0, 0]])
    terrain, s = tg.Terrain.from_grid(z, nodata=-9, height_scale=0.5), tg.Status
    points = np.ma.array([[0.5, 0.5], [-1, 0], [1.9, 0.95], [3.9, 0.1], [np.inf, 0], [0.5, 0.5]], dtype)
    points[-1, 0] = np.ma.masked
    heights = terrain.heights(points)
    assert heights[0] == 0.5
    assert tg.status(heights).tolist() == [s.OK, s.OUTSIDE, s.HOLE, s.HOLE, s.NON_FINITE, s.NON_FINITE]
    assert tg.status(terrain.heights(dtype([-1, 0]))) == s.OUTSIDE
    assert tg.status(terrain.floors(dtype([0.5, 0.5, 0]))) == s.NOTHING_BELOW
    hits = terrain.cast(dtype([[0.5, 0.5, 2], [0.5, 0.5, 0]]), directions=[0, 0, 1])
    assert tg.status(hits.t).tolist() == [s.CLEAR, s.STARTS_INSIDE]
    assert np.isnan(hits.point).all()
    assert hits.triangle.tolist() == [-1, -1]


def test_masked_position_is_not_moved(rough):
    positions = np.ma.array([[1.0, 1, -5], [2, 2, -5]], mask=[[1, 0, 0], [0, 0, 0]])
    rough.clamp(positions)
    assert positions.data.tolist() == [[1, 1, -5], [2, 2, rough.heights((2, 2))]]


def test_map_coordinates_keep_their_digits_in_any_float(z):
    terrain = tg.Terrain.from_grid(z, origin=(500_000, 5_000_000), spacing=(0.5, -0.5))
    local = tg.Terrain.from_grid(z, spacing=0.5).heights((1.3, 0.7))
    assert_allclose(terrain.heights((500_001.3, 4_999_999.3)), local, atol=1e-6)
    positions = np.float32([[500_001, 4_999_999.5, -1]])
    terrain.clamp(positions)
    assert positions.tolist() == [[500_001, 4_999_999.5, z[1, 2]]]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("xy", lambda t: t.heights(np.zeros((4, 3)))),
        ("xy", lambda t: t.heights([[1, 2], [3]])),
        ("xy", lambda t: t.heights("ab")),
        ("xy", lambda t: t.heights(None)),
        ("xy", lambda t: t.heights(np.zeros((1, 2), complex))),
        ("xy", lambda t: t.heights(Tensor(np.zeros((1, 2)), device=2))),
        ("out", lambda t: t.heights(np.zeros((4, 2)), out=np.zeros(3))),
        ("out", lambda t: t.heights(np.zeros((4, 2)), out=np.zeros(4, int))),
        ("positions", lambda t: t.clamp([[0.0, 0.0, 0.0]])),
        ("positions", lambda t: t.clamp(np.broadcast_to(0.0, (2, 3)))),
        ("yaws", lambda t: t.scan(np.zeros((4, 3)), np.zeros(3), np.zeros((5, 2)))),
        ("radius", lambda t: t.cast([0, 0, 9], [0, 0, 0], radius=-1)),
        ("friction", lambda t: t.collide(np.zeros(3), np.zeros(3), friction=-1)),
        ("fit", lambda t: t.bake(fit="over")),
        ("size", lambda t: t.bake(size=(-1, 2))),
        ("engine", lambda t: t.export("a.bin", engine="quake")),
        ("z", lambda _: tg.Terrain.from_grid([1, 2, 3])),
        ("spacing", lambda _: tg.Terrain.from_grid(np.eye(2), spacing=0)),
        ("diagonal", lambda _: tg.Terrain.from_grid(np.eye(2), diagonal="left")),
        ("backend", lambda _: tg.Terrain.from_grid(np.eye(2), backend="cuda")),
        ("triangles", lambda _: tg.Terrain.from_mesh(np.eye(3), [[0, 1, -1]])),
        ("triangle", lambda _: tg.Terrain.from_mesh(np.eye(3), [[0, 1, 3]])),
        ("levels", lambda _: tg.Cage(np.eye(3), [[0, 1, 2]]).subdivide(0)),
        ("level", lambda _: tg.Cage(np.eye(3), [[0, 1, 2]]).subdivide(40)),
    ],
)
def test_bad_argument_is_named(rough, name, call):
    with pytest.raises(ValueError, match=name):
        call(rough)
