//! Finds the coordinates among a table's columns.

use anyhow::{Result, bail};
use trueground::io::Table;

use crate::axes::Axes;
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

/// The names by which a header is recognised.
pub fn known_names(chosen: Option<&[String]>) -> Vec<&str> {
    let chosen = chosen.unwrap_or_default().iter().filter(|name| name.trim().parse::<usize>().is_err());
    chosen.map(String::as_str).chain(["x", "y", "z"]).chain(SYNONYMS.concat()).collect()
}

impl Columns {
    pub fn find(table: &Table, chosen: Option<&[String]>, axes: Axes) -> Result<Self> {
        let in_order = match (chosen, table.header(), table.width()) {
            (Some(chosen), ..) => {
                chosen.iter().map(|name| chosen_column(table, name)).collect::<Result<_>>()?
            }
            (None, Some(_), _) => return Self::by_name(table, axes),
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
        if (1..in_order.len()).any(|k| in_order[..k].contains(&in_order[k])) {
            bail!("--columns names one column twice");
        }
        Ok(match in_order[..] {
            [x, y, z] => {
                let [first, up, second] = axes.reorder([x, y, z]);
                Self { horizontal: [first, second], up: Some(up) }
            }
            _ => {
                let named = table.columns_named(axes.reorder(["x", "y", "z"])[1]);
                Self {
                    horizontal: [in_order[0], in_order[1]],
                    up: named.into_iter().find(|up| !in_order.contains(up)),
                }
            }
        })
    }

    fn by_name(table: &Table, axes: Axes) -> Result<Self> {
        let letters = axes.reorder(["x", "y", "z"]);
        let named =
            |names: &[&str]| names.iter().flat_map(|name| table.columns_named(name)).collect::<Vec<_>>();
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
                 give --up {second}, or --columns x,{up}",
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

fn listed(table: &Table) -> String {
    let names = table.header().unwrap_or_default().iter().take(20);
    names.map(|name| format!("{:?}", String::from_utf8_lossy(name))).collect::<Vec<_>>().join(", ")
}
