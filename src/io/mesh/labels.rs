//! The names that a file gives to its faces.

use std::collections::HashMap;
use std::ops::Range;

/// Names are numbered in the order in which faces first have them. A face without one has the empty name.
#[derive(Default)]
pub struct Labels {
    names: Vec<String>,
    ids: HashMap<String, u32>,
    /// The first face of each run, and the id of its faces.
    runs: Vec<(usize, u32)>,
}

impl Labels {
    pub fn id(&mut self, name: &str) -> u32 {
        self.ids.get(name).copied().unwrap_or_else(|| {
            self.names.push(name.into());
            self.ids.insert(name.into(), self.names.len() as u32 - 1);
            self.names.len() as u32 - 1
        })
    }

    /// Labels this face and those after it.
    pub fn start_run(&mut self, face: usize, id: u32) {
        self.runs.push((face, id));
    }

    /// For when only these faces, in ascending order, are left.
    pub fn keep(&mut self, faces: &[usize]) {
        self.runs.iter_mut().for_each(|(first, _)| *first = faces.partition_point(|face| face < first));
    }

    /// The names, and an id for each of the items that the `faces` become. `None` if no face has a name.
    pub fn spread(
        self,
        faces: usize,
        items: impl Fn(Range<usize>) -> usize,
    ) -> Option<(Vec<u32>, Vec<String>)> {
        self.names.iter().find(|name| !name.is_empty())?;
        let ends = self.runs.iter().skip(1).map(|&(first, _)| first).chain([faces]);
        let runs = self.runs.iter().zip(ends);
        let ids = runs.flat_map(|(&(first, id), end)| std::iter::repeat_n(id, items(first..end))).collect();
        Some((ids, self.names))
    }
}
