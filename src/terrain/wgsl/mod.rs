//! The queries as WGSL for your own compute or vertex shader. This needs no wgpu from this crate, so it serves any
//! engine and any version.
//!
//! Put the words from [`pack`] in a storage buffer, and join [`Library::source`] with a shader that reads them:
//!
//! ```
//! use trueground::{Backend, Heightfield, Terrain, wgsl};
//!
//! let terrain = Terrain::new(Heightfield::demo(), &Backend::cpu())?;
//! let words: Vec<u32> = wgsl::pack(&terrain)?;
//! let shader = wgsl::Library::grid().source()
//!     + "@group(0) @binding(0) var<storage, read> ground: array<u32>;
//!        fn trueground_word(index: u32) -> u32 { return ground[index]; }
//!
//!        fn on_the_ground(point: vec2<f32>) -> vec3<f32> {
//!            return vec3(point.x, trueground_height(point).height, point.y);
//!        }";
//! # Ok::<(), trueground::Error>(())
//! ```
//!
//! The words and the text belong together: make both with one version of this crate, and store neither.
//!
//! # What the library defines
//!
//! These names stay. Those that begin with `tg_`, `Tg` or `TG_` are its own, and may change.
//!
//! ```wgsl
#![doc = include_str!("../../../shaders/lib/public.wgsl")]
//! ```
//!
//! [`Library::with_collisions`] adds these:
//!
//! ```wgsl
#![doc = include_str!("../../../shaders/lib/public_collisions.wgsl")]
//! ```

mod self_test;
mod words;

pub use words::{WorldPacker, pack, repack, texture_size};

use crate::gpu::shaders::decimal::with_decimal_floats;
use crate::gpu::shaders::text::{self, Grounds};
use crate::gpu::shaders::{Kind, MOST_STEPS, SECOND_GROUND_AT, Traits};

/// Which WGSL is wanted: for what kind of ground, and in what arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Library {
    grounds: Grounds,
    is_soft_float: bool,
    has_collisions: bool,
    max_steps: u32,
}

impl Library {
    /// For a [`Heightfield`](crate::Heightfield).
    pub const fn grid() -> Self {
        Self {
            grounds: Grounds::Only(Kind::Grid),
            is_soft_float: false,
            has_collisions: false,
            max_steps: MOST_STEPS,
        }
    }

    /// For a [`TriMesh`](crate::TriMesh).
    pub const fn mesh() -> Self {
        Self { grounds: Grounds::Only(Kind::Mesh), ..Self::grid() }
    }

    /// For a [`World`](crate::world::World), whose words a [`WorldPacker`] keeps up to date.
    pub const fn world() -> Self {
        Self { grounds: Grounds::Only(Kind::World), ..Self::grid() }
    }

    /// For a grid or a mesh, as its words say. The shader is as long as both of the others.
    ///
    /// Packed words may lie anywhere, so many grounds can share a buffer. Have `trueground_word` add a `var<private>` to
    /// its index, and set that to a ground's first word before you ask about it.
    pub const fn any() -> Self {
        Self { grounds: Grounds::GridsAndMeshes, ..Self::grid() }
    }

    /// Adds `trueground_collide`, to the text and to the [`self_test`](Self::self_test). A shader that calls either takes
    /// several times as long to compile, and DirectX 12 needs DXC for it.
    #[must_use]
    pub const fn with_collisions(self) -> Self {
        Self { has_collisions: true, ..self }
    }

    /// Adds and multiplies in integers: slower, and for a device that fails the [`self_test`](Self::self_test).
    #[must_use]
    pub const fn with_soft_float(self) -> Self {
        Self { is_soft_float: true, ..self }
    }

    /// Sets after how many steps a search gives up, as `TRUEGROUND_UNFINISHED`. The default is 16,384.
    ///
    /// lavapipe silently ends all of a shader's loops after 65,535 turns. A query that meets this is unfinished too, and
    /// with 768 a ray leaves some turns for your own loops.
    #[must_use]
    pub const fn with_max_steps(self, max_steps: u32) -> Self {
        Self { max_steps, ..self }
    }

    /// The text. It declares no bindings, and needs you to define `fn trueground_word(index: u32) -> u32`, which must
    /// read from a storage buffer or a [texture](texture_size).
    ///
    /// To import it through wesl or naga_oil, add that function and its binding to the text, and make the whole a module.
    pub fn source(self) -> String {
        let arithmetic = if self.is_soft_float { text::SOFT_FLOAT } else { text::FENCED };
        let Self { max_steps, has_collisions, .. } = self;
        let settings = format!(
            "const TG_MOST_STEPS = {max_steps}u;\nconst TG_ROLLS = true;\nconst TG_HAS_COLLISIONS = {has_collisions};\n"
        );
        let collisions = match has_collisions {
            true => self.grounds.particles() + text::PUBLIC_COLLISIONS,
            false => text::NO_COLLISIONS.into(),
        };
        let queries = self.grounds.queries(Traits::UNKNOWN);
        with_decimal_floats(&[&settings, arithmetic, &queries, text::PUBLIC, &collisions].concat())
    }

    /// How many cases the self-test has.
    pub const SELF_TEST_CASES: u32 = 1024;

    /// Words to bind in place of the ground. They hold awkward ground, queries and the CPU's answers.
    ///
    /// Call `trueground_self_test(case)` for each case from your own pipeline. It is true where the device gives the
    /// CPU's bits. WGSL does not promise that, so test each device that matters.
    pub fn self_test(self) -> Vec<u32> {
        let cases = |kind| self_test::cases(kind, Self::SELF_TEST_CASES as usize, self.has_collisions);
        let mut words = cases(if let Grounds::Only(kind) = self.grounds { kind } else { Kind::Grid });
        if self.grounds == Grounds::GridsAndMeshes {
            words[SECOND_GROUND_AT] = words.len() as u32;
            words.extend(cases(Kind::Mesh));
        }
        words
    }
}
