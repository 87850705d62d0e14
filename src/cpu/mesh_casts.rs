//! Casts across a mesh, a block at a time.
//!
//! This is [`cast`](crate::kernel::cast::cast) for the ordinary case, in which it takes no detour: a sweep, or a line
//! that is not vertical, whose ends are plainly off the ground. Whatever is not ordinary is handed back.

use super::columns::{Columns, Window};
use super::crowd::Crowd;
use super::lines::Launch;
use super::sifting::BLOCK;
use super::slices::Sightings;
use super::travellers::Travellers;
use crate::kernel::arithmetic::flush;
use crate::kernel::cast::{clearance, comes_from_above, point_error, within_box};
use crate::kernel::column::height_at;
use crate::kernel::lanes::{Ints, Kernel, Lanes, Mask, lane_of};
use crate::kernel::mesh_tree::MeshTree;
use crate::kernel::search::{NOWHERE, Tree, lanes_of};
use crate::kernel::sweep::OVERLAP;
use crate::kernel::vector::{Vector, area_normal, rise};
use crate::query::{Hit, NoHit, Segment};

/// A bit for each cast of a block.
type Set = u128;

struct Block<'a, const IS_SPHERE: bool> {
    tree: &'a MeshTree<'a>,
    segments: &'a [Segment],
    columns: Columns,
    crowd: Crowd,
    travellers: Travellers<IS_SPHERE>,
    ordinary: Set,
    buried: Set,
}

/// Calls `handed_back` with the index of each cast that is left to answer.
pub(super) fn across_mesh(
    tree: &MeshTree,
    segments: &[Segment],
    answers: &mut Sightings,
    handed_back: &mut dyn FnMut(usize, &mut Sightings),
) {
    let has = |is_sphere: bool| segments.iter().any(|segment| (segment.radius > 0.0) == is_sphere);
    if has(false) {
        of_one_kind::<false>(tree, segments, answers, handed_back);
    }
    if has(true) {
        of_one_kind::<true>(tree, segments, answers, handed_back);
    }
}

#[inline(never)]
fn of_one_kind<const IS_SPHERE: bool>(
    tree: &MeshTree,
    all: &[Segment],
    answers: &mut Sightings,
    handed_back: &mut dyn FnMut(usize, &mut Sightings),
) {
    let mut block = Block::<IS_SPHERE> {
        tree,
        segments: &[],
        columns: Columns::EMPTY,
        crowd: Crowd::EMPTY,
        travellers: bytemuck::Zeroable::zeroed(),
        ordinary: 0,
        buried: 0,
    };
    block.travellers.any = !answers.has_details();
    for (first, segments) in (0..).step_by(BLOCK).zip(all.chunks(BLOCK)) {
        block.segments = segments;
        tree.isa.run(Prepare(&mut block));
        block.crowd.walk(tree, &mut block.travellers);
        match answers {
            Sightings::Hits(hits) => {
                tree.isa.run(Describe { block: &mut block, hits: &mut hits[first..][..segments.len()] })
            }
            Sightings::AreClear(are_clear) => tree
                .isa
                .run(Sight { block: &mut block, are_clear: &mut are_clear[first..][..segments.len()] }),
        }
        let mut rest = !block.ordinary & Set::MAX >> (BLOCK - segments.len());
        while let Some(k) = (rest != 0).then_some(rest.trailing_zeros() as usize) {
            match () {
                () if (segments[k].radius > 0.0) != IS_SPHERE => {}
                () if block.buried >> k & 1 == 1 => answers.set(first + k, NoHit::StartsInside.into()),
                () => handed_back(first + k, answers),
            }
            rest &= rest - 1;
        }
    }
}

/// The lanes of a vector from `at` on that are in a set.
#[inline(always)]
fn members<L: Lanes>(set: Set, at: usize) -> L::Mask {
    L::has(L::Int::splat((set >> at) as u32) >> L::lane_numbers(), 1)
}

/// The heights within `reach` of a position.
#[inline(always)]
fn around<L: Lanes>(Vector([_, y, _]): Vector<L>, reach: L) -> Window<L> {
    // Twice, for the rounding of the sums.
    Window { bottom: y - (reach + reach), top: y + (reach + reach), sill: y - (reach + reach) }
}

/// As [`around`], and down to the floor. Under the open sky nothing is buried, so there no floor is looked for.
#[inline(always)]
fn down_from<L: Lanes>(position: Vector<L>, reach: L) -> Window<L> {
    Window { bottom: L::splat(-NOWHERE), ..around(position, reach) }
}

#[inline(always)]
fn is_buried<L: Lanes>(columns: &Columns, at: usize) -> L::Mask {
    let [floor, roof] = keys::<L>(columns, at);
    floor.eq(L::splat(NOWHERE)) & roof.lt(L::splat(NOWHERE))
}

