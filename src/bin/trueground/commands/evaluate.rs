use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use indicatif::HumanCount;
use trueground::internal::Number;
use trueground::io::Table;
use trueground::limit::{Evaluation, LimitSurface, Place};
use trueground::{Axes, Cage, Report};

use crate::input;
use crate::options::{ComputeArgs, DialectArgs, RuleArgs};
use crate::output::{self, print_account, tell};
use crate::paths::is_standard_stream;
use crate::table::{self, Cells, FormulaArgs, Opened, Writer, append_column, is_blank};
use crate::usage::Usage;

const CHUNK: usize = 1 << 18;
const NAMES: [&str; 4] = ["face", "corner", "u", "v"];
const VALUES: [&str; 14] =
    ["x", "y", "z", "nx", "ny", "nz", "dxdu", "dydu", "dzdu", "dxdv", "dydv", "dzdv", "tex_u", "tex_v"];

/// Find the point of a cage's limit surface at each face, u and v
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trueground evaluate car.obj places.csv -o points.csv")]
pub struct Args {
    /// OBJ (with OpenSubdiv's tags if it has any), glTF, GLB, PLY or STL
    cage: PathBuf,
    /// A table with face (from 0), u and v, and corner for a face that is no quad; `-` is standard input
    places: PathBuf,
    /// Write to this file (.npy, .tsv, else CSV) instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also write the derivatives by u and by v
    #[arg(long)]
    derivatives: bool,
    /// Also write the cage's own UVs there, as tex_u and tex_v
    #[arg(long)]
    texture: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    formulas: FormulaArgs,
    #[command(flatten)]
    dialect: DialectArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

#[derive(Clone, Copy)]
enum Field {
    Copied(usize),
    Value(usize),
    Status,
}

/// Some rows of the table.
#[derive(Default)]
struct Chunk {
    places: Vec<Place>,
    /// Every cell, as text or for an array as a number.
    cells: Cells,
    numbers: Vec<Option<f64>>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if is_standard_stream(&self.cage) && is_standard_stream(&self.places) {
            return Err(Usage("the cage and the table cannot both come from standard input".into()).into());
        }
        let mut writer = Writer::create(self.output.as_deref(), &[&self.cage, &self.places])?;
        let (cage, name) = (self.rules.cage(&self.cage)?, input::name(&self.places));
        let Opened { mut table, bytes } =
            table::open(&self.places, self.dialect.dialect(), &NAMES.map(String::from))
                .context(name.clone())?;
        let (columns, mut chunk) = (find_columns(&table).context(name.clone())?, Chunk::default());
        let (fields, width) = (self.fields(&table, columns, writer.is_text()), table.width());
        writer.formulas = self.formulas.for_table(&table);
        chunk.fill(&mut table, columns, writer.is_text()).context(name.clone())?;

        let backend = self.compute.open(chunk.places.len() as f64)?;
        let surface = LimitSurface::new(&cage, &backend).with_context(|| input::name(&self.cage))?;
        let uvs = match self.texture {
            true => Some(
                LimitSurface::of_uvs(&cage, &backend)?
                    .with_context(|| format!("{}: it has no UVs for --texture", input::name(&self.cage)))?,
            ),
            false => None,
        };
        let (mut report, mut elapsed, mut count, mut missed) = (Report::default(), Duration::ZERO, 0, 0);
        let progress = output::progress(bytes.length().filter(|_| !writer.is_terminal()));
        writer.header(&fields)?;
        while !chunk.places.is_empty() {
            let (started, [mut points, mut texture]) =
                (Instant::now(), [(); 2].map(|()| vec![Evaluation::default(); chunk.places.len()]));
            report.absorb(surface.evaluate(&chunk.places, &mut points)?, count);
            uvs.iter().try_for_each(|uvs| uvs.evaluate(&chunk.places, &mut texture).map(drop))?;
            (elapsed, count) = (elapsed + started.elapsed(), count + points.len() as u64);
            for (row, (point, texture)) in points.into_iter().zip(texture).enumerate() {
                let values = values(&cage, point, texture);
                missed += u64::from(values.is_none());
                for &(_, field) in &fields {
                    match (field, point.get()) {
                        (Field::Copied(column), _) if writer.is_text() => {
                            writer.copied(chunk.cells.get(row * width + column))
                        }
                        (Field::Copied(column), _) => {
                            writer.number(chunk.numbers[row * width + column].map(Number::Double))
                        }
                        (Field::Value(index), _) => writer.number(values.map(|values| values[index])),
                        (Field::Status, Ok(_)) => writer.status("ok", 0),
                        (Field::Status, Err(why)) => writer.status(&why.to_string(), why as usize),
                    }
                }
                writer.end_row()?;
            }
            progress.set_position(bytes.position());
            chunk.fill(&mut table, columns, writer.is_text()).context(name.clone())?;
        }
        drop(progress);
        writer.close()?.finish()?;
        tell(format_args!(
            "places    {}, of which {} are not on the surface",
            HumanCount(count),
            HumanCount(missed)
        ));
        print_account(&backend, &report, count, "places", elapsed);
        Ok(())
    }

