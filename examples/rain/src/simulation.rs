//! Each frame our own code moves the particles, and `collide` turns them. On the GPU they never leave it.

use anyhow::{Result, ensure};
use glam::Vec2;
use trueground::wgpu_31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use trueground::wgpu_31::wgpu::{self, BufferUsages as Usage};
use trueground::wgpu_31::{self, Count, Items, Particles, Pass};
use trueground::{Backend, Edit, Ground, Particle, Terrain, wgsl};

use crate::weather::{RULE, Weather};
use crate::{Processor, Setting};

const CRATER: u32 = 41;
const FRAMES_BETWEEN_CRATERS: u32 = 40;

pub struct Simulation {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Our device, as trueground sees it.
    pub gpu: Backend,
    pub terrain: Terrain,
    pub shader: wgpu::ShaderModule,
    /// The terrain's words, from which the renderer draws it.
    pub ground: wgpu::Buffer,
    pub particles: wgpu::Buffer,
    pub count: u32,
    pub weather: Weather,
    pub forecast: wgpu::Buffer,
    engine: Engine,
    is_dug: bool,
}

enum Engine {
    Cpu(Vec<Particle>),
    Gpu { fall: wgpu::ComputePipeline, bindings: wgpu::BindGroup, collide: Box<Pass> },
}

impl Simulation {
    pub fn new(
        adapter: &wgpu::Adapter,
        Setting { ground, is_dug, processor, particles: count }: Setting,
    ) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let (gpu, weather) = (wgpu_31::adopt(&device, &queue)?, Weather::over(ground.bounds()));
        let library =
            if matches!(ground, Ground::Grid(_)) { wgsl::Library::grid() } else { wgsl::Library::mesh() };
        let terrain =
            Terrain::new(ground, &if processor == Processor::Gpu { gpu.clone() } else { Backend::cpu() })?;

        let buffer = |usage, contents: &[u8]| {
            let usage = usage | Usage::COPY_SRC | Usage::COPY_DST;
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let ground = buffer(Usage::STORAGE, bytemuck::cast_slice(&wgsl::pack(&terrain)?));
        let forecast = buffer(Usage::UNIFORM, bytemuck::bytes_of(&weather));
        // Ours are laid out as the library's `Particle`, though any layout would do.
        let drops = vec![Particle::default(); count as usize];
        let particles = buffer(Usage::STORAGE, bytemuck::cast_slice(&drops));
        let source = wgpu::ShaderSource::Wgsl((library.source() + include_str!("rain.wgsl")).into());
        let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

        let engine = match processor {
            Processor::Cpu => Engine::Cpu(drops),
            Processor::Gpu => {
                let field = |offset| {
                    Items::new(&particles).with_offset(offset).with_stride(size_of::<Particle>() as u64)
                };
                let fields =
                    Particles::new(field(0), field(12)).with_velocities(field(24)).with_impacts(field(36));
                let fall = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: None,
                    module: &shader,
                    entry_point: Some("fall"),
                    compilation_options: Default::default(),
                    cache: None,
                });
                let bindings =
                    bind(&device, &fall.get_bind_group_layout(0), &[(3, &particles), (4, &forecast)]);
                Engine::Gpu { fall, bindings, collide: Pass::collide(&terrain, fields, RULE)?.into() }
            }
        };
        Ok(Self {
            device,
            queue,
            gpu,
            terrain,
            shader,
            ground,
            particles,
            count,
            weather,
            forecast,
            engine,
            is_dug,
        })
    }

    /// Moves the particles as if there were no ground. Returns whether that has changed.
    pub fn fall(&mut self) -> Result<bool> {
        let digs = self.is_dug && self.weather.frame.is_multiple_of(FRAMES_BETWEEN_CRATERS);
        if digs {
            self.dig(self.weather.frame / FRAMES_BETWEEN_CRATERS)?;
        }
        match &mut self.engine {
            Engine::Cpu(drops) => (0..).zip(drops).for_each(|(index, drop)| self.weather.fall(index, drop)),
            Engine::Gpu { fall, bindings, .. } => {
                self.queue.write_buffer(&self.forecast, 0, bytemuck::bytes_of(&self.weather));
                let mut encoder = self.device.create_command_encoder(&Default::default());
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(fall);
                pass.set_bind_group(0, &*bindings, &[]);
                pass.dispatch_workgroups(self.count.div_ceil(64), 1, 1);
                drop(pass);
                self.queue.submit([encoder.finish()]);
            }
        }
        self.weather.frame += 1;
        Ok(digs)
    }

    pub fn collide(&mut self) -> Result<()> {
        match &mut self.engine {
            Engine::Cpu(drops) => _ = self.terrain.collide(drops, RULE)?,
            Engine::Gpu { collide, .. } => {
                let mut encoder = self.device.create_command_encoder(&Default::default());
                collide.record(&self.terrain, &mut encoder, Count::All)?;
                self.queue.submit([encoder.finish()]);
            }
        }
        Ok(())
    }

    /// Brings the buffer that is drawn up to date.
    pub fn upload(&self) {
        if let Engine::Cpu(drops) = &self.engine {
            self.queue.write_buffer(&self.particles, 0, bytemuck::cast_slice(drops));
        }
    }

    pub fn read_particles(&self) -> Result<Vec<Particle>> {
        if let Engine::Cpu(drops) = &self.engine {
            return Ok(drops.clone());
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let particles = wgpu_31::read_back(&self.gpu, &mut encoder, Items::new(&self.particles))?;
        self.queue.submit([encoder.finish()]);
        Ok(particles.wait()?)
    }

    /// A bowl with a raised rim, which buries the particles that lie there.
    fn dig(&mut self, number: u32) -> Result<()> {
        let first = [0.755, 0.570].map(|step| {
            ((0.45 + step * number as f32).fract() * (self.weather.width - CRATER as f32)) as u32
        });
        let height = |k: u32| {
            let place = Vec2::new((k % CRATER) as f32, (k / CRATER) as f32);
            let out = (place / (CRATER / 2) as f32 - 1.0).length().min(1.0);
            let change = (out * out / 0.3 - 1.0) * (1.0 - out * out).powi(2);
            self.terrain
                .height(place + Vec2::new(first[0] as f32, first[1] as f32))
                .get()
                .map(|old| old + 8.0 * change)
        };
        let heights = (0..CRATER * CRATER).map(height).collect::<Result<Vec<_>, _>>()?;
        let edit = Edit::heights(first, [CRATER; 2], &heights);
        self.terrain.edit(edit)?;

        let write = |at: usize, words: &[u32]| {
            self.queue.write_buffer(&self.ground, 4 * at as u64, bytemuck::cast_slice(words))
        };
        ensure!(
            wgsl::repack(&self.terrain, edit, self.ground.size() as usize / 4, write),
            "heights keep the layout"
        );
        Ok(())
    }
}

pub fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    buffers: &[(u32, &wgpu::Buffer)],
) -> wgpu::BindGroup {
    let entries: Vec<_> = buffers
        .iter()
        .map(|&(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
