//! Words for the user.

/// Why something could not be shown, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(pub String);

pub type Proof<T> = Result<T, Reason>;

/// Formats a [`Reason`].
macro_rules! reason {
    ($($text:tt)*) => { $crate::message::Reason(format!($($text)*)) };
}

/// Returns a [`Reason`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($text:tt)*) => {
        if !$condition {
            return Err($crate::message::reason!($($text)*));
        }
    };
}

pub(crate) use {reason, require};

/// Lists names for a message: "`a`, `b` and `c`", or the first few of many.
pub fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const SHOWN: usize = 6;
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > SHOWN + 1 {
        let rest = names.split_off(SHOWN).len();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
