//! Tells whether a file on the disk is the one that a bake would make.

use crate::ground::{Ground, Heightfield, World};

pub fn checksum(bytes: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    format!("{:08x}", crc.sum())
}

/// The same on every machine, as the standard library's hash need not be.
#[derive(Default)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn feed(&mut self, word: u32) {
        self.0 = (self.0.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    pub fn feed_text(&mut self, text: &str) {
        text.bytes().for_each(|byte| self.feed(byte.into()));
    }

    pub fn feed_ground(&mut self, ground: &Ground) {
        match ground {
            Ground::Grid(field) => self.feed_grid(field),
            Ground::Mesh(mesh) => {
                mesh.vertices().as_flattened().iter().for_each(|coordinate| self.feed(coordinate.to_bits()));
                mesh.triangles().as_flattened().iter().for_each(|&vertex| self.feed(vertex));
            }
            Ground::World(world) => self.feed_world(world),
        }
    }

    pub fn feed_grid(&mut self, field: &Heightfield) {
        field.vertices().for_each(|[_, y, _]| self.feed(if y.is_nan() { !0 } else { y.to_bits() }));
    }

    /// A sum, since the order in which its parts came does not change a bake.
    pub fn feed_world(&mut self, world: &World) {
        let of = |words: &[f32]| {
            let mut own = Self::default();
            words.iter().chain(&[1.0; 2]).for_each(|word| own.feed(word.to_bits()));
            own.0
        };
        let mut sum =
            world.triangles().fold(0u64, |sum, corners| sum.wrapping_add(of(corners.as_flattened())));
        // A copy keeps the samples that holes surround.
        world.sole_lattice().inspect(|field| {
            field.all_samples(&mut |height| {
                sum = sum.wrapping_add(of(&[height]));
                true
            });
        });
        [sum, sum >> 32].into_iter().for_each(|half| self.feed(half as u32));
    }

    pub fn text(&self) -> String {
        format!("{:016x}", self.0)
    }
}
