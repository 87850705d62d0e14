//! The keywords above an ASCII grid's samples.

use std::collections::HashMap;

use super::Source;
use super::numbers::Numbers;
use crate::base::{Error, Result};
use crate::io::heightmap::HeightmapOptions;
use crate::io::heightmap::georeference::{Claim, Georeference};
use crate::io::text::{at_line, is_number, quoted};

const NODATA: &str = "nodata_value";

const KEYWORDS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", NODATA];
const OTHER_SPELLINGS: [(&str, &str); 3] =
    [("xllcentre", "xllcenter"), ("yllcentre", "yllcenter"), ("nodata", NODATA)];

#[derive(Default)]
pub struct Header {
    values: HashMap<&'static str, f64>,
    /// A nodata value that is no number, such as `null` or `NA`.
    hole: Option<Vec<u8>>,
}

impl Header {
    /// Passes over a title, and leaves the source at the first line of samples.
    pub fn read(source: &mut Source, numbers: &mut Numbers) -> Result<Self> {
        let mut header = Self::default();
        loop {
            source.advance()?;
            let (words, line): (Vec<_>, _) = (source.words().take(3).collect(), source.lines.number);
            let Some(&first) = words.first() else { return Ok(header) };
            let problem = match (keyword(first), &words[1..]) {
                (None, _) if header.values.is_empty() => continue,
                (None, _)
                    if first[0].is_ascii_alphabetic() && !is_number(first) && !header.names_a_hole(first) =>
                {
                    format!("{} is neither a number nor one of {}", quoted(first), KEYWORDS.join(", "))
                }
                (None, _) => return Ok(header),
                (Some(keyword), _) if header.values.contains_key(keyword) => {
                    format!("{keyword} is given twice")
                }
                (Some(NODATA), &[word]) if !is_number(word) => {
                    header.hole = Some(word.into());
                    header.values.insert(NODATA, f64::NAN);
                    continue;
                }
                (Some(keyword), &[word]) => {
                    header.values.insert(keyword, numbers.read(word, line)?);
                    continue;
                }
                (Some(keyword), _) => format!("{keyword} takes one value, on a line of its own"),
            };
            return Err(at_line(line)(Error::input(problem)));
        }
    }

    pub fn size(&self) -> Result<[u64; 2]> {
        let count = |keyword| match self.get(keyword)? {
            value if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
            value => Err(Error::input(format!("{keyword} is {value}, which is no count"))),
        };
        Ok([count("ncols")?, count("nrows")?])
    }

    pub fn nodata(&self) -> Option<f64> {
        self.get(NODATA).ok()
    }

    pub fn names_a_hole(&self, word: &[u8]) -> bool {
        self.hole.as_ref().is_some_and(|hole| hole.eq_ignore_ascii_case(word))
    }

    /// What the options replace may be missing.
    pub fn claim(&self, rows: u64, options: &HeightmapOptions) -> Result<Claim> {
        let or_given = |found: Result<f64>, given: Option<f64>, option: &str| {
            found.or_else(|error| given.ok_or_else(|| error.then("; give ").option(option)))
        };
        let step = |k: usize| {
            let found = self.get(["dx", "dy"][k]).or_else(|_| self.get("cellsize"));
            match or_given(found, options.spacing.map(|spacing| spacing[k]), "spacing")? {
                step if step > 0.0 => Ok(step),
                step => Err(Error::input(format!("the cell size is {step}; it must be positive"))),
            }
        };
        let centre = |centre, corner, step: f64| {
            let found = self.get(centre).or_else(|_| self.get(corner).map(|at| at + step / 2.0));
            or_given(found, options.origin.map(|_| 0.0), "origin")
        };
        let (dx, dy) = (step(0)?, step(1)?);
        let (west, south) = (centre("xllcenter", "xllcorner", dx)?, centre("yllcenter", "yllcorner", dy)?);
        let first = [west, south + dy * (rows - 1) as f64];
        Ok(Claim::new(Some(Georeference::new(first, [dx, -dy])), Default::default()))
    }

    fn get(&self, keyword: &str) -> Result<f64> {
        self.values.get(keyword).copied().ok_or_else(|| Error::input(format!("the header has no {keyword}")))
    }
}

fn keyword(word: &[u8]) -> Option<&'static str> {
    let mut spellings = KEYWORDS.map(|keyword| (keyword, keyword)).into_iter().chain(OTHER_SPELLINGS);
    spellings.find(|(spelling, _)| word.eq_ignore_ascii_case(spelling.as_bytes())).map(|(_, keyword)| keyword)
}
