//! Writes the path's rows with the poses that were reached, in the user's axes.

use anyhow::Result;
use trueground::follow::Pose;
use trueground::internal::Number;
use trueground::{Axes, MAX_MAGNITUDE};

use super::number_of;
use super::path::Path;
use crate::output::Output;
use crate::table::{Writer, append_column};

const VALUES: [&str; 7] = ["x", "y", "z", "yaw", "pitch", "roll", "clearance"];

#[derive(Clone, Copy)]
enum Field {
    Cell(usize),
    Time,
    Value(usize),
    Status,
}

pub struct Sink<'a> {
    writer: Writer,
    fields: Vec<Field>,
    path: &'a Path,
    axes: Axes,
}

impl<'a> Sink<'a> {
    /// Text keeps all of the path's columns, and an array its time.
    pub fn new(mut writer: Writer, path: &'a Path, axes: Axes) -> Result<Self> {
        let mut columns = match writer.is_text() {
            true => path.header.iter().cloned().zip((0..).map(Field::Cell)).collect(),
            false => vec![("t".into(), Field::Time)],
        };
        for (k, name) in VALUES.into_iter().enumerate() {
            append_column(&mut columns, name, Field::Value(k));
        }
        append_column(&mut columns, "status", Field::Status);
        writer.header(&columns)?;
        Ok(Self { writer, fields: columns.into_iter().map(|(_, field)| field).collect(), path, axes })
    }

    pub fn write(&mut self, row: usize, pose: &Pose) -> Result<()> {
        let values = values(pose, self.axes);
        for &field in &self.fields {
            match field {
                Field::Cell(column) => self.writer.copied(self.path.cell(row, column)),
                Field::Time => self.writer.number(Some(Number::Double(self.path.waypoints[row].time))),
                Field::Value(k) => self.writer.number(values[k]),
                Field::Status => self.writer.status(&pose.status.to_string(), number_of(pose.status)),
            }
        }
        Ok(self.writer.end_row()?)
    }

    pub fn close(self) -> Result<Output> {
        self.writer.close()
    }
}

/// Yaw is 0 along the second horizontal axis and 90 along the first, which on a map is the compass bearing.
fn values(pose: &Pose, axes: Axes) -> [Option<Number>; VALUES.len()] {
    let [first, up, second] = axes.reorder(Number::position(axes, pose.position));
    // A body that was given no height and has found no ground has none.
    let position =
        axes.reorder([Some(first), (up.value() < MAX_MAGNITUDE.into()).then_some(up), Some(second)]);
    let [x, y, z] = position.map(|value| value.filter(|value| value.value().is_finite()));

    let runs_backwards = axes.anchor().scale()[1] < 0.0;
    let yaw = if runs_backwards { 180.0 - pose.yaw.to_degrees() } else { pose.yaw.to_degrees() };
    let roll = if axes.is_mirrored() { -pose.roll } else { pose.roll };
    let angles = [yaw.rem_euclid(360.0) % 360.0, pose.pitch.to_degrees(), roll.to_degrees()];
    // Adding zero turns −0 into 0.
    let [yaw, pitch, roll] = angles.map(|angle| Some(Number::Single(angle + 0.0)));
    [x, y, z, yaw, pitch, roll, pose.clearance.map(Number::Single)]
}
