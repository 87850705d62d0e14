use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::binding_types::{
    storage_buffer_read_only_sized, storage_buffer_sized, texture_2d,
};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::storage::GpuShaderBuffer;
use bevy::render::texture::GpuImage;
use bevy::render::{RenderApp, RenderPlugin};
use bevy_trueground::trueground::wgpu_29::{self, Count, Items, Particles, Pass};
use bevy_trueground::trueground::{Backend, Clamp, Collision, Particle};
use bevy_trueground::{GpuGroundPlugin, GroundWords, RenderGround};

use super::*;

/// With rough ground, and a deck over it that rose in the last frame.
fn rendering(plugin: GpuGroundPlugin) -> Option<(App, Entity)> {
    Backend::gpu().inspect_err(|_| skip("a GPU adapter")).ok()?;
    let mut app = App::new();
    let window = WindowPlugin { primary_window: None, ..default() };
    let render = RenderPlugin { synchronous_pipeline_compilation: true, ..default() };
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin::default(),
        TransformPlugin,
        window,
        render,
        ImagePlugin::default(),
    ));
    app.add_plugins((bevy::mesh::MeshPlugin, bevy::camera::CameraPlugin, GroundPlugin, plugin));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        std::thread::yield_now();
    }
    app.finish();
    app.cleanup();
    let land = lay(&mut app, rough());
    let deck = deck(&mut app, vec3(10.0, 30.0, 10.0));
    run(&mut app, 3);
    transform(&mut app, deck).translation.y += 0.25;
    app.update();
    Some((app, land))
}

/// Puts items in a buffer of Bevy's, records some work, and reads them back.
fn on_gpu<T>(app: &App, items: &[T], record: impl FnOnce(&World, &Buffer, &mut CommandEncoder)) -> Vec<T>
where
    T: bytemuck::Pod + Send + Sync,
{
    let world = app.sub_app(RenderApp).world();
    let (device, usage) = (world.resource::<RenderDevice>(), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let buffer = device.create_buffer_with_data(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(items),
        usage,
    });
    let mut encoder = device.create_command_encoder(&default());
    record(world, &buffer, &mut encoder);
    let pending =
        wgpu_29::read_back(world.resource::<RenderGround>().backend(), &mut encoder, Items::new(&buffer));
    world.resource::<RenderQueue>().submit([encoder.finish()]);
    pending.unwrap().wait().unwrap()
}

#[test]
fn passes_on_bevys_device_have_the_main_worlds_bits() {
    let Some((mut app, _)) = rendering(default()) else { return };
    let positions = Vec::from_iter(points().map(|point| point.extend(0.0).xzy()));
    let fall = |at: &Vec3| Particle {
        previous: at.with_y(30.1).into(),
        position: at.with_y(29.9).into(),
        ..default()
    };
    let particles = Vec::from_iter(positions.iter().map(fall));
    let clamped = on_gpu(&app, &positions, |world, buffer, encoder| {
        let ground = world.resource::<RenderGround>();
        Pass::clamp(ground, Items::new(buffer), Clamp::snap(0.5))
            .unwrap()
            .record(ground, encoder, Count::All)
            .unwrap();
    });
    let collided = on_gpu(&app, &particles, |world, buffer, encoder| {
        let (ground, at) = (world.resource::<RenderGround>(), |offset| {
            Items::new(buffer).with_offset(offset).with_stride(40)
        });
        let parts = Particles::new(at(0), at(12)).with_velocities(at(24)).with_impacts(at(36));
        Pass::collide(ground, parts, Collision::slide())
            .unwrap()
            .record(ground, encoder, Count::All)
            .unwrap();
    });
    assert!(collided.iter().any(|particle| particle.velocity[1] > 12.0), "the deck carries some");

    let on_cpu = move |ground: GroundQuery| {
        let (mut positions, mut particles) = (positions.clone(), particles.clone());
        ground.clamp(&mut positions, Clamp::snap(0.5)).unwrap();
        ground.collide(&mut particles, Collision::slide()).unwrap();
        (positions, particles)
    };
    assert!(app.world_mut().run_system_once(on_cpu).unwrap() == (clamped, collided));
}

