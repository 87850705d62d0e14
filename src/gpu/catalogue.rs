//! Every shader that the crate can build, as text for `tools/shader_check`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Arithmetic;
use super::paging::Paging;
use super::program::{Program, Sources};
use super::tests::unfenced;
use crate::wgsl::Library;

/// More pages than two only repeat the line that picks one.
const PAGINGS: [Paging; 2] = [Paging { pages: 1, words: 0 }, Paging { pages: 2, words: 1 << 25 }];

/// Each function of the public library, with arguments that a compiler cannot foresee.
const CALLS: [(&str, &str); 10] = [
    ("height", "a.xz"),
    ("floor", "a.xyz, a.w"),
    ("contact", "a.xyz, a.w, b.x > 0.0"),
    ("rest", "a.xyz, a.w, b.w"),
    ("cast", "a.xyz, b.xyz"),
    ("ray", "a.xyz, b.xyz"),
    ("sweep", "a.xyz, b.xyz, b.w"),
    ("is_clear", "a.xyz, b.xyz"),
    ("vertex", "id.x"),
    ("self_test", "id.x"),
];

fn programs() -> Vec<Program> {
    let plain = [Sources::Operations, Sources::Copy].into_iter();
    let mut all: Vec<_> =
        plain.chain(["refine", "limit", "triangles"].map(Sources::Refine)).map(Program::plain).collect();
    for paging in PAGINGS.map(Some) {
        all.push(Program { paging, ..Program::plain(Sources::Refit) });
        for is_in_place in [false, true] {
            all.extend(Sources::all_queries().map(|sources| Program {
                sources,
                is_in_place,
                paging,
                last_paging: paging.filter(|_| matches!(sources, Sources::Queries { is_moving: true, .. })),
            }));
        }
    }
    all
}

fn file_name(arithmetic: &str, program: Program) -> String {
    let ground = match program.sources {
        Sources::Queries { is_mesh, .. } => ["-grid", "-mesh"][usize::from(is_mesh)],
        _ => "",
    };
    let place = if program.is_in_place { "-in-place" } else { "" };
    let pages = if program.paging == Some(PAGINGS[1]) { "-paged" } else { "" };
    format!("{arithmetic}{ground}{place}{pages}.{}.wgsl", program.entry_point())
}

/// A user's shader that keeps all of one function's answer, so that no part of it is optimised away.
fn caller(library: Library, function: &str, arguments: &str) -> String {
    let source = library.source();
    let signature = source.lines().find(|line| line.starts_with(&format!("fn trueground_{function}(")));
    let returned = signature.unwrap().split_once(" -> ").unwrap().1.trim_end_matches(" {");
    let (stored, conversion) = if returned == "bool" { ("u32", "u32") } else { (returned, "") };
    format!(
        "{source}
        @group(0) @binding(0) var<storage, read> ground: array<u32>;
        @group(0) @binding(1) var<storage, read> queries: array<mat2x4<f32>>;
        @group(0) @binding(2) var<storage, read_write> answers: array<{stored}>;
        fn trueground_word(index: u32) -> u32 {{ return ground[index]; }}
        @compute @workgroup_size(64) fn call_{function}(@builtin(global_invocation_id) id: vec3<u32>) {{
            let a = queries[id.x][0];
            let b = queries[id.x][1];
            answers[id.x] = {conversion}(trueground_{function}({arguments}));
        }}"
    )
}

/// The name that follows each `marker` in a folder of `shaders`.
fn declared(folder: &str, marker: &str) -> BTreeSet<String> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders").join(folder)).unwrap();
    let text: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let name = |rest: &str| rest.split_once("fn ").unwrap().1.split_once('(').unwrap().0.to_owned();
    text.match_indices(marker).map(|(at, _)| name(&text[at..])).collect()
}

#[test]
fn catalogue_has_every_entry_point_and_public_function() {
    let entry_points = programs().into_iter().map(|program| program.entry_point().to_owned());
    assert_eq!(declared("entry", "@compute"), entry_points.collect());
    assert_eq!(
        declared("lib", "\nfn trueground_"),
        CALLS.map(|(name, _)| format!("trueground_{name}")).into()
    );
}

#[test]
#[ignore = "for tools/shader_check/run, which names the folder"]
fn write_every_shader() {
    let folder = PathBuf::from(std::env::var_os("TRUEGROUND_SHADER_FOLDER").expect("a folder to write to"));
    let write = |name: String, source: String| {
        assert!(!folder.join(&name).exists(), "{name} is there already");
        fs::write(folder.join(name), source).unwrap();
    };
    for program in programs() {
        write(file_name("fenced", program), program.source(Arithmetic::FENCED));
        write(file_name("soft", program), program.source(Arithmetic::SOFT_FLOAT));
        let is_control = ["operations", "heights", "rays", "refine"].contains(&program.entry_point());
        if is_control && !program.is_in_place && program.paging != Some(PAGINGS[1]) {
            write(file_name("unfenced", program), program.source(unfenced()));
        }
    }
    for (ground, library) in [("grid", Library::grid()), ("mesh", Library::mesh()), ("any", Library::any())] {
        for (arithmetic, library) in [("fenced", library), ("soft", library.with_soft_float())] {
            for (function, arguments) in CALLS {
                write(
                    format!("{arithmetic}-{ground}-library.call_{function}.wgsl"),
                    caller(library, function, arguments),
                );
            }
        }
    }
}
