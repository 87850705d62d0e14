//! Compiles shaders for GPUs that need not be there: see `run`.
//!
//! Each file is `NAME.ENTRY.wgsl`. For AMD, one fails if a product and a sum have been fused through the fence, or if it is
//! over its budget. One whose name begins with `unfenced` is a control, and fails if nothing has been fused.

mod directx;
mod estimates;
mod radeon;
mod spirv;
mod translate;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use radeon::Radeon;
use translate::Shader;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// RADV's names, and our headings. The first two have budgets.
const STATISTICS: [[&str; 2]; 5] = [
    ["Instructions", "length"],
    ["VGPRs", "VGPRs"],
    ["Spilled VGPRs", "spilled"],
    ["Scratch size", "scratch"],
    ["Subgroups per SIMD", "waves"],
];

const BUDGETS: &str = include_str!("../budgets.txt");

/// The chip that the budgets are for.
const BUDGETED: &str = "navi21";

fn main() -> Result<ExitCode> {
    let files = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let failed = if let Some(folder) = std::env::var_os("TRUEGROUND_DIRECTX_FOLDER") {
        print_row("seconds", directx::COMPILERS.iter().map(|(name, _)| name))?;
        failures(&files, |name, shader| check_directx(folder.as_ref(), name, shader))
    } else {
        let (radeon, headings) = (Radeon::open()?, STATISTICS.map(|[_, heading]| heading));
        print_row("shader", headings.into_iter().chain(["SPIR-V", "fused", "leaked"]))?;
        failures(&files, |name, shader| check_radeon(&radeon, name, shader))
    };
    println!("{} passed, {failed} failed", files.len() - failed);
    Ok(ExitCode::from(u8::from(failed > 0 || files.is_empty())))
}

fn failures(files: &[PathBuf], check: impl Fn(&str, &Shader) -> Result<()>) -> usize {
    let check_file = |file: &Path| {
        let name = file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        let (_, entry) = name.rsplit_once('.').ok_or("the name must be NAME.ENTRY.wgsl")?;
        check(name, &Shader::new(&std::fs::read_to_string(file)?, entry, name.contains("library"))?)
    };
    files
        .iter()
        .filter(|file| {
            check_file(file).inspect_err(|error| eprintln!("{}: {error}", file.display())).is_err()
        })
        .count()
}

fn check_directx(folder: &Path, name: &str, shader: &Shader) -> Result<()> {
    // These pass FXC's limit on temporaries, and the crate never gives them to it.
    let is_for_dxc_alone = [".collide", ".carry"].iter().any(|entry| name.ends_with(entry));
    let compilers = directx::COMPILERS.into_iter().take(if is_for_dxc_alone { 1 } else { 2 });
    let seconds = compilers.map(|compiler| directx::seconds(folder, shader, compiler));
    Ok(print_row(name, seconds.collect::<Result<Vec<_>>>()?.iter().map(|seconds| format!("{seconds:.1}")))?)
}

fn check_radeon(radeon: &Radeon, name: &str, shader: &Shader) -> Result<()> {
    shader.check_msl()?;
    shader.hlsl(directx::COMPILERS[0].1)?;
    let (spirv, entry) = (shader.spirv()?, name.rsplit('.').next().unwrap_or_default());
    let with_plain_estimates = estimates::forbid_fusing(&spirv)?;
    let code = radeon.compile(&spirv, entry)?;
    let fused = code.fused()?;
    let leaked = if fused == 0 { 0 } else { radeon.compile(&with_plain_estimates, entry)?.fused()? };

    let statistics = STATISTICS.iter().map(|[name, _]| code.statistic(name)).collect::<Result<Vec<_>>>()?;
    let inlined = spirv::inlined_length(&spirv);
    print_row(name, statistics.iter().chain(&[inlined, fused as u64, leaked as u64]))?;
    match (name.starts_with("unfenced"), leaked) {
        (false, 1..) => Err("the fence does not hold".into()),
        (true, 0) => Err("nothing is fused even without the fence, so the check proves nothing".into()),
        _ => check_budget(name, [statistics[0], statistics[1], inlined]),
    }
}

fn check_budget(name: &str, sizes: [u64; 3]) -> Result<()> {
    let is_budgeted = std::env::var("RADV_FORCE_FAMILY").is_ok_and(|family| family == BUDGETED);
    let line = BUDGETS.lines().find(|line| is_budgeted && line.split_whitespace().next() == Some(name));
    let budgets = line.into_iter().flat_map(|line| line.split_whitespace().skip(1));
    for ((budget, size), what) in
        budgets.zip(sizes).zip(["instructions", "registers", "inlined instructions of SPIR-V"])
    {
        if size > budget.parse()? {
            return Err(format!("{size} {what} are over the budget of {budget}").into());
        }
    }
    Ok(())
}

fn print_row(name: &str, cells: impl Iterator<Item = impl std::fmt::Display>) -> std::io::Result<()> {
    let cells: String = cells.map(|cell| format!("{cell:>9}")).collect();
    writeln!(std::io::stdout(), "{name:<44}{cells}")
}
