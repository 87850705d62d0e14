//! Runs the crate without the GIL, and turns whatever goes wrong into Python's exceptions and warnings.

use std::cell::{Cell, RefCell};
use std::error::Error as _;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use trueground::{Error, ErrorKind};

pyo3::import_exception!(trueground._results, VerificationError);

/// How many threads are inside the crate, where they may hold its locks.
static BUSY: AtomicIsize = AtomicIsize::new(0);
static IS_FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static WARNINGS: RefCell<Vec<Error>> = const { RefCell::new(Vec::new()) };
    static IS_OWN_POOL: Cell<bool> = const { Cell::new(false) };
}

/// To be called in the child. Returns whether another thread was at work, whose locks nobody will now release.
#[pyfunction]
pub fn after_fork() -> bool {
    IS_FORKED.store(true, Relaxed);
    BUSY.swap(0, Relaxed) > 0
}

pub fn is_forked() -> bool {
    IS_FORKED.load(Relaxed)
}

pub fn warn(warning: Error) {
    WARNINGS.with_borrow_mut(|all| all.push(warning));
}

pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> trueground::Result<T> + Send) -> PyResult<T> {
    // rayon's threads do not survive a fork, so there each thread is a pool of one.
    if is_forked() && !IS_OWN_POOL.replace(true) {
        std::mem::forget(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
    let outcome = py.detach(|| {
        BUSY.fetch_add(1, Relaxed);
        let outcome = catch_unwind(AssertUnwindSafe(work));
        BUSY.fetch_sub(1, Relaxed);
        outcome
    });
    for warning in WARNINGS.take() {
        py.import("trueground._results")?.call_method1("warn", (message(warning),))?;
    }
    match outcome.map_err(|panic| panic.downcast::<PyErr>()) {
        Ok(result) => result.map_err(exception),
        Err(Ok(raised)) => Err(*raised),
        Err(Err(panic)) => {
            let why = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(PyRuntimeError::new_err(format!("a fault in trueground: {}", why.unwrap_or("it panicked"))))
        }
    }
}

/// Calls Python from within [`detached`] work, which an exception or Ctrl-C then ends.
pub fn call_back(call: impl FnOnce(Python) -> PyResult<()>) {
    if let Err(raised) = Python::attach(|py| py.check_signals().and_then(|()| call(py))) {
        resume_unwind(Box::new(raised));
    }
}

pub fn exception(error: Error) -> PyErr {
    let errno = error.source().and_then(|why| why.downcast_ref::<std::io::Error>()?.raw_os_error());
    match (error.kind(), message(error)) {
        (ErrorKind::Io, message) => match errno.filter(|_| cfg!(unix)) {
            Some(errno) => PyOSError::new_err((errno, message)),
            None => PyOSError::new_err(message),
        },
        (ErrorKind::Input | ErrorKind::Options | ErrorKind::TooLarge, message) => {
            PyValueError::new_err(message)
        }
        (ErrorKind::OutOfMemory, message) => PyMemoryError::new_err(message),
        (ErrorKind::Verification, message) => VerificationError::new_err(message),
        (_, message) => PyRuntimeError::new_err(message),
    }
}

/// With our keywords for the options that it names.
fn message(error: Error) -> String {
    let keyword = |option: &str| match option.trim_start_matches("with_").trim_start_matches("dialect.") {
        "tiles" => "`tile`".into(),
        "range" => "`height_range`".into(),
        "diagonals" => "`diagonal`".into(),
        other => format!("`{other}`"),
    };
    error.with_option_names(keyword).to_string()
}
