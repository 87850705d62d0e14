//! The WGSL library in pipelines that the caller has made.

use trueground::wgpu_31::{Items, wgpu};
use trueground::wgsl::{self, Library};
use trueground::{Backend, Ground, Probe, Segment, Terrain};

use crate::common::Random;
use crate::frame::{OWN, Own};
use crate::rough_field;

pub const WORDS: &str = "
    @group(0) @binding(0) var<storage, read> ground: array<u32>;
    fn trueground_word(index: u32) -> u32 { return ground[index]; }";

fn module(own: &Own, source: String) -> wgpu::ShaderModule {
    own.device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

fn bind(own: &Own, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    own.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// Replaces each item by `expression`, in which it is `item` and its number is `index`.
pub fn map(own: &Own, library: String, words: &[u32], items: &[[f32; 4]], expression: &str) -> Vec<[f32; 4]> {
    let main = format!(
        "@group(0) @binding(1) var<storage, read_write> items: array<vec4<f32>>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
            let index = id.x; let item = items[index]; items[index] = {expression};
        }}"
    );
    let module = module(own, library + &main);
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    let (pipeline, buffer) = (own.device.create_compute_pipeline(&descriptor), own.buffer(items));
    own.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &bind(own, &pipeline.get_bind_group_layout(0), &[&own.buffer(words), &buffer]),
            &[],
        );
        pass.dispatch_workgroups(items.len() as u32 / 64, 1, 1);
    });
    own.read(Items::new(&buffer))
}

#[test]
fn self_test_passes_in_the_callers_pipeline_and_fails_when_the_arithmetic_is_off() {
    let Some(own) = &*OWN else { return };
    let passed = |library: Library, source: String| {
        let cases = vec![[0.0; 4]; Library::SELF_TEST_CASES as usize];
        let results =
            map(own, source + WORDS, &library.self_test(), &cases, "vec4(f32(trueground_self_test(index)))");
        results.iter().filter(|result| result[0] == 1.0).count() as u32
    };
    assert_eq!(passed(Library::mesh(), Library::mesh().source()), Library::SELF_TEST_CASES);
    let sloppy = Library::grid()
        .source()
        .replace("bitcast<u32>(a * b) | tg_zero", "bitcast<u32>(a * b) & (~1u | tg_zero)");
    assert!((1..Library::SELF_TEST_CASES / 2).contains(&passed(Library::grid(), sloppy)));
}

#[test]
fn library_gives_the_cpus_bits() {
    let (Some(own), mut random) = (&*OWN, Random(1)) else { return };
    let terrain = Terrain::new(rough_field(17, &mut random), &Backend::cpu()).unwrap();
    let items: Vec<_> = (0..1024)
        .map(|_| [6.0 * random.unit() - 4.0, 11.0 + 3.0 * random.unit(), 6.0 * random.unit(), 0.0])
        .collect();
    let expression = "vec4(trueground_height(item.xz).height, f32(trueground_floor(item.xyz, 0.25).status),
        trueground_contact(item.xyz, TRUEGROUND_TOPMOST, false).normal.x, trueground_cast(item.xyz, vec3(0.0, 9.0, 0.0)).t)";
    let found =
        map(own, Library::grid().source() + WORDS, &wgsl::pack(&terrain).unwrap(), &items, expression);
    for (found, [x, y, z, _]) in found.into_iter().zip(items) {
        let expected = [
            terrain.height([x, z]).get().unwrap_or(0.0),
            terrain
                .contact([x, y, z], Probe::step(0.25))
                .height()
                .get()
                .map_or_else(|miss| miss as u32 as f32, |_| 0.0),
            terrain.contact([x, y, z], Probe::topmost()).normal()[0],
            terrain.hit(Segment::new([x, y, z], [0.0, 9.0, 0.0])).get().map_or(0.0, |hit| hit.t),
        ];
        assert_eq!(found.map(f32::to_bits), expected.map(f32::to_bits));
    }
}

