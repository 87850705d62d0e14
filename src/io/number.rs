//! Numbers in the shortest form that reads back to the same bits.

#![allow(missing_docs, reason = "it is no part of the API")]

use std::fmt;

use crate::ground::Axes;

#[derive(Clone, Copy)]
pub enum Number {
    Single(f32),
    Double(f64),
}

impl Number {
    /// A map coordinate needs all its digits. One that is just a local f32 does not.
    pub fn coordinate(value: f64, is_local: bool) -> Self {
        if is_local && f64::from(value as f32) == value {
            Self::Single(value as f32)
        } else {
            Self::Double(value)
        }
    }

    pub fn value(self) -> f64 {
        match self {
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// A coordinate along the first or the second horizontal axis.
    pub fn on_map(axes: Axes, axis: usize, coordinate: f64) -> Self {
        Self::coordinate(
            coordinate,
            axes.anchor().position()[axis] == 0.0 && axes.anchor().scale()[axis].abs() == 1.0,
        )
    }

    /// As [`Axes::position`].
    pub fn position(axes: Axes, local: [f32; 3]) -> [Self; 3] {
        let [x, _, z] = axes.reorder(axes.position(local));
        axes.reorder([Self::on_map(axes, 0, x), Self::Single(local[1]), Self::on_map(axes, 1, z)])
    }

    #[inline]
    pub fn with_text<T>(self, take: impl FnOnce(&str) -> T) -> T {
        let mut buffer = zmij::Buffer::new();
        let text = match self {
            _ if self.value().is_nan() => "nan",
            Self::Single(value) => buffer.format(value),
            Self::Double(value) => buffer.format(value),
        };
        take(text.strip_suffix(".0").unwrap_or(text))
    }

    pub fn json(self) -> serde_json::Value {
        self.with_text(str::parse).unwrap_or_default()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_text(|text| f.write_str(text))
    }
}

/// It has room for any count of rows, so that it can be written again once that is known.
pub fn npy_header(kind: &str, rows: u64, columns: usize) -> Vec<u8> {
    let description =
        format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{description:117}\n").as_bytes()].concat()
}
