//! Compares the public items in rustdoc's JSON with a listing of those that have been released.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::process::ExitCode;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [json, listing, flags @ ..] = &arguments[..] else {
        return Err("usage: api JSON LISTING [--record]".into());
    };
    let (now, text) = (items(json)?, fs::read_to_string(listing)?);
    let released: BTreeSet<_> = text.lines().map(String::from).collect();

    let lost = released.difference(&now).map(|item| format!("lost or changed: {item}"));
    let widened = now.difference(&released).filter(|item| widens(item, &released));
    let breaks: Vec<_> =
        lost.chain(widened.map(|item| format!("added to an exhaustive type: {item}"))).collect();
    if !breaks.is_empty() {
        eprintln!("{}", breaks.join("\n"));
        return Ok(ExitCode::FAILURE);
    }
    if flags == ["--record"] {
        fs::write(listing, now.iter().flat_map(|item| [item, "\n"]).collect::<String>())?;
    } else if now != released {
        now.difference(&released).for_each(|item| eprintln!("new: {item}"));
        eprintln!("if these are to stay for good, run: tools/api/run --record");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// Without what no program can depend on: traits that are absent or unstable, and private fields.
fn items(json: &str) -> Result<BTreeSet<String>, public_api::Error> {
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build()?;
    let is_promise = |item: &String| {
        ![" !core::", "Freeze", "UnsafeUnpin", "Structural"].iter().any(|part| item.contains(part))
    };
    Ok(api
        .items()
        .map(|item| item.to_string().trim_end_matches("(_)").to_owned())
        .filter(is_promise)
        .collect())
}

/// Whether it is a new field or variant of a released type that users may match or build whole.
fn widens(item: &str, released: &BTreeSet<String>) -> bool {
    let Some(path) = item.strip_prefix("pub trueground::") else { return false };
    let path = path.split(['(', ' ']).next().unwrap_or(path).trim_end_matches(':');
    let owner = path.rsplit_once("::").map_or(path, |(owner, _)| owner);
    let declares = |line: &String| {
        let name = line.split_once("trueground::").map(|(_, rest)| rest.split('<').next().unwrap_or(rest));
        (line.contains("pub enum ") || line.contains("pub struct ")) && name == Some(owner)
    };
    released.iter().any(|line| declares(line) && !line.contains("#[non_exhaustive]"))
}
