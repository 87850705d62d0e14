//! The tiles that `bake --tile` has written, known by their sidecars.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::folder::is_heightmap;
use super::members::{self, Member};
use super::mosaic::{Mosaic, Tile};
use super::nesting::check_parts;
use super::window::Window;
use crate::base::{Error, Result};
use crate::io::heightmap::outline::{Outline, system_of};
use crate::io::heightmap::system::Agreement;
use crate::io::{HeightmapOptions, Sidecar, file, json, sidecar};

/// What the names of a bake's tiles have before `_xI_yJ`, and after it.
type Family = (String, String);

struct Baked {
    member: Member,
    number: [i64; 2],
    recipe: Option<String>,
}

/// A mosaic for each bake.
pub fn read(paths: &[PathBuf], options: &HeightmapOptions, system: &mut Agreement) -> Result<Vec<Mosaic>> {
    let (each, mut bakes) = (members::for_each_tile(options), BTreeMap::<Family, Vec<Baked>>::new());
    // Files that are named as tiles are, with what is wrong with them if they turn out to be.
    let mut strays = BTreeMap::<Family, BTreeMap<[i64; 2], Error>>::new();
    for path in paths {
        let is_sidecar = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let heightmap = if is_sidecar { path.with_extension("") } else { path.clone() };
        if !is_heightmap(&heightmap) {
            continue;
        }
        let numbered = numbered(&heightmap);
        let problem = match is_sidecar.then(|| baked(path, &heightmap, &each)) {
            Some(Ok(Some(tile))) => {
                let family =
                    numbered.map_or((String::new(), file::extension(&heightmap)), |(family, _)| family);
                bakes.entry(family).or_default().push(tile);
                continue;
            }
            Some(Ok(None)) => Error::input("it is not the sidecar of a baked tile").at(path.display()),
            Some(Err(error)) => error.at(path.display()),
            None => Error::input("it has no sidecar to say where it lies").at(path.display()),
        };
        if let Some((family, number)) = numbered {
            // A sidecar comes after its heightmap, and has the better account.
            strays.entry(family).or_default().insert(number, problem);
        }
    }

    let mut mosaics: Vec<Mosaic> = Vec::new();
    for (family, tiles) in bakes {
        let first = &tiles[0].member;
        system
            .add(&Agreement::of(system_of(&first.path).of_ground_at(first.placement.anchor), &first.path))?;
        let mosaic = mosaic(tiles, &family, strays.remove(&family).unwrap_or_default(), options)?;
        if let Some(other) = mosaics.iter().find(|other| overlap(other, &mosaic)) {
            return Err(of_two_bakes(&other.tiles[0].path, &mosaic.tiles[0].path, "cover the same ground"));
        }
        mosaics.push(mosaic);
    }
    Ok(mosaics)
}

/// `None` if it is some other JSON.
fn baked(sidecar: &Path, heightmap: &Path, options: &HeightmapOptions) -> Result<Option<Baked>> {
    if !sidecar.is_file() {
        return Err(Error::input("it is not a regular file"));
    }
    let all = json::parse_value(&file::unmarked(&std::fs::read(sidecar)?));
    let all = all.map_err(|why| Error::because("it is not JSON", why))?;
    let Some(own) = Sidecar::from_json(&all)? else { return Ok(None) };
    let Some(number) = sidecar::get::<[u32; 2]>(&all, "tile")? else { return Ok(None) };

    let mut options = options.clone();
    options.sidecar = Some(options.sidecar.unwrap_or_default().over(own));
    let lacking = || Error::input("a tile's sidecar needs its width, height, origin, spacing and layout");
    let placement = Outline::of_sidecar(&options).ok_or_else(lacking)??;
    let mut zipped = heightmap.as_os_str().to_owned();
    zipped.push(".gz");
    let path =
        if !heightmap.exists() && Path::new(&zipped).exists() { zipped.into() } else { heightmap.to_owned() };
    let z_up = options.over_engine_and_sidecar(&file::plain_name(&path)).z_up;
    let crc32 = all["crc32"].as_str().and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let (member, recipe) =
        (Member { path, placement, z_up, crc32 }, all["recipe"].as_str().map(String::from));
    Ok(Some(Baked { member, number: number.map(i64::from), recipe }))
}

