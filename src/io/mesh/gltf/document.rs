//! The parts of glTF's JSON that shape a surface. The gltf crate holds transforms in f32, too coarse for a map.

use serde::Deserialize;

use crate::base::{Count, Error, Result};
use crate::io::json;
use crate::io::model::record::Record;
use crate::io::text::quoted;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    extensions_required: Vec<String>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
    #[serde(skip)]
    pub record: Option<Record>,
}

#[derive(Deserialize)]
pub struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub gpu_instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub struct Instancing {
    /// Accessors by name. A program may add its own to `TRANSLATION`, `ROTATION` and `SCALE`.
    #[serde(default)]
    pub attributes: std::collections::BTreeMap<String, usize>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: usize,
    /// Draco's own numbers for them.
    pub attributes: Attributes,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
pub struct Attributes {
    #[serde(rename = "POSITION")]
    pub position: Option<usize>,
    #[serde(rename = "TEXCOORD_0")]
    pub uv: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
    /// Values take their accessor's.
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    #[serde(default)]
    pub byte_stride: usize,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: u64,
}

/// Read apart from the rest, which has another shape in glTF 1.
#[derive(Deserialize)]
struct Versioned {
    asset: Asset,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
    #[serde(default)]
    extras: serde_json::Value,
}

/// The starts of the names of extensions that are read, or that change only how things look.
const HARMLESS: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "KHR_techniques_",
];

impl Document {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let invalid = |why| Error::because("its JSON is not valid glTF", why);
        let Versioned { asset } = json::parse(text).map_err(invalid)?;
        if !asset.version.starts_with('2') {
            return Err(old_version(&quoted(asset.version.as_bytes())));
        }
        let record = Option::deserialize(&asset.extras["trueground"]).map_err(invalid)?;
        let document = Self { record, ..json::parse(text).map_err(invalid)? };
        let is_harmless = |name: &str| HARMLESS.iter().any(|start| name.starts_with(start));
        match document.extensions_required.iter().find(|name| !is_harmless(name)) {
            Some(name) => Err(unsupported(name)),
            None => Ok(document),
        }
    }
}

pub fn old_version(version: &str) -> Error {
    Error::input(format!("it is glTF version {version}; export it again as glTF 2"))
}

fn unsupported(extension: &str) -> Error {
    let name = quoted(extension.as_bytes());
    Error::input(format!(
        "it needs an extension, {name}, which is not supported; export it again without that"
    ))
}

pub fn item<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    items.get(index).ok_or_else(|| {
        Error::input(format!("there is no {kind} {index}; there are {}, counted from 0", Count(items.len())))
    })
}
