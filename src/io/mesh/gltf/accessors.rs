//! Typed arrays in a glTF's buffers.

use super::buffers::Buffers;
use super::document::{Accessor, Document, Sparse, item};
use crate::base::{Count, Error, Result};
use crate::io::sample::{Kind, SampleType};
use crate::io::text::quoted;

/// The most items that an accessor may leave at zero without storing them.
const MAX_IMPLIED: usize = 1 << 16;

pub struct Accessors<'a> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
}

/// The number of items, once it is held against the room that the document gives them. No buffer is read.
pub fn count<const N: usize>(document: &Document, index: usize) -> Result<usize> {
    let accessor = item(&document.accessors, index, "accessor")?;
    check::<N>(document, accessor).map(|()| accessor.count).map_err(in_accessor(index))
}

fn in_accessor(index: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("accessor {index}"))
}

fn check<const N: usize>(document: &Document, accessor: &Accessor) -> Result<()> {
    let shape = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
    let (items, changed) = (accessor.count, accessor.sparse.as_ref().map(|sparse| sparse.count));
    let problem = match (accessor.buffer_view, changed) {
        _ if accessor.shape != shape => {
            format!("it holds {}, not {shape}", quoted(accessor.shape.as_bytes()))
        }
        (_, Some(changed)) if changed > items => {
            format!("it has {} sparse values for {} items", Count(changed), Count(items))
        }
        (Some(view), _) => {
            let size = N * sample_type(accessor.component_type)?.bytes;
            return stride_with_room(document, view, accessor.byte_offset, items, size).map(drop);
        }
        (None, Some(changed)) if items - changed <= MAX_IMPLIED => return Ok(()),
        (None, _) => format!(
            "it has no buffer view for its {} items; export the file again, without compression",
            Count(items)
        ),
    };
    Err(Error::input(problem))
}

/// The stride of a view, if it can hold `count` items of `size` bytes from `offset` on.
fn stride_with_room(
    document: &Document,
    index: usize,
    offset: usize,
    count: usize,
    size: usize,
) -> Result<usize> {
    let view = item(&document.buffer_views, index, "buffer view")?;
    let stride = if view.byte_stride == 0 { size } else { view.byte_stride };
    if stride < size {
        return Err(Error::input(format!("its items take {size} bytes, but are {stride} apart")));
    }
    let room =
        view.byte_length.saturating_sub(offset).checked_sub(size).map_or(0, |spare| spare / stride + 1);
    if count > room {
        let [count, room] = [count, room].map(Count);
        return Err(Error::input(format!(
            "it has {count} items, but buffer view {index} has room for {room}"
        )));
    }
    Ok(stride)
}

impl Accessors<'_> {
    pub fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        check::<N>(self.document, accessor).and_then(|()| self.decode(accessor)).map_err(in_accessor(index))
    }

    fn decode<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f64; N]>> {
        let sample = sample_type(accessor.component_type)?;
        let changes = accessor.sparse.as_ref().map(|sparse| self.changes(sparse, sample)).transpose()?;
        let mut items = match accessor.buffer_view {
            Some(view) => self.stored(view, accessor.byte_offset, accessor.count, sample)?,
            None => vec![[0.0; N]; accessor.count],
        };
        for (place, value) in changes.into_iter().flatten() {
            let beyond = || {
                Error::input(format!("a sparse index is {place}, and it has {} items", Count(accessor.count)))
            };
            *items.get_mut(place).ok_or_else(beyond)? = value;
        }
        normalize(accessor, items.as_flattened_mut()).map(|()| items)
    }

    fn changes<const N: usize>(&self, sparse: &Sparse, sample: SampleType) -> Result<Vec<(usize, [f64; N])>> {
        let Sparse { count, indices, values } = sparse;
        let index = Some(sample_type(indices.component_type)?).filter(|index| index.kind == Kind::Unsigned);
        let index = index.ok_or_else(|| Error::input("its sparse indices are not unsigned integers"))?;
        let places = self.stored(indices.buffer_view, indices.byte_offset, *count, index)?;
        let values = self.stored(values.buffer_view, values.byte_offset, *count, sample)?;
        Ok(places.into_iter().map(|[place]| place as usize).zip(values).collect())
    }

    fn stored<const N: usize>(
        &self,
        index: usize,
        offset: usize,
        count: usize,
        sample: SampleType,
    ) -> Result<Vec<[f64; N]>> {
        let stride = stride_with_room(self.document, index, offset, count, N * sample.bytes)?;
        let bytes = self.buffers.bytes(index)?.get(offset..).unwrap_or_default();
        let decode = |item: &[u8]| std::array::from_fn(|k| sample.read(&item[k * sample.bytes..]));
        Ok(bytes.chunks(stride).take(count).map(decode).collect())
    }
}

/// Brings integers to run up to 1, if the accessor says so.
pub fn normalize(accessor: &Accessor, values: &mut [f64]) -> Result<()> {
    let sample = sample_type(accessor.component_type)?;
    if accessor.normalized && sample.kind != Kind::Float {
        let bits = 8 * sample.bytes - usize::from(sample.kind == Kind::Signed);
        let one = ((1u64 << bits) - 1) as f64;
        values.iter_mut().for_each(|value| *value = (*value / one).max(-1.0));
    }
    Ok(())
}

fn sample_type(component_type: u32) -> Result<SampleType> {
    let (kind, bits) = match component_type {
        5120 => (Kind::Signed, 8),
        5121 => (Kind::Unsigned, 8),
        5122 => (Kind::Signed, 16),
        5123 => (Kind::Unsigned, 16),
        5125 => (Kind::Unsigned, 32),
        5126 => (Kind::Float, 32),
        _ => return Err(Error::input(format!("{component_type} is not a component type of glTF"))),
    };
    SampleType::new(kind, bits, false)
}
