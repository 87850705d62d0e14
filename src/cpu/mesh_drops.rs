//! Drops onto a mesh, a block at a time.

use super::columns::{Columns, Window};
use super::crowd::{Crowd, Searches};
use super::sifting::{BLOCK, Each, Sieve};
use super::slices::{Landings, Positions};
use crate::kernel::arithmetic::flush;
use crate::kernel::drop::{at_rest, ceiling, land, sphere_over};
use crate::kernel::lanes::{Ints, Kernel, Lanes, MAX_WIDTH};
use crate::kernel::mesh_tree::{MeshTree, found_in};
use crate::kernel::rest::{Resting, rest_on_triangle};
use crate::kernel::search::{Boxes, Found, NOWHERE, Search, Tree, lanes_of, walk};
use crate::kernel::vector::Vector;
use crate::query::{Height, Miss, Probe};

pub(super) fn onto_mesh(tree: &MeshTree, positions: Positions, probe: Probe, answers: &mut Landings) {
    if probe.radius > 0.0 {
        return spheres_onto_mesh(tree, positions, probe, answers);
    }
    let details = answers.has_details();
    in_blocks(tree, positions, probe, |start, count, columns| match &mut *answers {
        Landings::Heights(heights) => {
            let [floors, roofs] = &columns.nearest;
            for (k, height) in heights[start..][..count].iter_mut().enumerate() {
                *height = match floors.keys[k % BLOCK] {
                    NOWHERE => miss(ceiling(positions.get(start + k), probe), roofs.keys[k % BLOCK]).into(),
                    key => Height::from_bits((0.0 - key).to_bits()),
                };
            }
        }
        answers => {
            for k in 0..count {
                let landed = ceiling(positions.get(start + k), probe)
                    .map(|ceiling| land(tree, ceiling, &columns.bracket(k), probe, details));
                answers.set(start + k, landed.unwrap_or_else(Into::into));
            }
        }
    });
}

#[inline(always)]
fn miss(ceiling: Result<[f32; 3], Miss>, roof: f32) -> Miss {
    ceiling.err().unwrap_or(if roof == NOWHERE { Miss::Outside } else { Miss::NothingBelow })
}

#[inline(never)]
fn spheres_onto_mesh(tree: &MeshTree, positions: Positions, probe: Probe, answers: &mut Landings) {
    let (mut crowd, details) = (Crowd::EMPTY, answers.has_details());
    let mut spheres = [Resting { point: [0.0; 2], radius: 0.0, limit: 0.0, best: Found::NOTHING }; BLOCK];
    in_blocks(tree, positions, probe, |start, count, columns| {
        let let_down = |k: usize| {
            let (ceiling, column) = (ceiling(positions.get(start + k), probe)?, columns.bracket(k));
            if column.floor_height() == Err(Miss::NothingBelow) {
                Err(Miss::NothingBelow)
            } else {
                Ok((ceiling, column))
            }
        };
        for (k, sphere) in spheres[..count].iter_mut().enumerate() {
            if let Ok((ceiling, column)) = let_down(k) {
                *sphere = sphere_over(ceiling, &column, probe.radius);
                crowd.enlist::<f32>(k, true);
            }
        }
        crowd.walk(tree, &mut spheres);
        for (k, sphere) in spheres[..count].iter().enumerate() {
            let landed =
                let_down(k).map(|(ceiling, column)| at_rest(tree, ceiling, &column, sphere, details));
            answers.set(start + k, landed.unwrap_or_else(Into::into));
        }
    });
}

/// Hands on where each block starts, its length, and the floors under its ceilings.
fn in_blocks(
    tree: &MeshTree,
    positions: Positions,
    probe: Probe,
    mut finish: impl FnMut(usize, usize, &Columns),
) {
    let mut columns = Columns::EMPTY;
    for start in (0..positions.len()).step_by(BLOCK) {
        let count = BLOCK.min(positions.len() - start);
        tree.isa.run(Place { columns: &mut columns, positions, start, probe });
        columns.search_down(tree, count);
        finish(start, count, &columns);
    }
}

/// [`ceiling`] for a block.
struct Place<'a> {
    columns: &'a mut Columns,
    positions: Positions<'a>,
    start: usize,
    probe: Probe,
}

impl Kernel for Place<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { columns, positions, start, probe } = self;
        for (at, first) in (0..BLOCK).step_by(L::WIDTH).zip((start..positions.len()).step_by(L::WIDTH)) {
            let [x, y, z] = match positions {
                _ if first + L::WIDTH <= positions.len() => positions.load(first),
                _ => L::load_triples(&std::array::from_fn::<_, MAX_WIDTH, _>(|lane| {
                    positions.get((first + lane).min(positions.len() - 1))
                })),
            };
            let level = match probe.step {
                None => L::splat(NOWHERE),
                Some(0.0) => y,
                Some(step) => flush(flush(y) + L::splat(step)),
            };
            let is_finite = x.is_finite() & level.is_finite() & z.is_finite();
            let window = Window { bottom: L::splat(-NOWHERE), top: level, sill: L::splat(-NOWHERE) };
            columns.place(at, Vector([x, level, z]), window, is_finite);
        }
    }
}

impl Sieve for Each<Resting> {
    #[inline(always)]
    fn keeps<L: Lanes>(&self, owner: usize, corners: [Vector<L>; 3]) -> L::Mask {
        let (is_near, key) = self[owner].enter(&Boxes::around(corners));
        is_near & key.le(L::splat(self[owner].best.key))
    }
}

impl Searches for Each<Resting> {
    const IS_SIGNED: bool = true;

    inline! {
        fn enter<L: Lanes>(&self, owner: usize, boxes: &Boxes<L>) -> (L::Mask, L) { self[owner].enter(boxes) }
        fn bounds<L: Lanes>(&self, owners: L::Int) -> L { L::load_quads(|lane| [self[owners.lane(lane) as usize % BLOCK].best.key, 0.0, 0.0, 0.0])[0] }
        fn wants_order(&self) -> bool { true }
        fn finish_alone(&mut self, tree: &MeshTree, owner: usize) { walk(tree, tree.root(), &mut self[owner]) }
    }

    #[inline(always)]
    fn test<L: Lanes>(&mut self, tree: &MeshTree, owners: L::Int, slots: L::Int, wanted: L::Mask) {
        let owners = owners.lanes();
        let [x, z, radius, limit] = L::load_quads(|lane| {
            let Resting { point: [x, z], radius, limit, .. } = self[owners[lane] as usize % BLOCK];
            [x, z, radius, limit]
        });
        let (spheres, (corners, triangles)) =
            (Resting { point: [x, z], radius, limit, best: Found::NOTHING }, tree.gather::<L>(slots));
        let keys = L::splat(0.0) - rest_on_triangle(&spheres, corners).height;
        for lane in lanes_of::<L>(wanted & keys.lt(L::splat(NOWHERE))) {
            self[owners[lane] as usize % BLOCK].best.take(found_in(
                slots.lane(lane),
                keys.lane(lane),
                triangles.lane(lane),
            ));
        }
    }
}
