//! Stands in for the GPU module in builds without the `gpu` feature. No value of these types exists.

#[path = "shaders/mod.rs"]
pub(crate) mod shaders;

use crate::base::{Error, ErrorKind, Result};
use crate::cpu::Scene;
use crate::ground::Edit;
use crate::ground::cage::Plan;
use crate::query::{Processor, Request, Wire};

#[derive(Clone, Copy)]
pub(crate) struct Arithmetic;

impl Arithmetic {
    pub const FENCED: Self = Self;
    pub const SOFT_FLOAT: Self = Self;
}

pub(crate) enum Adapter {}

impl Adapter {
    pub fn all() -> Vec<Self> {
        Vec::new()
    }

    pub fn best() -> Result<Self> {
        Err(Error::new(ErrorKind::NoAdapter, "trueground was built without its `gpu` feature"))
    }

    pub async fn best_async() -> Result<Self> {
        Self::best()
    }

    pub fn processor(&self) -> Processor {
        match *self {}
    }
}

pub(crate) enum Gpu {}

impl Gpu {
    pub async fn open(adapter: &Adapter, _: Arithmetic) -> Result<Self> {
        match *adapter {}
    }

    pub fn name(&self) -> String {
        match *self {}
    }

    pub fn processor(&self) -> Processor {
        match *self {}
    }

    pub fn fallback(&self) -> Option<&str> {
        match *self {}
    }
}

#[derive(Clone)]
pub(crate) struct ResidentGround(std::convert::Infallible);

impl ResidentGround {
    pub fn new(gpu: &Gpu, _: &Scene, _: bool) -> Result<Self> {
        match *gpu {}
    }

    pub fn is_mesh(&self) -> bool {
        match self.0 {}
    }

    pub fn has_extras(&self) -> bool {
        match self.0 {}
    }

    pub fn run(&self, _: &Gpu, _: &mut dyn Wire, _: usize) -> Result<Vec<usize>> {
        match self.0 {}
    }

    pub fn launch(&self, _: &Gpu, _: Request, _: &[u32]) -> Result<Flight> {
        match self.0 {}
    }

    pub fn with_last_pose(self, _: &Gpu, _: Self) -> Result<Self> {
        match self.0 {}
    }

    pub fn set_motion(&self, _: &Gpu, _: Option<f32>) -> Result<()> {
        match self.0 {}
    }

    pub fn edited(self, _: &Gpu, _: &Scene, _: &Edit) -> Result<Self> {
        match self.0 {}
    }
}

pub(crate) struct Flight(std::convert::Infallible);

impl Flight {
    pub fn is_ready(&mut self, _: Option<&std::task::Waker>) -> bool {
        match self.0 {}
    }

    pub fn words(self) -> Result<Vec<u32>> {
        match self.0 {}
    }
}

pub(crate) enum Mover {}

impl Mover {
    pub fn new(gpu: &Gpu, _: &ResidentGround, _: &Scene, _: Option<&Plan>) -> Result<Self> {
        match *gpu {}
    }

    pub fn serves(&self, _: &ResidentGround) -> bool {
        match *self {}
    }

    pub fn submit(&mut self, _: &Gpu, _: &[[f32; 3]]) -> Result<()> {
        match *self {}
    }
}

pub(crate) enum ResidentPlan {}

impl ResidentPlan {
    pub fn new(gpu: &Gpu, _: &Plan) -> Result<Self> {
        match *gpu {}
    }

    pub async fn refine(
        &mut self,
        _: &Gpu,
        _: &[[f32; 3]],
        _: &mut [[f32; 3]],
        _: Option<&mut [[f32; 3]]>,
    ) -> Result<()> {
        match *self {}
    }
}
