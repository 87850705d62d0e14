//! All that is built to search a mesh, and how it is kept in step as the mesh moves.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock};

use super::bins::Bins;
use super::bounds::Bounds;
use super::bvh::Bvh;
use super::rings::rings;
use super::slabs::slabs;
use super::split::GRAIN;
use crate::base::{exclusive, fork};
use crate::ground::TriMesh;

/// The bins get what the hierarchy leaves of this many bytes for each triangle, and a little more for a small mesh.
const BYTES_EACH: usize = 64;
const SPARE_BYTES: usize = 2048;

/// The hierarchy is built afresh once its boxes overlap this many times as much as they did.
const MOST_DECAY: f32 = 1.7;

pub(crate) struct MeshIndex {
    pub bvh: Bvh,
    /// The length of a middling triangle.
    pub grain: f32,
    bins: OnceLock<Bins>,
    /// After a large move: the memory of the old bins, and how many columns have done without them.
    old_bins: Mutex<Bins>,
    unbinned: AtomicUsize,
    /// Built when a smooth normal is first asked for.
    rings: OnceLock<Vec<u32>>,
    /// [`Bvh::overlap`] as it was at first, and the vertices that have moved since it was last looked at.
    first_overlap: usize,
    unchecked: usize,
    /// Whether a copy relies on the hierarchy's keeping its nodes.
    is_pinned: AtomicBool,
}

impl MeshIndex {
    pub fn new(mesh: &TriMesh, is_threaded: bool) -> Self {
        let is_threaded = is_threaded && mesh.triangles().len() >= GRAIN;
        let (mut bvh, mut bins) = (Bvh::new(mesh, is_threaded), Bins::default());
        let ((), slabs) =
            fork(is_threaded, || bins.fill(&bvh, bytes_for_bins(&bvh), is_threaded), || slabs(&bvh));
        (1..).zip(&slabs).for_each(|(number, &(branch, _))| bvh.branches[branch].slab = number);
        bvh.slabs = slabs.iter().map(|&(_, slab)| slab).collect();

        let mut lengths: Vec<_> = bvh
            .sample::<64>()
            .map(|triangle| Bounds::around(triangle.corners()).size().max_element())
            .collect();
        lengths.sort_unstable_by(f32::total_cmp);
        Self::of(lengths[lengths.len() / 2], bvh.overlap(), bvh, bins.into())
    }

    fn of(grain: f32, first_overlap: usize, bvh: Bvh, bins: OnceLock<Bins>) -> Self {
        let (old_bins, unbinned, rings, unchecked, is_pinned) = Default::default();
        Self { bvh, grain, bins, old_bins, unbinned, rings, first_overlap, unchecked, is_pinned }
    }

    /// A copy that will always have the same nodes. It has no bins until it is asked for columns.
    pub fn twin(&self) -> Self {
        let twin = Self::of(self.grain, self.first_overlap, self.pinned().clone(), OnceLock::new());
        twin.pinned();
        twin
    }

    /// The hierarchy, which from now on keeps its nodes.
    pub fn pinned(&self) -> &Bvh {
        self.is_pinned.store(true, Relaxed);
        &self.bvh
    }

    pub fn rings(&self, mesh: &TriMesh) -> &[u32] {
        self.rings.get_or_init(|| rings(mesh, &self.bvh))
    }

    #[inline(always)]
    pub fn bins(&self) -> Option<&Bins> {
        self.bins.get()
    }

    /// The bins, for so many columns. After a large move they are made again once they would have paid for themselves.
    pub fn bins_for(&self, columns: usize) -> Option<&Bins> {
        let is_due = || self.unbinned.fetch_add(columns, Relaxed) > 2 * self.bvh.triangles.len();
        // Other threads go on with the tree meanwhile.
        if self.bins().is_none()
            && is_due()
            && let Ok(mut old) = self.old_bins.try_lock()
        {
            self.bins.get_or_init(|| {
                old.fill(&self.bvh, bytes_for_bins(&self.bvh), false);
                std::mem::take(&mut old)
            });
        }
        self.bins()
    }

