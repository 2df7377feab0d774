//! What a rule can ask, and where it says what it found.

use std::cell::RefCell;
use std::ops::{Deref, Range};

use super::progress::Progress;
use super::{Check, Rule};
use crate::analysis::Procedures;
use crate::codegen::Generator;
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, Reason, reason, require};
use crate::sema::Node;
use crate::source::Class;
use crate::source::words::split_word;
use crate::{Kernel, Settings, Status};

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
    generator: Generator<'a>,
    /// An earlier round of this run changed the site.
    pub is_follow_up: bool,
    pub calls: Procedures,
    pub progress: &'a Progress,
    /// For each statement: `! offlift: off` or `skip` covers it.
    switched_off: Vec<bool>,
    verdicts: RefCell<Vec<(usize, Verdict)>>,
}

impl<'a> Deref for Context<'a> {
    type Target = Generator<'a>;

    fn deref(&self) -> &Generator<'a> {
        &self.generator
    }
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
            generator: Generator::new(root, settings, kernels),
            is_follow_up: !progress.is_first_round,
            progress,
            calls: Default::default(),
            switched_off,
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
        let proposals = verdicts.map(|(id, verdict)| {
            let node = self.root.at(id);
            let verdict = match verdict {
                Verdict::Fix(_) if self.progress.is_barred(rule, node) => Verdict::Remark(
                    rule.unmet,
                    reason!("the rewrite was dropped, because a bug in offlift wrote code that does not parse"),
                ),
                verdict => verdict,
            };
            Proposal { rule, node, verdict }
        });
        proposals.collect()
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
            self.warn_always(node, reason);
        }
    }

    /// Reports a warning about code that a fix of this round replaces.
    pub fn warn_always(&self, node: Node, reason: Reason) {
        self.verdicts.borrow_mut().push((node.id, Verdict::EarlyWarning(reason)));
    }

    /// Reports an error in the user's code, and keeps the later rules away from the site.
    pub fn reject(&self, node: Node, reason: Reason) {
        self.verdicts.borrow_mut().push((node.id, Verdict::Rejection(reason)));
    }
}
