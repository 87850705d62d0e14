//! The waypoints, routes and tracks of GPX.

use jiff::Timestamp;
use roxmltree::Node;

use super::features::Features;
use crate::base::{Error, Result};
use crate::io::number::Number;
use crate::io::text::quoted;
use crate::io::xml;

/// `t` counts seconds from the first point of a track that has a time.
pub fn read(bytes: &[u8]) -> Result<Features> {
    let text = xml::decoded(bytes);
    let document = xml::parse(text.trim_start())?;
    if !xml::is(document.root_element(), "gpx") {
        return Err(Error::input("it is XML, but not GPX; convert it with: ogr2ogr OUT.geojson IN"));
    }
    let is_point = |node: &Node| ["wpt", "rtept", "trkpt"].iter().any(|name| xml::is(*node, name));
    let points = || document.descendants().filter(is_point);
    let has_times = points().any(|point| xml::is(point, "trkpt") && xml::text(point, "time").is_some());
    let (mut features, mut start) = (Features::new(["lon", "lat"])?, None);
    for point in points() {
        let mut add = || {
            let mut cells = Vec::new();
            for (column, name) in [("lon", "lon"), ("lat", "lat"), ("elevation", "ele")] {
                match xml::text(point, name).filter(|text| !text.is_empty()) {
                    Some(text) => cells.push((column, xml::number(point, name).map(|_| text.to_owned())?)),
                    None if column != "elevation" => {
                        return Err(Error::input(format!("the point has no {name}")));
                    }
                    None => {}
                }
            }
            let time = xml::text(point, "time");
            if has_times {
                let instant = time.filter(|_| xml::is(point, "trkpt")).map(instant).transpose()?;
                let seconds = instant.map(|now| now.duration_since(*start.get_or_insert(now)).as_secs_f64());
                cells.push(("t", Number::Double(seconds.unwrap_or(f64::NAN)).to_string()));
            }
            let labels = [("time", time), ("name", xml::text(point, "name"))];
            features.push(
                cells
                    .into_iter()
                    .chain(labels.into_iter().filter_map(|(name, text)| Some((name, text?.into())))),
            )
        };
        add().map_err(xml::at_line_of(point))?;
    }
    Ok(features)
}

/// GPX has its times in UTC, though some devices do not say so.
fn instant(text: &str) -> Result<Timestamp> {
    let instant = text.parse().or_else(|_| format!("{text}Z").parse());
    instant.map_err(|_| Error::input(format!("{} is no time of ISO 8601", quoted(text.as_bytes()))))
}
