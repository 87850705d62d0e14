//! Bakes from a world that is larger than memory, in pieces whose source fits.

use super::baker::{Baked, Baker};
use super::lattice::Window;
use crate::base::Result;
use crate::terrain::Terrain;

const MOST_APRON: usize = 3;

/// Parts of a world that come when they are asked for. An area is two opposite corners on the map.
pub(crate) trait Supply {
    fn has_room_for(&self, area: [[f64; 2]; 2]) -> bool;
    /// It has at least the ground over the area, in the frame of the whole.
    fn terrain_over(&mut self, area: [[f64; 2]; 2]) -> Result<&Terrain>;
}

impl Baker<'_> {
    /// Gives the pieces of a tile, each with its first sample. Their bits do not depend on how it was cut.
    pub(crate) fn tile_from(
        &self,
        supply: &mut dyn Supply,
        tile: [u32; 2],
        take: &mut dyn FnMut([u32; 2], Baked),
    ) -> Result<()> {
        let mut waiting = vec![self.window(tile)?];
        while let Some(window) = waiting.pop() {
            let area = self.area_behind(window);
            // Under a fit, a piece that is mostly apron takes longer and needs no less.
            let is_mostly_apron = self.apron(window).count() > MOST_APRON * window.count();
            match halves(window).filter(|_| !is_mostly_apron) {
                Some([first, second]) if !supply.has_room_for(area) => waiting.extend([second, first]),
                _ => take(window.first, self.on(supply.terrain_over(area)?).piece(window)?),
            }
        }
        Ok(())
    }
}

fn halves(Window { first, last }: Window) -> Option<[Window; 2]> {
    let k = usize::from(last[1] - first[1] >= last[0] - first[0]);
    let (mut end, mut start) = (last, first);
    [end[k], start[k]] = [first[k].midpoint(last[k]); 2];
    (start != first).then_some([Window { first, last: end }, Window { first: start, last }])
}
