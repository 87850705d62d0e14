//! What users cannot arrange from outside: altered shaders, tiny limits and failing devices.

mod spied;

use super::command::Usage;
use super::driver::v31::Wgpu;
use super::program::{Program, Sources};
use super::{Adapter, Arithmetic, Gpu, Opening, ResidentGround};
use crate::base::{finish, lock};
use crate::cpu::Scene;
use crate::gpu::shaders::{Kind, Traits, awkward, text};
use crate::query::Search;
use crate::{Backend, Clamp, ErrorKind, Height, Heightfield, Normals, Terrain, Verify};

fn awkward_case() -> (Heightfield, Vec<[f32; 2]>) {
    let field = awkward::field(Traits::UNKNOWN, false);
    let points = awkward::points(&field, 2048);
    (field, points)
}

fn tested(gpu: Gpu) -> Gpu {
    finish(gpu.tested(Opening::Warm)).unwrap()
}

pub fn adapters() -> Vec<Adapter> {
    let adapters = Adapter::all();
    if adapters.is_empty() {
        assert!(std::env::var_os("TRUEGROUND_REQUIRE_ALL").is_none(), "no GPU adapter");
        eprintln!("skipped: no GPU adapter");
    }
    adapters
}

pub fn open(adapter: &Adapter, arithmetic: Arithmetic) -> Gpu {
    Gpu::untested(finish(adapter.open()).unwrap(), arithmetic)
}

fn open_within(adapter: &Adapter, limits: wgpu::Limits) -> Gpu {
    Gpu::untested(finish(adapter.open_within(limits)).unwrap(), Arithmetic::FENCED)
}

fn difference_in_operations(gpu: &Gpu, cases: usize) -> crate::Result<Option<String>> {
    finish(super::self_test::difference_in_operations(gpu, cases))
}

pub fn altered(source: &str, from: &str, to: &str) -> &'static str {
    assert!(source.contains(from), "{from:?} is not in the shader");
    source.replace(from, to).leak()
}

/// Rounds every product's last bit away.
pub fn sloppy() -> Arithmetic {
    let scalar = altered(text::FENCED, "(a * b) | tg_zero", "(a * b) & ~1u");
    Arithmetic(altered(scalar, "(a * b) | vec3(tg_zero)", "(a * b) & vec3(~1u)"))
}

pub fn unfenced() -> Arithmetic {
    Arithmetic(altered(altered(text::FENCED, " | tg_zero", ""), " | vec3(tg_zero)", ""))
}

#[test]
fn both_arithmetics_round_as_rust_does() {
    for adapter in adapters() {
        for arithmetic in [Arithmetic::FENCED, Arithmetic::SOFT_FLOAT] {
            let gpu = open(&adapter, arithmetic);
            assert_eq!(difference_in_operations(&gpu, 2_000_000).unwrap(), None, "{}", gpu.name());
            assert_eq!(tested(gpu).notice(), None);
        }
    }
}

#[test]
fn rays_have_the_cpus_bits_in_integer_arithmetic() {
    for adapter in adapters().iter().take(1) {
        let gpu = tested(open(adapter, Arithmetic::SOFT_FLOAT));
        finish(gpu.prove(Program::plain(Sources::Queries {
            search: Search::Rays,
            kind: Kind::Mesh,
            is_moving: false,
        })))
        .unwrap();
    }
}

#[test]
fn division_and_square_root_survive_poor_hardware_estimates() {
    for (adapter, error) in adapters().iter().zip(["1.000002", "0.999998"].iter().cycle()) {
        let source = altered(text::FENCED, "* 8388608.0", &format!("* (8388608.0 * {error})"));
        let source = altered(source, "1.0 / f32(divisor)", &format!("{error} / f32(divisor)"));
        assert_eq!(difference_in_operations(&open(adapter, Arithmetic(source)), 200_000).unwrap(), None);
    }
}

