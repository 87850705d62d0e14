//! Joins the library and an entry point into the text of a shader.

use super::paging::Paging;
use super::shaders::text::{self, Grounds};
use crate::query::Search;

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
        search: Search,
        is_mesh: bool,
        /// Whether the ground has a last pose, which carries particles.
        is_moving: bool,
    },
    Operations,
    /// One of the entry points of `refine.wgsl`.
    Refine(&'static str),
    Refit,
    Copy,
}

impl Sources {
    pub fn all_queries() -> impl Iterator<Item = Self> {
        let searches = Search::ALL.map(|search| (search, false)).into_iter().chain([(Search::Collide, true)]);
        searches.flat_map(|(search, is_moving)| {
            [false, true].map(|is_mesh| Self::Queries { search, is_mesh, is_moving })
        })
    }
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
            Sources::Queries { is_moving: true, .. } => "carry",
            Sources::Queries { search: Search::Heights, .. } => "heights",
            Sources::Queries { search: Search::Contacts, .. } => "contacts",
            Sources::Queries { search: Search::Spheres, .. } => "spheres",
            Sources::Queries { search: Search::Rays, .. } => "rays",
            Sources::Queries { search: Search::Sweeps, .. } => "sweeps",
            Sources::Queries { search: Search::Collide, .. } => "collide",
            Sources::Operations => "operations",
            Sources::Refine(entry) => entry,
            Sources::Refit => "refit",
            Sources::Copy => "copy",
        }
    }

    pub fn source(self, arithmetic: Arithmetic) -> String {
        // Without a driver nothing can run the text, so it is kept out of the binary.
        if cfg!(not(feature = "gpu")) {
            return String::new();
        }
        let accessors =
            self.paging.map(|paging| paging.accessors(self.sources == Sources::Refit, self.last_paging));
        [arithmetic.0, &self.text(), entry!("zero"), &accessors.unwrap_or_default()].concat()
    }

    fn text(self) -> String {
        match self.sources {
            Sources::Queries { is_mesh, search, .. } => {
                let queries =
                    if self.is_in_place { entry!("queries_in_place") } else { entry!("queries_apart") };
                let grounds = Grounds::only(is_mesh);
                let particles =
                    (search == Search::Collide).then(|| grounds.particles() + entry!("particles"));
                [&grounds.queries(), entry!("queries"), queries, &particles.unwrap_or_default()].concat()
            }
            Sources::Operations => entry!("operations").into(),
            Sources::Refine(_) => [text::SUBDIVISION, entry!("refine")].concat(),
            Sources::Refit => Grounds::Meshes.queries() + entry!("refit"),
            Sources::Copy => entry!("copy").into(),
        }
    }
}
