//! Meshes and subdivided cages whose vertices move.

use std::sync::Arc;

use bytemuck::Pod;

use super::Terrain;
use crate::base::{Count, Error, Result, check_values, exclusive, flush, lock};
use crate::cpu::{Levels, Scene};
use crate::gpu::Mover;
use crate::ground::cage::{Cage, Plan};
use crate::ground::{Ground, TriMesh};
use crate::terrain::{Backend, Refiner};

#[derive(Default)]
pub(super) struct Motion {
    cage: Option<Subdivision>,
    /// The latest positions of the mesh or the cage, and room to check the next ones.
    positions: Vec<[f32; 3]>,
    proposed: Vec<[f32; 3]>,
    /// The scene as it was before them. The CPU catches up only when it is asked something.
    stale: Option<Scene>,
    pub mover: Option<Mover>,
}

impl Motion {
    pub fn has_cage(&self) -> bool {
        self.cage.is_some()
    }
}

struct Subdivision {
    plan: Plan,
    levels: Levels,
    elevation: f64,
}

impl Terrain {
    /// The [triangles](Refiner::triangles) of a cage after `levels` steps of Catmull–Clark.
    ///
    /// This first pose is refined on the CPU, which sorts the triangles by it. See
    /// [`set_positions`](Self::set_positions) for later ones. Heights include the cage's [`elevation`](Cage::elevation).
    ///
    /// # Errors
    /// As for [`Refiner::new`] and [`Terrain::new`].
    pub fn subdivided(cage: &Cage, levels: u32, backend: &Backend) -> Result<Self> {
        let (mesh, plan) = refined(cage, levels, &backend.without_gpu())?;
        let mut terrain = Self::new(mesh, backend)?;
        let subdivision = Subdivision { plan, levels: Levels::default(), elevation: cage.elevation() };
        exclusive(&mut terrain.motion).cage = Some(subdivision);
        Ok(terrain)
    }

    /// Moves the vertices of a mesh, or of the cage of [`subdivided`](Self::subdivided) ground.
    ///
    /// On a GPU only these positions are sent. They are refined and the index is refitted there, with no wait and
    /// nothing read back. On the CPU the index is refitted around the vertices that have moved, and built afresh once
    /// neighbours have parted too far. Ground that is on a GPU or [marks frames](Self::begin_frame) keeps its order
    /// instead, so its queries then slow down, though they stay right.
    ///
    /// ```
    /// use trueground::{Backend, Cage, Terrain};
    ///
    /// let square = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    /// let mut terrain = Terrain::subdivided(&Cage::new(square, [[0, 1, 2, 3]])?, 3, &Backend::auto())?;
    /// terrain.set_positions(&square.map(|[x, _, z]| [x, 2.0, z]))?;
    /// assert_eq!(terrain.height([0.3, 0.6]).get(), Ok(2.0));
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The ground is a grid, a world or a limit surface, the count is wrong or a position is out of range; nothing has moved then. Or the GPU
    /// fails.
    pub fn set_positions<P: Pod + Into<[f32; 3]>>(&mut self, positions: &[P]) -> Result<()> {
        self.move_vertices(positions.len(), false, |to| {
            to.iter_mut().zip(positions).for_each(|(to, &from)| *to = from.into())
        })
    }

    /// `fill` writes the positions, whose heights may include a cage's elevation already.
    pub(super) fn move_vertices(
        &mut self,
        given: usize,
        are_raised: bool,
        fill: impl FnOnce(&mut [[f32; 3]]),
    ) -> Result<()> {
        let motion = exclusive(&mut self.motion);
        let scene = self.scene.get().or(motion.stale.as_ref()).expect("a scene is either fresh or stale");
        let (count, elevation) = match (&scene.ground, &motion.cage) {
            (_, Some(cage)) => (cage.plan.inputs, if are_raised { 0.0 } else { cage.elevation }),
            (Ground::Mesh(mesh), None) if mesh.smooth.is_some() => {
                return Err(Error::input(
                    "a limit surface is ground in one pose; set the LimitSurface's positions, and make it again",
                ));
            }
            (Ground::Mesh(mesh), None) => (mesh.vertices().len(), 0.0),
            (Ground::Grid(_), None) => return Err(Error::input("a grid has heights to edit, not positions")),
            (Ground::World(_), None) => return Err(Error::input("a world has parts to move, not positions")),
        };
        if given != count {
            let [given, count] = [given, count].map(Count);
            return Err(Error::input(format!(
                "{given} positions were given, but there are {count} vertices to move"
            )));
        }
        motion.proposed.resize(count, [0.0; 3]);
        fill(&mut motion.proposed);
        match elevation {
            0.0 => motion.proposed.as_flattened_mut().iter_mut().for_each(|value| *value = flush(*value)),
            _ => motion.proposed.iter_mut().for_each(|position| *position = raised(*position, elevation)),
        }
        check_values(motion.proposed.as_flattened(), 3, "position")?;
        std::mem::swap(&mut motion.positions, &mut motion.proposed);
        self.revision += 1;
        let sent = self.follow_positions();
        sent.and(self.note_change(None))
    }

