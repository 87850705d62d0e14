//! Wavefront OBJ, with map coordinates in full.

use std::io::{self, Write};

use super::Model;
use crate::base::Result;
use crate::io::number::Number;

impl Model<'_> {
    /// Writes Wavefront OBJ, with map coordinates in full. It writes a line at a time, so give it a buffered writer.
    ///
    /// # Errors
    /// An index or a count is wrong; nothing is written then. Or the writer fails.
    pub fn write_obj(self, mut out: impl Write) -> Result<()> {
        self.check()?;
        Ok(write(&mut out, self)?)
    }
}

fn write(out: &mut impl Write, model @ Model { axes, .. }: Model) -> io::Result<()> {
    let mut line = Vec::new();
    let mut numbers = |keyword: &str, numbers: &[Number]| {
        line.clear();
        line.extend(keyword.bytes());
        for number in numbers {
            line.push(b' ');
            number.with_text(|text| line.extend_from_slice(text.as_bytes()));
        }
        line.push(b'\n');
        out.write_all(&line)
    };
    for &position in model.positions {
        let [first, mut up, second] = axes.reorder(Number::position(axes, position));
        if model.elevation != 0.0 {
            up = Number::Double(up.value() + model.elevation);
        }
        numbers("v", &axes.reorder([first, up, second]))?;
    }
    model.uvs.iter().try_for_each(|uv| numbers("vt", &uv.map(Number::Single)))?;
    model
        .whole_normals()
        .iter()
        .try_for_each(|&normal| numbers("vn", &axes.direction(normal).map(Number::Single)))?;

    for face in model.faces() {
        line.clear();
        line.push(b'f');
        for corner in face {
            let vertex = u64::from(model.corners[corner]) + 1;
            match (model.uv_corners.get(corner).map(|&uv| u64::from(uv) + 1), model.normals.is_empty()) {
                (None, true) => write!(line, " {vertex}"),
                (None, false) => write!(line, " {vertex}//{vertex}"),
                (Some(uv), true) => write!(line, " {vertex}/{uv}"),
                (Some(uv), false) => write!(line, " {vertex}/{uv}/{vertex}"),
            }?;
        }
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
