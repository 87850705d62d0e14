//! From WGSL to each graphics API's language, through naga as in wgpu.

use naga::back::{hlsl, msl, spv};
use naga::compact::{KeepUnused, compact};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::Result;

/// One entry point, and just what it calls.
pub struct Shader {
    module: naga::Module,
    info: ModuleInfo,
    bounds_loops: bool,
}

impl Shader {
    /// wgpu bounds the loops of a user's shader, and not those of the crate's own.
    pub fn new(source: &str, entry: &str, bounds_loops: bool) -> Result<Self> {
        let validate = |module: &_| {
            let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
            validator.validate(module).map_err(|error| error.emit_to_string(source))
        };
        let mut module =
            naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
        validate(&module)?;
        module.entry_points.retain(|own| own.name == entry);
        if module.entry_points.is_empty() {
            return Err(format!("there is no entry point {entry}").into());
        }
        compact(&mut module, KeepUnused::No);
        Ok(Self { info: validate(&module)?, module, bounds_loops })
    }

    /// With the names of its functions.
    pub fn spirv(&self) -> Result<Vec<u32>> {
        let options = spv::Options {
            lang_version: (1, 5),
            flags: spv::WriterFlags::DEBUG,
            bounds_check_policies: BoundsCheckPolicies {
                index: BoundsCheckPolicy::Restrict,
                buffer: BoundsCheckPolicy::Unchecked,
                ..Default::default()
            },
            force_loop_bounding: self.bounds_loops,
            ..Default::default()
        };
        Ok(spv::write_vec(&self.module, &self.info, &options, None)?)
    }

    /// naga can write it for Metal, whose own compiler does not run here.
    pub fn check_msl(&self) -> Result<()> {
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&self.module, &self.info, &options, &Default::default())?;
        Ok(metal.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
    }

    /// With the name that its entry point has there.
    pub fn hlsl(&self, shader_model: hlsl::ShaderModel) -> Result<[String; 2]> {
        let options =
            hlsl::Options { shader_model, force_loop_bounding: self.bounds_loops, ..Default::default() };
        let (mut text, stage) = (String::new(), Default::default());
        let mut written =
            hlsl::Writer::new(&mut text, &options, &stage).write(&self.module, &self.info, None)?;
        Ok([text, written.entry_point_names.remove(0)?])
    }
}
