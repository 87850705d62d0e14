//! A pixel for each sample, coloured by the worst gap around it.

use glam::Vec3;

use super::encode::png;
use super::sheet::Sheet;
use crate::base::Result;

const NONE: Vec3 = Vec3::splat(255.0);
const OVER: Vec3 = Vec3::new(15.0, 65.0, 170.0);
const UNDER: Vec3 = Vec3::new(190.0, 20.0, 30.0);
const HOLE: Vec3 = Vec3::splat(110.0);

/// Rows come in the heightmap's order. Full colour is the sheet's greatest gap.
pub fn encode(sheet: &Sheet, is_reversed: bool) -> Result<Vec<u8>> {
    let greatest = (sheet.certificate.distance() as f32).max(f32::MIN_POSITIVE);
    let colour = |&gap: &f32| match gap {
        _ if gap.is_nan() => HOLE,
        _ if sheet.certificate.distance() == 0.0 => NONE,
        // The root keeps typical gaps visible beside the worst.
        _ => NONE.lerp(if gap > 0.0 { OVER } else { UNDER }, (gap.abs() / greatest).min(1.0).sqrt()),
    };
    let mut rows: Vec<_> = sheet.errors.chunks(sheet.size[0] as usize).collect();
    if is_reversed {
        rows.reverse();
    }
    let channels = rows.into_iter().flatten().flat_map(|gap| colour(gap).to_array());
    let pixels: Vec<_> = channels.map(|channel| channel.round() as u8).collect();
    png(sheet.size, png::ColorType::Rgb, png::BitDepth::Eight, &pixels)
}
