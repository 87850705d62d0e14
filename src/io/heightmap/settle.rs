//! Who decides: an option, then the engine, then the sidecar, then the file.

use std::path::{Path, PathBuf};

use super::beside::{self, Companion, Role};
use super::geotiff::{self, Header};
use super::raster::Meaning;
use super::recoding::Recoding;
use super::{HeightmapOptions, raw};
use crate::base::{Error, Result};
use crate::ground::{Diagonals, Engine};
use crate::io::file;
use crate::io::sidecar::Sidecar;

/// Unreal's metres for each stored unit, at its default Z scale of 100, and the stored value of height 0.
const UNREAL_STEP: f64 = 1.0 / 128.0;
const UNREAL_ZERO: f64 = 32768.0;

/// The sidecar of `map.r16` is `map.r16.json`.
pub fn sidecar_path(heightmap: impl AsRef<Path>) -> PathBuf {
    file::with_suffix(heightmap.as_ref(), ".json")
}

pub(crate) fn find_sidecar(heightmap: &Path) -> Option<PathBuf> {
    sidecar_by(heightmap, file::find)
}

fn sidecar_by(heightmap: &Path, find: impl Fn(PathBuf) -> Option<PathBuf>) -> Option<PathBuf> {
    find(sidecar_path(heightmap)).or_else(|| find(sidecar_path(file::without_gz(heightmap))))
}

/// Its companions and its sidecar, where they exist.
pub(crate) fn files_beside(heightmap: &Path) -> Vec<PathBuf> {
    beside::find(heightmap, file::find)
        .into_iter()
        .map(|(_, path)| path)
        .chain(find_sidecar(heightmap))
        .collect()
}

impl HeightmapOptions {
    /// Adds the text of a sidecar, which the other options win over. JSON without a `format` is some other
    /// tool's, and is passed over.
    ///
    /// ```
    /// use trueground::io::{HeightmapOptions, parse_heightfield};
    ///
    /// let options = HeightmapOptions::default().with_sidecar(br#"{"format": 1, "height_scale": 0.5}"#)?;
    /// assert_eq!(parse_heightfield(&[0, 0, 0, 8], "map.r8", &options)?.height_range(), Some([0.0, 4.0]));
    /// # Ok::<(), trueground::Error>(())
    /// ```
    ///
    /// # Errors
    /// It is not JSON, is of a later format, or has a wrong value.
    pub fn with_sidecar(self, json: &[u8]) -> Result<Self> {
        Ok(Self { sidecar: Sidecar::parse(json)?, sidecar_path: None, ..self })
    }

    /// As [`with_sidecar`](Self::with_sidecar), from the [file beside a heightmap](sidecar_path), if there is one.
    /// That of `map.r16` also serves `map.r16.gz`. It also takes in the companions that GDAL would
    /// read: a world file, `.aux.xml`, `.msk`, `.hdr` and `.prj`.
    ///
    /// # Errors
    /// A file cannot be read, or as for `with_sidecar`. The message starts with its path.
    pub fn with_sidecar_of(self, heightmap: impl AsRef<Path>) -> Result<Self> {
        let options = self.with_companions_of(heightmap.as_ref())?;
        let Some(path) = find_sidecar(heightmap.as_ref()) else { return Ok(options) };
        let options = options.with_sidecar(&file::read(&path)?).map_err(|error| error.at(path.display()))?;
        Ok(Self { sidecar_path: Some(path), ..options })
    }

    /// As [`with_sidecar_of`](Self::with_sidecar_of), for files that are not on a disk, such as a game's assets. `read`
    /// is asked for each file that might lie beside the heightmap, and gives the bytes of those that do.
    ///
    /// # Errors
    /// As for [`with_sidecar`](Self::with_sidecar). The message starts with the sidecar's path.
    pub fn with_files_beside(
        self,
        heightmap: impl AsRef<Path>,
        read: impl Fn(&Path) -> Option<Vec<u8>>,
    ) -> Result<Self> {
        let (heightmap, find) = (heightmap.as_ref(), |path| file::find_by(path, |path| read(path).is_some()));
        let companion =
            |(role, path): (Role, PathBuf)| Some(Companion { role, bytes: read(&path)?.into(), path });
        let companions = beside::find(heightmap, find).into_iter().filter_map(companion).collect();
        let options = Self { companions, ..self };
        let Some((json, path)) = sidecar_by(heightmap, find).and_then(|path| Some((read(&path)?, path)))
        else {
            return Ok(options);
        };
        let options = options.with_sidecar(&json).map_err(|error| error.at(path.display()))?;
        Ok(Self { sidecar_path: Some(path), ..options })
    }

    pub(crate) fn with_companions_of(self, heightmap: &Path) -> Result<Self> {
        let read =
            |(role, path): (Role, PathBuf)| Ok(Companion { role, bytes: file::read(&path)?.into(), path });
        Ok(Self {
            companions: beside::find(heightmap, file::find).into_iter().map(read).collect::<Result<_>>()?,
            ..self
        })
    }

