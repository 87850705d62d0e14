//! Bakes to the files that engines import.

mod encode;
mod error_map;
mod files;
pub(super) mod format;
mod geotiff;
mod importer;
mod options;
mod provenance;
pub(super) mod recipe;
mod sheet;

pub use files::{Export, ExportedFile};
pub use options::ExportOptions;
