//! Rectangles of a mosaic's samples.

use crate::io::heightmap::raster::{flip, transposed};

#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub first: [i64; 2],
    pub end: [i64; 2],
}

impl Window {
    pub fn new(first: [i64; 2], size: [i64; 2]) -> Self {
        Self { first, end: [0, 1].map(|k| first[k] + size[k]) }
    }

    pub fn size(self) -> [i64; 2] {
        [0, 1].map(|k| self.end[k] - self.first[k])
    }

    pub fn samples(self) -> usize {
        self.size().iter().product::<i64>() as usize
    }

    pub fn moved(self, by: [i64; 2]) -> Self {
        Self::new([0, 1].map(|k| self.first[k] + by[k]), self.size())
    }

    pub fn common(self, other: Self) -> Option<Self> {
        let first = [0, 1].map(|k| self.first[k].max(other.first[k]));
        let end = [0, 1].map(|k| self.end[k].min(other.end[k]));
        (first[0] < end[0] && first[1] < end[1]).then_some(Self { first, end })
    }

    /// More than a border.
    pub fn shares_cells_with(self, other: Self) -> bool {
        self.common(other).is_some_and(|common| !common.size().contains(&1))
    }

    pub fn index(self, [column, row]: [i64; 2]) -> usize {
        ((row - self.first[1]) * self.size()[0] + (column - self.first[0])) as usize
    }

    pub fn places(self) -> impl Iterator<Item = [i64; 2]> {
        (self.first[1]..self.end[1])
            .flat_map(move |row| (self.first[0]..self.end[0]).map(move |column| [column, row]))
    }
}

/// The heights in a window, row by row.
pub struct Patch {
    pub window: Window,
    pub heights: Vec<f32>,
}

impl Patch {
    /// It is NaN where this one has no samples.
    pub fn copy(&self, window: Window) -> Self {
        let mut copy = Self { window, heights: vec![f32::NAN; window.samples()] };
        copy.blend(self, |_, theirs| theirs);
        copy
    }

    pub fn into_window(self, window: Window) -> Self {
        if window == self.window { self } else { self.copy(window) }
    }

    /// Its outermost samples go on to the border of a window round it.
    pub fn widened_to(self, window: Window) -> Self {
        let nearest =
            |place: [i64; 2]| [0, 1].map(|k| place[k].clamp(self.window.first[k], self.window.end[k] - 1));
        match window == self.window {
            true => self,
            false => Self {
                window,
                heights: window
                    .places()
                    .map(|place| self.heights[self.window.index(nearest(place))])
                    .collect(),
            },
        }
    }

    /// Sets each sample that both have, from its own height and the other's.
    pub fn blend(&mut self, other: &Self, choose: impl Fn(f32, f32) -> f32) {
        let Some(common) = self.window.common(other.window) else { return };
        for row in common.first[1]..common.end[1] {
            let (start, width) = ([common.first[0], row], common.size()[0] as usize);
            let ours = &mut self.heights[self.window.index(start)..][..width];
            let pairs = ours.iter_mut().zip(&other.heights[other.window.index(start)..]);
            pairs.for_each(|(ours, &theirs)| *ours = choose(*ours, theirs));
        }
    }
}

/// How a mosaic's samples are rearranged: transposed, and then flipped.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Turn {
    pub transpose: bool,
    pub flip: [bool; 2],
}

impl Turn {
    pub fn then(self, next: Self) -> Self {
        let flip = [0, 1].map(|k| self.flip[k ^ usize::from(next.transpose)] != next.flip[k]);
        Self { transpose: self.transpose != next.transpose, flip }
    }

    /// In a mosaic that ends up with `size` samples.
    pub fn window(self, mut window: Window, size: [i64; 2]) -> Window {
        if self.transpose {
            window.first.reverse();
            window.end.reverse();
        }
        for k in (0..2).filter(|&k| self.flip[k]) {
            (window.first[k], window.end[k]) = (size[k] - window.end[k], size[k] - window.first[k]);
        }
        window
    }

    pub fn patch(self, Patch { window, mut heights }: Patch, size: [i64; 2]) -> Patch {
        if self.transpose {
            heights = transposed(&heights, window.size()[0] as usize);
        }
        let window = self.window(window, size);
        flip(&mut heights, window.size()[0] as usize, self.flip);
        Patch { window, heights }
    }
}
