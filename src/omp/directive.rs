//! Parses the text of one directive, after its sentinel.

use std::fmt;
use std::sync::OnceLock;

use itertools::Itertools;

use crate::source::words::{group_len, split_word, top_level};
use crate::syntax::{Expr, Fragment, expression};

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
    /// A loop transformation, such as `tile`.
    Transform,
    /// Any other construct with a structured block, such as `critical`.
    OtherBlock,
    /// Any other directive with nothing attached, known or not.
    Other,
}

use Leaf::*;

/// Longer names come before their prefixes. Blanks in a name are optional.
const NAMES: [(&str, Leaf); 33] = [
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
    ("taskwait", Other),
    ("taskyield", Other),
    ("taskgroup", OtherBlock),
    ("task", OtherBlock),
    ("critical", OtherBlock),
    ("masked", OtherBlock),
    ("master", OtherBlock),
    ("scope", OtherBlock),
    ("section", Other),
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
pub struct Clause {
    /// Empty for a list that follows the directive's name, as in `declare target (a)`.
    pub name: Fragment,
    pub text: Fragment,
    /// What its brackets hold.
    pub arguments: Option<Fragment>,
    items: OnceLock<Vec<Fragment>>,
}

impl Clause {
    pub fn is(&self, name: &str) -> bool {
        self.name.lower() == name
    }

    /// The arguments before and after the first colon; without a colon, only the second.
    pub fn halves(&self) -> (Option<Fragment>, Option<Fragment>) {
        let Some(arguments) = &self.arguments else { return (None, None) };
        match top_level(arguments.lower()).find(|&(_, byte)| byte == b':') {
            Some((at, _)) => (Some(arguments.part(0..at)), Some(arguments.after(at + 1))),
            None => (None, Some(arguments.clone())),
        }
    }

    /// A map type, a reduction operator, or the construct that an `if` is for; in lower case, without blanks.
    pub fn modifier(&self) -> Option<String> {
        self.halves().0.map(|modifier| modifier.compact())
    }

    /// The variables or other arguments, without modifiers or a step.
    pub fn items(&self) -> Vec<Fragment> {
        self.item_slice().to_vec()
    }

    fn item_slice(&self) -> &[Fragment] {
        self.items.get_or_init(|| {
            let (before, after) = self.halves();
            let list = if self.is("linear") || self.is("aligned") { before.or(after) } else { after };
            list.map_or(Vec::new(), |list| list.split(b','))
        })
    }

    /// The argument of a clause that takes one expression.
    pub fn expr(&self) -> Option<Expr> {
        expression(&self.halves().1?)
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
            clauses.push(Clause {
                items: OnceLock::new(),
                name: text.part(start..start + word.len()),
                text: text.part(start..group + length),
                arguments: (length > 0).then(|| text.part(group + 1..group + length - 1)),
            });
            rest = &after[length..];
        }
        let unread = (!rest.is_empty()).then(|| text.after(whole.len() - rest.len()));
        Self { is_end, leaves, name, clauses, unread }
    }

    pub fn has(&self, leaf: Leaf) -> bool {
        self.leaves.contains(&leaf)
    }

    pub fn innermost(&self) -> Leaf {
        self.leaves[self.leaves.len() - 1]
    }

    pub fn clause(&self, name: &str) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.is(name))
    }

    pub fn clauses_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Clause> {
        self.clauses.iter().filter(move |clause| clause.is(name))
    }

    /// The items of every clause with this name.
    pub fn items(&self, name: &str) -> Vec<Fragment> {
        self.clauses_named(name).flat_map(Clause::items).collect()
    }

    /// Whether a clause with this name lists the variable or a part of it.
    pub fn lists(&self, clause: &str, variable: &str) -> bool {
        let is_it = |item: &Fragment| item.lower().starts_with(variable) && item.base_name() == variable;
        self.clauses_named(clause).any(|clause| clause.item_slice().iter().any(is_it))
    }

    pub fn has_one_thread(&self) -> bool {
        self.clause("num_threads")
            .is_some_and(|count| matches!(&*count.text.compact(), "num_threads(1)" | "num_threads(1_4)"))
    }

    /// Whether it has `default(private)` or `default(firstprivate)`.
    pub fn privatises_by_default(&self) -> bool {
        self.clause("default").is_some_and(|clause| clause.text.lower().contains("private"))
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

    fn parse(text: &str) -> Directive {
        Directive::parse(&Fragment::new(text))
    }

    #[test]
    fn blanks_and_case_do_not_matter() {
        for text in ["target teams distribute parallel do private(a)", "TargetTeams DISTRIBUTEparalleldo,PRIVATE (a)"] {
            let directive = parse(text);
            assert_eq!(directive.leaves, [Target, Teams, Distribute, Parallel, Do]);
            assert!(directive.lists("private", "a") && directive.unread.is_none());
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
    fn items_have_spans_and_no_modifiers() {
        let text = "target map(always, to: a(1:n, 2), b) linear(j: 2) novel(x";
        let directive = parse(text);
        let items = directive.items("map");
        assert_eq!(items.iter().map(|item| &text[item.span()]).collect::<Vec<_>>(), ["a(1:n, 2)", "b"]);
        assert_eq!(directive.clauses[0].modifier().as_deref(), Some("always,to"));
        assert_eq!(directive.items("linear")[0].lower(), "j");
        assert_eq!(directive.unread.unwrap().lower(), "novel(x");
    }
}
