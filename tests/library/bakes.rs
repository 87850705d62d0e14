//! Bakes and their certificates, against a search that tries every pair of edges.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use trueground::{
    Anchor, Backend, Bake, Baker, Certificate, Diagonal, Diagonals, Fit, Ground, Height, Heightfield,
    Quantizer, Terrain, TriMesh,
};

use crate::common::Random;
use crate::{BACKENDS, both_backends, rough_field};

const FITS: [Fit; 3] = [Fit::Exact, Fit::Above, Fit::Below];

type Triangle = [DVec3; 3];

fn on_cpu(ground: impl Into<Ground>) -> Terrain {
    Terrain::new(ground, &Backend::cpu()).unwrap()
}

fn triangles(ground: &Ground) -> Vec<Triangle> {
    let mesh = match ground {
        Ground::Grid(field) => &field.to_mesh().unwrap(),
        Ground::Mesh(mesh) => mesh,
        _ => unreachable!(),
    };
    let corner = |vertex: u32| Vec3::from(mesh.vertices()[vertex as usize]).as_dvec3();
    mesh.triangles().iter().map(|triangle| triangle.map(corner)).collect()
}

/// The highest of the triangles that have the point, or miss it by at most `slack` of their size.
fn top(triangles: &[Triangle], point: DVec2, slack: f64) -> Option<f64> {
    let height = |&[a, b, c]: &Triangle| {
        let areas =
            DVec3::from([(b, c), (c, a), (a, b)].map(|(p, q)| (p.xz() - point).perp_dot(q.xz() - point)));
        let weights = areas / (b - a).xz().perp_dot((c - a).xz());
        (weights.is_finite() && weights.min_element() >= -slack)
            .then(|| weights.dot(DVec3::new(a.y, b.y, c.y)))
    };
    triangles.iter().filter_map(height).reduce(f64::max)
}

/// The greatest gaps above and below, over every vertex and every crossing of two edges.
fn searched(source: &Ground, baked: &Heightfield) -> [f64; 2] {
    let (source, baked) = (triangles(source), triangles(&baked.clone().into()));
    let edges = |all: &[Triangle]| -> Vec<_> {
        all.iter()
            .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)])
            .map(|(a, b)| (a.xz(), (b - a).xz()))
            .collect()
    };
    let mut points: Vec<_> = source.iter().chain(&baked).flatten().map(|corner| corner.xz()).collect();
    for (a, r) in edges(&source) {
        for (b, s) in edges(&baked) {
            let [t, u] = [s, r].map(|other| (b - a).perp_dot(other) / r.perp_dot(s));
            points.extend([t, u].iter().all(|t| (0.0..=1.0).contains(t)).then(|| a + t * r));
        }
    }
    let gaps = points.into_iter().filter_map(|at| Some(top(&baked, at, 1e-12)? - top(&source, at, 1e-12)?));
    gaps.fold([0.0; 2], |[above, below], gap| [above.max(gap), below.max(-gap)])
}

fn distances(certificate: Certificate) -> [f64; 2] {
    [certificate.above().distance(), certificate.below().distance()]
}

fn bits(field: &Heightfield) -> Vec<u32> {
    field.vertices().map(|[_, y, _]| y.to_bits()).collect()
}

/// A rough field whose vertices have also moved sideways.
fn sheet(side: u32, random: &mut Random) -> TriMesh {
    let field = rough_field(side, random);
    let moved = field.vertices().map(|[x, y, z]| [x + 0.1 * random.unit(), y, z + 0.2 * random.unit()]);
    TriMesh::new(moved.collect::<Vec<_>>(), field.triangles()).unwrap()
}

/// Triangles that cut through each other, over a floor.
fn tangle(count: u32, random: &mut Random) -> TriMesh {
    let floor =
        [[0.0, 0.0], [9.0, 0.0], [0.0, 9.0], [9.0, 0.0], [0.0, 9.0], [9.0, 9.0]].map(|[x, z]| [x, 0.5, z]);
    let corners = (0..3 * count).map(|_| [9.0 * random.unit(), 3.0 * random.unit(), 9.0 * random.unit()]);
    TriMesh::new(corners.chain(floor), (0..count + 2).map(|k| [3 * k, 3 * k + 1, 3 * k + 2])).unwrap()
}

