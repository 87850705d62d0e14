//! Streamed tiles, placed meshes and moving platforms, asked as one ground.
//!
//! A [`Terrain`] of a [`World`] answers every query, on every backend. Each of its parts places a [`Shape`], which any
//! number of them may share.
//!
//! ```
//! use trueground::world::{Part, Shape, Transform, World};
//! use trueground::{Anchor, Backend, Heightfield, Probe, Terrain, TriMesh};
//!
//! let mut terrain = Terrain::new(World::new(Anchor::default())?, &Backend::auto())?;
//! let meadow = Shape::new(Heightfield::new([0.0; 121], [11, 11])?)?;
//! terrain.add_part(Part::new(&meadow))?;
//! terrain.add_part(Part::new(&meadow).with_transform(Transform::at([10.0, 0.0, 0.0])))?;
//!
//! let deck = Shape::new(TriMesh::new([[0.0, 0.0, 0.0], [0.0, 0.0, 4.0], [4.0, 0.0, 0.0]], [[0, 1, 2]])?)?;
//! let lift = terrain.add_part(Part::new(&deck).with_name("lift").with_layers(0b10))?;
//! terrain.move_parts(&[(lift, Transform::at([9.0, 3.0, 4.0]))])?;
//!
//! let on_top = terrain.contact([10.0, 0.0, 5.0], Probe::topmost());
//! assert_eq!(on_top.height().get(), Ok(3.0));
//! assert_eq!(terrain.identify(on_top.triangle().unwrap()).unwrap().name, "lift");
//! assert_eq!(terrain.on_layers(0b01).height([10.0, 5.0]).get(), Ok(0.0));
//! # Ok::<(), trueground::Error>(())
//! ```
//!
//! `docs/worlds.md` has the rules for tiles, motion and precision, and the limits.

mod layers;
mod shape;

use std::sync::Arc;

pub use layers::OnLayers;
pub use shape::{Part, Shape};

use super::Terrain;
use crate::base::{Result, Subnormals, lock};
use crate::ground::Ground;
use crate::ground::world::{Contents, label};
pub use crate::ground::world::{Identity, Materials, PartId, Transform, World};
use crate::index::IndexedForm;

impl Terrain {
    /// Adds a part to a world. A mesh costs the same whatever its size, and a tile a copy of its samples.
    ///
    /// A grid that is not turned is a tile. It joins the tiles on its layers whose lines it shares, with no seam.
    ///
    /// # Errors
    /// The ground is no world, the transform is out of range, or the world would pass a limit; nothing has changed
    /// then. If the GPU has no room for it, the part is added all the same, and the next query says so.
    pub fn add_part(&mut self, part: Part) -> Result<PartId> {
        let Part { shape, transform, name, layers } = part;
        self.change_world(Some(&shape.indexed), |contents| {
            contents.add(&shape.dressed, &transform, &name, layers).map_err(|error| error.at(label(&name)))
        })
    }

    /// Takes a part out of a world, and returns whether it was there.
    ///
    /// # Errors
    /// The ground is no world.
    pub fn remove_part(&mut self, part: PartId) -> Result<bool> {
        self.change_world(None, |contents| Ok(contents.remove(part)))
    }

    /// Gives some parts of a world new transforms. On a GPU, one call sends them all together.
    ///
    /// They carry and push the [bodies](crate::follow::Bodies) in their way, and after
    /// [`begin_frame`](Self::begin_frame) particles too. To put a part elsewhere without that, remove it and add it. A
    /// tile that is moved becomes the mesh of its triangles.
    ///
    /// # Errors
    /// The ground is no world, a part has been removed, or a transform is out of range. Nothing has moved then.
    pub fn move_parts(&mut self, moves: &[(PartId, Transform)]) -> Result<()> {
        self.change_world(None, |contents| contents.move_parts(moves))
    }

    /// Moves the zero of a world's local frame to this place on the map. f32 keeps half a millimetre within 8 km of it.
    ///
    /// Parts stay where they are on the map, so all local coordinates change. Bodies follow at their next step. Your
    /// own `f32` positions must be shifted by the new [`to_local`](World::to_local) of the old origin.
    ///
    /// # Errors
    /// The ground is no world, or some part would be too far away for f32. Nothing has changed then.
    pub fn set_origin(&mut self, position: [f64; 2]) -> Result<()> {
        self.change_world(None, |contents| contents.set_anchor(contents.anchor.moved_to(position).checked()?))
    }

    /// The part and the material of the triangle that an answer names, if the ground is a world.
    pub fn identify(&self, triangle: u32) -> Option<Identity<'_>> {
        self.world()?.identify(triangle)
    }

    /// This refits no mesh that has moved.
    pub(crate) fn world(&self) -> Option<&World> {
        if let Ground::World(world) = &self.scene.get()?.ground { Some(world) } else { None }
    }

    pub(super) fn change_world<T>(
        &mut self,
        form: Option<&Arc<IndexedForm>>,
        change: impl FnOnce(&mut Contents) -> Result<T>,
    ) -> Result<T> {
        let (_mode, _) = (Subnormals::kept(), self.scene());
        let scene = self.scene.get_mut().expect("it has just been made fresh");
        let outcome = scene.change_world(form, change);
        (self.placed, self.revision) = (scene.ground.placed(), self.revision + 1);
        // After a failure the GPU's copy is dropped, so it is never left behind the CPU's.
        let mut resident = lock(&self.residence.ground);
        if let Some(gpu) = &self.backend.gpu {
            *resident = resident.take().and_then(|ground| ground.updated(gpu, scene).ok());
        }
        outcome
    }
}
