//! Binary glTF: one mesh of triangles, with the anchor in its node's transform.

use std::f64::consts::FRAC_1_SQRT_2;
use std::io::Write;

use glam::Vec3;
use serde_json::{Value, json};

use super::Model;
use super::record::Record;
use crate::base::{Count, Error, Result, memory};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
/// What writing takes, in copies and tables.
const VERTEX_BYTES: u64 = 40;
const CORNER_BYTES: u64 = 14;

impl Model<'_> {
    /// Writes binary glTF: one mesh of triangles, with the anchor in its node's transform.
    ///
    /// With Z-up axes it is turned to stand on glTF's Y, and records that, so that it is read back in those axes.
    ///
    /// # Errors
    /// An index or a count is wrong, there are no faces, or it would pass 4 GiB or the memory; nothing is written then. Or the writer
    /// fails.
    pub fn write_glb(self, mut out: impl Write) -> Result<()> {
        self.check()?;
        if self.corners.is_empty() {
            return Err(Error::input("there are no faces, and GLB cannot hold an empty mesh"));
        }
        let per_vertex =
            VERTEX_BYTES + 36 * u64::from(!self.normals.is_empty()) + 24 * u64::from(!self.uvs.is_empty());
        let bytes = per_vertex * self.positions.len() as u64 + CORNER_BYTES * self.corners.len() as u64;
        memory::check(bytes, format_args!("a GLB of {} vertices", Count(self.positions.len())))?;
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
        attributes["NORMAL"] = file.add_floats(&directions(&model.whole_normals()), "VEC3");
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

    let (anchor, record) = (axes.anchor(), Record::of(axes));
    let is_local = record.as_ref().is_some_and(Record::is_local);
    let [east, north] = if is_local { [0.0; 2] } else { anchor.position() };
    let mut node = json!({ "mesh": 0, "translation": axes.reorder([east, model.elevation, north]) });
    if !is_local && anchor.scale()[0] != 1.0 {
        let [per_east, per_north] = anchor.scale().map(f64::abs);
        node["scale"] = json!(axes.reorder([1.0 / per_east, 1.0, 1.0 / per_north]));
    }
    let (mut asset, mut nodes) = (json!({ "version": "2.0", "generator": "trueground" }), vec![node]);
    if let Some(record) = record {
        asset["extras"] = json!({ "trueground": record });
        nodes.push(json!({ "children": [0], "rotation": [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2] }));
    }
    let document = json!({
        "asset": asset,
        "scene": 0,
        "scenes": [{ "nodes": [nodes.len() - 1] }],
        "nodes": nodes,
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