    /// For the source of a VRT, which says itself where the values go and what they mean.
    pub(crate) fn for_recoding(source: &Path, recoding: Recoding) -> Result<Self> {
        let mut options = Self::default().with_companions_of(source)?;
        options.companions.retain(|companion| companion.role == Role::Header);
        Ok(Self { recoding: Some(recoding), origin: Some([0.0; 2]), ..options })
    }

    /// The options with what the engine, the sidecar and the file's own tags say about its values filled in: scale,
    /// offset, nodata, diagonals, sample type and up axis. Reading does not need this; it tells a program that
    /// reports on a heightmap, or writes another like it, how the stored values became heights.
    ///
    /// # Errors
    /// The file is damaged. The message starts with `name`.
    pub fn settled(&self, bytes: &[u8], name: impl AsRef<Path>) -> Result<Self> {
        let name = name.as_ref();
        let mut options = self.over_engine_and_sidecar(&file::plain_name(name));
        let mut own = Meaning::default();
        let mut read = || {
            if options.sample_type.is_none() && geotiff::is_one(&file::signature(bytes, name)) {
                own = Header::read(std::io::Cursor::new(file::content(bytes, name)?))?.meaning;
            }
            own.with_companions(&options)
        };
        let meaning = read().map_err(|error| error.at(name.display()))?;
        options.files_scale = meaning.scale;
        options.height_scale = options.height_scale.or(meaning.scale);
        options.height_offset = options.height_offset.or(meaning.offset);
        options.nodata = options.nodata.or(meaning.nodata);
        Ok(options)
    }

    /// With notes of its own.
    pub(super) fn for_reading(&self, file_name: &str) -> Self {
        Self { notes: Default::default(), ..self.over_engine_and_sidecar(file_name) }
    }

    pub(super) fn note_sidecar(&self) {
        let place = self.sidecar_path.as_deref().unwrap_or("its sidecar".as_ref());
        match &self.sidecar {
            Some(sidecar) => {
                self.sidecar_path.iter().for_each(|path| self.notes.used(path));
                sidecar
                    .warnings
                    .iter()
                    .for_each(|warning| self.notes.warn(warning.clone().at(place.display())));
            }
            None if self.sidecar_path.is_some() => {
                self.notes
                    .warn(Error::input("it has no \"format\": 1, so it is passed over").at(place.display()));
            }
            None => {}
        }
    }

    pub(super) fn is_column_major(&self) -> bool {
        self.sidecar.as_ref().is_some_and(|sidecar| sidecar.is_column_major == Some(true))
    }

    pub(crate) fn over_engine_and_sidecar(&self, file_name: &str) -> Self {
        let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let (engine, sidecar) = (self.engine, self.sidecar.clone().unwrap_or_default());
        let is = |wanted: Engine| engine == Some(wanted);

        let diagonals = match engine {
            Some(Engine::MuJoCo) if extension == "png" => Some(Diagonals::Anti),
            _ => engine.and_then(Engine::diagonals),
        };
        let scale = self.height_scale.or(is(Engine::Unreal).then_some(UNREAL_STEP));
        let offset = scale.filter(|_| is(Engine::Unreal)).map(|scale| -UNREAL_ZERO * scale);
        let engine_type = match (engine, extension) {
            (Some(Engine::PhysX), "r16" | "raw" | "bin") => "i16".parse().ok(),
            (Some(Engine::Unity | Engine::Unreal), "raw" | "bin") => "u16".parse().ok(),
            (Some(_), "bin") => "f32".parse().ok(),
            _ => None,
        };
        let is_raw = extension == "bin" || raw::sample_type(extension).is_some();
        Self {
            diagonals: self.diagonals.or(diagonals).or(sidecar.diagonals),
            height_scale: scale.or(sidecar.height_scale),
            height_offset: self.height_offset.or(offset).or(sidecar.height_offset),
            nodata: self.nodata.or(is(Engine::Jolt).then_some(f32::MAX.into())).or(sidecar.nodata),
            sample_type: (self.sample_type.or(engine_type).or(sidecar.sample_type.filter(|_| is_raw)))
                .or_else(|| raw::sample_type(extension)),
            z_up: self.z_up.or((is(Engine::MuJoCo) || is(Engine::IsaacLab)).then_some(true)).or(sidecar.z_up),
            ..self.clone()
        }
    }

    pub(super) fn engine_or_sidecars(&self) -> Option<Engine> {
        self.engine.or_else(|| self.sidecar.as_ref()?.engine)
    }

    /// The size that the file must have.
    pub(super) fn claimed_size(&self) -> Option<[u32; 2]> {
        self.size.or_else(|| self.sidecar.as_ref()?.size)
    }

    /// The file has another size.
    pub(super) fn against_claim(&self, found: String) -> Error {
        let (error, [width, height]) =
            (Error::input(found).then(", but "), self.claimed_size().unwrap_or_default());
        let error = if self.size.is_some() { error.option("size") } else { error.then("its sidecar") };
        error.then(format!(" says {width}x{height}"))
    }
}
