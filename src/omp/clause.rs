//! One clause of a directive, and what its arguments mean.

use std::str::FromStr;
use std::sync::OnceLock;

use itertools::Itertools;
use strum::{Display, EnumString};

use super::directive::{Directive, Leaf};
use crate::source::words::top_level;
use crate::syntax::{Expr, Fragment, expression};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ClauseKind {
    Affinity,
    Aligned,
    Allocate,
    AtomicDefaultMemOrder,
    Bind,
    Capture,
    Collapse,
    Compare,
    Copyin,
    Default,
    Defaultmap,
    Depend,
    Device,
    DeviceType,
    DistSchedule,
    Doacross,
    Enter,
    Filter,
    Final,
    Firstprivate,
    From,
    Grainsize,
    HasDeviceAddr,
    If,
    Indirect,
    Initializer,
    IsDevicePtr,
    Lastprivate,
    Linear,
    Link,
    /// The list that follows a directive's name, as in `declare target (a)`.
    #[strum(serialize = "")]
    List,
    Map,
    Mapper,
    Mergeable,
    Nogroup,
    Nontemporal,
    Nowait,
    NumTasks,
    NumTeams,
    NumThreads,
    Order,
    Ordered,
    Priority,
    Private,
    ProcBind,
    Reduction,
    Safelen,
    Schedule,
    Shared,
    Simdlen,
    TaskReduction,
    ThreadLimit,
    To,
    Untied,
    UseDeviceAddr,
    UseDevicePtr,
    UsesAllocators,
    Unknown,
}

impl ClauseKind {
    /// Those that give each worker a copy of a variable.
    pub const PRIVATISING: [Self; 5] =
        [Self::Private, Self::Firstprivate, Self::Lastprivate, Self::Linear, Self::Reduction];
    /// Those of them that leave a value in the original.
    pub const WITH_RESULT: [Self; 3] = [Self::Lastprivate, Self::Linear, Self::Reduction];
}

/// A word before the colon of a clause that moves data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Modifier {
    Always,
    Close,
    Iterator,
    Mapper,
    Present,
}

/// One of the reduction operators that OpenMP itself defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Operator {
    #[strum(to_string = "+", serialize = "-")]
    Add,
    #[strum(serialize = "*")]
    Multiply,
    Max,
    Min,
    Iand,
    Ior,
    Ieor,
    #[strum(serialize = ".and.")]
    And,
    #[strum(serialize = ".or.")]
    Or,
    #[strum(serialize = ".eqv.")]
    Eqv,
    #[strum(serialize = ".neqv.")]
    Neqv,
}

impl Operator {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Max | Self::Min | Self::Iand | Self::Ior | Self::Ieor)
    }
}

/// What a `default` clause makes of the variables that no other clause lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DefaultSharing {
    Shared,
    Private,
    Firstprivate,
    None,
}

/// How one level of workers shares a range of iterations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Share {
    /// One run of nearly equal length each.
    Even,
    /// Runs of a given length, in turn.
    Chunks(String),
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    pub name: Fragment,
    pub text: Fragment,
    /// What its brackets hold.
    pub arguments: Option<Fragment>,
    items: OnceLock<Vec<Fragment>>,
    expr: OnceLock<Option<Box<Expr>>>,
}

impl Clause {
    pub(super) fn new(name: Fragment, text: Fragment, arguments: Option<Fragment>) -> Self {
        let kind = name.lower().parse().unwrap_or(ClauseKind::Unknown);
        Self { kind, name, text, arguments, items: OnceLock::new(), expr: OnceLock::new() }
    }

    /// The arguments before and after the first colon; without a colon, only the second.
    fn halves(&self) -> (Option<Fragment>, Option<Fragment>) {
        let Some(arguments) = &self.arguments else { return (None, None) };
        match top_level(arguments.lower()).find(|&(_, byte)| byte == b':') {
            Some((at, _)) => (Some(arguments.part(0..at)), Some(arguments.after(at + 1))),
            None => (None, Some(arguments.clone())),
        }
    }

    /// Whether its list comes before the colon, and not after it.
    fn starts_with_list(&self) -> bool {
        matches!(self.kind, ClauseKind::Linear | ClauseKind::Aligned)
    }

