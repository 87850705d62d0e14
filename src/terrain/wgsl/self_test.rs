//! The words that `self_test.wgsl` reads: awkward ground, and then each case with the CPU's answer.

use bytemuck::{must_cast, must_cast_slice};

use super::words::words_of;
use crate::base::Subnormals;
use crate::cpu::{Cpu, Poses, Scene};
use crate::gpu::shaders::{Kind, SELF_TEST_AT, Traits, awkward};
use crate::query::{Collision, Normals, Particle, Probe, Segment};

const CASE_WORDS: usize = 34;

pub(super) fn cases(kind: Kind, count: usize, with_collisions: bool) -> Vec<u32> {
    let _mode = Subnormals::kept();
    let field = if with_collisions { awkward::field_for_particles } else { awkward::field };
    let (mut scene, segments) = awkward::queries(field(Traits::UNKNOWN, false), kind, with_collisions, count);
    if with_collisions && kind == Kind::World {
        scene = awkward::moved(&scene);
    }
    let mut words = words_of(&scene).expect("the ground is small");
    words[SELF_TEST_AT] = words.len() as u32;
    // lavapipe has few turns for each vector of eight invocations. So those share a case, far from the highest cells.
    let gentle = Vec::from_iter(segments.iter().filter(|path| (-4.0..7.0).contains(&path.start[2])));
    for (case, (segment, operands)) in segments.iter().zip(awkward::operands(count)).enumerate() {
        let end = words.len() + CASE_WORDS;
        match with_collisions && case & 128 != 0 {
            true => add_collision(&mut words, &scene, *gentle[case / 8 % gentle.len()]),
            false => add_queries(&mut words, &scene, segment.with_radius(0.0), operands),
        }
        words.resize(end, 0);
    }
    words
}

fn add_queries(words: &mut Vec<u32>, scene: &Scene, segment: Segment, operands: [f32; 4]) {
    let (cpu, probe) = (Cpu::best(), Probe::topmost().with_normals(Normals::Smooth));
    words.extend(must_cast::<_, [u32; 8]>(segment));
    words.extend(must_cast::<_, [u32; 8]>(cpu.cast_one(scene, &segment, true)));
    words.extend(must_cast::<_, [u32; 8]>(cpu.drop_one(scene, segment.start, probe, true)));
    words.extend(operands.into_iter().chain(awkward::operations(operands)).map(f32::to_bits));
}

fn add_collision(words: &mut Vec<u32>, scene: &Scene, path: Segment) {
    let (restitution, friction) = (0.6, 0.3);
    let end = [0, 1, 2].map(|k| path.start[k] + [0.04, -0.7, 0.1][k]);
    let step = Segment::new(path.start, end).with_radius(path.radius.min(0.1));
    let particle = Particle { previous: step.start, position: end, velocity: end, impacts: 0 };
    let rule = Collision::bounce(restitution).with_friction(friction).with_radius(step.radius);
    let (after, _) =
        Cpu::best().collide_one(Poses { now: scene, last: None }, particle, rule, &mut |_, _| ());
    words.extend(must_cast::<_, [u32; 8]>(step));
    words.extend(must_cast::<_, [u32; 10]>(after));
    words.extend(must_cast_slice::<_, u32>(&[restitution, friction]));
}
