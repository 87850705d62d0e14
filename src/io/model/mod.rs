//! Writes meshes as OBJ or GLB.

mod faces;
mod glb;
mod normals;
mod obj;
pub(crate) mod record;

pub use faces::Model;
