//! How heights become stored values, and in what order.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::bake::{Bake, Fit, Overview, Quantizer};
use crate::base::{Error, ErrorKind, Result};
use crate::ground::{Diagonal, Diagonals, Engine};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    Raw,
    /// Raw, after the numbers of rows and columns.
    MuJoCo,
    Png,
    Tiff,
    Exr,
    Npy,
    Text(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    U8,
    U16,
    I16,
    F32,
}

#[derive(Clone, Debug)]
pub struct Format {
    pub container: Container,
    pub sample: Sample,
    pub engine: Option<Engine>,
    pub levels: Option<Quantizer>,
    /// What f32 samples are multiplied by.
    pub unit: Option<f64>,
    pub has_holes: bool,
    /// The stored value of a hole, unless that is NaN or there can be none.
    pub nodata: Option<f32>,
    /// Whether the file's first row is the baked grid's last.
    pub is_reversed: bool,
    /// Whether the engine's second horizontal axis runs against the baked grid's rows.
    pub is_mirrored: bool,
}

/// What decides the levels of an integer format.
#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub range: Option<[f64; 2]>,
    /// The scale and the offset of the source's own stored values.
    pub of_source: [f64; 2],
}

pub fn refused(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::Options, why)
}

impl Format {
    /// As far as the name and the engine decide it.
    pub fn new(path: &Path, engine: Option<Engine>) -> Result<Self> {
        let own = match engine {
            Some(Engine::Unity | Engine::Unreal) => Some(Sample::U16),
            Some(Engine::PhysX | Engine::IsaacLab) => Some(Sample::I16),
            _ => None,
        };
        let (extension, is_mujoco) = (
            path.extension().unwrap_or_default().to_string_lossy().to_lowercase(),
            engine == Some(Engine::MuJoCo),
        );
        let (container, sample) = match extension.as_str() {
            "bin" if is_mujoco => (Container::MuJoCo, Sample::F32),
            // MuJoCo reads any PNG at eight bits.
            "png" if is_mujoco => (Container::Png, Sample::U8),
            "png" => (Container::Png, Sample::U16),
            "r16" => (Container::Raw, own.unwrap_or(Sample::U16)),
            "raw" if engine.is_none() => (Container::Raw, Sample::U16),
            "raw" | "bin" => (Container::Raw, own.unwrap_or(Sample::F32)),
            "r32" | "f32" => (Container::Raw, Sample::F32),
            "exr" => (Container::Exr, Sample::F32),
            "tif" | "tiff" => (Container::Tiff, own.unwrap_or(Sample::F32)),
            "npy" => (Container::Npy, own.unwrap_or(Sample::F32)),
            "csv" => (Container::Text(b','), own.unwrap_or(Sample::F32)),
            "tsv" => (Container::Text(b'\t'), own.unwrap_or(Sample::F32)),
            _ => {
                let known = ".r16, .raw, .r32, .bin, .png, .tif, .exr, .npy or .csv";
                return Err(refused(format!("{}: the name must end in {known}", path.display())));
            }
        };
        // Isaac Lab imports no file, so a script may make its array from any.
        if let Some((engine, own)) =
            engine.zip(own).filter(|&(engine, own)| own != sample && engine != Engine::IsaacLab)
        {
            let own = own.name();
            return Err(refused(format!(
                "{engine} takes {own} samples, which a .{extension} file does not hold; write .r16"
            )));
        }
        Ok(Self {
            container,
            sample,
            engine,
            levels: None,
            unit: None,
            has_holes: engine.is_none_or(Engine::has_holes),
            nodata: None,
            is_reversed: false,
            is_mirrored: false,
        })
    }

    /// The rest depends on the whole source and never on a tile, so that all tiles agree.
    pub fn suited_to(
        mut self,
        (whole, samples): (&Overview, AllSamples),
        bake: &Bake,
        size: [u32; 2],
        levels: Levels,
    ) -> Result<Self> {
        let is_north_up = whole.anchor.is_north_up();
        self.is_mirrored =
            is_north_up && matches!(self.engine, Some(Engine::Unity | Engine::MuJoCo | Engine::IsaacLab));
        self.is_reversed =
            self.is_mirrored != (self.engine == Some(Engine::MuJoCo) && self.container == Container::Png);

        let grid = whole.grid.as_ref().filter(|_| bake.bounds.is_none() && bake.spacing.is_none());
        let is_solid = grid.is_some_and(|grid| grid.is_solid);
        self.has_holes &= !bake.fills_holes;
        let marks_holes = self.has_holes && !is_solid;
        let (first, last) = match (self.sample, self.stride()) {
            (Sample::F32, _) if levels.range.is_some() => {
                return Err(refused("")
                    .option("with_range")
                    .then(" is for integer formats, and this one holds f32"));
            }
            (Sample::F32, _) => {
                self.nodata = (self.engine == Some(Engine::Jolt)).then_some(f32::MAX);
                return Ok(self);
            }
            (Sample::U8, _) => (0, 255),
            (Sample::U16, stride) => (0, 65535 / stride),
            (Sample::I16, _) => (-32768, 32767),
        };
        self.nodata = marks_holes.then_some(first as f32);
        let codes = first + i32::from(marks_holes)..=last;

        let [low, high] = whole.range();
        let reach = high.max(-low);
        // A fit to other diagonals moves samples, and wants finer steps.
        let keeps_samples = bake.fit == Fit::Exact || (bake.diagonals.is_none() && self.engine.is_none());
        let is_copy =
            keeps_samples && levels.range.is_none() && grid.is_some_and(|grid| grid.lines.size() == size);
        let own = if is_copy { own_levels(whole, samples, levels.of_source, &codes)? } else { None };
        self.levels = Some(match (levels.range, own) {
            (Some(range), ..) => Quantizer::spanning(range.map(|end| end as f32), codes)
                .map_err(|error| error.at_option("with_range"))?,
            (None, Some(own)) => own,
            // Isaac Lab has a vertical scale and no offset. Ground far from zero would lose too many levels so.
            (None, None)
                if self.engine == Some(Engine::IsaacLab)
                    && self.sample == Sample::I16
                    && (f32::MIN_POSITIVE..=8.0 * (high - low)).contains(&reach) =>
            {
                Quantizer::new(f64::from(reach) / 32767.0, 0.0, -32767..=32767)?
            }
            (None, None) => Quantizer::spanning([low, high], codes)?,
        });
        Ok(self)
    }

