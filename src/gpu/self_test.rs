//! Compares an adapter with the CPU, on inputs that show up fusing, reassociation and flushing.
//!
//! WGSL promises none of the rounding that we need, so every adapter has to show it: when it is opened, and for
//! each further pipeline before that is first used.

use std::fmt::Debug;

use bytemuck::Pod;

use super::command::Buffer;
use super::device::{CAN_BLOCK, Device, WORKGROUP};
use super::download::Reader;
use super::driver::Adapter;
use super::program::{Arithmetic, Program, Sources};
use super::shaders::awkward;
use super::{Gpu, ResidentGround, ResidentPlan, Task};
use crate::base::{Error, ErrorKind, Random, Result, finish, flush, lock};
use crate::cpu::{Cpu, LastPose, Poses};
use crate::ground::cage::{Cage, Plan};
use crate::query::{
    Collision, Column, Contact, Height, Hit, Normals, Particle, Probe, Query, Question, Search, Segment,
    Touch,
};

const CASES: usize = 2048;

/// Parameters, queries and answers, and the ground in two poses.
const FEWEST_STORAGE_BUFFERS: u32 = 5;

const AT_OPENING: [Sources; 3] = [
    Sources::Operations,
    Sources::Queries { search: Search::Heights, is_mesh: false, is_moving: false },
    Sources::Refine("refine"),
];

impl Task {
    /// Its shader takes the self-test now, unless it has passed.
    pub fn new(gpu: &Gpu, ground: ResidentGround, question: Question) -> Result<Self> {
        finish(gpu.prove(ground.program(question.search(), false).sources))?;
        Ok(Self::unproven(gpu, ground, question))
    }
}

impl Gpu {
    /// Opens the adapter with `arithmetic`, or with soft-float if that fails the self-test.
    pub async fn open(adapter: &Adapter, arithmetic: Arithmetic) -> Result<Self> {
        let tested = async { Self::untested(adapter.open().await?, arithmetic).tested().await };
        tested.await.map_err(|error| error.at(&adapter.about().name))
    }

    /// The same for a device that the caller has opened.
    pub async fn adopt(device: Box<dyn Device>) -> Result<Self> {
        let (name, limits) = (device.about().name.clone(), device.limits());
        if limits.storage_buffers < FEWEST_STORAGE_BUFFERS || limits.invocations < WORKGROUP {
            let message = format!(
                "its limits must allow {FEWEST_STORAGE_BUFFERS} storage buffers and compute workgroups of {WORKGROUP}"
            );
            return Err(Error::new(ErrorKind::NoAdapter, message).at(name));
        }
        Self::untested(device, Arithmetic::FENCED).tested().await.map_err(|error| error.at(name))
    }

    /// A browser cannot wait for a test in the middle of a call, so there all are taken now.
    pub(super) async fn tested(self) -> Result<Self> {
        *lock(&self.proven) = Some(Vec::new());
        for sources in AT_OPENING.into_iter().chain(Sources::all_queries().filter(|_| !CAN_BLOCK)) {
            self.prove(sources).await?;
        }
        Ok(self)
    }

    /// Tests a program unless it has passed. If it fails, the whole device goes over to integer arithmetic.
    pub(super) async fn prove(&self, sources: Sources) -> Result<()> {
        let is_untested =
            |sources: &Sources| lock(&self.proven).as_ref().is_some_and(|proven| !proven.contains(sources));
        let mut untested = Vec::from_iter(Some(sources).filter(is_untested));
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
        Sources::Queries { search: Search::Collide, is_mesh, is_moving } => {
            difference_in_collisions(gpu, is_mesh, is_moving).await
        }
        Sources::Queries { search, is_mesh, .. } => difference_in_queries(gpu, search, is_mesh).await,
        Sources::Refine(_) => difference_in_subdivision(gpu).await,
        _ => difference_in_operations(gpu, CASES).await,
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

/// Returns the items that are unfinished.
async fn ask(
    gpu: &Gpu,
    ground: &ResidentGround,
    question: Question,
    columns: [Column<'_>; 3],
) -> Result<Vec<usize>> {
    let task = Task::unproven(gpu, ground.clone(), question);
    Ok(task.answer(gpu, &mut Query::new(question, columns)).await?.unfinished)
}

async fn difference_in_queries(gpu: &Gpu, search: Search, is_mesh: bool) -> Result<Option<String>> {
    let (scene, segments) = awkward::queries(is_mesh, search == Search::Sweeps, CASES);
    let (cpu, ground) = (Cpu::best().single_threaded(), ResidentGround::new(gpu, &scene, true)?);
    if matches!(search, Search::Rays | Search::Sweeps) {
        let question = Question::Cast { may_have_radii: search == Search::Sweeps, has_details: true };
        let mut hits = vec![Hit::default(); CASES];
        let columns = [Column::of(&segments), Column::of_mut(&mut hits), Column::none()];
        let unfinished = ask(gpu, &ground, question, columns).await?;
        return Ok(first_unequal(&segments, &unfinished, |k| {
            [hits[k], cpu.cast_one(&scene, &segments[k], true)]
        }));
    }

    let (positions, mut difference) = (Vec::from_iter(segments.iter().map(|path| path.start)), None);
    for probe in [Probe::topmost(), Probe::step(0.1).with_normals(Normals::Smooth)] {
        let probe = probe.with_radius(if search == Search::Spheres { 0.4 } else { 0.0 });
        let (mut heights, mut contacts) = (vec![Height::default(); CASES], vec![Contact::default(); CASES]);
        let has_details = search != Search::Heights;
        let mut answers =
            if has_details { Column::of_mut(&mut contacts) } else { Column::of_mut(&mut heights) };
        let columns = [Column::of(&positions), answers.part(0..CASES), Column::none()];
        let unfinished = ask(gpu, &ground, Question::Drop { probe, has_details }, columns).await?;
        difference = difference.or(first_unequal(&positions, &unfinished, |k| {
            let expected = cpu.drop_one(&scene, positions[k], probe, true);
            [answers.get(k, expected), expected]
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
        let (mut after, mut touches) = (before.clone(), vec![Touch::default(); before.len()]);
        let question = Question::Collide { rule, has_radii: true, has_touches: true };
        let columns = [Column::of_mut(&mut after), Column::of_mut(&mut touches), Column::of(&radii)];
        let unfinished = ask(gpu, &ground, question, columns).await?;
        for k in (0..before.len()).filter(|k| !unfinished.contains(k)) {
            let (poses, found) = (Poses { now: &now, last }, (after[k], touches[k]));
            let expected = cpu.collide_one(poses, before[k], rule.with_radius(radii[k]), &mut |_, _| ());
            if bytemuck::bytes_of(&found.0) != bytemuck::bytes_of(&expected.0) || found.1 != expected.1 {
                return Ok(Some(format!("for {:?} it has {found:?}, not {expected:?}", segments[k])));
            }
        }
    }
    Ok(None)
}

fn first_unequal<A: Pod + Debug>(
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
