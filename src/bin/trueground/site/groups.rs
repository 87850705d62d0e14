//! Sorts rows by the tiles that they need, so that each tile is read seldom.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use trueground::Axes;
use trueground::internal::Stream;

use super::{Parts, Site};

/// The square of the origin, and the parts in ascending order.
type Need = ([i32; 2], Vec<u32>);

/// Rows that are answered together.
struct Group {
    square: [i32; 2],
    parts: BTreeSet<u32>,
    bytes: u64,
    rows: Vec<u32>,
}

impl Site {
    /// Calls `answer` with some of the rows at a time, when the terrain has what they need and is anchored as the axes
    /// say. A row is the way of a sphere between two `ends` on the map.
    pub fn in_groups(
        &mut self,
        rows: usize,
        ends: impl Fn(usize) -> [[f64; 2]; 2],
        radius: f32,
        mut answer: impl FnMut(&Self, Axes, &[u32]) -> Result<()>,
    ) -> Result<()> {
        let Some(stream) = self.stream() else {
            return answer(self, self.axes, &Vec::from_iter(0..rows as u32));
        };
        for group in groups(stream, needs(stream, rows, ends, radius)) {
            let mut axes = self.axes;
            if let Parts::Streamed(stream) = &mut self.parts {
                axes = stream.axes_in(group.square);
                stream.hold_at(&mut self.terrain, &Vec::from_iter(group.parts), axes.anchor().position())?;
            }
            answer(self, axes, &group.rows)?;
        }
        Ok(())
    }
}

/// With the rows that have each. Tiles are mostly listed row by row or column by column, so neighbours come together.
fn needs(
    stream: &Stream,
    rows: usize,
    ends: impl Fn(usize) -> [[f64; 2]; 2],
    radius: f32,
) -> Vec<(Need, Vec<u32>)> {
    let (mut all, mut need) = (HashMap::<Need, Vec<u32>>::new(), Need::default());
    for row in 0..rows {
        need.0 = stream.square(ends(row)[0]);
        need.1.clear();
        stream.parts_along(ends(row), radius.into(), &mut need.1);
        need.1.sort_unstable();
        match all.get_mut(&need) {
            Some(rows) => rows.push(row as u32),
            None => _ = all.insert(need.clone(), vec![row as u32]),
        }
    }
    let mut all = Vec::from_iter(all);
    all.sort_unstable();
    all
}

/// Each takes the next needs for as long as they fit half the budget. The other half keeps tiles for the next group.
fn groups(stream: &Stream, needs: Vec<(Need, Vec<u32>)>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for ((square, parts), rows) in needs {
        let bytes_beyond = |held: &BTreeSet<u32>| {
            let others = parts.iter().filter(|part| !held.contains(part));
            others.map(|&part| stream.bytes(part)).fold(0, u64::saturating_add)
        };
        let joined = groups
            .last_mut()
            .filter(|last| last.square == square)
            .map(|last| (bytes_beyond(&last.parts), last));
        match joined {
            Some((more, last)) if more == 0 || last.bytes.saturating_add(more) <= stream.budget() / 2 => {
                last.bytes += more;
                last.parts.extend(parts);
                last.rows.extend(rows);
            }
            _ => groups.push(Group {
                square,
                bytes: bytes_beyond(&BTreeSet::new()),
                parts: parts.into_iter().collect(),
                rows,
            }),
        }
    }
    groups
}
