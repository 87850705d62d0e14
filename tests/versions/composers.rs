use std::borrow::Cow;

use naga_oil::compose::{ComposableModuleDescriptor, Composer, NagaModuleDescriptor};
use trueground::wgsl::{Library, texture_size};
use trueground::{wgpu_29, wgpu_30};
use wesl::resolver::VirtualResolver;

use crate::opened;

const READER: &str = "
    @group(0) @binding(0) var ground: texture_2d<f32>;
    fn trueground_word(index: u32) -> u32 { return trueground_texel(ground, index); }";

const MAIN: &str = "
    @group(0) @binding(1) var<storage, read_write> passes: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        passes[id.x] = u32(trueground_self_test(id.x));
    }";

/// Between them they have every file of the library but the soft floats, which the third adds.
const LIBRARIES: [Library; 3] =
    [Library::any(), Library::world().with_collisions(), Library::grid().with_soft_float()];

/// The cases of the self-test that fail, with its words in a texture.
macro_rules! failures {
    ($version:ident, $backend:expr, $library:expr, $source:expr) => {{
        use $version::wgpu::util::DeviceExt;
        use $version::wgpu::*;

        let ((device, queue), mut words) = ($version::device($backend).unwrap(), $library.self_test());
        let [width, height] = texture_size(words.len());
        words.resize((width * height) as usize, 0);
        let descriptor = TextureDescriptor {
            label: None,
            size: Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture = device.create_texture_with_data(
            queue,
            &descriptor,
            Default::default(),
            bytemuck::cast_slice(&words),
        );
        let (size, usage) =
            (4 * u64::from(Library::SELF_TEST_CASES), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let passes =
            device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let pipeline = device.create_compute_pipeline(&ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(ShaderModuleDescriptor { label: None, source: $source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = &[
            BindGroupEntry {
                binding: 0,
                resource: BindingResource::TextureView(&texture.create_view(&Default::default())),
            },
            BindGroupEntry { binding: 1, resource: passes.as_entire_binding() },
        ];
        let group = device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(Library::SELF_TEST_CASES / 64, 1, 1);
        drop(pass);
        let pending =
            $version::read_back::<u32>($backend, &mut encoder, $version::Items::new(&passes)).unwrap();
        queue.submit([encoder.finish()]);
        Vec::from_iter(
            pending
                .wait()
                .unwrap()
                .into_iter()
                .enumerate()
                .filter(|&(_, passes)| passes == 0)
                .map(|(case, _)| case),
        )
    }};
}

#[test]
fn library_passes_its_self_test_as_an_import_of_naga_oil() {
    let Some(backend) = opened(wgpu_29::open()) else { return };
    for library in LIBRARIES {
        let (mut composer, source) =
            (Composer::default(), &format!("#define_import_path trueground\n{}{READER}", library.source()));
        let added = composer
            .add_composable_module(ComposableModuleDescriptor { source, ..Default::default() })
            .map(drop);
        added.unwrap_or_else(|why| panic!("{}", why.emit_to_string(&composer)));
        let source = &format!("#import trueground::trueground_self_test\n{MAIN}");
        let module = composer.make_naga_module(NagaModuleDescriptor { source, ..Default::default() });
        let module = module.unwrap_or_else(|why| panic!("{}", why.emit_to_string(&composer)));
        assert_eq!(
            failures!(wgpu_29, &backend, library, ShaderSource::Naga(Cow::Owned(module))),
            [0; 0],
            "{library:?}"
        );
    }
}

#[test]
fn library_passes_its_self_test_as_an_import_of_wesl() {
    let Some(backend) = opened(wgpu_30::open()) else { return };
    for library in LIBRARIES {
        let (mut modules, main) =
            (VirtualResolver::new(), "package::main".parse::<wesl::syntax::ModulePath>().unwrap());
        modules.add_module("package::trueground".parse().unwrap(), (library.source() + READER).into());
        modules.add_module(
            main.clone(),
            format!("import package::trueground::trueground_self_test;{MAIN}").into(),
        );
        let compiled = wesl::Compiler::default().with_resolver(modules).compile_module(&main);
        let source = compiled.unwrap_or_else(|why| panic!("{why}")).syntax.to_string();
        assert_eq!(
            failures!(wgpu_30, &backend, library, ShaderSource::Wgsl(source.into())),
            [0; 0],
            "{library:?}"
        );
    }
}