fn holed(side: u32, random: &mut Random) -> Heightfield {
    let samples =
        (0..side * side).map(|_| if random.below(14) == 0 { f32::NAN } else { 4.0 * random.unit() });
    let field = Heightfield::new(samples.collect::<Vec<_>>(), [side, side]).unwrap();
    let field = field.with_cell_diagonals(|_| random.pick(&[Diagonal::Main, Diagonal::Anti]));
    field.with_holes(|_| [random.below(9) == 0, random.below(9) == 0])
}

fn any_ground(case: u32, side: u32, random: &mut Random) -> Ground {
    match case % 4 {
        0 => rough_field(side, random).into(),
        1 => holed(side, random).into(),
        2 => sheet(side, random).into(),
        _ => tangle(side, random).into(),
    }
}

fn any_bake(ground: &Ground, fit: Fit, most: u32, random: &mut Random) -> Bake {
    let mut bake = Bake::new().with_fit(fit).with_diagonals(random.pick(Diagonals::ALL));
    if random.below(2) == 0 {
        bake = bake
            .with_quantizer(Quantizer::spanning(ground.bounds().map(|corner| corner[1]), 0..=255).unwrap());
    }
    if random.below(3) == 0 {
        bake = bake.with_holes_filled();
    }
    bake.with_size([5 + random.below(most), 5 + random.below(most)])
}

#[test]
fn the_certificate_is_the_worst_of_all_vertices_and_edge_crossings() {
    let mut random = Random(1);
    for case in 0..96 {
        let (ground, fit) = (any_ground(case, 7, &mut random), FITS[case as usize % 3]);
        let baked = on_cpu(ground.clone()).bake(&any_bake(&ground, fit, 9, &mut random)).unwrap();
        let ([above, below], found) = (distances(baked.certificate()), searched(&ground, baked.field()));
        assert_eq!(baked.certificate().is_bound(), case % 4 == 3);
        assert!((below - found[1]).abs() < 1e-8, "case {case}: {below} below, found {found:?}");
        // Beside a cliff, or where layers cross, the search has no point.
        let is_reached = baked.certificate().is_bound() || found[0] > above - 1e-8;
        assert!(found[0] < above + 1e-8 && is_reached, "case {case}: {above} above, found {found:?}");
        assert!(fit != Fit::Above || below == 0.0, "case {case}: {below} below");
        assert!(fit != Fit::Below || above == 0.0, "case {case}: {above} above");
    }
}

#[test]
fn a_grid_that_is_much_finer_is_certified_as_its_mesh_is_and_fitted_in_tiles() {
    let mut random = Random(11);
    for case in 0..12 {
        let field = if case % 2 == 0 { rough_field(97, &mut random) } else { holed(97, &mut random) };
        let (fit, size) = (FITS[case % 3], [[13, 7], [11, 14], [3, 3], [25, 25]][case / 3]);
        let bake = Bake::new().with_size(size).with_fit(fit).with_diagonals(random.pick(Diagonals::ALL));
        let terrain = on_cpu(field.clone());
        let baked = terrain.bake(&bake).unwrap();
        let of_mesh = distances(on_cpu(field.to_mesh().unwrap()).gap_to(baked.field()).unwrap());
        let own = distances(baked.certificate());
        assert!((0..2).all(|k| (own[k] - of_mesh[k]).abs() < 1e-8), "case {case}: {own:?}, {of_mesh:?}");
        assert!((fit != Fit::Above || own[1] == 0.0) && (fit != Fit::Below || own[0] == 0.0), "case {case}");
        let tile = Baker::new(&terrain, &bake.with_tiles(2)).unwrap().tile([0, 0]).unwrap();
        assert_eq!(bits(tile.field())[..3], bits(baked.field())[..3]);
    }
}

