//! One field of each item in a buffer that is the caller's.

use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::download::{Download, Flight};
use crate::base::{Count, Error, Result};

/// Places and sizes count bytes.
#[derive(Clone)]
pub(crate) struct Field {
    pub name: &'static str,
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub stride: u64,
    pub width: u64,
    /// How many there are.
    pub len: u32,
}

impl Field {
    /// Without a stride they lie end to end, and without a length they fill the buffer.
    pub fn new(
        name: &'static str,
        buffer: &wgpu::Buffer,
        [offset, width]: [u64; 2],
        stride: Option<u64>,
        len: Option<u32>,
    ) -> Result<Self> {
        let (stride, size) = (stride.unwrap_or(width), buffer.size());
        let refused = |why: String| Err(Error::input(why).at(name));
        if !offset.is_multiple_of(4) || !stride.is_multiple_of(4) {
            return refused(format!(
                "the offset is {offset} and the stride {stride}; both must be multiples of 4 bytes"
            ));
        }
        if !(width..=u32::MAX.into()).contains(&stride) {
            return refused(format!(
                "the stride is {stride} bytes; it must be at least the {width} that each takes, and under 4 GiB"
            ));
        }
        let room = size
            .checked_sub(offset)
            .and_then(|rest| rest.checked_sub(width))
            .map_or(0, |rest| rest / stride + 1);
        match len.unwrap_or(room.clamp(1, u32::MAX.into()) as u32) {
            len if u64::from(len) > room => refused(format!(
                "a buffer of {} bytes holds {} from offset {} at stride {stride}, not {}",
                Count(size),
                Count(room),
                Count(offset),
                Count(len)
            )),
            len => Ok(Self { name, buffer: buffer.clone(), offset, stride, width, len }),
        }
    }

    pub fn require(&self, usage: Usage) -> Result<()> {
        let missing = usage - self.buffer.usage();
        match missing.iter_names().next() {
            None => Ok(()),
            Some((flag, _)) => {
                Err(Error::input(format!("the buffer needs BufferUsages::{flag}")).at(self.name))
            }
        }
    }

    /// The bytes from the first of some items to the last.
    pub fn bytes(&self, items: Range<u32>) -> Range<u64> {
        let start = self.offset + u64::from(items.start) * self.stride;
        start..if items.is_empty() {
            start
        } else {
            self.offset + u64::from(items.end - 1) * self.stride + self.width
        }
    }

    pub fn overlaps(&self, other: &Self, len: u32) -> bool {
        let (own, others) = (self.bytes(0..len), other.bytes(0..len));
        self.buffer == other.buffer && own.start < others.end && others.start < own.end
    }

    /// The smallest field that holds both, if they are parts of the same items.
    pub fn joined(&self, other: &Self) -> Result<Self> {
        let offset = self.offset.min(other.offset);
        let width = (self.offset + self.width).max(other.offset + other.width) - offset;
        if self.buffer == other.buffer && self.stride == other.stride && width <= self.stride {
            return Ok(Self { offset, width, len: self.len.min(other.len), ..self.clone() });
        }
        Err(Error::input(format!(
            "the {} (offset {}, stride {}) and the {} (offset {}, stride {}) must be fields of the same items in one buffer",
            self.name, self.offset, self.stride, other.name, other.offset, other.stride
        )))
    }

    /// Records a copy of the bytes from the first item to the last.
    pub fn download(&self, gpu: &Arc<Gpu>, encoder: &mut wgpu::CommandEncoder) -> Result<Flight> {
        let Range { start, end } = self.require(Usage::COPY_SRC).map(|()| self.bytes(0..self.len))?;
        let to =
            gpu.guarded(|| Ok(gpu.buffer("download", end - start, Usage::MAP_READ | Usage::COPY_DST)))?;
        let download =
            (start < end).then(|| Download::record(encoder, &self.buffer, start, &to, end - start));
        Ok(Flight::new(gpu, download.into_iter().collect(), Vec::new()))
    }
}
