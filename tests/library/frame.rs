//! Passes on a device and buffers that the caller has made.

use std::sync::LazyLock;

use bytemuck::Pod;
use trueground::wgpu_31::wgpu::util::DeviceExt;
use trueground::wgpu_31::wgpu::{self, BufferUsages as Usage};
use trueground::wgpu_31::{self, Count, Items, Particles, Pass, RefinePass};
use trueground::{
    Backend, Cage, Clamp, Collision, Edit, ErrorKind, Height, Heightfield, Particle, Probe, Refiner, Segment,
    Terrain, Touch, Verify,
};

use crate::common::{self, Random};
use crate::rough_field;

pub struct Own {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub backend: Backend,
}

/// With wgpu's default limits.
pub static OWN: LazyLock<Option<Own>> = LazyLock::new(|| Own::open(wgpu::Limits::default()));

impl Own {
    pub fn open(required_limits: wgpu::Limits) -> Option<Self> {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let adapter =
            pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()));
        let adapter = adapter.inspect_err(|_| common::skip("a GPU adapter")).ok()?;
        let (device, queue) = pollster::block_on(
            adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
        )
        .unwrap();
        let backend = pollster::block_on(wgpu_31::adopt_async(&device, &queue)).unwrap();
        Some(Self { device, queue, backend })
    }

    pub fn buffer<T: Pod>(&self, items: &[T]) -> wgpu::Buffer {
        self.buffer_for(Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST, items)
    }

    fn buffer_for<T: Pod>(&self, usage: Usage, items: &[T]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    pub fn read<T: Pod + Send + Sync>(&self, items: Items) -> Vec<T> {
        self.submit(|encoder| wgpu_31::read_back(&self.backend, encoder, items)).unwrap().wait().unwrap()
    }

    fn cell(&self) -> Terrain {
        Terrain::new(Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap(), &self.backend).unwrap()
    }

    pub fn checked(&self, terrain: &Terrain, mut pass: Pass, count: Count) -> u64 {
        let snapshot = self.submit(|encoder| pass.record_checked(terrain, encoder, count)).unwrap();
        pass.check(terrain, snapshot).unwrap_or_else(|error| panic!("{pass:?}: {error}")).checked
    }
}

/// Twelve words each: noise, with a position near the ground of `rough_field` at word 4, and another at word 0.
fn particles(count: usize) -> Vec<[u32; 12]> {
    let mut random = Random(1);
    let mut word = |k: usize| match k {
        0 | 4 => (12.0 * random.unit() - 4.0).to_bits(),
        1 | 5 => random.pick(&[9.0, 11.5, 11.6, 14.0, 14.1, f32::NAN, -0.0]).to_bits(),
        2 | 6 => (20.0 * random.unit() - 5.0).to_bits(),
        8..11 => random.unit().to_bits(),
        _ => random.below(u32::MAX),
    };
    (0..count).map(|_| std::array::from_fn(&mut word)).collect()
}

fn field_at(buffer: &wgpu::Buffer, offset: u64) -> Items<'_> {
    Items::new(buffer).with_offset(offset).with_stride(48)
}

fn clamped_on_the_cpu(
    terrain: &Terrain,
    mut particles: Vec<[u32; 12]>,
    count: usize,
    rule: Clamp,
) -> Vec<[u32; 12]> {
    let terrain = Terrain::new(terrain.ground().clone(), &Backend::cpu()).unwrap();
    let items = &mut particles[..count];
    terrain
        .clamp_field(
            items,
            rule,
            |words| &mut bytemuck::cast_slice_mut::<_, [f32; 3]>(&mut words[4..7])[0],
            |_, _| (),
        )
        .unwrap();
    particles
}

#[test]
fn position_at_offset_16_of_48_is_clamped_and_every_other_byte_stays() {
    let Some(own) = &*OWN else { return };
    let terrain = Terrain::new(rough_field(33, &mut Random(2)), &own.backend).unwrap();
    let in_a_buffer = own.buffer(&[7u32, 66_000, u32::MAX]);
    let counts = [(Count::All, 70_000), (Count::First(65_537), 65_537), (Count::First(0), 0)];
    let counts = counts
        .into_iter()
        .chain([(Count::InBuffer(&in_a_buffer, 4), 66_000), (Count::InBuffer(&in_a_buffer, 8), 70_000)]);
    for ((count, taken), rule) in counts.zip([Clamp::snap(0.1), Clamp::above(-0.2)].into_iter().cycle()) {
        let (before, buffer) = (particles(70_000), own.buffer(&particles(70_000)));
        let mut pass = Pass::clamp(&terrain, field_at(&buffer, 16), rule).unwrap();
        own.submit(|encoder| pass.record(&terrain, encoder, count)).unwrap();
        assert!(
            own.read::<[u32; 12]>(Items::new(&buffer)) == clamped_on_the_cpu(&terrain, before, taken, rule),
            "{count:?}"
        );
    }
}

