//! The single cell in f64.

use approx::assert_abs_diff_eq;
use trueground::Diagonal::{Anti, Main};
use trueground::reference::plane_height;
use trueground::{Diagonal, Heightfield, cell_height};

const SPIKE: [f64; 4] = [0.0, 0.0, 0.0, 4.0];
const CORNER_SETS: [[f64; 4]; 4] =
    [SPIKE, [1.0, 3.0, 4.0, 6.0], [2.0, -1.0, 5.0, 0.5], [-3.25, 7.0, 0.1, -2.0]];

fn at(corners: [f64; 4], diagonal: Diagonal, u: f64, v: f64) -> f64 {
    cell_height(corners, diagonal, [u, v]).unwrap()
}

fn bilinear([h00, h10, h01, h11]: [f64; 4], u: f64, v: f64) -> f64 {
    (h00 * (1.0 - u) + h10 * u) * (1.0 - v) + (h01 * (1.0 - u) + h11 * u) * v
}

fn lattice() -> impl Iterator<Item = ([f64; 4], Diagonal, f64, f64)> {
    let points = (0..41 * 41).map(|k| (f64::from(k % 41) / 40.0, f64::from(k / 41) / 40.0));
    points.flat_map(|(u, v)| {
        CORNER_SETS.into_iter().flat_map(move |set| [Main, Anti].map(|cut| (set, cut, u, v)))
    })
}

#[test]
fn spike_along_its_diagonal_is_4t_or_8t_minus_4_and_bilinear_is_neither() {
    assert_eq!(
        [at(SPIKE, Main, 0.5, 0.5), at(SPIKE, Anti, 0.5, 0.5), bilinear(SPIKE, 0.5, 0.5)],
        [2.0, 0.0, 1.0]
    );
    for t in (0..=20).map(|step| f64::from(step) / 20.0) {
        assert_abs_diff_eq!(at(SPIKE, Main, t, t), 4.0 * t, epsilon = 1e-14);
        assert_abs_diff_eq!(at(SPIKE, Anti, t, t), (8.0 * t - 4.0).max(0.0), epsilon = 1e-14);
        assert_abs_diff_eq!(bilinear(SPIKE, t, t), 4.0 * t * t, epsilon = 1e-14);
    }
}

#[test]
fn agrees_with_the_plane_equation_in_13448_comparisons() {
    let errors = lattice().map(|(set, diagonal, u, v)| {
        let triangle = match diagonal {
            Main => [[0, 2, 3], [0, 3, 1]][usize::from(v <= u)],
            Anti => [[1, 2, 3], [0, 2, 1]][usize::from(u + v <= 1.0)],
        };
        let corners = triangle.map(|k: usize| [(k % 2) as f64, set[k], (k / 2) as f64]);
        (at(set, diagonal, u, v) - plane_height(corners, [u, v]).unwrap()).abs()
    });
    let errors: Vec<_> = errors.collect();
    assert_eq!(errors.len(), 13_448);
    assert!(errors.iter().all(|&error| error < 1e-14));
    assert_eq!(plane_height([[0.0; 3], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]], [0.0, 0.0]), None);
}

#[test]
fn differs_from_bilinear_by_the_twist_formulas_and_most_at_the_centre() {
    for (set, diagonal, u, v) in lattice() {
        let twist = set[0] - set[1] - set[2] + set[3];
        let share = match diagonal {
            Main if v <= u => v * (1.0 - u),
            Main => u * (1.0 - v),
            Anti if u + v <= 1.0 => -u * v,
            Anti => -(1.0 - u) * (1.0 - v),
        };
        assert_abs_diff_eq!(at(set, diagonal, u, v) - bilinear(set, u, v), twist * share, epsilon = 1e-13);
        assert!(share.abs() <= 0.25);
    }
    for set in CORNER_SETS {
        let field = Heightfield::new(set.map(|height| height as f32), [2, 2]).unwrap();
        let at_centre = (at(set, Main, 0.5, 0.5) - bilinear(set, 0.5, 0.5)).abs();
        assert_abs_diff_eq!(field.bilinear_max_error(), at_centre, epsilon = 1e-8);
    }
}

#[test]
fn is_continuous_at_corners_edges_diagonals_and_between_cells() {
    for (set, diagonal, t, _) in lattice().take(41 * 8) {
        assert_eq!([0, 1, 2, 3].map(|k| at(set, diagonal, f64::from(k % 2), f64::from(k / 2))), set);
        for (u, v) in [(t, 0.0), (t, 1.0), (0.0, t), (1.0, t)] {
            assert_abs_diff_eq!(at(set, diagonal, u, v), bilinear(set, u, v), epsilon = 1e-14);
        }
        let v = if diagonal == Main { t } else { 1.0 - t };
        let [below, above] = [(v - 1e-12).max(0.0), (v + 1e-12).min(1.0)].map(|v| at(set, diagonal, t, v));
        assert_abs_diff_eq!(below, above, epsilon = 1e-10);
        for other in [Main, Anti] {
            assert_abs_diff_eq!(
                at(set, diagonal, 1.0, t),
                at([set[1], 9.0, set[3], -9.0], other, 0.0, t),
                epsilon = 1e-14
            );
        }
    }
}

#[test]
fn refuses_what_is_outside_not_finite_or_overflowing() {
    let message = |corners, point| cell_height(corners, Main, point).unwrap_err().to_string();
    assert!(message(SPIKE, [-1e-300, 0.5]).starts_with("u is -1e-300"));
    assert!(message(SPIKE, [0.5, 1.0f64.next_up()]).starts_with("v is 1.0000000000000002"));
    assert!(message(SPIKE, [f64::NAN, 0.5]).starts_with("u is NaN"));
    assert!(message([0.0, 0.0, f64::INFINITY, 0.0], [1.0, 0.0]).starts_with("corner h01 is inf"));
    assert!(message([f64::MAX, f64::MIN, 0.0, 0.0], [0.5, 0.0]).contains("overflows"));
}
