//! Draws what a camera sees: the ground by a ray for each sample, and the walkers as stacks of balls.

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use trueground::follow::{Pose, Status};
use trueground::{Hit, Impact, Segment, Terrain};

/// Samples along the side of a pixel, and across and down the picture.
const SAMPLES: usize = 2;
const WIDTH: usize = 880 * SAMPLES;
const HEIGHT: usize = 440 * SAMPLES;
const FOCAL: f32 = 0.55 * WIDTH as f32;
const CENTRE: Vec2 = Vec2::new(WIDTH as f32 / 2.0, HEIGHT as f32 / 2.0);

pub const GRASS: Vec3 = Vec3::new(0.5, 0.62, 0.34);
pub const ROCK: Vec3 = Vec3::new(0.62, 0.56, 0.48);
const SUN: Vec3 = Vec3::new(0.72, 0.6, -0.35);
const SKY: Vec3 = Vec3::new(0.78, 0.86, 0.94);

pub struct Picture {
    camera: Affine3A,
    /// Each is a colour and its depth.
    samples: Vec<(Vec3, f32)>,
}

impl Picture {
    /// `paint` gives a colour and a normal.
    pub fn of(
        terrain: &Terrain,
        camera: Pose,
        paint: impl Fn(&Impact) -> (Vec3, Vec3),
    ) -> anyhow::Result<Self> {
        let camera =
            Affine3A::from_rotation_translation(Quat::from_array(camera.rotation()), camera.position.into());
        let ray = |k: usize| {
            let left_and_up = CENTRE - Vec2::new((k % WIDTH) as f32, (k / WIDTH) as f32);
            Segment::ray(camera.translation, camera.transform_vector3((left_and_up / FOCAL).extend(1.0)))
        };
        let mut hits = vec![Hit::default(); WIDTH * HEIGHT];
        terrain.cast(&(0..hits.len()).map(ray).collect::<Vec<_>>(), &mut hits)?;
        let shade = |impact: Impact| {
            let (colour, normal) = paint(&impact);
            (lit(colour, normal, impact.t), impact.t)
        };
        Ok(Self {
            camera,
            samples: hits.iter().map(|hit| hit.get().map_or((SKY, f32::MAX), shade)).collect(),
        })
    }

    /// The first is red, and those that are held up are yellow.
    pub fn crowd(&mut self, crowd: &[Pose]) {
        for (index, &walker) in crowd.iter().enumerate() {
            let coat = match walker.status {
                _ if index == 0 => Vec3::new(0.9, 0.15, 0.1),
                Status::Blocked => Vec3::new(1.0, 0.75, 0.1),
                _ => Vec3::new(0.2, 0.4, 0.85),
            };
            let body = (0..24).map(|k| (0.2 + 0.045 * k as f32, 0.2 + 0.004 * k as f32, coat));
            for (height, radius, colour) in body.chain([(1.64, 0.16, Vec3::new(0.95, 0.8, 0.65))]) {
                self.ball(Vec3::from(walker.position) + Vec3::Y * height, radius, colour);
            }
        }
    }

    pub fn ball(&mut self, centre: Vec3, radius: f32, colour: Vec3) {
        let seen = self.camera.inverse().transform_point3(centre);
        if seen.z < 1.0 {
            return;
        }
        let (middle, size) = (CENTRE - seen.xy() * FOCAL / seen.z, radius * FOCAL / seen.z);
        let [low, high] =
            [-size, size + 1.0].map(|reach| (middle + reach).clamp(Vec2::ZERO, 2.0 * CENTRE).as_uvec2());
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let aside = (middle - Vec2::new(x as f32, y as f32)) / size;
            let normal = aside.extend(-(1.0 - aside.length_squared()).sqrt());
            let (sample, depth) =
                (&mut self.samples[y as usize * WIDTH + x as usize], seen.z + radius * normal.z);
            if depth < sample.1 {
                *sample = (lit(colour, self.camera.transform_vector3(normal), depth), depth);
            }
        }
    }

    pub fn save(&self, file: &str) -> anyhow::Result<()> {
        let samples = &self.samples;
        let pixel = |k: usize| {
            let corner = (k / (WIDTH / SAMPLES) * WIDTH + k % (WIDTH / SAMPLES)) * SAMPLES;
            let sum: Vec3 =
                (0..SAMPLES * SAMPLES).map(|s| samples[corner + s / SAMPLES * WIDTH + s % SAMPLES].0).sum();
            // Six bits a channel keep the file small.
            (sum / (SAMPLES * SAMPLES) as f32).to_array().map(|channel| (255.0 * channel) as u8 & !3)
        };
        let pixels: Vec<_> = (0..samples.len() / (SAMPLES * SAMPLES)).flat_map(pixel).collect();
        let mut encoder = png::Encoder::new(
            std::fs::File::create(file)?,
            (WIDTH / SAMPLES) as u32,
            (HEIGHT / SAMPLES) as u32,
        );
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        Ok(encoder.write_header()?.write_image_data(&pixels)?)
    }
}

fn lit(colour: Vec3, normal: Vec3, depth: f32) -> Vec3 {
    SKY.lerp(colour * (0.4 + 0.75 * normal.dot(SUN).max(0.0)), (-depth / 900.0).exp())
}
