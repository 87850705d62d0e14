//! Copies a field to one of another stride.

use super::Gpu;
use super::command::Dispatch;
use super::field::Field;
use super::program::{Program, Sources};
use crate::base::Result;

/// With `flushes`, the words are f32, and the tiny ones become zero as they would on the host.
pub(super) fn copy(gpu: &Gpu, from: &Field, to: &Field, flushes: bool) -> Result<Dispatch> {
    let [read, written] = [from, to].map(|field| field.aligned(gpu.limits));
    for (field, slice) in [(from, &read), (to, &written)] {
        gpu.check_binding(slice.bytes.end - slice.bytes.start, &format!("the {}", field.name))?;
    }
    let what = [from.len, from.width as u32 / 4, flushes.into()];
    let parameters =
        gpu.filled("parameters", &[&what[..], &from.within(&read), &to.within(&written)].concat())?;
    gpu.dispatch(Program::plain(Sources::Copy), &[&[parameters.whole(), read, written]], from.len)
}
