//! Ground that is ready to be asked.

pub(crate) mod adapters;
pub(crate) mod backend;
mod casts;
mod clamp;
mod collide;
mod crossover;
mod dispatch;
mod drops;
mod edits;
mod frame;
pub mod limit;
mod motion;
#[cfg(any(feature = "wgpu_29", feature = "wgpu_30", feature = "wgpu_31"))]
mod pass;
mod pending;
mod refiner;
mod sphere;
mod submit;
pub(crate) mod verify;
pub mod view;
mod warm_up;
#[cfg(feature = "wgpu_29")]
pub mod wgpu_29;
#[cfg(feature = "wgpu_30")]
pub mod wgpu_30;
#[cfg(feature = "wgpu_31")]
pub mod wgpu_31;
pub mod wgsl;
pub mod world;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

pub use backend::Backend;
use bytemuck::Pod;
use dispatch::Residence;
use frame::Frame;
use motion::Motion;
pub use pending::Pending;
pub use refiner::{Refiner, Surface, Uvs};
pub use sphere::Sphere;

use crate::base::{Count, Error, Result};
use crate::cpu::Scene;
use crate::ground::{Ground, Placed};

/// Ground, together with the [`Backend`] that answers for it. On a GPU the ground is uploaded once.
///
/// | question | in bulk | for one |
/// | --- | --- | --- |
/// | how high is the topmost ground at `[x, z]`? | [`heights`](Self::heights) | [`height`](Self::height) |
/// | on which floor does this point or sphere land? | [`floors`](Self::floors) | [`floor`](Self::floor) |
/// | … and on which triangle, with what normal? | [`contacts`](Self::contacts) | [`contact`](Self::contact) |
/// | put it there | [`clamp`](Self::clamp) | |
/// | what does this segment, ray or sphere hit? | [`cast`](Self::cast) | [`hit`](Self::hit) |
/// | … or does it hit anything? | [`lines_of_sight`](Self::lines_of_sight) | [`is_clear`](Self::is_clear) |
/// | move particles without passing through it | [`collide`](Self::collide) | |
///
/// Coordinates are local: see [`Ground::to_local`] for those of a map. Batches take arrays of `f32` or any plain
/// vector type of that layout, such as glam's; for any other layout, see [`views`](Self::views). A bad query gets its own status and never fails its batch. Single
/// queries give the same bits, but never use the GPU and are never verified.
pub struct Terrain {
    /// Empty from when the ground has moved until the CPU next needs it.
    scene: OnceLock<Scene>,
    /// Its anchor, which is at hand even then.
    placed: Placed,
    motion: Mutex<Motion>,
    backend: Backend,
    /// A choice of [layers](Self::on_layers) shares it.
    residence: Arc<Residence>,
    /// From the first [`begin_frame`](Self::begin_frame) on.
    frame: Option<Box<Frame>>,
    /// Counts the changes to the ground.
    pub(crate) revision: u64,
}

impl Terrain {
    /// Makes a [`Heightfield`](crate::Heightfield), a [`TriMesh`](crate::TriMesh) or a [`World`](world::World) ready for queries.
    ///
    /// # Errors
    /// With [`Backend::gpu`], the ground does not fit on the device or the device fails. [`Backend::auto`] takes the
    /// CPU in those cases.
    pub fn new(ground: impl Into<Ground>, backend: &Backend) -> Result<Self> {
        let ground: Ground = ground.into();
        let (placed, motion, residence) = (ground.placed(), Mutex::default(), Arc::default());
        Self {
            scene: Scene::new(ground, backend.cpu.threaded).into(),
            placed,
            motion,
            backend: Backend::cpu(),
            residence,
            frame: None,
            revision: 0,
        }
        .with_backend(backend)
    }

    /// The same ground on another backend. What the CPU has built for it is kept.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_backend(mut self, backend: &Backend) -> Result<Self> {
        self.leave_for(backend);
        self.frame.iter_mut().for_each(|frame| frame.last.leave_for(backend));
        if let Some(gpu) = backend.gpu.as_deref().filter(|_| !backend.is_auto) {
            self.resident(gpu, |_| false)?;
        }
        Ok(self)
    }

    fn leave_for(&mut self, backend: &Backend) {
        crate::base::exclusive(&mut self.motion).mover = None;
        (self.backend, self.residence) = (backend.clone(), Arc::default());
    }

    /// The very triangles that answer.
    #[inline]
    pub fn ground(&self) -> &Ground {
        &self.scene().ground
    }

    /// The backend that answers.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Printing must not refit a mesh that has moved.
        let ground: &dyn fmt::Debug = match self.scene.get() {
            Some(scene) => &scene.ground,
            None => &format_args!("Mesh(..)"),
        };
        f.debug_struct("Terrain").field("ground", ground).field("backend", &self.backend).finish()
    }
}

fn as_arrays<P: Pod, const N: usize>(vectors: &[P]) -> &[[f32; N]] {
    const { assert!(size_of::<P>() == size_of::<[f32; N]>(), "a vector must be its f32 and no padding") };
    bytemuck::must_cast_slice(vectors)
}

fn check_room(queries: usize, answers: usize, names: [&str; 2]) -> Result<()> {
    if queries == answers {
        return Ok(());
    }
    Err(Error::input(format!(
        "there are {} {}, but room for {} {}",
        Count(queries),
        names[0],
        Count(answers),
        names[1]
    )))
}
