//! Moves a resident mesh: refines its cage if it has one, and refits its hierarchy, all on the GPU.

use super::command::{Buffer, Dispatch};
use super::{Gpu, ResidentGround, ResidentPlan};
use crate::base::{Error, Result};
use crate::cpu::{AnyTree, Scene};
use crate::ground::cage::Plan;
use crate::index::FAN;
use crate::kernel::lanes::Isa;

pub(crate) struct Mover {
    plan: Option<ResidentPlan>,
    /// The mesh's vertices. Behind a cage, this is where its refinement leaves them.
    positions: Buffer,
    levels: Vec<Dispatch>,
    ground: ResidentGround,
}

impl Mover {
    pub async fn warm_up(gpu: &Gpu, ground: &ResidentGround, has_cage: bool) -> Result<()> {
        if has_cage {
            ResidentPlan::warm_up(gpu).await?;
        }
        gpu.warm_up(ground.refit()).await
    }

    pub fn new(gpu: &Gpu, ground: &ResidentGround, scene: &Scene, plan: Option<&Plan>) -> Result<Self> {
        let AnyTree::Mesh(tree) = scene.tree(Isa::SCALAR) else {
            return Err(Error::input("a grid cannot be refitted"));
        };
        let bvh = tree.bvh();
        let vertices: Vec<_> =
            bvh.slots().iter().flat_map(|triangle| tree.mesh.triangles()[triangle.index as usize]).collect();
        gpu.check_binding(size_of_val(&vertices[..]) as u64, "the moving mesh's triangles")?;
        let vertices = gpu.filled("vertices", &vertices)?;

        let mut plan = plan.map(|plan| ResidentPlan::new(gpu, plan)).transpose()?;
        let positions = match &mut plan {
            Some(plan) => plan.prepare(gpu, 1, false)?.positions,
            None => {
                let bytes = size_of_val(tree.mesh.vertices()) as u64;
                gpu.check_binding(bytes, "the moving mesh's vertices")
                    .and_then(|()| gpu.output("positions", bytes))?
            }
        };
        let level = |level: usize| {
            let first = level.checked_sub(1).map_or(0, |above| bvh.level_ends[above]);
            let count = (bvh.level_ends[level] - first) * FAN as u32;
            let own = [&gpu.filled("parameters", &[count, first])?, &positions, &vertices].map(Buffer::whole);
            gpu.dispatch(ground.refit(), &[&own, &ground.slices()], count)
        };
        let levels = (0..bvh.level_ends.len()).rev().map(level).collect::<Result<_>>()?;
        Ok(Self { plan, positions, levels, ground: ground.clone() })
    }

    /// Whether it was made for this upload of the ground.
    pub fn serves(&self, ground: &ResidentGround) -> bool {
        self.ground.is(ground)
    }

    /// Starts the work and does not wait for it.
    pub fn submit(&mut self, gpu: &Gpu, positions: &[[f32; 3]]) -> Result<()> {
        if let Some(plan) = &mut self.plan {
            return plan.submit_before(gpu, positions, false, &self.levels).map(drop);
        }
        gpu.run(Some((&self.positions, bytemuck::must_cast_slice(positions))), &self.levels)
    }
}
