//! The queries that go straight down.

use bytemuck::Pod;

use super::{Terrain, as_arrays, check_room};
use crate::base::Result;
use crate::cpu;
use crate::ground::Ground;
use crate::query::{Column, Contact, Height, Miss, Normals, Probe, Query, Question, Report};

impl Terrain {
    /// The topmost ground at one point `[x, z]`. This never allocates.
    #[inline]
    pub fn height(&self, point: impl Into<[f32; 2]>) -> Height {
        let [x, z] = point.into();
        match self.ground() {
            Ground::Grid(field) => cpu::height(field, [x, z]),
            _ => self.backend.cpu.drop_one(self.scene(), [x, 0.0, z], Probe::topmost(), false).height,
        }
    }

    /// The topmost ground at each point `[x, z]`.
    ///
    /// ```
    /// use trueground::{Backend, Height, Heightfield, Miss, Terrain};
    ///
    /// let terrain = Terrain::new(Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2])?, &Backend::auto())?;
    /// let mut heights = [Height::default(); 2];
    /// terrain.heights(&[[0.5, 0.5], [7.0, 0.5]], &mut heights)?;
    /// assert_eq!(heights.map(Height::get), [Ok(2.0), Err(Miss::Outside)]);
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The slices differ in length, the GPU fails, or verification does.
    pub fn heights<P: Pod + Into<[f32; 2]>>(&self, points: &[P], heights: &mut [Height]) -> Result<Report> {
        check_room(points.len(), heights.len(), ["points", "heights"])?;
        let columns = [Column::of(as_arrays::<P, 2>(points)), Column::of_mut(heights), Column::none()];
        self.answer(Query::new(Question::Heights { normals: None }, columns))
    }

    /// The topmost ground at each point `[x, z]`, and its upward unit normal. A miss gets the zero vector.
    ///
    /// On an edge, the face normal is that of the earliest of the triangles that meet there.
    ///
    /// # Errors
    /// As for [`heights`](Self::heights).
    pub fn heights_and_normals<P: Pod + Into<[f32; 2]>, N: Pod + From<[f32; 3]>>(
        &self,
        points: &[P],
        kind: Normals,
        heights: &mut [Height],
        normals: &mut [N],
    ) -> Result<Report> {
        const { assert!(size_of::<N>() == size_of::<[f32; 3]>(), "a normal must be three f32 without padding") };
        check_room(points.len(), heights.len(), ["points", "heights"])?;
        check_room(points.len(), normals.len(), ["points", "normals"])?;
        let columns =
            [Column::of(as_arrays::<P, 2>(points)), Column::of_mut(heights), Column::of_mut(normals)];
        self.answer(Query::new(Question::Heights { normals: Some(kind) }, columns))
    }

    /// The height at which each position `[x, y, z]` lands.
    ///
    /// ```
    /// use trueground::{Backend, Height, Probe, Terrain, TriMesh};
    ///
    /// let storey = |y| [[0.0, y, 0.0], [0.0, y, 9.0], [9.0, y, 0.0]];
    /// let house = TriMesh::new([storey(0.0), storey(3.0)].concat(), [[0, 1, 2], [3, 4, 5]])?;
    /// let terrain = Terrain::new(house, &Backend::cpu())?;
    ///
    /// let mut floors = [Height::default(); 2];
    /// terrain.floors(&[[1.0, 1.0, 1.0], [1.0, 2.8, 1.0]], Probe::step(0.3), &mut floors)?;
    /// assert_eq!(floors.map(Height::get), [Ok(0.0), Ok(3.0)]);
    /// assert_eq!(terrain.floor([1.0, 1.0, 1.0], Probe::step(0.3)), floors[0]);
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`heights`](Self::heights), or the probe's step or radius is out of range.
    pub fn floors<P: Pod + Into<[f32; 3]>>(
        &self,
        positions: &[P],
        probe: Probe,
        heights: &mut [Height],
    ) -> Result<Report> {
        check_room(positions.len(), heights.len(), ["positions", "heights"])?;
        self.drop_all(as_arrays(positions), probe, Column::of_mut(heights))
    }

    /// As [`floors`](Self::floors), with each landing's normal, triangle and weights.
    ///
    /// # Errors
    /// As for [`floors`](Self::floors).
    pub fn contacts<P: Pod + Into<[f32; 3]>>(
        &self,
        positions: &[P],
        probe: Probe,
        contacts: &mut [Contact],
    ) -> Result<Report> {
        check_room(positions.len(), contacts.len(), ["positions", "contacts"])?;
        self.drop_all(as_arrays(positions), probe, Column::of_mut(contacts))
    }

    /// The height at which one position lands. A step or radius that is out of range gives [`Miss::NonFinite`].
    pub fn floor(&self, position: impl Into<[f32; 3]>, probe: Probe) -> Height {
        self.drop_one(position.into(), probe, false).height
    }

    /// As [`floor`](Self::floor), with the landing's normal, triangle and weights.
    pub fn contact(&self, position: impl Into<[f32; 3]>, probe: Probe) -> Contact {
        self.drop_one(position.into(), probe, true)
    }

    fn drop_one(&self, position: [f32; 3], probe: Probe, with_details: bool) -> Contact {
        match probe.checked() {
            Ok(probe) => self.backend.cpu.drop_one(self.scene(), position, probe, with_details),
            Err(_) => Miss::NonFinite.into(),
        }
    }

    fn drop_all(&self, positions: &[[f32; 3]], probe: Probe, answers: Column) -> Result<Report> {
        let question = Question::Drop { probe: probe.checked()?, has_details: answers.words() > 1 };
        self.answer(Query::new(question, [Column::of(positions), answers, Column::none()]))
    }
}
