//! Points of GPX or GeoJSON, as the rows of a table.

use std::collections::HashMap;

use super::names::{Name, is_any_of};
use crate::base::{Count, Error, Result};

/// A small file can give each feature a property of its own, and every row has every column.
const MOST_COLUMNS: usize = 1024;

#[derive(Default)]
pub struct Features {
    pub header: Vec<Vec<u8>>,
    columns: HashMap<String, usize>,
    /// Each set of cells, by column. The points of a line share one.
    shared: Vec<Vec<(usize, String)>>,
    rows: Vec<Row>,
    /// Counted from 1.
    pub current: usize,
}

struct Row {
    own: Vec<(usize, String)>,
    shared: usize,
}

impl Features {
    pub fn new(coordinates: [&str; 2]) -> Result<Self> {
        let mut features = Self { shared: vec![Vec::new()], ..Self::default() };
        coordinates.into_iter().try_for_each(|name| features.column(name).map(drop))?;
        Ok(features)
    }

    fn column(&mut self, name: &str) -> Result<usize> {
        if let Some(&column) = self.columns.get(name) {
            return Ok(column);
        } else if self.header.len() == MOST_COLUMNS {
            return Err(Error::too_large(format!(
                "its features have over {} properties",
                Count(MOST_COLUMNS)
            )));
        }
        self.columns.insert(name.into(), self.header.len());
        self.header.push(name.into());
        Ok(self.header.len() - 1)
    }

    fn cells<'a>(&mut self, named: impl Iterator<Item = (&'a str, String)>) -> Result<Vec<(usize, String)>> {
        named.map(|(name, text)| Ok((self.column(name)?, text))).collect()
    }

    /// Sets the cells that the next rows have in common. A name that could be taken for a coordinate gets a prefix.
    pub fn share(
        &mut self,
        properties: impl Iterator<Item = (String, String)>,
        known: &[&str],
    ) -> Result<()> {
        let known: Vec<_> = known
            .iter()
            .chain(&["lon", "lat", "easting", "northing", "elevation"])
            .map(|name| Name::new(name.as_bytes()))
            .collect();
        let is_time = |name: &str| ["t", "time", "seconds"].contains(&name);
        let renamed =
            |(name, text): (String, String)| match is_any_of(name.as_bytes(), &known) && !is_time(&name) {
                true => (format!("property_{name}"), text),
                false => (name, text),
            };
        let properties: Vec<_> = properties.map(renamed).collect();
        let cells = self.cells(properties.iter().map(|(name, text)| (name.as_str(), text.clone())))?;
        self.shared.push(cells);
        Ok(())
    }

    pub fn push<'a>(&mut self, cells: impl Iterator<Item = (&'a str, String)>) -> Result<()> {
        let own = self.cells(cells)?;
        self.rows.push(Row { own, shared: self.shared.len() - 1 });
        Ok(())
    }

    pub fn next_row(&mut self) -> bool {
        self.current += 1;
        self.current <= self.rows.len()
    }

    pub fn cell(&self, column: usize) -> &str {
        let row = self.current.checked_sub(1).and_then(|row| self.rows.get(row));
        let mut cells = row.into_iter().flat_map(|row| row.own.iter().chain(&self.shared[row.shared]));
        cells.find(|(own, _)| *own == column).map_or("", |(_, text)| text)
    }
}
