//! Compares an adapter with the CPU, on inputs that show up fusing, reassociation and flushing.
//!
//! WGSL promises none of the rounding that we need, so every adapter has to show it when it is opened.

use super::shader::{Program, Sources};
use super::staging::Pass;
use super::{Gpu, ResidentField, ResidentPlan};
use crate::answer::{Height, Normals};
use crate::batch::Batch;
use crate::cpu::Cpu;
use crate::error::Result;
use crate::field::{Diagonals, Heightfield};
use crate::random::Random;
use crate::range::flush;
use crate::subdiv::{Cage, Plan};

const CASES: usize = 2048;

/// Describes the first result that is not the CPU's.
pub(super) fn first_difference(gpu: &Gpu) -> Result<Option<String>> {
    let operations = difference_in_operations(gpu, CASES).transpose();
    let heights = || difference_in_heights(gpu).transpose();
    operations.or_else(heights).or_else(|| difference_in_subdivision(gpu).transpose()).transpose()
}

pub(super) fn difference_in_operations(gpu: &Gpu, cases: usize) -> Result<Option<String>> {
    let mut random = Random(1);
    let operands: Vec<[f32; 4]> = (0..cases).map(|_| [(); 4].map(|()| operand(&mut random))).collect();
    let pipeline =
        gpu.pipeline(Program { entry: "operations", sources: Sources::Operations, paging: None })?;
    let mut found = vec![[0.0f32; 6]; cases];
    let pass = Pass { pipeline, ground: None, options: &[], answer_bytes: size_of::<[f32; 6]>() };
    gpu.stream(&pass, &operands, |range, answers| {
        bytemuck::must_cast_slice_mut(&mut found[range]).copy_from_slice(answers);
    })?;

    Ok(operands.iter().zip(found).find_map(|(&[a, b, c, d], found)| {
        let expected =
            [a * b + c, (a + b) - a, ((a + b) + c) + d, a * d + b * d, flush(a / b), d.abs().sqrt()];
        let names = ["a*b + c", "(a + b) - a", "a + b + c + d", "a*d + b*d", "a / b", "sqrt(|d|)"];
        let k = (0..6).find(|&k| found[k].to_bits() != expected[k].to_bits())?;
        Some(format!("{} of {:?} is {:?}, not {:?}", names[k], [a, b, c, d], found[k], expected[k]))
    }))
}

/// Mostly of like size, so that sums cancel, and often with a short significand, so that roundings tie.
fn operand(random: &mut Random) -> f32 {
    let (shape, bits) = (random.bits(), random.bits());
    let exponent = if shape & 3 == 0 { 87 + (shape >> 8) % 80 } else { 126 + (shape >> 8) % 3 };
    let significand = match (shape >> 2) & 7 {
        0 => bits & 0x7f_f800,
        1 => bits & 3,
        2 => 0x7f_ffff - (bits & 3),
        _ => bits & 0x7f_ffff,
    };
    f32::from_bits((bits & 1 << 31) | exponent << 23 | significand)
}

fn difference_in_heights(gpu: &Gpu) -> Result<Option<String>> {
    let (field, points) = awkward_case()?;
    let resident = ResidentField::new(gpu, &field)?;
    for kind in [None, Some(Normals::Face), Some(Normals::Smooth)] {
        let answer = |run: &dyn Fn(Batch) -> Result<()>| {
            let (mut heights, mut normals) = (vec![Height::default(); CASES], vec![[0.0; 3]; CASES]);
            run(Batch { points: &points, heights: &mut heights, normals: kind.zip(Some(&mut normals[..])) })?;
            Result::<Vec<_>>::Ok(heights.into_iter().zip(normals).collect())
        };
        let found = answer(&|batch| resident.heights(gpu, batch))?;
        let expected = answer(&|batch| {
            Cpu::best().heights(&field, batch);
            Ok(())
        })?;
        let bits = |(height, normal): (Height, [f32; 3])| (height, normal.map(f32::to_bits));
        if let Some(k) = (0..CASES).find(|&k| bits(found[k]) != bits(expected[k])) {
            return Ok(Some(format!(
                "the ground at {:?} is {:?}, not {:?}",
                points[k], found[k], expected[k]
            )));
        }
    }
    Ok(None)
}

/// A rough field with holes and heights of every size, and points on and beside its lines, its border and zero.
pub(super) fn awkward_case() -> Result<(Heightfield, Vec<[f32; 2]>)> {
    const SIDE: u32 = 17;
    let mut random = Random(2);
    let sample = |index: u32| match index % 61 {
        0 => f32::NAN,
        _ => (random.unit() - 0.5) * [100.0, 1.0, 1e-17, 1e9][(index / SIDE / 4 % 4) as usize],
    };
    let field = Heightfield::new((0..SIDE * SIDE).map(sample).collect::<Vec<_>>(), [SIDE, SIDE])?
        .with_spacing([0.3, 1.7])?
        .with_origin([0.0, -11.1])?
        .with_diagonals(Diagonals::CheckerOdd)
        .with_holes(|[i, j]| [(i + 3 * j) % 11 == 0, (i + 5 * j) % 13 == 0]);

    let mut coordinate = |k: usize| {
        let line = field.axes[k].line(random.bits() % SIDE);
        match random.bits() % 16 {
            0..3 => line,
            3 => line.next_up(),
            4 => line.next_down(),
            5 => [f32::NAN, f32::INFINITY, -0.0, 1e-40, -1e-40, 1e30][random.bits() as usize % 6],
            _ => line + random.unit() * field.axes[k].spacing,
        }
    };
    let points = (0..CASES).map(|_| [coordinate(0), coordinate(1)]).collect();
    Ok((field, points))
}

/// An open pyramid on a skirt with a fading crease, at three scales, down to where flushing sets in.
fn difference_in_subdivision(gpu: &Gpu) -> Result<Option<String>> {
    let faces: [&[u32]; 5] = [&[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4], &[1, 0, 5, 6, 7]];
    let plan = Plan::new(&Cage::new([[0.0; 3]; 8], faces)?.with_creases([([0, 4], 2.3), ([2, 4], 1.6)])?, 3);
    let mut random = Random(3);
    let mut point = |scale: f32| [(); 3].map(|()| flush((random.unit() - 0.5) * scale));
    let poses: Vec<_> = (0..24).map(|k| point([3.0, 1e9, 3e-17][k / 8])).collect();

    let expected = Cpu::best().refined(&plan, &poses, true);
    let [mut positions, mut normals] = [(); 2].map(|()| vec![[f32::NAN; 3]; expected[0].len()]);
    ResidentPlan::new(gpu, &plan)?.refine(gpu, &poses, &mut positions, Some(&mut normals))?;
    let mut pairs = positions.into_iter().chain(normals).zip(expected.concat());
    let difference = pairs.find(|(found, expected)| found.map(f32::to_bits) != expected.map(f32::to_bits));
    Ok(difference
        .map(|(found, expected)| format!("a limit position or normal is {found:?}, not {expected:?}")))
}
