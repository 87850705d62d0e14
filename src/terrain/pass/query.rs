//! A query that is bound to a terrain and to the caller's buffers.

use std::sync::Arc;

use crate::base::{Error, ErrorKind, Result};
use crate::gpu::{Amount, BoundPass, Command, Gpu, Part, Task, Wiring};
use crate::query::{Clamp, Question, Turn, Up};
use crate::terrain::{Backend, Terrain};

pub(crate) struct QueryPass {
    pub gpu: Arc<Gpu>,
    pub wiring: Wiring,
    pub(super) bound: BoundPass,
    is_north_up: bool,
}

impl QueryPass {
    pub fn new(
        terrain: &Terrain,
        question: Question,
        clamp: Option<Clamp>,
        parts: Vec<Part>,
    ) -> Result<Self> {
        let gpu = Arc::clone(gpu_of(terrain.backend())?);
        let wiring = Wiring { question, clamp, turn: Turn::default(), parts }.checked()?;
        let task = terrain.task(&gpu, question)?;
        Self::bound(gpu, task, wiring, terrain.map().is_north_up())
    }

    fn bound(gpu: Arc<Gpu>, task: Task, wiring: Wiring, is_north_up: bool) -> Result<Self> {
        BoundPass::new(&gpu, task, &wiring).map(|bound| Self { gpu, wiring, bound, is_north_up })
    }

    pub fn with_up(self, up: Up) -> Result<Self> {
        let turn = Turn { up, reverses_z: self.is_north_up && up == Up::Z };
        Self::bound(
            self.gpu,
            self.bound.task().clone(),
            Wiring { turn, ..self.wiring }.checked()?,
            self.is_north_up,
        )
    }

    pub fn record(&mut self, terrain: &Terrain, amount: &Amount, commands: &mut Vec<Command>) -> Result<()> {
        if !Arc::ptr_eq(&self.gpu, gpu_of(terrain.backend())?) {
            return Err(Error::input("the terrain is not on the backend that this pass was made for"));
        }
        let task = terrain.task(&self.gpu, self.wiring.question)?;
        if !self.bound.serves(&task) {
            let turn = Turn::new(self.wiring.turn.up, terrain.map(), false);
            let wiring = Wiring { turn, ..self.wiring.clone() };
            *self = Self::bound(Arc::clone(&self.gpu), task, wiring, terrain.map().is_north_up())?;
        }
        self.bound.record(&self.gpu, amount, commands)
    }
}

pub(crate) fn gpu_of(backend: &Backend) -> Result<&Arc<Gpu>> {
    backend.gpu.as_ref().ok_or_else(|| Error::new(ErrorKind::NoAdapter, "the backend has no GPU"))
}