#[test]
fn every_pass_gives_the_cpus_bits_under_small_limits_too() {
    let small = wgpu::Limits {
        max_storage_buffer_binding_size: 20_000,
        max_compute_workgroups_per_dimension: 3,
        ..Default::default()
    };
    let Some(own) = Own::open(small) else { return };
    let terrain = Terrain::new(rough_field(65, &mut Random(2)), &own.backend).unwrap();
    let (buffer, apart, count) =
        (own.buffer(&particles(1000)), own.buffer(&[0u32; 12_000]), own.buffer(&[700u32]));
    let ends =
        |words: &[u32; 12]| [0, 4].map(|at| bytemuck::cast_slice::<_, [f32; 3]>(&words[at..at + 3])[0]);
    let segments = own.buffer(
        &particles(1000)
            .iter()
            .map(ends)
            .map(|[a, b]| Segment::new(a, b).with_radius(a[0].max(0.0) / 50.0))
            .collect::<Vec<_>>(),
    );
    let moving = Particles::new(field_at(&buffer, 0), field_at(&buffer, 16));
    let halves = [0, 24_000].map(|offset| Items::new(&apart).with_offset(offset).with_len(1000));
    let passes = [
        Pass::floors(&terrain, field_at(&buffer, 16), Probe::step(0.5), field_at(&buffer, 28)),
        Pass::contacts(&terrain, field_at(&buffer, 16), Probe::topmost(), field_at(&apart, 4)),
        Pass::heights(&terrain, halves[0], halves[1]),
        Pass::cast(&terrain, Items::new(&segments), Items::new(&apart)),
        Pass::lines_of_sight(&terrain, Items::new(&segments), Items::new(&apart)),
        Pass::collide(
            &terrain,
            moving.with_velocities(field_at(&buffer, 32)).with_impacts(field_at(&buffer, 44)),
            Collision::bounce(0.5),
        ),
        Pass::collide(&terrain, moving, Collision::stick().with_radius(0.1)),
        Pass::clamp(&terrain, field_at(&buffer, 16), Clamp::above(0.0)),
    ];
    for (pass, count) in passes
        .into_iter()
        .zip([Count::All, Count::InBuffer(&count, 0), Count::First(129)].into_iter().cycle())
    {
        assert!(own.checked(&terrain, pass.unwrap(), count) > 900);
    }
}

#[test]
fn collision_pass_takes_radii_gives_touches_and_sees_the_frame_in_which_it_is_submitted() {
    #[derive(Clone, Copy, Default, Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Spark(f32, Particle, u32, Touch);

    // The ground and its last pose take two buffers each.
    let small = wgpu::Limits { max_storage_buffer_binding_size: 20_000, ..Default::default() };
    let Some(own) = Own::open(small) else { return };
    let mut terrain =
        Terrain::new(Heightfield::new(vec![0.0; 65 * 65], [65; 2]).unwrap(), &own.backend).unwrap();
    let spark = |k: u32| {
        let (at, radius) = ([3.3, 0.5, 0.3 * k as f32], [0.0, 0.2, f32::NAN][k as usize % 3]);
        Spark(radius, Particle { previous: at, position: at, ..Default::default() }, k, Touch::default())
    };
    let buffer = own.buffer(&(0..200).map(spark).collect::<Vec<_>>());
    let field = |offset| Items::new(&buffer).with_offset(offset).with_stride(size_of::<Spark>() as u64);
    let fields = Particles::new(field(4), field(16)).with_velocities(field(28)).with_impacts(field(40));
    let mut pass =
        Pass::collide(&terrain, fields.with_radii(field(0)).with_touches(field(48)), Collision::slide())
            .unwrap();

    terrain.begin_frame(0.5).unwrap();
    own.submit(|encoder| {
        pass.record(&terrain, encoder, Count::First(100)).unwrap();
        terrain.edit(Edit::heights([2, 0], [4, 65], &[1.0; 4 * 65])).unwrap();
    });
    let sparks = own.read::<Spark>(Items::new(&buffer));
    for &Spark(radius, particle, _, touch) in sparks[..100].iter().filter(|spark| !spark.0.is_nan()) {
        assert!((particle.position[1] - 1.0 - radius).abs() < 1e-4, "{particle:?}");
        // A sphere over an edge gets its normal from rounded coordinates.
        assert!(glam::Vec3::from(particle.velocity).abs_diff_eq(2.0 * glam::Vec3::Y, 1e-4), "{particle:?}");
        assert_eq!(touch.normal().unwrap()[1], 1.0);
    }
    assert_eq!(own.checked(&terrain, pass, Count::All), 200);
}

