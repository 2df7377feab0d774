//! Parses the text of one directive, after its sentinel.

use std::fmt;

use Leaf::*;
use itertools::Itertools;

use super::clause::{Clause, ClauseKind, DefaultSharing};
use crate::source::words::{group_len, split_word};
use crate::syntax::Fragment;

/// One construct of a combined directive, or a directive that stands by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Target,
    Teams,
    Distribute,
    Parallel,
    Do,
    Simd,
    Loop,
    TargetData,
    /// `target enter data`, `target exit data` or `target update`.
    Transfer,
    DeclareTarget,
    Ordered,
    Atomic,
    Barrier,
    Sections,
    Single,
    Workshare,
    Taskloop,
    Task,
    Taskgroup,
    Taskwait,
    /// One of the parts of `sections`.
    Section,
    Threadprivate,
    Requires,
    /// A loop transformation, such as `tile`.
    Transform,
    /// Any other construct with a structured block, such as `critical`.
    OtherBlock,
    /// Any other directive with nothing attached, known or not.
    Other,
}

/// Longer names come before their prefixes. Blanks in a name are optional.
const NAMES: [(&str, Leaf); 35] = [
    ("target data", TargetData),
    ("target enter data", Transfer),
    ("target exit data", Transfer),
    ("target update", Transfer),
    ("target", Target),
    ("teams", Teams),
    ("distribute", Distribute),
    ("parallel", Parallel),
    ("do", Do),
    ("simd", Simd),
    ("loop", Loop),
    ("declare target", DeclareTarget),
    ("ordered", Ordered),
    ("atomic", Atomic),
    ("barrier", Barrier),
    ("sections", Sections),
    ("single", Single),
    ("workshare", Workshare),
    ("workdistribute", Workshare),
    ("taskloop", Taskloop),
    ("tile", Transform),
    ("unroll", Transform),
    ("interchange", Transform),
    ("reverse", Transform),
    ("taskwait", Taskwait),
    ("taskyield", Other),
    ("taskgroup", Taskgroup),
    ("task", Task),
    ("critical", OtherBlock),
    ("masked", OtherBlock),
    ("master", OtherBlock),
    ("scope", OtherBlock),
    ("section", Section),
    ("threadprivate", Threadprivate),
    ("requires", Requires),
];

impl Leaf {
    fn combines_with(self, next: Self) -> bool {
        match self {
            Target => matches!(next, Teams | Parallel | Simd | Loop),
            Teams => matches!(next, Distribute | Loop | Workshare),
            Distribute => matches!(next, Parallel | Simd),
            Parallel => matches!(next, Do | Loop | Sections | Workshare | OtherBlock),
            OtherBlock => next == Taskloop,
            Do | Taskloop => next == Simd,
            _ => false,
        }
    }

    /// Whether no statement belongs to it.
    pub fn stands_alone(self) -> bool {
        matches!(self, Transfer | DeclareTarget | Barrier | Taskwait | Section | Threadprivate | Requires | Other)
    }

    /// Whether one thread at a time runs its block, or one thread alone.
    pub fn is_exclusive(self) -> bool {
        matches!(self, Atomic | Ordered | Single | Task | Taskgroup | OtherBlock)
    }

    pub fn takes_loop(self) -> bool {
        matches!(self, Distribute | Do | Simd | Loop | Taskloop | Transform)
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.iter().find(|(_, leaf)| leaf == self).map_or("", |(name, _)| name))
    }
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub is_end: bool,
    /// From the outermost construct to the innermost; never empty.
    pub leaves: Vec<Leaf>,
    /// The words that name the leaves.
    pub name: Fragment,
    pub clauses: Vec<Clause>,
    /// What follows the last clause that could be read.
    pub unread: Option<Fragment>,
}

impl Directive {
    pub fn parse(text: &Fragment) -> Self {
        let is_end = text.lower().starts_with("end");
        let text = text.after(if is_end { 3 } else { 0 });
        let whole = text.lower();
        let mut leaves: Vec<Leaf> = Vec::new();
        let mut rest = whole;
        while let Some((leaf, after)) =
            next_leaf(rest).filter(|(leaf, _)| leaves.last().is_none_or(|last| last.combines_with(*leaf)))
        {
            leaves.push(leaf);
            rest = after;
        }
        if leaves.is_empty() {
            leaves.push(Other);
            rest = split_word(whole).1;
        }
        let name = text.part(0..whole.len() - rest.len());
        let mut clauses = Vec::new();
        loop {
            rest = rest.trim_start_matches([' ', '\t', ',']);
            let start = whole.len() - rest.len();
            let (word, after) = split_word(rest);
            let group = whole.len() - after.len();
            let length = if after.starts_with('(') { group_len(after) } else { (!word.is_empty()).then_some(0) };
            let Some(length) = length.filter(|&length| length == 0 || after[..length].ends_with(')')) else { break };
            let arguments = (length > 0).then(|| text.part(group + 1..group + length - 1));
            clauses.push(Clause::new(
                text.part(start..start + word.len()),
                text.part(start..group + length),
                arguments,
            ));
            rest = &after[length..];
        }
        let unread = (!rest.is_empty()).then(|| text.after(whole.len() - rest.len()));
        Self { is_end, leaves, name, clauses, unread }
    }

    pub fn has(&self, leaf: Leaf) -> bool {
        self.leaves.contains(&leaf)
    }

    /// For `declare reduction`: its name, its types and its combiner.
    pub fn declared_reduction(&self) -> Option<(Fragment, Vec<Fragment>, Fragment)> {
        let head = self.clause(ClauseKind::Reduction).filter(|_| self.name.lower() == "declare")?.arguments.as_ref()?;
        let [name, types, combiner] = head.split(b':').try_into().ok()?;
        Some((name, types.split(b','), combiner))
    }

