//! Long seeded runs, judged in f64. For a million steps of each model over the three maps, and their figures:
//!
//!     cargo test --release --test follow -- --ignored --nocapture

use std::f32::consts::TAU;

use glam::{DMat4, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles};
use trueground::follow::{Aircraft, Bodies, Camera, Car, Chase, ChaseCameras, Model, Move, Pose, Status};
use trueground::{Heightfield, Terrain};

use super::judge::{distance_of, exact, height_of, line_gap, plate_gap};
use super::{Random, on_cpu, rough_map};

struct Course {
    name: &'static str,
    field: Heightfield,
    terrain: Terrain,
    /// An eye height that is small beside the ground's features. All other lengths go by it.
    eye: f32,
    bodies: usize,
    steps: usize,
}

fn courses(bodies: usize, steps: usize) -> Vec<Course> {
    let maps = [("demo", Heightfield::demo(), 1.7), ("rough", rough_map(), 50.0)];
    let course = |(name, field, eye): (_, Heightfield, _)| Course {
        name,
        terrain: on_cpu(field.clone()),
        field,
        eye,
        bodies,
        steps,
    };
    maps.into_iter().chain(mackay().map(|field| ("mackay.tif", field, 10.0))).map(course).collect()
}

#[cfg(feature = "io")]
fn mackay() -> Option<Heightfield> {
    let path = crate::common::shared("data/heightmaps/mackay.tif")?;
    Some(
        trueground::io::parse_heightfield(&std::fs::read(&path).unwrap(), &path, &Default::default())
            .unwrap(),
    )
}

#[cfg(not(feature = "io"))]
fn mackay() -> Option<Heightfield> {
    None
}

impl Course {
    /// Wanders at up to `speed`, with uneven frames and sudden turns, and shows `look` every step's outcome.
    fn wander<M: Model>(&self, model: M, speed: f32, mut look: impl FnMut(&Bodies<M>, &[Pose], f32)) {
        let (mut random, mut bodies) = (Random(11), Bodies::new(model).unwrap());
        let extent = Vec3::from(self.terrain.ground().bounds()[1]).xz();
        let mut start = || {
            Pose::above(extent * (0.02 + 0.96 * Vec2::new(random.unit(), random.unit())), TAU * random.unit())
        };
        bodies.add(&self.terrain, &(0..self.bodies).map(|_| start()).collect::<Vec<_>>()).unwrap();
        let mut travelled = 0.0;
        for _ in 0..self.steps {
            let (before, seconds) = (bodies.poses().to_vec(), 0.004 + 0.03 * random.unit());
            let steer = |(body, pose): (usize, &Pose)| {
                let is_sudden = random.below(100) == 0 || !matches!(pose.status, Status::Ok | Status::TooLow);
                let turn = (random.unit() - 0.5) * if is_sudden { TAU } else { 0.1 };
                Move::heading(pose.yaw + turn, speed * (1 + body % 4) as f32 / 4.0)
            };
            bodies
                .step(&self.terrain, &before.iter().enumerate().map(steer).collect::<Vec<_>>(), seconds)
                .unwrap();
            let run = |(from, to): (&Pose, &Pose)| {
                exact(from.position).xz().distance(exact(to.position).xz()) / f64::from(speed * seconds)
            };
            travelled += before.iter().zip(bodies.poses()).map(run).sum::<f64>();
            look(&bodies, &before, seconds);
        }
        // Standing still would be safe too. The mean of the speeds is 0.625.
        assert!(travelled > 0.6 * self.count() as f64, "{}: {travelled}", self.name);
    }

    fn count(&self) -> usize {
        self.bodies * self.steps
    }

    /// A height is within ε (|h| + 18R) of its plane, and taking off the clearance rounds once more.
    fn rounding(&self) -> f64 {
        let [low, high] = self.field.height_range().unwrap().map(f64::from);
        f64::from(f32::EPSILON) / 2.0 * (2.0 * high + f64::from(self.eye) + 18.0 * (high - low))
    }

    fn cameras(&self) {
        let (clearance, near) = (self.eye / 2.0, self.eye / 4.0);
        let camera =
            Camera::new(self.eye).with_clearance(clearance).with_near_radius(near).with_smoothing(0.5);
        let (mut lowest, mut nearest, mut lifted) = (f64::MAX, f64::MAX, 0);
        self.wander(camera, 6.0 * self.eye, |cameras, _, _| {
            for pose in cameras.poses() {
                let [height, distance] = [
                    height_of(&self.field, pose.position),
                    distance_of(&self.field, pose.position, near.into()),
                ];
                (lowest, nearest) =
                    (lowest.min(height - f64::from(clearance)), nearest.min(distance - f64::from(near)));
                lifted +=
                    usize::from(height < 1.001 * f64::from(clearance) || distance < 1.05 * f64::from(near));
            }
        });
        println!(
            "{}: camera held up in {lifted} steps; over its clearance by {lowest:.2e}, near plane {nearest:.2e}",
            self.name
        );
        assert!(lowest >= 0.0 && nearest >= 0.0 && lifted > 0);
    }

