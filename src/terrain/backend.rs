//! The choice of processor, and of how much to check.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::base::{Result, finish};
use crate::cpu::Cpu;
use crate::gpu::{Adapter, Arithmetic, Gpu, ONLY_FXC, Opening};
use crate::kernel::lanes::Isa;
use crate::query::Processor;
use crate::terrain::verify::Verify;

/// Where work runs. Every backend returns the same bits.
///
/// Opening a GPU takes a moment, so make one backend and share it; clones use the same device.
///
/// ```
/// use trueground::{Backend, Heightfield, Height, Terrain, Verify};
///
/// let backend = Backend::auto().with_verify(Verify::Full);
/// if let Some(notice) = backend.notice() {
///     eprintln!("{notice}");
/// }
/// let terrain = Terrain::new(Heightfield::new([1.0; 4], [2, 2])?, &backend)?;
/// let report = terrain.heights(&[[0.5, 0.5]], &mut [Height::default()])?;
/// assert_eq!((report.checked, report.mismatches), (1, 0));
/// # Ok::<(), trueground::Error>(())
/// ```
#[derive(Clone)]
pub struct Backend {
    pub(crate) cpu: Cpu,
    pub(crate) gpu: Option<Arc<Gpu>>,
    /// Whether the CPU takes whatever it does faster than the GPU.
    pub(crate) is_auto: bool,
    pub(crate) verify: Verify,
    notice: Option<String>,
}

impl Backend {
    /// Whichever is faster for each batch, by measurement: the CPU for small batches, and always in place of
    /// a software adapter, of DirectX 12 without DXC, or of no adapter.
    ///
    /// The first large batch of each kind stalls for that measurement, unless the terrain has been
    /// [warmed up](crate::Terrain::warm_up).
    pub fn auto() -> Self {
        match Adapter::best() {
            Ok(adapter) if adapter.about().processor == Processor::SoftwareGpu => {
                Self::instead_of_gpu("there is just a software adapter, which is slower than the CPU kernels")
            }
            Ok(adapter) => {
                Self::open(&adapter, Arithmetic::FENCED).map_or_else(Self::instead_of_gpu, Self::into_auto)
            }
            Err(_) => Self::instead_of_gpu("no adapter was found"),
        }
    }

    pub(crate) fn into_auto(self) -> Self {
        if self.uses_fxc() { Self::instead_of_gpu(ONLY_FXC) } else { Self { is_auto: true, ..self } }
    }

