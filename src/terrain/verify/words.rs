//! Compares what a shader wrote with what the CPU has, where the reference has already judged the CPU.

use std::fmt::Debug;

use bytemuck::{Pod, cast_slice};

use crate::gpu::status_word;
use crate::query::{Mismatch, Miss, Question, Report};
use crate::reference::Deviation;

/// An answer that says that it is unfinished is passed over.
pub(crate) fn compare<A: Pod + Debug>(found: &[A], expected: &[A], question: Question) -> Report {
    let mut report = Report::default();
    for (index, (found, expected)) in (0..).zip(found.iter().zip(expected)) {
        let words = |answer| cast_slice::<A, u32>(std::slice::from_ref(answer));
        if words(found)[status_word(question).1] != Miss::Unfinished.bits() {
            report.count((words(found) == words(expected)).then(Deviation::default), || Mismatch {
                index,
                query: "its query".into(),
                found: format!("{found:?}"),
                expected: format!("the CPU has {expected:?}"),
            });
        }
    }
    report
}
