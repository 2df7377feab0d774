//! One pass of the rules over a file's sites.

use std::ops::Range;

use itertools::Itertools;

use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::Reason;
use crate::rules::{self, Context, Progress, Proposal, Verdict};
use crate::sema::Node;
use crate::{Finding, Kernel, Settings, Status};

pub struct Round {
    /// No two touch the same statement.
    pub fixes: Vec<Fix>,
    pub findings: Vec<Finding>,
    /// For each statement: a fix of this round has it, or waits for it.
    claimed: Vec<bool>,
}

impl Round {
    pub fn run(root: Node, settings: &Settings, kernels: &[Kernel], progress: &Progress) -> Self {
        let mut round = Self { fixes: Vec::new(), findings: Vec::new(), claimed: vec![false; root.last().id + 1] };
        let context = Context::new(root, settings, kernels, progress);
        let mut sites = Site::all(root);
        sites.retain(|site| progress.is_pending(root, site.ids.clone()));
        progress.settle();
        let mut reopened = Vec::new();
        for site in sites {
            let proposals = examine(&context, &site);
            // What a rule declines now, a later round may accept: only a settled site's remarks count.
            let is_settled = proposals.iter().all(|proposal| !matches!(proposal.verdict, Verdict::Fix(_)));
            if !is_settled {
                progress.set_pending(root, site.ids.clone());
            }
            for Proposal { rule, node, verdict } in proposals {
                let remark = match verdict {
                    Verdict::Remark(status, message) => is_settled.then_some((status, message)),
                    Verdict::EarlyWarning(message) => Some((Status::Warning, message)),
                    Verdict::Rejection(message) => Some((Status::Error, message)),
                    Verdict::Fix(fix) => {
                        reopened.extend(fix.claims().filter(|_| !rule.is_for_speed()));
                        round.accept(fix).map(|message| (Status::Applied, message))
                    }
                };
                round.findings.extend(remark.map(|(status, message)| {
                    let last = node.region().map_or(node, |region| node.at(region.last));
                    let lines = node.input_line()..=root.file.input_line(last.lines.end - 1).max(node.input_line());
                    Finding {
                        rule: rule.name,
                        status,
                        lines,
                        origin: None,
                        message: message.text,
                        related: message.places.into_iter().unique().collect(),
                    }
                }));
            }
        }
        reopened.into_iter().filter(|ids| !ids.is_empty()).for_each(|ids| progress.reopen(root, ids));
        round
    }

    /// Takes a fix unless an earlier one claims its statements, and returns its message. A fix that has to
    /// wait keeps its claim, so that rules land in the order of the registry.
    fn accept(&mut self, fix: Fix) -> Option<Reason> {
        let claims: Vec<Range<usize>> = fix.claims().collect();
        let is_free = claims.iter().all(|ids| !self.claimed[ids.clone()].contains(&true));
        claims.into_iter().for_each(|ids| self.claimed[ids].fill(true));
        let message = fix.message.clone().filter(|_| is_free);
        self.fixes.extend(is_free.then_some(fix));
        message
    }
}

/// Runs the rules in order, and stops where what the later ones propose would only have to wait.
fn examine<'a>(context: &Context<'a>, site: &Site<'a>) -> Vec<Proposal<'a>> {
    let mut proposals: Vec<Proposal> = Vec::new();
    let (mut has_cure, mut is_claimed) = (false, false);
    for rule in rules::ALL.iter().filter(|rule| rule.is_chosen(context.settings)) {
        if is_claimed || (has_cure && rule.is_for_speed()) {
            break;
        }
        for proposal in context.examine(rule, site) {
            if let Verdict::Fix(fix) = &proposal.verdict {
                has_cure |= !rule.is_for_speed();
                is_claimed |= fix.claims().any(|ids| ids.start <= site.ids.start && site.ids.end <= ids.end);
            }
            is_claimed |= matches!(proposal.verdict, Verdict::Rejection(_));
            proposals.push(proposal);
        }
    }
    proposals
}
