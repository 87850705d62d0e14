//! Checks a batch of plain heights on a grid.

use std::ops::Range;

use super::Selection;
use crate::cpu::Cpu;
use crate::ground::Heightfield;
use crate::kernel::lanes::Isa;
use crate::query::{Batch, Contact, Drops, Height, Mismatch, Processor, Report};
use crate::reference;

const BLOCK: usize = 256;

impl Cpu {
    /// The CPU path whose bits a result must have: the vectors check the GPU, and scalar code checks the vectors.
    pub(crate) fn witness_for(self, processor: Processor) -> Self {
        Self { isa: if processor == Processor::Cpu { Isa::SCALAR } else { self.isa }, threaded: false }
    }
}

pub(crate) fn check_heights(
    witness: Cpu,
    field: &Heightfield,
    drops: &Drops,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let kind = drops.answers.has_details().then_some(drops.probe.normals);
    let mut report = Report::default();
    for start in range.clone().step_by(BLOCK) {
        let index = |k: usize| selection.index(start + k);
        let points: [_; BLOCK] = std::array::from_fn(|k| {
            let [x, _, z] = drops.positions.get(index(k));
            [x, z]
        });
        let (mut heights, mut normals) = ([Height::default(); BLOCK], [[0.0; 3]; BLOCK]);
        let wanted = kind.zip(Some(&mut normals[..]));
        witness.heights(field, Batch { points: &points, heights: &mut heights, normals: wanted });

        for k in 0..BLOCK.min(range.end - start) {
            let (point, found) = (points[k], drops.answers.get(index(k), Contact::default()));
            let (height, normal) = (found.height, kind.map(|_| found.normal));
            let same_normal = |normal: [f32; 3]| normal.map(f32::to_bits) == normals[k].map(f32::to_bits);
            let same_bits = height == heights[k] && normal.is_none_or(same_normal);
            let deviation =
                same_bits.then(|| reference::judge(field, point, height, kind.zip(normal))).flatten();
            report.count(deviation, || Mismatch {
                index: index(k) as u64,
                query: format!("the ground at {point:?}"),
                found: describe(height, normal),
                expected: match reference::height(field, point) {
                    _ if !same_bits => {
                        format!("the CPU has {}", describe(heights[k], kind.map(|_| normals[k])))
                    }
                    Ok(_) if deviation.is_none() && height.get().is_ok() => {
                        "the reference has another normal".into()
                    }
                    Ok(height) => format!("the plane equation gives {height:?}"),
                    Err(miss) => format!("the reference says {miss}"),
                },
            });
        }
    }
    report
}

fn describe(height: Height, normal: Option<[f32; 3]>) -> String {
    let normal = normal.map(|normal| format!(" with normal {normal:?}")).unwrap_or_default();
    format!("{height:?} ({:#010x}){normal}", height.to_bits())
}