#[test]
fn unfenced_shader_fails_verification() {
    // What another compiler makes of it is its own affair; Mesa's is known to reassociate.
    for adapter in adapters().iter().filter(|adapter| adapter.about().name.contains("llvmpipe")) {
        let (field, points) = awkward_case();
        let backend = Backend::with_device(open(adapter, unfenced())).with_verify(Verify::Full);
        let result = Terrain::new(field, &backend)
            .unwrap()
            .heights(&points, &mut vec![Height::default(); points.len()]);
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Verification, "{backend}");
    }
}

#[test]
fn adapter_that_fails_the_self_test_gets_soft_float_and_says_so() {
    for adapter in adapters() {
        let backend = Backend::with_device(tested(open(&adapter, sloppy()))).with_verify(Verify::Full);
        assert!(backend.to_string().ends_with("soft-float"));
        assert!(backend.notice().unwrap().contains("self-test"));
        let (field, points) = awkward_case();
        Terrain::new(field, &backend)
            .unwrap()
            .heights(&points, &mut vec![Height::default(); points.len()])
            .unwrap();
    }
}

#[test]
fn report_names_the_first_query_that_differs_with_both_values() {
    for adapter in adapters() {
        let gpu = open(&adapter, Arithmetic::FENCED);
        let field = Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2]).unwrap();
        let program = ResidentGround::new(&gpu, &Scene::new(field.clone().into(), false), false)
            .unwrap()
            .program(Search::Heights);
        let source = altered(
            &program.source(Arithmetic::FENCED),
            "tg_no_contact(tg_drop(",
            "tg_no_contact(u32(index >= 700u) + tg_drop(",
        );
        lock(&gpu.pipelines.ready)
            .insert(program, gpu.guarded(|| Ok(gpu.device.compile(program.entry_point(), source))).unwrap());
        let backend = Backend::with_device(gpu);

        let terrain = Terrain::new(field.clone(), &backend.clone().with_verify(Verify::Full)).unwrap();
        let mut positions = vec![[0.5f32, -1.0, 0.5]; 100_000];
        let error = terrain.clamp(&mut positions, Clamp::snap(0.0)).unwrap_err();
        assert_eq!(error.report().unwrap().mismatches, 99_300);
        let expected = "index 700, the ground at [0.5, 0.5]: got 2.0000002 (0x40000001), but the CPU has 2.0 (0x40000000)";
        assert!(error.to_string().ends_with(expected), "{error}");
        assert!(positions.iter().all(|position| position[1] == -1.0), "a failed clamp moves nothing");

        for (verify, notices) in [(Verify::Sample, true), (Verify::Off, false)] {
            let terrain = Terrain::new(field.clone(), &backend.clone().with_verify(verify)).unwrap();
            assert_eq!(terrain.clamp(&mut positions, Clamp::snap(0.0)).is_err(), notices);
        }
    }
}

#[test]
fn ground_and_batches_are_split_under_small_limits() {
    for adapter in adapters() {
        let limits = wgpu::Limits {
            max_storage_buffer_binding_size: 400,
            max_compute_workgroups_per_dimension: 1,
            max_storage_buffers_per_shader_stage: 8,
            max_storage_buffers_in_vertex_stage: 0,
            max_storage_buffers_in_fragment_stage: 0,
            ..adapter.inner.limits()
        };
        let gpu = open_within(&adapter, limits);
        let backend = Backend::with_device(gpu).with_verify(Verify::Full);
        let (field, points) = awkward_case();
        let (mut heights, mut normals) =
            (vec![Height::default(); points.len()], vec![[0.0f32; 3]; points.len()]);
        let terrain = Terrain::new(field, &backend).unwrap();
        let report = terrain.heights_and_normals(&points, Normals::Face, &mut heights, &mut normals).unwrap();
        assert_eq!(report.checked, points.len() as u64);

        let error = Terrain::new(Heightfield::new([0.0; 900], [30, 30]).unwrap(), &backend).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge);
        assert!(error.to_string().contains("3,728 bytes, but this GPU can bind 2,000"), "{error}");
    }
}

