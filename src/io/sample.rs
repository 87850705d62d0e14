//! Numbers as binary files store them.

use std::str::FromStr;

use crate::base::{Error, Result};

/// How a binary file stores one number. It is parsed from a name such as `u8`, `u16`, `i16be` or `f32`, and is
/// little-endian unless the name ends in `be`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleType {
    pub(super) kind: Kind,
    pub(super) bytes: usize,
    pub(super) big_endian: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
}

impl SampleType {
    pub(super) fn new(kind: Kind, bits: usize, big_endian: bool) -> Result<Self> {
        if !matches!(bits, 16 | 32 | 64) && (bits != 8 || kind == Kind::Float) {
            let name = if kind == Kind::Float { "floating-point" } else { "integer" };
            return Err(Error::input(format!("{bits}-bit {name} samples are not supported")));
        }
        Ok(Self { kind, bytes: bits / 8, big_endian })
    }

    /// The sample at the start of `bytes`, as an unsigned integer.
    #[inline]
    pub(super) fn word(self, bytes: &[u8]) -> u64 {
        let (bytes, append) =
            (bytes[..self.bytes].iter(), |word: u64, &byte: &u8| word << 8 | u64::from(byte));
        if self.big_endian { bytes.fold(0, append) } else { bytes.rfold(0, append) }
    }

    /// Bits of `word` above the sample's own are ignored.
    #[inline]
    pub(super) fn value(self, word: u64) -> f64 {
        let unused = 64 - 8 * self.bytes;
        match (self.kind, self.bytes) {
            (Kind::Unsigned, _) => (word << unused >> unused) as f64,
            (Kind::Signed, _) => ((word << unused) as i64 >> unused) as f64,
            (Kind::Float, 2) => half::f16::from_bits(word as u16).to_f64(),
            (Kind::Float, 4) => f32::from_bits(word as u32).into(),
            (Kind::Float, _) => f64::from_bits(word),
        }
    }

    #[inline]
    pub(super) fn read(self, bytes: &[u8]) -> f64 {
        self.value(self.word(bytes))
    }

    /// As [`from_str`](Self::from_str) takes it.
    pub(super) fn name(self) -> String {
        let kind = match self.kind {
            Kind::Unsigned => 'u',
            Kind::Signed => 'i',
            Kind::Float => 'f',
        };
        format!("{kind}{}{}", 8 * self.bytes, if self.big_endian { "be" } else { "" })
    }
}

impl FromStr for SampleType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown =
            || Error::input(format!("no sample type is called {name:?}; try u8, u16, i16, f32 or u16be"));
        let lower = name.to_ascii_lowercase();
        let (kind, rest) = match lower.split_at_checked(1) {
            Some(("u", rest)) => (Kind::Unsigned, rest),
            Some(("i", rest)) => (Kind::Signed, rest),
            Some(("f", rest)) => (Kind::Float, rest),
            _ => return Err(unknown()),
        };
        let bits = rest.strip_suffix("be").or(rest.strip_suffix("le")).unwrap_or(rest);
        Self::new(kind, bits.parse().map_err(|_| unknown())?, rest.ends_with("be"))
    }
}
