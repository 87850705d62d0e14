//! `verify` and `report`, with a driver that crashes.

#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, finish};

/// A command for which the only Vulkan driver ends its process as soon as it is asked anything.
fn with_bad_driver(folder: &Folder, line: &str) -> Command {
    let source = "#[no_mangle] pub extern \"C\" fn vk_icdGetInstanceProcAddr() { std::process::abort() }";
    let manifest = json!({ "file_format_version": "1.0.0", "ICD": { "library_path": folder.path("libbad.so"), "api_version": "1.3.0" } });
    folder.put("bad.rs", source).put("bad.json", manifest.to_string());
    let mut rustc = Command::new("rustc");
    assert!(
        rustc.args(["--crate-type", "cdylib", "bad.rs"]).current_dir(&folder.0).status().unwrap().success()
    );
    let mut command = folder.command(line);
    command.env("VK_ICD_FILENAMES", folder.path("bad.json")).env("VK_DRIVER_FILES", folder.path("bad.json"));
    // The other APIs are still listed, but no time goes into compiling for them.
    command.env("WGPU_ADAPTER_NAME", "no such adapter");
    command
}

#[test]
fn driver_that_crashes_is_named_and_the_rest_is_still_verified_and_reported() {
    if !crate::has_gpu() {
        return;
    }
    let folder = Folder::new();
    let run = finish(&mut with_bad_driver(&folder, "verify"));
    assert!(run.code == 3 && run.err.contains("the drivers for vulkan: its process crashed"), "{}", run.err);
    assert!(run.out.contains("2e3f341dad0618e0") && run.out.contains("CPU (scalar"), "{}", run.out);

    let run = finish(&mut with_bad_driver(&folder, "report -o report.json"));
    assert_eq!(run.code, 0, "{}", run.err);
    let report: Value = serde_json::from_slice(&folder.get("report.json")).unwrap();
    assert!(report["adapters"][0]["error"].as_str().unwrap().contains("crashed"));
    assert_eq!(report["cpu"]["paths"][0]["hash"], report["expected_hash"]);
    // A busy machine may run out of the benchmark's time, and then the report says so.
    let is_stopped = report["cpu"]["error"].as_str().is_some_and(|error| error.contains("stopped after"));
    assert!(report["cpu"]["bench"]["rows"][0]["per_second"].is_f64() || is_stopped, "{}", report["cpu"]);
}