    /// An array holds only the place's own columns.
    fn fields(&self, table: &Table, columns: Columns, is_text: bool) -> Vec<(Vec<u8>, Field)> {
        let own = |(name, column): (&str, Option<usize>)| Some((name.into(), Field::Copied(column?)));
        let mut fields = match table.header().filter(|_| is_text) {
            Some(header) => header.iter().cloned().zip((0..).map(Field::Copied)).collect(),
            None => Vec::from_iter(NAMES.into_iter().zip(columns).filter_map(own)),
        };
        let is_wanted =
            |index: &usize| *index < 6 || if *index < 12 { self.derivatives } else { self.texture };
        (0..VALUES.len())
            .filter(is_wanted)
            .for_each(|index| append_column(&mut fields, VALUES[index], Field::Value(index)));
        append_column(&mut fields, "status", Field::Status);
        fields
    }
}

/// Of each of [`NAMES`].
type Columns = [Option<usize>; 4];

fn find_columns(table: &Table) -> Result<Columns> {
    if table.header().is_none() {
        return match table.width() {
            0 | 3 => Ok([Some(0), None, Some(1), Some(2)]),
            4 => bail!(
                "without a header, it cannot be told which of its four columns is the corner; add face,u,v,corner"
            ),
            width => bail!("it has {width} columns and no header; it needs face, u and v"),
        };
    }
    let mut columns = [None; 4];
    for (name, column) in NAMES.into_iter().zip(&mut columns) {
        *column = match table.columns_named(name)[..] {
            [only] => Some(only),
            [] if name == "corner" => None,
            [] => bail!("it has no column called {name}; it needs face, u and v"),
            _ => bail!("it has more than one column called {name}"),
        };
    }
    Ok(columns)
}

impl Chunk {
    fn fill(&mut self, table: &mut Table, columns: Columns, keeps_text: bool) -> Result<()> {
        self.places.clear();
        self.cells.clear();
        self.numbers.clear();
        while self.places.len() < CHUNK && self.cells.bytes() < 64 << 20 && table.next_row()? {
            let mut numbers = [f64::NAN, 0.0, f64::NAN, f64::NAN];
            for column in 0..table.width() {
                let own =
                    columns.iter().position(|&own| own == Some(column)).filter(|_| !is_blank(table, column));
                let number = own.map(|_| table.number(column)).transpose()?;
                own.zip(number).into_iter().for_each(|(own, number)| numbers[own] = number);
                match number {
                    _ if !keeps_text => self.numbers.push(number),
                    Some(number) => self.cells.push_coordinate(table, column, number),
                    None => self.cells.push_untouched(table, column)?,
                }
            }
            let [face, corner] = [numbers[0], numbers[1]]
                .map(|number| if number >= 0.0 && number.fract() == 0.0 { number as u32 } else { u32::MAX });
            self.places.push(Place::new(face, numbers[2] as f32, numbers[3] as f32).with_corner(corner));
        }
        Ok(())
    }
}

/// Those of [`VALUES`].
fn values(cage: &Cage, point: Evaluation, texture: Evaluation) -> Option<[Number; 14]> {
    let (point, axes, mut values) =
        (point.get().ok()?, Axes::new(None, cage.anchor()), [Number::Single(0.0); 14]);
    values[..3].copy_from_slice(&Number::position(axes, point.position));
    if cage.elevation() != 0.0 {
        values[axes.reorder([0, 1, 2])[1]] = Number::Double(f64::from(point.position[1]) + cage.elevation());
    }
    let directions = [point.normal, point.du, point.dv].map(|vector| axes.direction(vector));
    let rest =
        directions.into_iter().flatten().chain(texture.get().map(|uv| uv.position).unwrap_or_default());
    values[3..].iter_mut().zip(rest).for_each(|(value, number)| *value = Number::Single(number));
    Some(values)
}
