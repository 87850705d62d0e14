//! The kinds of ground, each of which has shaders of its own.

use crate::ground::Ground;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Grid,
    Mesh,
    World,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Grid, Self::Mesh, Self::World];

    pub fn of(ground: &Ground) -> Self {
        match ground {
            Ground::Grid(_) => Self::Grid,
            Ground::Mesh(_) => Self::Mesh,
            Ground::World(_) => Self::World,
        }
    }

    /// The word in the names of its shaders' functions.
    pub fn name(self) -> &'static str {
        ["grid", "mesh", "world"][self as usize]
    }
}
