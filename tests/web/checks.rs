//! What `dawn.test.mjs` asks of the crate. An error becomes a rejected promise.

#![cfg(target_family = "wasm")]
#![allow(missing_docs)]

use trueground::wgpu_31::wgpu::util::DeviceExt;
use trueground::wgpu_31::{self, Count, Items, Particles, Pass, wgpu};
use trueground::{
    Backend, Cage, Collision, Edit, Ground, Heightfield, Job, Particle, Probe, Refiner, Segment, Terrain,
    Verify, workload,
};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

type Result<T> = std::result::Result<T, JsError>;

#[wasm_bindgen]
pub fn has_the_pinned_hash() -> Result<bool> {
    Ok(workload::run(&Backend::cpu())?.hash == workload::HASH)
}

#[wasm_bindgen]
pub struct Scene(Terrain);

#[wasm_bindgen]
pub struct Gpu(Backend);

#[wasm_bindgen]
impl Gpu {
    pub async fn cold() -> Result<Gpu> {
        Ok(Self(Backend::gpu_async_cold().await?))
    }

    /// With WebGPU's default limits, under which 128 MiB is the most in one buffer.
    pub async fn adopted() -> Result<Gpu> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let (device, queue) =
            instance.request_adapter(&Default::default()).await?.request_device(&Default::default()).await?;
        Ok(Self(wgpu_31::adopt_async(&device, &queue).await?))
    }

    pub fn name(&self) -> String {
        self.0.to_string()
    }

    /// The cell (0, 0, 0, `height`). Its answers are not verified, so nothing but the GPU's own checks refuses one.
    pub fn cell(&self, height: f32) -> Result<Scene> {
        Ok(Scene(Terrain::new(Heightfield::new([0.0, 0.0, 0.0, height], [2, 2])?, &self.0)?))
    }

    pub fn hills(&self, side: u32, is_mesh: bool) -> Result<Scene> {
        let heights = Vec::from_iter((0..side * side).map(|k| (k % 11 + k / side % 7) as f32 * 0.13));
        let field = Heightfield::new(heights, [side; 2])?.with_spacing([0.3, 0.7])?;
        let ground = if is_mesh { field.to_mesh()?.into() } else { Ground::Grid(field) };
        Ok(Scene(Terrain::new(ground, &self.0.clone().with_verify(Verify::Full))?))
    }

    /// Returns the height of a refined square that lies at 2.
    pub async fn refine(&self, warms_up: bool) -> Result<f32> {
        let square = [[0.0, 2.0, 0.0], [0.0, 2.0, 1.0], [1.0, 2.0, 1.0], [1.0, 2.0, 0.0]];
        let mut refiner = Refiner::new(&Cage::new(square, [[0, 1, 2, 3]])?, 2, &self.0)?;
        if warms_up {
            refiner.warm_up_async().await?;
        }
        let surface = wgpu_31::refine(&mut refiner, &square)?;
        let (device, queue) = wgpu_31::device(&self.0).unwrap();
        let mut encoder = device.create_command_encoder(&Default::default());
        let pending = wgpu_31::read_back::<[f32; 3]>(&self.0, &mut encoder, Items::new(&surface.positions))?;
        queue.submit([encoder.finish()]);
        Ok(pending.await?[24][1])
    }
}

#[wasm_bindgen]
impl Scene {
    pub async fn warm_up(&self, name: String) -> Result<()> {
        let job = Job::ALL.iter().find(|job| format!("{job:?}") == name).unwrap();
        Ok(self.0.warm_up_async(&[*job]).await?)
    }

    pub async fn height(&self, x: f32, z: f32) -> Result<f32> {
        Ok(self.0.submit_heights(&[[x, z]])?.await?[0].get()?)
    }

    pub fn raise_corner(&mut self, height: f32) -> Result<()> {
        Ok(self.0.edit(Edit::heights([1, 1], [1, 1], &[height]))?)
    }

    pub fn open_hole(&mut self) -> Result<()> {
        Ok(self.0.edit(Edit::holes([0, 0], [1, 1], &[[true, false]]))?)
    }

    fn paths(&self) -> impl Iterator<Item = [[f32; 3]; 2]> {
        let [_, [width, _, depth]] = self.0.ground().bounds();
        (0..1000).map(move |k| {
            let [x, z] =
                [(0.7549, width), (0.5698, depth)].map(|(step, size)| (k as f32 * step).fract() * size);
            [[x, 3.0, z], [x + 0.4, 0.5, z - 0.3]]
        })
    }

    /// These return how many queries have met the ground.
    pub async fn heights(&self) -> Result<usize> {
        let points = Vec::from_iter(self.paths().map(|[[x, _, z], _]| [x, z]));
        Ok(self.0.submit_heights(&points)?.await?.iter().filter(|height| height.get().is_ok()).count())
    }

    pub async fn contacts(&self, radius: f32) -> Result<usize> {
        let starts = Vec::from_iter(self.paths().map(|[start, _]| start));
        let contacts = self.0.submit_contacts(&starts, Probe::topmost().with_radius(radius))?.await?;
        Ok(contacts.iter().filter(|contact| contact.height().get().is_ok()).count())
    }

    pub async fn casts(&self, radius: f32) -> Result<usize> {
        let segments =
            Vec::from_iter(self.paths().map(|[start, end]| Segment::new(start, end).with_radius(radius)));
        Ok(self.0.submit_cast(&segments)?.await?.iter().filter(|hit| hit.get().is_ok()).count())
    }

    /// If it `heaves`, a frame is marked, in which a mesh rises.
    pub async fn collisions(&mut self, heaves: bool) -> Result<usize> {
        let particle =
            |[previous, position]: [[f32; 3]; 2]| Particle { previous, position, ..Default::default() };
        let (mut expected, rule) = (Vec::from_iter(self.paths().map(particle)), Collision::bounce(0.5));
        let mut on_cpu = Terrain::new(self.0.ground().clone(), &Backend::cpu())?;
        for terrain in [&mut self.0, &mut on_cpu].into_iter().filter(|_| heaves) {
            terrain.begin_frame(0.1)?;
            if let Ground::Mesh(mesh) = terrain.ground().clone() {
                terrain.set_positions(&Vec::from_iter(
                    mesh.vertices().iter().map(|&[x, y, z]| [x, y + 0.2, z]),
                ))?;
            }
        }
        let (device, queue) = wgpu_31::device(self.0.backend()).unwrap();
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&expected),
            usage,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let part = |offset| Items::new(&buffer).with_offset(offset).with_stride(40);
        let particles = Particles::new(part(0), part(12)).with_velocities(part(24)).with_impacts(part(36));
        Pass::collide(&self.0, particles, rule)?.record(&self.0, &mut encoder, Count::All)?;
        let pending = wgpu_31::read_back::<Particle>(self.0.backend(), &mut encoder, Items::new(&buffer))?;
        queue.submit([encoder.finish()]);
        let found = pending.await?;
        on_cpu.collide(&mut expected, rule)?;
        if bytemuck::cast_slice::<_, u32>(&found) != bytemuck::cast_slice::<_, u32>(&expected) {
            return Err(JsError::new("the particles do not have the CPU's bits"));
        }
        Ok(found.iter().filter(|particle| particle.impacts > 0).count())
    }
}
