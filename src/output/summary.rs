//! The closing summary of a migration.

use std::collections::BTreeMap;

use offlift::Status;

use super::located;
use super::text::BOLD;
use crate::project::Batch;

const COLUMNS: [(Status, &str); 4] = [
    (Status::Applied, "rewritten"),
    (Status::Declined, "declined"),
    (Status::Warning, "warnings"),
    (Status::Error, "errors"),
];

#[derive(Clone, Copy)]
pub enum Tense {
    Would,
    Did,
}

pub fn print(batch: &Batch, tense: Tense, declined_shown: bool) {
    let mut by_rule = BTreeMap::<&str, Vec<Status>>::new();
    for found in located(batch) {
        by_rule.entry(found.finding.rule).or_default().push(found.finding.status);
    }
    if let Some(width) = by_rule.keys().map(|rule| rule.len()).max() {
        let headings = COLUMNS.map(|(_, heading)| format!("{heading:>11}")).concat();
        anstream::eprintln!("\n{BOLD}{:width$}{headings}{BOLD:#}", "rule");
        for (rule, statuses) in &by_rule {
            let count = |status| statuses.iter().filter(|&&other| other == status).count();
            anstream::eprintln!("{rule:width$}{}", COLUMNS.map(|(status, _)| format!("{:11}", count(status))).concat());
        }
    }
    let (changed, total) = (batch.changed().count(), batch.files.len());
    let files = if total == 1 { "file" } else { "files" };
    let verb = match tense {
        Tense::Would => "would change",
        Tense::Did => "changed",
    };
    let any_declined = by_rule.values().flatten().any(|&status| status == Status::Declined);
    let hint = if any_declined && !declined_shown { " --show-declined gives the reasons for declining." } else { "" };
    anstream::eprintln!("{changed} of {total} {files} {verb}.{hint}");
}
