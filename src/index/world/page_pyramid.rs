//! The lowest and highest ground in ever larger blocks of a page. It is laid out as a grid's pyramid is.

use crate::ground::page;
use crate::index::pyramid::{Ranges, Tier};
use crate::index::{EMPTY, FAN, merged};

/// From the leaves' parents to the root. `pages.wgsl` has the same.
pub(crate) const PAGE_TIERS: [Tier; 4] = [
    Tier { start: 0, columns: 8, split: 2, shift: [1, 1] },
    Tier { start: 128, columns: 4, split: 1, shift: [3, 2] },
    Tier { start: 144, columns: 1, split: 2, shift: [4, 4] },
    Tier { start: 146, columns: 1, split: 1, shift: [6, 5] },
];

pub(crate) type PagePyramid = [Ranges; 147];

pub(super) const BARE: PagePyramid = [Ranges([[EMPTY[0]; FAN], [EMPTY[1]; FAN]]); _];

const LEAVES: usize = page::CELLS as usize / 2;

pub(super) fn survey(nodes: &mut PagePyramid, samples: &[f32]) {
    for j in 0..LEAVES {
        let rows = &samples[2 * j * page::ROW..][..3 * page::ROW];
        // NaN is passed over.
        let lows = leaves(rows, EMPTY[0], |low, sample| if sample < low { sample } else { low });
        let highs = leaves(rows, EMPTY[1], |high, sample| if sample > high { sample } else { high });
        for (i, Ranges([low, high])) in nodes[j / 2 * 8..][..8].iter_mut().enumerate() {
            low[j % 2 * 4..][..4].copy_from_slice(&lows[4 * i..][..4]);
            high[j % 2 * 4..][..4].copy_from_slice(&highs[4 * i..][..4]);
        }
    }
    for [below, tier] in [0, 1, 2].map(|k| [PAGE_TIERS[k], PAGE_TIERS[k + 1]]) {
        for (number, position) in (0..).zip(below.start..tier.start) {
            let ([i, j], Ranges([low, high])) =
                ([number % below.columns, number / below.columns], &nodes[position as usize]);
            let (range, [x_bits, z_bits]) = (merged(low, high), [tier.split, 3 - tier.split]);
            let child = (i % (1 << x_bits) + ((j % (1 << z_bits)) << x_bits)) as usize;
            let Ranges([low, high]) = &mut nodes[tier.position([i >> x_bits, j >> z_bits])];
            [low[child], high[child]] = range;
        }
    }
}

/// The extreme of each leaf's 3 × 3 samples, in three rows.
#[inline(always)]
fn leaves(rows: &[f32], start: f32, widen: impl Fn(f32, f32) -> f32) -> [f32; LEAVES] {
    let mut columns = [start; page::ROW];
    for row in rows.chunks_exact(page::ROW) {
        columns.iter_mut().zip(row).for_each(|(column, &sample)| *column = widen(*column, sample));
    }
    std::array::from_fn(|i| widen(widen(columns[2 * i], columns[2 * i + 1]), columns[2 * i + 2]))
}
