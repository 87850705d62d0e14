//! Queries on your buffers, recorded into your encoder.

use super::items::{Count, Items, recorded};
use super::snapshot::Snapshot;
use super::{gpu_of, wgpu};
use crate::base::Result;
use crate::gpu::Part;
use crate::query::{Clamp, Collision, Probe, Question, Report, Up};
use crate::terrain::Terrain;
use crate::terrain::pass::QueryPass;

/// A query, bound to a terrain and to your buffers. Make it once, and record it every frame.
///
/// Recording submits nothing, waits for nothing and makes no buffer. Passes in one submit do not disturb each other,
/// nor do two recordings of one. Bytes outside the fields that a pass writes stay as they are.
///
/// The buffers need `STORAGE`. Queries and answers may be fields of the same items. Each constructor fails, and says
/// why, for a wrong usage, alignment or range, for a backend without a GPU, and as its twin on [`Terrain`] does.
#[allow(clippy::missing_errors_doc)]
pub struct Pass(QueryPass);

/// Where the parts of your particles lie: see [`Particle`](crate::Particle).
///
/// Each part may be in a buffer of its own. It is fastest if all but the previous positions are fields of the same
/// items: otherwise the pass copies them together and back, through up to 20 MB of its own.
#[derive(Clone, Copy, Debug)]
pub struct Particles<'a> {
    previous: Items<'a>,
    positions: Items<'a>,
    velocities: Option<Items<'a>>,
    impacts: Option<Items<'a>>,
    radii: Option<Items<'a>>,
    touches: Option<Items<'a>>,
}

impl<'a> Particles<'a> {
    /// Each is three `f32`.
    pub const fn new(previous: Items<'a>, positions: Items<'a>) -> Self {
        Self { previous, positions, velocities: None, impacts: None, radii: None, touches: None }
    }

    /// Three `f32`.
    #[must_use]
    pub const fn with_velocities(self, velocities: Items<'a>) -> Self {
        Self { velocities: Some(velocities), ..self }
    }

    /// A `u32`. A particle whose search is too long for a shader stays where it was, and
    /// gets the bits of [`Miss::Unfinished`](crate::Miss::Unfinished) here.
    #[must_use]
    pub const fn with_impacts(self, impacts: Items<'a>) -> Self {
        Self { impacts: Some(impacts), ..self }
    }

    /// An `f32`, in place of the rule's radius. A particle whose radius is out of
    /// range is left as it is.
    #[must_use]
    pub const fn with_radii(self, radii: Items<'a>) -> Self {
        Self { radii: Some(radii), ..self }
    }

    /// A [`Touch`](crate::Touch).
    #[must_use]
    pub const fn with_touches(self, touches: Items<'a>) -> Self {
        Self { touches: Some(touches), ..self }
    }
}

impl Pass {
    /// As [`Terrain::heights`]: from two `f32` to a [`Height`](crate::Height).
    pub fn heights(terrain: &Terrain, points: Items, heights: Items) -> Result<Self> {
        Self::between(
            terrain,
            Question::Heights { normals: None },
            [("points", points), ("heights", heights)],
        )
    }

    /// As [`Terrain::floors`]: from three `f32` to a [`Height`](crate::Height).
    pub fn floors(terrain: &Terrain, positions: Items, probe: Probe, heights: Items) -> Result<Self> {
        let question = Question::Drop { probe: probe.checked()?, has_details: false };
        Self::between(terrain, question, [("positions", positions), ("heights", heights)])
    }

    /// As [`Terrain::contacts`]: from three `f32` to a [`Contact`](crate::Contact).
    pub fn contacts(terrain: &Terrain, positions: Items, probe: Probe, contacts: Items) -> Result<Self> {
        let question = Question::Drop { probe: probe.checked()?, has_details: true };
        Self::between(terrain, question, [("positions", positions), ("contacts", contacts)])
    }

    /// As [`Terrain::cast`]: from a [`Segment`](crate::Segment) to a [`Hit`](crate::Hit).
    ///
    /// It cannot see your segments, so it runs the shader that can sweep spheres. If there are none, say so with
    /// [`Items::without_radii`].
    pub fn cast(terrain: &Terrain, segments: Items, hits: Items) -> Result<Self> {
        let question = Question::Cast { may_have_radii: !segments.are_lines, has_details: true };
        Self::between(terrain, question, [("segments", segments), ("hits", hits)])
    }

    /// As [`Terrain::lines_of_sight`]: from a [`Segment`](crate::Segment) to a `u32` that is 1 if it is clear, and else
    /// 0. A search that is too long for a shader counts as blocked; [`cast`](Self::cast) tells the two apart.
    pub fn lines_of_sight(terrain: &Terrain, segments: Items, are_clear: Items) -> Result<Self> {
        let question = Question::Cast { may_have_radii: !segments.are_lines, has_details: false };
        Self::between(terrain, question, [("segments", segments), ("answers", are_clear)])
    }

