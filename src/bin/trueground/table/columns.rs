//! Finds the coordinates among a table's columns.

use anyhow::{Context, Result, bail};
use trueground::Axes;
use trueground::internal::is_of_features;
use trueground::io::Table;

use super::Rows;
use crate::output::tell;

/// Other names for (first horizontal, up, second horizontal).
const SYNONYMS: [&[&str]; 3] = [
    &["easting", "east", "lon", "long", "lng", "longitude"],
    &["elevation", "elev", "altitude", "alt"],
    &["northing", "north", "lat", "latitude"],
];

#[derive(Clone, Copy)]
pub struct Columns {
    pub horizontal: [usize; 2],
    pub up: Option<usize>,
}

/// What follows a coordinate's name at a segment's start and at its end.
const ENDS: [[&str; 2]; 5] = [["0", "1"], ["1", "2"], ["_0", "_1"], ["_1", "_2"], ["_start", "_end"]];

/// The names by which a header is recognised.
pub fn known_names(chosen: Option<&[String]>, rows: Rows) -> Vec<String> {
    let chosen = chosen.unwrap_or_default().iter().filter(|name| name.trim().parse::<usize>().is_err());
    let suffixes = if rows == Rows::Points { &[""] } else { ENDS.as_flattened() };
    let names = ["x", "y", "z"].into_iter().chain(SYNONYMS.concat());
    chosen
        .cloned()
        .chain(names.flat_map(|name| suffixes.iter().map(move |end| format!("{name}{end}"))))
        .collect()
}

impl Columns {
    /// Those of each point in a row.
    pub fn find(table: &Table, chosen: Option<&[String]>, axes: Axes, rows: Rows) -> Result<Vec<Self>> {
        match rows {
            Rows::Points => {
                let columns = Self::of_point(table, chosen, axes)?;
                if is_of_features(table)
                    && table.columns_named("lon") == [columns.horizontal[0]]
                    && !axes.anchor().is_geographic()
                {
                    tell(
                        "warning: the points are in longitude and latitude, and the terrain is not known to be; \
                         bring them into its system with: ogr2ogr -t_srs SYSTEM OUT.geojson IN",
                    );
                }
                Ok(vec![columns])
            }
            Rows::Segments => Self::of_segment(table, chosen, axes),
        }
    }

    fn of_segment(table: &Table, chosen: Option<&[String]>, axes: Axes) -> Result<Vec<Self>> {
        let in_order = match (chosen, table.header(), table.width()) {
            (Some(chosen), ..) => chosen_columns(table, chosen)?,
            (None, Some(_), _) => {
                let both = |ends: [&str; 2]| {
                    let end =
                        |end| Self::by_name(table, axes, end).ok().filter(|columns| columns.up.is_some());
                    Some(vec![end(ends[0])?, end(ends[1])?])
                };
                return ENDS.into_iter().find_map(both).with_context(|| {
                    format!("its columns are {}, not one each of x0, y0, z0, x1, y1, z1; name the six with --columns", listed(table))
                });
            }
            (None, None, width @ 1..6) => {
                bail!("it has {width} columns, and a segment needs six: x0, y0, z0, x1, y1, z1")
            }
            (None, None, width) => {
                if width > 6 {
                    tell(format_args!(
                        "note: taking the first six of {width} columns as the two ends; see --columns"
                    ));
                }
                (0..6).collect()
            }
        };
        Ok(in_order.as_chunks().0.iter().map(|&three| Self::of_three(three, axes)).collect())
    }

    fn of_three(columns: [usize; 3], axes: Axes) -> Self {
        let [first, up, second] = axes.reorder(columns);
        Self { horizontal: [first, second], up: Some(up) }
    }

    fn of_point(table: &Table, chosen: Option<&[String]>, axes: Axes) -> Result<Self> {
        let in_order = match (chosen, table.header(), table.width()) {
            (Some(chosen), ..) => chosen_columns(table, chosen)?,
            (None, Some(_), _) => return Self::by_name(table, axes, ""),
            (None, None, 0 | 2) => vec![0, 1],
            (None, None, 1) => {
                bail!("it has one column, and a point needs two; --delimiter says what separates them")
            }
            (None, None, width) => {
                if width > 3 {
                    tell(format_args!(
                        "note: taking the first three of {width} columns as x, y, z; see --columns"
                    ));
                }
                vec![0, 1, 2]
            }
        };
        Ok(match in_order[..] {
            [x, y, z] => Self::of_three([x, y, z], axes),
            _ => {
                let named = table.columns_named(axes.reorder(["x", "y", "z"])[1]);
                Self {
                    horizontal: [in_order[0], in_order[1]],
                    up: named.into_iter().find(|up| !in_order.contains(up)),
                }
            }
        })
    }

    fn by_name(table: &Table, axes: Axes, suffix: &str) -> Result<Self> {
        let letters = axes.reorder(["x", "y", "z"]);
        let named = |names: &[&str]| {
            names.iter().flat_map(|name| table.columns_named(&format!("{name}{suffix}"))).collect::<Vec<_>>()
        };
        let [first, mut up, mut second] =
            [0, 1, 2].map(|k| [named(&[letters[k]]), named(SYNONYMS[k])].concat());
        // Beside a northing, the spare letter can only be the height.
        if named(&[letters[1]]).is_empty() && !named(SYNONYMS[2]).is_empty() && named(&["x"]).is_empty() {
            up.extend(named(&[letters[2]]));
            second = named(SYNONYMS[2]);
        }
        match (&first[..], &second[..]) {
            (&[first], &[second]) => Ok(Self { horizontal: [first, second], up: up.first().copied() }),
            ([_], []) if !named(&[letters[1]]).is_empty() => bail!(
                "its columns are {}, but {up} is up here, so the horizontal ones are x and {second}; \
                 if the terrain's own up is {second}, give --up {second}; else choose with --columns",
                listed(table),
                up = letters[1],
                second = letters[2],
            ),
            ([], _) | (_, []) => {
                bail!(
                    "its columns are {}, with no x and {}; name them with --columns",
                    listed(table),
                    letters[2]
                )
            }
            _ => bail!(
                "of its columns {}, several could be the coordinates; choose with --columns",
                listed(table)
            ),
        }
    }
}

pub fn chosen_columns(table: &Table, names: &[String]) -> Result<Vec<usize>> {
    let columns = names.iter().map(|name| chosen_column(table, name)).collect::<Result<Vec<_>>>()?;
    if (1..columns.len()).any(|k| columns[..k].contains(&columns[k])) {
        bail!("--columns names one column twice");
    }
    Ok(columns)
}

fn chosen_column(table: &Table, name: &str) -> Result<usize> {
    match (&table.columns_named(name)[..], name.trim().parse::<usize>()) {
        (_, Ok(number)) if (1..=table.width()).contains(&number) => Ok(number - 1),
        (&[column], _) => Ok(column),
        ([], Ok(number)) => {
            bail!("--columns asks for column {number}, but they count from 1 to {}", table.width())
        }
        ([], _) if table.header().is_none() => {
            bail!("it has no header with {name:?}; give --columns by number")
        }
        ([], _) => bail!("it has no column {name:?}; its columns are {}", listed(table)),
        _ => bail!("several columns are called {name:?}; give --columns by number"),
    }
}

pub fn listed(table: &Table) -> String {
    let shown = |name: &Vec<u8>| format!("{:?}", String::from_utf8_lossy(&name[..name.len().min(40)]));
    table.header().unwrap_or_default().iter().take(20).map(shown).collect::<Vec<_>>().join(", ")
}
