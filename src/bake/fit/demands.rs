//! What the source asks of each cell and each sample of a window, kept so that it can be gone through many times.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::rounded_up;
use crate::bake::lattice::{Cut, Lattice, Patch, Window};
use crate::bake::overlay::{Judge, Witness, overlay};
use crate::bake::source::Source;
use crate::base::{into_inner, lock};

/// A cell keeps this many witnesses. Of the rest it keeps the highest and the lowest in each of so many bins a side.
pub const KEPT: u32 = 192;
const BINS: usize = 12;
/// A witness this near to a line of the lattice, in cells, is in the cells on both sides.
const ON_LINE: f32 = 1e-6;

/// A witness in a cell.
#[derive(Clone, Copy, Default)]
pub struct Demand {
    /// Of the corners 00, 10, 01 and 11.
    pub weights: [f32; 4],
    /// How far the triangles lie over it before any sample is lifted.
    pub gap: f32,
}

/// What is known at a sample.
#[derive(Clone, Copy)]
pub struct Post {
    /// The highest and the lowest source right there, which differ at a cliff.
    pub highest: f32,
    pub lowest: f32,
    /// The highest source in the cells around it.
    pub cap: f32,
}

const UNKNOWN: Post = Post { highest: f32::MIN, lowest: f32::MAX, cap: f32::MIN };

/// A cell has the number of its first sample in the window.
pub struct Demands {
    pub window: Window,
    pub posts: Vec<Post>,
    /// For each cell its block, and its first and its end there.
    spans: Vec<[u32; 3]>,
    blocks: Vec<Vec<Demand>>,
}

impl Demands {
    /// The caps of the outermost samples lack the cells beyond. Heights are multiplied by `sign`, as the samples were.
    pub fn gather(source: &Source, lattice: &Lattice, samples: &Patch, window: Window, sign: f32) -> Self {
        let (posts, spans) = (vec![UNKNOWN; window.count()], vec![[0; 3]; window.count()]);
        let all = Mutex::new(Self { window, posts, spans, blocks: vec![Vec::new()] });
        source.for_each_block(lattice, window, |block| {
            let part = samples.part(block.window);
            let mut clerk = Clerk::new(&part, sign.into(), source.noise());
            overlay(source, lattice, &block, window, &mut clerk);
            let (posts, (starts, demands)) = (clerk.posts(), clerk.sorted());
            lock(&all).take_in(block.window, &posts, &starts, demands);
        });
        into_inner(all)
    }

    fn take_in(&mut self, block: Window, posts: &[Post], starts: &[u32], demands: Vec<Demand>) {
        let (common, number) = (self.window.within(block), self.blocks.len() as u32);
        self.blocks.push(demands);
        for row in common.first[1]..=common.last[1] {
            for column in common.first[0]..=common.last[0] {
                let (ours, theirs) = (self.window.index([column, row]), block.index([column, row]));
                let (known, post) = (&mut self.posts[ours], posts[theirs]);
                *known = Post {
                    highest: greater(known.highest, post.highest),
                    lowest: -greater(-known.lowest, -post.lowest),
                    cap: greater(known.cap, post.cap),
                };
                if column < common.last[0] && row < common.last[1] {
                    self.spans[ours] = [number, starts[theirs], starts[theirs + 1]];
                }
            }
        }
    }

    #[inline]
    pub fn of(&self, cell: usize) -> &[Demand] {
        let [block, first, end] = self.spans[cell].map(|number| number as usize);
        &self.blocks[block][first..end]
    }
}

/// Faster than `f32::max`, which minds NaN. It keeps the first if the second is.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

/// Takes down the witnesses of one block.
struct Clerk<'a> {
    samples: &'a [f32],
    width: usize,
    sign: f64,
    noise: f64,
    /// The highest source at each sample, on each line between two, and inside each cell: a grid twice as fine.
    peaks: Vec<f64>,
    lowest: Vec<f32>,
    heard: Vec<u32>,
    kept: Vec<(u32, Demand)>,
    /// For a cell that has heard too many, each bin's least and greatest gap.
    binned: BTreeMap<usize, Vec<Option<[Demand; 2]>>>,
}

