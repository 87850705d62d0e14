//! NumPy's memory as the crate's views, with no copy.

#![allow(unsafe_code)]

use std::slice;

use bytemuck::Pod;
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use trueground::Result;
use trueground::view::{Vectors, VectorsMut, View, ViewMut};

/// Rows of `N` numbers of 4 or 8 bytes, whose strides go forwards. With `WRITES`, each row is packed and may be written.
///
/// The Python half gives no call an array to write that overlaps another of its arrays. As in NumPy's own loops, it
/// is for the user to keep other threads off them meanwhile.
pub struct Rows<const N: usize, const WRITES: bool> {
    buffer: PyUntypedBuffer,
    /// From row to row and from column to column.
    strides: [usize; 2],
}

pub type In<const N: usize> = Rows<N, false>;
pub type Out<const N: usize> = Rows<N, true>;

impl<const N: usize, const WRITES: bool> FromPyObject<'_, '_> for Rows<N, WRITES> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyUntypedBuffer::get(&array)?;
        let (width, shape) = (buffer.item_size(), buffer.shape());
        let stride = |axis: usize, packed: usize| match shape.get(axis) {
            Some(2..) => usize::try_from(buffer.strides()[axis]).unwrap_or(0),
            _ => packed,
        };
        let strides = [stride(0, N * width), stride(1, width)];
        let is_shaped = matches!(*shape, [_, columns] if columns == N) || (N == 1 && shape.len() == 1);
        let is_writable = !buffer.readonly() && strides[1] == width && strides[0] >= N * width;
        if !is_shaped
            || ![4, 8].contains(&width)
            || strides[0].min(strides[1]) < width
            || (WRITES && !is_writable)
        {
            return Err(PyValueError::new_err(format!("the array cannot be viewed as rows of {N}")));
        }
        Ok(Self { buffer, strides })
    }
}

impl<const N: usize, const WRITES: bool> Rows<N, WRITES> {
    pub fn len(&self) -> usize {
        self.buffer.shape()[0]
    }

    pub fn is_f64(&self) -> bool {
        self.buffer.item_size() == 8
    }

    /// Where some columns start, and the bytes from there to their end in the last row.
    fn span(&self, column: usize, columns: usize) -> (*mut u8, usize) {
        let Some(last) = self.len().checked_sub(1) else { return (std::ptr::dangling_mut(), 0) };
        let start = self.buffer.buf_ptr().cast::<u8>().wrapping_add(column * self.strides[1]);
        (start, last * self.strides[0] + columns * self.buffer.item_size())
    }

    fn view<T: Pod>(&self, column: usize, columns: usize) -> Result<View<'_, T>> {
        let (start, bytes) = self.span(column, columns);
        // SAFETY: the span lies within the buffer, which stays exported while `self` lives.
        View::interleaved(unsafe { slice::from_raw_parts(start, bytes) }, 0, self.strides[0])
    }

    pub fn vectors(&self) -> Result<Vectors<'_, N>> {
        fn apart<S: trueground::view::Scalar, const N: usize, const W: bool>(
            rows: &Rows<N, W>,
        ) -> Result<Vectors<'_, N>> {
            let mut axes = [rows.view::<S>(0, 1)?; N];
            for (column, axis) in axes.iter_mut().enumerate() {
                *axis = rows.view(column, 1)?;
            }
            Ok(Vectors::apart(axes))
        }
        if self.is_f64() { apart::<f64, N, WRITES>(self) } else { apart::<f32, N, WRITES>(self) }
    }

    #[inline]
    pub fn row(&self, row: usize) -> [f64; N] {
        assert!(row < self.len());
        std::array::from_fn(|column| {
            let at = self.span(column, 1).0.wrapping_add(row * self.strides[0]);
            // SAFETY: the row and the column lie within the buffer, and the number there has this width.
            unsafe {
                if self.is_f64() {
                    at.cast::<f64>().read_unaligned()
                } else {
                    at.cast::<f32>().read_unaligned().into()
                }
            }
        })
    }
}

impl<const N: usize> Out<N> {
    /// Some of the rows, each as a `T`.
    pub fn rows_mut<T: Pod>(&mut self, first: usize, count: usize) -> Result<ViewMut<'_, T>> {
        let ((start, bytes), stride) = (self.span(0, N), self.strides[0]);
        assert_eq!(size_of::<T>(), N * self.buffer.item_size());
        // SAFETY: as in `view`. The buffer is writable, and nothing else in this call refers to it.
        let all = unsafe { slice::from_raw_parts_mut(start, bytes) };
        ViewMut::interleaved(&mut all[..bytes.min((first + count) * stride)], first * stride, stride)
    }

    pub fn view_mut<T: Pod>(&mut self) -> Result<ViewMut<'_, T>> {
        self.rows_mut(0, self.len())
    }
}

impl Out<3> {
    pub fn vectors_mut(&mut self) -> Result<VectorsMut<'_, 3>> {
        Ok(if self.is_f64() {
            VectorsMut::new(self.view_mut::<[f64; 3]>()?)
        } else {
            VectorsMut::new(self.view_mut::<[f32; 3]>()?)
        })
    }
}

/// Evaluates an expression with `$float` as the type of an array's numbers.
macro_rules! with_float {
    ($array:expr, $float:ident => $expression:expr) => {
        if $array.is_f64() {
            type $float = f64;
            $expression
        } else {
            type $float = f32;
            $expression
        }
    };
}
pub(crate) use with_float;

/// A point, if the object is an array of two floats.
pub fn one_point(array: &Bound<PyAny>) -> Option<([f64; 2], bool)> {
    let buffer = PyUntypedBuffer::get(array).ok()?;
    let is_float = matches!(buffer.format().to_bytes(), b"f" | b"d");
    let width = buffer.item_size();
    (is_float && buffer.shape() == [2] && buffer.is_c_contiguous()).then(|| {
        let point = Rows::<2, false> { buffer, strides: [0, width] };
        (point.row(0), point.is_f64())
    })
}

/// A copy of the bytes of a packed array.
pub fn copied<T: Pod>(array: &Bound<PyAny>) -> PyResult<Vec<T>> {
    let (buffer, mut copy) = (PyUntypedBuffer::get(array)?, Vec::new());
    let count = buffer.len_bytes() / size_of::<T>();
    if !buffer.is_c_contiguous() || buffer.len_bytes() != count * size_of::<T>() {
        return Err(PyValueError::new_err("the array is not packed"));
    }
    copy.try_reserve_exact(count).map_err(|why| PyMemoryError::new_err(why.to_string()))?;
    copy.resize(count, T::zeroed());
    if count > 0 {
        // SAFETY: the buffer is contiguous, and has so many bytes.
        let bytes = unsafe { slice::from_raw_parts(buffer.buf_ptr().cast::<u8>(), buffer.len_bytes()) };
        bytemuck::cast_slice_mut(&mut copy).copy_from_slice(bytes);
    }
    Ok(copy)
}

/// For `numpy.frombuffer`.
pub fn handed_over<'py, T: Pod>(py: Python<'py>, values: &[T]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        bytes.copy_from_slice(bytemuck::cast_slice(values));
        Ok(())
    })
}
