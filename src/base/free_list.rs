//! Hands out runs of numbers, and takes them back.

use std::collections::BTreeMap;

/// First fit. Free runs that touch are merged.
#[derive(Clone, Default)]
pub(crate) struct FreeList {
    /// The length of each free run before `end`, by its start.
    gaps: BTreeMap<u32, u32>,
    end: u32,
}

impl FreeList {
    /// Where the last run in use ends.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// The start of a run, unless the numbers have run out. `u32::MAX` is never in one.
    pub fn take(&mut self, length: usize) -> Option<u32> {
        let length = u32::try_from(length).ok()?;
        let Some((&start, &free)) = self.gaps.iter().find(|&(_, &free)| free >= length) else {
            let end = self.end.checked_add(length)?;
            return Some(std::mem::replace(&mut self.end, end));
        };
        self.gaps.remove(&start);
        self.gaps.extend((free > length).then(|| (start + length, free - length)));
        Some(start)
    }

    pub fn give_back(&mut self, mut start: u32, length: usize) {
        let mut end = start + length as u32;
        end += self.gaps.remove(&end).unwrap_or(0);
        if let Some((&before, _)) =
            self.gaps.range(..start).next_back().filter(|&(at, free)| at + free == start)
        {
            self.gaps.remove(&before);
            start = before;
        }
        match end == self.end {
            true => self.end = start,
            false => _ = self.gaps.insert(start, end - start),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_merged_and_reused_until_the_numbers_run_out() {
        let mut list = FreeList::default();
        assert_eq!([4, 4, 4, 4].map(|length| list.take(length)), [0, 4, 8, 12].map(Some));
        [0, 8, 4].into_iter().for_each(|start| list.give_back(start, 4));
        assert_eq!([13, 10, 2].map(|length| list.take(length)), [16, 0, 10].map(Some));
        list.give_back(16, 13);
        assert_eq!([15, 16].map(|less| list.take(u32::MAX as usize - less)), [None, Some(16)]);
    }
}