impl Judge for Clerk<'_> {
    #[inline(always)]
    fn hear<const N: usize>(&mut self, witness: Witness<N>, _: Cut) {
        let ([column, row], source) = (witness.cell, self.sign * witness.source);
        let cell = row * self.width + column;
        let share = |corner: usize| {
            (0..N).fold(0.0, |sum, k| {
                sum + if witness.corners[k] == corner { witness.weights[k] as f32 } else { 0.0 }
            })
        };
        let weights = [share(cell), share(cell + 1), share(cell + self.width), share(cell + self.width + 1)];
        let (u, v) = (weights[1] + weights[3], weights[2] + weights[3]);
        let lines = |share: f32| usize::from(share > ON_LINE) + usize::from(share > 1.0 - ON_LINE);
        let (across, down) = (lines(u), lines(v));
        let peak = &mut self.peaks[(2 * row + down) * 2 * self.width + 2 * column + across];
        *peak = greater(*peak, source);
        if N == 1 || (across != 1 && down != 1) {
            let lowest = &mut self.lowest[cell + down / 2 * self.width + across / 2];
            *lowest = -greater(-*lowest, -source as f32);
            return;
        }

        let demand = Demand { weights, gap: Witness { source, ..witness }.gap(self.samples) as f32 };
        if demand.gap.is_nan() {
            return;
        }
        if self.heard[cell] < KEPT {
            self.heard[cell] += 1;
            self.kept.push((cell as u32, demand));
        } else {
            self.bin(cell, [u, v], demand);
        }
    }
}

impl<'a> Clerk<'a> {
    fn new(part: &'a Patch, sign: f64, noise: f64) -> Self {
        let (samples, width) = (&part.values[..], part.window.size()[0] as usize);
        let (peaks, lowest) = (vec![f32::MIN.into(); 4 * samples.len()], vec![f32::MAX; samples.len()]);
        let (heard, kept) = (vec![0; samples.len()], Vec::with_capacity(4 * samples.len()));
        Self { samples, width, sign, noise, peaks, lowest, heard, kept, binned: BTreeMap::new() }
    }

    #[cold]
    fn bin(&mut self, cell: usize, shares: [f32; 2], demand: Demand) {
        let [i, j] = shares.map(|share| ((share * BINS as f32) as usize).min(BINS - 1));
        let bins = self.binned.entry(cell).or_insert_with(|| vec![None; BINS * BINS]);
        let [least, greatest] = bins[j * BINS + i].get_or_insert([demand; 2]);
        *least = if demand.gap < least.gap { demand } else { *least };
        *greatest = if demand.gap > greatest.gap { demand } else { *greatest };
    }

    fn posts(&self) -> Vec<Post> {
        let (width, rows) = (self.width, self.samples.len() / self.width);
        let mut posts = Vec::with_capacity(self.samples.len());
        // With two more at each end, so that every sample has five round it.
        let mut along_columns = vec![f64::MIN; 2 * width + 4];
        for row in 0..rows {
            along_columns.fill(f64::MIN);
            for line in (2 * row).saturating_sub(2)..(2 * row + 3).min(2 * rows) {
                let pairs = along_columns[2..].iter_mut().zip(&self.peaks[line * 2 * width..][..2 * width]);
                pairs.for_each(|(highest, &peak)| *highest = greater(*highest, peak));
            }
            posts.extend((0..width).map(|column| {
                let peak = along_columns[2 * column..][..5].iter().copied().fold(f64::MIN, greater);
                Post {
                    highest: self.peaks[4 * row * width + 2 * column] as f32,
                    lowest: self.lowest[row * width + column],
                    // What only the noise of f64 puts over an f32 is that f32.
                    cap: rounded_up(if f64::from(peak as f32) >= peak - self.noise {
                        f64::from(peak as f32)
                    } else {
                        peak
                    }),
                }
            }));
        }
        posts
    }

    /// Where each cell's demands start, and all of them.
    fn sorted(mut self) -> (Vec<u32>, Vec<Demand>) {
        for (cell, bins) in self.binned {
            for demand in bins.into_iter().flatten().flatten() {
                self.heard[cell] += 1;
                self.kept.push((cell as u32, demand));
            }
        }
        let mut starts = vec![0; self.heard.len() + 1];
        (0..self.heard.len()).for_each(|cell| starts[cell + 1] = starts[cell] + self.heard[cell]);
        let (mut next, mut demands) = (starts.clone(), vec![Demand::default(); self.kept.len()]);
        for (cell, demand) in self.kept {
            demands[next[cell as usize] as usize] = demand;
            next[cell as usize] += 1;
        }
        (starts, demands)
    }
}
