//! Loads a heightmap, with its sidecar and the files that GDAL would read beside it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoader, AssetPath, LoadContext, ReadAssetBytesError};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use trueground::io::{HeightmapOptions, parse_heightfield};

use crate::heightmap::Heightmap;

/// What a heightmap's file does not say about itself. Each `Some` wins over the file and its sidecar, which can say more.
#[derive(Serialize, Deserialize, Clone, Debug, Default)]
#[serde(default)]
#[non_exhaustive]
pub struct HeightmapSettings {
    /// The distance between samples along X and Z.
    pub spacing: Option<[f64; 2]>,
    /// A height is the stored value times this, plus the offset.
    pub height_scale: Option<f64>,
    /// See [`height_scale`](Self::height_scale).
    pub height_offset: Option<f64>,
    /// The stored value that marks a missing sample.
    pub nodata: Option<f64>,
    /// The width and height of a file without a header, if it is not square.
    pub size: Option<[u32; 2]>,
}

#[derive(TypePath)]
pub(crate) struct HeightmapLoader;

impl AssetLoader for HeightmapLoader {
    type Asset = Heightmap;
    type Settings = HeightmapSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &HeightmapSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<Heightmap> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut options = options_beside(context).await?;
        HeightmapSettings {
            spacing: options.spacing,
            height_scale: options.height_scale,
            height_offset: options.height_offset,
            nodata: options.nodata,
            size: options.size,
        } = *settings;
        options.on_warning = Some(|warning| warn!("{warning}"));
        Ok(Heightmap::new(parse_heightfield(&bytes, context.path().path(), &options)?))
    }

    /// Pictures are left to Bevy's own loader. A `Handle<Heightmap>` gets this one whatever its extension.
    fn extensions(&self) -> &[&str] {
        &["asc", "bil", "flt", "hgt", "r8", "r16", "r32"]
    }
}

/// Asking for a file must not wait. So each round notes what was asked for, and then fetches that.
async fn options_beside(context: &mut LoadContext<'_>) -> Result<HeightmapOptions> {
    let (heightmap, mut fetched) = (context.path().clone(), HashMap::<PathBuf, Option<Vec<u8>>>::new());
    loop {
        let (options, wanted) = {
            let wanted = RefCell::new(Vec::new());
            let read = |path: &Path| {
                wanted.borrow_mut().extend((!fetched.contains_key(path)).then(|| path.to_owned()));
                fetched.get(path)?.clone()
            };
            (HeightmapOptions::default().with_files_beside(heightmap.path(), read), wanted.take())
        };
        if wanted.is_empty() {
            return Ok(options?);
        }
        for path in wanted {
            let asset = AssetPath::from_path_buf(path.clone()).with_source(heightmap.source().clone_owned());
            let bytes = match context.read_asset_bytes(asset).await {
                Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => None,
                read => Some(read?),
            };
            fetched.insert(path, bytes);
        }
    }
}
