//! Parsers for the values of flags.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use trueground::internal::Smoothing;
use trueground::{Diagonals, Engine};

pub fn finite<T: FromStr + Copy + Into<f64>>(text: &str) -> Result<T, String> {
    let number = text.trim().parse().ok().filter(|&number: &T| number.into().is_finite());
    number.ok_or_else(|| format!("{text:?} is not a finite number"))
}

pub fn radius(text: &str) -> Result<f32, String> {
    let radius = Some(finite(text)?).filter(|radius| (0.0..=trueground::MAX_MAGNITUDE).contains(radius));
    radius.ok_or_else(|| format!("a radius is from 0 to {:e}", trueground::MAX_MAGNITUDE))
}

pub fn tolerance(text: &str) -> Result<f32, String> {
    Some(finite(text)?)
        .filter(|&tolerance| tolerance > 0.0)
        .ok_or_else(|| "a tolerance is more than 0".into())
}

pub fn smoothing(text: &str) -> Result<Smoothing, String> {
    match text.eq_ignore_ascii_case("limit") {
        true => Ok(Smoothing::Limit(None)),
        false => {
            text.parse().map(Smoothing::Levels).map_err(|_| "it takes a number of levels, or limit".into())
        }
    }
}

pub fn origin(text: &str) -> Result<[f64; 2], String> {
    let (x, z) = text.split_once(',').ok_or("it takes two numbers, as in 100,-250")?;
    Ok([finite(x)?, finite(z)?])
}

pub fn spacing(text: &str) -> Result<[f64; 2], String> {
    let spacing = if text.contains(',') { origin(text)? } else { [finite(text)?; 2] };
    if spacing.iter().all(|&step| step > 0.0) { Ok(spacing) } else { Err("spacing must be positive".into()) }
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let sides = width.trim().parse().and_then(|width| Ok([width, height.trim().parse()?]));
    sides.map_err(|_| "it takes two counts, as in 1025x513".into())
}

/// Takes `1000000`, `1_000_000` and `1e6`.
pub fn count(text: &str) -> Result<u64, String> {
    let number = text.replace('_', "").parse::<f64>().ok();
    let whole = number.filter(|number| (0.0..=1e15).contains(number) && number.fract() == 0.0);
    whole.map(|number| number as u64).ok_or_else(|| format!("{text:?} is not a count"))
}

/// Takes `500MB`, `2GiB` and `1.5G`.
pub fn memory(text: &str) -> Result<u64, String> {
    text.parse()
        .map(|bytesize::ByteSize(bytes)| bytes)
        .map_err(|_| "it takes a size, as in 500MB or 2GiB".into())
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    let value = |engine: &Engine| match engine {
        Engine::Rapier => PossibleValue::new("rapier").aliases(["parry", "avian"]),
        Engine::ThreeJs => PossibleValue::new("threejs").alias("three.js"),
        _ => PossibleValue::new(engine.to_string()),
    };
    PossibleValuesParser::new(Engine::ALL.iter().map(value)).try_map(|name| name.parse())
}

pub fn diagonals() -> impl TypedValueParser<Value = Diagonals> {
    PossibleValuesParser::new(Diagonals::ALL.iter().map(Diagonals::to_string)).try_map(|name| name.parse())
}
