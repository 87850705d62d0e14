//! Failures that come after their call has returned, as a browser's do.
//!
//! There is no telling what such a failure has left undone: an upload, an edit or a refit. So no answer is handed over
//! before all earlier calls have been judged, and after one failure nothing is.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use crate::base::{Error, Result, lock};

#[derive(Clone, Default)]
pub(crate) struct Late(Arc<Mutex<Ledger>>);

#[derive(Default)]
struct Ledger {
    /// Calls are numbered in order.
    calls: u64,
    unjudged: BTreeSet<u64>,
    /// Each with the number of calls that came before it.
    waiting: VecDeque<(u64, Box<dyn FnOnce() + Send>)>,
    failure: Option<(u64, Error)>,
}

impl Late {
    /// Notes a call now. The task that is returned notes its verdict.
    pub fn expect<V: Future<Output = Result<()>>>(&self, verdict: V) -> impl Future<Output = ()> + use<V> {
        let (late, mut ledger) = (self.clone(), lock(&self.0));
        let call = ledger.calls;
        ledger.calls += 1;
        ledger.unjudged.insert(call);
        async move { late.judge(call, verdict.await) }
    }

    fn judge(&self, call: u64, verdict: Result<()>) {
        let due: Vec<_> = {
            let Ledger { calls, unjudged, waiting, failure } = &mut *lock(&self.0);
            unjudged.remove(&call);
            // The earliest is the cause of the rest.
            let failures = failure.take().into_iter().chain(verdict.err().map(|error| (call, error)));
            *failure = failures.min_by_key(|(call, _)| *call);
            let judged = *unjudged.first().unwrap_or(calls);
            waiting.drain(..waiting.partition_point(|(before, _)| *before <= judged)).collect()
        };
        due.into_iter().for_each(|(_, go_on)| go_on());
    }

    /// Goes on once every call so far has been judged.
    pub fn after_verdicts(&self, go_on: impl FnOnce() + Send + 'static) {
        let mut ledger = lock(&self.0);
        if ledger.unjudged.is_empty() {
            drop(ledger);
            return go_on();
        }
        let before = ledger.calls;
        ledger.waiting.push_back((before, Box::new(go_on)));
    }

    pub fn check(&self) -> Result<()> {
        let failure = lock(&self.0).failure.as_ref().map(|(_, error)| error.clone());
        failure
            .map_or(Ok(()), |error| Err(error.at("an earlier call to the GPU failed, so open a new backend")))
    }
}