#[test]
fn render_from_above_agrees_with_the_queried_heights() {
    const PIXELS: u32 = 256;
    let Some(own) = &*OWN else { return };
    let field =
        rough_field(17, &mut Random(2)).with_spacing([1.0; 2]).unwrap().with_origin([0.0; 2]).unwrap();
    let field = field.with_holes(|[i, j]| [(i + 3 * j) % 11 == 0, (i + 5 * j) % 13 == 0]);
    // A quarter of a pixel aside, so that no pixel's centre lies on an edge.
    let main = "
        struct Corner { @builtin(position) at: vec4<f32>, @location(0) height: f32 }
        @vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
            let at = trueground_vertex(index);
            return Corner(vec4((at.x - 1.0 / 64.0) / 8.0 - 1.0, 1.0 - at.z / 8.0, 0.5, 1.0), at.y);
        }
        @fragment fn height(corner: Corner) -> @location(0) f32 { return corner.height; }";
    for (library, ground) in
        [(Library::grid(), Ground::from(field.clone())), (Library::mesh(), field.to_mesh().unwrap().into())]
    {
        let (terrain, module) =
            (Terrain::new(ground, &Backend::cpu()).unwrap(), module(own, library.source() + WORDS + main));
        let (format, size) = (
            wgpu::TextureFormat::R32Float,
            wgpu::Extent3d { width: PIXELS, height: PIXELS, depth_or_array_layers: 1 },
        );
        let pipeline = own.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let target = own.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let pixels = own.buffer(&vec![0u32; (PIXELS * PIXELS) as usize]);
        own.submit(|encoder| {
            let view = target.create_view(&Default::default());
            let attachment = wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(
                0,
                &bind(
                    own,
                    &pipeline.get_bind_group_layout(0),
                    &[&own.buffer(&wgsl::pack(&terrain).unwrap())],
                ),
                &[],
            );
            pass.draw(0..6 * 16 * 16 + 30, 0..1);
            drop(pass);
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(4 * PIXELS),
                rows_per_image: None,
            };
            encoder.copy_texture_to_buffer(
                target.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
                size,
            );
        });
        for (index, drawn) in (0..).zip(own.read::<f32>(Items::new(&pixels))) {
            let point =
                [(index % PIXELS) as f32 + 0.75, (index / PIXELS) as f32 + 0.5].map(|pixel| pixel / 16.0);
            assert!(
                (terrain.height(point).get().unwrap_or(0.0) - drawn).abs() < 1e-4,
                "{drawn} at {point:?}"
            );
        }
    }
}

#[test]
fn grid_and_mesh_share_one_buffer_and_one_shader() {
    let (Some(own), mut random) = (&*OWN, Random(3)) else { return };
    let (library, cases) = (Library::any(), vec![[0.0; 4]; Library::SELF_TEST_CASES as usize]);
    let results = map(
        own,
        library.source() + WORDS,
        &library.self_test(),
        &cases,
        "vec4(f32(trueground_self_test(index)))",
    );
    assert!(results.iter().all(|result| result[0] == 1.0));

    let grounds =
        [Ground::from(rough_field(9, &mut random)), rough_field(9, &mut random).to_mesh().unwrap().into()];
    let terrains = grounds.map(|ground| Terrain::new(ground, &Backend::cpu()).unwrap());
    let packed = terrains.each_ref().map(|terrain| wgsl::pack(terrain).unwrap());
    let (words, starts) = ([&[7; 5], &packed[0][..], &packed[1]].concat(), [5, 5 + packed[0].len()]);
    let reader = "
        @group(0) @binding(0) var<storage, read> ground: array<u32>;
        var<private> start: u32;
        fn trueground_word(index: u32) -> u32 { return ground[start + index]; }
        fn t_of(item: vec4<f32>) -> f32 { start = u32(item.w); return trueground_ray(item.xyz, vec3(0.1, -1.0, 0.2)).t; }";
    let items: Vec<_> =
        (0..256).map(|k| [random.unit() - 3.0, 14.0, random.unit() - 5.0, starts[k % 2] as f32]).collect();
    let found = map(own, library.source() + reader, &words, &items, "vec4(t_of(item))");
    for (k, [x, y, z, _]) in items.into_iter().enumerate() {
        assert_eq!(
            found[k][0],
            terrains[k % 2].hit(Segment::ray([x, y, z], [0.1, -1.0, 0.2])).get().unwrap().t
        );
    }
}
