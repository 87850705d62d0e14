//! The f32 algorithms. Each file has a twin of the same name in `shaders/lib`, with the same functions in the same
//! order of operations. Where a twin returns early, this side carries a mask.

pub(crate) mod arithmetic;
pub(crate) mod grid;
pub(crate) mod grid_normal;
pub(crate) mod lanes;
pub(crate) mod subdivide;
pub(crate) mod triangle;
