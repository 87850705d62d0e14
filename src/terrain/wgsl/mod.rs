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
#![doc = include_str!("../../shaders/lib/public.wgsl")]
//! ```

use crate::base::{Error, Result, Subnormals};
use crate::cpu::{Cpu, Scene};
use crate::gpu::shaders::text::{self, Grounds};
use crate::gpu::shaders::{
    Kind, MOST_STEPS, Mirror, Packed, SECOND_GROUND_AT, SELF_TEST_AT, Traits, awkward,
};
use crate::ground::Edit;
use crate::query::{Normals, Probe};
use crate::terrain::Terrain;

/// Which WGSL is wanted: for what kind of ground, and in what arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Library {
    grounds: Grounds,
    is_soft_float: bool,
    max_steps: u32,
}

impl Library {
    /// For a [`Heightfield`](crate::Heightfield).
    pub const fn grid() -> Self {
        Self { grounds: Grounds::Only(Kind::Grid), is_soft_float: false, max_steps: MOST_STEPS }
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
    /// read from a storage buffer.
    pub fn source(self) -> String {
        let arithmetic = if self.is_soft_float { text::SOFT_FLOAT } else { text::FENCED };
        let settings = format!("const TG_MOST_STEPS = {}u;\nconst TG_ROLLS = true;\n", self.max_steps);
        [&settings, arithmetic, &self.grounds.queries(Traits::UNKNOWN), text::PUBLIC].concat()
    }

    /// How many cases the self-test has.
    pub const SELF_TEST_CASES: u32 = 1024;

    /// Words to bind in place of the ground. They hold awkward ground, queries and the CPU's answers.
    ///
    /// Call `trueground_self_test(case)` for each case from your own pipeline. It is true where the device gives the
    /// CPU's bits. WGSL does not promise that, so test each device that matters.
    pub fn self_test(self) -> Vec<u32> {
        let mut words = Self::cases(if let Grounds::Only(kind) = self.grounds { kind } else { Kind::Grid });
        if self.grounds == Grounds::GridsAndMeshes {
            words[SECOND_GROUND_AT] = words.len() as u32;
            words.extend(Self::cases(Kind::Mesh));
        }
        words
    }

    fn cases(kind: Kind) -> Vec<u32> {
        let (count, _mode) = (Self::SELF_TEST_CASES as usize, Subnormals::kept());
        let (scene, segments) = awkward::queries(awkward::field(Traits::UNKNOWN, false), kind, false, count);
        let (cpu, mut words) = (Cpu::best(), words_of(&scene).expect("the ground is small"));
        words[SELF_TEST_AT] = words.len() as u32;
        for (segment, operands) in segments.iter().zip(awkward::operands(count)) {
            let contact =
                cpu.drop_one(&scene, segment.start, Probe::topmost().with_normals(Normals::Smooth), true);
            words.extend(bytemuck::must_cast::<_, [u32; 8]>(*segment));
            words.extend(bytemuck::must_cast::<_, [u32; 8]>(cpu.cast_one(&scene, segment, true)));
            words.extend(bytemuck::must_cast::<_, [u32; 8]>(contact));
            words.extend(operands.into_iter().chain(awkward::operations(operands)).map(f32::to_bits));
        }
        words
    }
}

/// The ground, and all that is needed to search it, as the words that `trueground_word` must read.
///
/// # Errors
/// There would be more than 2³² words.
pub fn pack(terrain: &Terrain) -> Result<Vec<u32>> {
    words_of(terrain.scene())
}

fn words_of(scene: &Scene) -> Result<Vec<u32>> {
    if scene.world_tree().is_some() {
        return WorldPacker::new().pack_scene(scene);
    }
    let packed = Packed::new(scene, true);
    packed.check_length().map(|()| packed.parts().collect::<Vec<_>>().concat())
}

/// After [`Terrain::edit`], brings your copy of the words up to date: `write` gets each run that may have changed,
/// with the index of its first word.
///
/// Returns false, having written nothing, if the words are no longer `length` long. Then [`pack`] again.
#[must_use = "if it is false, the words are stale"]
pub fn repack(terrain: &Terrain, edit: Edit, length: usize, write: impl FnMut(usize, &[u32])) -> bool {
    let scene = terrain.scene();
    scene.world_tree().is_none() && Packed::new(scene, true).changes(scene, &edit, length, write)
}

/// Remembers where the parts of a world lie in your copy of its words, so that a change rewrites only what it touches,
/// and what is removed makes room for what is added.
#[derive(Default)]
pub struct WorldPacker {
    mirror: Option<Mirror>,
}

impl WorldPacker {
    /// It has packed nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`pack`], with every layer. Put the words in a buffer that has room to spare.
    ///
    /// # Errors
    /// The ground is no world, or as for [`pack`].
    pub fn pack(&mut self, terrain: &Terrain) -> Result<Vec<u32>> {
        self.pack_scene(terrain.scene())
    }

    fn pack_scene(&mut self, scene: &Scene) -> Result<Vec<u32>> {
        let tree =
            scene.world_tree().ok_or_else(|| Error::input("a grid or a mesh is packed by wgsl::pack"))?;
        let mut mirror = Mirror::new(&tree, true);
        let blocks = mirror.plan(&tree)?;
        let mut words = vec![0; mirror.length()];
        mirror.write(&tree, &blocks, &mut |at, run| words[at..][..run.len()].copy_from_slice(run));
        self.mirror = Some(mirror);
        Ok(words)
    }

    /// Brings your copy up to date, after any number of changes: `write` gets each run of words, with the index of its
    /// first. Write them in that order.
    ///
    /// Returns false, having written nothing, if they no longer fit in `capacity` words or the terrain is another. Then
    /// [`pack`](Self::pack) again.
    #[must_use = "if it is false, the words are stale"]
    pub fn repack(
        &mut self,
        terrain: &Terrain,
        capacity: usize,
        mut write: impl FnMut(usize, &[u32]),
    ) -> bool {
        let repacked = self.mirror.take().zip(terrain.scene().world_tree()).and_then(|(mut mirror, tree)| {
            let blocks = mirror.follows(&tree).then(|| mirror.plan(&tree).ok())??;
            (mirror.length() <= capacity).then(|| mirror.write(&tree, &blocks, &mut write)).map(|()| mirror)
        });
        self.mirror = repacked;
        self.mirror.is_some()
    }
}

impl std::fmt::Debug for WorldPacker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldPacker").finish_non_exhaustive()
    }
}
