//! Compares an adapter with the CPU, on inputs that show up fusing, reassociation and flushing.
//!
//! WGSL promises none of the rounding that we need, so every adapter has to show it: when it is opened, and for
//! each further pipeline before that is first used.

use std::fmt::Debug;

use super::download::CAN_BLOCK;
use super::shader::{Arithmetic, Program, Sources};
use super::staging::Stream;
use super::{Gpu, ResidentGround, ResidentPlan};
use crate::base::{Error, ErrorKind, Random, Result, flush, lock};
use crate::cpu::{Cpu, LastPose, Poses};
use crate::gpu::shaders::awkward;
use crate::ground::cage::{Cage, Plan};
use crate::query::{
    Casts, Collision, Collisions, Contact, Drops, Entry, Height, Hit, Landings, Normals, Options, Particle,
    Positions, Probe, Segment, Sightings,
};

const CASES: usize = 2048;

const AT_OPENING: [Sources; 3] = [
    Sources::Operations,
    Sources::Queries { entry: Entry::Heights, is_mesh: false },
    Sources::Refine("refine"),
];

impl Gpu {
    /// A browser cannot wait for a test in the middle of a call, so there all are taken now.
    pub(super) async fn tested(self) -> Result<Self> {
        *lock(&self.proven) = Some(Vec::new());
        let all = Entry::ALL
            .into_iter()
            .flat_map(|entry| [false, true].map(|is_mesh| Sources::Queries { entry, is_mesh }));
        for sources in AT_OPENING.into_iter().chain(all.filter(|_| !CAN_BLOCK)) {
            self.prove(Program::plain(sources)).await?;
        }
        Ok(self)
    }

    /// Tests a program unless it has passed. If it fails, the whole device goes over to integer arithmetic.
    pub(super) async fn prove(&self, program: Program) -> Result<()> {
        let is_untested =
            |sources: &Sources| lock(&self.proven).as_ref().is_some_and(|proven| !proven.contains(sources));
        let mut untested = Vec::from_iter(Some(program.sources).filter(is_untested));
        while let Some(next) = untested.pop() {
            let arithmetic = self.arithmetic();
            match first_difference(self, next).await? {
                None => lock(&self.proven).iter_mut().for_each(|proven| proven.push(next)),
                Some(difference) if arithmetic == Arithmetic::SOFT_FLOAT => {
                    let message =
                        format!("the adapter fails the self-test even in integer arithmetic: {difference}");
                    return Err(Error::new(ErrorKind::Gpu, message));
                }
                Some(difference) => {
                    _ = self.fallback.set(format!(
                        "the adapter's floats fail the self-test ({difference}), so it computes in integers: \
                         the same bits, more slowly"
                    ));
                    untested.extend(lock(&self.proven).iter_mut().flat_map(std::mem::take).chain([next]));
                }
            }
        }
        Ok(())
    }
}

/// Describes the first result that is not the CPU's.
async fn first_difference(gpu: &Gpu, sources: Sources) -> Result<Option<String>> {
    match sources {
        Sources::Queries { entry: Entry::Collide, is_mesh } => {
            difference_in_collisions(gpu, is_mesh, false).await
        }
        Sources::Queries { entry: Entry::Carry, is_mesh } => {
            difference_in_collisions(gpu, is_mesh, true).await
        }
        Sources::Queries { entry, is_mesh } => difference_in_queries(gpu, entry, is_mesh).await,
        Sources::Refine(_) => difference_in_subdivision(gpu).await,
        _ => difference_in_operations(gpu, CASES).await,
    }
}

pub(super) async fn difference_in_operations(gpu: &Gpu, cases: usize) -> Result<Option<String>> {
    let (operands, mut found) = (awkward::operands(cases), Vec::<[f32; 6]>::new());
    let stream = Stream {
        pipeline: gpu.pipeline(Program::plain(Sources::Operations))?,
        ground: None,
        options: Options::default(),
        query_words: 4,
        answer_words: 6,
        is_in_place: false,
        most_at_once: u64::MAX,
    };
    let mut flying = gpu.streaming(&stream, cases);
    while let Some((_, landed)) = flying.next(bytemuck::must_cast_slice(&operands)).await? {
        landed.read(|words| found.extend_from_slice(bytemuck::cast_slice(words)))?;
    }
    Ok(operands.into_iter().zip(found).find_map(|(operands, found)| {
        let expected = awkward::operations(operands);
        let names = ["a*b + c", "(a + b) - a", "a + b + c + d", "a*d + b*d", "a / b", "sqrt(|d|)"];
        let k = (0..6).find(|&k| found[k].to_bits() != expected[k].to_bits())?;
        Some(format!("{} of {operands:?} is {:?}, not {:?}", names[k], found[k], expected[k]))
    }))
}

