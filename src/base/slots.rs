//! Values that keep their numbers while others come and go.

use std::ops::{Index, IndexMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone)]
pub(crate) struct Slots<T> {
    values: Vec<Option<T>>,
    free: Vec<u32>,
}

impl<T> Slots<T> {
    pub fn count(&self) -> usize {
        self.values.len() - self.free.len()
    }

    /// Every number is under this.
    pub fn end(&self) -> usize {
        self.values.len()
    }

    /// The number that the next value gets.
    pub fn next(&self) -> u32 {
        self.free.last().copied().unwrap_or(self.values.len() as u32)
    }

    pub fn insert(&mut self, value: T) -> u32 {
        let slot = self.next();
        match self.free.pop() {
            Some(_) => self.values[slot as usize] = Some(value),
            None => {
                // Doubling would leave up to half of a large table unused.
                self.values.reserve_exact(if self.values.capacity() > slot as usize {
                    0
                } else {
                    4 + slot as usize / 8
                });
                self.values.push(Some(value));
            }
        }
        slot
    }

    pub fn remove(&mut self, slot: u32) -> T {
        self.free.push(slot);
        self.values[slot as usize].take().expect("the slot is in use")
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Option<&T> {
        self.values.get(slot as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> + Clone {
        (0..).zip(&self.values).filter_map(|(slot, value)| Some((slot, value.as_ref()?)))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values.iter_mut().flatten()
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { values: Vec::new(), free: Vec::new() }
    }
}

impl<T> Index<u32> for Slots<T> {
    type Output = T;

    inline! { fn index(&self, slot: u32) -> &T { self.get(slot).expect("the slot is in use") } }
}

impl<T> IndexMut<u32> for Slots<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        self.values[slot as usize].as_mut().expect("the slot is in use")
    }
}

/// Greater than any that this process has had before, and never 0. It tells apart what has had the same slot.
pub(crate) fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
