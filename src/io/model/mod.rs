//! Writes meshes as OBJ or GLB.

mod faces;
mod glb;
mod obj;

pub use faces::Model;
