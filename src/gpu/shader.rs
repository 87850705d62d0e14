//! Joins library and entry point into pipelines, and keeps them.

use super::Gpu;
use super::pages::Paging;
use super::turn::Pipeline;
use crate::base::{Result, lock};
use crate::gpu::shaders::text;
use crate::query::Entry;

/// As in every entry point's `@workgroup_size`.
pub(super) const WORKGROUP: u32 = 128;

/// The part of the shader library that adds and multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arithmetic(pub(super) &'static str);

impl Arithmetic {
    pub const FENCED: Self = Self(text::FENCED);
    pub const SOFT_FLOAT: Self = Self(text::SOFT_FLOAT);
}

/// An entry point and the text that it needs beside the arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Program {
    pub sources: Sources,
    /// Whether the queries lie in the binding of the answers.
    pub is_in_place: bool,
    pub paging: Option<Paging>,
    pub last_paging: Option<Paging>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sources {
    Queries {
        entry: Entry,
        is_mesh: bool,
    },
    Operations,
    /// One of the entry points of `refine.wgsl`.
    Refine(&'static str),
    Refit,
    #[cfg(feature = "wgpu_31")]
    Copy,
}

macro_rules! entry {
    ($file:literal) => {
        include_str!(concat!("../../shaders/entry/", $file, ".wgsl"))
    };
}

impl Program {
    pub const fn plain(sources: Sources) -> Self {
        Self { sources, is_in_place: false, paging: None, last_paging: None }
    }

    pub fn entry_point(self) -> &'static str {
        match self.sources {
            Sources::Queries { entry: Entry::Heights, .. } => "heights",
            Sources::Queries { entry: Entry::Contacts, .. } => "contacts",
            Sources::Queries { entry: Entry::Spheres, .. } => "spheres",
            Sources::Queries { entry: Entry::Rays, .. } => "rays",
            Sources::Queries { entry: Entry::Sweeps, .. } => "sweeps",
            Sources::Queries { entry: Entry::Collide, .. } => "collide",
            Sources::Queries { entry: Entry::Carry, .. } => "carry",
            Sources::Operations => "operations",
            Sources::Refine(entry) => entry,
            Sources::Refit => "refit",
            #[cfg(feature = "wgpu_31")]
            Sources::Copy => "copy",
        }
    }

    pub fn source(self, arithmetic: Arithmetic) -> String {
        let accessors =
            self.paging.map(|paging| paging.accessors(self.sources == Sources::Refit, self.last_paging));
        [arithmetic.0, &self.text(), entry!("zero"), &accessors.unwrap_or_default()].concat()
    }

    fn text(self) -> String {
        match self.sources {
            Sources::Queries { is_mesh, entry } => {
                let queries =
                    if self.is_in_place { entry!("queries_in_place") } else { entry!("queries_apart") };
                let (ground, short_cuts) = if is_mesh {
                    (text::MESH, text::MESH_PARTICLES)
                } else {
                    (text::GRID, text::GRID_PARTICLES)
                };
                let particles = [text::PARTICLES, short_cuts, entry!("particles")];
                let particles =
                    if matches!(entry, Entry::Collide | Entry::Carry) { &particles[..] } else { &[] };
                [&[ground, text::QUERIES, entry!("queries"), queries], particles].concat().concat()
            }
            Sources::Operations => entry!("operations").into(),
            Sources::Refine(_) => [text::SUBDIVISION, entry!("refine")].concat(),
            Sources::Refit => [text::MESH, text::QUERIES, entry!("refit")].concat(),
            #[cfg(feature = "wgpu_31")]
            Sources::Copy => entry!("copy").into(),
        }
    }
}

impl Gpu {
    pub(super) fn pipeline(&self, program: Program) -> Result<Pipeline> {
        // The arithmetic is part of the key, since it changes if a self-test fails.
        let key = (program, self.fallback().is_some());
        if let Some(pipeline) = lock(&self.pipelines).get(&key) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.compile(program.entry_point(), &program.source(self.arithmetic()))?;
        Ok(lock(&self.pipelines).entry(key).or_insert(pipeline).clone())
    }

    pub(super) fn compile(&self, entry: &str, source: &str) -> Result<Pipeline> {
        self.guarded(|| {
            let (label, source) = (Some(entry), wgpu::ShaderSource::Wgsl(source.into()));
            let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            Ok(self.in_turn(self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })))
        })
    }
}
