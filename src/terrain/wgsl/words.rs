//! Ground as the words that the library reads.

use crate::base::{Error, Result};
use crate::cpu::Scene;
use crate::gpu::shaders::{Mirror, Packed};
use crate::ground::Edit;
use crate::terrain::Terrain;

/// The ground, and all that is needed to search it, as the words that `trueground_word` must read.
///
/// # Errors
/// There would be more than 2³² words.
pub fn pack(terrain: &Terrain) -> Result<Vec<u32>> {
    words_of(terrain.scene())
}

pub(super) fn words_of(scene: &Scene) -> Result<Vec<u32>> {
    if scene.world_tree().is_some() {
        return WorldPacker::new().pack_scene(scene);
    }
    let packed = Packed::new(scene, true);
    packed.check_length().map(|()| packed.parts().collect::<Vec<_>>().concat())
}

/// The width and the height of an `Rgba8Unorm` texture that holds this many words, for a shader that can bind no buffer.
///
/// Pad the words with zeros to fill it, and have `trueground_word` call `trueground_texel`. Word `i` is the texel in
/// column `i % width` of row `i / width`. The width is a power of two, at least 64, so rows need no padding in a copy.
///
/// ```
/// assert_eq!(trueground::wgsl::texture_size(100_000), [512, 196]);
/// ```
pub fn texture_size(words: usize) -> [u32; 2] {
    let width = (words.saturating_sub(1).isqrt() + 1).next_power_of_two().clamp(64, 1 << 16);
    [width, words.div_ceil(width).max(1)].map(|side| u32::try_from(side).unwrap_or(u32::MAX))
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