    /// `moved` lists the vertices that have, in order, unless any may have.
    pub fn follow(&mut self, mesh: &TriMesh, moved: Option<&[u32]>) {
        match self.bins.get_mut().filter(|_| moved.is_some()) {
            Some(bins) => self.bvh.refit(mesh, moved, &mut |triangle| bins.spoil(triangle)),
            None => self.bvh.refit(mesh, moved, &mut |_| ()),
        }
        if self.bins().is_some_and(|bins| moved.is_none() || bins.is_spoiled()) {
            *exclusive(&mut self.old_bins) = self.bins.take().unwrap_or_default();
        }
        if moved.is_none() || self.bins().is_some() {
            *self.unbinned.get_mut() = 0;
        }

        self.unchecked += moved.map_or(mesh.vertices().len(), <[u32]>::len);
        if self.unchecked > mesh.vertices().len() / 32 && !*self.is_pinned.get_mut() {
            self.unchecked = 0;
            if self.bvh.overlap() as f32 > MOST_DECAY * self.first_overlap as f32 {
                *self = Self::new(mesh, false);
            }
        }
    }
}

fn bytes_for_bins(bvh: &Bvh) -> usize {
    let (count, taken) =
        (bvh.slots().len(), size_of_val(&bvh.triangles[..]) + size_of_val(&bvh.branches[..]));
    (BYTES_EACH * count + SPARE_BYTES).saturating_sub(taken).max(10 * count + 64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::MAX_DEPTH;

    /// Loose triangles, each a unit wide, at `place(k)`.
    fn scattered(count: u32, place: impl Fn(u32) -> [f32; 3]) -> TriMesh {
        let corners = |[x, y, z]: [f32; 3]| [[x, y, z], [x, y, z + 1.0], [x + 1.0, y, z]];
        TriMesh::new(
            (0..count).map(place).flat_map(corners),
            (0..count).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]),
        )
        .unwrap()
    }

    fn in_rows(k: u32) -> [f32; 3] {
        [(k % 64) as f32, 0.0, (k / 64) as f32]
    }

    #[test]
    fn hierarchy_is_no_deeper_than_a_walk_can_go() {
        // Each cut can take off just one size.
        let sizes = (0..88 * 16).map(|k| 5e8 * 0.5f32.powi(k / 16));
        let corners = sizes.flat_map(|size| [[0.0; 3], [0.0, 0.0, size], [size, size, 0.0]]);
        let mesh = TriMesh::new(corners, (0..88 * 16).map(|k| [3 * k, 3 * k + 1, 3 * k + 2])).unwrap();
        let depth = MeshIndex::new(&mesh, false).bvh.level_ends.len();
        assert!((MAX_DEPTH / 2..=MAX_DEPTH).contains(&depth), "{depth}");
    }

    #[test]
    fn small_move_keeps_the_bins_and_a_large_one_gets_them_back_when_they_would_pay() {
        let mut index = MeshIndex::new(&scattered(4096, in_rows), false);
        index.follow(
            &scattered(4096, |k| if k == 9 { [30.0, 1.0, 30.0] } else { in_rows(k) }),
            Some(&[27, 28, 29]),
        );
        assert!(index.bins().is_some());
        index.follow(&scattered(4096, |k| in_rows(k).map(|at| 1.01 * at)), None);
        assert_eq!([9000, 1].map(|columns| index.bins_for(columns).is_some()), [false, true]);
    }

    #[test]
    fn hierarchy_is_built_afresh_when_neighbours_part_unless_it_has_a_twin() {
        let (tidy, shuffled) = (scattered(4096, in_rows), scattered(4096, |k| in_rows(k * 1237 % 4096)));
        let mut index = MeshIndex::new(&tidy, false);
        let (first, mut twin) = (index.bvh.overlap(), MeshIndex::new(&tidy, false).twin());
        index.follow(&shuffled, None);
        twin.follow(&shuffled, None);
        assert!(index.bvh.overlap() < 2 * first && twin.bvh.overlap() > 10 * first);
    }
}
