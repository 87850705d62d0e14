//! What is placed in a world, and how.

use std::fmt;
use std::sync::Arc;

use super::{Materials, Transform};
use crate::base::{Error, Result, Subnormals};
use crate::ground::Ground;
use crate::ground::cage::Cage;
use crate::ground::world::{Dressed, Faces, Form};
use crate::index::IndexedForm;
use crate::terrain::Backend;
use crate::terrain::motion::refined;

/// A grid or a mesh that is ready to be placed, any number of times and in any worlds. A clone shares it.
///
/// Making one does all of the slow work and needs no world, so do it on another thread while queries run.
#[derive(Clone)]
pub struct Shape {
    pub(crate) dressed: Arc<Dressed>,
    pub(super) indexed: Arc<IndexedForm>,
}

impl Shape {
    /// Of a [`Heightfield`](crate::Heightfield) or a [`TriMesh`](crate::TriMesh).
    ///
    /// # Errors
    /// The ground is a world.
    pub fn new(ground: impl Into<Ground>) -> Result<Self> {
        match ground.into() {
            Ground::Grid(field) => Ok(Self::of(Form::of_grid(field))),
            Ground::Mesh(mesh) => Ok(Self::of(Form::of_mesh(mesh, None))),
            Ground::World(_) => Err(Error::input("a shape is a grid or a mesh, and this is a world")),
        }
    }

    /// Of the triangles that [`Terrain::subdivided`](crate::Terrain::subdivided) has.
    ///
    /// # Errors
    /// As for that.
    pub fn subdivided(cage: &Cage, levels: u32) -> Result<Self> {
        let (mesh, plan) = refined(cage, levels, &Backend::cpu())?;
        // A cage that is not all quads has a patch at each corner.
        let (count, is_split) = (cage.faces().len(), plan.base.patches.len() != cage.faces().len());
        let faces = (0..)
            .zip(cage.faces())
            .flat_map(|(face, corners)| vec![face; if is_split { corners.len() } else { 1 }]);
        let faces: Vec<u32> = faces.collect();
        let of_patches = plan.base.visible.iter().map(|&patch| faces[patch as usize]).collect();
        Ok(Self::of(Form::of_mesh(mesh, Some(Faces { count, of_patches }))))
    }

    fn of(form: Form) -> Self {
        let (form, _mode) = (Arc::new(form), Subnormals::kept());
        let indexed = Arc::new(IndexedForm::new(Arc::clone(&form)));
        if form.field.is_none() {
            indexed.index();
        }
        Self { dressed: Arc::new(Dressed { form, materials: None }), indexed }
    }

    /// The same triangles with these materials, which [`identify`](crate::Terrain::identify) gives.
    ///
    /// # Errors
    /// There is not one for each triangle of a mesh, each cell of a grid or each face of a cage.
    pub fn with_materials(self, materials: Materials) -> Result<Self> {
        Ok(Self { dressed: Arc::new(Dressed::new(Arc::clone(&self.dressed.form), materials)?), ..self })
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = &self.dressed.form;
        match &form.field {
            Some(field) => f.debug_tuple("Shape").field(field).finish(),
            None => f.debug_tuple("Shape").field(form.mesh()).finish(),
        }
    }
}

/// One placement of a shape, for [`Terrain::add_part`](crate::Terrain::add_part).
#[derive(Clone, Debug)]
#[must_use]
pub struct Part {
    pub(super) shape: Shape,
    pub(super) transform: Transform,
    pub(super) name: String,
    pub(super) layers: u32,
}

impl Part {
    /// Where its own anchor puts it, with no name, and with layers 1.
    pub fn new(shape: &Shape) -> Self {
        Self { shape: shape.clone(), transform: Transform::IDENTITY, name: String::new(), layers: 1 }
    }

    /// Scales, turns and moves it.
    pub fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// For answers and messages. It need not be unique.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// A bit for each of the 32 layers that it is on: see [`Terrain::on_layers`](crate::Terrain::on_layers).
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}
