//! Bounds the work of each dispatch, since Windows resets a GPU that is busy for two seconds.
//!
//! Nearly all walks are short, and dispatches that were small enough for the longest would leave a GPU idle. So a first
//! round gives every query a few steps, and marks those that need more. A second round of small dispatches gives those
//! all the steps that there are, and returns at once if there are none. See `in_rounds.wgsl`.

use super::Gpu;
use super::command::{Command, Dispatch};
use super::device::WORKGROUP;
use super::program::Sources;
use super::shaders::MOST_STEPS;
use crate::query::{Processor, Search};

const QUICK_STEPS: u32 = 256;

/// lavapipe silently ends all loops after 65,535 turns in all.
const MOST_STEPS_IN_SOFTWARE: u32 = 768;

/// The instructions that a dispatch may run, over all of its queries: about a second's worth for 200 lanes at 1.3 GHz,
/// or on a discrete GPU for 1,600.
const INSTRUCTIONS: [u64; 2] = [1 << 38, 1 << 41];

#[derive(Clone, Copy)]
pub(super) struct Rounds {
    /// For one walk, in each round.
    pub steps: [u32; 2],
    /// The most queries in one dispatch of each round. Without walks there is no second.
    pub items: [u32; 2],
}

impl Rounds {
    pub fn new(gpu: &Gpu, sources: Sources) -> Self {
        let row = gpu.limits.row().min(u32::MAX.into()) as u32;
        let search = match sources {
            Sources::Queries { search, .. } if sources.walks() => search,
            // Newton's steps cost about as much as a sphere's walk.
            Sources::Limits(_) => Search::Spheres,
            _ => return Self { steps: [0; 2], items: [row, 0] },
        };
        // About what the eight triangles of a leaf take.
        let instructions_in_a_step = match search {
            Search::Heights | Search::Contacts | Search::Rays => 1 << 10,
            Search::Spheres | Search::Sweeps | Search::Collide => 1 << 12,
        };
        let all_steps = INSTRUCTIONS[usize::from(gpu.device.about().is_discrete)] / instructions_in_a_step;
        let items = [QUICK_STEPS, MOST_STEPS].map(|steps| row.min((all_steps / u64::from(steps)) as u32));
        // A particle's walks share their steps.
        let is_cut = gpu.processor() == Processor::SoftwareGpu && search != Search::Collide;
        Self { steps: [QUICK_STEPS, if is_cut { MOST_STEPS_IN_SOFTWARE } else { MOST_STEPS }], items }
    }

    /// For some queries that fit the first round. The shader knows the second by its column of workgroups.
    pub fn commands(self, dispatch: &Dispatch, count: u32) -> impl Iterator<Item = Command> {
        let (row, column) = (count.div_ceil(WORKGROUP).max(1), self.items[1] / WORKGROUP);
        let columns = if column == 0 { 0 } else { row.div_ceil(column) };
        let second = (0..columns).map(move |_| [1, row.div_ceil(columns).max(2)]);
        let all = [[row, 1]].into_iter().chain(second);
        all.map(|workgroups| Command::Dispatch(Dispatch { workgroups, ..dispatch.clone() }))
    }
}
