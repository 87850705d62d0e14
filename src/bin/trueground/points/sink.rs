//! Writes answered rows.

use anyhow::Result;
use trueground::Axes;
use trueground::internal::Number;

use super::chunk::Chunk;
use super::job::Job;
use super::source::Source;
use crate::output::Output;
use crate::table::{Writer, append_column};

/// What fills an output column. Coordinates know their point in the row, and a height the cell that it may replace.
#[derive(Clone, Copy)]
enum Field {
    Cell(usize),
    Horizontal { point: usize, axis: usize },
    Up { point: usize, column: Option<usize> },
    Value(usize),
    Status,
    Name(usize),
}

pub struct Sink<'a> {
    writer: Writer,
    fields: Vec<Field>,
    input_width: usize,
    job: &'a dyn Job,
    /// Whether coordinates that came without text are f32 that we made up.
    is_scatter: bool,
    axes: Axes,
}

impl<'a> Sink<'a> {
    pub fn new(
        mut writer: Writer,
        source: &Source,
        axes: Axes,
        job: &'a dyn Job,
        names_parts: bool,
    ) -> Result<Self> {
        let mut columns = plan(source, axes, job, writer.is_text());
        for (k, name) in ["part", "material"].into_iter().enumerate().take_while(|_| names_parts) {
            append_column(&mut columns, name, Field::Name(k));
        }
        writer.header(&columns)?;
        let fields = columns.into_iter().map(|(_, field)| field).collect();
        let input_width = if let Source::Table(source) = source { source.table.width() } else { 0 };
        Ok(Self { writer, fields, input_width, job, is_scatter: matches!(source, Source::Random(_)), axes })
    }

    pub fn write(&mut self, chunk: &Chunk) -> Result<()> {
        let Self { ref mut writer, ref fields, input_width, job, is_scatter, axes } = *self;
        let (points, values, statuses) =
            (job.rows().suffixes().len(), job.columns().len(), job.rows().statuses());
        for (row, status) in chunk.statuses.iter().map(|&status| usize::from(status)).enumerate() {
            for &field in fields {
                match field {
                    Field::Cell(column) => writer.copied(chunk.cells.get(row * input_width + column)),
                    Field::Horizontal { point, axis } => {
                        let value = chunk.map[row * points + point][axis];
                        writer.number(Some(if is_scatter {
                            Number::on_map(axes, axis, value)
                        } else {
                            Number::Double(value)
                        }));
                    }
                    Field::Up { point, column } => match (chunk.moved.get(row).copied().flatten(), column) {
                        (Some(moved), _) => writer.number(Some(Number::Single(moved))),
                        (None, Some(column)) => writer.copied(chunk.cells.get(row * input_width + column)),
                        (None, None) => {
                            let given = chunk.up[row * points + point];
                            writer.number(given.map(|up| Number::coordinate(up, is_scatter)));
                        }
                    },
                    Field::Value(k) => {
                        let axes =
                            chunk.frame_of.get(row).map_or(axes, |&frame| chunk.frames[frame as usize]);
                        writer.number(
                            (status == 0).then(|| job.number(axes, &chunk.values[row * values..], k)),
                        );
                    }
                    Field::Status => writer.status(statuses[status], status),
                    Field::Name(k) => match chunk.names.get(row, k) {
                        Some((name, number)) => writer.status(name, *number as usize),
                        None => writer.number(None),
                    },
                }
            }
            writer.end_row()?;
        }
        Ok(())
    }

    pub fn close(self) -> Result<Output> {
        self.writer.close()
    }
}

/// The output's columns. Text keeps all of the input's; an array keeps the coordinates.
fn plan(source: &Source, axes: Axes, job: &dyn Job, is_text: bool) -> Vec<(Vec<u8>, Field)> {
    let ([first, up, second], suffixes) = (axes.reorder(["x", "y", "z"]), job.rows().suffixes());
    let named = |name: &str, field| (name.as_bytes().to_vec(), field);
    let horizontal = |point: usize, axis: usize| {
        named(&[[first, second][axis], suffixes[point]].concat(), Field::Horizontal { point, axis })
    };
    let vertical = |point: usize, column| named(&[up, suffixes[point]].concat(), Field::Up { point, column });
    let lacks_up = matches!(source, Source::Table(source) if source.columns[0].up.is_none());
    let mut plan = match source {
        Source::Table(source) if is_text && source.table.width() > 0 => {
            let table = &source.table;
            let passed = |column: usize| named(&format!("column{}", column + 1), Field::Cell(column));
            let mut plan: Vec<_> = (0..table.width()).map(passed).collect();
            for (point, columns) in source.columns.iter().enumerate() {
                for (axis, column) in columns.horizontal.into_iter().enumerate() {
                    plan[column].0 = horizontal(point, axis).0;
                }
                columns.up.into_iter().for_each(|column| plan[column] = vertical(point, Some(column)));
            }
            plan.iter_mut()
                .zip(table.header().unwrap_or_default())
                .for_each(|((name, _), own)| name.clone_from(own));
            let free_name = if table.columns_named(up).is_empty() { up } else { "up" };
            plan.extend(
                (job.moves() && lacks_up).then(|| named(free_name, Field::Up { point: 0, column: None })),
            );
            plan
        }
        _ => {
            let coordinates = |point| {
                let up = (job.moves() || !lacks_up).then(|| vertical(point, None));
                axes.reorder([Some(horizontal(point, 0)), up, Some(horizontal(point, 1))])
            };
            (0..suffixes.len()).flat_map(coordinates).flatten().collect()
        }
    };

    for (k, name) in job.columns().iter().enumerate() {
        append_column(&mut plan, name, Field::Value(k));
    }
    append_column(&mut plan, "status", Field::Status);
    plan
}
