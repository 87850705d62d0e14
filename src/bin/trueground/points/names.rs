//! For `--part`: what answered each row of a chunk.

use std::collections::HashMap;

use crate::site::Site;

/// A name for text, and a number for an array.
pub type Label = (String, u32);

#[derive(Default)]
pub struct Names {
    /// Each part and material that has answered.
    known: Vec<[Option<Label>; 2]>,
    places: HashMap<(u32, Option<u32>), u32>,
    rows: Vec<Option<u32>>,
}

impl Names {
    pub fn clear(&mut self, rows: usize) {
        *self = Self { rows: vec![None; rows], ..Self::default() };
    }

    pub fn set(&mut self, row: usize, triangle: Option<u32>, site: &Site) {
        self.rows[row] = triangle.and_then(|triangle| site.identify(triangle)).map(|named| {
            *self.places.entry((named.part, named.material.map(|(id, _)| id))).or_insert_with(|| {
                let material =
                    named.material.filter(|(_, name)| !name.is_empty()).map(|(id, name)| (inert(name), id));
                self.known.push([Some((inert(&site.name_of(named.part)), named.part)), material]);
                self.known.len() as u32 - 1
            })
        });
    }

    /// The part in column 0, and the material in column 1.
    pub fn get(&self, row: usize, column: usize) -> Option<&Label> {
        self.known[self.rows[row]? as usize][column].as_ref()
    }
}

/// Names come from other people's files. An apostrophe keeps a spreadsheet from running one as a formula.
fn inert(name: &str) -> String {
    let name = name.replace(char::is_control, " ");
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}