#[test]
fn check_notices_a_wrong_answer_and_ground_that_has_changed() {
    let Some(own) = &*OWN else { return };
    let (mut terrain, buffer) = (own.cell(), own.buffer(&[[0.5f32, 9.0, 0.5]; 3]));
    let mut pass = Pass::clamp(&terrain, Items::new(&buffer), Clamp::snap(0.0)).unwrap();
    let snapshot = own.submit(|encoder| pass.record_checked(&terrain, encoder, Count::All)).unwrap();
    let other = Terrain::new(Heightfield::new([1.0; 4], [2, 2]).unwrap(), &own.backend).unwrap();
    assert_eq!(pass.check(&other, snapshot).unwrap_err().report().unwrap().mismatches, 3);

    let snapshot = own.submit(|encoder| pass.record_checked(&terrain, encoder, Count::All)).unwrap();
    terrain.edit(Edit::heights([0, 0], [1, 1], &[1.0])).unwrap();
    assert!(pass.check(&terrain, snapshot).unwrap_err().to_string().contains("has changed"));
}

#[test]
fn recordings_in_one_submit_do_not_disturb_each_other() {
    let Some(own) = &*OWN else { return };
    let (terrain, buffer, lowered) =
        (own.cell(), own.buffer(&[[0.5f32, 9.0, 0.5]; 4]), own.buffer(&[0.0f32]));
    let [mut one, mut other] =
        [1.0, 5.0].map(|offset| Pass::clamp(&terrain, Items::new(&buffer), Clamp::snap(offset)).unwrap());
    own.submit(|encoder| {
        one.record(&terrain, encoder, Count::First(3)).unwrap();
        other.record(&terrain, encoder, Count::First(2)).unwrap();
        encoder.copy_buffer_to_buffer(&lowered, 0, &buffer, 4, 4);
        one.record(&terrain, encoder, Count::First(1)).unwrap();
    });
    assert_eq!(own.read::<f32>(Items::new(&buffer).with_offset(4).with_stride(12)), [3.0, 7.0, 3.0, 9.0]);
}

#[test]
fn edit_between_two_submits_shows_in_the_second() {
    let Some(own) = &*OWN else { return };
    let (mut terrain, points, heights) = (own.cell(), own.buffer(&[0.5f32; 2]), own.buffer(&[0u32]));
    let mut pass = Pass::heights(&terrain, Items::new(&points), Items::new(&heights)).unwrap();
    let mut frame = |terrain: &Terrain| {
        let recorded = |encoder: &mut _| {
            pass.record(terrain, encoder, Count::All)
                .and_then(|()| wgpu_31::read_back::<Height>(&own.backend, encoder, Items::new(&heights)))
        };
        own.submit(recorded).unwrap()
    };
    let first = frame(&terrain);
    terrain.edit(Edit::heights([1, 1], [1, 1], &[8.0])).unwrap();
    let second = frame(&terrain);
    terrain.edit(Edit::holes([0, 0], [1, 1], &[[true; 2]])).unwrap();
    let found = [first, second, frame(&terrain)].map(|pending| pollster::block_on(pending).unwrap()[0].get());
    assert_eq!(found, [Ok(2.0), Ok(4.0), Err(trueground::Miss::Hole)]);
}