    /// Takes the latest positions of its [twin](Self::twin).
    pub(super) fn take_pose_of(&mut self, twin: &Motion) -> Result<()> {
        exclusive(&mut self.motion).positions.clone_from(&twin.positions);
        self.follow_positions()
    }

    /// A copy that moves as this one does, and has nothing on a GPU yet.
    pub(super) fn twin(&self) -> Self {
        let scene = self.scene().twin().into();
        let cage = lock(&self.motion).cage.as_ref().map(|cage| Subdivision {
            plan: cage.plan.clone(),
            levels: Levels::default(),
            elevation: cage.elevation,
        });
        let (motion, backend) = (Motion { cage, ..Motion::default() }.into(), self.backend.clone());
        Self {
            scene,
            placed: self.placed,
            motion,
            backend,
            residence: Arc::default(),
            frame: None,
            revision: 0,
        }
    }

    fn follow_positions(&mut self) -> Result<()> {
        let motion = exclusive(&mut self.motion);
        let scene = self.scene.get().or(motion.stale.as_ref()).expect("a scene is either fresh or stale");
        // After a failure the GPU's copy is dropped, so it is never left behind the CPU's.
        let (mut resident, mut moved) = (lock(&self.residence.ground), Ok(()));
        if let (Some(gpu), Some(ground)) = (&self.backend.gpu, resident.take()) {
            let plan = motion.cage.as_ref().map(|cage| &cage.plan);
            let mover = motion.mover.take().filter(|mover| mover.serves(&ground));
            moved = mover.map_or_else(|| Mover::new(gpu, &ground, scene, plan), Ok).and_then(|mut mover| {
                mover.submit(gpu, &motion.positions)?;
                (motion.mover, *resident) = (Some(mover), Some(ground));
                Ok(())
            });
        }
        motion.stale = self.scene.take().or(motion.stale.take());
        if self.backend.is_auto { Ok(()) } else { moved }
    }

    #[inline]
    pub(crate) fn scene(&self) -> &Scene {
        self.scene.get_or_init(|| {
            let Motion { cage, positions, stale, .. } = &mut *lock(&self.motion);
            let mut scene = stale.take().expect("a scene is either fresh or stale");
            let positions = cage.as_mut().map_or(&*positions, |Subdivision { plan, levels, .. }| {
                // On rayon's pool this thread could pick up a query that waits for this very scene.
                self.backend.cpu.single_threaded().refine(plan, positions, false, levels);
                &levels.positions
            });
            scene.move_vertices(positions);
            scene
        })
    }
}

/// A cage's triangles, at its elevation.
pub(super) fn refined(cage: &Cage, levels: u32, backend: &Backend) -> Result<(TriMesh, Plan)> {
    let mut refiner = Refiner::new(cage, levels, backend)?;
    let raised: Vec<_> =
        cage.positions().iter().map(|&position| raised(position, cage.elevation())).collect();
    let positions = refiner.refine(&raised)?.positions.to_vec();
    Ok((TriMesh::new(positions, refiner.triangles())?.with_anchor(cage.anchor())?, refiner.plan))
}

pub(super) fn raised([x, y, z]: [f32; 3], elevation: f64) -> [f32; 3] {
    [x, (f64::from(y) + elevation) as f32, z].map(flush)
}