#[test]
fn submitted_batches_use_the_same_buffers_frame_after_frame() {
    for adapter in adapters() {
        let backend = Backend::with_device(open(&adapter, Arithmetic::FENCED)).with_verify(Verify::Full);
        let (field, points) = awkward_case();
        let (terrain, pool) = (Terrain::new(field, &backend).unwrap(), &backend.gpu.as_ref().unwrap().pool.0);
        for frame in points.chunks(512) {
            let pending = terrain.submit_heights(frame).unwrap();
            assert_eq!(lock(pool).len(), 0);
            assert_eq!(pending.wait().unwrap().len(), frame.len());
            assert_eq!(lock(pool).len(), 1);
        }
    }
}

#[test]
fn lost_device_is_an_error() {
    for adapter in adapters() {
        let backend = Backend::with_device(open(&adapter, Arithmetic::FENCED));
        let (field, points) = awkward_case();
        let (terrain, mut heights) =
            (Terrain::new(field.clone(), &backend).unwrap(), vec![Height::default(); points.len()]);
        terrain.heights(&points, &mut heights).unwrap();
        Wgpu::of(&*backend.gpu.as_ref().unwrap().device).unwrap().device.destroy();
        for _ in 0..2 {
            assert_eq!(terrain.heights(&points, &mut heights).unwrap_err().kind(), ErrorKind::DeviceLost);
        }
        assert_eq!(Terrain::new(field, &backend).unwrap_err().kind(), ErrorKind::DeviceLost);
    }
}

#[test]
fn refused_allocation_is_an_error_and_leaves_the_device_usable() {
    for adapter in adapters() {
        let gpu = open(&adapter, Arithmetic::FENCED);
        let size = adapter.inner.limits().max_buffer_size.saturating_add(4);
        let error = gpu.buffer("too large", size, Usage::STORAGE).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Gpu);
        assert_eq!(difference_in_operations(&gpu, 100).unwrap(), None);
    }
}

#[test]
fn auto_keeps_small_batches_on_the_cpu_and_gives_the_same_bits() {
    for adapter in adapters().iter().take(1) {
        let mut backend = Backend::with_device(open(adapter, Arithmetic::FENCED)).with_verify(Verify::Full);
        backend.is_auto = true;
        let (field, points) = awkward_case();
        let report = Terrain::new(field, &backend)
            .unwrap()
            .heights(&points, &mut vec![Height::default(); points.len()]);
        assert_eq!(report.unwrap().processor, crate::Processor::Cpu);
    }
}

#[test]
fn altered_shader_fails_the_verification_of_a_refinement() {
    for adapter in adapters() {
        let backend = Backend::with_device(open(&adapter, sloppy())).with_verify(Verify::Full);
        let error = crate::Sphere::new(3, 1.0, &backend).unwrap_err();
        assert!(
            error.report().unwrap().first_mismatch.as_ref().unwrap().expected.starts_with("the CPU has ["),
            "{error}"
        );
    }
}

#[test]
fn poses_and_dispatches_are_split_under_small_limits() {
    for adapter in adapters() {
        let limits = wgpu::Limits {
            max_storage_buffer_binding_size: 12_000,
            max_compute_workgroups_per_dimension: 3,
            ..adapter.inner.limits()
        };
        let backend = Backend::with_device(open_within(&adapter, limits)).with_verify(Verify::Full);
        let poses: Vec<_> = (0..20).map(|k| [k, k * k % 7, k % 3].map(|t| t as f32)).collect();
        let cage = crate::Cage::new(poses[..4].to_vec(), [[0, 1, 2, 3]]).unwrap();
        let checked = crate::Refiner::new(&cage, 4, &backend).unwrap().limit(&poses).unwrap().report.checked;
        assert_eq!(checked, 5 * 17 * 17);
        assert_eq!(crate::Refiner::new(&cage, 5, &backend).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn every_form_of_the_small_programs_passes_its_self_test() {
    for adapter in adapters() {
        let gpu = tested(open(&adapter, Arithmetic::FENCED));
        for program in Program::all_general().filter(|program| !program.sources.walks()) {
            let has_ground = matches!(program.sources, Sources::Queries { .. } | Sources::Refit);
            for pages in if has_ground { &[1, 3][..] } else { &[1] } {
                finish(gpu.prove(Program { pages: *pages, ..program })).unwrap();
            }
        }
        assert_eq!(gpu.notice(), None);
    }
}