/// Looks at the ground over and under both ends, and enlists the casts that are ordinary.
struct Prepare<'a, 'b, const IS_SPHERE: bool>(&'a mut Block<'b, IS_SPHERE>);

impl<const IS_SPHERE: bool> Kernel for Prepare<'_, '_, IS_SPHERE> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Block { tree, segments, columns, crowd, travellers, ordinary, buried } = self.0;
        let (vectors, widest) = ((0..segments.len()).step_by(L::WIDTH), L::splat(greatest_clearance(tree)));
        let (mut aims, mut end_clearances, mut ends) = ([[0.0; BLOCK]; 3], [0.0; BLOCK], 0);
        (*ordinary, *buried, travellers.is_any_far) = (0, 0, false);
        for at in vectors.clone() {
            let launch @ Launch { from, aim, is_sphere, is_slanted, .. } = Launch::<L>::load(&segments[at..]);
            let wanted = launch.is_valid & if IS_SPHERE { is_sphere } else { is_slanted & !is_sphere };
            travellers.launch(tree, at, &launch, wanted);
            columns.place(
                at,
                from,
                if travellers.any { around(from, widest) } else { down_from(from, widest) },
                wanted,
            );
            (*ordinary, ends) =
                (*ordinary | Set::from(wanted.bits()) << at, ends | Set::from((!launch.is_ray).bits()) << at);
            launch.end_clearance.store(&mut end_clearances[at..]);
            aim.store(&mut aims, at);
        }
        // A line of sight that is blocked need not know whether it is buried, so that is asked last.
        if travellers.any {
            columns.search(tree, segments.len())
        } else {
            columns.search_down(tree, segments.len())
        }

        for at in vectors.clone() {
            let is_buried = is_buried::<L>(columns, at) & L::Mask::splat(!travellers.any);
            let is_nudged =
                may_be_nudged(tree, columns, at, L::splat(0.0) - L::load(&travellers.radii[at..]));
            *buried |= Set::from(is_buried.bits()) << at;
            *ordinary &= !(Set::from((is_buried | is_nudged).bits()) << at);

            let aim = Vector::load(&aims, at);
            columns.place(
                at,
                aim,
                around(aim, widest + L::load(&end_clearances[at..])),
                members::<L>(*ordinary & ends, at),
            );
        }
        columns.search(tree, segments.len());

        for at in vectors {
            let arrives = flush(L::splat(0.0) - keys::<L>(columns, at)[0]).eq(flush(L::load(&aims[1][at..])));
            let is_nudged = may_be_nudged(
                tree,
                columns,
                at,
                L::load(&end_clearances[at..]) - L::load(&travellers.radii[at..]),
            );
            *ordinary &= !(Set::from((is_nudged | arrives).bits()) << at);
            crowd.enlist::<L>(at, members::<L>(*ordinary, at));
        }
    }
}

/// No surface needs more.
#[inline(always)]
fn greatest_clearance(tree: &MeshTree) -> f32 {
    let [low, high] = tree.bounds();
    clearance(low.abs().max(high.abs()).0[1], tree.greatest_rise())
}

/// Of the floors and the roofs.
#[inline(always)]
fn keys<L: Lanes>(columns: &Columns, at: usize) -> [L; 2] {
    [L::load(&columns.nearest[0].keys[at..]), L::load(&columns.nearest[1].keys[at..])]
}

/// How far each position is over its floor, and under its roof.
#[inline(always)]
fn gaps<L: Lanes>(columns: &Columns, at: usize) -> [L; 2] {
    let ([floor, roof], y) = (keys::<L>(columns, at), flush(L::load(&columns.positions[1][at..])));
    [flush(flush(floor) + y), flush(flush(roof) - y)]
}

#[inline(always)]
fn may_be_nudged<L: Lanes>(tree: &MeshTree, columns: &Columns, at: usize, extra: L) -> L::Mask {
    let (keys, gaps, mut is_near) = (keys::<L>(columns, at), gaps::<L>(columns, at), L::Mask::splat(false));
    for side in 0..2 {
        let is_far = (clearance(keys[side], L::splat(tree.greatest_rise())) + extra).lt(gaps[side]);
        is_near = is_near | (keys[side].lt(L::splat(NOWHERE)) & !is_far);
    }
    is_near
}

/// Says of each ordinary cast whether it is clear: it has met nothing, and does not start inside.
struct Sight<'a, 'b, const IS_SPHERE: bool> {
    block: &'a mut Block<'b, IS_SPHERE>,
    are_clear: &'a mut [u32],
}

