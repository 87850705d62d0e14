//! An explanation as a sentence, as flags and as JSON.

use serde_json::{Value, json};
use trueground::doctor::{Explanation, Surface};
use trueground::internal::Number;
use trueground::{Engine, Ground};

use crate::options::Loaded;

pub fn number(value: f64) -> Number {
    Number::Double(value + 0.0)
}

/// The engines that cut their cells so.
pub fn engines(surface: Surface) -> Vec<String> {
    let cuts_so = |engine: &&Engine| engine.diagonals().map(Surface::Triangles) == Some(surface);
    Engine::ALL.iter().filter(cuts_so).map(Engine::to_string).collect()
}

/// What follows "the heights are those of".
pub fn phrase(explanation: &Explanation, source: &Loaded) -> String {
    let Explanation { theory, scale, offset, .. } = *explanation;
    let second = source.site.axes.reorder(["x", "y", "z"])[2];
    let mut parts = vec![match theory.surface {
        Surface::Triangles(pattern) => format!("triangles with {pattern} diagonals"),
        Surface::Bilinear => "bilinear interpolation".into(),
        Surface::Nearest => "the nearest sample".into(),
        Surface::Average => "the average of each cell's corners".into(),
        Surface::Mesh => "the mesh's top surface".into(),
        other => other.to_string(),
    }];
    parts.extend(theory.transposed.then(|| "with rows and columns swapped".into()));
    parts.extend((0..2).filter(|&k| theory.flip[k]).map(|k| format!("mirrored along {}", ["x", second][k])));
    if theory.is_centred {
        parts.push("centred on the origin".into());
    } else {
        let sign =
            |k: usize| if theory.shift[k] * source.site.axes.anchor().scale()[k] > 0.0 { '+' } else { '-' };
        let ways: Vec<_> = (0..2)
            .filter(|&k| theory.shift[k] != 0.0)
            .map(|k| format!("{}{}", sign(k), ["x", second][k]))
            .collect();
        parts.extend((!ways.is_empty()).then(|| format!("moved half a cell along {}", ways.join(" and "))));
    }
    parts.extend((scale != 1.0).then(|| format!("scaled by {}", scale as f32)));
    parts.extend(
        (offset != 0.0).then(|| {
            format!("{} by {}", if offset > 0.0 { "raised" } else { "lowered" }, offset.abs() as f32)
        }),
    );
    parts.join(", ")
}

/// The flags that make the terrain agree. Each replaces any of the same name that was given.
pub fn flags(explanation: &Explanation, source: &Loaded) -> Vec<String> {
    let (Explanation { theory, scale, offset, .. }, options) = (*explanation, &source.options);
    let mut flags = Vec::new();
    if let Surface::Triangles(pattern) = theory.surface {
        flags.push(format!("--diagonal {pattern}"));
    }
    let earlier = if theory.transposed { [options.flip[1], options.flip[0]] } else { options.flip };
    let turns = [
        ("--transpose", theory.transposed != options.transpose),
        ("--flip-x", theory.flip[0] != earlier[0]),
        ("--flip-z", theory.flip[1] != earlier[1]),
    ];
    flags.extend(turns.into_iter().filter(|&(_, is_wanted)| is_wanted).map(|(flag, _)| flag.to_owned()));
    if let Ground::Grid(field) = source.site.terrain.ground()
        && theory.shift != [0.0; 2]
    {
        let [x, z] = theory.origin(field).map(number);
        flags.push(format!("--origin {x},{z}"));
    }
    if scale != 1.0 {
        flags.push(format!("--height-scale {}", number(options.height_scale.unwrap_or(1.0) * scale)));
    }
    let own_offset = options.height_offset.unwrap_or(0.0);
    if own_offset * scale + offset != own_offset || (scale != 1.0 && own_offset != 0.0) {
        flags.push(format!("--height-offset {}", number(own_offset * scale + offset)));
    }
    flags
}

/// The flags that were given, and that the explanation undoes.
pub fn undone(source: &Loaded, flags: &[String]) -> Vec<&'static str> {
    let options = &source.options;
    let given =
        [("--transpose", options.transpose), ("--flip-x", options.flip[0]), ("--flip-z", options.flip[1])];
    let is_undone = |&(flag, is_given): &(&str, bool)| is_given && !flags.iter().any(|kept| kept == flag);
    given.into_iter().filter(is_undone).map(|(flag, _)| flag).collect()
}

pub fn to_json(explanation: &Explanation, source: &Loaded) -> Value {
    let (theory, value) = (explanation.theory, |value: f64| number(value).json());
    json!({
        "surface": theory.surface.to_string(),
        "flip_x": theory.flip[0],
        "flip_z": theory.flip[1],
        "transposed": theory.transposed,
        "shift": theory.shift.map(value),
        "height_scale": value(explanation.scale),
        "height_offset": value(explanation.offset),
        "max_error": value(explanation.max_error),
        "missed": explanation.missed,
        "engines": engines(theory.surface),
        "flags": flags(explanation, source).join(" "),
    })
}