fn numbered(heightmap: &Path) -> Option<(Family, [i64; 2])> {
    let plain = file::without_gz(heightmap);
    let (rest, j) = plain.file_stem()?.to_str()?.rsplit_once("_y")?;
    let (stem, i) = rest.rsplit_once("_x")?;
    let number = [i.parse::<u32>().ok()?, j.parse().ok()?].map(i64::from);
    Some(((stem.into(), plain.extension()?.to_str()?.into()), number))
}

fn mosaic(
    tiles: Vec<Baked>,
    (stem, extension): &Family,
    mut strays: BTreeMap<[i64; 2], Error>,
    options: &HeightmapOptions,
) -> Result<Mosaic> {
    let (first, mut windows, mut numbers) = (&tiles[0], Vec::new(), HashSet::new());
    for tile in &tiles {
        let window = tile.member.window_beside(&first.member).filter(|_| tile.recipe == first.recipe);
        let mixed = || {
            of_two_bakes(&first.member.path, &tile.member.path, "differ in their source or their settings")
        };
        windows.push(window.ok_or_else(mixed)?);
        if !numbers.insert(tile.number) {
            let twin = tiles.iter().find(|other| other.number == tile.number).unwrap_or(first);
            return Err(of_two_bakes(&twin.member.path, &tile.member.path, "cover the same ground"));
        }
    }

    // For each axis, the number and the window of a tile at either end.
    let ends = [0, 1].map(|k| {
        let all = || tiles.iter().map(|tile| tile.number[k]).zip(windows.iter().copied());
        [all().min_by_key(|end| end.0), all().max_by_key(|end| end.0)]
            .map(|end| end.expect("there is a tile"))
    });
    let hull = Window { first: ends.map(|[low, _]| low.0), end: ends.map(|[_, high]| high.0 + 1) };
    let count = hull.size()[0].saturating_mul(hull.size()[1]);
    check_parts(count.try_into().unwrap_or(usize::MAX))
        .map_err(|error| error.at(first.member.path.display()))?;
    let mut gaps = Vec::new();
    for number @ [i, j] in hull.places().filter(|number| !numbers.contains(number)) {
        let name = format!("{stem}_x{i}_y{j}.{extension}");
        let path = first.member.path.with_file_name(&name);
        let missing = || {
            Error::input(format!("this tile is missing; bake it again with --only {i},{j}"))
                .at(path.display())
        };
        let sides = [0, 1].map(|k| side_of(number[k], ends[k], k));
        let window = Window { first: sides.map(|[first, _]| first), end: sides.map(|[_, end]| end) };
        gaps.push(Tile {
            file: Err(strays.remove(&number).unwrap_or_else(missing)),
            ..Tile::new(&path, &name, window)
        });
    }
    // Nothing says where a stray beyond the others lies.
    if let Some((_, problem)) = strays.into_iter().find(|(number, _)| !numbers.contains(number)) {
        return Err(problem);
    }
    members::mosaic(tiles.into_iter().map(|tile| tile.member).zip(windows).collect(), gaps, options)
}

/// The samples of the tiles with a number along one axis. All but the last are of one size, and rows may be reversed.
fn side_of(number: i64, [(lowest, low), (highest, high)]: [(i64, Window); 2], k: usize) -> [i64; 2] {
    let step = (low.size()[k] - 1) * if high.first[k] < low.first[k] { -1 } else { 1 };
    let (window, shift) = if number == highest { (high, 0) } else { (low, (number - lowest) * step) };
    [window.first[k] + shift, window.end[k] + shift]
}

/// By more than a border.
fn overlap(a: &Mosaic, b: &Mosaic) -> bool {
    let [ours, theirs] =
        [a, b].map(|mosaic| [[0; 2], mosaic.size.map(|side| side - 1)].map(|corner| mosaic.point(corner)));
    (0..2).all(|k| {
        let [low, high] =
            [f64::min, f64::max].map(|pick| [ours, theirs].map(|ends| pick(ends[0][k], ends[1][k])));
        high[0].min(high[1]) - low[0].max(low[1]) > a.spacing[k].min(b.spacing[k]) / 2.0
    })
}

fn of_two_bakes(a: &Path, b: &Path, which: &str) -> Error {
    let [a, b] = [a, b].map(Path::display);
    Error::input(format!(
        "{a} and {b} are tiles of two bakes, which {which}; keep each bake in a folder of its own"
    ))
}
