//! Tells mesh formats apart, from each other and from heightmaps.

use std::path::Path;

use super::{gltf, obj, ply, stl};
use crate::io::file;

#[derive(Clone, Copy)]
pub enum Format {
    Obj,
    Gltf,
    Ply,
    Stl,
}

impl Format {
    pub fn of_name(name: &Path) -> Option<Self> {
        match file::extension(name).as_str() {
            "obj" => Some(Self::Obj),
            "gltf" | "glb" => Some(Self::Gltf),
            "ply" => Some(Self::Ply),
            "stl" => Some(Self::Stl),
            _ => None,
        }
    }

    /// Raw samples can spell any short signature, so each test looks further than that.
    pub fn of_content(bytes: &[u8]) -> Option<Self> {
        match bytes {
            _ if stl::is_one(bytes) => Some(Self::Stl),
            _ if gltf::is_one(bytes) => Some(Self::Gltf),
            _ if ply::is_one(bytes) => Some(Self::Ply),
            _ => obj::is_one(bytes).then_some(Self::Obj),
        }
    }
}

pub fn names_a_heightmap(name: &Path) -> bool {
    let raw = ["r8", "r16", "r32", "f32", "raw", "hgt", "bil", "bip", "bsq", "flt"];
    let others = ["png", "bmp", "tif", "tiff", "exr", "asc", "xyz", "npy", "csv", "tsv"];
    [raw, others].as_flattened().contains(&file::extension(name).as_str())
}
