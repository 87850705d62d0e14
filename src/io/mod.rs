//! Readers for the files that ground and points come in. `docs/formats.md` says what each accepts.
//!
//! Messages name options as the command line spells them: `--size` is [`HeightmapOptions::size`].

mod heightmap;
mod obj;
mod sample;
mod table;
mod text;

pub use heightmap::{Encoding, HeightmapOptions, parse_heightfield, read_heightfield};
pub use obj::{parse_cage, read_cage};
pub use sample::SampleType;
pub use table::{Dialect, Table};