#[test]
fn the_gap_lies_where_the_certificate_says_even_among_layers() {
    let mut random = Random(2);
    for case in 0..24 {
        let ground = any_ground(case, 12, &mut random);
        let baked = on_cpu(ground.clone()).bake(&any_bake(&ground, Fit::Exact, 20, &mut random)).unwrap();
        let (source, grid) = (triangles(&ground), triangles(&baked.field().clone().into()));
        for (gap, sign) in [(baked.certificate().above(), 1.0), (baked.certificate().below(), -1.0)] {
            let around =
                (0..720).map(|k| DVec2::from(gap.place().unwrap()) + 1e-7 * DVec2::from_angle(k as f64));
            let gaps = around.filter_map(|at| Some(sign * (top(&grid, at, 0.0)? - top(&source, at, 0.0)?)));
            let nearby = gaps.fold(0.0, f64::max);
            assert!((nearby - gap.distance()).abs() < 1e-4, "case {case}: {gap:?}, but {nearby} there");
        }
    }
}

/// Both sides are f32 queries here, so each adds its own rounding. The benchmark tries ten million.
#[test]
fn random_points_never_exceed_the_certificate() {
    let (side, count, mut random) = (60, 50_000, Random(3));
    for case in 0..12 {
        let (ground, fit) = (any_ground(case, side, &mut random), FITS[case as usize % 3]);
        let ([low, high], source) = (ground.bounds(), on_cpu(ground.clone()));
        let baked = source.bake(&any_bake(&ground, fit, 2 * side, &mut random)).unwrap();
        let points: Vec<_> =
            (0..count).map(|_| [0, 2].map(|k| low[k] + (high[k] - low[k]) * random.unit())).collect();
        let [theirs, ours] = [&source, &on_cpu(baked.field().clone())].map(|terrain| {
            let mut heights = vec![Height::default(); count];
            terrain.heights(&points, &mut heights).unwrap();
            heights
        });
        let gaps =
            ours.iter().zip(&theirs).filter_map(|(ours, theirs)| Some(ours.get().ok()? - theirs.get().ok()?));
        let (compared, worst) =
            gaps.fold((0, [0f32; 2]), |(n, [up, down]), gap| (n + 1, [up.max(gap), down.max(-gap)]));
        let rounding = f64::from(f32::EPSILON * (high[1] + 18.0 * (high[1] - low[1])));
        assert!(compared > count / 8, "case {case}: only {compared} points");
        for (found, certified) in worst.into_iter().zip(distances(baked.certificate())) {
            assert!(f64::from(found) <= certified + rounding, "case {case}: {found} is over {certified}");
        }
    }
}

#[test]
fn exact_has_the_bits_of_heights_on_every_backend() {
    let mut random = Random(4);
    let aligned = Heightfield::new((0..81).map(|_| random.unit() - 0.5).collect::<Vec<_>>(), [9, 9]).unwrap();
    let mut grounds: Vec<_> = (0..4).map(|case| any_ground(case, 20, &mut random)).collect();
    grounds.extend([aligned.to_mesh().unwrap().into(), tangle(300, &mut random).into()]);
    let cpus = BACKENDS.iter().filter(|backend| backend.processor() == trueground::Processor::Cpu).cloned();
    for backend in cpus.chain(both_backends().into_iter().skip(1)) {
        for ground in &grounds {
            let bake = Bake::new().with_bounds([-4.0, -6.0], [12.0, 10.0]).with_size([65, 129]);
            let (terrain, plain) = (Terrain::new(ground.clone(), &backend).unwrap(), on_cpu(ground.clone()));
            let baked = terrain.bake(&bake).unwrap();
            assert_eq!(baked.report().processor, backend.processor());
            for [x, y, z] in baked.field().vertices() {
                let expected = plain.height([x, z]).get().unwrap_or(f32::NAN);
                assert_eq!(y.to_bits(), expected.to_bits(), "{backend}, {ground:?} at {x}, {z}");
            }
        }
    }
}

#[test]
fn a_grid_baked_onto_itself_is_unchanged() {
    let mut random = Random(5);
    let placed = rough_field(70, &mut random).with_anchor(Anchor::north_up([5e5, 4.8e6])).unwrap();
    for field in [placed, holed(70, &mut random)] {
        for fit in FITS {
            let baked = on_cpu(field.clone()).bake(&Bake::new().with_fit(fit)).unwrap();
            assert_eq!((bits(baked.field()), baked.certificate()), (bits(&field), Certificate::default()));
            assert!(baked.field().triangles().eq(field.triangles()));
            assert_eq!(format!("{:?}", baked.field()), format!("{field:?}"));
        }
    }
}

