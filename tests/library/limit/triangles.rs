use std::collections::HashMap;

use trueground::{Backend, ErrorKind, Heightfield, NoHit, Refiner, Segment, Terrain, TriMesh, io};

use super::*;
use crate::common::shared;

/// The edges that have no partner which runs back.
fn open_edges(triangles: &[[u32; 3]]) -> usize {
    let mut balance = HashMap::<_, i32>::new();
    for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
    }
    balance.values().filter(|&&balance| balance != 0).count()
}

#[test]
fn triangles_have_no_cracks_and_no_point_is_further_from_them_than_is_reported() {
    for (row, cage) in shared_cages().into_iter().chain([(Default::default(), hills())]) {
        let (surface, tolerance) =
            (LimitSurface::new(&cage, &Backend::cpu()).unwrap(), size_of_cage(&cage) / 1500.0);
        let mesh = surface.tessellate(tolerance).unwrap();
        assert!(mesh.distance <= tolerance, "{row:?}");
        let is_closed =
            open_edges(&Vec::from_iter(Refiner::new(&cage, 1, &Backend::cpu()).unwrap().triangles())) == 0;
        assert_eq!(open_edges(&mesh.triangles) == 0, is_closed, "{row:?}");

        // With a floor far below, only a sphere that touches a triangle starts inside.
        let floor = [[-1e3, -1e3, -1e3], [1e3, -1e3, -1e3], [0.0, -1e3, 1e3]];
        let triangles =
            mesh.triangles.iter().copied().chain([[0, 1, 2].map(|k| mesh.positions.len() as u32 + k)]);
        let terrain = Terrain::new(
            TriMesh::new([&mesh.positions, &floor[..]].concat(), triangles).unwrap(),
            &Backend::cpu(),
        )
        .unwrap();
        let radius = mesh.distance + 1e-5 * size_of_cage(&cage);
        for Point { position, .. } in points(&surface, &random_places(&cage, 3000, &mut Random(8))) {
            let touches =
                terrain.hit(Segment::new(position, position).with_radius(radius)).get() != Err(NoHit::Clear);
            assert!(touches, "{row:?}: {position:?}");
        }
    }
}

#[test]
fn flat_cage_needs_no_more_triangles_however_uneven_and_a_hopeless_tolerance_is_refused() {
    let cage = hills();
    let flat = Cage::new(cage.positions().iter().map(|&[x, _, z]| [x, 0.0, z]), cage.faces())
        .unwrap()
        .with_corners(CORNERS)
        .unwrap();
    let mesh = LimitSurface::new(&flat, &Backend::cpu()).unwrap().tessellate(1e-4).unwrap();
    assert_eq!(mesh.triangles.len(), 2 * cage.faces().map(<[u32]>::len).sum::<usize>());
    let surface = LimitSurface::new(&cage, &Backend::cpu()).unwrap();
    for tolerance in [0.0, -1.0, 1e-7, f32::NAN, f32::INFINITY] {
        assert_eq!(surface.tessellate(tolerance).unwrap_err().kind(), ErrorKind::Input);
    }
}

#[test]
fn displacement_follows_the_map_and_is_one_for_both_sides_of_a_seam() {
    let Some(path) = shared("subdivision/cages/uv_cube.obj") else { return };
    let cage = io::read_cage(path, &Default::default()).unwrap();
    let mut refiner = Refiner::new(&cage, 3, &Backend::cpu()).unwrap();
    let (moves, uvs) = (
        refiner.displacements(cage.positions(), |[u, v]| u + 2.0 * v).unwrap(),
        refiner.uvs().unwrap().unwrap(),
    );
    let mut values = vec![Vec::new(); moves.len()];
    for (&vertex, &uv) in refiner.quads().as_flattened().iter().zip(uvs.quads.as_flattened()) {
        values[vertex as usize].push(uvs.values[uv as usize][0] + 2.0 * uvs.values[uv as usize][1]);
    }
    let mut on_seams = 0;
    for ((by, &normal), values) in
        moves.into_iter().zip(refiner.limit(cage.positions()).unwrap().normals).zip(values)
    {
        let (low, high) =
            values.iter().fold((f32::MAX, f32::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let along = Vec3::from(by).dot(normal.into());
        assert!(
            (low - 1e-5..high + 1e-5).contains(&along)
                && Vec3::from(by).abs_diff_eq(Vec3::from(normal) * along, 1e-5)
        );
        on_seams += usize::from(along > low + 1e-3 && along < high - 1e-3);
    }
    assert!(on_seams > 8);

    let map = Heightfield::new([1.0, 3.0, 5.0, f32::NAN], [2, 2]).unwrap();
    assert_eq!(
        [[0.0, 1.0], [0.5, 0.75], [0.25, 0.0], [1.0, 0.0], [1.25, -0.25]].map(|uv| map.at_uv(uv)),
        [1.0, 2.0, 5.0, 0.0, 1.0]
    );
}