#[test]
fn submitted_batches_are_polled_or_awaited_and_verified() {
    let Some(own) = &*OWN else { return };
    for backend in [own.backend.clone(), Backend::cpu()] {
        let terrain = own.cell().with_backend(&backend.with_verify(Verify::Sample)).unwrap();
        let mut heights = terrain.submit_heights(&vec![[0.5f32, 0.5]; 600_000]).unwrap();
        let contacts = terrain.submit_contacts(&[[0.75f32, 0.0, 0.25]], Probe::topmost()).unwrap();
        let hits = terrain.submit_cast(&[Segment::new([0.5, 4.0, 0.5], [0.5, 0.0, 0.5])]).unwrap();
        assert!(terrain.submit_cast(&[]).unwrap().wait().unwrap().is_empty());
        drop(terrain);
        assert_eq!(pollster::block_on(hits).unwrap()[0].get().unwrap().t, 0.5);
        assert_eq!(contacts.wait().unwrap()[0].weights(), [0.25, 0.25, 0.5]);
        while !heights.is_ready() {
            std::thread::yield_now();
        }
        assert_eq!(heights.wait().unwrap(), vec![Height::from_bits(2f32.to_bits()); 600_000]);
    }
}

#[test]
fn cage_in_the_callers_buffer_is_refined_into_another() {
    let Some(own) = &*OWN else { return };
    let poses: Vec<_> = (0..8).map(|k| [k % 3, k * k % 7, k % 4, 0].map(|at| at as f32)).collect();
    let cage = Cage::new([[0.0; 3]; 4], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]).unwrap();
    let mut refiner = Refiner::new(&cage, 3, &own.backend).unwrap();
    let (cages, vertices) = (own.buffer(&poses), own.buffer(&vec![[7.0f32; 8]; 2 * refiner.vertex_count()]));
    let (cages, part) = (Items::new(&cages).with_stride(16), |offset| {
        Items::new(&vertices).with_offset(offset).with_stride(32)
    });
    for pass in
        [RefinePass::refine(&refiner, cages, part(0)), RefinePass::limit(&refiner, cages, part(0), part(16))]
    {
        let pass = pass.unwrap();
        let snapshot = own.submit(|encoder| pass.record_checked(encoder)).unwrap();
        assert_eq!(pass.check(&mut refiner, snapshot).unwrap().checked, 2 * refiner.vertex_count() as u64);
    }
    assert!(
        own.read::<[f32; 8]>(Items::new(&vertices)).iter().all(|vertex| [vertex[3], vertex[7]] == [7.0; 2])
    );
    assert!(
        RefinePass::refine(&refiner, cages.with_len(7), part(0))
            .unwrap_err()
            .to_string()
            .contains("a pose of this cage has 4")
    );
}

#[test]
fn wrong_usage_alignment_or_range_is_named() {
    let Some(own) = &*OWN else { return };
    let (terrain, buffer) = (own.cell(), own.buffer(&particles(10)));
    let (vertices, hidden) =
        (own.buffer_for(Usage::VERTEX, &[0u32; 3]), own.buffer_for(Usage::STORAGE, &[0u32; 3]));
    let clamp = |items| Pass::clamp(&terrain, items, Clamp::snap(0.0));
    let recorded = |items, count| {
        own.submit(|encoder| clamp(items).unwrap().record_checked(&terrain, encoder, count).map(drop))
    };
    let moving = Particles::new(field_at(&buffer, 0), field_at(&buffer, 16));
    for (result, message) in [
        (clamp(Items::new(&vertices)).map(drop), "positions: the buffer needs BufferUsages::STORAGE"),
        (
            clamp(field_at(&buffer, 2)).map(drop),
            "the offset is 2 and the stride 48; both must be multiples of 4",
        ),
        (
            clamp(Items::new(&buffer).with_stride(8)).map(drop),
            "the stride is 8 bytes; it must be at least the 12",
        ),
        (clamp(field_at(&buffer, 472)).map(drop), "a buffer of 480 bytes holds 0 from offset 472"),
        (clamp(field_at(&buffer, u64::MAX - 3)).map(drop), "holds 0 from offset"),
        (clamp(field_at(&buffer, 16).with_len(11)).map(drop), "holds 10 from offset 16 at stride 48, not 11"),
        (
            Pass::heights(&terrain, field_at(&buffer, 0), Items::new(&buffer)).map(drop),
            "their ranges overlap",
        ),
        (
            Pass::heights(&terrain, field_at(&buffer, 0), Items::new(&hidden)).map(drop),
            "there are 10 queries, but room for 3 answers",
        ),
        (
            Pass::collide(&terrain, moving.with_velocities(field_at(&buffer, 20)), Collision::slide())
                .map(drop),
            "velocities: they share bytes",
        ),
        (
            Pass::collide(&terrain, moving.with_impacts(Items::new(&hidden)), Collision::slide()).map(drop),
            "impacts: there are 10 queries, but room for 3 answers",
        ),
        (
            Pass::collide(&terrain, moving.with_impacts(Items::new(&buffer)), Collision::slide()).map(drop),
            "must be fields of the same items",
        ),
        (
            clamp(Items::apart([Items::new(&hidden); 2])).map(drop),
            "positions: each is 3 words, but 2 lie apart",
        ),
        (
            recorded(field_at(&buffer, 16), Count::First(11)),
            "the count is 11, but the buffers have room for 10",
        ),
        (
            recorded(field_at(&buffer, 16), Count::InBuffer(&hidden, 0)),
            "count: the buffer needs BufferUsages::COPY_SRC",
        ),
        (
            recorded(field_at(&buffer, 16), Count::InBuffer(&buffer, 480)),
            "count: a buffer of 480 bytes holds 0",
        ),
        (recorded(Items::new(&hidden), Count::All), "positions: the buffer needs BufferUsages::COPY_SRC"),
    ] {
        let error = result.unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.to_string().contains(message), "{error}");
    }
}

