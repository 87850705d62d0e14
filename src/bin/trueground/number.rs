//! Numbers in the shortest form that reads back to the same bits.

use std::fmt;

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

    pub fn text(self, buffer: &mut zmij::Buffer) -> &str {
        let text = match self {
            _ if self.value().is_nan() => "nan",
            Self::Single(value) => buffer.format(value),
            Self::Double(value) => buffer.format(value),
        };
        text.strip_suffix(".0").unwrap_or(text)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text(&mut zmij::Buffer::new()))
    }
}

impl From<Number> for serde_json::Value {
    fn from(number: Number) -> Self {
        number.to_string().parse().unwrap_or_default()
    }
}
