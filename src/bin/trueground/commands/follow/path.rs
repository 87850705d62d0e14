//! Reads a path. All of it comes first, so that a bad row is found before anything is written.

use anyhow::{Context, Result, bail};
use glam::Vec2;
use indicatif::HumanCount;
use trueground::Axes;
use trueground::internal::Number;
use trueground::io::{Dialect, Table};

use crate::input;
use crate::output::tell;
use crate::site::Site;
use crate::table::columns::{Columns, chosen_columns, known_names, listed};
use crate::table::{self, Cells, FormulaArgs, Formulas, Rows, is_blank};

const TIME_NAMES: [&str; 3] = ["t", "time", "seconds"];
const OTHER_TIME_UNITS: [&str; 7] = ["ms", "us", "ns", "min", "minutes", "h", "hours"];
/// A waypoint has strayed if it is this many times as far from the terrain as that is wide, or as the least width.
const STRAY_WIDTHS: f32 = 4.0;
const LEAST_WIDTH: f32 = 1000.0;

#[derive(Clone, Copy)]
pub struct Waypoint {
    pub time: f64,
    map: [f64; 2],
    /// In the terrain's frame, once the path is laid on it.
    pub point: [f32; 2],
    pub up: Option<f32>,
    /// So far from the terrain that it is taken for a glitch, as a GPS's 0, 0 is.
    pub is_stray: bool,
}

impl Waypoint {
    pub fn is_finite(&self) -> bool {
        self.time.is_finite() && self.point.iter().all(|coordinate| coordinate.is_finite())
    }
}

pub struct Path {
    name: String,
    pub waypoints: Vec<Waypoint>,
    pub header: Vec<Vec<u8>>,
    pub time: usize,
    pub columns: Columns,
    pub formulas: Formulas,
    cells: Cells,
}

impl Path {
    pub fn read(
        file: &std::path::Path,
        dialect: Dialect,
        chosen: Option<&[String]>,
        axes: Axes,
        formulas: FormulaArgs,
    ) -> Result<Self> {
        let name = input::name(file);
        let read = || -> Result<_> {
            let known = [known_names(chosen, Rows::Points), TIME_NAMES.map(String::from).into()].concat();
            let mut table = table::open(file, dialect, &known)?.table;
            let (time, columns) = find_columns(&table, chosen, axes)?;
            let header = header(&table, time, columns, axes);
            header.get(time).inspect(|name| warn_unless_seconds(name));
            let mut path = Self {
                name: name.clone(),
                waypoints: Vec::new(),
                header,
                time,
                columns,
                formulas: formulas.for_table(&table),
                cells: Cells::default(),
            };
            let mut latest = f64::NEG_INFINITY;
            while table.next_row()? {
                let time = path.push(&table)?.time;
                if !time.is_finite() {
                    continue;
                } else if time < latest {
                    let [before, now] = [latest, time].map(Number::Double);
                    bail!("{}: t goes back from {before} to {now}; sort the path by time", table.place());
                }
                latest = time;
            }
            Ok(path)
        };
        read().context(name.clone())
    }

    /// A wide world is anchored near its middle.
    pub fn lay_on(&mut self, site: &mut Site) -> Result<()> {
        let [low, high] = site.outline().map(|[x, _, z]| Vec2::new(x, z));
        for waypoint in &mut self.waypoints {
            let at = Vec2::from(site.to_home(waypoint.map));
            waypoint.is_stray = at.is_finite()
                && at.distance(at.clamp(low, high)) > STRAY_WIDTHS * low.distance(high).max(LEAST_WIDTH);
        }
        let kept = || self.waypoints.iter().filter(|waypoint| !waypoint.is_stray);
        let along = |k: usize| kept().map(move |waypoint| waypoint.map[k]).filter(|at| at.is_finite());
        site.settle_near(
            [0, 1].map(|k| along(k).fold(f64::MAX, f64::min).midpoint(along(k).fold(f64::MIN, f64::max))),
        )?;
        if let Some(row) = self.waypoints.iter().position(|waypoint| waypoint.is_stray) {
            let ([x, y], count) =
                (self.waypoints[row].map.map(Number::Double), self.waypoints.len() - kept().count());
            let others = if count > 1 {
                format!(", as are {} more", HumanCount(count as u64 - 1))
            } else {
                String::new()
            };
            tell(format_args!(
                "warning: {}: {x}, {y} is far from the terrain, and is passed over{others}",
                self.place(row)
            ));
        }
        self.waypoints.iter_mut().for_each(|waypoint| waypoint.point = site.to_local(waypoint.map));
        Ok(())
    }

