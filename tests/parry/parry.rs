//! Our answers and our files, against parry.

#[path = "../common/mod.rs"]
mod common;

use common::Random;
use glam::Vec3;
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{HeightField, HeightFieldCellStatus, TriMesh};
use parry3d::utils::Array2;
use trueground::io::{self, Export, ExportOptions};
use trueground::{Backend, Bake, Diagonal, Engine, Fit, Heightfield, NoHit, Segment, Terrain};

#[test]
fn parry_has_the_same_triangles_and_gives_them_back() {
    let mut random = Random(1);
    let samples = (0..17 * 9).map(|_| if random.below(20) == 0 { f32::NAN } else { 10.0 * random.unit() });
    let field =
        Heightfield::new(samples.collect::<Vec<_>>(), [17, 9]).unwrap().with_spacing([0.5, 2.0]).unwrap();
    let field = field.with_cell_diagonals(|_| random.pick(&[Diagonal::Main, Diagonal::Anti]));
    let field =
        field.with_holes(|_| [random.below(5) == 0, random.below(5) == 0]).with_origin([3.0, -1.0]).unwrap();

    let layout = field.to_parry();
    let heights = Array2::new(layout.rows, layout.columns, layout.heights.clone());
    let mut shape = HeightField::new(heights, layout.scale.into());
    for (status, &bits) in shape.cells_statuses_mut().data_mut().iter_mut().zip(&layout.statuses) {
        *status = HeightFieldCellStatus::from_bits(bits).unwrap();
    }
    let size = [layout.rows, layout.columns];
    let back =
        Heightfield::from_parry(shape.heights().data(), size, shape.scale(), &layout.statuses).unwrap();
    assert!(back.triangles().eq(field.triangles()));

    let [ours, back] = [field, back].map(|field| Terrain::new(field, &Backend::cpu()).unwrap());
    for _ in 0..5000 {
        let [x, z] = [4.5, 8.5].map(|reach| reach * (2.0 * random.unit() - 1.0));
        let ray = Ray::new([x, 11.0, z].into(), [0.0, -1.0, 0.0].into());
        let theirs = shape.cast_local_ray(&ray, 20.0, false).map_or(-1.0, |t| 11.0 - t);
        for found in
            [ours.height([x + layout.translation[0], z + layout.translation[2]]), back.height([x, z])]
        {
            assert!(
                (found.get().unwrap_or(-1.0) - theirs).abs() < 5e-5,
                "at {x}, {z}: {found:?}, not {theirs}"
            );
        }
    }
}

#[test]
fn parry_agrees_with_a_diagonal_and_holes_for_each_cell() {
    let (mut random, [columns, rows]) = (Random(5), [33, 21]);
    let samples: Vec<_> = (0..columns * rows).map(|_| 10.0 * random.unit()).collect();
    let mut theirs = HeightField::new(
        Array2::from_fn(rows, columns, |j, i| samples[j * columns + i]),
        Vector::new(16.0, 1.0, 40.0),
    );
    for status in theirs.cells_statuses_mut().data_mut() {
        let removed = if random.below(6) == 0 {
            HeightFieldCellStatus::CELL_REMOVED
        } else {
            HeightFieldCellStatus::empty()
        };
        *status = random.pick(&[HeightFieldCellStatus::empty(), HeightFieldCellStatus::ZIGZAG_SUBDIVISION])
            | removed;
    }
    let has = |[i, j]: [u32; 2], flag| theirs.cell_status(j as usize, i as usize).contains(flag);
    let ours = Heightfield::new(samples.clone(), [33, 21]).unwrap().with_spacing([0.5, 2.0]).unwrap();
    let ours = ours
        .with_origin([-8.0, -20.0])
        .unwrap()
        .with_holes(|cell| [has(cell, HeightFieldCellStatus::CELL_REMOVED); 2]);
    let ours = ours.with_cell_diagonals(|cell| {
        if has(cell, HeightFieldCellStatus::ZIGZAG_SUBDIVISION) { Diagonal::Main } else { Diagonal::Anti }
    });

    let points: Vec<_> =
        (0..20_000).map(|_| [18.0 * random.unit() - 9.0, 42.0 * random.unit() - 21.0]).collect();
    let ours = Terrain::new(ours, &Backend::cpu()).unwrap();
    for [x, z] in points {
        let found = ours.height([x, z]).get();
        let hit = theirs.cast_local_ray(&Ray::new(Vector::new(x, 11.0, z), -Vector::Y), 20.0, false);
        assert_eq!(hit.is_some(), found.is_ok(), "at {x}, {z}");
        assert!((hit.map_or(0.0, |t| 11.0 - t) - found.unwrap_or(0.0)).abs() <= 5e-5, "at {x}, {z}");
    }
}