    /// As [`Terrain::clamp`]: writes the height among three `f32`. A search too long for a shader counts as a miss.
    pub fn clamp(terrain: &Terrain, positions: Items, rule: Clamp) -> Result<Self> {
        let (rule, parts) = (rule.checked()?, positions.parts("positions", [0, 0, 3], false)?);
        Self::new(terrain, Question::Drop { probe: rule.probe, has_details: false }, Some(rule), parts)
    }

    /// As [`Terrain::collide_with`]. It sees the motion of the frame in which it is submitted.
    pub fn collide(terrain: &Terrain, particles: Particles, rule: Collision) -> Result<Self> {
        let Particles { previous, positions, velocities, impacts, radii, touches } = particles;
        let mut parts = Vec::new();
        for (items, name, words, is_written) in [
            (Some(previous), "previous positions", [0, 0, 3], false),
            (Some(positions), "positions", [0, 3, 3], true),
            (velocities, "velocities", [0, 6, 3], true),
            (impacts, "impacts", [0, 9, 1], true),
            (touches, "touches", [1, 0, 8], true),
            (radii, "radii", [2, 0, 1], false),
        ] {
            parts.extend(items.map_or(Ok(Vec::new()), |items| items.parts(name, words, is_written))?);
        }
        let question = Question::Collide {
            rule: rule.checked()?,
            has_radii: radii.is_some(),
            has_touches: touches.is_some(),
        };
        Self::new(terrain, question, None, parts)
    }

    fn between(terrain: &Terrain, question: Question, items: [(&'static str, Items); 2]) -> Result<Self> {
        let mut parts = Vec::new();
        for (column, ((name, items), role)) in items.into_iter().zip(question.roles()).enumerate() {
            parts.extend(items.parts(name, [column, 0, role.words], role.is_written)?);
        }
        Self::new(terrain, question, None, parts)
    }

    fn new(terrain: &Terrain, question: Question, clamp: Option<Clamp>, parts: Vec<Part>) -> Result<Self> {
        gpu_of(terrain.backend())?;
        QueryPass::new(terrain, question, clamp, parts).map(Self)
    }

    /// Says which axis points up in all that the pass reads and writes, as [`Terrain::views`] does for `f32`.
    pub fn with_up(self, up: Up) -> Result<Self> {
        self.0.with_up(up).map(Self)
    }

    /// Records the pass, for the ground as it is when the encoder is submitted.
    ///
    /// The terrain may be another than the pass was made for, if it has the same backend. The pass then asks that one,
    /// and binds its buffers anew, which costs as much as making a pass. So keep a pass for each terrain that you ask
    /// in every frame.
    ///
    /// A terrain is uploaded again for its first cast or smooth normal, and a grid for its first bits for each cell.
    /// Its first [`begin_frame`](Terrain::begin_frame) adds a last pose. Each of those reaches the next recording, which
    /// binds the new buffers, and not one that is already in an encoder.
    ///
    /// # Errors
    /// The count is more than there is room for, the terrain is on another backend, or the device is lost.
    pub fn record(
        &mut self,
        terrain: &Terrain,
        encoder: &mut wgpu::CommandEncoder,
        count: Count,
    ) -> Result<()> {
        let amount = count.within(self.0.wiring.len())?;
        recorded(&self.0.gpu.clone(), encoder, |commands| self.0.record(terrain, &amount, commands))
    }

    /// As [`record`](Self::record), with copies for [`check`](Self::check). The buffers need `COPY_SRC` too.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or a buffer lacks that usage.
    pub fn record_checked(
        &mut self,
        terrain: &Terrain,
        encoder: &mut wgpu::CommandEncoder,
        count: Count,
    ) -> Result<Snapshot> {
        let amount = count.within(self.0.wiring.len())?;
        recorded(&self.0.gpu.clone(), encoder, |commands| self.0.record_checked(terrain, &amount, commands))
            .map(Snapshot)
    }

    /// After the submit, checks every answer against the CPU's bits and the f64 reference, and that the bytes between
    /// the answers and beyond the count are as they were. This waits for the copies.
    ///
    /// # Errors
    /// Something differs, the GPU fails, or the ground has changed since the recording.
    pub fn check(&self, terrain: &Terrain, snapshot: Snapshot) -> Result<Report> {
        self.0.check(terrain, snapshot.0)
    }
}

impl std::fmt::Debug for Pass {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let reads = &self.0.wiring.parts[0].field;
        f.debug_struct("Pass").field("reads", &reads.name).field("len", &reads.len).finish_non_exhaustive()
    }
}
