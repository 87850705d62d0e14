//! Bakes to the files that engines import.

mod encode;
mod error_map;
mod files;
mod format;
mod geotiff;
mod importer;
mod options;
mod recipe;
mod sheet;

pub use files::{Export, ExportedFile};
pub use options::ExportOptions;
