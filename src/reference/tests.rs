//! The judge must be able to fail.

use super::*;
use crate::{
    Collision, Contact, Ground, Height, Heightfield, Hit, Impact, Miss, NoHit, Particle, Probe, Segment,
    Touch, TriMesh,
};

/// Squares of side 4 at heights 0 and 2, cut along x = z.
fn passes(judged: impl Fn(&Judge) -> Verdict) -> bool {
    let square = |y| [[0.0, y, 0.0], [0.0, y, 4.0], [4.0, y, 4.0], [4.0, y, 0.0]];
    let triangles = [[0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7]];
    let ground = Ground::from(TriMesh::new([square(0.0), square(2.0)].concat(), triangles).unwrap());
    judged(&Judge::new(&ground, &Atlas::new(&ground))).is_ok_and(Deviation::is_within_bound)
}

#[test]
fn wrong_casts_fail_and_so_does_a_leak_between_two_triangles() {
    let cast = |segment: Segment, hit: Hit| passes(|judge| judge.cast(&segment, hit));
    let slanted = Segment::new([0.0, 3.0, 1.0], [3.0, -1.0, 2.0]);
    let right = Impact { t: 0.25, point: [0.75, 2.0, 1.25], normal: [0.0, 1.0, 0.0], triangle: 2 };
    assert!(cast(slanted, right.into()));
    let second_storey = Impact { t: 0.75, point: [2.25, 0.0, 1.75], triangle: 1, ..right };
    let wrong = [
        Impact { t: 0.251, ..right },
        Impact { triangle: 3, ..right },
        Impact { normal: [0.0, -1.0, 0.0], ..right },
        second_storey,
    ];
    for hit in wrong
        .map(Hit::from)
        .into_iter()
        .chain([NoHit::Clear, NoHit::StartsInside, NoHit::NonFinite].map(Hit::from))
    {
        assert!(!cast(slanted, hit), "{hit:?}");
    }
    for (x, is_rim) in [(1.0, false), (4.0, true)] {
        assert_eq!(cast(Segment::new([x - 1.0, 3.0, 1.0], [x + 1.0, 1.0, 1.0]), NoHit::Clear.into()), is_rim);
    }
    let grazing = |radius| {
        cast(Segment::new([-3.0, 2.5, 1.0], [9.0, 2.5, 1.0]).with_radius(radius), NoHit::Clear.into())
    };
    assert!(grazing(0.5) && !grazing(0.501));
    assert!(!cast(Segment::new([1.0, -1.0, 2.0], [1.0, -2.0, 2.0]), NoHit::Clear.into()));
}

#[test]
fn wrong_drops_fail() {
    let drop = |probe, contact: Contact| passes(|judge| judge.drop([1.0, 1.0, 2.0], probe, contact));
    let at = |height: f32, triangle| Contact {
        height: Height::from_bits(height.to_bits()),
        normal: [0.0, 1.0, 0.0],
        weights: [0.5, 0.25, 0.25],
        triangle,
    };
    let (topmost, sphere) = (Probe::topmost(), Probe::topmost().with_radius(0.5));
    assert!(drop(topmost, at(2.0, 2)) && drop(Probe::step(0.5), at(0.0, 0)) && drop(sphere, at(2.5, 2)));
    let askew = [
        Contact { weights: [0.25, 0.5, 0.25], ..at(2.0, 2) },
        Contact { normal: [0.01, 1.0, 0.0], ..at(2.0, 2) },
    ];
    for wrong in [at(0.0, 0), at(2.0, 3), at(2.00001, 2), Miss::Outside.into(), Miss::NothingBelow.into()]
        .into_iter()
        .chain(askew)
    {
        assert!(!drop(topmost, wrong), "{wrong:?}");
    }
    assert!(!drop(Probe::step(0.5), at(2.0, 2)));
    assert!(
        [at(0.5, 0), at(2.501, 2), at(2.499, 2), Miss::Outside.into()]
            .into_iter()
            .all(|wrong| !drop(sphere, wrong))
    );
}

fn quads(quads: &[[[f32; 3]; 4]]) -> Ground {
    let triangles = (0..quads.len() as u32)
        .flat_map(|k| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| 4 * k + at)));
    TriMesh::new(quads.concat(), triangles).unwrap().into()
}

fn square(half: f32, height: impl Fn(f32, f32) -> f32) -> [[f32; 3]; 4] {
    [[-half, -half], [-half, half], [half, half], [half, -half]].map(|[x, z]| [x, height(x, z), z])
}

