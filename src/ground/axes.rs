//! Between the local frame, where Y is up, and the axes of a user or a file.

use super::Anchor;
use crate::query::Up;

/// The axes in which someone speaks of a ground: which is up, and where the local frame lies on their map.
///
/// ```
/// use trueground::{Anchor, Axes, Up};
///
/// let axes = Axes::new(None, Anchor::north_up([500_000.0, 4_000_000.0]));
/// assert_eq!(axes.up(), Up::Z);
/// assert_eq!(axes.position([1.0, 30.0, 2.0]), [500_001.0, 3_999_998.0, 30.0]);
/// assert_eq!(axes.direction([0.0, 0.6, 0.8]), [0.0, -0.8, 0.6]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Axes {
    up: Up,
    anchor: Anchor,
}

impl Axes {
    /// Without a choice, ground whose anchor has north up is Z-up, and any other is Y-up.
    pub fn new(up: Option<Up>, anchor: Anchor) -> Self {
        Self { up: up.unwrap_or(if anchor.is_north_up() { Up::Z } else { Up::Y }), anchor }
    }

    /// Which axis points up.
    pub fn up(self) -> Up {
        self.up
    }

    /// The place of the local frame.
    pub fn anchor(self) -> Anchor {
        self.anchor
    }

    /// As [`Up::reorder`].
    pub fn reorder<T>(self, values: [T; 3]) -> [T; 3] {
        self.up.reorder(values)
    }

    /// A local position, in these axes.
    pub fn position(self, [x, y, z]: [f32; 3]) -> [f64; 3] {
        let [x, z] = self.anchor.to_map([x, z]);
        self.reorder([x, y.into(), z])
    }

    /// A local direction or normal, in these axes.
    pub fn direction(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.reorder([x, y, if self.anchor.is_north_up() { 0.0 - z } else { z }])
    }

    /// Whether they are a mirror image of the local ones, so that faces must be reversed to keep their fronts.
    pub fn is_mirrored(self) -> bool {
        (self.up == Up::Z) != self.anchor.is_north_up()
    }
}
