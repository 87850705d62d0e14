//! The files of `shaders/lib`, joined.

macro_rules! library {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../../../shaders/lib/", $file, ".wgsl"))),+)
    };
}

/// Either of these two gives the rest of the library `tg_add`, `tg_sub` and `tg_mul`.
pub(crate) const FENCED: &str = library!("fenced", "arithmetic", "operations");
pub(crate) const SOFT_FLOAT: &str = library!("soft_float", "arithmetic", "operations");

/// Either of these two is the ground that the queries search.
pub(crate) const GRID: &str = library!("triangle", "grid", "grid_normal", "grid_tree");
pub(crate) const MESH: &str = library!("mesh_tree");

pub(crate) const QUERIES: &str =
    library!("answer", "vector", "cover", "search", "rest", "drop", "ray", "sweep", "casting", "cast");
pub(crate) const PUBLIC: &str = library!("public", "facade", "self_test");
#[cfg(feature = "gpu")]
pub(crate) const SUBDIVISION: &str = library!("lattice", "subdivide");

/// Collisions, and what each kind of ground adds to them.
#[cfg(feature = "gpu")]
pub(crate) const PARTICLES: &str =
    library!("wide", "bearing", "leg", "meet", "response", "carry", "step", "collide");
#[cfg(feature = "gpu")]
pub(crate) const GRID_PARTICLES: &str = library!("headroom", "glide", "grid_particles");
#[cfg(feature = "gpu")]
pub(crate) const MESH_PARTICLES: &str = library!("mesh_particles");
