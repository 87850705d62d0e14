//! Binary glTF: one mesh of triangles, with the anchor in its node's transform.

use std::io::Write;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::Model;
use crate::base::{Count, Error, Result};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

impl Model<'_> {
    /// Writes binary glTF: one mesh of triangles, with the anchor in its node's transform.
    ///
    /// # Errors
    /// An index or a count is wrong, there are no faces, or it would pass 4 GiB; nothing is written then. Or the writer
    /// fails.
    pub fn write_glb(self, mut out: impl Write) -> Result<()> {
        self.check()?;
        if self.corners.is_empty() {
            return Err(Error::input("there are no faces, and GLB cannot hold an empty mesh"));
        }
        write(&mut out, self)
    }
}

fn write(out: &mut dyn Write, model @ Model { axes, .. }: Model) -> Result<()> {
    let (vertices, corners) = split_at_seams(model);
    let mut indices = Vec::with_capacity(corners.len() / model.arity * (model.arity - 2) * 3);
    for face in model.faces() {
        let mut face = face.map(|corner| corners[corner]);
        let (Some(first), Some(mut previous)) = (face.next(), face.next()) else { continue };
        face.for_each(|next| indices.extend([first, std::mem::replace(&mut previous, next), next]));
    }

    let mut file = Accessors::default();
    let directions =
        |of: &[[f32; 3]]| vertices.iter().map(|&[v, _]| axes.direction(of[v as usize])).collect::<Vec<_>>();
    let positions = directions(model.positions);
    let mut attributes = json!({ "POSITION": file.add_floats(&positions, "VEC3") });
    let bound = |pick: fn(Vec3, Vec3) -> Vec3| {
        positions.iter().map(|&p| Vec3::from(p)).reduce(pick).map(|p| p.to_array())
    };
    file.accessors[0]["min"] = json!(bound(Vec3::min));
    file.accessors[0]["max"] = json!(bound(Vec3::max));
    if !model.normals.is_empty() {
        // glTF has no way to say that a vertex has no normal.
        let mut normals = directions(model.normals);
        normals.iter_mut().filter(|normal| **normal == [0.0; 3]).for_each(|normal| normal[1] = 1.0);
        attributes["NORMAL"] = file.add_floats(&normals, "VEC3");
    }
    if !model.uvs.is_empty() {
        // glTF's v runs down the image.
        let uvs = vertices.iter().map(|&[_, uv]| model.uvs[uv as usize]).map(|[u, v]| [u, 1.0 - v]);
        attributes["TEXCOORD_0"] = file.add_floats(&uvs.collect::<Vec<_>>(), "VEC2");
    }
    if !model.tangents.is_empty() {
        let tangents = vertices.iter().map(|&[v, _]| model.tangents[v as usize]).map(|[x, y, z, side]| {
            Vec3::from(axes.direction([x, y, z]))
                .extend(if axes.is_mirrored() { -side } else { side })
                .to_array()
        });
        attributes["TANGENT"] = file.add_floats(&tangents.collect::<Vec<_>>(), "VEC4");
    }
    let indices = file.add(&indices, indices.len(), UNSIGNED_INT, "SCALAR", ELEMENT_ARRAY_BUFFER);

    let ([east, north], [per_east, per_north]) =
        (axes.anchor().position(), axes.anchor().scale().map(f64::abs));
    let translation = DVec3::from(axes.reorder([east, model.elevation, north]));
    let mut node = json!({ "mesh": 0, "translation": translation.to_array() });
    if [per_east, per_north] != [1.0; 2] {
        node["scale"] = json!(axes.reorder([1.0 / per_east, 1.0, 1.0 / per_north]));
    }
    let document = json!({
        "asset": { "version": "2.0", "generator": "trueground" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [node],
        "meshes": [{ "primitives": [{ "attributes": attributes, "indices": indices }] }],
        "accessors": file.accessors,
        "bufferViews": file.views,
        "buffers": [{ "byteLength": file.bytes.len() }],
    });
    write_container(out, document.to_string().into_bytes(), &file.bytes)
}

/// glTF has one index for all attributes. Returns the (position, UV) pairs in use, and each corner's pair.
fn split_at_seams(model: Model) -> (Vec<[u32; 2]>, Vec<u32>) {
    const NONE: u32 = u32::MAX;
    // The pairs of one position form a list, which is short.
    let (mut first, mut next) = (vec![NONE; model.positions.len()], Vec::new());
    let mut pairs: Vec<[u32; 2]> = Vec::new();
    let corners = model.corners.iter().enumerate().map(|(corner, &vertex)| {
        let (pair, head) =
            ([vertex, model.uv_corners.get(corner).copied().unwrap_or(0)], &mut first[vertex as usize]);
        let mut at = *head;
        while at != NONE && pairs[at as usize] != pair {
            at = next[at as usize];
        }
        if at == NONE {
            at = pairs.len() as u32;
            pairs.push(pair);
            next.push(std::mem::replace(head, at));
        }
        at
    });
    let corners = corners.collect();
    (pairs, corners)
}

#[derive(Default)]
struct Accessors {
    accessors: Vec<Value>,
    views: Vec<Value>,
    bytes: Vec<u8>,
}

impl Accessors {
    fn add_floats<const N: usize>(&mut self, items: &[[f32; N]], shape: &str) -> Value {
        self.add(bytemuck::cast_slice(items.as_flattened()), items.len(), FLOAT, shape, ARRAY_BUFFER)
    }

    fn add(&mut self, words: &[u32], count: usize, component: u32, shape: &str, target: u32) -> Value {
        let index = self.views.len();
        let (offset, length) = (self.bytes.len(), 4 * words.len());
        self.views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length, "target": target }));
        self.accessors
            .push(json!({ "bufferView": index, "componentType": component, "count": count, "type": shape }));
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        index.into()
    }
}

fn write_container(out: &mut dyn Write, mut json: Vec<u8>, binary: &[u8]) -> Result<()> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = 28 + json.len() as u64 + binary.len() as u64;
    let too_long = |_| {
        Error::too_large(format!("the mesh takes {} bytes, and GLB ends at 4 GiB; write .obj", Count(length)))
    };
    out.write_all(
        &[*b"glTF", 2u32.to_le_bytes(), u32::try_from(length).map_err(too_long)?.to_le_bytes()].concat(),
    )?;
    for (kind, content) in [(*b"JSON", &json[..]), (*b"BIN\0", binary)] {
        out.write_all(&[(content.len() as u32).to_le_bytes(), kind].concat())?;
        out.write_all(content)?;
    }
    Ok(())
}
