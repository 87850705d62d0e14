//! Where your data lies, and how much of it there is.

use bytemuck::Pod;

use super::driver::{encode, lend};
use super::{gpu_of, wgpu};
use crate::base::{self, Error, Result};
use crate::gpu::{Amount, Command, Field, Gpu, Part, Usage};
use crate::terrain::pass::gathered;
use crate::terrain::{Backend, Pending};

/// One field of each item in a buffer, such as the position of each particle. Offset and stride count bytes, and are
/// multiples of 4.
#[derive(Clone, Copy, Debug)]
pub struct Items<'a> {
    place: Place<'a>,
    /// Of vectors that lie apart, the places of the numbers after the first.
    others: [Option<Place<'a>>; 2],
    pub(super) are_lines: bool,
}

#[derive(Clone, Copy, Debug)]
struct Place<'a> {
    buffer: &'a wgpu::Buffer,
    offset: u64,
    stride: Option<u64>,
    len: Option<u32>,
}

impl<'a> Items<'a> {
    /// End to end, from the start of the buffer to its end.
    pub const fn new(buffer: &'a wgpu::Buffer) -> Self {
        Self {
            place: Place { buffer, offset: 0, stride: None, len: None },
            others: [None; 2],
            are_lines: false,
        }
    }

    /// Vectors of two or three `f32`, with items of its own for each axis. Set their offsets, strides and lengths first.
    ///
    /// A [`Pass`](super::Pass) takes these wherever it takes points, positions or velocities.
    pub fn apart<const N: usize>(axes: [Self; N]) -> Self {
        const { assert!(N == 2 || N == 3, "a vector has two or three numbers") };
        Self {
            place: axes[0].place,
            others: [1, 2].map(|axis| axes.get(axis).map(|items| items.place)),
            are_lines: false,
        }
    }

    /// Sets where the first one is.
    #[must_use]
    pub const fn with_offset(self, offset: u64) -> Self {
        Self { place: Place { offset, ..self.place }, ..self }
    }

    /// Sets the distance from one to the next. An `array<vec3<f32>>` has 16.
    #[must_use]
    pub const fn with_stride(self, stride: u64) -> Self {
        Self { place: Place { stride: Some(stride), ..self.place }, ..self }
    }

    /// Sets how many there are, where they do not fill the buffer.
    #[must_use]
    pub const fn with_len(self, len: u32) -> Self {
        Self { place: Place { len: Some(len), ..self.place }, ..self }
    }

    /// Says that these segments have no radius, so that a cast can take the smaller and faster shader. One that has a
    /// radius after all answers [`NonFinite`](crate::NoHit::NonFinite), and is not clear.
    #[must_use]
    pub const fn without_radii(self) -> Self {
        Self { are_lines: true, ..self }
    }

    pub(super) fn field(self, name: &'static str, words: usize, usage: Usage) -> Result<Field> {
        match self.others {
            [None, _] => self.place.field(name, words, usage),
            _ => Err(Error::input("these cannot lie apart").at(name)),
        }
    }

    /// As some words of a column's records, from word `at` on.
    pub(super) fn parts(
        self,
        name: &'static str,
        [column, at, words]: [usize; 3],
        is_written: bool,
    ) -> Result<Vec<Part>> {
        let places: Vec<_> = [self.place].into_iter().chain(self.others.into_iter().flatten()).collect();
        if places.len() > 1 && places.len() != words {
            return Err(
                Error::input(format!("each is {words} words, but {} lie apart", places.len())).at(name)
            );
        }
        let part = |(at, place): (usize, &Place)| {
            place.field(name, words / places.len(), Usage::STORAGE).map(|field| Part {
                field,
                column,
                at,
                is_written,
            })
        };
        (at..).zip(&places).map(part).collect()
    }
}

impl Place<'_> {
    fn field(self, name: &'static str, words: usize, usage: Usage) -> Result<Field> {
        let field =
            Field::new(name, lend(self.buffer), [self.offset, 4 * words as u64], self.stride, self.len)?;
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

impl Count<'_> {
    pub(super) fn within(self, room: u32) -> Result<Amount> {
        match self {
            Self::All => Ok(Amount::Known(room)),
            Self::First(count) if count <= room => Ok(Amount::Known(count)),
            Self::First(count) => {
                let [count, room] = [count, room].map(base::Count);
                Err(Error::input(format!("the count is {count}, but the buffers have room for {room}")))
            }
            Self::InBuffer(buffer, offset) => Items::new(buffer)
                .with_offset(offset)
                .with_len(1)
                .field("count", 1, Usage::COPY_SRC)
                .map(Amount::Stored),
        }
    }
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
    let (field, gpu) = (items.field("items", size_of::<T>() / 4, Usage::COPY_SRC)?, gpu_of(backend)?);
    let (flight, stride) = (recorded(gpu, encoder, |commands| field.download(gpu, commands))?, field.stride);
    Ok(Pending::new(flight, move |words| Ok(gathered(&words, stride))))
}

/// Puts the commands that `record` lists into the encoder, unless it fails.
pub(super) fn recorded<T>(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    record: impl FnOnce(&mut Vec<Command>) -> Result<T>,
) -> Result<T> {
    let mut commands = Vec::new();
    let value = record(&mut commands)?;
    gpu.guarded(|| {
        encode(encoder, &commands);
        Ok(value)
    })
}
