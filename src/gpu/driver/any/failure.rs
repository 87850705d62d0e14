//! The one place where wgpu's failures become ours.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::wgpu;
use crate::base::{Error, ErrorKind, Result};
use crate::gpu::device::CAN_BLOCK;
use crate::gpu::late::Late;

/// Each submission is a fraction of a second's work, so this much waiting means a hung driver.
const PATIENCE: Duration = Duration::from_secs(120);

/// Knows whether a device has been lost, and why.
pub(super) struct Watch {
    lost: Arc<OnceLock<String>>,
    /// Otherwise we have to ask.
    is_told: bool,
}

impl Watch {
    pub fn new(device: &wgpu::Device, is_told: bool) -> Self {
        let lost = Arc::<OnceLock<_>>::default();
        if is_told {
            let reason = Arc::clone(&lost);
            device.set_device_lost_callback(move |why, message| {
                reason.get_or_init(|| format!("{why:?} {message}").trim().to_owned());
            });
        }
        Self { lost, is_told }
    }

    /// Runs wgpu calls so that whatever they raise is returned, where wgpu's default is to panic.
    pub fn guard(
        &self,
        device: &wgpu::Device,
        late: &Late,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        self.check_alive(device)?;
        let [validation, internal, memory] =
            [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory]
                .map(|filter| device.push_error_scope(filter));
        let result = work();
        let scopes = [memory, internal, validation].map(wgpu::ErrorScopeGuard::pop);
        let raised = async {
            for scope in scopes {
                scope.await.map_or(Ok(()), |error| Err(ours(error)))?;
            }
            Ok(())
        };
        if !CAN_BLOCK {
            spawn(late.expect(raised));
            return result;
        }
        let Err(failure) = pollster::block_on(raised).and(result) else { return Ok(()) };
        // The loss of a device is announced by a poll, and explains whatever else went wrong.
        self.poll(device).and_then(|()| self.check_alive(device)).and(Err(failure))
    }

    pub fn poll(&self, device: &wgpu::Device) -> Result<()> {
        self.maintain(device, wgpu::PollType::Poll)
    }

    pub fn wait(&self, device: &wgpu::Device, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.maintain(device, wgpu::PollType::Wait { submission_index, timeout: Some(PATIENCE) })
    }

    fn maintain(&self, device: &wgpu::Device, how: wgpu::PollType) -> Result<()> {
        // wgpu panics when the driver reports a lost device during a poll, whatever scopes are open.
        let failure = match catch_unwind(AssertUnwindSafe(|| device.poll(how))) {
            Ok(Ok(_)) => return Ok(()),
            Ok(Err(wgpu::PollError::Timeout)) => format!("no answer in {} seconds", PATIENCE.as_secs()),
            Ok(Err(error)) => return Err(Error::new(ErrorKind::Gpu, error.to_string())),
            Err(_) => "the driver failed".to_owned(),
        };
        self.lost.get_or_init(|| failure);
        self.check_alive(device)
    }

    fn check_alive(&self, device: &wgpu::Device) -> Result<()> {
        if !self.is_told && CAN_BLOCK && is_silent(device) {
            self.lost.get_or_init(|| "destroyed, or lost by its driver".into());
        }
        match self.lost.get() {
            Some(reason) => {
                Err(Error::new(ErrorKind::DeviceLost, format!("the GPU device was lost ({reason})")))
            }
            None => Ok(()),
        }
    }
}

fn ours(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { .. } => Error::new(ErrorKind::OutOfMemory, "the GPU is out of memory"),
        _ => Error::new(ErrorKind::Gpu, error.to_string()),
    }
}

pub(super) fn spawn(task: impl Future<Output = ()> + 'static) {
    #[cfg(target_family = "wasm")]
    wasm_bindgen_futures::spawn_local(task);
    #[cfg(not(target_family = "wasm"))]
    pollster::block_on(task);
}

/// WebGPU raises no errors on a lost device. So one that takes this invalid sampler in silence is lost.
fn is_silent(device: &wgpu::Device) -> bool {
    let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
    _ = device.create_sampler(&wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() });
    pollster::block_on(scope.pop()).is_none()
}
