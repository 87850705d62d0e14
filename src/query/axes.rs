//! Between the caller's axes and the local frame, where Y is up.

/// Which of your axes points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Up {
    /// The second, as in glTF, Bevy, Godot and Unity.
    #[default]
    Y,
    /// The third, as on maps and in Blender, Unreal and robotics.
    Z,
}

impl Up {
    /// Turns (first horizontal, up, second horizontal) into (x, y, z), and back.
    pub fn reorder<T>(self, [first, up, second]: [T; 3]) -> [T; 3] {
        match self {
            Self::Y => [first, up, second],
            Self::Z => [first, second, up],
        }
    }
}

/// The place of the local frame among f64 coordinates. Axes are numbered as the local ones are.
pub(crate) trait Map: Sync {
    fn to_local(&self, axis: usize, coordinates: &[f64], local: &mut [f32]);
    fn to_map(&self, axis: usize, coordinate: f32) -> f64;
    /// Whether the second horizontal axis runs against the local Z.
    fn is_north_up(&self) -> bool;
}

/// How the caller's vectors lie against local ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Turn {
    pub up: Up,
    pub reverses_z: bool,
}

impl Turn {
    /// Y-up f32 is the local frame itself. Any other vectors follow the map.
    pub fn new(up: Up, map: &dyn Map, is_f64: bool) -> Self {
        Self { up, reverses_z: map.is_north_up() && (up == Up::Z || is_f64) }
    }

    /// A zero keeps its sign, so that it reads 0 either way and there and back changes no bit.
    #[inline]
    pub fn reversed(bits: u32) -> u32 {
        if bits << 1 == 0 { bits } else { bits ^ 1 << 31 }
    }

    /// Turns the local vector at the start of some words into the caller's.
    pub fn outward(self, words: &mut [u32]) {
        let z = if self.reverses_z { Self::reversed(words[2]) } else { words[2] };
        let turned = self.up.reorder([words[0], words[1], z]);
        words[..3].copy_from_slice(&turned);
    }

    /// The reverse of [`outward`](Self::outward).
    #[cfg(any(feature = "wgpu_29", feature = "wgpu_30", feature = "wgpu_31"))]
    pub fn inward(self, words: &mut [u32]) {
        let [x, y, z] = self.up.reorder([words[0], words[1], words[2]]);
        words[..3].copy_from_slice(&[x, y, if self.reverses_z { Self::reversed(z) } else { z }]);
    }
}