#[test]
fn tiles_have_the_bits_and_diagonals_of_the_whole() {
    let mut random = Random(6);
    for case in 0..24 {
        let (ground, side) = (any_ground(case, 30, &mut random), random.pick(&[7, 16, 33]));
        let bake = any_bake(&ground, FITS[case as usize % 3], 90, &mut random).with_tiles(side);
        let terrain = on_cpu(ground);
        let (whole, baker) = (terrain.bake(&bake).unwrap(), Baker::new(&terrain, &bake).unwrap());
        let ([columns, rows], mut union) = (baker.tiles(), Certificate::default());
        for [i, j] in (0..rows).flat_map(|j| (0..columns).map(move |i| [i, j])) {
            let tile = baker.tile([i, j]).unwrap();
            let ([width, height], field) = (tile.field().size(), tile.field());
            for own @ [a, b] in (0..height).flat_map(|b| (0..width).map(move |a| [a, b])) {
                let global = [i * side + a, j * side + b];
                assert_eq!(
                    field.vertex(own)[1].to_bits(),
                    whole.field().vertex(global)[1].to_bits(),
                    "case {case}"
                );
                assert!(
                    a + 1 == width
                        || b + 1 == height
                        || field.diagonal(own) == whole.field().diagonal(global)
                );
            }
            union = union.union(tile.certificate());
        }
        assert_eq!(distances(union), distances(whole.certificate()), "case {case}");
    }
}

#[test]
fn either_diagonal_holds_for_every_pattern() {
    let terrain = on_cpu(sheet(15, &mut Random(7)));
    let bake = Bake::new().with_size([20, 23]).with_fit(Fit::Above).with_holes_filled();
    let gaps = |bake: &Bake, pattern| {
        let field = terrain.bake(bake).unwrap().into_field().with_diagonals(pattern);
        distances(terrain.gap_to(&field).unwrap())
    };
    assert!(gaps(&bake, Diagonals::Anti)[1] > 0.1);
    let either = bake.with_either_diagonal();
    let [above, _] = distances(terrain.bake(&either).unwrap().certificate());
    let all: Vec<_> = Diagonals::ALL.iter().map(|&pattern| gaps(&either, pattern)).collect();
    assert_eq!(all.iter().fold([0.0f64; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]), [above, 0.0]);
}

#[test]
fn above_stays_closer_than_a_safe_maximum_filter() {
    let demo = Heightfield::demo();
    let samples = (0..129 * 129).map(|k| demo.vertex([k % 129, k / 129])[1]);
    let fine = Heightfield::new(samples.collect::<Vec<_>>(), [129, 129]).unwrap();
    let lifted = on_cpu(fine.clone()).bake(&Bake::new().with_size([33, 33]).with_fit(Fit::Above)).unwrap();
    let near = |k: u32| (4 * k).saturating_sub(4)..(4 * k + 5).min(129);
    let highest = |k: u32| {
        near(k / 33)
            .flat_map(|j| near(k % 33).map(move |i| [i, j]))
            .map(|at| fine.vertex(at)[1])
            .fold(0.0, f32::max)
    };
    let filtered = Heightfield::new((0..33 * 33).map(highest).collect::<Vec<_>>(), [33, 33]).unwrap();
    let filtered = fine.gap_to(&filtered.with_spacing([4, 4]).unwrap()).unwrap();
    assert_eq!([filtered.below().distance(), lifted.certificate().below().distance()], [0.0; 2]);
    assert!(lifted.certificate().distance() < 0.7 * filtered.distance(), "{lifted:?}, {filtered:?}");
}

#[test]
fn the_underside_of_a_slab_is_no_gap() {
    let corners = (0..8).map(|k| [(k & 1) as f32 * 7.0, (k >> 2) as f32 * 5.0, (k >> 1 & 1) as f32 * 7.0]);
    let terrain =
        on_cpu(TriMesh::new(corners, [[0, 1, 3], [0, 3, 2], [4, 6, 5], [5, 6, 7], [0, 4, 1]]).unwrap());
    let baked = terrain.bake(&Bake::new().with_size([12, 12]).with_fit(Fit::Below)).unwrap();
    assert_eq!((baked.field().height_range(), baked.certificate().distance()), (Some([5.0; 2]), 0.0));
}