impl<const IS_SPHERE: bool> Kernel for Sight<'_, '_, IS_SPHERE> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { block: Block { tree, columns, travellers, ordinary, .. }, are_clear } = self;
        let (vectors, widest, mut clear) =
            ((0..are_clear.len()).step_by(L::WIDTH), L::splat(greatest_clearance(tree)), 0);
        for at in vectors.clone() {
            let is_open =
                members::<L>(*ordinary, at) & L::load(&travellers.best.keys[at..]).eq(L::splat(NOWHERE));
            let start = travellers.lines::<L>(at).start;
            columns.place(at, start, down_from(start, widest), is_open);
            clear |= Set::from(is_open.bits()) << at;
        }
        columns.search_down(tree, are_clear.len());
        for at in vectors {
            clear &= !(Set::from(is_buried::<L>(columns, at).bits()) << at);
            for lane in lanes_of::<L>(members::<L>(*ordinary, at)) {
                are_clear[at + lane] = (clear >> at) as u32 >> lane & 1;
            }
        }
    }
}

/// Gives each ordinary cast its impact on its best triangle, or says that it is clear.
struct Describe<'a, 'b, const IS_SPHERE: bool> {
    block: &'a mut Block<'b, IS_SPHERE>,
    hits: &'a mut [Hit],
}

impl<const IS_SPHERE: bool> Kernel for Describe<'_, '_, IS_SPHERE> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { block: Block { tree, columns, travellers, ordinary, .. }, hits } = self;
        let (zero, widest, mut errors) = (L::splat(0.0), L::splat(greatest_clearance(tree)), [0.0; BLOCK]);
        for (at, hits) in (0..BLOCK).step_by(L::WIDTH).zip(hits.chunks_mut(L::WIDTH)) {
            let (line, key, is_ordinary) = (
                travellers.lines::<L>(at),
                L::load(&travellers.best.keys[at..]),
                members::<L>(*ordinary, at),
            );
            let (corners, triangles) = tree.gather::<L>(L::Int::load(&travellers.best.slots[at..]));
            let is_hit = is_ordinary & zero.le(key) & key.lt(L::splat(NOWHERE));
            let (s, mut normal) =
                (if IS_SPHERE { key } else { flush(key) }.zeroed(!is_hit), area_normal(corners));
            let mut point = line.start + line.heading * s;
            if IS_SPHERE {
                let own = Vector::load(&travellers.normals, at);
                normal = Vector::select(zero.lt(own.largest_magnitude()), own, normal);
            } else {
                point = within_box(point, corners);
                let (error, mut is_in_doubt) =
                    (point_error(point, s), is_hit & comes_from_above(&line, normal));
                // No roof is nearer than a floor that the point lies exactly on, as it does on any level one.
                if let Some((is_covered, height)) = height_at(corners, [point.0[0], point.0[2]]) {
                    is_in_doubt = is_in_doubt & !(is_covered & height.eq(point.0[1]));
                }
                columns.place(at, point, around(point, error + widest), is_in_doubt);
                error.store(&mut errors[at..]);
            }

            let [clear, inside] = [NoHit::Clear, NoHit::StartsInside].map(|why| f32::from_bits(why.bits()));
            let t = L::select(
                is_hit,
                line.t(s),
                L::select(key.eq(L::splat(OVERLAP)), L::splat(inside), L::splat(clear)),
            );
            let (Vector([x, y, z]), Vector([a, b, c])) = (point, normal.unit());
            let mut words = [t.to_bits(); 8];
            for (k, value) in [(0, x), (1, y), (2, z), (4, a), (5, b), (6, c), (7, L::from_bits(triangles))] {
                words[k] = value.zeroed(!is_hit).to_bits();
            }
            for lane in lanes_of::<L>(is_ordinary) {
                hits[lane] = bytemuck::must_cast(lane_of(&words, lane));
            }
        }
        if IS_SPHERE {
            return;
        }

        // Rounding may have left a point of impact just under the ground.
        columns.search(tree, hits.len());
        for (at, hits) in (0..BLOCK).step_by(L::WIDTH).zip(hits.chunks_mut(L::WIDTH)) {
            let ([_, roof], [over, under]) = (keys::<L>(columns, at), gaps::<L>(columns, at));
            let is_nearer = roof.lt(L::splat(NOWHERE)) & under.lt(over);
            if is_nearer.any() {
                let (corners, _) = tree.gather::<L>(L::Int::load(&columns.nearest[1].slots[at..]));
                let is_near = under.le(L::load(&errors[at..]) + clearance(roof, rise(corners)));
                for lane in lanes_of::<L>(is_nearer & is_near) {
                    hits[lane].point[1] = roof.lane(lane);
                }
            }
        }
    }
}
