//! What a rule can ask, and where it says what it found.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::progress::Progress;
use super::{Check, Rule};
use crate::analysis::{CallGraph, Mentions, Sizes, Summaries};
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, Reason, reason, require};
use crate::sema::{Node, Spelling};
use crate::source::Class;
use crate::source::words::{split_word, words};
use crate::{Choice, Kernel, Profile, Settings, Status};

pub struct Proposal<'a> {
    pub rule: &'static Rule,
    pub node: Node<'a>,
    pub verdict: Verdict,
}

pub enum Verdict {
    Fix(Fix),
    Remark(Status, Reason),
    EarlyWarning(Reason),
    /// A mistake in the user's code, which no rule may hide.
    Rejection(Reason),
}

pub struct Context<'a> {
    pub settings: &'a Settings,
    /// An earlier round of this run changed the site.
    pub is_follow_up: bool,
    pub calls: Memo,
    pub progress: &'a Progress,
    root: Node<'a>,
    kernels: &'a [Kernel],
    /// For each statement: `! offlift: off` or `skip` covers it.
    switched_off: Vec<bool>,
    /// What [`Self::per_unit`] has worked out.
    unit_facts: RefCell<FxHashMap<(usize, TypeId), Rc<dyn Any>>>,
    verdicts: RefCell<Vec<(usize, Verdict)>>,
}

impl<'a> Context<'a> {
    pub fn new(root: Node<'a>, settings: &'a Settings, kernels: &'a [Kernel], progress: &'a Progress) -> Self {
        let mut switched_off: Vec<_> = root.source().statements.iter().map(|statement| !statement.enabled).collect();
        for control in root.source().controls.iter().filter(|control| split_word(&control.text).0 == "skip") {
            let mut following = root.span_of(control.statement..switched_off.len());
            if let Some(node) = following.find(|node| matches!(node.class, Class::Code | Class::Omp)) {
                switched_off[node.id..=node.region().map_or(node.last().id, |region| region.last)].fill(true);
            }
        }
        Self {
            settings,
            is_follow_up: !progress.is_first_round,
            progress,
            calls: Default::default(),
            root,
            kernels,
            switched_off,
            unit_facts: RefCell::default(),
            verdicts: RefCell::default(),
        }
    }

