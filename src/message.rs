//! Words for the user, with the places that they name.

use std::fmt::Display;

use crate::Origin;

/// Why something was done, or could not be shown. It has no `Display`, so that only [`reason!`] can quote it,
/// which keeps its places.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reason {
    pub text: String,
    pub places: Vec<Origin>,
    /// It says what flang gets wrong, and not only what stands in the way of a cure.
    pub states_fault: bool,
}

pub type Proof<T> = Result<T, Reason>;

/// What [`reason!`] can quote.
pub trait Quote {
    fn quote(&self, places: &mut Vec<Origin>) -> String;
}

impl<T: Display> Quote for T {
    fn quote(&self, _: &mut Vec<Origin>) -> String {
        self.to_string()
    }
}

impl Quote for Reason {
    fn quote(&self, places: &mut Vec<Origin>) -> String {
        places.extend_from_slice(&self.places);
        self.text.clone()
    }
}

/// A place is quoted as its line's number.
impl Quote for Origin {
    fn quote(&self, places: &mut Vec<Origin>) -> String {
        places.push(self.clone());
        self.line.to_string()
    }
}

impl<T: Into<String>> From<T> for Reason {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Formats a [`Reason`]. After `fault:`, it is one that states a fault of flang's.
macro_rules! reason {
    (fault: $($rest:tt)*) => {
        $crate::message::Reason { states_fault: true, ..$crate::message::reason!($($rest)*) }
    };
    ($text:literal $(,)?) => {
        $crate::message::Reason::from(format!($text))
    };
    ($text:literal $(, $part:expr)+ $(,)?) => {{
        use $crate::message::Quote;
        let mut places = Vec::new();
        let text = format!($text $(, $part.quote(&mut places))+);
        $crate::message::Reason { text, places, states_fault: false }
    }};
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
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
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
