//! The kinds of work that have a shader each.

use super::Search;

/// A kind of work for which a GPU needs a shader of its own: see [`Terrain::warm_up`](crate::Terrain::warm_up).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Job {
    /// Heights, floors and clamps of points.
    Heights,
    /// Contacts of points, and heights with normals.
    Contacts,
    /// Floors, clamps and contacts with a radius.
    Spheres,
    /// Casts and lines of sight in which no segment has a radius. A pass must be told so.
    Rays,
    /// Any other casts and lines of sight.
    Sweeps,
    /// Particles. Ground that has [begun a frame](crate::Terrain::begin_frame) needs another shader than before.
    Collisions,
    /// [New positions](crate::Terrain::set_positions) for a mesh or a cage.
    Motion,
}

impl Job {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::Heights,
        Self::Contacts,
        Self::Spheres,
        Self::Rays,
        Self::Sweeps,
        Self::Collisions,
        Self::Motion,
    ];

    pub(crate) fn of(search: Search) -> Self {
        match search {
            Search::Heights => Self::Heights,
            Search::Contacts => Self::Contacts,
            Search::Spheres => Self::Spheres,
            Search::Rays => Self::Rays,
            Search::Sweeps => Self::Sweeps,
            Search::Collide => Self::Collisions,
        }
    }
}
