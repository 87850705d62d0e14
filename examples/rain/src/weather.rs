//! Where drops come from and how they fall. It all goes by the width of the ground, so any ground looks alike.

use glam::{Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use trueground::{Collision, Particle};

pub const RULE: Collision = Collision::bounce(0.25).with_friction(0.05);

const SECONDS: f32 = 0.1;

/// As in `rain.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Weather {
    pub low: Vec3,
    pub width: f32,
    pub high: Vec3,
    pub frame: u32,
}

impl Weather {
    pub fn over([low, high]: [[f32; 3]; 2]) -> Self {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        Self { low, width: (high - low).max_element(), high, frame: 0 }
    }

    /// Twin of `fall` in `rain.wgsl`.
    pub fn fall(&self, index: u32, particle: &mut Particle) {
        let (mut position, mut velocity) = (Vec3::from(particle.position), Vec3::from(particle.velocity));
        let dice = random(index ^ self.frame.wrapping_mul(0x9e37_79b9));
        let is_off = position.xz().cmple(self.low.xz()).any() || position.xz().cmpge(self.high.xz()).any();
        if self.frame == 0 || is_off || position.y < self.low.y - 0.1 * self.width || dice.w < 0.002 {
            position = (self.low + (self.high - self.low) * dice.xyz())
                .with_y(self.high.y + self.width * (0.2 + 0.35 * dice.y));
            velocity = Vec3::NEG_Y * 0.08 * self.width;
        }
        velocity = 0.98 * velocity + Vec3::NEG_Y * 0.038 * self.width * SECONDS;
        let (previous, position) = (position.into(), (position + SECONDS * velocity).into());
        *particle = Particle { previous, position, velocity: velocity.into(), impacts: 0 };
    }
}

fn random(seed: u32) -> Vec4 {
    Vec4::from([0, 1, 2, 3].map(|k| {
        let mut bits = seed.wrapping_mul(4).wrapping_add(k).wrapping_mul(0x9e37_79b9);
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
        ((bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / 16_777_216.0
    }))
}
