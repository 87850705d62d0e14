//! The part of the fixed workload that asks the ground and refines cages.

use super::outcome::{Outcome, share};
use crate::base::{Random, Result};
use crate::ground::cage::{Cage, CreaseMethod};
use crate::ground::{Diagonals, Edit, Ground, Heightfield};
use crate::query::{Collision, Contact, Height, Hit, Normals, Particle, PerParticle, Probe, Segment, Touch};
use crate::terrain::verify::Verify;
use crate::terrain::{Backend, Refiner, Surface, Terrain};

const SIZE: [u32; 2] = [67, 45];
const POINTS: usize = 40_000;
const SEARCHES: usize = 2000;
const PARTICLES: usize = 600;

/// A start and an end.
type Path = [[f32; 3]; 2];

pub fn run(backend: &Backend, random: &mut Random, outcome: &mut Outcome) -> Result<()> {
    for (case, &pattern) in Diagonals::ALL.iter().enumerate() {
        let field = field(case, random)?.with_diagonals(pattern);
        let points: Vec<_> = (0..POINTS).map(|_| point(&field, random)).collect();
        let terrain = Terrain::new(field, backend)?;
        let (mut heights, mut normals) = (vec![Height::default(); POINTS], vec![[0.0f32; 3]; POINTS]);
        outcome.add(terrain.heights(&points, &mut heights), &[bytemuck::cast_slice(&heights)])?;
        let kind = [Normals::Face, Normals::Smooth][case % 2];
        let result = terrain.heights_and_normals(&points, kind, &mut heights, &mut normals);
        outcome.add(result, &[bytemuck::cast_slice(&heights), bytemuck::cast_slice(&normals)])?;
    }
    for (levels, method) in [(3, CreaseMethod::Uniform), (5, CreaseMethod::Chaikin)] {
        let cage = cage(random)?.with_crease_method(method);
        // A failed refinement returns no surface, so the bits to hash come from a run of their own.
        let result =
            Refiner::new(&cage, levels, backend)?.limit(cage.positions()).map(|surface| surface.report);
        let mut refiner = Refiner::new(&cage, levels, &backend.clone().with_verify(Verify::Off))?;
        let quads = refiner.quads().to_vec();
        let Surface { positions, normals, .. } = refiner.limit(cage.positions())?;
        outcome.add(
            result,
            &[quads.as_flattened(), bytemuck::cast_slice(positions), bytemuck::cast_slice(normals)],
        )?;
    }
    let field = field(5, random)?.with_diagonals(Diagonals::CheckerEven);
    for ground in [field.to_mesh()?.into(), Ground::Grid(field.clone())] {
        let terrain = Terrain::new(ground, backend)?;
        let paths = search(&terrain, &field, random, outcome)?;
        collide(terrain, &paths, outcome)?;
    }
    Ok(())
}

/// Drops and casts, from on the ground and from around it. Returns the paths that are finite.
fn search(
    terrain: &Terrain,
    field: &Heightfield,
    random: &mut Random,
    outcome: &mut Outcome,
) -> Result<Vec<Path>> {
    let path = |_| {
        let [x, z] = point(field, random);
        let y = terrain.height([x, z]).get().unwrap_or(0.0) + [0.0, 0.3, 9.0, -0.1][random.below(4) as usize];
        [[x, y, z], [(x, 50.0), (y, 30.0), (z, 3.0)].map(|(at, reach)| at + reach * (share(random) - 0.5))]
    };
    let paths: Vec<_> = (0..SEARCHES).map(path).collect();
    let starts: Vec<_> = paths.iter().map(|path| path[0]).collect();
    let (mut contacts, mut hits) = (vec![Contact::default(); SEARCHES], vec![Hit::default(); SEARCHES]);
    for probe in [Probe::step(0.0).with_normals(Normals::Smooth), Probe::topmost().with_radius(0.6)] {
        outcome.add(terrain.contacts(&starts, probe, &mut contacts), &[bytemuck::cast_slice(&contacts)])?;
    }
    let segment =
        |&[start, end]: &[_; 2]| Segment::new(start, end).with_radius([0.0, 0.01][random.below(2) as usize]);
    let segments: Vec<_> = paths.iter().map(segment).collect();
    outcome.add(terrain.cast(&segments, &mut hits), &[bytemuck::cast_slice(&hits)])?;
    let ray = |&[start, end]: &[[f32; 3]; 2]| Segment::ray(start, [0, 1, 2].map(|k| end[k] - start[k]));
    outcome.add(
        terrain.cast(&Vec::from_iter(paths.iter().map(ray)), &mut hits),
        &[bytemuck::cast_slice(&hits)],
    )?;
    // The bits of a NaN that has been through arithmetic differ from one machine to the next.
    Ok(paths.into_iter().filter(|path| path.as_flattened().iter().all(|at| at.is_finite())).collect())
}

