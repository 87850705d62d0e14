//! Microsoft's two compilers, through `compile.c` under Wine.

use std::path::Path;
use std::process::Command;

use naga::back::hlsl::ShaderModel;

use crate::Result;
use crate::translate::Shader;

pub const COMPILERS: [(&str, ShaderModel); 2] = [("dxc", ShaderModel::V6_0), ("fxc", ShaderModel::V5_1)];

/// The processor seconds that one takes. `folder` holds `compile.exe` and the compilers' libraries.
pub fn seconds(folder: &Path, shader: &Shader, (compiler, model): (&str, ShaderModel)) -> Result<f64> {
    let [text, entry] = shader.hlsl(model)?;
    std::fs::write(folder.join("shader.hlsl"), text)?;
    let mut wine = Command::new("wine");
    // Wine has an FXC of its own.
    wine.env("WINEDLLOVERRIDES", "d3dcompiler_47=n;mscoree=;mshtml=").env("WINEDEBUG", "-all");
    let output = wine.current_dir(folder).args(["compile.exe", compiler, "shader.hlsl", &entry]).output()?;
    if !output.status.success() {
        return Err(format!("{compiler}: {}", String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}
