//! Counts in messages.

use std::fmt;

/// Shows a count as `2,101,250`.
pub(crate) struct Count<T>(pub T);

impl<T: fmt::Display> fmt::Display for Count<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.0.to_string();
        for (position, digit) in digits.char_indices() {
            let starts_group = position > 0 && (digits.len() - position).is_multiple_of(3);
            write!(f, "{}{digit}", if starts_group { "," } else { "" })?;
        }
        Ok(())
    }
}
