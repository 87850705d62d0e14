//! Compiles each program once, and hands out no pipeline that has not taken the self-test.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::Gpu;
use super::command::Handle;
use super::device::{CAN_BLOCK, Device, WORKGROUP};
use super::driver::Adapter;
use super::program::{Arithmetic, Program, Sources};
use super::self_test::first_difference;
use crate::base::{Error, ErrorKind, Result, Subnormals, finish, into_inner, lock};

/// Parameters, queries and answers, and the ground in two poses.
const FEWEST_STORAGE_BUFFERS: u32 = 5;

pub(crate) const ONLY_FXC: &str = "DirectX 12 has just its old shader compiler, FXC, which is slow; put dxcompiler.dll \
     1.8.2502 or later (https://github.com/microsoft/DirectXShaderCompiler/releases) beside the program, or install a Vulkan driver";

/// Which programs a browser tests when a device is opened. Elsewhere each can wait until it is first used.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Opening {
    Warm,
    Cold,
}

pub(super) struct Pipelines {
    first_arithmetic: Arithmetic,
    /// `None` if nothing is tested.
    opening: Option<Opening>,
    pub ready: Mutex<HashMap<Program, Handle>>,
    /// So that two threads do not compile the same program.
    proving: Mutex<()>,
    /// Why the adapter got soft-float arithmetic without asking for it.
    fallback: OnceLock<String>,
}

impl Pipelines {
    pub fn new(first_arithmetic: Arithmetic) -> Self {
        let (opening, ready, proving, fallback) = Default::default();
        Self { first_arithmetic, opening, ready, proving, fallback }
    }

    pub fn arithmetic(&self) -> Arithmetic {
        if self.fallback.get().is_some() { Arithmetic::SOFT_FLOAT } else { self.first_arithmetic }
    }

    fn get(&self, program: Program) -> Option<Handle> {
        lock(&self.ready).get(&program).cloned()
    }

    fn keep(&self, program: Program, pipeline: Handle) -> Handle {
        lock(&self.ready).insert(program, pipeline.clone());
        pipeline
    }
}

impl Gpu {
    /// Opens the adapter with `arithmetic`, or with soft-float if that fails the self-test.
    pub async fn open(adapter: &Adapter, arithmetic: Arithmetic, opening: Opening) -> Result<Self> {
        let tested = async { Self::untested(adapter.open().await?, arithmetic).tested(opening).await };
        tested.await.map_err(|error| error.at(&adapter.about().name))
    }

    /// The same for a device that the caller has opened.
    pub async fn adopt(device: Arc<dyn Device>, opening: Opening) -> Result<Self> {
        let (name, limits) = (device.about().name.clone(), device.limits());
        if limits.storage_buffers < FEWEST_STORAGE_BUFFERS || limits.invocations < WORKGROUP {
            let message = format!(
                "its limits must allow {FEWEST_STORAGE_BUFFERS} storage buffers and compute workgroups of {WORKGROUP}"
            );
            return Err(Error::new(ErrorKind::NoAdapter, message).at(name));
        }
        Self::untested(device, Arithmetic::FENCED).tested(opening).await.map_err(|error| error.at(name))
    }

    pub(super) async fn tested(mut self, opening: Opening) -> Result<Self> {
        self.pipelines.opening = Some(opening);
        lock(&self.pipelines.ready).clear();
        let is_due = |program: &Program| match program.sources {
            Sources::Operations => true,
            // Any pass may need it.
            Sources::Copy => !CAN_BLOCK,
            // The others are tested beside their first use.
            sources => !CAN_BLOCK && opening == Opening::Warm && !sources.is_optional(),
        };
        for program in Program::all_general().filter(is_due) {
            self.prove(program).await?;
        }
        Ok(self)
    }

    /// What its user should be told.
    pub fn notice(&self) -> Option<&str> {
        self.pipelines.fallback.get().map(String::as_str).or(self.device.about().uses_fxc.then_some(ONLY_FXC))
    }