    /// Of the files that have a shape of their own, only Isaac Lab's arrays go column by column.
    pub fn is_column_major(&self) -> bool {
        match self.engine {
            Some(Engine::Rapier | Engine::PhysX) => self.container == Container::Raw,
            Some(Engine::IsaacLab) => {
                matches!(self.container, Container::Raw | Container::Npy | Container::Text(_))
            }
            _ => false,
        }
    }

    /// The engine's pattern, in the baked grid's order of rows.
    pub fn diagonals(&self) -> Option<Diagonals> {
        let pattern = self.engine?.diagonals()?;
        Some(if self.is_mirrored { mirrored(pattern, 2) } else { pattern })
    }

    /// Stored units for each level. Unity keeps about 15 bits, so only even values are written for it.
    fn stride(&self) -> i32 {
        if self.engine == Some(Engine::Unity) { 2 } else { 1 }
    }

    /// A height is a stored value times the first, plus the second.
    pub fn scale_and_offset(&self) -> [f64; 2] {
        self.levels.map_or([self.unit.unwrap_or(1.0), 0.0], |levels| {
            [levels.scale() / f64::from(self.stride()), levels.offset()]
        })
    }

    /// f32 holds every value of the integer types too.
    pub fn stored(&self, height: f32) -> f32 {
        match self.levels {
            _ if height.is_nan() => self.nodata.unwrap_or(f32::NAN),
            Some(levels) => (levels.code(height) * self.stride()) as f32,
            None => self.unit.map_or(height, |unit| (f64::from(height) / unit) as f32),
        }
    }
}

impl Sample {
    pub fn name(self) -> &'static str {
        match self {
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::F32 => "f32",
        }
    }

    pub fn little_endian(self, stored: &[f32]) -> Vec<u8> {
        let stored = stored.iter().copied();
        match self {
            Self::U8 => stored.map(|value| value as u8).collect(),
            Self::U16 => stored.flat_map(|value| (value as u16).to_le_bytes()).collect(),
            Self::I16 => stored.flat_map(|value| (value as i16).to_le_bytes()).collect(),
            Self::F32 => stored.flat_map(f32::to_le_bytes).collect(),
        }
    }
}

/// The pattern of the same triangles, when the order of `rows` rows of samples is reversed.
pub fn mirrored(pattern: Diagonals, rows: u32) -> Diagonals {
    let is_mirror = |other: &&Diagonals| {
        let is_main = |pattern: Diagonals, cell| pattern.of(cell) == Diagonal::Main;
        [[0, 0], [1, 0], [0, 1]]
            .iter()
            .all(|&[i, j]| is_main(**other, [i, j]) != is_main(pattern, [i, rows + j]))
    };
    *Diagonals::ALL.iter().find(is_mirror).unwrap_or(&pattern)
}

/// Says whether a test holds for every sample of a source that is a grid.
pub type AllSamples<'a> = &'a mut dyn FnMut(&mut dyn FnMut(f32) -> bool) -> Result<bool>;

/// Levels with the source's own step, if they hold every sample. Then a copy of a 16-bit file loses nothing.
fn own_levels(
    whole: &Overview,
    all_samples: AllSamples,
    [scale, offset]: [f64; 2],
    codes: &RangeInclusive<i32>,
) -> Result<Option<Quantizer>> {
    let lowest = ((f64::from(whole.corners[0].y) - offset) / scale).round();
    let offsets = [offset, offset + (lowest - f64::from(*codes.start())) * scale];
    for levels in offsets.into_iter().filter_map(|offset| Quantizer::new(scale, offset, codes.clone()).ok()) {
        if whole.corners[0].y <= whole.corners[1].y
            && all_samples(&mut |y| levels.height(levels.code(y)) == y)?
        {
            return Ok(Some(levels));
        }
    }
    Ok(None)
}
