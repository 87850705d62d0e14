//! Compares a pipeline with the CPU, on inputs that show up fusing, reassociation and flushing.
//!
//! WGSL promises none of the rounding that we need, so every pipeline has to show it before it is used.

mod limits;
mod queries;
mod surfaces;

use super::Gpu;
use super::command::Buffer;
use super::copy::copy;
use super::download::Reader;
use super::field::Field;
use super::program::{Program, Sources};
use super::shaders::awkward;
use crate::base::{Result, flush};

const CASES: usize = 2048;

/// Describes the first result that is not the CPU's.
pub(super) async fn first_difference(gpu: &Gpu, program: Program) -> Result<Option<String>> {
    match program.sources {
        Sources::Queries { search, kind, is_moving } => {
            queries::first_difference(gpu, program, search, kind, is_moving).await
        }
        Sources::Limits(kind) => limits::difference_in_drops(gpu, program, kind).await,
        Sources::Evaluate => limits::difference_in_evaluation(gpu).await,
        Sources::Operations => difference_in_operations(gpu, CASES).await,
        Sources::Refine(_) => surfaces::difference_in_subdivision(gpu).await,
        Sources::Refit => surfaces::difference_in_refit(gpu).await,
        Sources::Copy => difference_in_copies(gpu).await,
    }
}

pub(super) async fn difference_in_operations(gpu: &Gpu, cases: usize) -> Result<Option<String>> {
    let (operands, mut found, mut reader) =
        (awkward::operands(cases), vec![[0f32; 6]; cases], Reader::default());
    let most =
        (gpu.limits.binding_bytes / size_of::<[f32; 6]>() as u64).min(gpu.limits.row()).max(1) as usize;
    for (operands, found) in operands.chunks(most).zip(found.chunks_mut(most)) {
        let (count, answers) = (operands.len() as u32, gpu.output("answers", size_of_val(found) as u64)?);
        let (parameters, operands) = (
            gpu.filled("parameters", &[0, count])?,
            gpu.filled("operands", bytemuck::must_cast_slice(operands))?,
        );
        let slices = [&parameters, &answers, &operands].map(Buffer::whole);
        gpu.run(None, [&gpu.dispatch(Program::plain(Sources::Operations), &[&slices], count)?])?;
        reader.read(gpu, &answers, bytemuck::must_cast_slice_mut(found)).await?;
    }
    Ok(operands.into_iter().zip(found).find_map(|(operands, found)| {
        let expected = awkward::operations(operands);
        let names = ["a*b + c", "(a + b) - a", "a + b + c + d", "a*d + b*d", "a / b", "sqrt(|d|)"];
        let k = (0..6).find(|&k| found[k].to_bits() != expected[k].to_bits())?;
        Some(format!("{} of {operands:?} is {:?}, not {:?}", names[k], found[k], expected[k]))
    }))
}

async fn difference_in_copies(gpu: &Gpu) -> Result<Option<String>> {
    let read = [1.5, -1e-40, f32::NAN, 7.0, 1e-19, -0.0, -1e-17, 7.0].map(f32::to_bits);
    let (from, to) = (gpu.filled("from", &read)?, gpu.output("to", 24)?);
    gpu.run(None, [&copy(gpu, &Field::packed(&from, 4, 2).words(0, 3), &Field::packed(&to, 3, 2), true)?])?;
    let (found, expected) =
        (words_of(gpu, &to).await?, [0, 1, 2, 4, 5, 6].map(|k| flush(f32::from_bits(read[k])).to_bits()));
    Ok((found != expected).then(|| format!("a copy is {found:08x?}, not {expected:08x?}")))
}

async fn words_of(gpu: &Gpu, buffer: &Buffer) -> Result<Vec<u32>> {
    let mut words = vec![0; buffer.size as usize / 4];
    Reader::default().read(gpu, buffer, bytemuck::must_cast_slice_mut(&mut words)).await.map(|()| words)
}
