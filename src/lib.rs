//! Where is the ground? Triangle-exact heights and casts in bulk, with the same bits from GPU and CPU.
//!
//! ```
//! use trueground::{Backend, Clamp, Heightfield, Miss, Terrain};
//!
//! let field = Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2])?.with_spacing([10.0, 10.0])?;
//! let terrain = Terrain::new(field, &Backend::auto())?;
//!
//! assert_eq!(terrain.height([5.0, 5.0]).get(), Ok(2.0));
//! assert_eq!(terrain.height([-1.0, 5.0]).get(), Err(Miss::Outside));
//!
//! let mut particles = vec![[5.0, -3.0, 5.0]; 100_000];
//! terrain.clamp(&mut particles, Clamp::above(0.5))?;
//! assert_eq!(particles[0], [5.0, 2.5, 5.0]);
//! # Ok::<(), trueground::Error>(())
//! ```
//!
//! Start at [`Heightfield`] or [`TriMesh`] for the ground, [`Terrain`] for the queries and [`Backend`] for where they
//! run. For tiles, placed meshes and platforms as one ground, see [`world`]. To make ground by Catmull–Clark subdivision, see [`Cage`] and [`Refiner`], and for the smooth surface itself, [`limit`]. To ask about your memory as it is, see
//! [`view`]; from a shader of your own, [`wgsl`]; to move cameras, crowds and vehicles, [`follow`]; and to make a collision grid from any ground, [`Bake`].
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `gpu` | compute shaders, through wgpu 31 |
//! | `wgpu_31` | passes on your own device and buffers |
//! | `glam_0_34` | poses that convert to glam's vectors, quaternions and matrices |
//! | `threads` | large CPU batches on rayon's pool |
//! | `io` | readers and writers for heightmaps and meshes, and readers for tables and worlds |
//! | `cli` | the `trueground` command |
//!
//! Those are on by default. `wgpu_29` and `wgpu_30` each add compute shaders and passes on that version alone, and
//! `glam_0_32` and `glam_0_33` are for those versions of glam. Any may be on together. With none, this is a CPU library on three dependencies.
//!
//! Of other crates, the API names bytemuck 1, and wgpu and glam under the features that are named for their versions.
//! Vectors are arrays, which every version of glam or nalgebra converts to and from.

#[cfg(target_endian = "big")]
compile_error!("samples and GPU buffers are laid out little-endian");

// Each layer uses only those above it.

#[macro_use]
mod base;

mod query;

mod ground;

mod index;

pub mod reference;

mod kernel;

mod cpu;

mod gpu;

mod terrain;

mod bake;
pub mod follow;
#[cfg(feature = "io")]
pub mod io;

pub mod workload;

/// What the command, the tests and the benchmarks share with the library. It is no part of the API.
#[doc(hidden)]
pub mod internal {
    pub use crate::base::Random;
    pub use crate::base::memory::check as check_memory;
    pub use crate::ground::landscape;
    #[cfg(feature = "io")]
    pub use crate::io::heightmap::ground::open_raster;
    #[cfg(feature = "io")]
    pub use crate::io::mesh::{Smoothing, parse_smoothed};
    #[cfg(feature = "io")]
    pub use crate::io::model::record::Z_UP_COMMENT;
    #[cfg(feature = "io")]
    pub use crate::io::number::{Number, npy_header};
    #[cfg(feature = "io")]
    pub use crate::io::table::is_of_features;
    #[cfg(feature = "io")]
    pub use crate::io::world::{Lattice, Named, Stream, as_grid, as_mesh, material_of, mesh_of};
    pub use crate::terrain::adapters::Adapter;
    pub use crate::terrain::backend::cpu_backends;
    pub use crate::workload::town::town;
}

pub use bake::{Bake, Baked, Baker, Certificate, Fit, Gap, Quantizer, doctor};
pub use base::{Error, ErrorKind, MAX_MAGNITUDE, Result};
pub use ground::cage::{Boundary, Cage, CreaseMethod, LinearUvs};
pub use ground::{
    Anchor, Axes, Diagonal, Diagonals, Edit, Engine, Ground, Heightfield, ParryLayout, TriMesh, cell_height,
};
pub use query::{
    Clamp, Collision, Contact, Height, Hit, Impact, Job, Mismatch, Miss, NoHit, Normals, Particle,
    PerParticle, Probe, Processor, Report, Segment, Touch, Up,
};
pub use terrain::verify::Verify;
#[cfg(feature = "wgpu_29")]
pub use terrain::wgpu_29;
#[cfg(feature = "wgpu_30")]
pub use terrain::wgpu_30;
#[cfg(feature = "wgpu_31")]
pub use terrain::wgpu_31;
pub use terrain::{Backend, Pending, Refiner, Sphere, Surface, Terrain, Uvs, limit, view, wgsl, world};

/// Changes whenever any result changes by a bit. Lockstep games and baked data can depend on it.
pub const NUMERICS_VERSION: u32 = 3;

// Losing either trait would break users, under any set of features.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Backend, Terrain, Refiner, Pending<Hit>, Baker, Baked, Error)>();
    is_shareable::<(limit::LimitSurface, world::Shape, world::Part, world::OnLayers)>();
    is_shareable::<(follow::Bodies<follow::Car>, follow::ChaseCameras)>();
    #[cfg(feature = "wgpu_29")]
    is_shareable::<(wgpu_29::Pass, wgpu_29::RefinePass, wgpu_29::Snapshot)>();
    #[cfg(feature = "wgpu_30")]
    is_shareable::<(wgpu_30::Pass, wgpu_30::RefinePass, wgpu_30::Snapshot)>();
    #[cfg(feature = "wgpu_31")]
    is_shareable::<(wgpu_31::Pass, wgpu_31::RefinePass, wgpu_31::Snapshot)>();
};

/// The programs in the manual are tests.
#[cfg(all(doctest, feature = "io", feature = "wgpu_31"))]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/queries.md")]
    struct Queries;
    #[doc = include_str!("../docs/guides/baking.md")]
    struct Baking;
    #[doc = include_str!("../docs/guides/cpu-or-gpu.md")]
    struct CpuOrGpu;
    #[doc = include_str!("../docs/guides/crowds.md")]
    struct Crowds;
    #[doc = include_str!("../docs/guides/gpu-frame.md")]
    struct GpuFrame;
    #[doc = include_str!("../docs/guides/layouts.md")]
    struct Layouts;
    #[doc = include_str!("../docs/guides/limit.md")]
    struct Limit;
    #[doc = include_str!("../docs/guides/particles.md")]
    struct Particles;
    #[doc = include_str!("../docs/guides/subdivision.md")]
    struct Subdivision;
    #[doc = include_str!("../docs/guides/worlds.md")]
    struct Worlds;
}
