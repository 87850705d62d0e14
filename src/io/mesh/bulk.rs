//! Where most of a mesh lies, whatever strays it has.

use glam::DVec3;

/// The lowest and the highest corner.
pub type Bounds = [DVec3; 2];

/// So many faces settle the middle.
const VOTERS: usize = 1 << 12;
/// Strays lie at least this many doublings of distance beyond the rest.
const GAP: usize = 3;

/// The box round at least half of the corners, and all that no wide gap parts from those. Faces that have collapsed
/// to a point do not count, and if all have there is no box.
pub fn bulk<F: Iterator<Item = DVec3> + Clone>(faces: impl Iterator<Item = F> + Clone) -> Option<Bounds> {
    let faces = faces.filter(|face| face.clone().zip(face.clone().skip(1)).any(|(a, b)| a != b));
    let stride = faces.clone().count().div_ceil(VOTERS).max(1);
    let mut voters: Vec<_> = faces.clone().step_by(stride).flat_map(|face| face.take(3)).collect();
    let last = voters.len().checked_sub(1)?;
    // In a tie it is what lies at zero that has strayed.
    let middle = DVec3::from([0, 1, 2].map(|k| {
        voters.sort_unstable_by(|a, b| a[k].total_cmp(&b[k]));
        let (lower, upper) = (voters[last / 2][k], voters[last.div_ceil(2)][k]);
        if lower.abs() > upper.abs() { lower } else { upper }
    }));

    let doublings = |corner: DVec3| ((corner - middle).abs().max_element().to_bits() >> 52) as usize;
    let mut counts = [0usize; 2048];
    faces.clone().flatten().for_each(|corner| counts[doublings(corner)] += 1);
    let (total, mut so_far) = (counts.iter().sum::<usize>(), 0);
    let reach = (0..counts.len()).find(|&k| {
        so_far += counts[k];
        k > 0
            && so_far > counts[0]
            && 2 * so_far >= total
            && counts.iter().skip(k + 1).take(GAP).all(|&count| count == 0)
    })?;
    let near = faces.flatten().filter(|&corner| doublings(corner) <= reach);
    Some(near.fold([DVec3::MAX, DVec3::MIN], |[low, high], corner| [low.min(corner), high.max(corner)]))
}
