//! Draws the level-3 sphere beside a UV sphere, chequered, from the side and from a pole.
//!
//!     cargo run --release --example sphere_picture -- docs/guides/sphere.png

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use trueground::{Backend, Sphere};

/// Pixels along the side of one view, and samples along the side of a pixel.
const VIEW: usize = 320;
const SAMPLES: usize = 3;
const SIDE: usize = VIEW * SAMPLES;

/// Three corners, each a position and a UV.
type Triangle = [(Vec3, Vec2); 3];

fn main() -> anyhow::Result<()> {
    let sphere = Sphere::new(3, 1.0, &Backend::cpu())?;
    let corner = |k: u32| (sphere.positions[k as usize].into(), sphere.uvs[k as usize].into());
    let (ours, theirs): (Vec<Triangle>, _) =
        (sphere.triangles.iter().map(|t| t.map(corner)).collect(), uv_sphere(19));
    // The side view faces the seam.
    let (side, pole) =
        (Quat::from_rotation_x(0.35) * Quat::from_rotation_y(PI), Quat::from_rotation_x(FRAC_PI_2));
    let views = [draw(&ours, side), draw(&theirs, side), draw(&ours, pole), draw(&theirs, pole)];

    let mut pixels = Vec::new();
    for (row, view, column) in (0..VIEW * 4 * VIEW).map(|k| (k / (4 * VIEW), &views[k / VIEW % 4], k % VIEW))
    {
        let sample = |k: usize| view[(row * SAMPLES + k / SAMPLES) * SIDE + column * SAMPLES + k % SAMPLES];
        let colour = (0..SAMPLES * SAMPLES).map(sample).sum::<Vec3>() / (SAMPLES * SAMPLES) as f32;
        pixels.extend(colour.to_array().map(|channel| (255.0 * channel) as u8));
    }
    let file = std::fs::File::create(std::env::args().nth(1).unwrap_or("sphere.png".into()))?;
    let mut encoder = png::Encoder::new(file, 4 * VIEW as u32, VIEW as u32);
    encoder.set_color(png::ColorType::Rgb);
    Ok(encoder.write_header()?.write_image_data(&pixels)?)
}

fn uv_sphere(segments: u32) -> Vec<Triangle> {
    let corner = |[i, j]: [u32; 2]| {
        let uv = Vec2::new(i as f32, j as f32) / segments as f32;
        let (around, up) = (Vec2::from_angle((uv.x - 0.5) * TAU), Vec2::from_angle((uv.y - 0.5) * PI));
        (Vec3::new(around.y * up.x, up.y, around.x * up.x), uv)
    };
    let cell =
        |[i, j]: [u32; 2]| [[[i, j], [i + 1, j], [i + 1, j + 1]], [[i, j], [i + 1, j + 1], [i, j + 1]]];
    (0..segments * segments).flat_map(|k| cell([k % segments, k / segments])).map(|t| t.map(corner)).collect()
}

/// A convex body needs no depth buffer: the triangles that face the viewer do not overlap.
fn draw(triangles: &[Triangle], turn: Quat) -> Vec<Vec3> {
    let mut image = vec![Vec3::ONE; SIDE * SIDE];
    for triangle in triangles {
        let turned = triangle.map(|(position, _)| turn * position);
        let [a, b, c] = turned.map(|p| (p.xy() * Vec2::new(0.47, -0.47) + 0.5) * SIDE as f32);
        let (area, low, high) =
            ((c - a).perp_dot(b - a), a.min(b).min(c).as_uvec2(), a.max(b).max(c).as_uvec2());
        if area < 1.0 {
            continue;
        }
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let point = Vec2::new(x as f32, y as f32) + 0.5;
            let areas = Vec3::from([[b, c], [c, a], [a, b]].map(|[p, q]| (q - point).perp_dot(p - point)));
            if areas.min_element() >= 0.0 {
                let uv: Vec2 = (0..3).map(|k| triangle[k].1 * areas[k] / area).sum();
                let is_dark = (uv * Vec2::new(16.0, 8.0)).floor().element_sum() % 2.0 == 1.0;
                let colour = if is_dark {
                    Vec3::new(0.15 + 0.7 * uv.x, 0.4, 0.85 - 0.7 * uv.x)
                } else {
                    Vec3::splat(0.97)
                };
                let is_edge =
                    (areas / Vec3::new(b.distance(c), c.distance(a), a.distance(b))).min_element() < 0.8;
                let light = 0.6 + 0.4 * (0..3).map(|k| turned[k].z * areas[k] / area).sum::<f32>();
                image[y as usize * SIDE + x as usize] = colour * light * if is_edge { 0.5 } else { 1.0 };
            }
        }
    }
    image
}
