//! Feeds batches of segments through the cast kernel.

use super::Cpu;
use super::aloft::sift;
use super::grid_casts::across_grid;
use super::mesh_casts::across_mesh;
use super::slices::Sightings;
use super::world_casts::{across_world, land_of};
use crate::base::Subnormals;
use crate::cpu::{AnyTree, Scene};
use crate::kernel::cast::cast;
use crate::kernel::lanes::{Isa, Kernel, Lanes};
use crate::query::{Hit, Segment};

/// Fewer casts than this would leave most lanes of a block empty.
const FEWEST_IN_BLOCK: usize = 16;

impl Cpu {
    pub fn cast_one(self, scene: &Scene, segment: &Segment, details: bool) -> Hit {
        let (mut hit, _mode) = (Hit::default(), Subnormals::kept());
        self.isa.run_narrow(OneCast { tree: &scene.tree(self.isa), segment, any: !details, hit: &mut hit });
        hit
    }

    pub(super) fn casts(self, scene: &Scene, segments: &[Segment], mut answers: Sightings) {
        let tree = scene.tree(self.isa);
        match &tree {
            AnyTree::Grid(grid)
                if self.uses_blocks(segments) && segments.iter().all(|segment| segment.radius > 0.0) =>
            {
                sift(grid, segments, &mut answers, &mut |segments, answers| {
                    self.cast_all(scene, &tree, segments, answers)
                });
            }
            _ => self.cast_all(scene, &tree, segments, answers),
        }
    }

    /// Scalar code keeps to the walk, and so is a witness to the blocks.
    fn uses_blocks(self, segments: &[Segment]) -> bool {
        self.isa != Isa::SCALAR && segments.len() >= FEWEST_IN_BLOCK
    }

    fn cast_all(self, scene: &Scene, tree: &AnyTree, segments: &[Segment], mut answers: Sightings) {
        let details = answers.has_details();
        let mut one_by_one = |index: usize, answers: &mut Sightings| {
            if let (AnyTree::Grid(tree), Some(next)) = (tree, segments.get(index + 1)) {
                [next.start, next.aim].into_iter().for_each(|[x, _, z]| tree.prefetch_at([x, z]));
            }
            answers.set(index, self.cast_one(scene, &segments[index], details));
        };
        match tree {
            AnyTree::Grid(tree) if self.uses_blocks(segments) => {
                across_grid(tree, segments, &mut answers, &mut one_by_one)
            }
            AnyTree::Mesh(tree) if self.uses_blocks(segments) => {
                across_mesh(tree, segments, &mut answers, &mut one_by_one)
            }
            AnyTree::World(tree)
                if self.uses_blocks(segments) && segments.iter().any(|segment| segment.radius == 0.0) =>
            {
                match land_of(tree, segments.len()) {
                    Some(land) => across_world(tree, &land, segments, &mut answers, &mut one_by_one),
                    None => (0..segments.len()).for_each(|index| one_by_one(index, &mut answers)),
                }
            }
            _ => (0..segments.len()).for_each(|index| one_by_one(index, &mut answers)),
        }
    }
}

/// Its own arithmetic is scalar, but gains by the newer instructions too.
struct OneCast<'a> {
    tree: &'a AnyTree<'a>,
    segment: &'a Segment,
    any: bool,
    hit: &'a mut Hit,
}

impl Kernel for OneCast<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let impact = match self.tree {
            AnyTree::Grid(tree) => cast(tree, self.segment, self.any),
            AnyTree::Mesh(tree) => cast(tree, self.segment, self.any),
            AnyTree::World(tree) => cast(tree, self.segment, self.any),
        };
        *self.hit = impact.map_or_else(Hit::from, Hit::from);
    }
}
