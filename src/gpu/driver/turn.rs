//! wgpu panics if it waits a few seconds for OpenGL's context, so threads queue up here instead.

use std::cell::Cell;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Mutex, MutexGuard};

use crate::base::lock;

static OPENGL: Mutex<()> = Mutex::new(());

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

pub(super) struct Turn(#[allow(dead_code, reason = "held until the turn ends")] MutexGuard<'static, ()>);

impl Turn {
    /// `None` if there is no need: on another API, or when this thread has the turn already.
    pub fn take(is_opengl: bool) -> Option<Self> {
        (is_opengl && !IS_OURS.replace(true)).then(|| Self(lock(&OPENGL)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        IS_OURS.set(false);
    }
}

/// A wgpu object that waits its turn to be dropped, since that needs the context too.
pub(crate) struct InTurn<T> {
    object: Option<T>,
    is_opengl: bool,
}

impl<T> InTurn<T> {
    pub(super) fn new(object: T, is_opengl: bool) -> Self {
        Self { object: Some(object), is_opengl }
    }
}

impl<T> Deref for InTurn<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.as_ref().expect("it is taken only by drop")
    }
}

impl<T: PartialEq> PartialEq for InTurn<T> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
    }
}

impl<T> Drop for InTurn<T> {
    fn drop(&mut self) {
        let _turn = Turn::take(self.is_opengl);
        self.object = None;
    }
}

// wgpu checks every call, so a panic leaves none of its objects unsafe to use.
impl<T> UnwindSafe for InTurn<T> {}
impl<T> RefUnwindSafe for InTurn<T> {}