    pub(super) fn pipeline(&self, program: Program) -> Result<Handle> {
        if let Some(pipeline) = self.pipelines.get(program) {
            return Ok(pipeline);
        }
        match (self.pipelines.opening, self.pipelines.get(program.general())) {
            (None, _) => self.compile(program),
            _ if CAN_BLOCK => finish(self.prove(program)),
            (_, Some(general)) => Ok(general),
            (Some(Opening::Warm), _) => self.prove_meanwhile(program),
            (Some(Opening::Cold), _) => Err(Error::input(format!(
                "this job has not been warmed up; await {}",
                program.warm_up_call()
            ))),
        }
    }

    /// Has a program ready for its first use.
    pub(super) async fn warm_up(&self, program: Program) -> Result<()> {
        // A browser cannot compile another when the ground changes, so it has the one that serves all.
        let general = (!CAN_BLOCK).then(|| program.general());
        for program in general.into_iter().chain((CAN_BLOCK || !program.sources.walks()).then_some(program)) {
            self.prove(program).await?;
        }
        Ok(())
    }

    fn compile(&self, program: Program) -> Result<Handle> {
        let (entry, arithmetic) = (program.entry_point(), self.pipelines.arithmetic());
        if self.device.about().uses_fxc && !program.suits_fxc(arithmetic) {
            return Err(Error::new(ErrorKind::Gpu, format!("this shader is too large: {ONLY_FXC}")));
        }
        let source = program.source_with(arithmetic, !self.device.about().rations_turns);
        Ok(self.pipelines.keep(program, self.guarded(|| Ok(self.device.compile(entry, &source)))?))
    }

    /// The same device, on which a program can run before it is trusted.
    fn trial(&self, program: Program) -> Self {
        let mut trial = Self::untested(Arc::clone(&self.device), self.pipelines.arithmetic());
        trial.forced_pages = Some(program.pages);
        trial
    }

    /// Tests a program unless it has passed. If it fails, the whole device goes over to integer arithmetic.
    pub(super) async fn prove(&self, program: Program) -> Result<Handle> {
        if !CAN_BLOCK {
            return self.prove_alone(program).await;
        }
        let (_turn, _mode) = (lock(&self.pipelines.proving), Subnormals::kept());
        finish(self.prove_alone(program))
    }

    async fn prove_alone(&self, program: Program) -> Result<Handle> {
        let mut untested = Vec::from_iter(self.pipelines.get(program).is_none().then_some(program));
        while let Some(next) = untested.pop() {
            let trial = self.trial(next);
            match first_difference(&trial, next).await? {
                None => lock(&self.pipelines.ready).extend(into_inner(trial.pipelines.ready)),
                Some(difference) if trial.pipelines.arithmetic() == Arithmetic::SOFT_FLOAT => {
                    let message =
                        format!("the adapter fails the self-test even in integer arithmetic: {difference}");
                    return Err(Error::new(ErrorKind::Gpu, message));
                }
                Some(difference) => {
                    _ = self.pipelines.fallback.set(format!(
                        "the adapter's floats fail the self-test ({difference}), so it computes in integers: \
                         the same bits, more slowly"
                    ));
                    untested.extend(lock(&self.pipelines.ready).keys().chain([&next]));
                }
            }
        }
        Ok(self.pipelines.get(program).expect("a program's self-test runs that program"))
    }

    /// For a world, or ground that takes several buffers, in a browser. Answers wait for the verdict, though a pass cannot.
    fn prove_meanwhile(&self, program: Program) -> Result<Handle> {
        let trial = self.trial(program);
        let pipeline = self.pipelines.keep(program, trial.pipeline(program)?);
        self.device.spawn(Box::pin(self.late.expect(async move {
            first_difference(&trial, program).await?.map_or(Ok(()), |difference| {
                Err(Error::new(ErrorKind::Gpu, format!("the adapter fails the self-test: {difference}")))
            })
        })));
        Ok(pipeline)
    }
}
