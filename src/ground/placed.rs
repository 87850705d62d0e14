//! Ground and cages as the maps of f64 views.

use super::anchor::narrowed;
use super::{Anchor, Ground};
use crate::query::Map;

/// A local frame that is tied to no grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub anchor: Anchor,
    pub elevation: f64,
}

impl Map for Placed {
    fn to_local(&self, axis: usize, coordinates: &[f64], local: &mut [f32]) {
        let pairs = local.iter_mut().zip(coordinates);
        match axis {
            1 => pairs.for_each(|(local, coordinate)| *local = narrowed(coordinate - self.elevation)),
            _ => pairs.for_each(|(local, &coordinate)| *local = self.anchor.along(axis / 2, coordinate)),
        }
    }

    #[inline]
    fn to_map(&self, axis: usize, coordinate: f32) -> f64 {
        match axis {
            1 => f64::from(coordinate) + self.elevation,
            _ => self.anchor.to_map([coordinate; 2])[axis / 2],
        }
    }

    fn is_north_up(&self) -> bool {
        self.anchor.is_north_up()
    }
}

impl Ground {
    pub(crate) fn placed(&self) -> Placed {
        Placed { anchor: self.anchor(), elevation: 0.0 }
    }
}

impl Map for Ground {
    fn to_local(&self, axis: usize, coordinates: &[f64], local: &mut [f32]) {
        match self {
            Self::Grid(field) if axis != 1 => field.all_along(axis / 2, coordinates, local),
            Self::World(world) if axis != 1 => {
                let pairs = local.iter_mut().zip(coordinates);
                pairs.for_each(|(local, &coordinate)| *local = world.along(axis / 2, coordinate));
            }
            _ => self.placed().to_local(axis, coordinates, local),
        }
    }

    fn to_map(&self, axis: usize, coordinate: f32) -> f64 {
        self.placed().to_map(axis, coordinate)
    }

    fn is_north_up(&self) -> bool {
        self.anchor().is_north_up()
    }
}