/// Points and spheres that bounce and then slide for some frames, as the ground begins to move.
fn collide(mut terrain: Terrain, paths: &[Path], outcome: &mut Outcome) -> Result<()> {
    let particle = |&[previous, position]: &Path| Particle {
        previous,
        position,
        velocity: [1.0, -3.0, 0.5],
        impacts: 0,
    };
    let mut particles: Vec<_> = paths.iter().take(PARTICLES).map(particle).collect();
    let radii: Vec<_> = (0..particles.len()).map(|k| [0.0, 0.0, 0.05][k % 3]).collect();
    let mut touches = vec![Touch::default(); particles.len()];
    for frame in 0..4 {
        if frame == 3 {
            terrain.begin_frame(0.1)?;
            match terrain.ground().clone() {
                Ground::Mesh(mesh) => {
                    terrain.set_positions(&Vec::from_iter(
                        mesh.vertices().iter().map(|&[x, y, z]| [x + 0.1, y + 0.2, z]),
                    ))?;
                }
                _ => terrain.edit(Edit::heights([20, 10], [16, 16], &[12.0; 256]))?,
            }
        }
        let rule = if frame == 0 { Collision::bounce(0.7) } else { Collision::slide().with_water(-5.0) };
        let each = PerParticle::new().with_radii(&radii).with_touches(&mut touches);
        let result = terrain.collide_with(&mut particles, rule.with_friction(0.2), each);
        outcome.add(result, &[bytemuck::cast_slice(&particles), bytemuck::cast_slice(&touches)])?;
        for Particle { previous, position, velocity, .. } in &mut particles {
            velocity[1] -= 1.0;
            (*previous, *position) = (*position, [0, 1, 2].map(|k| position[k] + 0.1 * velocity[k]));
        }
    }
    Ok(())
}

/// An open box with a pyramid for a roof, a fin, fading creases and a corner.
fn cage(random: &mut Random) -> Result<Cage> {
    let walls: [&[u32]; 5] = [&[0, 1, 5, 4], &[1, 2, 6, 5], &[2, 3, 7, 6], &[3, 0, 4, 7], &[1, 5, 9, 10, 11]];
    let roof: [&[u32]; 4] = [&[4, 5, 8], &[5, 6, 8], &[6, 7, 8], &[7, 4, 8]];
    let positions: Vec<_> = (0..12).map(|_| [(); 3].map(|()| 10.0 * share(random) - 3.0)).collect();
    let cage = Cage::new(positions, walls.into_iter().chain(roof))?;
    cage.with_creases([([4, 5], 2.7), ([7, 4], 0.6), ([6, 7], 10.0), ([6, 8], 4.2)])?.with_corners([(8, 1.5)])
}

fn field(case: usize, random: &mut Random) -> Result<Heightfield> {
    let relief = [100.0, 3000.0, 1e-17, 1e9, 1.0, 40.0][case];
    let (spacing, origin) =
        [([1.0, 0.5], [0.0, 0.0]), ([0.3, 0.3], [0.0, 0.0]), ([30.0, 0.7], [-1000.1, 77.7])][case % 3];
    let has_holes = case >= 3;
    let sample =
        |_| if has_holes && random.below(40) == 0 { f32::NAN } else { (share(random) - 0.3) * relief };
    let heights: Vec<_> = (0..SIZE[0] * SIZE[1]).map(sample).collect();
    let field = Heightfield::new(heights, SIZE)?.with_spacing(spacing)?.with_origin(origin)?;
    Ok(field.with_holes(|_| [(); 2].map(|()| has_holes && random.below(20) == 0)))
}

/// In a random cell: on its lines, on its diagonals or anywhere, and then perhaps one step of f32 aside.
fn point(field: &Heightfield, random: &mut Random) -> [f32; 2] {
    let cell = SIZE.map(|side| random.below(side - 1));
    let (start, end, along) = (field.vertex(cell), field.vertex(cell.map(|index| index + 1)), share(random));
    [0, 2].map(|k| {
        let part = [0.0, 1.0, along, 1.0 - along, share(random)][random.below(5) as usize];
        let coordinate = start[k] + part * (end[k] - start[k]);
        match random.below(400) {
            0..40 => coordinate.next_up(),
            40..80 => coordinate.next_down(),
            80 => f32::NAN,
            81 => 1e30,
            _ => coordinate,
        }
    })
}
