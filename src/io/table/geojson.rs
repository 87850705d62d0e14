//! Every position in GeoJSON, with its feature's properties.

use serde_json::Value;

use super::features::Features;
use crate::base::{Error, Result};
use crate::io::file;

/// It may also be a sequence of texts, one on each line.
pub fn read(bytes: &[u8], known: &[&str]) -> Result<Features> {
    let text = String::from_utf8_lossy(&file::unmarked(bytes)).replace('\x1e', " ");
    let all = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Value>, _>>();
    let all = all.map_err(|why| Error::because("it is not JSON", why))?;
    // The first edition of the format let a file name another system.
    let system = all.first().and_then(|first| first["crs"]["properties"]["name"].as_str());
    let in_degrees =
        system.is_none_or(|name| match name.rsplit([':', '/']).next().and_then(|code| code.parse().ok()) {
            Some(code) => crate::io::heightmap::units::Units::of_code(code).in_degrees,
            None => name.contains("CRS84"),
        });
    let names = if in_degrees { ["lon", "lat", "elevation"] } else { ["easting", "northing", "elevation"] };
    let mut reader = Reader { features: Features::new([names[0], names[1]])?, names, known };
    all.iter().try_for_each(|object| reader.object(object))?;
    Ok(reader.features)
}

/// serde_json's limit on nesting bounds its recursion.
struct Reader<'a> {
    features: Features,
    names: [&'static str; 3],
    known: &'a [&'a str],
}

impl Reader<'_> {
    fn object(&mut self, object: &Value) -> Result<()> {
        let mut each = |key: &str| {
            let items =
                object[key].as_array().ok_or_else(|| Error::input(format!("it has no list of {key:?}")))?;
            let mut numbered = items.iter().enumerate();
            numbered.try_for_each(|(number, item)| {
                self.object(item).map_err(|error| error.at(format_args!("{key}[{number}]")))
            })
        };
        match object["type"].as_str() {
            Some("FeatureCollection") => each("features"),
            Some("GeometryCollection") => each("geometries"),
            Some("Feature") if object["geometry"].is_null() => Ok(()),
            Some("Feature") => {
                let id = object
                    .get("id")
                    .filter(|_| object["properties"].get("id").is_none())
                    .map(|id| ("id".into(), cell(id)));
                let properties = object["properties"].as_object().into_iter().flatten();
                self.features.share(
                    id.into_iter().chain(properties.map(|(name, value)| (name.clone(), cell(value)))),
                    self.known,
                )?;
                self.object(&object["geometry"])
            }
            Some("Point" | "MultiPoint" | "LineString" | "MultiLineString" | "Polygon" | "MultiPolygon") => {
                self.positions(&object["coordinates"])
            }
            _ => Err(Error::input("it has no \"type\" of GeoJSON")),
        }
    }

    fn positions(&mut self, coordinates: &Value) -> Result<()> {
        match coordinates.as_array().map(Vec::as_slice) {
            Some(position @ [Value::Number(_), Value::Number(_), ..]) => {
                self.features.push(self.names.into_iter().zip(position.iter().map(cell)))
            }
            Some(lists) => lists.iter().try_for_each(|list| self.positions(list)),
            None => Err(Error::input("its \"coordinates\" are not positions of two or three numbers")),
        }
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
