//! One field of each item in a buffer.

use std::ops::Range;
use std::sync::Arc;

use super::Gpu;
use super::command::{Buffer, Command, Slice, Usage};
use super::device::Limits;
use super::download::{DOWNLOAD_BYTES, Flight, Mailbox};
use crate::base::{Count, Error, Result};
use crate::cpu::Cpu;

/// Places and sizes count bytes.
#[derive(Clone)]
pub(crate) struct Field {
    pub name: &'static str,
    pub buffer: Buffer,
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
        buffer: Buffer,
        [offset, width]: [u64; 2],
        stride: Option<u64>,
        len: Option<u32>,
    ) -> Result<Self> {
        let (stride, size) = (stride.unwrap_or(width), buffer.size);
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
            len => Ok(Self { name, buffer, offset, stride, width, len }),
        }
    }

    /// Records of some words, end to end from the start of a buffer of our own.
    pub fn packed(buffer: &Buffer, words: usize, len: u32) -> Self {
        let width = 4 * words as u64;
        Self { name: "records", buffer: buffer.clone(), offset: 0, stride: width, width, len }
    }

    pub fn require(&self, usage: Usage) -> Result<()> {
        let flag = if usage == Usage::STORAGE { "STORAGE" } else { "COPY_SRC" };
        match self.buffer.usage.has(usage) {
            true => Ok(()),
            false => Err(Error::input(format!("the buffer needs BufferUsages::{flag}")).at(self.name)),
        }
    }

    pub fn items(&self, items: Range<u32>) -> Self {
        Self { offset: self.bytes(items.clone()).start, len: items.end - items.start, ..self.clone() }
    }

    /// Some of the words of each.
    pub fn words(&self, first: usize, count: usize) -> Self {
        Self { offset: self.offset + 4 * first as u64, width: 4 * count as u64, ..self.clone() }
    }

    pub fn slice(&self) -> Slice {
        self.buffer.slice(self.bytes(0..self.len))
    }

    /// The least slice around it that can be bound.
    pub(super) fn aligned(&self, limits: Limits) -> Slice {
        let Range { start, end } = self.bytes(0..self.len);
        self.buffer.slice(start - start % limits.binding_alignment..end)
    }

    /// Its place and its stride for a shader that binds a slice, in words.
    pub(super) fn within(&self, slice: &Slice) -> [u32; 2] {
        [self.offset - slice.bytes.start, self.stride].map(|bytes| (bytes / 4) as u32)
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
    pub fn download(&self, gpu: &Arc<Gpu>, commands: &mut Vec<Command>) -> Result<Flight> {
        let Range { start, end } = self.require(Usage::COPY_SRC).map(|()| self.bytes(0..self.len))?;
        let downloads = (start..end).step_by(DOWNLOAD_BYTES as usize).map(|start| {
            let bytes = DOWNLOAD_BYTES.min(end - start);
            Mailbox::new(gpu, bytes)?.record(gpu, commands, self.buffer.slice(start..start + bytes))
        });
        Ok(Flight::new(gpu, Cpu::best().single_threaded(), downloads.collect::<Result<_>>()?, Vec::new()))
    }

    /// Whether some words are as many as its download has.
    pub fn is_all_of(&self, words: &[u32]) -> bool {
        let bytes = self.bytes(0..self.len);
        4 * words.len() as u64 == bytes.end - bytes.start
    }
}
