//! Checks a batch of plain heights on a grid.

use std::ops::Range;

use super::Selection;
use crate::cpu::Cpu;
use crate::ground::Heightfield;
use crate::kernel::lanes::Isa;
use crate::query::{Contact, Height, Mismatch, Processor, Query, Question, Report};
use crate::reference;

const BLOCK: usize = 256;

impl Cpu {
    /// The CPU path whose bits a result must have: the vectors check the GPU, and scalar code checks the vectors.
    pub(crate) fn witness_for(self, processor: Processor) -> Self {
        Self { isa: if processor == Processor::Cpu { Isa::SCALAR } else { self.isa }, threaded: false }
    }
}

/// What a drop was answered. What was not asked for comes from `rest`.
pub(super) fn landing(query: &Query, index: usize, rest: Contact) -> Contact {
    let contact = query.columns[1].get(index, rest);
    Contact { normal: query.columns[2].get(index, contact.normal), ..contact }
}

pub(super) fn check_heights(
    witness: Cpu,
    field: &Heightfield,
    query: &Query,
    selection: Selection,
    range: Range<usize>,
) -> Report {
    let kind = if let Question::Heights { normals } = query.question { normals } else { None };
    let mut report = Report::default();
    for start in range.clone().step_by(BLOCK) {
        let index = |k: usize| selection.index(start + k);
        let points: [_; BLOCK] = std::array::from_fn(|k| {
            let [x, _, z] = query.position(index(k));
            [x, z]
        });
        let (mut heights, mut normals) = ([Height::default(); BLOCK], [[0.0; 3]; BLOCK]);
        let wanted = kind.zip(Some(&mut normals[..]));
        witness.heights(field, &points, &mut heights, wanted);

        for k in 0..BLOCK.min(range.end - start) {
            let (point, found) = (points[k], landing(query, index(k), Contact::default()));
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
