//! Where your data lies, and how much of it there is.

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::gpu_of;
use crate::base::{self, Error, Result};
use crate::gpu::{Amount, Field};
use crate::terrain::{Backend, Pending};

/// One field of each item in a buffer, such as the position of each particle. Offset and stride count bytes, and are
/// multiples of 4.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    stride: Option<u64>,
    len: Option<u32>,
}

impl<'a> Items<'a> {
    /// End to end, from the start of the buffer to its end.
    pub const fn new(buffer: &'a wgpu::Buffer) -> Self {
        Self { buffer, offset: 0, stride: None, len: None }
    }

    /// Sets where the first one is.
    #[must_use]
    pub const fn with_offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// Sets the distance from one to the next. An `array<vec3<f32>>` has 16.
    #[must_use]
    pub const fn with_stride(self, stride: u64) -> Self {
        Self { stride: Some(stride), ..self }
    }

    /// Sets how many there are, where they do not fill the buffer.
    #[must_use]
    pub const fn with_len(self, len: u32) -> Self {
        Self { len: Some(len), ..self }
    }

    pub(super) fn field(self, name: &'static str, words: u32, usage: Usage) -> Result<Field> {
        let field =
            Field::new(name, self.buffer, [self.offset, 4 * u64::from(words)], self.stride, self.len)?;
        field.require(usage).map(|()| field)
    }
}

/// How many items, from the first on, one recording takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Count<'a> {
    /// All that there is room for.
    All,
    /// This many.
    First(u32),
    /// As many as the `u32` at this byte offset says when the pass runs, but no more than there is room for. The
    /// buffer needs `COPY_SRC`.
    InBuffer(&'a wgpu::Buffer, u64),
}

impl<'a> Count<'a> {
    pub(super) fn within(self, room: u32) -> Result<Amount<'a>> {
        match self {
            Self::All => Ok(Amount::Known(room)),
            Self::First(count) if count <= room => Ok(Amount::Known(count)),
            Self::First(count) => {
                let [count, room] = [count, room].map(base::Count);
                Err(Error::input(format!("the count is {count}, but the buffers have room for {room}")))
            }
            Self::InBuffer(buffer, offset) => {
                count_field(buffer, offset).map(|_| Amount::Stored(buffer, offset))
            }
        }
    }
}

pub(super) fn count_field(buffer: &wgpu::Buffer, offset: u64) -> Result<Field> {
    Items::new(buffer).with_offset(offset).with_len(1).field("count", 1, Usage::COPY_SRC)
}

/// Records a copy of your items to the host, as they are at this point of the encoder. Submit it, and take them later.
///
/// # Errors
/// The backend has no GPU, the buffer lacks `COPY_SRC`, or the items do not fit it.
pub fn read_back<T: Pod + Send + Sync>(
    backend: &Backend,
    encoder: &mut wgpu::CommandEncoder,
    items: Items,
) -> Result<Pending<T>> {
    const { assert!(size_of::<T>() > 0 && size_of::<T>().is_multiple_of(4), "an item must be whole words") };
    let field = items.field("items", size_of::<T>() as u32 / 4, Usage::COPY_SRC)?;
    let (flight, stride) = (field.download(gpu_of(backend)?, encoder)?, field.stride);
    Ok(Pending::new(flight, move |words| Ok(gathered(&words, stride))))
}

/// The item at the start of each stride.
pub(super) fn gathered<T: Pod>(words: &[u32], stride: u64) -> Vec<T> {
    let first =
        |item: &[u32]| bytemuck::pod_read_unaligned(&bytemuck::must_cast_slice(item)[..size_of::<T>()]);
    words.chunks(stride as usize / 4).map(first).collect()
}
