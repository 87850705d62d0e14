//! Finds lifts whose greatest gap is nearly the least there can be.
//!
//! It starts from lifts that are safe, and presses down the worst cell, then the next. Pressing projects the lifts onto
//! each demand that they break, in that cell and in those that this disturbs. If that does not settle, the gap that
//! was aimed at is out of reach, and no other cell need go under the one that is found by bisection.

use std::collections::VecDeque;

use glam::Vec4;

use super::demands::{Demand, Demands, Post, greater};
use super::lift::under_caps;
use crate::bake::lattice::{Patch, Window};

/// Of the gap that is aimed at: by how much a demand may be missed, and how near bisection comes.
const SLACK: f32 = 0.004;
const NEAR_ENOUGH: f32 = 0.015;
/// Going past a demand settles sooner than stopping on it.
const OVERSHOOT: f32 = 1.5;
/// A cell that is disturbed more often will not settle.
const MOST_VISITS: u8 = 48;

/// The lifts that a sample may have, and the gap that it has with none.
#[derive(Clone, Copy)]
struct Play {
    least: f32,
    most: f32,
    gap: f32,
}

/// Safe lifts for the samples of some demands, and the gap that they leave in each cell.
pub struct Start<'a> {
    demands: &'a Demands,
    width: usize,
    plays: Vec<Play>,
    lifts: Vec<f32>,
    gaps: Vec<f32>,
}

#[inline(always)]
fn gap_with(Demand { weights: [a, b, c, d], gap }: Demand, lifts: [f32; 4]) -> f32 {
    ((a * lifts[0] + b * lifts[1]) + (c * lifts[2] + d * lifts[3])) + gap
}

#[inline(always)]
fn corners(cell: usize, width: usize) -> [usize; 4] {
    [cell, cell + 1, cell + width, cell + width + 1]
}

#[inline(always)]
fn at_corners<T: Copy>(values: &[T], cell: usize, width: usize) -> [T; 4] {
    let (near, far) = (&values[cell..cell + 2], &values[cell + width..cell + width + 2]);
    [near[0], near[1], far[0], far[1]]
}

impl<'a> Start<'a> {
    pub fn new(demands: &'a Demands, samples: &Patch) -> Self {
        let play = |(post, &sample): (&Post, &f32)| {
            let most = greater(0.0, post.cap - sample);
            Play {
                least: greater(0.0, post.highest - sample).min(most),
                most,
                gap: greater(0.0, sample - post.lowest),
            }
        };
        let plays: Vec<_> = demands.posts.iter().zip(&samples.values).map(play).collect();
        let ([width, rows], lifts) =
            (demands.window.size().map(|side| side as usize), plays.iter().map(|play| play.least).collect());
        let mut start = Self { demands, width, gaps: vec![0.0; plays.len()], plays, lifts };
        let cells = || (0..rows - 1).map(|row| row * width..(row + 1) * width - 1);
        cells().flatten().for_each(|cell| start.lift(cell));
        cells()
            .flatten()
            .for_each(|cell| start.gaps[cell] = start.gap(cell, at_corners(&start.lifts, cell, width)));
        start
    }

    #[inline]
    fn lift(&mut self, cell: usize) {
        let [a, b, c, d] = at_corners(&self.plays, cell, self.width);
        let (rooms, mut lifts) = (Vec4::new(a.most, b.most, c.most, d.most), Vec4::ZERO);
        let greater = |a: Vec4, b: Vec4| Vec4::select(b.cmpgt(a), b, a);
        for &Demand { weights, gap } in self.demands.of(cell) {
            let mut lift = -gap;
            if (Vec4::from(weights).cmpne(Vec4::ZERO) & rooms.cmplt(Vec4::splat(lift))).any() {
                lift = under_caps(
                    weights.map(f64::from),
                    rooms.as_dvec4().into(),
                    lift.into(),
                    (gap * -1e-5).into(),
                ) as f32;
            }
            lifts = greater(
                lifts,
                Vec4::select(Vec4::from(weights).cmpgt(Vec4::splat(1e-9)), Vec4::splat(lift), Vec4::ZERO),
            );
        }
        let known = Vec4::from(at_corners(&self.lifts, cell, self.width));
        let lifts = greater(known, Vec4::select(rooms.cmplt(lifts), rooms, lifts));
        corners(cell, self.width)
            .into_iter()
            .zip(lifts.to_array())
            .for_each(|(corner, lift)| self.lifts[corner] = lift);
    }

