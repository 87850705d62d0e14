//! The pose that the ground had when the frame began.
//!
//! It is a second terrain, which takes each change one frame late. So it is refitted or edited as the first one is, on
//! the same processor and at the same cost.

use std::ops::Range;

use super::Terrain;
use crate::base::{Error, Result, exclusive, flush, lock};
use crate::cpu::{LastPose, Poses};
use crate::gpu::{Gpu, ResidentGround};
use crate::ground::{Edit, Ground};

const SHORTEST_FRAME: f32 = 1e-6;

pub(super) struct Frame {
    pub last: Terrain,
    frame_rate: f32,
    has_moved: bool,
    /// Of a grid: the rectangles of samples that have been edited since, and the cells around them all.
    edited: Vec<[Range<u32>; 2]>,
    cells: [[u32; 2]; 2],
}

const NO_CELLS: [[u32; 2]; 2] = [[u32::MAX, 0]; 2];

impl Terrain {
    /// Begins a frame of `seconds`, in which the ground moves from the pose that it has now to the one that
    /// [`set_positions`](Self::set_positions), [`edit`](Self::edit) or [`move_parts`](Self::move_parts) then give it.
    ///
    /// Until the next call, every [`collide`](Self::collide) sees that same motion. The ground pushes and carries
    /// particles instead of passing through them, and gives them its velocity, in lengths a second. With
    /// `f32::INFINITY` it gives them none. Other queries see only the new pose.
    ///
    /// The first call makes a second copy of a grid or a mesh, and after that each change to it costs twice. A world
    /// needs no copy.
    ///
    /// ```
    /// use trueground::{Backend, Collision, Edit, Heightfield, Particle, Terrain};
    ///
    /// let mut terrain = Terrain::new(Heightfield::new([0.0; 4], [2, 2])?, &Backend::cpu())?;
    /// terrain.begin_frame(0.5)?;
    /// terrain.edit(Edit::heights([0, 0], [2, 2], &[1.0; 4]))?;
    ///
    /// let mut particles = [Particle { previous: [0.3, 0.5, 0.6], position: [0.3, 0.5, 0.6], ..Default::default() }];
    /// terrain.collide(&mut particles, Collision::slide())?;
    /// assert_eq!(particles[0].velocity, [0.0, 2.0, 0.0]);
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// The time is under a microsecond or NaN; nothing has changed then. Or the GPU fails.
    pub fn begin_frame(&mut self, seconds: f32) -> Result<()> {
        if seconds.is_nan() || seconds < SHORTEST_FRAME {
            return Err(Error::input(format!(
                "the frame lasts {seconds:?} seconds; it must be at least {SHORTEST_FRAME:e}"
            )));
        }
        if self.world().is_some() {
            return self.change_world(None, |contents| {
                contents.begin_frame(flush(1.0 / seconds));
                Ok(())
            });
        }
        let mut frame = self.frame.take().unwrap_or_else(|| {
            Box::new(Frame {
                last: self.twin(),
                frame_rate: 0.0,
                has_moved: false,
                edited: Vec::new(),
                cells: NO_CELLS,
            })
        });
        let caught_up = self.bring_up(&mut frame);
        (frame.frame_rate, frame.has_moved, frame.cells) = (flush(1.0 / seconds), false, NO_CELLS);
        self.revision += 1;
        caught_up.and(self.frame.insert(frame).tell_gpu())
    }

    /// Gives the last pose all that has changed. The CPU's copy takes it even if the GPU fails.
    fn bring_up(&mut self, frame: &mut Frame) -> Result<()> {
        let Some(Ground::Grid(field)) = self.scene.get().map(|scene| &scene.ground) else {
            return if frame.has_moved {
                frame.last.take_pose_of(exclusive(&mut self.motion))
            } else {
                Ok(())
            };
        };
        let mut outcome = Ok(());
        for rectangle in frame.edited.drain(..) {
            let edit = Edit::of_samples(rectangle);
            let scene = frame.last.scene.get_mut().expect("a grid is never stale");
            scene.copy_samples(field, &edit);
            outcome = outcome.and(frame.last.send_edit(&edit));
        }
        outcome
    }

    /// Notes a change that has just been made. Diagonals and holes are no motion, so both poses take them at once.
    pub(super) fn note_change(&mut self, edit: Option<Edit>) -> Result<()> {
        let Some(frame) = &mut self.frame else { return Ok(()) };
        let had_moved = frame.has_moved;
        match (edit, self.scene.get().map(|scene| &scene.ground)) {
            (Some(edit), _) if !edit.is_of_samples() => frame.last.edit(edit)?,
            (Some(edit), Some(Ground::Grid(field))) => {
                for (all, own) in frame.cells.iter_mut().zip(field.cells_touched_by(&edit)) {
                    *all = [all[0].min(own.start), all[1].max(own.end)];
                }
                frame.edited.push(edit.rectangle());
                // However long a frame goes on, its list costs no more than the ground that it covers.
                if frame.edited.len() > 4096 {
                    frame.edited.splice(.., [frame.cells.map(|[start, end]| start..end + 1)]);
                }
                frame.has_moved = true;
            }
            _ => frame.has_moved = true,
        }
        if frame.has_moved == had_moved { Ok(()) } else { frame.tell_gpu() }
    }

    pub(crate) fn poses(&self) -> Poses<'_> {
        let last = self.frame.as_ref().filter(|frame| frame.has_moved).map(|frame| LastPose {
            scene: frame.last.scene(),
            frame_rate: frame.frame_rate,
            cells: frame.cells,
        });
        Poses { now: self.scene(), last }
    }
}

impl Frame {
    /// The last pose on the GPU, uploaded now if it is not there yet.
    pub fn resident(&self, gpu: &Gpu) -> Result<ResidentGround> {
        let mut resident = lock(&self.last.residence.ground);
        if let Some(ground) = &*resident {
            return Ok(ground.clone());
        }
        let ground =
            ResidentGround::new(gpu, self.last.scene(), matches!(self.last.ground(), Ground::Grid(_)))?;
        ground.set_motion(gpu, self.has_moved.then_some(self.frame_rate))?;
        Ok(resident.insert(ground).clone())
    }

    /// After a failure the GPU's copy is dropped, so it is never left behind the CPU's.
    fn tell_gpu(&mut self) -> Result<()> {
        let (mut resident, backend) = (lock(&self.last.residence.ground), &self.last.backend);
        let (Some(gpu), Some(ground)) = (&backend.gpu, resident.take()) else { return Ok(()) };
        let told = ground.set_motion(gpu, self.has_moved.then_some(self.frame_rate));
        *resident = told.is_ok().then_some(ground);
        if backend.is_auto { Ok(()) } else { told }
    }
}
