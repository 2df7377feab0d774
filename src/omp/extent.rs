//! Binds each directive to its loop or its block, and to its `end` directive.

use super::clause::ClauseKind;
use super::directive::{Directive, Leaf};
use crate::source::{Class, Source};
use crate::syntax::{Construct, Fragment, Head, Outline};

/// A directive with what it applies to. All places are statement numbers.
#[derive(Clone, Debug)]
pub struct Extent {
    pub at: usize,
    pub directive: Directive,
    /// The `end` directive. Directives in different preprocessor arms may share one.
    pub end: Option<(usize, Directive)>,
    /// The DO statement of a loop construct.
    pub do_loop: Option<usize>,
    /// The last statement, which may be the `end` directive.
    pub last: usize,
    /// The directive of the enclosing region.
    pub parent: Option<usize>,
    /// The loop or the end that the directive needs was found.
    pub is_bound: bool,
}

/// Returns the regions in order. A directive that stands alone is a region of one statement.
pub fn bind_regions<'a>(source: &Source, outline: &Outline, text: impl Fn(usize) -> &'a Fragment) -> Vec<Extent> {
    let mut binder = Binder { source, outline, regions: Vec::new(), waiting: Vec::new() };
    for (at, _) in source.statements.iter().enumerate().filter(|(_, statement)| statement.class == Class::Omp) {
        match Directive::parse(text(at)) {
            directive if directive.is_end => binder.end(at, directive),
            directive => binder.begin(at, directive),
        }
    }
    binder.nest()
}

struct Binder<'a> {
    source: &'a Source,
    outline: &'a Outline,
    regions: Vec<Extent>,
    /// Regions that an `end` directive may still close.
    waiting: Vec<usize>,
}

impl Binder<'_> {
    /// The next statement that is compiled together with the one at `from`, and is code or OpenMP.
    fn next(&self, after: usize, from: usize) -> Option<usize> {
        let statements = &self.source.statements;
        (after + 1..statements.len()).find(|&at| {
            matches!(statements[at].class, Class::Code | Class::Omp | Class::Template | Class::MissingInclude)
                && !self.source.arms.excludes(statements[from].arm, statements[at].arm)
        })
    }

    fn begin(&mut self, at: usize, directive: Directive) {
        let places = &self.outline.places;
        let opening = |construct| self.next(at, at).filter(|&next| places[next].head == Head::Open(construct));
        let leaf = directive.innermost();
        let stands_alone = match leaf {
            Leaf::Ordered => directive.clause(ClauseKind::Depend).or(directive.clause(ClauseKind::Doacross)).is_some(),
            _ => leaf.stands_alone(),
        };
        let last = match leaf {
            _ if stands_alone => Some(at),
            Leaf::Atomic => self.next(at, at).map(|next| places[next].last),
            _ if leaf.takes_loop() => opening(Construct::Do).map(|next| places[next].last),
            _ => opening(Construct::Block).map(|next| places[next].last),
        };
        let do_loop = opening(Construct::Do).filter(|_| leaf.takes_loop());
        // Only a directive in the same construct can be an end.
        self.waiting.retain(|&region| places[places[self.regions[region].at].parent].last > at);
        if !stands_alone {
            self.waiting.push(self.regions.len());
        }
        let (is_bound, last) = (last.is_some(), last.unwrap_or(at));
        self.regions.push(Extent { at, directive, end: None, do_loop, last, parent: None, is_bound });
        if self.waiting.len() > 4 * crate::source::MAX_DEPTH {
            let regions = &self.regions;
            self.waiting.retain(|&region| !regions[region].is_bound || regions[region].last >= at);
        }
    }

    /// Closes the nearest region that fits, and its twins in other preprocessor arms.
    fn end(&mut self, at: usize, end: Directive) {
        let (places, arms) = (&self.outline.places, &self.source.arms);
        let arm = |at: usize| self.source.statements[at].arm;
        let takes_loop = end.innermost().takes_loop();
        let mut closed: Vec<usize> = Vec::new();
        for &number in self.waiting.iter().rev() {
            let region = &self.regions[number];
            let fits = region.directive.leaves == end.leaves
                && places[region.at].parent == places[at].parent
                && !arms.excludes(arm(region.at), arm(at))
                && closed.iter().all(|&twin| arms.excludes(arm(self.regions[twin].at), arm(region.at)));
            let may_follow = || {
                let after = |&last: &usize| self.next(last, region.at).filter(|&next| next <= at);
                let is_certain = |next: usize| [region.at, at].iter().any(|&own| arms.implies(arm(own), arm(next)));
                std::iter::successors(after(&region.last), after).find(|&next| is_certain(next)) == Some(at)
            };
            if fits && (!(takes_loop && region.is_bound) || may_follow()) {
                closed.push(number);
                if arms.implies(arm(at), arm(region.at)) {
                    break;
                }
            }
        }
        self.waiting.retain(|number| !closed.contains(number));
        for number in closed {
            let region = &mut self.regions[number];
            region.is_bound |= !takes_loop;
            region.last = at;
            region.end = Some((at, end.clone()));
        }
    }

    fn nest(mut self) -> Vec<Extent> {
        let mut open: Vec<(usize, usize)> = Vec::new();
        for region in &mut self.regions {
            open.retain(|&(_, last)| last >= region.at);
            let arm = |at: usize| self.source.statements[at].arm;
            region.parent =
                open.iter().rev().map(|&(at, _)| at).find(|&at| !self.source.arms.excludes(arm(at), arm(region.at)));
            open.push((region.at, region.last));
        }
        self.regions
    }
}
