//! The sources keep the shape that `docs/architecture.md` describes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Each uses only those before it.
const LAYERS: [&str; 13] = [
    "base",
    "query",
    "ground",
    "index",
    "reference",
    "kernel",
    "cpu",
    "gpu",
    "terrain",
    "follow",
    "bake",
    "io",
    "workload",
];

/// The layers after this one are clients, and may use the public names too.
const FRONT: usize = 8;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Without comments and unit tests.
fn code(path: &Path) -> String {
    let is_test = ["tests.rs", "tests", "catalogue.rs"]
        .iter()
        .any(|name| path.iter().rev().take(2).any(|part| part == *name));
    let text = if is_test { String::new() } else { fs::read_to_string(path).unwrap() };
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(|line| [line, "\n"]).collect()
}

fn names_after(marker: &str, text: &str) -> BTreeSet<String> {
    let name = |rest: &str| rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    text.split(marker).skip(1).map(name).collect()
}

#[test]
fn src_holds_the_layers_and_each_uses_only_those_above_it() {
    let entries = fs::read_dir(root().join("src"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(
        BTreeSet::from_iter(entries),
        LAYERS.into_iter().chain(["bin", "lib.rs"]).map(String::from).collect()
    );
    for (row, layer) in LAYERS.into_iter().enumerate() {
        for path in files(&root().join("src").join(layer)) {
            for used in names_after(" crate::", &code(&path).replace(['(', '<', '&'], " ")) {
                let is_allowed = LAYERS[..=row].contains(&used.as_str())
                    && (layer, used.as_str()) != ("reference", "index");
                assert!(
                    is_allowed || used == "__fields" || (row > FRONT && !LAYERS.contains(&used.as_str())),
                    "{} uses {used}",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn wgpu_is_named_by_the_driver_and_by_the_passes_alone() {
    let naming: Vec<_> =
        files(&root().join("src")).into_iter().filter(|path| code(path).contains("wgpu::")).collect();
    assert!(!naming.is_empty());
    for path in naming {
        let folders = ["src/gpu/driver", "src/terrain/wgpu", "src/bin"];
        assert!(folders.iter().any(|folder| path.starts_with(root().join(folder))), "{}", path.display());
    }
}

/// WGSL has no methods, so a method's twin may carry the name of its type too.
#[test]
fn shader_functions_have_the_names_of_their_twins() {
    let mut compared = 0;
    for shader in files(&root().join("shaders/lib")) {
        let Ok(kernel) = fs::read_to_string(
            root().join("src/kernel").join(shader.file_name().unwrap()).with_extension("rs"),
        ) else {
            continue;
        };
        let plain = |name: &str| name.replace('_', "").to_lowercase();
        let types = ["struct ", "trait "].into_iter().flat_map(|marker| names_after(marker, &kernel));
        let types: Vec<_> = types
            .flat_map(|name| [plain(&name), plain(name.trim_end_matches("Tree"))])
            .chain([String::new()])
            .collect();
        let twins = names_after("fn ", &kernel).into_iter().map(|name| plain(&name));
        let twins: BTreeSet<_> = twins
            .flat_map(|name| {
                types.iter().flat_map(move |own| [format!("{own}{name}"), format!("{name}{own}")])
            })
            .collect();
        let text = fs::read_to_string(&shader).unwrap();
        for name in names_after("\nfn tg_", text.split("// The rest is the shader's own.").next().unwrap()) {
            assert!(twins.contains(&plain(&name)), "{}: tg_{name} has no twin", shader.display());
            compared += 1;
        }
    }
    assert!(compared > 150, "{compared}");
}