    pub fn is_critical(&self) -> bool {
        self.name.lower() == "critical"
    }

    pub fn is_workdistribute(&self) -> bool {
        self.name.lower().ends_with("workdistribute")
    }

    pub fn is_unroll(&self) -> bool {
        self.name.lower() == "unroll"
    }

    pub fn innermost(&self) -> Leaf {
        self.leaves[self.leaves.len() - 1]
    }

    pub fn clause(&self, kind: ClauseKind) -> Option<&Clause> {
        self.clauses_of(kind).next()
    }

    pub fn clauses_of(&self, kind: ClauseKind) -> impl Iterator<Item = &Clause> + Clone {
        self.clauses.iter().filter(move |clause| clause.kind == kind)
    }

    /// The items of every clause of a kind.
    pub fn items(&self, kind: ClauseKind) -> Vec<Fragment> {
        self.clauses_of(kind).flat_map(Clause::items).cloned().collect()
    }

    /// Whether a clause of a kind lists the variable or a part of it.
    pub fn lists(&self, kind: ClauseKind, variable: &str) -> bool {
        self.lists_in(&[kind], variable)
    }

    pub fn lists_in(&self, kinds: &[ClauseKind], variable: &str) -> bool {
        self.clauses.iter().any(|clause| kinds.contains(&clause.kind) && clause.lists(variable))
    }

    pub fn lists_common_block(&self) -> bool {
        self.clauses.iter().flat_map(Clause::items).any(|item| item.lower().starts_with('/'))
    }

    /// Each item of its `reduction` clauses, with its clause.
    pub fn reductions(&self) -> impl Iterator<Item = (&Clause, &Fragment)> {
        self.clauses_of(ClauseKind::Reduction).flat_map(|clause| clause.items().iter().map(move |item| (clause, item)))
    }

    pub fn default_sharing(&self) -> Option<DefaultSharing> {
        self.clause(ClauseKind::Default)?.word()
    }

    pub fn privatises_by_default(&self) -> bool {
        matches!(self.default_sharing(), Some(DefaultSharing::Private | DefaultSharing::Firstprivate))
    }

    /// The construct that `bind` names, which is [`Leaf::Other`] for one thread.
    pub fn binding(&self) -> Option<Leaf> {
        Some(Self::parse(self.clause(ClauseKind::Bind)?.items().first()?).leaves[0])
    }

    /// For `declare target`: the names that it lists.
    pub fn declared_names(&self) -> Vec<Fragment> {
        let kinds = [ClauseKind::List, ClauseKind::To, ClauseKind::Enter, ClauseKind::Link];
        kinds.into_iter().flat_map(|kind| self.items(kind)).collect()
    }

    /// For `declare target`.
    pub fn is_for_host_only(&self) -> bool {
        self.lists(ClauseKind::DeviceType, "host")
    }

    /// Spells the name of a combination of leaves.
    pub fn spell(leaves: &[Leaf]) -> String {
        leaves.iter().join(" ")
    }
}

fn next_leaf(text: &str) -> Option<(Leaf, &str)> {
    let after =
        |name: &str| name.split(' ').try_fold(text, |rest, word| Some(rest.strip_prefix(word)?.trim_ascii_start()));
    NAMES.iter().find_map(|&(name, leaf)| Some((leaf, after(name)?))).filter(|_| split_word(text).0 != "simdlen")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::omp::{Modifier, Operator, Share};

    fn parse(text: &str) -> Directive {
        Directive::parse(&Fragment::new(text))
    }

    #[test]
    fn blanks_and_case_do_not_matter() {
        for text in ["target teams distribute parallel do private(a)", "TargetTeams DISTRIBUTEparalleldo,PRIVATE (a)"] {
            let directive = parse(text);
            assert_eq!(directive.leaves, [Target, Teams, Distribute, Parallel, Do]);
            assert!(directive.lists(ClauseKind::Private, "a") && directive.unread.is_none());
        }
        assert!(parse("endtarget").is_end);
    }

    #[test]
    fn clauses_are_not_taken_for_leaves() {
        assert_eq!(parse("parallel do ordered").leaves, [Parallel, Do]);
        assert_eq!(parse("do simd simdlen(4)").leaves, [Do, Simd]);
        assert_eq!(parse("ordered doacross(sink: i - 1)").leaves, [Ordered]);
        assert_eq!(parse("target update from(a)").leaves, [Transfer]);
    }

    #[test]
    fn arguments_have_types() {
        let directive = parse(
            "target parallel do if(Target : a) if(b) reduction(-: s) reduction(my: t) schedule(monotonic: static, 4) default( None )",
        );
        let clauses = &directive.clauses;
        assert_eq!([clauses[0].construct(), clauses[1].construct()], [Some(Target), None]);
        assert_eq!([clauses[2].operator(), clauses[3].operator()], [Some(Operator::Add), None]);
        assert_eq!(clauses[4].static_share(), Some(Share::Chunks("4".into())));
        assert_eq!(directive.default_sharing(), Some(DefaultSharing::None));
    }

    #[test]
    fn items_have_spans_and_no_modifiers() {
        let text = "target map(always, to: a(1:n, 2), b) linear(j: 2) novel(x";
        let directive = parse(text);
        let items = directive.items(ClauseKind::Map);
        assert_eq!(items.iter().map(|item| &text[item.span()]).collect::<Vec<_>>(), ["a(1:n, 2)", "b"]);
        assert!(directive.clauses[0].has(Modifier::Always) && !directive.clauses[1].has_modifier());
        assert_eq!(directive.items(ClauseKind::Linear)[0].lower(), "j");
        assert_eq!(directive.unread.unwrap().lower(), "novel(x");
    }
}