#[test]
fn warm_frame_allocates_no_gpu_memory_and_a_destroyed_device_is_an_error() {
    let Some(own) = Own::open(wgpu::Limits::default()) else { return };
    let (sender, told) = std::sync::mpsc::channel();
    own.device.set_device_lost_callback(move |reason, _| sender.send(reason).unwrap());
    let mut terrain = own.cell().with_backend(&wgpu_31::adopt(&own.device, &own.queue).unwrap()).unwrap();
    let buffer = own.buffer(&particles(100));
    let mut pass = Pass::clamp(&terrain, field_at(&buffer, 16), Clamp::snap(0.0)).unwrap();
    let mut encoder = own.device.create_command_encoder(&Default::default());
    let allocations = || own.device.generate_allocator_report().map(|report| report.allocations.len());
    let before = allocations();
    (0..100).for_each(|count| pass.record(&terrain, &mut encoder, Count::First(count)).unwrap());
    assert!(
        allocations() == before
            && (before.is_some() || own.device.adapter_info().backend != wgpu::Backend::Vulkan)
    );
    let never_submitted =
        wgpu_31::read_back::<u32>(terrain.backend(), &mut encoder, Items::new(&buffer)).unwrap();

    own.device.destroy();
    let errors = [
        pass.record(&terrain, &mut encoder, Count::All).unwrap_err(),
        terrain.heights(&[[0.5f32; 2]], &mut [Height::default()]).unwrap_err(),
        pollster::block_on(never_submitted).unwrap_err(),
        terrain.edit(Edit::heights([0, 0], [1, 1], &[1.0])).unwrap_err(),
        wgpu_31::adopt(&own.device, &own.queue).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::DeviceLost; 5]);
    own.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert_eq!(
        told.try_recv(),
        Ok(wgpu::DeviceLostReason::Destroyed),
        "the caller's own callback is still there"
    );
}

/// Drops and casts at the far corner, which lies in the last of several bindings, before and after an edit there.
fn ask_far_corner(field: Heightfield, backend: &Backend) {
    let last = field.size()[0] - 1;
    let (mut terrain, end) = (Terrain::new(field, backend).unwrap(), last as f32);
    let (points, ray) =
        ([[0.0, 0.0], [end, end]], [Segment::new([end - 9.0, 12.0, end], [end + 9.0, 2.0, end])]);
    for height in [1.0, 7.0] {
        let (mut heights, mut hits) = ([Height::default(); 2], [Default::default()]);
        terrain.heights(&points, &mut heights).and_then(|_| terrain.cast(&ray, &mut hits)).unwrap();
        assert_eq!(
            (heights.map(Height::get), hits[0].get().ok().map(|hit| hit.t)),
            ([Ok(1.0), Ok(height)], (height > 1.0).then_some(0.5))
        );
        terrain.edit(Edit::heights([last, last], [1, 1], &[7.0])).unwrap();
    }
}

#[test]
fn landscape_of_8129_a_side_works_under_the_default_limits() {
    let Some(own) = &*OWN else { return };
    ask_far_corner(Heightfield::new(vec![1.0; 8129 * 8129], [8129; 2]).unwrap(), &own.backend);
}

#[test]
#[ignore = "needs 4 GB of memory"]
fn landscape_of_16385_a_side_works_within_the_adapters_limits() {
    ask_far_corner(Heightfield::new(vec![1.0; 16385 * 16385], [16385; 2]).unwrap(), &Backend::gpu().unwrap());
}
