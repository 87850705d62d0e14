//! Work whose queries and answers stay on the GPU, timed by its own clock where it has one.

use anyhow::{Context, Result};
use bytemuck::Pod;
use trueground::wgpu_31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use trueground::wgpu_31::wgpu::{self, BufferUsages as Usage};
use trueground::wgpu_31::{self, Count, Items, Pass, RefinePass};
use trueground::{Backend, Cage, Refiner, Terrain};

use super::query::{DEPTH, Query};
use super::results::Place;
use super::timing::{COPY_BYTES, Effort, timed};
use crate::failure::Disagreement;

pub const IS_BUILT: bool = true;

/// Enough to hide a transfer's latency.
const TRANSFER_BYTES: usize = 16 << 20;

struct Device {
    backend: Backend,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Device {
    fn of(backend: &Backend) -> Result<Self> {
        let (device, queue) = wgpu_31::device(backend).context("the backend has no GPU")?;
        Ok(Self { backend: backend.clone(), device: device.clone(), queue: queue.clone() })
    }

    fn buffer(&self, contents: &[u8]) -> wgpu::Buffer {
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST | Usage::QUERY_RESOLVE;
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    fn read<T: Pod + Send + Sync>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let pending = wgpu_31::read_back(&self.backend, &mut encoder, Items::new(buffer))?;
        encoder.clear_buffer(buffer, 0, None);
        self.queue.submit([encoder.finish()]);
        Ok(pending.wait()?)
    }

    /// Seconds between two timestamps around the work. Without those, from its submission until it is done.
    fn time(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> trueground::Result<()>) -> Result<f64> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let has_clock = self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let (clock, ticks) =
            (has_clock.then(|| self.device.create_query_set(&descriptor)), self.buffer(&[0; 16]));
        let stamp = |encoder: &mut wgpu::CommandEncoder, index| {
            let writes = |query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: None,
                end_of_pass_write_index: Some(index),
            };
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: None,
                timestamp_writes: clock.as_ref().map(writes),
            });
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        stamp(&mut encoder, 0);
        record(&mut encoder)?;
        stamp(&mut encoder, 1);
        clock.iter().for_each(|clock| encoder.resolve_query_set(clock, 0..2, &ticks, 0));
        let (commands, done) = (encoder.finish(), wgpu::PollType::wait_indefinitely());
        let waited = timed(|| {
            self.queue.submit([commands]);
            Ok(self.device.poll(done).map(drop)?)
        })?;
        let ticks = self.read::<u64>(&ticks)?;
        let seconds =
            ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9;
        Ok(if seconds > 0.0 { seconds.min(waited) } else { waited })
    }
}

/// Bytes read and written in a second, within the GPU and between it and the host.
pub fn copy_rates(backend: &Backend, effort: Effort) -> Result<Vec<(Place, f64)>> {
    let (gpu, bytes) = (Device::of(backend)?, vec![1; COPY_BYTES]);
    let (from, to, sent) = (gpu.buffer(&bytes), gpu.buffer(&bytes), gpu.buffer(&bytes[..TRANSFER_BYTES]));
    let copy = |encoder: &mut wgpu::CommandEncoder| {
        encoder.copy_buffer_to_buffer(&from, 0, &to, 0, None);
        Ok(())
    };
    let there_and_back = || {
        gpu.queue.write_buffer(&sent, 0, &bytes[..TRANSFER_BYTES]);
        gpu.read::<[u32; 1024]>(&sent).map(drop)
    };
    let within = effort.rate(|| Ok((2 * COPY_BYTES, gpu.time(copy)?)))?;
    let between = effort.rate(|| Ok((2 * TRANSFER_BYTES, timed(there_and_back)?)))?;
    Ok(vec![(Place::Gpu, within.median), (Place::Transfer, between.median)])
}

pub struct Queries {
    gpu: Device,
    pass: Pass,
    answers: wgpu::Buffer,
}

impl Queries {
    pub fn new<Q: Query>(terrain: &Terrain, queries: &[Q]) -> Result<Self> {
        let gpu = Device::of(terrain.backend())?;
        let answers = gpu.buffer(&vec![0; queries.len() * size_of::<Q::Answer>()]);
        let pass =
            if size_of::<Q>() == size_of::<trueground::Segment>() { Pass::cast } else { Pass::heights };
        let pass =
            pass(terrain, Items::new(&gpu.buffer(bytemuck::cast_slice(queries))), Items::new(&answers))?;
        Ok(Self { gpu, pass, answers })
    }

    /// Returns the seconds, which leave out reading the answers.
    pub fn run<A: Pod + Send + Sync>(&mut self, terrain: &Terrain, found: &mut [A]) -> Result<f64> {
        let seconds = self.gpu.time(|encoder| self.pass.record(terrain, encoder, Count::All))?;
        self.gpu.read(&self.answers).map(|answers| found.copy_from_slice(&answers)).and(Ok(seconds))
    }
}

pub struct Refinement {
    gpu: Device,
    pass: RefinePass,
    cage: wgpu::Buffer,
    positions: wgpu::Buffer,
}

impl Refinement {
    pub fn new(refiner: &Refiner, backend: &Backend, cage: &Cage) -> Result<Self> {
        let gpu = Device::of(backend)?;
        let (cage, positions) = (
            gpu.buffer(bytemuck::cast_slice(cage.positions())),
            gpu.buffer(&vec![0; 12 * refiner.vertex_count()]),
        );
        Ok(Self {
            pass: RefinePass::refine(refiner, Items::new(&cage), Items::new(&positions))?,
            gpu,
            cage,
            positions,
        })
    }

    pub fn run(&self, found: &mut [[f32; 3]]) -> Result<f64> {
        let seconds = self.gpu.time(|encoder| self.pass.record(encoder))?;
        self.gpu.read(&self.positions).map(|positions| found.copy_from_slice(&positions)).and(Ok(seconds))
    }

    /// Sends several poses before it reads the first back, and returns the seconds for each.
    pub fn run_pipelined(&self, cage: &Cage, found: &mut [[f32; 3]]) -> Result<f64> {
        let (Device { backend, device, queue }, mut surfaces) = (&self.gpu, Vec::new());
        let send = |_| {
            queue.write_buffer(&self.cage, 0, bytemuck::cast_slice(cage.positions()));
            let mut encoder = device.create_command_encoder(&Default::default());
            self.pass.record(&mut encoder)?;
            let pending = wgpu_31::read_back::<[f32; 3]>(backend, &mut encoder, Items::new(&self.positions))?;
            queue.submit([encoder.finish()]);
            Ok(pending)
        };
        let seconds = timed(|| {
            let flying: Vec<_> = (0..DEPTH).map(send).collect::<Result<_>>()?;
            flying
                .into_iter()
                .try_for_each(|pending| Ok(pending.wait().map(|surface| surfaces.push(surface))?))
        })?;
        if surfaces.iter().any(|surface| *surface != surfaces[0]) {
            return Err(Disagreement("one pose was refined to different surfaces".into()).into());
        }
        found.copy_from_slice(&surfaces[0]);
        Ok(seconds / DEPTH as f64)
    }
}