    pub(crate) fn uses_fxc(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.device.about().uses_fxc)
    }

    fn instead_of_gpu(why: impl fmt::Display) -> Self {
        Self { notice: Some(format!("the GPU is not used: {why}")), ..Self::cpu() }
    }

    /// The CPU's widest vectors, on rayon's current thread pool for large batches.
    pub fn cpu() -> Self {
        Self::on(Cpu::best())
    }

    /// The best adapter, after it has passed a self-test. That is a software adapter if there is no other (see
    /// [`processor`](Self::processor)), but never the CPU kernels.
    ///
    /// The variables `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
    ///
    /// # Errors
    /// There is no adapter, it does not open, or it cannot give the CPU's bits even in integer arithmetic.
    pub fn gpu() -> Result<Self> {
        Self::open(&Adapter::best()?, Arithmetic::FENCED)
    }

    /// As [`gpu`](Self::gpu), for a browser, where nothing may block. There it tests every shader at once, and
    /// batches go through [`Terrain::submit_heights`](crate::Terrain::submit_heights) and its like.
    ///
    /// # Errors
    /// As for [`gpu`](Self::gpu).
    pub async fn gpu_async() -> Result<Self> {
        Gpu::open(&Adapter::best_async().await?, Arithmetic::FENCED, Opening::Warm)
            .await
            .map(Self::with_device)
    }

    /// As [`gpu_async`](Self::gpu_async), but it leaves the shaders to
    /// [`Terrain::warm_up_async`](crate::Terrain::warm_up_async), so that you wait only for those that you want. In a
    /// browser, a job that has not been warmed up is an error that names the call to await.
    ///
    /// # Errors
    /// As for [`gpu`](Self::gpu).
    pub async fn gpu_async_cold() -> Result<Self> {
        Gpu::open(&Adapter::best_async().await?, Arithmetic::FENCED, Opening::Cold)
            .await
            .map(Self::with_device)
    }

    /// Every way that this machine has to compute, for comparing them: each vector width on one thread, the widest
    /// on all, and each adapter. Adapters open as the iterator reaches them.
    pub fn all() -> impl Iterator<Item = Result<Self>> {
        cpu_backends().map(Ok).chain(Self::adapters(Arithmetic::FENCED))
    }

    /// Each adapter in the integer arithmetic that it would get if it failed a self-test. Its shaders are several
    /// times as long, and a software adapter takes minutes to compile them all.
    pub fn all_in_soft_float() -> impl Iterator<Item = Result<Self>> {
        Self::adapters(Arithmetic::SOFT_FLOAT)
    }

    fn adapters(arithmetic: Arithmetic) -> impl Iterator<Item = Result<Self>> {
        std::iter::once_with(Adapter::all).flatten().map(move |adapter| Self::open(&adapter, arithmetic))
    }

    fn on(cpu: Cpu) -> Self {
        Self { cpu, gpu: None, is_auto: false, verify: Verify::Off, notice: None }
    }

    pub(crate) fn open(adapter: &Adapter, arithmetic: Arithmetic) -> Result<Self> {
        finish(Gpu::open(adapter, arithmetic, Opening::Warm)).map(Self::with_device)
    }

    pub(crate) fn with_device(gpu: Gpu) -> Self {
        Self { gpu: Some(Arc::new(gpu)), ..Self::cpu() }
    }

    /// How many items to take through several queries at a time: few enough for the cache, and enough for all threads.
    pub(crate) fn batch_in_cache(&self) -> usize {
        match (&self.gpu, self.cpu.threads()) {
            (Some(_), _) => usize::MAX,
            (None, 1) => 1024,
            (None, threads) => 2048 * threads,
        }
    }

    pub(crate) fn without_gpu(&self) -> Self {
        Self { verify: self.verify, ..Self::on(self.cpu) }
    }

    /// Keeps all CPU work on the calling thread.
    #[must_use]
    pub fn single_threaded(self) -> Self {
        Self { cpu: self.cpu.single_threaded(), ..self }
    }

    /// Keeps the shaders that are compiled from now on in a file in `folder`, for the next run. That holds for all
    /// clones, and the first folder stays.
    ///
    /// wgpu has such a cache for Vulkan, and an adopted device needs `Features::PIPELINE_CACHE`. Elsewhere this does
    /// nothing, and the driver's own cache serves. The file holds machine code, so choose a folder that only your user
    /// can write to.
    ///
    /// # Errors
    /// The folder cannot be made, or the GPU fails.
    pub fn with_pipeline_cache(self, folder: impl AsRef<Path>) -> Result<Self> {
        self.gpu.iter().try_for_each(|gpu| gpu.guarded(|| gpu.device.cache_pipelines(folder.as_ref())))?;
        Ok(self)
    }

    /// Sets how much of each batch is checked. The default is [`Verify::Off`].
    #[must_use]
    pub fn with_verify(self, verify: Verify) -> Self {
        Self { verify, ..self }
    }

    /// The kind of processor for large batches. A [`Report`](crate::Report) says which one a batch did run on.
    pub fn processor(&self) -> Processor {
        self.gpu.as_ref().map_or(Processor::Cpu, |gpu| gpu.processor())
    }

    /// What a user should be told, if anything: why there is no GPU in use, why it computes in integers, or what to
    /// install.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref().or_else(|| self.gpu.as_ref()?.notice())
    }
}

/// Those of [`Backend::all`] that load no driver.
pub fn cpu_backends() -> impl Iterator<Item = Backend> {
    let single = Isa::available().map(|isa| Cpu { isa, threaded: false });
    single.chain(Some(Cpu::best()).filter(|cpu| cpu.threads() > 1)).map(Backend::on)
}

/// The name of the adapter, or the CPU's vectors and threads.
impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.gpu.as_ref().map_or_else(|| self.cpu.name(), |gpu| gpu.name()))
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backend").field("name", &self.to_string()).field("verify", &self.verify).finish()
    }
}
