//! What is asked of a device, and what comes of one that misbehaves.

use std::path::Path;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use super::{adapters, altered, awkward_case, tested};
use crate::base::{Result, finish, lock};
use crate::cpu::Cpu;
use crate::gpu::command::{Buffer, Command, Handle, Slice, Submission, Usage};
use crate::gpu::device::{About, Device, Limits, WORKGROUP};
use crate::gpu::late::Late;
use crate::gpu::program::{Program, Sources};
use crate::gpu::rounds::Rounds;
use crate::gpu::shaders::Kind;
use crate::gpu::{Arithmetic, Gpu};
use crate::query::Search;
use crate::{
    Backend, Collision, Edit, Height, Heightfield, Hit, Job, Particle, Processor, Segment, Terrain, Verify,
};

#[derive(Default, Debug, PartialEq)]
struct Calls {
    buffers: usize,
    binds: usize,
    compiles: usize,
    writes: usize,
    submits: usize,
    waits: usize,
}

#[derive(Default)]
struct Log {
    calls: Calls,
    /// Submissions then do nothing but map, as those do that a browser refuses.
    drops_work: bool,
    /// A change to the text of whatever is compiled in fenced arithmetic.
    miscompiles: Option<[&'static str; 2]>,
}

struct Spy(Arc<dyn Device>, About, Arc<Mutex<Log>>);

impl Device for Spy {
    fn about(&self) -> &About {
        &self.1
    }
    fn limits(&self) -> Limits {
        self.0.limits()
    }
    fn guard(&self, late: &Late, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.0.guard(late, work)
    }
    fn spawn(&self, task: Pin<Box<dyn Future<Output = ()>>>) {
        self.0.spawn(task);
    }
    fn cache_pipelines(&self, folder: &Path) -> Result<()> {
        self.0.cache_pipelines(folder)
    }
    fn buffer(&self, label: &str, size: u64, usage: Usage) -> Buffer {
        lock(&self.2).calls.buffers += 1;
        self.0.buffer(label, size, usage)
    }
    fn compile(&self, entry: &str, source: &str) -> Handle {
        let mut log = lock(&self.2);
        log.calls.compiles += 1;
        let change =
            log.miscompiles.filter(|[from, _]| source.contains("(a + b) | tg_zero") && source.contains(from));
        self.0.compile(entry, change.map_or(source, |[from, to]| altered(source, from, to)))
    }
    fn bind(&self, pipeline: &Handle, group: u32, slices: &[Slice]) -> Handle {
        lock(&self.2).calls.binds += 1;
        self.0.bind(pipeline, group, slices)
    }
    fn write(&self, buffer: &Buffer, at: u64, bytes: &[u8]) {
        lock(&self.2).calls.writes += 1;
        self.0.write(buffer, at, bytes);
    }
    fn fill(&self, mapped: &Buffer, parts: &[(u64, &[u8])], cpu: Cpu) -> Result<(), String> {
        self.0.fill(mapped, parts, cpu)
    }
    fn submit(&self, commands: &[Command]) -> Option<Submission> {
        let mut log = lock(&self.2);
        log.calls.submits += 1;
        let is_kept =
            |command: &&Command| !log.drops_work || matches!(command, Command::Map(..) | Command::Reopen(_));
        self.0.submit(&Vec::from_iter(commands.iter().filter(is_kept).cloned()))
    }
    fn poll(&self) -> Result<()> {
        self.0.poll()
    }
    fn wait(&self, submission: Option<&Submission>) -> Result<()> {
        lock(&self.2).calls.waits += 1;
        self.0.wait(submission)
    }
    fn read(&self, mapped: &Slice, read: &mut dyn FnMut(&[u8])) -> Result<(), String> {
        self.0.read(mapped, read)
    }
}

/// The first adapter, if there is one.
fn spied(change: impl FnOnce(&mut About)) -> Option<(Backend, Arc<Mutex<Log>>)> {
    let (device, log) = (finish(adapters().first()?.open()).unwrap(), Arc::<Mutex<Log>>::default());
    let mut about = device.about().clone();
    change(&mut about);
    let gpu = Gpu::untested(Arc::new(Spy(device, about, Arc::clone(&log))), Arithmetic::FENCED);
    Some((Backend::with_device(tested(gpu)), log))
}

fn calls(log: &Mutex<Log>) -> Calls {
    std::mem::take(&mut lock(log).calls)
}

#[test]
fn submission_that_is_dropped_gives_an_error_and_not_the_last_answers() {
    let Some((backend, log)) = spied(|_| ()) else { return };
    let terrain = Terrain::new(Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap(), &backend).unwrap();
    let ask = |at: f32| terrain.submit_heights(&[[at, at]])?.wait().map(|heights| heights[0].get());
    assert_eq!(ask(0.5).unwrap(), Ok(2.0));
    lock(&log).drops_work = true;
    assert!(ask(0.25).unwrap_err().to_string().contains("refused the submission"));
    assert!(terrain.heights(&[[0.25, 0.25]], &mut [Height::default()]).is_err());
    lock(&log).drops_work = false;
    assert_eq!(ask(0.25).unwrap(), Ok(1.0));
}

#[test]
fn warm_batch_makes_no_buffer_and_no_bind_group() {
    let Some((backend, log)) = spied(|_| ()) else { return };
    let (field, points) = awkward_case();
    let terrain = Terrain::new(field, &backend.with_verify(Verify::Full)).unwrap();
    for count in [2000, 1500, 2048] {
        calls(&log);
        terrain.heights(&points[..count], &mut vec![Height::default(); count]).unwrap();
    }
    assert_eq!(Calls { waits: 0, ..calls(&log) }, Calls { submits: 1, ..Calls::default() });
}

#[test]
fn each_edit_is_one_write_and_the_gpu_cannot_fall_far_behind() {
    let Some((backend, log)) = spied(|_| ()) else { return };
    let field = Heightfield::new(vec![0.0; 65 * 65], [65, 65]).unwrap();
    let mut terrain = Terrain::new(field, &backend.with_verify(Verify::Full)).unwrap();
    calls(&log);
    for k in 0..2000 {
        terrain.edit(Edit::heights([k % 30, 7], [32, 32], &[k as f32; 32 * 32])).unwrap();
    }
    let Calls { buffers, writes, submits, waits, .. } = calls(&log);
    assert_eq!((buffers, writes, submits), (1, 2000, 2000));
    assert!((2..5).contains(&waits), "{waits}");
    let mut heights = [Height::default()];
    terrain.heights(&[[30.0, 30.0]], &mut heights).unwrap();
    assert_eq!(heights[0].get(), Ok(1999.0));
}

#[test]
fn batches_after_a_warm_up_neither_compile_nor_time() {
    let Some((backend, log)) = spied(|_| ()) else { return };
    let (field, points) = awkward_case();
    let (points, terrain) = (points.repeat(64), Terrain::new(field, &backend.into_auto()).unwrap());
    calls(&log);
    terrain.warm_up(&[Job::Heights]).unwrap();
    assert_eq!(calls(&log).compiles, 1);
    terrain.heights(&points, &mut vec![Height::default(); points.len()]).unwrap();
    let Calls { compiles, submits, .. } = calls(&log);
    assert!(compiles == 0 && submits <= 1, "{compiles}, {submits}");
}

#[test]
fn miscompiled_pipeline_of_any_form_is_caught_before_it_is_used() {
    let heights =
        Program::plain(Sources::Queries { search: Search::Heights, kind: Kind::Grid, is_moving: false });
    let on_mesh =
        Program::plain(Sources::Queries { search: Search::Heights, kind: Kind::Mesh, is_moving: false });
    for (program, change) in [
        (heights, ["answers[at + last]", "answers[at]"]),
        (heights, ["coding.yyy", "coding.xxx"]),
        (Program { pages: 2, ..heights }, ["page1[index -", "page1[1u + index -"]),
        (on_mesh, ["return index;", "return ABSENT;"]),
        (
            Program::plain(Sources::Refit),
            ["low = min(min(low, corners[0])", "low = min(min(low, corners[1])"],
        ),
        (Program::plain(Sources::Copy), ["< TG_TINY;", "< TG_TINY_AREA;"]),
    ] {
        let Some((backend, log)) = spied(|_| ()) else { return };
        lock(&log).miscompiles = Some(change);
        finish(backend.gpu.as_ref().unwrap().prove(program)).unwrap();
        assert!(backend.notice().is_some_and(|notice| notice.contains("self-test")), "{change:?}");
    }
}

#[test]
fn with_only_fxc_auto_keeps_the_cpu_and_a_long_compilation_is_refused() {
    let Some((backend, log)) = spied(|about| about.uses_fxc = true) else { return };
    let auto = backend.clone().into_auto();
    assert_eq!(auto.processor(), Processor::Cpu);
    assert!([&auto, &backend].iter().all(|backend| backend.notice().unwrap().contains("dxcompiler.dll")));

    let terrain = Terrain::new(awkward_case().0, &backend).unwrap();
    terrain.heights(&[[1.0, 1.0]], &mut [Height::default()]).unwrap();
    calls(&log);
    let error = terrain.collide(&mut [Particle::default()], Collision::slide()).unwrap_err();
    assert!(error.to_string().contains("dxcompiler.dll") && calls(&log).compiles == 0, "{error}");
}

#[test]
fn no_dispatch_has_more_than_its_share_of_steps_and_the_second_round_reaches_every_query() {
    for (is_discrete, most_steps) in [(false, 1 << 26), (true, 1 << 29)] {
        let Some((backend, _)) = spied(|about| about.is_discrete = is_discrete) else { return };
        let gpu = backend.gpu.as_ref().unwrap();
        let rounds = Rounds::new(
            gpu,
            Sources::Queries { search: Search::Collide, kind: Kind::Grid, is_moving: false },
        );
        let unbound =
            crate::gpu::command::Dispatch { pipeline: Handle::new(0), groups: vec![], workgroups: [0; 2] };
        for count in [1, 129, 5000, rounds.items[0] - 1, rounds.items[0]] {
            let mut reached = [0; 2];
            for command in rounds.commands(&unbound, count) {
                let Command::Dispatch(dispatch) = command else { unreachable!() };
                let [across, down] = dispatch.workgroups;
                let (round, invocations) = (usize::from(down > 1), across * down * WORKGROUP);
                assert!(u64::from(invocations) * u64::from(rounds.steps[round]) <= most_steps);
                reached[round] += invocations;
            }
            assert!(reached.iter().all(|&reached| reached >= count), "{reached:?} of {count}");
        }
    }
}

#[test]
fn long_walks_are_finished_by_the_second_round_batch_after_batch() {
    let Some((backend, _)) = spied(|_| ()) else { return };
    // A line along a trench meets every box on its way, and no triangle until its end.
    let heights = (0..3 * 401).map(|k| if k / 401 == 1 && k % 401 < 390 { 0.0 } else { 2.0 });
    let terrain = Terrain::new(
        Heightfield::new(Vec::from_iter(heights), [401, 3]).unwrap(),
        &backend.with_verify(Verify::Full),
    );
    let terrain = terrain.unwrap();
    for every in [997, 1009] {
        let start = |k: usize| if k.is_multiple_of(every) { 0.5 } else { 380.0 };
        let segments =
            Vec::from_iter((0..40_000).map(|k| Segment::new([start(k), 1.0, 1.0], [399.0, 1.0, 1.0])));
        let mut hits = vec![Hit::default(); segments.len()];
        assert_eq!(terrain.cast(&segments, &mut hits).unwrap().finished_on_cpu, 0);
        assert_eq!(hits[0].get().unwrap().point[0], 389.5);
    }
}

#[test]
fn late_failure_holds_back_answers_and_then_stops_all_work() {
    let Some((backend, _)) = spied(|_| ()) else { return };
    let terrain = Terrain::new(awkward_case().0, &backend).unwrap();
    let gpu = backend.gpu.as_ref().unwrap();
    let verdict = gpu.late.expect(async { Err(crate::Error::input("no memory for an edit")) });
    let mut pending = terrain.submit_heights(&[[1.0, 1.0]]).unwrap();
    gpu.guarded(|| gpu.device.wait(None)).unwrap();
    assert!(!pending.is_ready());
    gpu.device.spawn(Box::pin(verdict));
    assert!(pending.wait().unwrap_err().to_string().ends_with("no memory for an edit"));
    assert!(terrain.submit_heights(&[[1.0, 1.0]]).is_err());
}
