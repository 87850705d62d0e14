//! Ten million points through every CPU path and every adapter.

use trueground::{Backend, Diagonal, Diagonals, Height, Heightfield, Normals, Terrain, Verify};

use crate::common::Random;
use crate::{BACKENDS, aimed_points};

fn field(case: usize, random: &mut Random) -> Heightfield {
    let mut height = |_| {
        let ordinary = 200.0 * (random.unit() - 0.5);
        let odd = [0.0, -0.0, 1e-45, -1e-38, ordinary * 1e-19, 1e9, -1e9, ordinary * 1e7, ordinary, f32::NAN];
        if case.is_multiple_of(2) { ordinary } else { random.pick(&odd[..9 + case / 5]) }
    };
    let field = Heightfield::new((0..301 * 177).map(&mut height).collect::<Vec<_>>(), [301, 177]).unwrap();
    let (spacing, origin) =
        [([1.0, 0.5], [0.0; 2]), ([0.3, 30.0], [0.0; 2]), ([0.7, 1e-3], [-100.1, 7.0])][case % 3];
    let field = field.with_spacing(spacing).unwrap().with_origin(origin).unwrap();
    match Diagonals::ALL.get(case) {
        Some(&pattern) => field.with_diagonals(pattern),
        None => field
            .with_cell_diagonals(|_| random.pick(&[Diagonal::Main, Diagonal::Anti]))
            .with_holes(|_| [(); 2].map(|()| random.below(8) == 0)),
    }
}

fn answers(field: &Heightfield, backend: &Backend, points: &[[f32; 2]], kind: Option<Normals>) -> Vec<u32> {
    let terrain = Terrain::new(field.clone(), backend).unwrap();
    let (mut heights, mut normals) = (vec![Height::default(); points.len()], vec![]);
    let result = match kind {
        Some(kind) => {
            normals.resize(points.len(), [0.0f32; 3]);
            terrain.heights_and_normals(points, kind, &mut heights, &mut normals)
        }
        None => terrain.heights(points, &mut heights),
    };
    result.unwrap_or_else(|error| panic!("{backend}: {error}"));
    [bytemuck::cast_slice(&heights), bytemuck::cast_slice(&normals)].concat()
}

fn compare(points_in_each_field: usize, kind: Option<Normals>) {
    let mut random = Random(7);
    for case in 0..10 {
        let field = field(case, &mut random);
        let points = aimed_points(&field, points_in_each_field, &mut random);
        let expected = answers(&field, &Backend::cpu().with_verify(Verify::Full), &points, kind);
        for backend in BACKENDS.iter() {
            let difference =
                answers(&field, backend, &points, kind).iter().zip(&expected).position(|(a, b)| a != b);
            assert_eq!(difference, None, "{backend}, {field:?}");
        }
    }
}

#[test]
fn no_bit_differs_in_ten_million_heights() {
    compare(1_000_003, None);
}

#[test]
fn no_bit_differs_in_normals() {
    compare(50_001, Some(Normals::Face));
    compare(50_001, Some(Normals::Smooth));
}

#[test]
fn batch_size_changes_no_bit() {
    let mut random = Random(3);
    let field = field(7, &mut random);
    let points = aimed_points(&field, 1000, &mut random);
    let whole = answers(&field, &Backend::cpu(), &points, None);
    for (backend, size) in BACKENDS.iter().flat_map(|backend| [15, 17, 129].map(|size| (backend, size))) {
        let pieces: Vec<_> =
            points.chunks(size).flat_map(|piece| answers(&field, backend, piece, None)).collect();
        assert_eq!(pieces, whole, "{backend}");
    }
}
