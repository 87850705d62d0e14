//! An open device, and the one place where wgpu's failures become ours.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::adapter::{About, Adapter};
use super::download::CAN_BLOCK;
use super::shader::{Arithmetic, Program, Sources};
use super::staging::Slot;
use super::turn::{InTurn, Pipeline, Turn};
use crate::base::{Error, ErrorKind, Result};
use crate::query::Processor;

/// Each submission is a fraction of a second's work, so this much waiting means a hung driver.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Gpu {
    pub(super) device: InTurn<wgpu::Device>,
    pub(super) queue: InTurn<wgpu::Queue>,
    pub(super) limits: wgpu::Limits,
    first_arithmetic: Arithmetic,
    pub(super) pipelines: Mutex<HashMap<(Program, bool), Pipeline>>,
    pub(super) slots: Mutex<Vec<Slot>>,
    /// The programs that have passed their self-test, or `None` if nothing is tested.
    pub(super) proven: Mutex<Option<Vec<Sources>>>,
    pub(super) fallback: OnceLock<String>,
    #[cfg(feature = "wgpu_31")]
    pub(super) numbers: OnceLock<super::turn::Buffer>,
    about: About,
    lost: Arc<OnceLock<String>>,
    /// An adopted device's callback for its loss is its owner's, so we have to ask.
    is_adopted: bool,
}

impl Gpu {
    /// Opens the adapter with `arithmetic`, or with soft-float if that fails the self-test.
    pub async fn open(adapter: &Adapter, arithmetic: Arithmetic) -> Result<Self> {
        let tested =
            async { Self::open_untested(adapter, arithmetic, adapter.inner.limits()).await?.tested().await };
        tested.await.map_err(|error| error.at(&adapter.about.name))
    }

    #[cfg(feature = "wgpu_31")]
    pub async fn adopt(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let about = About::new(&device.adapter_info());
        let gpu =
            Self { is_adopted: true, ..Self::on(device.clone(), queue.clone(), &about, Arithmetic::FENCED) };
        let (has, needs, size) =
            (gpu.limits.max_storage_buffers_per_shader_stage, 5, super::shader::WORKGROUP);
        if has < needs
            || gpu.limits.max_compute_invocations_per_workgroup.min(gpu.limits.max_compute_workgroup_size_x)
                < size
        {
            let message =
                format!("its limits must allow {needs} storage buffers and compute workgroups of {size}");
            return Err(Error::new(ErrorKind::NoAdapter, message).at(&about.name));
        }
        gpu.tested().await.map_err(|error| error.at(&about.name))
    }

    pub(super) async fn open_untested(
        adapter: &Adapter,
        arithmetic: Arithmetic,
        required_limits: wgpu::Limits,
    ) -> Result<Self> {
        // So that passes on this device can be timed.
        let required_features = adapter.inner.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("trueground"),
            required_features,
            required_limits,
            ..Default::default()
        };
        // Natively the work is done in the call, and its future is ready.
        let requested = {
            let _turn = Turn::take(adapter.about.is_opengl);
            adapter.inner.request_device(&descriptor)
        };
        let (device, queue) = requested
            .await
            .map_err(|error| Error::new(ErrorKind::Gpu, format!("the device would not open: {error}")))?;
        let gpu = Self::on(device, queue, &adapter.about, arithmetic);
        let reason = Arc::clone(&gpu.lost);
        gpu.device.set_device_lost_callback(move |why, message| {
            reason.get_or_init(|| format!("{why:?} {message}").trim().to_owned());
        });
        Ok(gpu)
    }

    fn on(device: wgpu::Device, queue: wgpu::Queue, about: &About, first_arithmetic: Arithmetic) -> Self {
        let (pipelines, slots, proven, fallback, lost) = Default::default();
        Self {
            limits: device.limits(),
            device: InTurn::new(device, about.is_opengl),
            queue: InTurn::new(queue, about.is_opengl),
            first_arithmetic,
            pipelines,
            slots,
            proven,
            fallback,
            #[cfg(feature = "wgpu_31")]
            numbers: OnceLock::new(),
            about: about.clone(),
            lost,
            is_adopted: false,
        }
    }

    pub(super) fn arithmetic(&self) -> Arithmetic {
        if self.fallback.get().is_some() { Arithmetic::SOFT_FLOAT } else { self.first_arithmetic }
    }

    pub fn name(&self) -> String {
        let soft = if self.arithmetic() == Arithmetic::SOFT_FLOAT { ", soft-float" } else { "" };
        format!("{}{soft}", self.about.name)
    }

    pub fn processor(&self) -> Processor {
        self.about.processor
    }

    /// Why the adapter got soft-float arithmetic without asking for it.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.get().map(String::as_str)
    }

    #[cfg(feature = "wgpu_31")]
    pub fn device_and_queue(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// Runs wgpu calls so that whatever they raise is returned, where wgpu's default is to panic.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _turn = Turn::take(self.about.is_opengl);
        self.check_alive()?;
        if !CAN_BLOCK {
            // A browser's error scopes cannot be waited for, and it logs where wgpu would panic.
            return work();
        }
        let [validation, internal, memory] =
            [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory]
                .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let raised = [memory, internal, validation].map(|scope| pollster::block_on(scope.pop()));
        let failure = match (raised, result) {
            ([None, None, None], Ok(value)) => return Ok(value),
            ([Some(_), ..], _) => Error::new(ErrorKind::OutOfMemory, "the GPU is out of memory"),
            ([_, Some(error), _] | [_, _, Some(error)], _) => Error::new(ErrorKind::Gpu, error.to_string()),
            (_, Err(error)) => error,
        };
        // The loss of a device is announced by a poll, and explains whatever else went wrong.
        self.poll(wgpu::PollType::Poll).and_then(|()| self.check_alive()).and(Err(failure))
    }

    /// In a browser this is an error.
    pub(super) fn wait_for(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.poll(wgpu::PollType::Wait { submission_index: submission, timeout: Some(PATIENCE) })
    }

    pub(super) fn poll(&self, how: wgpu::PollType) -> Result<()> {
        // wgpu panics when the driver reports a lost device during a poll, whatever scopes are open.
        let failure = match catch_unwind(AssertUnwindSafe(|| self.device.poll(how))) {
            Ok(Ok(_)) => return Ok(()),
            Ok(Err(wgpu::PollError::Timeout)) => format!("no answer in {} seconds", PATIENCE.as_secs()),
            Ok(Err(error)) => return Err(Error::new(ErrorKind::Gpu, error.to_string())),
            Err(_) => "the driver failed".to_owned(),
        };
        self.lost.get_or_init(|| failure);
        self.check_alive()
    }

    /// WebGPU raises no errors on a lost device. So one that takes this invalid sampler in silence is lost.
    fn is_silent(&self) -> bool {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        _ = self
            .device
            .create_sampler(&wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() });
        pollster::block_on(scope.pop()).is_none()
    }

    fn check_alive(&self) -> Result<()> {
        if self.is_adopted && CAN_BLOCK && self.is_silent() {
            self.lost.get_or_init(|| "destroyed, or lost by its driver".into());
        }
        match self.lost.get() {
            Some(reason) => {
                Err(Error::new(ErrorKind::DeviceLost, format!("the GPU device was lost ({reason})")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn in_turn<T>(&self, object: T) -> InTurn<T> {
        InTurn::new(object, self.about.is_opengl)
    }
}
