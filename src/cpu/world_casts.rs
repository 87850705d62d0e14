//! Casts across a world of one lattice. They march over it as over a grid, and those that a mesh has a say in are handed back.

use super::grid_casts::{Block, Land, Marched};
use super::lines::BLOCK;
use super::slices::Sightings;
use crate::kernel::arithmetic::flush;
use crate::kernel::casting::Casting;
use crate::kernel::grid::{Grid, InPages};
use crate::kernel::lanes::{Kernel, Lanes};
use crate::kernel::ray::Line;
use crate::kernel::search::Tree;
use crate::kernel::sweep::FAR;
use crate::kernel::vector::Vector;
use crate::kernel::world_tree::WorldTree;
use crate::query::Segment;

/// If the lattice has a skyline, which `casts` more count toward.
pub(super) fn land_of<'a>(tree: &WorldTree<'a>, casts: usize) -> Option<Land<'a, InPages>> {
    let (number, lattice) = tree.lattices().next().filter(|_| tree.sole_lattice().is_some())?;
    let skyline =
        tree.index.skyline_of(number, &lattice.field, casts).filter(|_| lattice.ranks_in_order())?;
    Some(Land {
        grid: Grid::paged(&lattice.field),
        skyline,
        heights: tree.index.heights_of_pages(),
        isa: tree.isa,
    })
}

pub(super) fn across_world(
    tree: &WorldTree,
    land: &Land<InPages>,
    segments: &[Segment],
    answers: &mut Sightings,
    handed_back: &mut dyn FnMut(usize, &mut Sightings),
) {
    let (mut block, has_meshes) = (Block::EMPTY, tree.index.has_meshes());
    for (first, some) in (0..).step_by(BLOCK).zip(segments.chunks(BLOCK)) {
        block.march(land, (first, some), answers, |index, marched, answers| {
            let mut is_left = !matches!(marched, Marched::Until(_));
            if let (Marched::Until(until), true) = (marched, has_meshes) {
                let point = answers.point(index);
                tree.isa.run_narrow(AmongMeshes {
                    tree,
                    segment: &segments[index],
                    until,
                    point,
                    has_say: &mut is_left,
                });
            }
            if is_left {
                handed_back(index, answers);
            }
        });
    }
}

/// Whether a mesh is in the way, or lies over or under a place at which the cast asks on which side of the ground it is.
struct AmongMeshes<'a> {
    tree: &'a WorldTree<'a>,
    segment: &'a Segment,
    until: f32,
    /// Where it has hit the lattice.
    point: Option<[f32; 3]>,
    has_say: &'a mut bool,
}

impl Kernel for AmongMeshes<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { tree, segment, until, point, has_say } = self;
        let occupancy = &tree.index.occupancy;
        let (start, aim) = (Vector(segment.start.map(flush)), Vector(segment.aim.map(flush)));
        let line = Line::new(start, 0.0, if segment.is_ray() { aim } else { aim - start });
        let end = if segment.is_ray() { FAR } else { line.length.min(FAR) };
        let mut search = Casting::new(line, 0.0, until.min(end), true);
        let places = [Some(segment.start), (!segment.is_ray()).then_some(segment.aim), point];
        *has_say = places.into_iter().flatten().any(|position| tree.has_mesh_in_line_with(position));
        if let (margin, true) = tree.common_margin(start)
            && !occupancy.may_touch(search.footprint(margin))
        {
            return;
        }
        if !*has_say {
            search.run_from(tree, |_| tree.top(false));
            *has_say = search.best.get().is_some();
        }
    }
}