    pub fn place(&self, row: usize) -> String {
        format!("{}: row {}", self.name, HumanCount(row as u64 + 1))
    }

    pub fn cell(&self, row: usize, column: usize) -> &[u8] {
        self.cells.get(row * self.header.len() + column)
    }

    /// The way that it first goes.
    pub fn first_yaw(&self) -> f32 {
        let mut points = self
            .waypoints
            .iter()
            .filter(|waypoint| waypoint.is_finite() && !waypoint.is_stray)
            .map(|waypoint| waypoint.point);
        let first = points.next().unwrap_or_default();
        points.find(|&point| point != first).map_or(0.0, |[x, z]| libm::atan2f(x - first[0], z - first[1]))
    }

    fn push(&mut self, table: &Table) -> Result<Waypoint> {
        let (Columns { horizontal, up }, time) = (self.columns, table.number(self.time)?);
        let map = [table.number(horizontal[0])?, table.number(horizontal[1])?];
        let up = up.filter(|&column| !is_blank(table, column));
        let height = up.map(|column| table.number(column)).transpose()?;
        for column in 0..table.width() {
            match column == self.time || horizontal.contains(&column) || up == Some(column) {
                true => self.cells.push_coordinate(table, column, table.number(column)?),
                false => self.cells.push_untouched(table, column)?,
            }
        }
        let waypoint = Waypoint {
            time,
            map,
            point: [0.0; 2],
            is_stray: false,
            up: height.map(|up| up as f32).filter(|up| up.is_finite()),
        };
        self.waypoints.push(waypoint);
        Ok(waypoint)
    }
}

/// The table's own names, or made-up ones. `X (m)` becomes `x`, so that the pose replaces it.
fn header(table: &Table, time: usize, columns: Columns, axes: Axes) -> Vec<Vec<u8>> {
    let [first, up, second] = axes.reorder(["x", "y", "z"]);
    let made_up = |column| match column {
        _ if column == time => "t".into(),
        _ if column == columns.horizontal[0] => first.into(),
        _ if column == columns.horizontal[1] => second.into(),
        _ if Some(column) == columns.up => up.into(),
        _ => format!("column{}", column + 1).into_bytes(),
    };
    let mut header = table.header().map_or_else(|| (0..table.width()).map(made_up).collect(), Vec::from);
    for letter in [first, up, second] {
        if let [column] = table.columns_named(letter)[..] {
            header[column] = letter.into();
        }
    }
    header
}

fn warn_unless_seconds(time_name: &[u8]) {
    let name = String::from_utf8_lossy(time_name).to_lowercase();
    if let Some(unit) = name.split(|c: char| !c.is_alphabetic()).find(|word| OTHER_TIME_UNITS.contains(word))
    {
        tell(format_args!("warning: the header gives times in {unit}, but they are read as seconds"));
    }
}

fn find_columns(table: &Table, chosen: Option<&[String]>, axes: Axes) -> Result<(usize, Columns)> {
    let coordinates = |names| Ok::<_, anyhow::Error>(Columns::find(table, names, axes, Rows::Points)?[0]);
    let numbers = ["2", "3", "4"].map(String::from);
    match (chosen, table.header(), table.width()) {
        (_, _, 0) => Ok((0, Columns { horizontal: [1, 2], up: None })),
        (Some(chosen), ..) => Ok((chosen_columns(table, chosen)?[0], coordinates(Some(&chosen[1..]))?)),
        (None, Some(_), _) => {
            match TIME_NAMES.iter().find_map(|name| table.columns_named(name).first().copied()) {
                Some(time) => Ok((time, coordinates(None)?)),
                None => bail!("its columns are {}, with no t; name them with --columns", listed(table)),
            }
        }
        (None, None, width @ 3..=4) => Ok((0, coordinates(Some(&numbers[..width - 1]))?)),
        (None, None, width) => bail!(
            "it has {width} columns and no header; a path has t and two or three coordinates, or see --columns"
        ),
    }
}
