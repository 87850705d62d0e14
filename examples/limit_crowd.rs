//! One crowd on three grounds: a coarse cage, its second level, and its limit surface.
//!
//!     cargo run --release --example limit_crowd -- docs/guides/limit.png

mod picture;

use glam::{Vec2, Vec3};
use picture::{GRASS, Picture, ROCK};
use trueground::follow::{Bodies, Move, Pose, Walker};
use trueground::limit::LimitSurface;
use trueground::world::{Part, Shape, Transform, World};
use trueground::{Anchor, Backend, Cage, Impact, Probe, Terrain, TriMesh};

const HEIGHTS: [[f32; 4]; 5] =
    [[0., 0., 0., 0.], [0., 5., 1., 0.], [0., 0., 9., 0.], [0., 12., 4., 0.], [0., 0., 0., 0.]];
const CELL: f32 = 8.0;
/// Where each ground starts, from left to right as the camera sees them.
const PLACES: [f32; 3] = [14.0, -12.0, -38.0];

fn main() -> anyhow::Result<()> {
    let vertices = (0..20).map(|k| [CELL * (k % 4) as f32, HEIGHTS[k / 4][k % 4], CELL * (k / 4) as f32]);
    let quads = (0..15).filter(|k| k % 4 != 3).map(|k| [k, k + 4, k + 5, k + 1]);
    let (cage, backend) = (Cage::new(vertices.clone(), quads.clone())?, Backend::auto());
    let shapes = [
        Shape::new(TriMesh::new(vertices, quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]))?)?,
        Shape::subdivided(&cage, 2)?,
        Shape::new(LimitSurface::new(&cage, &backend)?.to_ground(None)?)?,
    ];
    let mut terrain = Terrain::new(World::new(Anchor::default())?, &backend)?;
    let mut crowd = Bodies::new(Walker::default().with_slope_limit(1.2))?;
    for (shape, x) in shapes.iter().zip(PLACES) {
        terrain.add_part(Part::new(shape).with_transform(Transform::at([x.into(), 0.0, 0.0])))?;
        let start = |k: f32| {
            Pose::above(Vec2::new(x + 12.0, 12.0) + Vec2::from_angle(2.39996 * k) * 1.8 * k.sqrt(), 0.0)
        };
        crowd.add(&terrain, &Vec::from_iter((0..36).map(|k| start(k as f32))))?;
    }
    let moves = vec![Move::heading(0.0, 1.4); crowd.poses().len()];
    for _ in 0..60 {
        crowd.step(&terrain, &moves, 1.0 / 30.0)?;
    }

    let mut camera = Pose::new([0.0, 33.0, -27.0], 0.0);
    camera.pitch = -0.68;
    // A ray meets the limit surface's triangles, and a contact has the surface's own normal.
    let shade = |impact: &Impact| {
        let normal = Vec3::from(terrain.contact(impact.point, Probe::topmost()).normal());
        (ROCK.lerp(GRASS, normal.y.powi(4)), normal)
    };
    let mut picture = Picture::of(&terrain, camera, shade)?;
    picture.crowd(crowd.poses());
    picture.save(&std::env::args().nth(1).unwrap_or("limit.png".into()))
}
