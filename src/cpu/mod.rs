//! Runs the kernels: at the widest vectors that the CPU has, on as many threads as pay.

mod aloft;
mod answer;
mod blocks;
mod casts;
mod clamps;
mod collisions;
mod columns;
mod crowd;
mod drops;
mod grid_casts;
mod grid_contacts;
mod grid_particles;
mod grid_sweeps;
mod grid_views;
mod heights;
mod limit;
mod lines;
mod march;
mod mesh_casts;
mod mesh_drops;
mod one_height;
mod owners;
mod pairs;
mod patches;
mod quads;
mod refine;
mod scene;
mod sifting;
mod slices;
mod smooth_drops;
mod splines;
pub(crate) mod tessellate;
mod threads;
mod tiles;
mod travellers;
mod world_casts;
mod world_drops;
mod world_particles;
mod world_scene;

pub(crate) use clamps::Clamps;
pub(crate) use one_height::height;
pub(crate) use refine::Levels;
pub(crate) use scene::{AnyTree, LastPose, MESH_IS_NOT_EDITED, Poses, Scene};
pub(crate) use threads::Split;

use crate::kernel::lanes::Isa;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cpu {
    pub isa: Isa,
    pub threaded: bool,
}

impl Cpu {
    pub fn best() -> Self {
        Self { isa: Isa::widest(), threaded: cfg!(feature = "threads") }
    }

    pub fn single_threaded(self) -> Self {
        Self { threaded: false, ..self }
    }

    pub fn name(self) -> String {
        match self.threads() {
            1 => format!("CPU ({}, 1 thread)", self.isa.name()),
            threads => format!("CPU ({}, {threads} threads)", self.isa.name()),
        }
    }
}
