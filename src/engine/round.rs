//! One pass of the rules over a file's sites.

use std::ops::Range;

use itertools::Itertools;

use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::Reason;
use crate::rules::{Context, Phase, Proposal, Rule, Verdict};
use crate::sema::{Node, Region};
use crate::{Finding, Status};

pub struct Round<'a> {
    /// No two touch the same statement.
    pub steps: Vec<Step<'a>>,
    pub remarks: Vec<Finding>,
    /// For each statement: a fix of this round has it, or waits for it.
    claimed: Vec<bool>,
}

/// A fix that lands in this round.
pub struct Step<'a> {
    pub rule: &'static Rule,
    pub node: Node<'a>,
    pub fix: Fix,
}

impl Step<'_> {
    pub fn finding(self) -> Option<Finding> {
        self.fix.message.map(|message| finding(self.rule, self.node, Status::Applied, message))
    }
}

impl<'a> Round<'a> {
    pub fn run(rules: &[&'static Rule], context: &Context<'a>) -> Self {
        let (root, progress) = (context.root, context.progress);
        let mut round = Self { steps: Vec::new(), remarks: Vec::new(), claimed: vec![false; root.last().id + 1] };
        let mut sites = Site::all(root, context.settings.do_concurrent);
        sites.retain(|site| progress.is_pending(root, site.ids.clone()));
        progress.settle();
        let mut reopened = Vec::new();
        for site in sites {
            let proposals = examine(rules, context, &site);
            // What a rule declines now, a later round may accept: only a settled site's remarks count.
            let is_settled = proposals.iter().all(|proposal| !matches!(proposal.verdict, Verdict::Fix(_)));
            if !is_settled {
                progress.set_pending(root, site.ids.clone());
            }
            for Proposal { rule, node, verdict } in proposals {
                let (status, message) = match verdict {
                    Verdict::Remark(status, message) if is_settled => (status, message),
                    Verdict::Remark(..) => continue,
                    Verdict::EarlyWarning(message) => (Status::Warning, message),
                    Verdict::Rejection(message) => (Status::Error, message),
                    Verdict::Fix(fix) => {
                        reopened.extend(fix.claims().filter(|_| rule.phase != Phase::Optimise));
                        round.accept(Step { rule, node, fix });
                        continue;
                    }
                };
                round.remarks.push(finding(rule, node, status, message));
            }
        }
        reopened.into_iter().filter(|ids| !ids.is_empty()).for_each(|ids| progress.reopen(root, ids));
        round
    }

    /// Takes a fix unless an earlier one claims its statements. A fix that has to wait keeps its claim, so that rules
    /// land in the order of the pipeline.
    fn accept(&mut self, step: Step<'a>) {
        let claims: Vec<Range<usize>> = step.fix.claims().collect();
        let is_free = claims.iter().all(|ids| !self.claimed[ids.clone()].contains(&true));
        claims.into_iter().for_each(|ids| self.claimed[ids].fill(true));
        self.steps.extend(is_free.then_some(step));
    }
}

fn finding(rule: &Rule, node: Node, status: Status, message: Reason) -> Finding {
    let last = node.region().map_or(node, Region::last_node);
    let lines = node.input_line()..=node.file.input_line(last.lines.end - 1).max(node.input_line());
    let related = message.places.into_iter().unique().collect();
    Finding { rule: rule.name, status, lines, origin: None, message: message.text, related }
}

/// Runs the rules in order, and stops where what the later ones propose would only have to wait.
fn examine<'a>(rules: &[&'static Rule], context: &Context<'a>, site: &Site<'a>) -> Vec<Proposal<'a>> {
    let mut proposals: Vec<Proposal> = Vec::new();
    let (mut has_cure, mut is_claimed) = (false, false);
    for rule in rules {
        if is_claimed || (has_cure && rule.phase == Phase::Optimise) {
            break;
        }
        for proposal in context.examine(rule, site) {
            if let Verdict::Fix(fix) = &proposal.verdict {
                has_cure |= rule.phase != Phase::Optimise;
                is_claimed |= fix.claims().any(|ids| ids.start <= site.ids.start && site.ids.end <= ids.end);
            }
            is_claimed |= matches!(proposal.verdict, Verdict::Rejection(_));
            proposals.push(proposal);
        }
    }
    proposals
}
