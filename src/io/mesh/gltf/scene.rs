//! Where a glTF's nodes put its meshes.

use std::collections::HashSet;

use glam::{DMat4, DVec3, DVec4};

use super::accessors::{self, Accessors};
use super::document::{Document, Node, item};
use crate::base::{Count, Error, Result};

const MAX_DEPTH: usize = 1024;
const BACK_TO_Z_UP: DMat4 = DMat4::from_cols(DVec4::X, DVec4::Z, DVec4::NEG_Y, DVec4::W);

pub struct Instance {
    pub node: usize,
    pub mesh: usize,
    transform: DMat4,
}

impl Instance {
    pub fn place(&self, position: [f64; 3]) -> [f64; 3] {
        apply(&self.transform, DVec3::from(position).extend(1.0)).truncate().into()
    }

    pub fn is_mirrored(&self) -> bool {
        self.transform.determinant() < 0.0
    }

    /// The accessors of its copies' translations, rotations and scales.
    fn instancing(&self, document: &Document) -> [Option<usize>; 3] {
        let instancing = document.nodes[self.node].extensions.gpu_instancing.as_ref();
        ["TRANSLATION", "ROTATION", "SCALE"].map(|name| instancing?.attributes.get(name).copied())
    }

    /// How many copies its node makes. No buffer is read.
    pub fn count(&self, document: &Document) -> Result<usize> {
        let counts = [accessors::count::<3>, accessors::count::<4>, accessors::count::<3>];
        let counts = self
            .instancing(document)
            .into_iter()
            .zip(counts)
            .filter_map(|(index, count)| Some(count(document, index?)));
        match counts.collect::<Result<Vec<_>>>().map_err(|error| self.here(error))?[..] {
            [] => Ok(1),
            [first, ref rest @ ..] if rest.iter().all(|&count| count == first) => Ok(first),
            _ => Err(self.here(Error::input("its instances have more of one attribute than of another"))),
        }
    }

    pub fn copies(self, accessors: &Accessors) -> Result<Vec<Self>> {
        let all @ [translations, rotations, scales] = self.instancing(accessors.document);
        if all == [None; 3] {
            return Ok(vec![self]);
        }
        let read = || {
            let translations = translations.map(|index| accessors.read(index)).transpose()?;
            let rotations = rotations.map(|index| accessors.read(index)).transpose()?;
            let scales = scales.map(|index| accessors.read(index)).transpose()?;
            let copy = |k: usize| {
                let own = own_transform(&Node {
                    translation: translations.as_ref().map_or([0.0; 3], |all| all[k]),
                    rotation: rotations.as_ref().map(|all| all[k]),
                    scale: scales.as_ref().map(|all| all[k]),
                    ..Node::default()
                });
                Ok(Self { transform: product(&self.transform, &own?), ..self })
            };
            (0..self.count(accessors.document)?).map(copy).collect::<Result<_>>()
        };
        read().map_err(|error| self.here(error))
    }

    fn here(&self, error: Error) -> Error {
        error.at(format_args!("node {}", self.node))
    }
}

/// Each node's mesh comes before those of its children.
pub fn instances(document: &Document) -> Result<Vec<Instance>> {
    let start = if document.record.is_some() { BACK_TO_Z_UP } else { DMat4::IDENTITY };
    let mut stack: Vec<_> = roots(document)?.into_iter().rev().map(|root| (root, start, 1)).collect();
    let (mut instances, mut is_seen) = (Vec::new(), vec![false; document.nodes.len()]);
    while let Some((index, parent, depth)) = stack.pop() {
        let node = item(&document.nodes, index, "node")?;
        let here = |error: Error| error.at(format_args!("node {index}"));
        if std::mem::replace(&mut is_seen[index], true) {
            return Err(here(Error::input("it is in a cycle or has two parents, and nodes must form trees")));
        } else if depth > MAX_DEPTH {
            let most = Count(MAX_DEPTH);
            return Err(here(Error::too_large(format!(
                "it lies deeper than the limit of {most} nodes; flatten the scene"
            ))));
        }
        let transform = product(&parent, &own_transform(node).map_err(here)?);
        if let Some(mesh) = node.mesh {
            item(&document.meshes, mesh, "mesh").map_err(here)?;
            instances.push(Instance { node: index, mesh, transform });
        }
        stack.extend(node.children.iter().rev().map(|&child| (child, transform, depth + 1)));
    }
    Ok(instances)
}

/// Of the default scene, else of the first. Without any scene, the nodes that have no parent.
fn roots(document: &Document) -> Result<Vec<usize>> {
    if !document.scenes.is_empty() {
        return Ok(item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone());
    }
    let children: HashSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

fn own_transform(node: &Node) -> Result<DMat4> {
    if let Some(matrix) = &node.matrix {
        return Ok(DMat4::from_cols_array(matrix));
    }
    let [x, y, z, w] = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    let [xx, yy, zz, ww] = [x, y, z, w].map(|part| part * part);
    // Files round their quaternions. Dividing last keeps a quarter turn exact, and so walls vertical.
    let norm = xx + yy + zz + ww;
    if !norm.is_normal() {
        return Err(Error::input("its rotation is not a unit quaternion"));
    }
    let axes = [
        [(ww + xx) - (yy + zz), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
        [2.0 * (x * y - w * z), (ww + yy) - (xx + zz), 2.0 * (y * z + w * x)],
        [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), (ww + zz) - (xx + yy)],
    ];
    let scale = node.scale.unwrap_or([1.0; 3]);
    let [x, y, z] = [0, 1, 2].map(|k| (DVec3::from(axes[k]) / norm * scale[k]).extend(0.0));
    Ok(DMat4::from_cols(x, y, z, DVec3::from(node.translation).extend(1.0)))
}

fn product(outer: &DMat4, inner: &DMat4) -> DMat4 {
    let [x, y, z, w] = [0, 1, 2, 3].map(|column| apply(outer, inner.col(column)));
    DMat4::from_cols(x, y, z, w)
}

/// Written out, because glam fuses multiply-adds on some targets.
fn apply(matrix: &DMat4, vector: DVec4) -> DVec4 {
    matrix.x_axis * vector.x + matrix.y_axis * vector.y + matrix.z_axis * vector.z + matrix.w_axis * vector.w
}
