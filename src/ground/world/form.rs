//! What all placements of a shape share.

use std::sync::{Arc, OnceLock};

use crate::base::{Count, Error, Result, serial};
use crate::ground::smooth::Smooth;
use crate::ground::{Anchor, Heightfield, TriMesh};

/// A material for each triangle of a mesh, each cell of a grid (row by row), or each face of a cage.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Materials {
    ids: Vec<u32>,
    names: Vec<String>,
}

impl Materials {
    /// The ids are yours to choose.
    pub fn new(ids: impl Into<Vec<u32>>) -> Self {
        Self { ids: ids.into(), names: Vec::new() }
    }

    /// Names the ids from 0 on.
    #[must_use]
    pub fn with_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// In the order in which they were given.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// By id. The last ids may have none.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

pub(crate) struct Form {
    pub serial: u64,
    pub field: Option<Heightfield>,
    /// A grid has one once it is placed as anything but a tile.
    mesh: OnceLock<Result<Numbered>>,
    pub bounds: [[f32; 3]; 2],
    pub anchor: Anchor,
    pub cage: Option<Faces>,
}

struct Numbered {
    mesh: TriMesh,
    /// The grid's number for each triangle, if it has holes.
    numbers: Vec<u32>,
}

/// The faces of a cage that its triangles come from.
pub(crate) struct Faces {
    pub count: usize,
    /// For each run of as many triangles.
    pub of_patches: Vec<u32>,
}

/// A form, and its materials.
#[derive(Clone)]
pub(crate) struct Dressed {
    pub form: Arc<Form>,
    pub materials: Option<Materials>,
}

impl Form {
    pub fn of_grid(field: Heightfield) -> Self {
        let (bounds, anchor) = (field.bounds(), field.anchor());
        Self { serial: serial(), field: Some(field), mesh: OnceLock::new(), bounds, anchor, cage: None }
    }

    pub fn of_mesh(mesh: TriMesh, cage: Option<Faces>) -> Self {
        let (bounds, anchor) = (mesh.bounds(), mesh.anchor());
        let cage = cage.or(mesh.smooth.as_deref().map(|Smooth { posed, charts, cage, .. }| Faces {
            count: cage.faces().len(),
            of_patches: charts.iter().map(|chart| posed.patches.face_of(chart.patch)).collect(),
        }));
        let mesh = Ok(Numbered { mesh, numbers: Vec::new() }).into();
        Self { serial: serial(), field: None, mesh, bounds, anchor, cage }
    }

    /// Makes it, for a grid.
    pub fn to_mesh(&self) -> Result<&TriMesh> {
        let numbered = self.mesh.get_or_init(|| {
            let field = self.field.as_ref().expect("a form is a grid or a mesh");
            let (mesh, [columns, rows]) = (field.to_mesh()?, field.axes.map(|axis| axis.cells));
            let all =
                0..if mesh.triangles().len() as u32 == 2 * columns * rows { 0 } else { 2 * columns * rows };
            let is_solid = |number: &u32| {
                !field.half([number / 2 % columns, number / 2 / columns], *number as usize % 2).is_hole
            };
            Ok(Numbered { mesh, numbers: all.filter(is_solid).collect() })
        });
        numbered.as_ref().map(|numbered| &numbered.mesh).map_err(Clone::clone)
    }

    /// Of a form that has been placed as one.
    #[inline(always)]
    pub fn mesh(&self) -> &TriMesh {
        &self.numbered().mesh
    }

    #[inline(always)]
    fn numbered(&self) -> &Numbered {
        self.mesh.get().and_then(|mesh| mesh.as_ref().ok()).expect("a placed mesh has been made")
    }

    #[inline]
    pub fn smooth(&self) -> Option<&Smooth> {
        self.mesh.get()?.as_ref().ok()?.mesh.smooth.as_deref()
    }

    /// The shape's own number for a triangle of its mesh.
    pub fn own_triangle(&self, triangle: u32) -> u32 {
        self.numbered().numbers.get(triangle as usize).copied().unwrap_or(triangle)
    }
}

impl Dressed {
    pub fn new(form: Arc<Form>, materials: Materials) -> Result<Self> {
        let (needed, noun) = match (&form.field, &form.cage) {
            (Some(field), _) => (field.axes.iter().map(|axis| axis.cells as usize).product(), "cells"),
            (_, Some(faces)) => (faces.count, "faces"),
            _ => (form.mesh().triangles().len(), "triangles"),
        };
        if materials.ids.len() == needed {
            return Ok(Self { form, materials: Some(materials) });
        }
        let [given, needed] = [materials.ids.len(), needed].map(Count);
        Err(Error::input(format!("there are {given} materials for {needed} {noun}")))
    }

    /// Of one of the shape's own triangles.
    pub fn material(&self, triangle: u32) -> Option<(u32, Option<&str>)> {
        let (Materials { ids, names }, form, triangle) =
            (self.materials.as_ref()?, &*self.form, triangle as usize);
        let id = ids[match (&form.field, &form.cage) {
            (Some(_), _) => triangle / 2,
            (_, Some(Faces { of_patches, .. })) => {
                of_patches[triangle / (form.mesh().triangles().len() / of_patches.len())] as usize
            }
            _ => triangle,
        }];
        Some((id, names.get(id as usize).map(String::as_str)))
    }
}
