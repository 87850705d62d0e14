//! Stands in for the driver in builds without any wgpu. There is no adapter, so no device ever opens.

use std::sync::Arc;

use crate::base::{Error, ErrorKind, Result};
use crate::gpu::device::{About, Device};

pub(crate) enum Adapter {}

impl Adapter {
    pub fn apis() -> Vec<&'static str> {
        Vec::new()
    }

    pub fn all() -> Vec<Self> {
        Vec::new()
    }

    pub fn best() -> Result<Self> {
        Err(Error::new(ErrorKind::NoAdapter, "trueground was built without its `gpu` feature"))
    }

    pub async fn best_async() -> Result<Self> {
        Self::best()
    }

    pub fn about(&self) -> &About {
        match *self {}
    }

    pub async fn open(&self) -> Result<Arc<dyn Device>> {
        match *self {}
    }
}