const SHADER: &str = "
    #define TRUEGROUND_GROUP 0
    #define TRUEGROUND_BINDING 0
    #import trueground::{trueground_height, trueground_texel, trueground_word, TRUEGROUND_OK}

    @group(0) @binding(1) var texture: texture_2d<f32>;
    @group(0) @binding(2) var<storage, read_write> items: array<vec2<f32>>;

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        let ground = trueground_height(items[id.x]);
        var differences = 0.0;
        for (var index = 16u * id.x; index < 16u * id.x + 16u && index < 16384u; index++) {
            differences += f32(trueground_texel(texture, index) != trueground_word(index));
        }
        items[id.x] = vec2(select(-1.0, ground.height, ground.status == TRUEGROUND_OK), differences);
    }";

/// The height at each of the points, or −1, from a shader that imports the module and finds the texture like the buffer.
fn imported_heights(app: &mut App) -> Vec<f32> {
    let shader = app.world_mut().add_asset(Shader::from_wgsl(SHADER, "test.wgsl"));
    let entries = (
        storage_buffer_read_only_sized(false, None),
        texture_2d(TextureSampleType::Float { filterable: false }),
        storage_buffer_sized(false, None),
    );
    let layout = BindGroupLayoutDescriptor::new(
        "test",
        &BindGroupLayoutEntries::sequential(ShaderStages::COMPUTE, entries),
    );
    let descriptor =
        ComputePipelineDescriptor { layout: vec![layout.clone()], shader: shader.clone(), ..default() };
    let id = app.sub_app(RenderApp).world().resource::<PipelineCache>().queue_compute_pipeline(descriptor);
    run(app, 3);
    let answers = on_gpu(app, &Vec::from_iter(points()), |world, buffer, encoder| {
        let (cache, words) = (world.resource::<PipelineCache>(), world.resource::<GroundWords>());
        let entries = BindGroupEntries::sequential((
            world
                .resource::<RenderAssets<GpuShaderBuffer>>()
                .get(&words.buffer)
                .unwrap()
                .buffer
                .as_entire_binding(),
            &world
                .resource::<RenderAssets<GpuImage>>()
                .get(words.texture.as_ref().unwrap())
                .unwrap()
                .texture_view,
            buffer.as_entire_binding(),
        ));
        let group = world.resource::<RenderDevice>().create_bind_group(
            None,
            &cache.get_bind_group_layout(&layout),
            &entries,
        );
        let mut pass = encoder.begin_compute_pass(&default());
        pass.set_pipeline(
            cache
                .get_compute_pipeline(id)
                .unwrap_or_else(|| panic!("{:?}", cache.get_compute_pipeline_state(id))),
        );
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(36, 1, 1);
    });
    assert!(answers.iter().all(|answer| answer.y == 0.0));
    answers.iter().map(|answer| answer.x).collect()
}

#[test]
fn imported_module_sees_the_ground_as_it_changes_and_none_while_it_does_not_fit() {
    let Some((mut app, land)) = rendering(GpuGroundPlugin::default().with_capacity(1 << 18).with_texture())
    else {
        return;
    };
    let check = |app: &mut App| {
        let found = imported_heights(app);
        assert!(found == Vec::from_iter(points().map(|point| height(app, point.x, point.y).unwrap_or(-1.0))));
        assert!(found.contains(&30.25));
    };
    check(&mut app);
    let large = lay(&mut app, Heightfield::new(vec![0.0; 300 * 300], [300, 300]).unwrap());
    assert!(imported_heights(&mut app).iter().all(|&height| height == -1.0));
    app.world_mut().despawn(large);
    transform(&mut app, land).translation.x += 3.0;
    check(&mut app);
}
