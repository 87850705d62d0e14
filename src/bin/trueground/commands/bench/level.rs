//! What a game asks of a level, at any scale. All of it starts from random places that have ground.

use std::f32::consts::TAU;

use glam::Vec3;
use trueground::internal::Random;
use trueground::{Height, Probe, Terrain};

/// Ground that is harder to hit than this is given up on, and misses stand in for the rest.
const MOST_ROUNDS: usize = 64;

pub struct Level {
    /// On floors of every storey.
    places: Vec<Vec3>,
    width: f32,
    /// 2% of the width.
    pub eye: f32,
}

impl Level {
    pub fn new(terrain: &Terrain, count: usize) -> trueground::Result<Self> {
        let ([low, high], mut random) = (terrain.ground().bounds().map(Vec3::from), Random(1));
        let (size, mut places) = (high - low, Vec::with_capacity(count));
        let (mut tops, mut floors) = (vec![Height::default(); count], vec![Height::default(); count]);
        for round in 1..=MOST_ROUNDS {
            let tries: Vec<_> = (0..count)
                .map(|_| low + size * Vec3::new(random.unit(), random.unit(), random.unit()))
                .collect();
            terrain.floors(&tries, Probe::topmost(), &mut tops)?;
            terrain.floors(&tries, Probe::step(0.0), &mut floors)?;
            let found = tries.iter().zip(floors.iter().zip(&tops)).filter_map(|(at, (floor, top))| {
                floor.get().or(top.get()).ok().map(|y| at.with_y(y)).or((round == MOST_ROUNDS).then_some(*at))
            });
            places.extend(found.take(count - places.len()));
            if places.len() == count {
                break;
            }
        }
        let width = size.x.max(size.z);
        Ok(Self { places, width, eye: 0.02 * width })
    }

    pub fn standing(&self) -> Vec<Vec3> {
        self.places.clone()
    }

    /// From the eye, dipping 3° to 43°, and as long as the level is wide.
    pub fn rays(&self) -> Vec<[Vec3; 2]> {
        self.paths([3.0, 43.0], self.width)
    }

    /// From the eye, dipping between two angles.
    pub fn paths(&self, [least, most]: [f32; 2], length: f32) -> Vec<[Vec3; 2]> {
        let mut random = Random(3);
        let path = |&place: &Vec3| {
            let (turn, dip) = (TAU * random.unit(), (least + (most - least) * random.unit()).to_radians());
            let heading = Vec3::new(turn.cos() * dip.cos(), -dip.sin(), turn.sin() * dip.cos());
            [0.0, length].map(|along| place + Vec3::Y * self.eye + heading * along)
        };
        self.places.iter().map(path).collect()
    }
}
