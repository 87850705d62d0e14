//! Compiled pipelines, kept in a file from one run to the next. wgpu has such a cache for Vulkan.

use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::wgpu;
use crate::base::{Error, ErrorKind, Result, lock};
use crate::gpu::driver::turn::InTurn;

pub(super) struct Cache {
    pub pipelines: InTurn<wgpu::PipelineCache>,
    /// Locked while the file is written.
    path: Mutex<PathBuf>,
}

impl Cache {
    /// `None` if the device has no cache. A file that is damaged counts as empty.
    #[allow(unsafe_code)]
    pub fn open(device: &wgpu::Device, folder: &Path) -> Result<Option<Self>> {
        let key = wgpu::util::pipeline_cache_key(&device.adapter_info());
        let Some(key) = key.filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE)) else {
            return Ok(None);
        };
        fs::create_dir_all(folder).map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot be made: {error}"))
                .with_source(error)
                .at(folder.display())
        })?;
        let path = folder.join(format!("trueground_{key}"));
        let file = fs::read(&path).unwrap_or_default();
        let data =
            file.split_last_chunk().filter(|(data, sum)| checksum(data) == **sum).map(|(data, _)| data);
        let descriptor = wgpu::PipelineCacheDescriptor { label: Some("trueground"), data, fallback: true };
        // SAFETY: the checksum says that `save` wrote these bytes, and so that they came from `get_data`.
        let pipelines = InTurn::new(unsafe { device.create_pipeline_cache(&descriptor) }, false);
        Ok(Some(Self { pipelines, path: path.into() }))
    }

    /// A failure costs only time, on the next run.
    pub fn save(&self) {
        let path = lock(&self.path);
        let Some(mut data) = self.pipelines.get_data() else { return };
        data.extend(checksum(&data));
        let draft = path.with_extension(format!("{}.draft", std::process::id()));
        if fs::write(&draft, data).and_then(|()| fs::rename(&draft, &*path)).is_err() {
            _ = fs::remove_file(draft);
        }
    }
}

fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}
