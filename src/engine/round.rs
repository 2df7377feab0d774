//! One pass of the rules over a file's sites.

use std::ops::Range;

use crate::edit::Fix;
use crate::rules::{self, Context, Proposal, Site, Verdict};
use crate::sema::Node;
use crate::{Finding, Kernel, Settings, Status};

pub struct Round {
    /// No two touch the same statement.
    pub fixes: Vec<Fix>,
    pub findings: Vec<Finding>,
    /// The lines of the sites that must be looked at again.
    pub pending_lines: Vec<bool>,
}

impl Round {
    /// `pending_lines` is `None` in the first round, when every site is looked at.
    pub fn run(root: Node, settings: &Settings, kernels: &[Kernel], pending_lines: Option<&[bool]>) -> Self {
        let mut round =
            Self { fixes: Vec::new(), findings: Vec::new(), pending_lines: vec![false; root.source().line_count()] };
        let mut claimed = vec![false; root.last().id + 1];
        let context = Context::new(root, settings, kernels, pending_lines.is_some());
        let chosen: Vec<_> = rules::ALL.iter().filter(|rule| rule.is_chosen(settings)).collect();
        for site in Site::all(root) {
            let lines = site.anchor.lines.start..root.at(site.ids.end - 1).lines.end;
            if pending_lines.is_some_and(|pending| !pending[lines.clone()].contains(&true)) {
                continue;
            }
            let mut proposals: Vec<Proposal> = Vec::new();
            for rule in chosen.iter() {
                let found = context.examine(rule, &site);
                let claims_site =
                    |fix: &Fix| fix.claims().any(|ids| ids.start <= site.ids.start && site.ids.end <= ids.end);
                // Whatever the later rules propose would have to wait.
                let is_taken =
                    found.iter().any(|proposal| matches!(&proposal.verdict, Verdict::Fix(fix) if claims_site(fix)));
                proposals.extend(found);
                if is_taken {
                    break;
                }
            }
            // What a rule declines now, a later round may accept: only a settled site's remarks count.
            let is_settled = proposals.iter().all(|proposal| !matches!(proposal.verdict, Verdict::Fix(_)));
            round.pending_lines[lines].fill(!is_settled);
            for Proposal { rule, node, verdict } in proposals {
                let remark = match verdict {
                    Verdict::Remark(status, message) => is_settled.then_some((status, message)),
                    Verdict::EarlyWarning(message) => Some((Status::Warning, message)),
                    Verdict::Fix(fix) => round.accept(fix, &mut claimed).map(|message| (Status::Applied, message)),
                };
                round.findings.extend(remark.map(|(status, message)| {
                    let last = node.region().map_or(node, |region| node.at(region.last));
                    let lines = node.line()..=root.file.input_line(last.lines.end - 1).max(node.line());
                    Finding { rule, status, lines, origin: None, message }
                }));
            }
        }
        round
    }

    /// Takes a fix unless an earlier one claims its statements, and returns its message. A fix that has to
    /// wait keeps its claim, so that rules land in the order of the registry.
    fn accept(&mut self, fix: Fix, claimed: &mut [bool]) -> Option<String> {
        let claims: Vec<Range<usize>> = fix.claims().collect();
        let is_free = claims.iter().all(|ids| !claimed[ids.clone()].contains(&true));
        claims.into_iter().for_each(|ids| claimed[ids].fill(true));
        let message = fix.message.clone().filter(|_| is_free);
        self.fixes.extend(is_free.then_some(fix));
        message
    }
}