    #[inline(always)]
    fn gap(&self, cell: usize, lifts: [f32; 4]) -> f32 {
        let plays = at_corners(&self.plays, cell, self.width);
        let of_corners = (0..4).fold(0.0, |gap, k| greater(gap, plays[k].gap + lifts[k]));
        self.demands.of(cell).iter().fold(of_corners, |gap, &demand| greater(gap, gap_with(demand, lifts)))
    }

    /// The lifts of a district, as if nothing lay round it. It must be two cells inside the demands, or at the
    /// lattice's border. A gap under `rounding` is not worth pressing.
    pub fn pressed(&self, district: Window, rounding: f32) -> Vec<f32> {
        let part = |values: &[f32]| {
            Vec::from_iter(self.demands.window.rows(district).map(|row| &values[row])).concat()
        };
        let [width, rows] = district.size().map(|side| side as usize);
        let mut press = Press {
            start: self,
            first: self.demands.window.index(district.first),
            size: [width, rows],
            lifts: part(&self.lifts),
            gaps: part(&self.gaps),
            visits: vec![0; width * rows],
            is_waiting: vec![false; width * rows],
            waiting: VecDeque::new(),
            visited: Vec::new(),
            undo: Vec::new(),
        };
        press.all(rounding);
        press.lifts
    }
}

/// Cells and samples are counted in the district.
struct Press<'a> {
    start: &'a Start<'a>,
    /// Its first sample among the demands.
    first: usize,
    size: [usize; 2],
    lifts: Vec<f32>,
    gaps: Vec<f32>,
    visits: Vec<u8>,
    is_waiting: Vec<bool>,
    waiting: VecDeque<[usize; 2]>,
    visited: Vec<[usize; 2]>,
    undo: Vec<(usize, f32)>,
}