    /// All that stands on the other side of the colon from the list.
    pub fn qualifier(&self) -> Option<Fragment> {
        let (before, after) = self.halves();
        if self.starts_with_list() { before.and(after) } else { before }
    }

    /// The parts of the qualifier. The commas between them are optional.
    pub(super) fn qualifier_words(&self) -> impl Iterator<Item = Fragment> {
        self.qualifier().into_iter().flat_map(|list| list.split(b',')).flat_map(|words| words.split(b' '))
    }

    pub fn has(&self, modifier: Modifier) -> bool {
        self.qualifier_words().any(|word| word.base_name().parse() == Ok(modifier))
    }

    /// Whether its qualifier, if it has one, is only this modifier.
    pub fn has_at_most(&self, modifier: Modifier) -> bool {
        self.qualifier_words().all(|word| word.lower().parse() == Ok(modifier))
    }

    /// The name in `mapper(name)`, if that is all of its qualifier.
    pub fn mapper(&self) -> Option<Fragment> {
        let modifier = self.qualifier_words().exactly_one().ok().filter(|_| self.has(Modifier::Mapper))?;
        Some(modifier.part(modifier.lower().find('(')? + 1..modifier.lower().rfind(')')?))
    }

    /// The variables or other arguments, without modifiers or a step.
    pub fn items(&self) -> &[Fragment] {
        self.items.get_or_init(|| {
            let (before, after) = self.halves();
            let list = if self.starts_with_list() { before.or(after) } else { after };
            list.map_or(Vec::new(), |list| list.split(b','))
        })
    }

    /// Whether it lists the variable of a lower-case name, or a part of it.
    pub fn lists(&self, variable: &str) -> bool {
        self.items().iter().any(|item| item.lower().starts_with(variable) && item.base_name() == variable)
    }

    /// The last argument, as an expression: a count, a condition or a chunk size.
    pub fn expr(&self) -> Option<&Expr> {
        self.expr.get_or_init(|| expression(self.items().last()?).map(Box::new)).as_deref()
    }

    /// The first argument, as one of a set of words.
    pub(super) fn word<T: FromStr>(&self) -> Option<T> {
        self.items().first()?.lower().parse().ok()
    }

    /// For `if`: the construct that it is for, or `None` for all.
    pub fn construct(&self) -> Option<Leaf> {
        self.qualifier().map(|name| Directive::parse(&name).leaves[0])
    }

    /// For `reduction`: `None` if it has a modifier or an operator of the user's.
    pub fn operator(&self) -> Option<Operator> {
        self.qualifier()?.compact().parse().ok()
    }

    /// For `reduction`: its operator, if that is the `-` that OpenMP 5.2 gave up.
    pub fn minus_sign(&self) -> Option<Fragment> {
        self.qualifier().filter(|operator| operator.lower() == "-")
    }

    /// Whether the qualifier holds more than an operator or a step, as in `reduction(inscan, +: x)`.
    pub fn has_modifier(&self) -> bool {
        self.qualifier().is_some_and(|qualifier| match self.kind {
            ClauseKind::Linear => qualifier.split(b',').len() > 1 || qualifier.compact().starts_with("step("),
            ClauseKind::Reduction => qualifier.split(b',').len() > 1,
            _ => true,
        })
    }

    /// For `schedule` and `dist_schedule`: `None` unless it is static.
    pub fn static_share(&self) -> Option<Share> {
        let (kind, size) = self.items().split_first()?;
        (kind.lower() == "static").then(|| size.first().map_or(Share::Even, |size| Share::Chunks(size.to_string())))
    }

    /// For `allocate` and `uses_allocators`: whether it names only OpenMP's own allocators, which have no traits.
    pub fn has_only_predefined_allocators(&self) -> bool {
        let is_predefined = |allocator: &Fragment| {
            let text = allocator.compact();
            let name = text.trim_start_matches("allocator(").trim_end_matches(')');
            name.starts_with("omp_") && name.ends_with("_alloc") && !name.contains(',')
        };
        match self.kind {
            ClauseKind::Allocate => self.qualifier().iter().all(is_predefined),
            _ => self.items().iter().all(is_predefined),
        }
    }
}
