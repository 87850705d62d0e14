//! Joins the library and an entry point into the text of a shader.

use super::paging;
use super::shaders::text::{self, Grounds};
use super::shaders::{Kind, Traits};
use crate::query::{Job, Search};

/// The part of the shader library that adds and multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arithmetic(pub(super) &'static str);

impl Arithmetic {
    pub const FENCED: Self = Self(text::FENCED);
    pub const SOFT_FLOAT: Self = Self(text::SOFT_FLOAT);
}

/// An entry point and the text that it needs beside the arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Program {
    pub sources: Sources,
    pub traits: Traits,
    /// How many buffers the ground takes, in each pose.
    pub pages: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sources {
    Queries {
        search: Search,
        kind: Kind,
        /// Whether the ground has a last pose, which carries particles.
        is_moving: bool,
    },
    /// Heights and contacts on a mesh or a world that has limit surfaces.
    Limits(Kind),
    Evaluate,
    Operations,
    /// One of the entry points of `refine.wgsl`.
    Refine(&'static str),
    Refit,
    Copy,
}

impl Sources {
    /// Whether it is of worlds or limit surfaces, whose shaders are long and often not needed.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Queries { kind: Kind::World, .. } | Self::Limits(_) | Self::Evaluate)
    }

    /// Whether it walks down a tree, and so may be slow or be left unfinished.
    pub fn walks(self) -> bool {
        matches!(self, Self::Limits(_))
            || matches!(self, Self::Queries { search, kind, .. } if kind != Kind::Grid || !matches!(search, Search::Heights | Search::Contacts))
    }
}

macro_rules! entry {
    ($file:literal) => {
        include_str!(concat!("../../shaders/entry/", $file, ".wgsl"))
    };
}

impl Program {
    pub const fn plain(sources: Sources) -> Self {
        Self { sources, traits: Traits::UNKNOWN, pages: 1 }
    }

    /// One for each entry point and kind of ground.
    pub fn all_general() -> impl Iterator<Item = Self> {
        let searches = Search::ALL.map(|search| (search, false)).into_iter().chain([(Search::Collide, true)]);
        let queries = searches.flat_map(|(search, is_moving)| {
            Kind::ALL.map(|kind| Sources::Queries { search, kind, is_moving })
        });
        let others = [
            Sources::Operations,
            Sources::Copy,
            Sources::Refit,
            Sources::Evaluate,
            Sources::Limits(Kind::Mesh),
            Sources::Limits(Kind::World),
        ];
        others
            .into_iter()
            .chain(["refine", "limit", "triangles"].map(Sources::Refine))
            .chain(queries)
            .map(Self::plain)
    }

    /// The same for any ground of its kind and size.
    pub fn general(self) -> Self {
        Self { traits: Traits::UNKNOWN, ..self }
    }

    /// Whether DirectX 12's old compiler takes under half a minute.
    pub fn suits_fxc(self, arithmetic: Arithmetic) -> bool {
        let is_long = matches!(
            self.sources,
            Sources::Queries { search: Search::Sweeps | Search::Collide, .. } | Sources::Limits(_)
        );
        !is_long && (arithmetic != Arithmetic::SOFT_FLOAT || !self.sources.walks())
    }

    pub fn warm_up_call(self) -> String {
        let on_terrain = |job: Job| format!("Terrain::warm_up_async with Job::{job:?}");
        match self.sources {
            Sources::Queries { is_moving: true, .. } => {
                on_terrain(Job::Collisions) + ", after the first begin_frame"
            }
            Sources::Queries { search, .. } => on_terrain(Job::of(search)),
            Sources::Limits(_) => on_terrain(Job::of(Search::Contacts)),
            Sources::Evaluate => "LimitSurface::warm_up_async".into(),
            Sources::Refit => on_terrain(Job::Motion),
            _ => format!("Refiner::warm_up_async, or for subdivided ground {}", on_terrain(Job::Motion)),
        }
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
            Sources::Limits(_) => "limits",
            Sources::Evaluate => "evaluate",
            Sources::Operations => "operations",
            Sources::Refine(entry) => entry,
            Sources::Refit => "refit",
            Sources::Copy => "copy",
        }
    }

    #[cfg(test)]
    pub fn source(self, arithmetic: Arithmetic) -> String {
        self.source_with(arithmetic, true)
    }

    pub fn source_with(self, arithmetic: Arithmetic, rolls_loops: bool) -> String {
        // Without a driver nothing can run the text, so it is kept out of the binary.
        if !super::driver::IS_COMPILED {
            return String::new();
        }
        [&format!("const TG_ROLLS = {rolls_loops};\n"), arithmetic.0, &self.text()].concat()
    }

    fn text(self) -> String {
        match self.sources {
            Sources::Queries { kind, search, is_moving } => {
                let grounds = Grounds::Only(kind);
                let batch = if self.sources.walks() { entry!("in_rounds") } else { entry!("at_once") };
                let particles =
                    (search == Search::Collide).then(|| grounds.particles() + entry!("particles"));
                let pages = paging::for_reading(self.pages, is_moving && kind != Kind::World);
                [
                    &grounds.queries(self.traits),
                    entry!("queries"),
                    batch,
                    &particles.unwrap_or_default(),
                    &pages,
                ]
                .concat()
            }
            Sources::Limits(kind) => {
                let entry = [text::limits_of(kind), entry!("queries"), entry!("in_rounds"), entry!("limits")]
                    .concat();
                Grounds::Only(kind).queries(self.traits) + &entry + &paging::for_reading(self.pages, false)
            }
            Sources::Evaluate => [text::PATCHES, entry!("evaluate")].concat(),
            Sources::Operations => entry!("operations").into(),
            Sources::Refine(_) => [text::SUBDIVISION, entry!("refine")].concat(),
            Sources::Refit => {
                Grounds::Only(Kind::Mesh).queries(self.traits)
                    + entry!("refit")
                    + &paging::for_writing(self.pages)
            }
            Sources::Copy => entry!("copy").into(),
        }
    }
}