    /// Runs one rule's checks on a site.
    pub fn examine(&self, rule: &'static Rule, site: &Site<'a>) -> Vec<Proposal<'a>> {
        let run = |node: Node, check: &dyn Fn() -> Proof<()>| {
            let extent = if site.kernel().is_some() || node == site.anchor {
                site.ids.clone()
            } else {
                node.id..node.last().id + 1
            };
            if !self.switched_off[site.anchor.id] && !self.switched_off[node.id] && self.is_asked_for(extent) {
                check().unwrap_or_else(|why| {
                    let why = match rule.unmet == Status::Error && !why.states_fault {
                        true => {
                            reason!("flang rejects this code or gets it wrong, and it cannot be rewritten: {}", why)
                        }
                        false => why,
                    };
                    self.remark(node, rule.unmet, why);
                });
            }
        };
        let (is_cleared, clear) = (self.progress.cleared(rule), self.progress.clear(rule));
        let run_once = |node: Node, ids: Range<usize>, check: &dyn Fn() -> Proof<()>| {
            if !is_cleared(node, ids.clone()) {
                let count = self.verdicts.borrow().len();
                run(node, check);
                if self.verdicts.borrow().len() == count && !self.switched_off[node.id] {
                    clear(node, ids);
                }
            }
        };
        for check in rule.checks {
            match check {
                Check::Site(check) => run_once(site.anchor, site.ids.clone(), &|| check(self, site)),
                Check::Region(check) => site.regions().for_each(|region| run(region.node, &|| check(self, region))),
                Check::Statement(check) => site.statements().for_each(|node| match node.shares_a_line() {
                    true => run(node, &|| check(self, node)),
                    false => run_once(node, node.id..node.id + 1, &|| check(self, node)),
                }),
            }
        }
        let verdicts = self.verdicts.take().into_iter().filter(|(id, _)| !self.switched_off[*id]);
        verdicts.map(|(id, verdict)| Proposal { rule, node: self.root.at(id), verdict }).collect()
    }

    fn is_asked_for(&self, ids: Range<usize>) -> bool {
        let last_line = || self.root.file.input_line(self.root.at(ids.end - 1).lines.end - 1);
        self.settings
            .lines
            .as_ref()
            .is_none_or(|lines| self.root.at(ids.start).input_line() <= *lines.end() && *lines.start() <= last_line())
    }

    /// Offers a fix, to be reported at `node`. Fails if a statement that it changes may not be edited.
    pub fn propose(&self, node: Node, fix: Fix) -> Proof<()> {
        if self.switched_off[node.id] || fix.is_empty() {
            return Ok(());
        }
        node.require_sound_unit()?;
        fix.changed().try_for_each(|id| self.require_editable(node.at(id)))?;
        self.verdicts.borrow_mut().push((node.id, Verdict::Fix(fix)));
        Ok(())
    }

    pub fn require_editable(&self, node: Node) -> Proof<()> {
        require!(!self.switched_off[node.id], "an `! offlift:` comment protects line {}", node.line());
        require!(!node.read_only, "line {} is in an included file, or a preprocessor line interrupts it", node.line());
        Ok(())
    }

    pub fn remark(&self, node: Node, status: Status, reason: Reason) {
        self.verdicts.borrow_mut().push((node.id, Verdict::Remark(status, reason)));
    }

    /// Reports a warning about the user's own code, which a rewrite in this round may hide from later ones.
    pub fn warn_now(&self, node: Node, reason: Reason) {
        if !self.is_follow_up {
            self.verdicts.borrow_mut().push((node.id, Verdict::EarlyWarning(reason)));
        }
    }

    /// Reports an error in the user's code, and keeps the later rules away from the site.
    pub fn reject(&self, node: Node, reason: Reason) {
        self.verdicts.borrow_mut().push((node.id, Verdict::Rejection(reason)));
    }

    pub fn is_build(&self) -> bool {
        self.settings.profile == Profile::Build
    }

    pub fn spelling(&self) -> Spelling {
        if self.is_build() { Spelling::NamesOrValues } else { Spelling::NamesOnly }
    }

    /// What the user has decided for the kernel that holds a statement.
    pub fn choice(&self, node: Node) -> Choice {
        let before = self.kernels.partition_point(|kernel| *kernel.lines.start() <= node.input_line());
        let kernel = before
            .checked_sub(1)
            .map(|at| &self.kernels[at])
            .filter(|kernel| kernel.lines.contains(&node.input_line()));
        kernel
            .and_then(|kernel| self.settings.choices.get(&kernel.key))
            .copied()
            .unwrap_or(self.settings.default_choice)
    }

    /// Works out a fact about a whole unit once in a round, however many kernels in it ask.
    pub fn per_unit<T: 'static>(&self, unit: Node, work_out: impl FnOnce() -> T) -> Rc<T> {
        let key = (unit.id, TypeId::of::<T>());
        let known = self.unit_facts.borrow().get(&key).and_then(|fact| fact.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let fact = Rc::new(work_out());
            self.unit_facts.borrow_mut().insert(key, fact.clone());
            fact
        })
    }

    /// A prefix for the variables of a new BLOCK, with which they hide nothing that the given statements use.
    pub fn prefix(&self, ids: Range<usize>) -> String {
        let starts =
            |word: &str, prefix: &str| word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        let is_free = |prefix: &String| {
            let texts =
                self.root.span_of(ids.clone()).map(|node| node.text().lower()).filter(|text| text.contains(prefix));
            !texts
                .flat_map(words)
                .chain(self.root.source().macros.keys().map(String::as_str))
                .any(|word| starts(word, prefix))
        };
        let mut candidates = ["ol_".to_owned()].into_iter().chain((2..).map(|count| format!("ol{count}_")));
        candidates.find(is_free).unwrap_or_default()
    }

    /// Whether a lower-case name starts with one of the prefixes above.
    pub fn has_prefix(name: &str) -> bool {
        name.strip_prefix("ol")
            .is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('_'))
    }

    /// A name for a construct or a procedure, which nothing in `unit` uses and no other fix has taken.
    pub fn unique_name(&self, base: &str, unit: Node) -> String {
        struct Names(RefCell<FxHashSet<String>>);
        let used = || unit.inside().flat_map(|node| words(node.text().lower())).map(str::to_owned).collect();
        let taken = self.per_unit(unit, || Names(RefCell::new(used())));
        let is_taken = |name: &str| !taken.0.borrow_mut().insert(name.to_owned());
        let base = base[..base.len().min(56)].to_ascii_lowercase();
        let is_macro = |name: &str| {
            [name, &name.to_ascii_uppercase()].iter().any(|name| self.root.source().macros.contains_key(*name))
        };
        let mut candidates = [base.clone()].into_iter().chain((2..).map(|count| format!("{base}_{count}")));
        candidates.find(|name| !is_macro(name) && !is_taken(name)).unwrap_or(base)
    }
}

/// What the rules have learnt about procedures in one round.
#[derive(Default)]
pub struct Memo {
    pub graph: CallGraph,
    pub sizes: Sizes,
    pub mentions: Mentions,
    pub touches: Summaries,
}
