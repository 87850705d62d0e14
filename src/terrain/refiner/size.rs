//! Refuses a refinement that would not fit in memory, before any work is done.

use super::Refiner;
use crate::base::{Count, Error, Result, memory};
use crate::ground::cage::Cage;
use crate::terrain::verify::Verify;

/// What is set aside for each output face of each pose: the levels, the limit and the quads. Then, once,
/// for the UVs and for the reference.
const BYTES_PER_FACE: u128 = 60;
const UV_BYTES_PER_FACE: u128 = 60;
const REFERENCE_BYTES_PER_FACE: u128 = 280;
const ASKED_FOR_FROM: u128 = 128 << 20;

/// `layers` counts the poses, and whatever else takes as much memory as one.
pub(crate) fn check_size(cage: &Cage, levels: u32, layers: usize, verify: Verify) -> Result<()> {
    let Some(before) = levels.checked_sub(1) else {
        return Err(Error::input("the number of levels must be at least 1"));
    };
    let Some([vertices, faces]) = cage.counts().nth(before as usize).filter(|[_, faces]| *faces < 1 << 64)
    else {
        return Err(Error::too_large(format!(
            "level {levels} would have over 10^19 faces, far beyond 32-bit indices"
        )));
    };
    let uvs = if cage.has_uvs() { UV_BYTES_PER_FACE } else { 0 };
    let checking = if verify == Verify::Off { 0 } else { REFERENCE_BYTES_PER_FACE };
    let [unchecked, bytes] = [0, checking]
        .map(|extra| vertices.max(faces).saturating_mul(BYTES_PER_FACE * layers as u128 + uvs + extra));
    if bytes <= Refiner::MAX_BYTES.into() {
        // Asking the system costs more than a small job does, which may run in every frame.
        let what = format_args!("the {} faces of level {levels}", Count(faces));
        return if bytes > ASKED_FOR_FROM { memory::check(bytes as u64, what) } else { Ok(()) };
    }
    let gib = |bytes: u128| bytes as f64 / f64::from(1 << 30);
    let why = match (vertices > u32::MAX.into(), unchecked <= Refiner::MAX_BYTES.into()) {
        (true, _) => "beyond 32-bit indices".into(),
        (_, true) => {
            format!("over the limit of {} GiB; without verification it would fit", Refiner::MAX_BYTES >> 30)
        }
        _ => format!("over the limit of {} GiB", Refiner::MAX_BYTES >> 30),
    };
    let (faces, vertices) = (Count(faces), Count(vertices));
    Err(Error::too_large(format!(
        "level {levels} has {faces} faces on {vertices} vertices and needs {:.1} GiB, {why}",
        gib(bytes)
    )))
}
