//! Keeps the tiles round a place in a world. Another thread makes them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;
use trueground::Terrain;
use trueground::world::{Part, PartId, Shape, Transform};

use crate::scenery::{self, SIDE};

/// In tiles.
const REACH: i32 = 3;

pub struct Streamer {
    /// Those with no part are on their way.
    tiles: HashMap<[i32; 2], Option<PartId>>,
    orders: Sender<[i32; 2]>,
    deliveries: Receiver<([i32; 2], trueground::Result<Shape>)>,
    pub added: usize,
}

impl Streamer {
    pub fn start() -> Self {
        let ((orders, ordered), (deliver, deliveries)) = (channel(), channel());
        std::thread::spawn(move || {
            ordered.iter().try_for_each(|key| deliver.send((key, scenery::tile(key))))
        });
        Self { tiles: HashMap::new(), orders, deliveries, added: 0 }
    }

    /// It waits only for the tiles next to the place.
    pub fn follow(&mut self, terrain: &mut Terrain, [x, _, z]: [f32; 3]) -> Result<()> {
        let [column, row] = [x, z].map(|at| (at / SIDE as f32).floor() as i32);
        let distance = |[i, j]: [i32; 2]| (i - column).abs().max((j - row).abs());
        for key in (-REACH..=REACH).flat_map(|j| (-REACH..=REACH).map(move |i| [column + i, row + j])) {
            if let Entry::Vacant(entry) = self.tiles.entry(key) {
                entry.insert(None);
                self.orders.send(key)?;
            }
        }
        for (_, part) in self.tiles.extract_if(|&key, part| part.is_some() && distance(key) > REACH) {
            part.map(|part| terrain.remove_part(part)).transpose()?;
        }
        loop {
            let is_urgent = self.tiles.iter().any(|(&key, part)| part.is_none() && distance(key) <= 1);
            let delivery =
                if is_urgent { Some(self.deliveries.recv()?) } else { self.deliveries.try_recv().ok() };
            let Some((key, shape)) = delivery else { return Ok(()) };
            let [x, z] = key.map(|number| f64::from(number * SIDE));
            let part = Part::new(&shape?).with_transform(Transform::at([x, 0.0, z])).with_name("land");
            self.tiles.insert(key, Some(terrain.add_part(part)?));
            self.added += 1;
        }
    }
}
