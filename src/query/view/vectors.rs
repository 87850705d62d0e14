//! Views of numbers and vectors, with their types taken away.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::cells::Cells;
use super::{View, ViewMut};
use crate::query::Height;

/// A number that a view can hold: `f32`, `f64` or [`Height`].
pub trait Scalar: Pod + sealed::Sealed {}

impl<S: Pod + sealed::Sealed> Scalar for S {}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for f32 {}
impl sealed::Sealed for f64 {}
impl sealed::Sealed for Height {}

/// One number of each item. The type that holds this keeps the borrow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Component {
    pub cells: Cells,
    pub len: usize,
    pub is_f64: bool,
}

impl Component {
    /// Of an `f32`, an `f64`, or the first word of something longer.
    pub fn of<T>(view: View<T>, is_f64: bool) -> Self {
        Self { cells: view.cells, len: view.len, is_f64 }
    }

    pub fn of_scalar<S: Scalar>(view: View<S>) -> Self {
        Self::of(view, size_of::<S>() == 8)
    }

    /// The `N` numbers that lie side by side from this one on.
    pub fn and_following<const N: usize>(self) -> [Self; N] {
        let bytes = if self.is_f64 { 8 } else { 4 };
        std::array::from_fn(|k| Self { cells: self.cells.offset(k * bytes), ..self })
    }
}

/// A vector of `N` numbers for each of your items, to be read. They are `f32` or `f64`.
#[derive(Clone, Copy, Debug)]
pub struct Vectors<'a, const N: usize> {
    pub(super) components: [Component; N],
    items: PhantomData<&'a [f32]>,
}

/// As [`Vectors`], to be written too.
#[derive(Debug)]
pub struct VectorsMut<'a, const N: usize> {
    pub(super) components: [Component; N],
    items: PhantomData<&'a mut [f32]>,
}

impl<'a, const N: usize> Vectors<'a, N> {
    /// Arrays, or any plain vector type that converts to one, such as glam's `Vec3`, `Vec3A` or `DVec3`. Where three
    /// numbers are wanted, a fourth is passed over.
    pub fn new<V, S: Scalar, const M: usize>(vectors: impl Into<View<'a, V>>) -> Self
    where
        V: Pod + Into<[S; M]>,
    {
        const {
            assert!(M == N || (N == 3 && M == 4), "the vectors have another count of numbers than is wanted");
            assert!(size_of::<V>() >= size_of::<[S; M]>(), "a vector must hold its numbers");
        }
        let components = Component::of(vectors.into(), size_of::<S>() == 8).and_following();
        Self { components, items: PhantomData }
    }

    /// A slice or view for each axis.
    pub fn apart<S: Scalar>(axes: [impl Into<View<'a, S>>; N]) -> Self {
        Self { components: axes.map(|axis| Component::of_scalar(axis.into())), items: PhantomData }
    }

    pub(crate) fn is_f64(&self) -> bool {
        self.components[0].is_f64
    }
}

impl<'a, const N: usize> VectorsMut<'a, N> {
    /// As [`Vectors::new`]. A fourth number stays as it is.
    pub fn new<V, S: Scalar, const M: usize>(vectors: impl Into<ViewMut<'a, V>>) -> Self
    where
        V: Pod + Into<[S; M]>,
    {
        let vectors = Vectors::new::<V, S, M>(View::from(vectors.into()));
        Self { components: vectors.components, items: PhantomData }
    }

    /// A slice or view for each axis.
    pub fn apart<S: Scalar>(axes: [impl Into<ViewMut<'a, S>>; N]) -> Self {
        let vectors = Vectors::apart(axes.map(|axis| View::from(axis.into())));
        Self { components: vectors.components, items: PhantomData }
    }

    pub(crate) fn is_f64(&self) -> bool {
        self.components[0].is_f64
    }
}

impl<'a, const N: usize> From<VectorsMut<'a, N>> for Vectors<'a, N> {
    fn from(vectors: VectorsMut<'a, N>) -> Self {
        Self { components: vectors.components, items: PhantomData }
    }
}
