use trueground::follow::Baseline;
use trueground::{Diagonals, Heightfield, Miss, reference};

use super::{Random, grid, on_cpu, rough_map};

#[test]
fn baselines_at_the_centre_of_0_0_0_4() {
    let cell = Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap();
    let estimates =
        |cell, point| Baseline::ALL.iter().map(|b| b.height(cell, point).unwrap()).collect::<Vec<_>>();
    assert_eq!(estimates(&cell, [0.5, 0.5]), [1.0, 2.0, 4.0 / 3.0 + 2.0, 1.0]);
    assert_eq!(estimates(&cell, [0.25, 1.0]), [1.0, 1.0, 4.0 / 3.0 + 1.0, 1.0]);
    let anti = cell.clone().with_diagonals(Diagonals::Anti);
    assert_eq!(estimates(&anti, [0.25, 0.5]), [1.0, 0.0, 0.0, 0.5]);
    assert_eq!(estimates(&anti, [0.75, 0.5]), [1.0, 3.0, 4.0 / 3.0 + 3.0, 1.5]);
}

#[test]
fn baselines_do_not_guess() {
    let holed = grid(3, |x, z| if x + z == 4.0 { f32::NAN } else { 1.0 });
    for baseline in Baseline::ALL {
        let answers =
            [[0.5, 0.5], [1.5, 1.5], [-0.1, 0.0], [f32::NAN, 0.0]].map(|at| baseline.height(&holed, at));
        assert_eq!(
            answers,
            [Ok(1.0), Err(Miss::Hole), Err(Miss::Outside), Err(Miss::NonFinite)],
            "{baseline}"
        );
    }
}

/// The share of points under the ground, the worst of them, the mean and the worst above it, and the largest jump.
fn figures(field: &Heightfield, points: u32, estimate: impl Fn([f32; 2]) -> f32) -> [f64; 5] {
    let mut random = Random(3);
    let mut point = || [0; 2].map(|_| 16.0 + 4064.0 * random.unit());
    let errors: Vec<_> = (0..points)
        .map(|_| point())
        .map(|at| f64::from(estimate(at)) - reference::height(field, at).unwrap())
        .collect();
    // From just before a grid line or a diagonal to just after it.
    let jump = |[x, z]: [f32; 2]| {
        let [line_x, line_z] = [x, z].map(|t| (t / 16.0).floor() * 16.0);
        let across_x = |x: f32, z| (estimate([x.next_up(), z]) - estimate([x.next_down(), z])).abs();
        let across_z = (estimate([x, line_z.next_up()]) - estimate([x, line_z.next_down()])).abs();
        across_x(line_x, z).max(across_x(line_x + (z - line_z), z)).max(across_z)
    };
    let jump = (0..points).map(|_| jump(point())).fold(0.0, f32::max);
    let share = |part: f64| part / f64::from(points);
    [
        share(100.0 * errors.iter().filter(|&&error| error < -1e-3).count() as f64),
        errors.iter().fold(0.0, |worst, error| (-error).max(worst)),
        share(errors.iter().map(|error| error.max(0.0)).sum()),
        errors.iter().fold(0.0, |worst, error| error.max(worst)),
        jump.into(),
    ]
}

fn compare(points: u32) {
    let (field, terrain) = (rough_map(), on_cpu(rough_map()));
    let exact = figures(&field, points, |at| terrain.height(at).get().unwrap());
    println!("exact: {exact:.4?}");
    assert!(exact[0] == 0.0 && exact[3] < 1e-3 && exact[4] < 0.01);
    for &baseline in Baseline::ALL {
        let all @ [under, _, _, above, jump] =
            figures(&field, points, |at| baseline.height(&field, at).unwrap());
        println!("{baseline}: {all:.4?}");
        assert_eq!(under < 1.0, baseline == Baseline::RaisedMean);
        assert_eq!(jump < 0.01, baseline == Baseline::Bilinear);
        assert!(above > 10.0);
    }
}

#[test]
fn only_the_exact_height_is_never_off_and_never_jumps() {
    compare(20_000);
}

#[test]
#[ignore = "prints the table in docs/following.md"]
fn baselines_on_a_million_points() {
    compare(1_000_000);
}
