//! The caller's memory as it is, and its conversion to and from records.

mod cells;
mod floats;
mod layout;
mod records;
mod strided;
mod vectors;
mod window;

pub(crate) use cells::copy_records;
pub(crate) use floats::{Floats, FloatsMut, Strided};
pub(crate) use layout::{Frame, Layout};
pub use records::{Contacts, Hits, Particles, Segments};
pub use strided::{View, ViewMut};
pub use vectors::{Scalar, Vectors, VectorsMut};
pub(crate) use window::Access;
