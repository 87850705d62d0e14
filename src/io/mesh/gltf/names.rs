//! The name of a primitive: its material's, else its node's. They are read apart from the rest, so that no fault
//! in them stops a mesh.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::io::json;
use crate::io::mesh::labels::Labels;

/// `None` for a value of any other shape.
#[derive(Deserialize)]
#[serde(from = "Box<RawValue>", bound = "T: DeserializeOwned")]
struct Lenient<T>(Option<T>);

impl<T: DeserializeOwned> From<Box<RawValue>> for Lenient<T> {
    fn from(text: Box<RawValue>) -> Self {
        Self(json::parse(text.get().as_bytes()).ok())
    }
}

impl<T> Default for Lenient<T> {
    fn default() -> Self {
        Self(None)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Names {
    materials: Lenient<Vec<Lenient<Named>>>,
    nodes: Lenient<Vec<Lenient<Named>>>,
    meshes: Vec<Mesh>,
    /// By whether it is a node's, and its index. A long name may be used millions of times.
    #[serde(skip)]
    ids: HashMap<(bool, usize), u32>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Deserialize)]
struct Mesh {
    primitives: Vec<Primitive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Primitive {
    material: Lenient<usize>,
}

impl Names {
    pub fn parse(json: &[u8]) -> Self {
        serde_json::from_str(&String::from_utf8_lossy(json)).unwrap_or_default()
    }

    pub fn id(&mut self, node: usize, mesh: usize, primitive: usize, labels: &mut Labels) -> u32 {
        let material = self.meshes.get(mesh).and_then(|mesh| mesh.primitives.get(primitive)?.material.0);
        let (key, name) = match material.and_then(|index| Some((index, name_of(&self.materials, index)?))) {
            Some((index, name)) => ((false, index), name),
            None => ((true, node), name_of(&self.nodes, node).unwrap_or_default()),
        };
        *self.ids.entry(key).or_insert_with(|| labels.id(name))
    }
}

fn name_of(items: &Lenient<Vec<Lenient<Named>>>, index: usize) -> Option<&str> {
    Some(items.0.as_ref()?.get(index)?.0.as_ref()?.name.as_str()).filter(|name| !name.is_empty())
}
