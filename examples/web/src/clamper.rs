//! A clamp on WebGPU. Nothing here blocks, and just one job's shader is compiled.

use trueground::wgpu_31::{self, Count, Items, Pass, wgpu};
use trueground::{Backend, Clamp, Ground, Job, Pending, Result, Terrain};

pub const RULE: Clamp = Clamp::snap(0.0);

pub struct Clamper {
    terrain: Terrain,
    device: wgpu::Device,
    queue: wgpu::Queue,
    positions: wgpu::Buffer,
    pass: Pass,
}

impl Clamper {
    pub async fn open(ground: &Ground, count: usize) -> Result<Self> {
        let terrain = Terrain::new(ground.clone(), &Backend::gpu_async_cold().await?)?;
        terrain.warm_up_async(&[Job::Heights]).await?;
        let (device, queue) = wgpu_31::device(terrain.backend()).expect("the backend is a GPU");
        let positions = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("positions"),
            size: (count * size_of::<[f32; 3]>()) as u64,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let pass = Pass::clamp(&terrain, Items::new(&positions), RULE)?;
        Ok(Self { device: device.clone(), queue: queue.clone(), terrain, positions, pass })
    }

    pub fn backend(&self) -> &Backend {
        self.terrain.backend()
    }

    pub async fn clamp(&mut self, positions: &mut [[f32; 3]]) -> Result<()> {
        self.queue.write_buffer(&self.positions, 0, bytemuck::cast_slice(positions));
        positions.copy_from_slice(&self.submit(1, positions.len() as u32)?.await?);
        Ok(())
    }

    /// Clamps what is on the GPU several times, and waits for that.
    pub async fn clamp_there(&mut self, times: usize) -> Result<()> {
        self.submit(times, 1)?.await.map(drop)
    }

    fn submit(&mut self, times: usize, read: u32) -> Result<Pending<[f32; 3]>> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for _ in 0..times {
            self.pass.record(&self.terrain, &mut encoder, Count::All)?;
        }
        let pending = wgpu_31::read_back(
            self.terrain.backend(),
            &mut encoder,
            Items::new(&self.positions).with_len(read),
        )?;
        self.queue.submit([encoder.finish()]);
        Ok(pending)
    }
}
