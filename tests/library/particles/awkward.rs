//! Awkward grids, and coordinates that are no numbers at all.

use glam::Vec3;
use trueground::{Backend, Collision, Edit, Particle, PerParticle, Terrain, Touch, Verify};

use crate::common::Random;
use crate::vectors::{WILD, fields, low_paths};
use crate::{BACKENDS, FAST_BACKENDS};

#[test]
fn particles_have_the_scalar_kernels_bits_on_every_backend_whatever_their_numbers() {
    let mut random = Random(4);
    for (k, field) in fields(&mut random).into_iter().enumerate() {
        let paths = low_paths(&Terrain::new(field.clone(), &BACKENDS[0]).unwrap(), &field, &mut random);
        let particle = |([previous, position], radius): ([Vec3; 2], f32)| {
            let mut vectors = [previous, position, position - previous].map(<[f32; 3]>::from);
            if random.below(20) == 0 {
                vectors[random.below(3) as usize][random.below(3) as usize] = random.pick(&WILD);
            }
            let [previous, position, velocity] = vectors;
            (Particle { previous, position, velocity, impacts: 7 }, random.pick(&[0.0, 0.0, radius]))
        };
        let (before, radii): (Vec<_>, Vec<_>) = paths.into_iter().map(particle).unzip();
        let rule = Collision::bounce(0.4).with_friction(0.3);
        let rule = [rule, rule.with_water(1.0), rule.with_open_underside(), Collision::report()][k % 4];
        let moved = |backend: &Backend| {
            let mut terrain =
                Terrain::new(field.clone(), &backend.clone().with_verify(Verify::Full)).unwrap();
            let [width, depth] = field.size().map(|side| side.min(30));
            if k % 3 == 0 {
                terrain.begin_frame(0.1).unwrap();
                terrain
                    .edit(Edit::heights([0, 0], [width, depth], &vec![2.0; (width * depth) as usize]))
                    .unwrap();
            }
            let (mut after, mut touches) = (before.clone(), vec![Touch::default(); before.len()]);
            let each = PerParticle::new().with_radii(&radii).with_touches(&mut touches);
            terrain
                .collide_with(&mut after, rule, each)
                .unwrap_or_else(|error| panic!("{backend}, {field:?}: {error}"));
            (bytemuck::cast_slice::<_, u32>(&after).to_vec(), touches)
        };
        let expected = moved(&BACKENDS[0]);
        assert!(expected.1.iter().filter(|touch| touch.point().is_some()).count() > 30);
        assert!(FAST_BACKENDS.iter().skip(1).all(|backend| moved(backend) == expected));
    }
}