    fn chase_cameras(&self) {
        let (boom, aim, clearance) = (6.0 * self.eye, self.eye / 2.0, self.eye / 8.0);
        let chase = Chase::new(boom).with_aim_height(aim).with_near_radius(clearance);
        let mut cameras = ChaseCameras::new(chase).unwrap();
        let (mut view, mut nearest, mut rigid_blocked, mut length) = (f64::MAX, f64::MAX, 0, 0.0);
        self.wander(Camera::new(self.eye).with_smoothing(0.0), 6.0 * self.eye, |subjects, _, seconds| {
            let feet = |pose: &Pose| {
                Pose::new(Vec3::from(pose.position) - Vec3::Y * pose.clearance.unwrap(), pose.yaw)
            };
            let subjects: Vec<_> = subjects.poses().iter().map(feet).collect();
            cameras.step(&self.terrain, &subjects, seconds).unwrap();
            for (camera, subject) in cameras.poses().iter().zip(subjects) {
                let target = exact(subject.position) + DVec3::Y * f64::from(aim);
                view = view.min(line_gap(&self.field, [exact(camera.position), target]));
                nearest = nearest
                    .min(distance_of(&self.field, camera.position, clearance.into()) - f64::from(clearance));
                length += exact(camera.position).distance(target) / f64::from(boom);

                // The same boom at rest, on a camera that is only kept above the ground.
                let rigid = target.as_vec3()
                    + (Vec3::Y * 0.25f32.sin() - Vec3::from(subject.forward()) * 0.25f32.cos()) * boom;
                let lift = (f64::from(clearance) - height_of(&self.field, rigid.into())).max(0.0);
                rigid_blocked +=
                    usize::from(line_gap(&self.field, [exact(rigid) + DVec3::Y * lift, target]) < 0.0);
            }
        });
        let [share, length] =
            [100.0 * rigid_blocked as f64, 100.0 * length].map(|sum| sum / self.count() as f64);
        println!(
            "{}: chase view clear by {view:.2e}, near plane {nearest:.2e}, boom {length:.1}%; a rigid one is blocked in {share:.1}%",
            self.name
        );
        // The boom gives way only where a rigid one is blocked, and then by less than half.
        assert!(view > 0.0 && nearest >= 0.0 && rigid_blocked > 0 && length > 100.0 - share / 2.0);
    }

    fn cars(&self) {
        let (wheelbase, track, radius) = (1.6 * self.eye, self.eye, 0.2 * self.eye);
        let car = Car::new(wheelbase, track).with_wheel_radius(radius).with_clearance(0.08 * self.eye);
        let (mut wheel, mut belly) = (f64::MAX, f64::MAX);
        self.wander(car, 6.0 * self.eye, |cars, _, _| {
            for (index, &pose) in cars.poses().iter().enumerate() {
                for centre in cars.wheels(index).unwrap() {
                    wheel = wheel.min(distance_of(&self.field, centre, radius.into()) - f64::from(radius));
                }
                let (frame, half): (DMat4, _) = (
                    Mat4::from_cols_array_2d(&pose.matrix()).as_dmat4(),
                    exact([track, 0.0, wheelbase]) / 2.0,
                );
                let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]];
                let corners = corners.map(|[x, z]| frame.transform_point3(half * DVec3::new(x, 0.0, z)));
                belly = belly.min(plate_gap(&self.field, corners));
            }
        });
        println!("{}: wheels clear by {wheel:.2e}, belly {belly:.2e}", self.name);
        assert!(wheel >= 0.0 && wheel < 0.01 * f64::from(radius) && belly >= 0.0);
    }

    fn aircraft(&self) {
        let (clearance, climb, descent) = (2.0 * self.eye, 6.0 * self.eye, 3.0 * self.eye);
        let aircraft = Aircraft::new(clearance).with_climb(climb).with_descent(descent).with_look_ahead(4.0);
        let (mut lowest, mut too_low) = (f64::MAX, 0);
        self.wander(aircraft, 12.0 * self.eye, |aircraft, before, seconds| {
            for (pose, before) in aircraft.poses().iter().zip(before) {
                let slack = 4.0 * f32::EPSILON * pose.position[1];
                super::assert_between(
                    pose.position[1] - before.position[1],
                    [-descent * seconds - slack, climb * seconds + slack],
                );
                match pose.status {
                    Status::TooLow => too_low += 1,
                    // It says that it has no ground, and may cut a corner of the map: see docs/following.md.
                    Status::Miss(_) if before.clearance.is_none() => {}
                    _ => {
                        lowest = lowest.min(
                            line_gap(&self.field, [before, pose].map(|at| exact(at.position)))
                                - f64::from(clearance),
                        )
                    }
                }
            }
        });
        println!(
            "{}: aircraft too low in {too_low} steps; else over its clearance by {lowest:.2e}",
            self.name
        );
        assert!(lowest >= -self.rounding() && too_low < self.count() / 10);
    }
}

fn run(bodies: usize, steps: usize, models: &[fn(&Course)]) {
    for course in courses(bodies, steps) {
        models.iter().for_each(|model| model(&course));
    }
}

#[test]
fn nothing_enters_the_ground_on_seeded_paths() {
    // On gentle ground it takes many cameras to meet a slope that holds one up.
    run(334, 100, &[Course::cameras]);
    run(30, 100, &[Course::chase_cameras, Course::cars, Course::aircraft]);
}

#[test]
#[ignore = "takes minutes"]
fn no_camera_sees_through_the_ground_in_a_million_steps() {
    run(334, 1000, &[Course::cameras, Course::chase_cameras]);
}

#[test]
#[ignore = "takes minutes"]
fn no_vehicle_enters_the_ground_in_a_million_steps() {
    run(334, 1000, &[Course::cars, Course::aircraft]);
}
