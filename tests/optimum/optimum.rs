//! The gap of a fit, against the least that any samples under their caps can have.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use trueground::internal::Random;
use trueground::{Backend, Bake, Diagonals, Fit, Heightfield, Terrain};

type Triangle = [DVec3; 3];

fn triangles(field: &Heightfield) -> Vec<([u32; 3], Triangle)> {
    let vertices = Vec::from_iter(field.vertices().map(|vertex| Vec3::from(vertex).as_dvec3()));
    field.triangles().map(|corners| (corners, corners.map(|corner| vertices[corner as usize]))).collect()
}

fn weights([a, b, c]: Triangle, point: DVec2) -> DVec3 {
    let areas = [(b, c), (c, a), (a, b)].map(|(p, q)| (p.xz() - point).perp_dot(q.xz() - point));
    DVec3::from(areas) / areas.iter().sum::<f64>()
}

/// The corners of the part of `source` that lies over `baked`.
fn clipped(source: Triangle, baked: Triangle) -> Vec<DVec3> {
    (0..3).fold(source.to_vec(), |polygon, side| {
        let depth = |point: DVec3| weights(baked, point.xz())[side];
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let ends = edges.flat_map(|(&a, &b)| {
            let crossing = (depth(a) * depth(b) < 0.0).then(|| a.lerp(b, depth(a) / (depth(a) - depth(b))));
            (depth(a) >= 0.0).then_some(a).into_iter().chain(crossing)
        });
        ends.collect()
    })
}

/// The least gap, and each sample's cap. Heights are multiplied by `sign`.
fn optimum(source: &Heightfield, baked: &Heightfield, sign: f64) -> (f64, Vec<f64>) {
    let ([width, height], sources) = (baked.size(), triangles(source));
    let (mut caps, mut demands) = (vec![f64::MIN; (width * height) as usize], Vec::new());
    for (corners, triangle) in triangles(baked) {
        let first = corners.map(|k| k / width).iter().min().unwrap() * width
            + corners.map(|k| k % width).iter().min().unwrap();
        let mut points = Vec::from_iter(sources.iter().flat_map(|&(_, source)| clipped(source, triangle)));
        points.sort_by_key(|point| point.xz().to_array().map(|at| (at * 1e7).round() as i64));
        points.dedup_by(|a, b| a.distance(*b) < 1e-7);
        for point in points {
            for sample in [first, first + 1, first + width, first + width + 1] {
                caps[sample as usize] = caps[sample as usize].max(sign * point.y);
            }
            demands.push((corners, weights(triangle, point.xz()), sign * point.y));
        }
    }
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let gap = problem.add_var(1.0, (0.0, f64::INFINITY));
    let samples = Vec::from_iter(caps.iter().map(|&cap| problem.add_var(0.0, (-1e3, cap + 1e-7))));
    for (corners, weights, source) in demands {
        let terms = Vec::from_iter(
            (0..3).filter(|&k| weights[k] > 1e-9).map(|k| (samples[corners[k] as usize], weights[k])),
        );
        problem.add_constraint(&terms, ComparisonOp::Ge, source - 1e-7);
        problem.add_constraint([&terms[..], &[(gap, -1.0)]].concat(), ComparisonOp::Le, source);
    }
    (problem.solve().unwrap().into_solution().unwrap().objective(), caps)
}

/// Noise, hills, a slope with bumps, or terraces.
fn ground(case: u32, size: [u32; 2], random: &mut Random) -> Heightfield {
    let [a, b, c] = [(); 3].map(|()| 0.15 + 0.4 * random.unit());
    let height = |k: u32| {
        let (x, z) = ((k % size[0]) as f32, (k / size[0]) as f32);
        let hills = 3.0 * (a * x + c * z).sin() * (b * z).cos();
        [4.0 * random.unit(), hills, x - 0.5 * z + hills + random.unit(), hills.round()][case as usize % 4]
    };
    Heightfield::new(Vec::from_iter((0..size[0] * size[1]).map(height)), size).unwrap()
}

#[test]
fn a_fit_keeps_under_its_caps_and_within_a_tenth_of_the_least_gap() {
    let (mut random, mut worst) = (Random(1), 0.0f64);
    for case in 0..48 {
        // The last are wide enough for districts to be blended.
        let (fine, coarse) = match case {
            ..40 => ([9 + random.below(9), 9 + random.below(9)], [3 + random.below(6), 3 + random.below(6)]),
            _ => ([110, 6], [50, 3]),
        };
        let source = ground(case, fine, &mut random);
        let (fit, sign) = if case % 8 < 4 { (Fit::Above, 1.0) } else { (Fit::Below, -1.0) };
        let bake = Bake::new().with_size(coarse).with_fit(fit).with_diagonals(random.pick(Diagonals::ALL));
        let baked = Terrain::new(source.clone(), &Backend::cpu()).unwrap().bake(&bake).unwrap();
        let ((least, caps), gap) = (optimum(&source, baked.field(), sign), baked.certificate().distance());
        let is_capped =
            baked.field().vertices().zip(caps).all(|([_, y, _], cap)| sign * f64::from(y) <= cap + 1e-5);
        assert!(
            is_capped && (least - 1e-4..=1.1 * least).contains(&gap),
            "case {case}: {gap}, and the least is {least}"
        );
        worst = worst.max(gap / least);
    }
    println!("the worst is {worst:.3} times the least");
}
