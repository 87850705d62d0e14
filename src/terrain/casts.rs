//! The queries that go along a path.

use super::{Terrain, check_room};
use crate::base::Result;
use crate::query::view::{Frame, Layout};
use crate::query::{Column, Hit, NoHit, Query, Question, Report, Segment, Turn};

impl Terrain {
    /// The first contact on each path. Triangles are hit from either side, and nothing slips between two of them.
    ///
    /// A start that has been clamped to the ground can leave it, or slide along it, and is hit at t = 0 if it heads
    /// into it. A segment that comes down to end on the ground is hit at t = 1.
    ///
    /// ```
    /// use trueground::{Backend, Heightfield, Hit, Segment, Terrain};
    ///
    /// let peak = Heightfield::new([0.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0], [3, 3])?;
    /// let terrain = Terrain::new(peak, &Backend::cpu())?;
    ///
    /// let mut hits = [Hit::default()];
    /// terrain.cast(&[Segment::new([0.0, 1.0, 1.0], [2.0, 1.0, 1.0])], &mut hits)?;
    /// assert_eq!(hits[0].get()?.t, 0.125);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The slices differ in length, the GPU fails, or verification does.
    pub fn cast(&self, segments: &[Segment], hits: &mut [Hit]) -> Result<Report> {
        check_room(segments.len(), hits.len(), ["segments", "hits"])?;
        let columns = [Column::of(segments), Column::of_mut(hits), Column::none()];
        self.answer(Query::new(self.casting(true, || have_radii(segments)), columns))
    }

    /// For each path, whether [`cast`](Self::cast) would say [`NoHit::Clear`]. It is cheaper: no impact is worked
    /// out, and a walk stops at any contact.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast).
    pub fn lines_of_sight(&self, segments: &[Segment], are_clear: &mut [bool]) -> Result<Report> {
        check_room(segments.len(), are_clear.len(), ["segments", "answers"])?;
        let mut answers =
            Layout::for_sightings(are_clear.into(), Frame { turn: Turn::default(), map: self.map() })?;
        let columns = [Column::of(segments), Column::viewed(&mut answers), Column::none()];
        self.answer(Query::new(self.casting(false, || have_radii(segments)), columns))
    }

    /// The first contact on one path.
    pub fn hit(&self, segment: Segment) -> Hit {
        self.backend.cpu.cast_one(self.scene(), &segment, true)
    }

    /// Whether nothing is in the way of one path.
    pub fn is_clear(&self, segment: Segment) -> bool {
        self.backend.cpu.cast_one(self.scene(), &segment, false).get() == Err(NoHit::Clear)
    }

    /// Only a GPU gains by knowing that there is no sweep, so only for one are the segments read.
    pub(super) fn casting(&self, has_details: bool, have_radii: impl FnOnce() -> bool) -> Question {
        Question::Cast { may_have_radii: self.backend.gpu.is_none() || have_radii(), has_details }
    }
}

pub(super) fn have_radii(segments: &[Segment]) -> bool {
    // By its bits, in case the thread takes a subnormal for 0.
    segments.iter().any(|segment| segment.radius.to_bits() as i32 > 0)
}
