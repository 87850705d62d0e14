//! Buffer views that meshoptimizer has compressed.

use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::document::Meshopt;
use crate::base::{Count, Error, Result, memory};
use crate::io::text::quoted;

/// Its codecs cannot shrink data by more than this.
const BEST_COMPRESSION: usize = 1024;

pub fn decode(stored: &[u8], Meshopt { count, byte_stride, mode, filter, .. }: &Meshopt) -> Result<Vec<u8>> {
    let (count, stride) = (*count, *byte_stride);
    let length = count.checked_mul(stride).filter(|&length| length / BEST_COMPRESSION <= stored.len());
    let length = length.ok_or_else(|| {
        Error::input(format!(
            "{} bytes of meshopt cannot hold {} items of {stride}",
            Count(stored.len()),
            Count(count)
        ))
    })?;
    let what = format!("the {} bytes that meshopt expands to", Count(length));
    let damaged = |why: &dyn std::fmt::Debug| Error::input(format!("its meshopt data is damaged: {why:?}"));
    let unknown = |name: &str| {
        let name = quoted(name.as_bytes());
        Error::input(format!("meshopt has no {name} for {} items of {stride} bytes", Count(count)))
    };

    if mode == "ATTRIBUTES" && (4..=256).contains(&stride) && stride.is_multiple_of(4) {
        let mut words = memory::zeroed::<u32>(length / 4, &what)?;
        vertexcodec::decode_vertex_buffer(bytemuck::cast_slice_mut(&mut words), count, stride, stored)
            .map_err(|why| damaged(&why))?;
        match (filter.as_deref().unwrap_or("NONE"), stride) {
            ("NONE", _) => {}
            ("EXPONENTIAL", _) => vertexfilter::decode_filter_exp(&mut words),
            ("QUATERNION", 8) => vertexfilter::decode_filter_quat(bytemuck::cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 4) => vertexfilter::decode_filter_oct8(bytemuck::cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => vertexfilter::decode_filter_oct16(bytemuck::cast_slice_mut(&mut words)),
            (other, _) => return Err(unknown(other)),
        }
        return Ok(bytemuck::cast_slice(&words).to_vec());
    }
    let decode = match (mode.as_str(), stride) {
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => indexcodec::decode_index_buffer::<u32>,
        ("INDICES", 2 | 4) => indexcodec::decode_index_sequence::<u32>,
        _ => return Err(unknown(mode)),
    };
    let mut indices = memory::zeroed(count, &what)?;
    decode(&mut indices, stored).map_err(|why| damaged(&why))?;
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}