/// What is wrong with a step that was to go from the first position to the second, and has ended at the third.
fn fault(
    poses: &[&Ground],
    rule: Collision,
    [previous, aim, end]: [[f32; 3]; 3],
    impacts: u32,
) -> Option<&'static str> {
    let before = Particle { previous, position: aim, ..Default::default() };
    let touch = if impacts > 0 { Touch::of_ground(end, [0.0, 1.0, 0.0], 0) } else { Touch::default() };
    let step = Step { before, after: Particle { position: end, impacts, ..before }, touch, rule, route: &[] };
    let atlases: Vec<_> = poses.iter().map(|ground| Atlas::new(ground)).collect();
    let judge = |k: usize| Judge::new(poses[k], &atlases[k]);
    let motion = (poses.len() > 1).then(|| Motion::new(judge(1), &judge(0)));
    judge(0).collision(&step, motion.as_ref()).err()
}

/// These are the very steps that numerics version 1 took, and that its verification passed.
#[test]
fn steps_that_leak_through_a_slope_or_a_wall_or_stick_in_a_gutter_fail() {
    let (slide, leak) = (Collision::slide(), Some("it has passed through the ground"));
    let slopes = quads(&[0.0, -5.0].map(|lift| square(100.0, |x, z| x / 8.0 + z / 16.0 + lift)));
    let (start, aim) = ([0.744_397_94, 0.210_062_82, 1.872_198], [0.72771, 0.204_733_1, 1.863_854]);
    assert_eq!(fault(&[&slopes], slide, [start, aim, aim], 0), leak);
    assert_eq!(fault(&[&slopes], slide, [start, aim, [0.7274, 0.20742, 1.8637]], 1), None);

    let wall = [[-50.0, 0.0, -100.0], [50.0, 0.0, 100.0], [50.0, 9.0, 100.0], [-50.0, 9.0, -100.0]];
    let (start, aim) =
        ([0.620_000_66, 6.470_837e-7, 1.239_999_7], [0.619_500_64, -0.002_721_575_3, 1.240_249_6]);
    assert_eq!(
        fault(
            &[&quads(&[wall, square(100.0, |_, _| 0.0)])],
            slide,
            [start, aim, [aim[0], 6.50885e-7, aim[2]]],
            1
        ),
        leak
    );

    let gutter = Heightfield::new([20.0, 0.0, 20.0, -180.0, -200.0, -180.0], [3, 2]).unwrap();
    let gutter = gutter.with_spacing([10.0, 1000.0]).unwrap().into();
    let (start, aim) = ([10.0, -0.199_992_64, 1.000_013_7], [10.000_138, -0.265_695_87, 1.313_536_9]);
    assert_eq!(fault(&[&gutter], slide, [start, aim, start], 5), Some("it was free to move, and has not"));
    assert_eq!(fault(&[&gutter], slide, [start, aim, [10.0, -0.2627, 1.3141]], 2), None);
    assert_eq!(fault(&[&gutter], slide.with_friction(5.0), [start, [10.0, -0.3, 1.0], start], 2), None);
}

#[test]
fn other_wrong_steps_fail() {
    let decks = |upper: f32| quads(&[0.0, upper].map(|y| square(4.0, |_, _| y)));
    let (low, high, slide, at) = (decks(2.0), decks(2.5), Collision::slide(), |y| [1.0, y, 0.5]);
    for (poses, rule, heights, impacts, why) in [
        (&[&low][..], slide, [3.0, 2.5, 2.6], 0, "nothing is in its way"),
        (&[&low], slide, [1.0, -1.0, -1e-6], 1, "it has ended under the ground"),
        (&[&low], slide, [3.0, 1.0, 2.0], 1, "it has passed through the ground"),
        (&[&low], slide.with_radius(0.5), [3.0, 1.0, 2.49], 1, "the sphere has gone into the ground"),
        (&[&low], slide.with_water(2.5), [3.0, 1.0, 2.1], 1, "it has passed through the water"),
        (&[&low], Collision::report(), [3.0, 1.0, 2.1], 1, "a report changes nothing"),
        (&[&high, &low], slide, [2.1, 2.1, 2.1], 0, "the ground has passed through it"),
    ] {
        assert_eq!(fault(poses, rule, heights.map(at), impacts), Some(why));
    }
    assert_eq!(fault(&[&high, &low], slide, [2.1, 2.1, 2.500_01].map(at), 0), None);
}
