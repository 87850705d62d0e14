//! Grids that change.

use super::Terrain;
use crate::base::{Error, Result, lock};
use crate::ground::Edit;

impl Terrain {
    /// Changes a rectangle of a grid, at a cost in proportion to the rectangle. The terrain then answers, to the bit,
    /// as one built with those values does.
    ///
    /// On a GPU the change is queued, and so holds for all of the next submit. A grid without bits for each cell
    /// gets them at the first diagonal or hole that needs them, and that once it is uploaded again.
    ///
    /// ```
    /// use trueground::{Backend, Edit, Heightfield, Terrain};
    ///
    /// let mut terrain = Terrain::new(Heightfield::new([0.0, 0.0, 0.0, 4.0], [2, 2])?, &Backend::auto())?;
    /// terrain.edit(Edit::heights([1, 1], [1, 1], &[8.0]))?;
    /// assert_eq!(terrain.height([0.5, 0.5]).get(), Ok(4.0));
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The ground is no grid, the rectangle does not fit or has another count of values, or a height cannot be stored;
    /// nothing has changed then. Or the GPU fails.
    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        let scene = self.scene.get_mut().ok_or_else(|| Error::input(crate::cpu::MESH_IS_NOT_EDITED))?;
        scene.edit(&edit)?;
        self.revision += 1;
        let sent = self.send_edit(&edit);
        sent.and(self.note_change(Some(edit)))
    }

    /// After a failure the GPU's copy is dropped, so it is never left behind the CPU's.
    pub(super) fn send_edit(&mut self, edit: &Edit) -> Result<()> {
        let mut resident = lock(&self.residence.ground);
        let (Some(gpu), Some(ground), Some(scene)) = (&self.backend.gpu, resident.take(), self.scene.get())
        else {
            return Ok(());
        };
        match ground.edited(gpu, scene, edit) {
            Ok(ground) => *resident = Some(ground),
            Err(error) if !self.backend.is_auto => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }
}
