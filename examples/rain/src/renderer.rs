//! Draws the terrain from its packed words, so with the very triangles that the particles meet.

use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use trueground::Ground;
use trueground::wgpu_31::wgpu::{self, PrimitiveTopology};

use crate::simulation::{Simulation, bind};

const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SKY: wgpu::Color = wgpu::Color { r: 0.02, g: 0.025, b: 0.04, a: 1.0 };

pub struct Renderer {
    camera: wgpu::Buffer,
    /// Each with its number of vertices.
    draws: [(wgpu::RenderPipeline, wgpu::BindGroup, u32); 2],
    depth: Option<wgpu::Texture>,
}

impl Renderer {
    pub fn new(simulation: &Simulation, format: wgpu::TextureFormat) -> Self {
        let (device, module) = (&simulation.device, &simulation.shader);
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let camera = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 64,
            usage,
            mapped_at_creation: false,
        });
        let draw = |[vertex, fragment]: [&str; 2], topology, source, count| {
            let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::Less),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                        ..format.into()
                    })],
                }),
                multiview_mask: None,
                cache: None,
            });
            let bindings = bind(
                device,
                &pipeline.get_bind_group_layout(0),
                &[(0, &camera), source, (4, &simulation.forecast)],
            );
            (pipeline, bindings, count)
        };
        let triangles = match simulation.terrain.ground() {
            Ground::Grid(field) => 2 * field.size().map(|side| side - 1).iter().product::<u32>(),
            Ground::Mesh(mesh) => mesh.triangles().len() as u32,
            _ => 0,
        };
        let draws = [
            draw(
                ["ground_vertex", "ground_colour"],
                PrimitiveTopology::TriangleList,
                (1, &simulation.ground),
                3 * triangles,
            ),
            draw(
                ["drop_vertex", "drop_colour"],
                PrimitiveTopology::PointList,
                (2, &simulation.particles),
                simulation.count,
            ),
        ];
        Self { camera, draws, depth: None }
    }

    pub fn draw(&mut self, simulation: &Simulation, picture: &wgpu::Texture) {
        let Simulation { device, queue, weather, .. } = simulation;
        simulation.upload();
        let (middle, width) = (weather.low.midpoint(weather.high), weather.width);
        let aspect = picture.width() as f32 / picture.height() as f32;
        let (eye, aim) =
            (middle + width * Vec3::new(0.25, 0.8, 1.15), middle + width * Vec3::new(0.0, -0.04, 0.05));
        let camera: Mat4 = proj::directx::perspective(0.6, aspect, 0.04 * width, 4.0 * width)
            * view::look_at_mat4(eye, aim, Vec3::Y);
        queue.write_buffer(&self.camera, 0, bytemuck::bytes_of(&camera));
        self.depth.take_if(|depth| depth.size() != picture.size());
        let depth = self.depth.get_or_insert_with(|| target(device, DEPTH, picture.size()));

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &picture.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(SKY), store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth.create_view(&Default::default()),
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        for (pipeline, bindings, count) in &self.draws {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.draw(0..*count, 0..1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}

pub fn target(device: &wgpu::Device, format: wgpu::TextureFormat, size: wgpu::Extent3d) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}
