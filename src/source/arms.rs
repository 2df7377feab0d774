//! The conditions under which a statement is compiled.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::condition;

/// A set of conditions that all hold. The default is the empty set: always compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arm(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// A cpp expression, with a count of the changes so far to the macros in it.
    Cpp(String, usize),
    /// An arm of a template, known by its place alone; `repeats` for a loop.
    Template { id: usize, repeats: bool },
}

/// A test with its outcome.
pub type Fact = (Test, bool);

pub struct Arms {
    facts: Vec<Vec<Fact>>,
    ids: FxHashMap<Vec<Fact>, Arm>,
}

impl Default for Arms {
    fn default() -> Self {
        Self { facts: vec![Vec::new()], ids: FxHashMap::from_iter([(Vec::new(), Arm::default())]) }
    }
}

impl Arms {
    pub(super) fn narrow(&mut self, arm: Arm, more: &[Fact]) -> Arm {
        let facts: Vec<_> = self.facts[arm.0].iter().chain(more).unique().cloned().collect();
        *self.ids.entry(facts).or_insert_with_key(|facts| {
            self.facts.push(facts.clone());
            Arm(self.facts.len() - 1)
        })
    }

    pub(super) fn outcome(&self, arm: Arm, test: &Test) -> Option<bool> {
        self.facts[arm.0].iter().find(|fact| fact.0 == *test).map(|fact| fact.1)
    }

    /// Whether an arm's facts settle a test in a given way: directly, or by refuting a part of its opposite.
    fn settles(&self, arm: Arm, test: &Test, holds: bool) -> bool {
        let refutes_part = |text: &str| {
            let mut opposite = condition::parts(text, !holds).into_iter();
            opposite.any(|(part, wanted)| self.outcome(arm, &Test::Cpp(part.to_owned(), 0)) == Some(!wanted))
        };
        self.outcome(arm, test) == Some(holds)
            || matches!(test, Test::Cpp(text, 0) if arm != Arm::default() && refutes_part(text))
    }

    /// Whether `other` is compiled whenever `arm` is.
    pub fn implies(&self, arm: Arm, other: Arm) -> bool {
        arm == other || self.facts[other.0].iter().all(|(test, holds)| self.settles(arm, test, *holds))
    }

    /// Whether the two are never compiled together.
    pub fn excludes(&self, arm: Arm, other: Arm) -> bool {
        arm != other && self.facts[other.0].iter().any(|(test, holds)| self.outcome(arm, test) == Some(!holds))
    }

    /// Whether a template loop that is not around `outer` is around `arm`.
    pub fn repeats(&self, arm: Arm, outer: Arm) -> bool {
        self.facts[arm.0]
            .iter()
            .any(|fact| matches!(fact.0, Test::Template { repeats: true, .. }) && !self.facts[outer.0].contains(fact))
    }

    /// The `#if` expression that selects `arm` from within `outer`, unless a template decides.
    pub fn condition(&self, arm: Arm, outer: Arm) -> Option<String> {
        let extra = self.facts[arm.0].iter().filter(|fact| !self.facts[outer.0].contains(fact));
        let terms = extra.map(|(test, holds)| match test {
            Test::Cpp(text, _) => Some(format!("{}({text})", if *holds { "" } else { "!" })),
            Test::Template { .. } => None,
        });
        Some(terms.collect::<Option<Vec<_>>>()?.join(" && "))
    }
}