#[test]
fn a_base_under_a_sheet_changes_nothing() {
    let sheet = sheet(50, &mut Random(10));
    let base = [[-9.0, 0.0, -9.0], [99.0, 0.0, -9.0], [-9.0, 0.0, 99.0]];
    let positions: Vec<_> = base.iter().chain(sheet.vertices()).copied().collect();
    let bake = Bake::new().with_bounds([-2.0, -4.0], [10.0, 28.0]).with_size([61, 77]);
    let alone = on_cpu(sheet.clone()).bake(&bake).unwrap();
    for winding in [[0, 1, 2], [0, 2, 1]] {
        let triangles =
            sheet.triangles().iter().map(|triangle| triangle.map(|vertex| vertex + 3)).chain([winding]);
        let both = on_cpu(TriMesh::new(positions.clone(), triangles).unwrap()).bake(&bake).unwrap();
        let [ours, theirs] = [&both, &alone].map(|baked| distances(baked.certificate()));
        assert!(
            both.certificate().is_bound() && (0..2).all(|k| (ours[k] - theirs[k]).abs() < 1e-8),
            "{both:?}"
        );
    }
}

#[test]
fn a_level_of_detail_knows_its_gap() {
    let fine = rough_field(14, &mut Random(8));
    for factor in [1, 2, 3, 13, 99] {
        let coarse = fine.coarsened(factor).unwrap();
        assert_eq!(coarse.triangles().count() as u32, 2 * 13u32.div_ceil(factor).pow(2));
        let (certified, found) =
            (distances(fine.gap_to(&coarse).unwrap()), searched(&fine.clone().into(), &coarse));
        let [below, above] = distances(coarse.gap_to(&fine).unwrap());
        assert!(
            (0..2).all(|k| (certified[k] - found[k]).abs() + ([above, below][k] - found[k]).abs() < 1e-8)
        );
    }
    let moved = |x: f64| fine.clone().with_anchor(Anchor::at([x, 0.0])).unwrap();
    let by_origin = fine.clone().with_origin([-3.1 + 0.125, -5.3]).unwrap();
    let [a, b] =
        [moved(5e6).gap_to(&moved(5e6 + 0.125)), fine.gap_to(&by_origin)].map(|gap| gap.unwrap().distance());
    assert!(a > 0.5 && (a - b).abs() < 1e-4, "{a}, {b}");
    assert!(fine.gap_to(&moved(100.0)).is_err() && fine.coarsened(0).is_err());
}

#[test]
fn the_error_map_holds_the_certificate() {
    let baked =
        on_cpu(sheet(40, &mut Random(9))).bake(&Bake::new().with_size([90, 70]).with_error_map()).unwrap();
    let errors = baked.error_map().unwrap();
    assert!(
        errors.iter().zip(baked.field().vertices()).all(|(error, [_, y, _])| error.is_nan() == y.is_nan())
    );
    assert_eq!(
        errors.iter().fold(0.0, |worst, error| error.abs().max(worst)),
        baked.certificate().distance() as f32
    );
}

#[test]
fn impossible_bakes_are_refused_by_name() {
    let (terrain, bake) = (on_cpu(rough_field(4, &mut Random(1))), Bake::new);
    for (bake, message) in [
        (bake().with_size([1, 9]), "would be 1 x 9"),
        (bake().with_size([0, 0]), "would be 0 x 0"),
        (bake().with_size([100_000; 2]), "in smaller tiles"),
        (bake().with_spacing([1e-30, 1.0]), "samples a side"),
        (bake().with_spacing([f64::NAN, 1.0]), "must be positive"),
        (bake().with_bounds([0.0, 0.0], [0.0, 1.0]), "no finite area"),
        (bake().with_bounds([1e8, 0.0], [1e8 + 1.0, 1.0]), "cannot keep grid lines"),
        (bake().with_quantizer(Quantizer::new(1.0, 0.0, 0..=5).unwrap()), "only from 0 to 5"),
    ] {
        let error = terrain.bake(&bake).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