#[test]
fn parry_agrees_on_casts_through_real_meshes() {
    for file in common::shared("data/meshes").into_iter().flat_map(|folder| folder.read_dir().unwrap()) {
        let (path, mut random) = (file.unwrap().path(), Random(1));
        let mesh = io::read_mesh(&path, &Default::default()).unwrap();
        let theirs =
            TriMesh::new(mesh.vertices().iter().map(|&at| at.into()).collect(), mesh.triangles().to_vec())
                .unwrap();
        let ([low, high], ours) =
            (mesh.bounds().map(Vec3::from), Terrain::new(mesh, &Backend::cpu()).unwrap());
        for _ in 0..300 {
            let [start, end] = [(); 2]
                .map(|()| low + (high - low) * Vec3::from([(); 3].map(|()| 1.2 * random.unit() - 0.1)));
            let ray = Ray::new(start.to_array().into(), (end - start).to_array().into());
            match (ours.hit(Segment::new(start, end)).get(), theirs.cast_local_ray(&ray, 1.0, false)) {
                (Err(NoHit::StartsInside), _) | (Err(NoHit::Clear), None) => {}
                (Ok(hit), Some(t)) if (hit.t - t).abs() < 1e-4 => {}
                both => panic!("{}: from {start} to {end}: {both:?}", path.display()),
            }
        }
    }
}

#[test]
fn parry_answers_within_the_certificate_of_the_rapier_file() {
    let mut random = Random(1);
    let field =
        Heightfield::new(Vec::from_iter((0..27 * 21).map(|_| (100 + random.below(900)) as f32)), [27, 21])
            .unwrap();
    let field = field.with_spacing([32, 32]).unwrap().with_origin([64.0, -128.0]).unwrap();
    let (source, bake) =
        (Terrain::new(field, &Backend::cpu()).unwrap(), Bake::new().with_size([17, 9]).with_fit(Fit::Above));
    let options = ExportOptions::new("map.r32", Some(Engine::Rapier)).unwrap();
    let file = Export::new(&source, &bake, &options).unwrap().file([0, 0], || ()).unwrap();

    let numbers = |name: &str| -> Vec<f32> {
        let (_, list) = file.sidecar.import_settings().find(|(own, _)| *own == name).unwrap();
        list.split(',').map(|number| number.trim().parse().unwrap()).collect()
    };
    let (size, scale, middle) = (numbers("nrows, ncols"), numbers("scale"), numbers("translation"));
    let heights = file.heightmap.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let shape = HeightField::new(
        Array2::new(size[0] as usize, size[1] as usize, heights),
        [scale[0], scale[1], scale[2]].into(),
    );
    let above = file.sidecar.certificate().unwrap().above().distance() as f32;
    for _ in 0..20_000 {
        let [x, z] = [64.5 + 831.0 * random.unit(), -127.5 + 639.0 * random.unit()];
        let ray = Ray::new([x - middle[0], 2000.0, z - middle[2]].into(), [0.0, -1.0, 0.0].into());
        let gap = 2000.0
            - shape.cast_local_ray(&ray, 4000.0, false).unwrap()
            - source.height([x, z]).get().unwrap();
        assert!((-0.01..above + 0.01).contains(&gap), "{gap} at {x}, {z}");
    }
}
