//! Two jobs at once, where that is allowed.

/// Runs both, on rayon's pool if `is_threaded`.
pub(crate) fn fork<A: Send, B: Send>(
    _is_threaded: bool,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "threads")]
    if _is_threaded {
        return rayon::join(first, second);
    }
    (first(), second())
}
