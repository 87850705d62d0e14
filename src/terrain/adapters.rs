//! Each adapter by itself, so that the command can keep it in a process of its own.

use super::Backend;
use crate::base::Result;
use crate::gpu::{self, Arithmetic};
use crate::query::Processor;

/// An adapter that has not been opened.
pub struct Adapter(gpu::Adapter);

impl Adapter {
    /// What `WGPU_BACKEND` calls each graphics API that may be used. This loads no driver.
    pub fn apis() -> Vec<&'static str> {
        gpu::Adapter::apis()
    }

    /// The best first.
    pub fn all() -> Vec<Self> {
        gpu::Adapter::all().into_iter().map(Self).collect()
    }

    /// Its name, its driver and its kind.
    pub fn about(&self) -> (&str, &str, Processor) {
        let about = self.0.about();
        (&about.name, &about.driver, about.processor)
    }

    /// Returns as well whether it has a compiler that can take every shader.
    pub fn open(&self, in_soft_float: bool) -> Result<(Backend, bool)> {
        let backend =
            Backend::open(&self.0, if in_soft_float { Arithmetic::SOFT_FLOAT } else { Arithmetic::FENCED })?;
        Ok((backend.clone(), !backend.uses_fxc()))
    }
}
