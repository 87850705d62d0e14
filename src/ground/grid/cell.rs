//! One cell on its own, in f64.

use crate::base::{Error, Result};

/// How one cell is cut into two triangles.
///
/// A cell's corners are 00, 10, 01 and 11, with the first digit along +X and the second along +Z. Either way, its
/// first triangle is the one with the edge from 00 to 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Diagonal {
    /// From corner 00 to corner 11.
    Main,
    /// From corner 10 to corner 01.
    Anti,
}

impl Diagonal {
    /// The two triangles as corner numbers, wound so that their normals point up.
    pub(crate) const fn triangles(self) -> [[u32; 3]; 2] {
        match self {
            Self::Main => [[0, 3, 1], [0, 2, 3]],
            Self::Anti => [[0, 2, 1], [1, 2, 3]],
        }
    }
}

/// The height at `[u, v]` in a cell with the corner heights `[h00, h10, h01, h11]`.
///
/// ```
/// use trueground::{Diagonal, cell_height};
///
/// let corners = [0.0, 0.0, 0.0, 4.0];
/// assert_eq!(cell_height(corners, Diagonal::Main, [0.5, 0.5])?, 2.0);
/// assert_eq!(cell_height(corners, Diagonal::Anti, [0.5, 0.5])?, 0.0);
/// # Ok::<(), trueground::Error>(())
/// ```
///
/// # Errors
/// `u` or `v` is outside `0..=1` (it is never clamped), an input is not finite, or the result overflows.
pub fn cell_height(corners: [f64; 4], diagonal: Diagonal, [u, v]: [f64; 2]) -> Result<f64> {
    if let Some((name, height)) =
        ["h00", "h10", "h01", "h11"].iter().zip(corners).find(|(_, h)| !h.is_finite())
    {
        return Err(Error::input(format!("corner {name} is {height}; it must be finite")));
    }
    if let Some((name, value)) = [("u", u), ("v", v)].into_iter().find(|(_, t)| !(0.0..=1.0).contains(t)) {
        return Err(Error::input(format!("{name} is {value:?}; it must be from 0 to 1")));
    }

    let [h00, h10, h01, h11] = corners;
    let w = 1.0 - v;
    let mut weighted = match diagonal {
        Diagonal::Main if v <= u => [(1.0 - u, h00), (u - v, h10), (v, h11)],
        Diagonal::Main => [(w, h00), (v - u, h01), (u, h11)],
        Diagonal::Anti if u <= w => [(w - u, h00), (u, h10), (v, h01)],
        Diagonal::Anti => [(w, h10), (1.0 - u, h01), (u - w, h11)],
    };
    // Measuring from the heaviest corner keeps vertices and level ground exact.
    weighted.sort_by(|a, b| b.0.total_cmp(&a.0));
    let [(_, anchor), b, c] = weighted;
    let height = anchor + (b.0 * (b.1 - anchor) + c.0 * (c.1 - anchor));
    if !height.is_finite() {
        return Err(Error::input(format!("the height at ({u}, {v}) between {corners:?} overflows f64")));
    }
    Ok(height)
}
