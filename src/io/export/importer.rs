//! The numbers to type into an engine's importer, under the names that it gives them.

use super::format::{Container, Format};
use super::sheet::{Place, Sheet};
use crate::ground::{Anchor, Engine};
use crate::io::number::Number;

const CENTIMETRES: f64 = 100.0;

pub fn settings(
    engine: Engine,
    sheet: &Sheet,
    format: &Format,
    place: Place,
    anchor: Anchor,
) -> Vec<(&'static str, String)> {
    let ([columns, rows], [scale, offset]) = (sheet.size.map(f64::from), format.scale_and_offset());
    // Engines count in metres from near the ground, so a map's anchor becomes their zero.
    let zero = if anchor.scale() == [1.0, 1.0] { [0.0; 2] } else { anchor.position() };
    let per_unit =
        [anchor.scale()[0], if format.is_mirrored { -anchor.scale()[1] } else { anchor.scale()[1] }];
    let [dx, dz] = [0, 1].map(|k| (place.step[k] * per_unit[k]).abs());
    let [width, depth] = [dx * (columns - 1.0), dz * (rows - 1.0)];
    let [x, first_z] = [0, 1].map(|k| (place.origin[k] - zero[k]) * per_unit[k]);
    let z = if place.step[1] * per_unit[1] < 0.0 { first_z - depth } else { first_z };
    let [mid_x, mid_z] = [x + width / 2.0, z + depth / 2.0];
    let widen = |[low, high]: [f32; 2], &height: &f32| [low.min(height), high.max(height)];
    let [low, high] = sheet.heights.iter().fold([f32::NAN; 2], widen).map(f64::from);

    let text = |text: &str| text.to_owned();
    let mut settings = match engine {
        Engine::Unity => vec![
            ("Depth", text("16 bit")),
            ("Resolution", list([columns])),
            ("Byte Order", text("Windows")),
            ("Flip Vertically", text("off")),
            ("Terrain Size", list([width, 65535.0 * scale, depth])),
            ("Position", list([x, offset, z])),
        ],
        Engine::Unreal => vec![
            ("Resolution", list([columns, rows])),
            ("Scale", list([dx, dz, 128.0 * scale].map(|metres| metres * CENTIMETRES))),
            (
                "Location of the actor",
                list([x, z, offset + 32768.0 * scale].map(|metres| metres * CENTIMETRES)),
            ),
        ],
        Engine::Godot => vec![
            ("map_width, map_depth", list([columns, rows])),
            ("scale", list([dx; 3])),
            ("position", list([mid_x, offset, mid_z])),
        ],
        Engine::Terrain3D => vec![
            ("columns, rows", list([columns, rows])),
            ("vertex_spacing", list([dx])),
            ("first sample", list([x, z])),
        ],
        Engine::IsaacLab => vec![
            ("shape", list(if format.is_column_major() { [columns, rows] } else { [rows, columns] })),
            ("horizontal_scale", list([dx])),
            ("vertical_scale", list([scale])),
            ("position", list([x, z, offset])),
        ],
        Engine::Rapier => vec![
            ("nrows, ncols", list([rows, columns])),
            ("scale", list([width, scale, depth])),
            ("translation", list([mid_x, offset, mid_z])),
        ],
        Engine::Jolt => vec![
            ("mSampleCount", list([columns])),
            ("mOffset", list([x, offset, z])),
            ("mScale", list([dx, scale, dz])),
        ],
        Engine::PhysX => vec![
            ("nbRows, nbColumns", list([columns, rows])),
            ("heightScale", list([scale])),
            ("rowScale, columnScale", list([dx, dz])),
            ("position", list([x, offset, z])),
            ("tessellation flags", text("clear")),
        ],
        Engine::Bullet | Engine::BulletFlip | Engine::BulletDiamond | Engine::BulletZigzag => vec![
            ("heightStickWidth, heightStickLength", list([columns, rows])),
            ("minHeight, maxHeight", list([low, high])),
            ("upAxis", text("1")),
            ("flipQuadEdges", (engine == Engine::BulletFlip).to_string()),
            ("local scaling", list([dx, 1.0, dz])),
            ("origin", list([mid_x, low.midpoint(high), mid_z])),
        ],
        // It stretches the samples to fill 0 to 1, and takes no size that is 0.
        Engine::MuJoCo => vec![
            ("nrow, ncol", list([rows, columns])),
            (
                "hfield size",
                list([width / 2.0, depth / 2.0, if high > low { high - low } else { 1.0 }, dx.max(dz)]),
            ),
            ("geom pos", list([mid_x, mid_z, low])),
        ],
        _ => vec![
            ("columns, rows", list([columns, rows])),
            ("extent", list([width, depth])),
            ("first sample", list([x, z])),
        ],
    };
    match engine {
        Engine::Godot if format.levels.is_some() => {
            settings.push(("multiply each value by", list([scale / dx])))
        }
        Engine::IsaacLab if !format.is_column_major() => {
            settings.push(("array", text("transpose it, so that x comes first")))
        }
        _ => {}
    }
    if sheet.holes() > 0 {
        let hole = Number::Single(format.stored(f32::NAN));
        settings.extend(match engine {
            Engine::Rapier => Some((
                "holes",
                format!("remove the triangles around each {hole}, and give it a finite height"),
            )),
            Engine::PhysX => {
                Some(("holes", format!("give material 127 to the triangles around each {hole}")))
            }
            _ if format.levels.is_some() => Some(("holes", format!("make a hole of each {hole}"))),
            _ => None,
        });
    }
    if format.container == Container::Png && engine == Engine::MuJoCo {
        settings.push(("precision", text("8 bits, as it reads any PNG; .bin keeps f32")));
    }
    if zero != [0.0; 2] {
        settings.push(("zero on the map", zero.map(|t| Number::Double(t).to_string()).join(", ")));
    }
    settings
}

/// What an engine does to the heights after the certificate has been written.
pub fn caution(engine: Engine) -> Option<&'static str> {
    match engine {
        Engine::Unity => {
            Some("Unity rounds again to about 15 bits, by up to one step, which is not certified")
        }
        Engine::Jolt => {
            Some("Jolt compresses heights, which is not certified; see CalculateBitsPerSampleForError")
        }
        Engine::Unreal => Some(
            "Unreal's diagonal is not established, so the certificate holds for either; units are taken as metres",
        ),
        _ => None,
    }
}

/// Engines take f32.
fn list<const N: usize>(numbers: [f64; N]) -> String {
    numbers.map(|number| Number::Single(number as f32 + 0.0).to_string()).join(", ")
}
