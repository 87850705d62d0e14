//! Draws points on shaded relief, seen from above.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles};
use trueground::{Axes, Ground, Height, Normals, Up};

use super::chunk::Chunk;
use crate::output::Output;
use crate::site::Site;

/// Pixels along the terrain's longer side, and around it.
const SIDE: f32 = 1400.0;
const MARGIN: f32 = 24.0;

const PAPER: Vec3 = Vec3::new(250.0, 250.0, 247.0);
const ROCK: Vec3 = Vec3::splat(232.0);
const MISS: Vec3 = Vec3::new(225.0, 30.0, 60.0);
/// From the lowest ground to the highest.
const RAMP: [Vec3; 5] = [
    Vec3::new(30.0, 70.0, 200.0),
    Vec3::new(0.0, 160.0, 190.0),
    Vec3::new(60.0, 190.0, 70.0),
    Vec3::new(240.0, 210.0, 30.0),
    Vec3::new(255.0, 130.0, 20.0),
];

pub struct Plot {
    /// The local point at pixel (0, 0), and the step to the next column and row.
    corner: Vec2,
    step: Vec2,
    size: [usize; 2],
    heights: [f32; 2],
    /// The colour of the last point in each pixel.
    dots: Vec<Option<Vec3>>,
}

impl Plot {
    pub fn new([low, high]: [[f32; 3]; 2], axes: Axes) -> Self {
        let [start, end] = [low, high].map(|corner| Vec3::from(corner).xz());
        let pixel = ((end - start).max_element() / SIDE).max(f32::MIN_POSITIVE);
        let size = ((end - start) / pixel + 2.0 * MARGIN).to_array().map(|side| side.ceil() as usize);
        // Seen from above, north or +y is at the top, and +z at the bottom.
        let is_flipped = axes.up() == Up::Z && axes.is_mirrored();
        let (top, step) =
            if is_flipped { (end.y, Vec2::new(pixel, -pixel)) } else { (start.y, Vec2::splat(pixel)) };
        let (corner, heights) = (Vec2::new(start.x, top) - MARGIN * step, [low[1], high[1]]);
        Self { corner, step, size, heights, dots: vec![None; size[0] * size[1]] }
    }

    pub fn add(&mut self, chunk: &Chunk) {
        let [low, high] = self.heights;
        for (&point, ground) in chunk.local.iter().zip(&chunk.ground) {
            let pixel = (Vec2::from(point) - self.corner) / self.step;
            if (0..2).all(|k| (0.0..self.size[k] as f32).contains(&pixel[k])) {
                let colour = ground
                    .get()
                    .map_or(MISS, |height| ramp((height - low) / (high - low).max(f32::MIN_POSITIVE)));
                self.dots[pixel.y as usize * self.size[0] + pixel.x as usize] = Some(colour);
            }
        }
    }

    /// The file is yet to be finished.
    pub fn write(self, site: &mut Site, mut file: Output) -> Result<Output> {
        let light = self.light(site)?;
        let dots = self.enlarged_dots();
        let pixel = |(light, dot): (Option<f32>, Option<Vec3>)| match (light, dot) {
            (Some(light), Some(dot)) => dot * (0.25 + 0.85 * light),
            (Some(light), None) => ROCK * light,
            (None, dot) => dot.unwrap_or(PAPER),
        };
        let colours =
            light.into_iter().zip(dots).flat_map(|pair| pixel(pair).to_array().map(|channel| channel as u8));

        let mut encoder = png::Encoder::new(&mut file, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&colours.collect::<Vec<_>>())?;
        writer.finish()?;
        Ok(file)
    }

    /// The brightness of the ground in each pixel, lit from the top left.
    fn light(&self, site: &mut Site) -> Result<Vec<Option<f32>>> {
        let centre =
            |index: usize| Vec2::new((index % self.size[0]) as f32, (index / self.size[0]) as f32) + 0.5;
        let points: Vec<[f32; 2]> =
            (0..self.dots.len()).map(|index| (self.corner + centre(index) * self.step).into()).collect();
        let is_grid = site
            .stream()
            .map_or(matches!(site.terrain.ground(), Ground::Grid(_)), |stream| stream.lattice().is_some());
        let (kind, home) = (if is_grid { Normals::Smooth } else { Normals::Face }, site.axes);
        let (on_map, mut normals) =
            (|pixel: usize| home.anchor().to_map(points[pixel]), vec![[0.0; 3]; points.len()]);
        site.in_groups(
            points.len(),
            |pixel| [on_map(pixel); 2],
            0.0,
            |site, axes, pixels| {
                let local =
                    |pixel: usize| if axes == home { points[pixel] } else { site.to_local(on_map(pixel)) };
                let points: Vec<_> = pixels.iter().map(|&pixel| local(pixel as usize)).collect();
                let (mut heights, mut own) =
                    (vec![Height::default(); points.len()], vec![[0.0; 3]; points.len()]);
                site.terrain.heights_and_normals(&points, kind, &mut heights, &mut own)?;
                pixels.iter().zip(own).for_each(|(&pixel, normal)| normals[pixel as usize] = normal);
                Ok(())
            },
        )?;

        // Files come in any units, so slopes are scaled until the typical one shades well.
        let slopes: Vec<_> = normals
            .iter()
            .map(|&[x, y, z]| (y > 0.0).then(|| Vec2::new(x, z * self.step.y.signum()) / y))
            .collect();
        let steepest = if kind == Normals::Face { 1.0 } else { f32::MAX };
        let (sum, count) = slopes.iter().flatten().fold((0.0, 0.0), |(sum, count), slope| {
            (sum + f64::from(slope.length().min(steepest)), count + 1.0)
        });
        let scale = if sum > 0.0 { ((0.45 * count / sum) as f32).min(2.0 * steepest) } else { 1.0 };
        let sun = Vec3::new(-1.0, -1.0, 1.4).normalize();
        let shade =
            |slope: Vec2| 0.22 + 0.85 * (slope * scale).extend(1.0).normalize_or_zero().dot(sun).max(0.0);
        Ok(slopes.into_iter().map(|slope| slope.map(shade)).collect())
    }

    /// The fewer the points, the larger each is drawn.
    fn enlarged_dots(&self) -> Vec<Option<Vec3>> {
        let ([width, height], count) = (self.size, self.dots.iter().flatten().count());
        let radius = (0.2 * (self.dots.len() as f32 / count as f32).sqrt()).min(7.0) as usize;
        let mut enlarged = vec![None; self.dots.len()];
        for (index, dot) in self.dots.iter().enumerate().filter(|(_, dot)| dot.is_some()) {
            let (x, y) = (index % width, index / width);
            for row in y.saturating_sub(radius)..height.min(y + radius + 1) {
                let half = (radius * (radius + 1) - row.abs_diff(y).pow(2)).isqrt();
                enlarged[row * width..][x.saturating_sub(half)..width.min(x + half + 1)].fill(*dot);
            }
        }
        enlarged
    }
}

fn ramp(share: f32) -> Vec3 {
    let along = share.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let below = (along as usize).min(RAMP.len() - 2);
    RAMP[below].lerp(RAMP[below + 1], along - below as f32)
}
