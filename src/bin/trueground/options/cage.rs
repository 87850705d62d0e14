//! The flags that set a cage's rules, and the reading of it.

use std::path::Path;

use anyhow::Result;
use trueground::{Boundary, Cage, CreaseMethod, LinearUvs, io};

use crate::{input, output};

#[derive(clap::Args)]
pub struct RuleArgs {
    /// Whether boundary vertices with one face stay put [default: the cage's tag, else edge-and-corner]
    #[arg(long, ignore_case = true)]
    boundary: Option<BoundaryName>,
    /// How semi-sharp creases decay [default: the cage's tag, else uniform]
    #[arg(long, ignore_case = true)]
    crease_method: Option<MethodName>,
    /// Where UVs are interpolated linearly [default: the cage's tag, else boundaries]
    #[arg(long, ignore_case = true)]
    uv: Option<UvName>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BoundaryName {
    EdgeAndCorner,
    EdgeOnly,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MethodName {
    Uniform,
    Chaikin,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum UvName {
    None,
    CornersOnly,
    CornersPlus1,
    CornersPlus2,
    Boundaries,
    All,
}

impl RuleArgs {
    pub fn cage(&self, path: &Path) -> Result<Cage> {
        let mut options = io::MeshOptions::default();
        options.on_warning = Some(output::warn);
        let mut cage = io::parse_cage(&input::read(path)?, path, &options)?;
        if let Some(name) = self.boundary {
            cage = cage.with_boundary(match name {
                BoundaryName::EdgeAndCorner => Boundary::EdgeAndCorner,
                BoundaryName::EdgeOnly => Boundary::EdgeOnly,
            });
        }
        if let Some(name) = self.crease_method {
            cage = cage.with_crease_method(match name {
                MethodName::Uniform => CreaseMethod::Uniform,
                MethodName::Chaikin => CreaseMethod::Chaikin,
            });
        }
        if let Some(name) = self.uv {
            cage = cage.with_linear_uvs(match name {
                UvName::None => LinearUvs::None,
                UvName::CornersOnly => LinearUvs::CornersOnly,
                UvName::CornersPlus1 => LinearUvs::CornersPlus1,
                UvName::CornersPlus2 => LinearUvs::CornersPlus2,
                UvName::Boundaries => LinearUvs::Boundaries,
                UvName::All => LinearUvs::All,
            });
        }
        Ok(cage)
    }
}
