//! Bare samples with a `.hdr` file beside them: BIL, BIP, BSQ and FLT, as ESRI or ENVI label them.

mod envi;
mod esri;

use std::collections::HashMap;

use super::HeightmapOptions;
use super::beside::Role;
use super::georeference::Claim;
use super::raster::{self, Grid, Meaning, Raster};
use crate::base::{Count, Error, Result};
use crate::io::sample::{Kind, SampleType};
use crate::io::text::{quoted, ungrouped_number};

/// The first band of a file.
pub struct Label {
    pub size: [u64; 2],
    pub claim: Claim,
    meaning: Meaning,
    sample: SampleType,
    /// Bytes before the first sample, from one to the next, and from one row to the next.
    skip: u64,
    strides: [u64; 2],
}

impl Label {
    /// `None` if there is no header, or if it is of some other kind. `length` is that of the samples' file.
    pub fn find(extension: &str, length: usize, options: &HeightmapOptions) -> Result<Option<Self>> {
        options.ask(Role::Header, |text| match envi::keys(text) {
            Some(keys) => envi::label(&keys).map(Some),
            None => esri::keys(text).map(|keys| esri::label(&keys, extension, length as u64)).transpose(),
        })
    }

    pub fn read(self, bytes: &[u8], options: &HeightmapOptions) -> Result<Grid> {
        let Self { size: size @ [width, height], sample, skip, strides: [across, down], .. } = self;
        let count = raster::sample_count(size)?;
        let span = |stride: u64, count: u64| u128::from(stride) * u128::from(count - 1);
        let needed = u128::from(skip) + span(down, height) + span(across, width) + sample.bytes as u128;
        if needed > bytes.len() as u128 {
            let (length, needed) = (Count(bytes.len()), Count(needed));
            return Err(Error::input(format!("it has {length} bytes, but its header describes {needed}")));
        }
        let is_single = sample.kind == Kind::Float && sample.bytes == 4;
        let mut raster = Raster::new(Meaning { is_single, ..self.meaning }, options)?;
        raster.reserve(count)?;
        for row in 0..height {
            let start = skip + row * down;
            let at = |column: usize| (start + column as u64 * across) as usize;
            raster.extend((0..width as usize).map(|column| sample.read(&bytes[at(column)..])))?;
        }
        raster.finish(size, self.claim)
    }
}

/// Names are in lower case.
struct Keys(HashMap<String, String>);

impl Keys {
    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Of a list, the first.
    fn number(&self, name: &str) -> Result<Option<f64>> {
        let first = |text: &str| {
            text.strip_prefix('{')
                .map_or(text, |list| list.split([',', '}']).next().unwrap_or(list))
                .to_owned()
        };
        self.text(name)
            .map(|text| ungrouped_number(first(text).as_bytes()).map_err(|error| error.at(name)))
            .transpose()
    }

    fn count(&self, name: &str) -> Result<Option<u64>> {
        match self.number(name)? {
            Some(value) if f64::from(value as u32) != value => {
                Err(Error::input(format!("{name} is {value}, which is no count")))
            }
            value => Ok(value.map(|value| value as u64)),
        }
    }

    fn size(&self, names: [&str; 2]) -> Result<[u64; 2]> {
        let side = |name| self.count(name)?.ok_or_else(|| Error::input(format!("it has no {name}")));
        let size = [side(names[0])?, side(names[1])?];
        raster::sample_count(size).map(|_| size)
    }
}

/// From one sample of a band to the next, and from one row to the next.
fn strides(layout: &str, width: u64, bands: u64, sample: SampleType) -> Result<[u64; 2]> {
    let (bytes, bands) = (sample.bytes as u64, bands.max(1));
    match layout.to_lowercase().as_str() {
        "bil" => Ok([bytes, bytes * width * bands]),
        "bip" => Ok([bytes * bands, bytes * width * bands]),
        "bsq" => Ok([bytes, bytes * width]),
        _ => {
            Err(Error::input(format!("the layout {} is none of BIL, BIP and BSQ", quoted(layout.as_bytes()))))
        }
    }
}