async fn difference_in_queries(gpu: &Gpu, entry: Entry, is_mesh: bool) -> Result<Option<String>> {
    let (scene, segments) = awkward::queries(is_mesh, entry == Entry::Sweeps, CASES);
    let (cpu, ground) = (Cpu::best().single_threaded(), ResidentGround::new(gpu, &scene, true)?);
    if matches!(entry, Entry::Rays | Entry::Sweeps) {
        let mut hits = vec![Hit::default(); CASES];
        let unfinished = ground
            .run_unproven(gpu, &mut Casts { segments: &segments, answers: Sightings::Hits(&mut hits) }, CASES)
            .await?;
        return Ok(first_unequal(&segments, &unfinished, |k| {
            [hits[k], cpu.cast_one(&scene, &segments[k], true)]
        }));
    }

    let mut difference = None;
    for probe in [Probe::topmost(), Probe::step(0.1).with_normals(Normals::Smooth)] {
        let (probe, positions) = (
            probe.with_radius(if entry == Entry::Spheres { 0.4 } else { 0.0 }),
            segments.iter().map(|path| path.start),
        );
        let (positions, mut heights, mut contacts) =
            (Vec::from_iter(positions), vec![Height::default(); CASES], vec![Contact::default(); CASES]);
        let answers = if entry == Entry::Heights {
            Landings::Heights(&mut heights)
        } else {
            Landings::Contacts(&mut contacts)
        };
        let mut drops = Drops { positions: Positions::Raised(&positions), probe, answers };
        let unfinished = ground.run_unproven(gpu, &mut drops, CASES).await?;
        difference = difference.or(first_unequal(&positions, &unfinished, |k| {
            let expected = cpu.drop_one(&scene, positions[k], probe, true);
            [drops.answers.get(k, expected), expected]
        }));
    }
    Ok(difference)
}

async fn difference_in_collisions(gpu: &Gpu, is_mesh: bool, is_moving: bool) -> Result<Option<String>> {
    let (last, segments) = awkward::queries(is_mesh, true, CASES / 2);
    let (now, frame_rate) = (if is_moving { awkward::moved(&last) } else { last.twin() }, 60.0);
    let (cpu, mut ground) = (Cpu::best().single_threaded(), ResidentGround::new(gpu, &now, true)?);
    if is_moving {
        let pose = ResidentGround::new(gpu, &last, true)?;
        pose.set_motion(gpu, Some(frame_rate))?;
        ground = ground.with_last_pose(gpu, pose)?;
    }
    let last = is_moving.then_some(LastPose { scene: &last, frame_rate, cells: Default::default() });
    let particle = |path: &Segment| Particle {
        previous: path.start,
        position: path.aim,
        velocity: path.aim,
        impacts: 0,
    };
    let (before, radii): (Vec<_>, Vec<_>) = segments.iter().map(|path| (particle(path), path.radius)).unzip();

    for rule in
        [Collision::bounce(0.6).with_friction(0.3), Collision::slide().with_friction(0.1).with_water(-0.2)]
    {
        let mut batch = Collisions::new(&before, Some(&radii), rule, true);
        let unfinished = ground.run_unproven(gpu, &mut batch, before.len()).await?;
        for k in (0..before.len()).filter(|k| !unfinished.contains(k)) {
            let expected =
                cpu.collide_one(Poses { now: &now, last }, before[k], batch.rule_of(k), &mut |_, _| ());
            if !batch.has(k, expected) {
                let found = (batch.after[k], batch.touches[k]);
                return Ok(Some(format!("for {:?} it has {found:?}, not {expected:?}", segments[k])));
            }
        }
    }
    Ok(None)
}

fn first_unequal<A: bytemuck::Pod + Debug>(
    queries: &[impl Debug],
    unfinished: &[usize],
    pair: impl Fn(usize) -> [A; 2],
) -> Option<String> {
    (0..queries.len()).filter(|k| !unfinished.contains(k)).find_map(|k| {
        let [found, expected] = pair(k);
        let differs = bytemuck::bytes_of(&found) != bytemuck::bytes_of(&expected);
        differs.then(|| format!("for {:?} it has {found:?}, not {expected:?}", queries[k]))
    })
}

/// An open pyramid on a skirt with a fading crease, at three scales, down to where flushing sets in.
async fn difference_in_subdivision(gpu: &Gpu) -> Result<Option<String>> {
    let faces: [&[u32]; 5] = [&[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4], &[1, 0, 5, 6, 7]];
    let plan = Plan::new(&Cage::new([[0.0; 3]; 8], faces)?.with_creases([([0, 4], 2.3), ([2, 4], 1.6)])?, 3);
    let mut random = Random(3);
    let mut point = |scale: f32| [(); 3].map(|()| flush((random.unit() - 0.5) * scale));
    let poses: Vec<_> = (0..24).map(|k| point([3.0, 1e9, 3e-17][k / 8])).collect();

    let expected = Cpu::best().single_threaded().refined(&plan, &poses, true);
    let [mut positions, mut normals] = [(); 2].map(|()| vec![[f32::NAN; 3]; expected[0].len()]);
    ResidentPlan::new(gpu, &plan)?.refine(gpu, &poses, &mut positions, Some(&mut normals)).await?;
    let mut pairs = positions.into_iter().chain(normals).zip(expected.concat());
    let difference = pairs.find(|(found, expected)| found.map(f32::to_bits) != expected.map(f32::to_bits));
    Ok(difference
        .map(|(found, expected)| format!("a limit position or normal is {found:?}, not {expected:?}")))
}