impl Press<'_> {
    fn all(&mut self, rounding: f32) {
        let [width, rows] = self.size;
        let gap = |press: &Self, [column, row]: [usize; 2]| press.gaps[row * width + column];
        // The last sample of a row is the first of no cell.
        self.gaps.truncate((rows - 1) * width);
        self.gaps.iter_mut().skip(width - 1).step_by(width).for_each(|gap| *gap = 0.0);
        let greatest = self.gaps.iter().copied().fold(0.0, greater);
        let worst = self.gaps.iter().position(|&gap| gap == greatest).unwrap_or(0);
        let mut floor = self.lower([worst % width, worst / width], rounding);
        let over = self.gaps.iter().enumerate().filter(|&(_, &gap)| gap > floor);
        let mut rest: Vec<_> = over.map(|(cell, &gap)| (gap, [cell % width, cell / width])).collect();
        rest.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, cell) in rest {
            if gap(self, cell) > floor * (1.0 + NEAR_ENOUGH) && !self.reach(cell, floor) {
                floor = self.lower(cell, floor);
            }
        }
    }

    /// Brings a cell's gap as near to `floor` as it will come, and returns that gap.
    fn lower(&mut self, cell @ [column, row]: [usize; 2], floor: f32) -> f32 {
        let [mut missed, mut reached] = [floor, self.gaps[row * self.size[0] + column]];
        // Most cells are near their best, and missing costs more than reaching.
        let mut step = 0.03;
        while reached > missed * (1.0 + NEAR_ENOUGH) {
            let aim = greater(missed.midpoint(reached), reached * (1.0 - step));
            step = (2.0 * step).min(1.0);
            *(if self.reach(cell, aim) { &mut reached } else { &mut missed }) = aim;
        }
        greater(floor, reached)
    }

    /// Tries to bring a cell's gap down to `aim`, with no other's growing beyond that. If it cannot, nothing changes.
    fn reach(&mut self, pressed: [usize; 2], aim: f32) -> bool {
        let width = self.size[0];
        self.wake(pressed);
        let mut has_settled = true;
        while let Some(cell @ [column, row]) = self.waiting.pop_front() {
            let own = row * width + column;
            self.is_waiting[own] = false;
            if self.visits[own] == 0 {
                self.visited.push(cell);
            }
            has_settled &= self.visits[own] < MOST_VISITS;
            if has_settled {
                self.visits[own] += 1;
                // The slack of one visit must not add to that of the last.
                let held = greater(aim, self.gaps[own] - SLACK * aim);
                self.visit(cell, if cell == pressed { aim } else { held }, SLACK * aim);
            }
        }

        for (sample, lift) in self.undo.drain(..).rev().filter(|_| !has_settled) {
            self.lifts[sample] = lift;
        }
        while let Some(cell @ [column, row]) = self.visited.pop() {
            let own = row * width + column;
            self.visits[own] = 0;
            if has_settled {
                self.gaps[own] = self.start.gap(self.outer(cell), at_corners(&self.lifts, own, width));
            }
        }
        has_settled
    }

    fn visit(&mut self, cell @ [column, row]: [usize; 2], ceiling: f32, slack: f32) {
        let (outer, samples) = (self.outer(cell), corners(row * self.size[0] + column, self.size[0]));
        let plays = at_corners(&self.start.plays, outer, self.start.width);
        let (before, least) =
            (at_corners(&self.lifts, samples[0], self.size[0]), plays.map(|play| play.least));
        let most = plays.map(|play| greater(play.least, play.most.min(ceiling - play.gap)));
        let mut lifts = [0, 1, 2, 3].map(|k| if before[k] > most[k] + slack { most[k] } else { before[k] });
        let mut is_broken = plays.iter().any(|play| play.gap + play.least > ceiling + slack);

        for &demand in self.start.demands.of(outer) {
            let gap = gap_with(demand, lifts);
            if gap >= 0.0 && gap <= ceiling + slack {
                continue;
            }
            let is_free = |k: usize| if gap < 0.0 { lifts[k] < most[k] } else { lifts[k] > least[k] };
            let weights = [0, 1, 2, 3].map(|k| if is_free(k) { demand.weights[k] } else { 0.0 });
            let (free, miss) = (weights.iter().sum::<f32>(), if gap < 0.0 { -gap } else { ceiling - gap });
            // What counts is the lift that the last pass would add, which grows as the corners with room weigh less.
            let with_room: f32 =
                (0..4).map(|k| if lifts[k] < plays[k].most { demand.weights[k] } else { 0.0 }).sum();
            if gap < 0.0 && miss <= slack * with_room.max(0.01) {
                continue;
            }
            is_broken = true;
            if free > 0.0 {
                let step = OVERSHOOT * miss / weights.iter().map(|weight| weight * weight).sum::<f32>();
                lifts = [0, 1, 2, 3].map(|k| match weights[k] > 0.0 {
                    true => greater(least[k], most[k].min(lifts[k] + step * weights[k])),
                    false => lifts[k],
                });
            }
        }

        for k in (0..4).filter(|&k| lifts[k] != before[k]) {
            self.undo.push((samples[k], before[k]));
            self.lifts[samples[k]] = lifts[k];
            for [left, up] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                self.wake([(column + k % 2).wrapping_sub(left), (row + k / 2).wrapping_sub(up)]);
            }
        }
        if is_broken {
            self.wake(cell);
        }
    }

    #[inline]
    fn wake(&mut self, cell @ [column, row]: [usize; 2]) {
        let [width, rows] = self.size;
        if column < width - 1
            && row < rows - 1
            && !std::mem::replace(&mut self.is_waiting[row * width + column], true)
        {
            self.waiting.push_back(cell);
        }
    }

    /// A cell's number among the demands.
    #[inline]
    fn outer(&self, [column, row]: [usize; 2]) -> usize {
        self.first + row * self.start.width + column
    }
}
