//! Primitives that Draco has compressed.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessors::{Accessors, normalize};
use super::document::{Document, Draco, Primitive, item};
use crate::base::{Count, Error, Result};

/// A flat, regular grid comes to a few dozen.
const MOST_TRIANGLES_PER_BYTE: usize = 1024;
/// Room for normals, colours, skins and several sets of UVs.
const MOST_BYTES_PER_VERTEX: u64 = 256;

/// `None` if it is not compressed, or is also there in the plain.
pub fn of<'a>(document: &Document, primitive: &'a Primitive) -> Option<&'a Draco> {
    let positions = document.accessors.get(primitive.attributes.position?)?;
    primitive.extensions.draco.as_ref().filter(|_| positions.buffer_view.is_none())
}

/// The vertices and the triangles that its accessors claim, held against its length.
pub fn size(document: &Document, primitive: &Primitive, draco: &Draco) -> Result<[usize; 2]> {
    let count = |accessor: Option<usize>| {
        accessor.map(|index| item(&document.accessors, index, "accessor").map(|own| own.count))
    };
    let vertices = count(primitive.attributes.position).transpose()?.unwrap_or(0);
    let triangles = count(primitive.indices).transpose()?.map_or(2 * (vertices / 2), |corners| corners / 3);
    let length = item(&document.buffer_views, draco.buffer_view, "buffer view")?.byte_length;
    if vertices.max(triangles) / MOST_TRIANGLES_PER_BYTE > length {
        let [length, triangles, vertices] = [length, triangles, vertices].map(Count);
        return Err(Error::input(format!(
            "{length} bytes of Draco cannot hold {triangles} triangles on {vertices} vertices"
        )));
    }
    Ok([vertices, triangles])
}

pub struct Decoded(Mesh);

impl Decoded {
    pub fn new(accessors: &Accessors, primitive: &Primitive, draco: &Draco) -> Result<Self> {
        let [vertices, triangles] = size(accessors.document, primitive, draco)?.map(|count| count as u64);
        // An encoder may split vertices after they were counted.
        let mut limits = DecodeLimits::default();
        (limits.max_faces, limits.max_points) = (triangles, vertices.max(3 * triangles));
        limits.max_decoded_bytes = MOST_BYTES_PER_VERTEX * limits.max_points;
        let (stored, mut mesh) = (accessors.buffers.bytes(draco.buffer_view)?, Mesh::new());
        let decoded =
            MeshDecoder::new().decode(&mut DecoderBuffer::new(stored).with_limits(limits), &mut mesh);
        decoded.map_err(|why| Error::input(format!("its Draco data is damaged: {why}")))?;
        let is_sound = mesh.num_points() as u64 <= limits.max_points
            && mesh.faces().as_flattened().iter().all(|corner| (corner.0 as usize) < mesh.num_points());
        is_sound
            .then_some(Self(mesh))
            .ok_or_else(|| Error::input("its Draco data has other vertices than it claims"))
    }

    /// `id` is Draco's number for what the accessor describes.
    pub fn attribute<const N: usize>(
        &self,
        document: &Document,
        id: Option<usize>,
        accessor: usize,
    ) -> Result<Vec<[f64; N]>> {
        let attribute = id.and_then(|id| self.0.attribute_by_unique_id(id.try_into().ok()?));
        let attribute = attribute.filter(|attribute| usize::from(attribute.num_components()) == N);
        let attribute = attribute
            .ok_or_else(|| Error::input(format!("its Draco data has nothing for accessor {accessor}")))?;
        let values = attribute.read_f32s(self.0.num_points(), N);
        let mut items: Vec<_> = values.as_chunks::<N>().0.iter().map(|item| item.map(f64::from)).collect();
        items.resize(self.0.num_points(), [f64::NAN; N]);
        normalize(item(&document.accessors, accessor, "accessor")?, items.as_flattened_mut()).map(|()| items)
    }

    pub fn corners(&self) -> impl Iterator<Item = u32> {
        self.0.faces().as_flattened().iter().map(|corner| corner.0)
    }
}
