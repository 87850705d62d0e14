//! Readers and writers for the files that ground and points come in. `docs/heightmaps.md` and `docs/formats.md` say what each takes.

mod companions;
mod export;
mod file;
mod foreign;
pub(crate) mod heightmap;
mod json;
pub(crate) mod mesh;
pub(crate) mod model;
mod notes;
pub(crate) mod number;
mod sample;
mod sidecar;
pub(crate) mod table;
mod text;
pub(crate) mod world;
mod xml;

pub use companions::companions;
pub use export::{Export, ExportOptions, ExportedFile};
pub use heightmap::ground::parse_raster;
pub use heightmap::{Encoding, HeightmapOptions, parse_heightfield, read_heightfield, sidecar_path};
pub use mesh::{MeshOptions, is_mesh, parse_cage, parse_mesh, parse_shape, read_cage, read_mesh, read_shape};
pub use model::Model;
pub use sample::SampleType;
pub use sidecar::Sidecar;
pub use table::{Dialect, Table};
pub use world::{WorldFiles, is_world};
