//! Slices with a stride.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::cells::Cells;
use crate::base::{Error, Result};

/// One `T` of each of your items, to be read: a slice whose elements may lie any distance apart.
///
/// It comes from a slice, array or `Vec` by `into`, from a field by [`fields!`](crate::view::fields), or from a vertex
/// buffer by [`interleaved`](Self::interleaved).
pub struct View<'a, T> {
    pub(super) cells: Cells,
    pub(super) len: usize,
    items: PhantomData<&'a [T]>,
}

/// As a [`View`], to be written too.
pub struct ViewMut<'a, T> {
    pub(super) cells: Cells,
    pub(super) len: usize,
    items: PhantomData<&'a mut [T]>,
}

impl<'a, T: Pod> View<'a, T> {
    /// Every `T` that fits in `data`, from `offset` bytes on and `stride` bytes apart. They need no alignment.
    ///
    /// # Errors
    /// The stride is shorter than a `T`.
    pub fn interleaved<D: Pod>(data: &'a [D], offset: usize, stride: usize) -> Result<Self> {
        let len = room::<T>(size_of_val(data), offset, stride)?;
        let cells = Cells { start: data.as_ptr().cast_mut().cast(), stride };
        Ok(Self { cells: cells.offset(if len == 0 { 0 } else { offset }), len, items: PhantomData })
    }
}

impl<'a, T: Pod> ViewMut<'a, T> {
    /// As [`View::interleaved`].
    ///
    /// # Errors
    /// The stride is shorter than a `T`.
    pub fn interleaved<D: Pod>(data: &'a mut [D], offset: usize, stride: usize) -> Result<Self> {
        let len = room::<T>(size_of_val(data), offset, stride)?;
        let cells = Cells { start: data.as_mut_ptr().cast(), stride };
        Ok(Self { cells: cells.offset(if len == 0 { 0 } else { offset }), len, items: PhantomData })
    }
}

fn room<T>(bytes: usize, offset: usize, stride: usize) -> Result<usize> {
    let width = size_of::<T>().max(1);
    if stride < width {
        return Err(Error::input(format!(
            "the stride is {stride} bytes; it must be at least the {width} that each takes"
        )));
    }
    Ok(bytes.saturating_sub(offset).checked_sub(width).map_or(0, |rest| rest / stride + 1))
}

impl<'a, T> View<'a, T> {
    /// For `fields!` alone. The function only gives the field's type.
    ///
    /// # Safety
    /// Every `T` has a field of type `F` at this offset.
    #[doc(hidden)]
    pub unsafe fn __field<F>(&self, offset: usize, _: fn(&T) -> *const F) -> View<'a, F> {
        View { cells: self.cells.offset(offset), len: self.len, items: PhantomData }
    }
}

impl<'a, T> ViewMut<'a, T> {
    /// For `fields!` alone. The function only gives the field's type.
    ///
    /// # Safety
    /// Every `T` has a field of type `F` at this offset. No other view of those bytes is used, `self` included.
    #[doc(hidden)]
    pub unsafe fn __field<F>(&self, offset: usize, _: fn(&T) -> *const F) -> ViewMut<'a, F> {
        ViewMut { cells: self.cells.offset(offset), len: self.len, items: PhantomData }
    }
}

/// Views of some fields of each item of a slice, array or `Vec`: one view for one field, and else a tuple.
///
/// ```
/// use trueground::view::{View, ViewMut, fields};
///
/// struct Motion { velocity: [f32; 3] }
/// struct Spark { name: String, position: [f32; 3], motion: Motion }
///
/// let mut sparks: Vec<Spark> = Vec::new();
/// let positions: View<[f32; 3]> = fields!(&sparks => Spark { position });
/// let (positions, velocities): (ViewMut<_>, ViewMut<_>) = fields!(&mut sparks => Spark { position, motion.velocity });
/// ```
///
/// The compiler checks the borrows as it does any others, so no field can be lent twice:
///
/// ```compile_fail,E0499
/// # struct Spark { position: [f32; 3] }
/// # let mut sparks: Vec<Spark> = Vec::new();
/// let (first, second) = trueground::view::fields!(&mut sparks => Spark { position, position });
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __fields {
    (&mut $items:expr => $item:ty { $($($field:tt).+),+ $(,)? }) => {{
        let items: $crate::view::ViewMut<'_, $item> = (&mut $items[..]).into();
        let _are_disjoint = |item: &mut $item| {
            let _all = ($(&mut item.$($field).+,)+);
        };
        ($({
            let type_of: fn(&$item) -> *const _ = |item| &raw const item.$($field).+;
            let offset = ::core::mem::offset_of!($item, $($field).+);
            // SAFETY: `offset_of!` follows no pointer, and the closure above has borrowed all of the fields in safe code.
            unsafe { items.__field(offset, type_of) }
        }),+)
    }};
    (&$items:expr => $item:ty { $($($field:tt).+),+ $(,)? }) => {{
        let items: $crate::view::View<'_, $item> = (&$items[..]).into();
        let _are_readable = |item: &$item| {
            let _all = ($(&item.$($field).+,)+);
        };
        ($({
            let type_of: fn(&$item) -> *const _ = |item| &raw const item.$($field).+;
            let offset = ::core::mem::offset_of!($item, $($field).+);
            // SAFETY: `offset_of!` follows no pointer, and the closure above has borrowed all of the fields in safe code.
            unsafe { items.__field(offset, type_of) }
        }),+)
    }};
}

impl<'a, T, C: AsRef<[T]> + ?Sized> From<&'a C> for View<'a, T> {
    fn from(items: &'a C) -> Self {
        let items = items.as_ref();
        let cells = Cells { start: items.as_ptr().cast_mut().cast(), stride: size_of::<T>() };
        Self { cells, len: items.len(), items: PhantomData }
    }
}

impl<'a, T, C: AsMut<[T]> + ?Sized> From<&'a mut C> for ViewMut<'a, T> {
    fn from(items: &'a mut C) -> Self {
        let items = items.as_mut();
        let (len, cells) = (items.len(), Cells { start: items.as_mut_ptr().cast(), stride: size_of::<T>() });
        Self { cells, len, items: PhantomData }
    }
}

impl<'a, T> From<ViewMut<'a, T>> for View<'a, T> {
    fn from(ViewMut { cells, len, .. }: ViewMut<'a, T>) -> Self {
        Self { cells, len, items: PhantomData }
    }
}

impl<T> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for View<'_, T> {}

impl<T> fmt::Debug for View<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("len", &self.len).field("stride", &self.cells.stride).finish()
    }
}

impl<T> fmt::Debug for ViewMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ViewMut").field("len", &self.len).field("stride", &self.cells.stride).finish()
    }
}
