//! Every shader that the crate can build, as text for `tools/shader_check`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::Arithmetic;
use super::program::{Program, Sources};
use super::shaders::{Kind, Traits};
use super::tests::{altered, unfenced};
use crate::query::Search;
use crate::wgsl::Library;

/// Each function of the public library, with arguments that a compiler cannot foresee.
const CALLS: [(&str, &str); 11] = [
    ("height", "a.xz"),
    ("floor", "a.xyz, a.w"),
    ("contact", "a.xyz, a.w, b.x > 0.0"),
    ("rest", "a.xyz, a.w, b.w"),
    ("cast", "a.xyz, b.xyz"),
    ("ray", "a.xyz, b.xyz"),
    ("sweep", "a.xyz, b.xyz, b.w"),
    ("is_clear", "a.xyz, b.xyz"),
    ("collide", "a.xyz, b.xyz, a.yzw, trueground_bounce(b.w)"),
    ("vertex", "id.x"),
    ("self_test", "id.x"),
];

/// The common grids: f32 samples with no flags, at any spacing and at a power of two.
fn plain(scales_exactly: bool) -> Traits {
    Traits {
        is_narrow: Some(false),
        has_flags: Some(false),
        scales_exactly: Some(scales_exactly),
        is_mixed: Some(false),
    }
}

/// Each program with the middle of its file's name. More pages than two only repeat the line that picks one.
fn programs() -> Vec<(String, Program)> {
    let mut all = Vec::new();
    for program in Program::all_general() {
        let (ground, is_paged) = match program.sources {
            Sources::Queries { kind, .. } => (["-grid", "-mesh", "-world"][kind as usize], true),
            Sources::Limits(kind) => (["", "-mesh", "-world"][kind as usize], true),
            sources => ("", sources == Sources::Refit),
        };
        all.push((ground.into(), program));
        all.extend(is_paged.then(|| (format!("{ground}-paged"), Program { pages: 2, ..program })));
        let Sources::Queries { search, kind: Kind::Grid, .. } = program.sources else { continue };
        let forms = if program.sources.walks() {
            vec![("plain", plain(false).for_walk(search))]
        } else {
            vec![("plain", plain(false)), ("power-of-two", plain(true))]
        };
        let special = forms.into_iter().filter(|(_, traits)| *traits != Traits::UNKNOWN);
        all.extend(special.map(|(name, traits)| (format!("-grid-{name}"), Program { traits, ..program })));
    }
    all
}

/// A grid's heights with only the instructions that a point over ground runs, in a batch with no step and no turn.
fn ordinary(program: Program, clamping: u32) -> String {
    let (source, clamping) = (program.source(Arithmetic::FENCED), format!("{clamping}u"));
    let changes = [
        ("facet = tg_ground_beside_hole(facet);", ""),
        ("select(TG_NON_FINITE, TG_OUTSIDE, tg_are_finite(position.xxz))", "TG_OUTSIDE"),
        ("options().has_step", "0u"),
        ("options().turn", "0u"),
        ("options().is_in_place", "0u"),
        ("options().clamping", &clamping),
    ];
    changes.into_iter().fold(&*source, |source, (from, to)| altered(source, from, to)).into()
}

/// A user's shader that keeps all of one function's answer, so that no part of it is optimised away.
fn caller(library: Library, function: &str, arguments: &str) -> String {
    let source = if function == "collide" { library.with_collisions() } else { library }.source();
    let signature = source.lines().find(|line| line.starts_with(&format!("fn trueground_{function}(")));
    let returned = signature.unwrap().split_once(" -> ").unwrap().1.trim_end_matches(" {");
    let (stored, kept) = match returned {
        "bool" => ("u32", "u32(answer)"),
        "TruegroundParticle" => ("mat2x3<f32>", "mat2x3(answer.position, answer.velocity)"),
        _ => (returned, "answer"),
    };
    format!(
        "{source}
        @group(0) @binding(0) var<storage, read> ground: array<u32>;
        @group(0) @binding(1) var<storage, read> queries: array<mat2x4<f32>>;
        @group(0) @binding(2) var<storage, read_write> answers: array<{stored}>;
        fn trueground_word(index: u32) -> u32 {{ return ground[index]; }}
        @compute @workgroup_size(64) fn call_{function}(@builtin(global_invocation_id) id: vec3<u32>) {{
            let a = queries[id.x][0];
            let b = queries[id.x][1];
            let answer = trueground_{function}({arguments});
            answers[id.x] = {kept};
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
    let entry_points = programs().into_iter().map(|(_, program)| program.entry_point().to_owned());
    assert_eq!(declared("entry", "@compute"), entry_points.collect());
    let functions = CALLS.iter().map(|(name, _)| name).chain(&["bounce", "texel"]);
    assert_eq!(
        declared("lib", "\nfn trueground_"),
        functions.map(|name| format!("trueground_{name}")).collect()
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
    for (form, program) in programs() {
        let name = |arithmetic: &str| format!("{arithmetic}{form}.{}.wgsl", program.entry_point());
        write(name("fenced"), program.source(Arithmetic::FENCED));
        write(name("soft"), program.source(Arithmetic::SOFT_FLOAT));
        let is_general = program == Program::plain(program.sources);
        if is_general && ["operations", "heights", "rays", "refine"].contains(&program.entry_point()) {
            write(name("unfenced"), program.source(unfenced()));
        }
        if program.traits != Traits::UNKNOWN
            && matches!(program.sources, Sources::Queries { search: Search::Heights, .. })
        {
            write(name("ordinary-height"), ordinary(program, 0));
            write(name("ordinary-clamp"), ordinary(program, 2));
        }
    }
    for (ground, library) in [
        ("grid", Library::grid()),
        ("mesh", Library::mesh()),
        ("any", Library::any()),
        ("world", Library::world()),
    ] {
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
