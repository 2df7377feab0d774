//! Cures `default(private)` and `default(firstprivate)`, which flang applies only outside a BLOCK or ASSOCIATE.

use itertools::Itertools;

use crate::analysis::{is_passed_by_value, may_be_resident};
use crate::codegen::remove_clause;
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, DefaultSharing, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "default-private",
    summary: "Lists the variables that a `default` clause makes private",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::DefaultInBlock],
    doc: include_str!("default_private.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let starts_workers = region.has(Leaf::Parallel) || region.has(Leaf::Teams);
    let clause = region.directive.clause(ClauseKind::Default).filter(|_| region.directive.privatises_by_default());
    let Some(clause) = clause.filter(|_| starts_workers && region.is_on_device() && region.is_bound) else {
        return Ok(());
    };
    region.require_bound()?;
    let sharing = region.directive.default_sharing().unwrap_or(DefaultSharing::Private);
    let mut variables = region.variables_without_sharing();
    // One that is only read may as well be shared.
    variables.retain(|(name, _)| region.may_write(name.lower()));
    if sharing == DefaultSharing::Firstprivate {
        // On `target`, the clause would take the host's value in place of the device's.
        for (name, variable) in variables.iter().filter(|_| region.has(Leaf::Target)) {
            let is_unmapped = !region.directive.lists(ClauseKind::Map, name.lower()) && !may_be_resident(variable);
            require!(
                is_passed_by_value(region, variable) || is_unmapped,
                "`default(firstprivate)` covers `{name}`; list it in a clause"
            );
        }
    }
    let names: Vec<_> = variables.into_iter().map(|(name, _)| name).collect();
    let mut fix = Fix::new(reason!("spelled out `{}`", clause.text));
    let has_known_clauses =
        region.nested().all(|inner| inner.directive.clauses.iter().all(|clause| clause.arguments.is_none()));
    if has_known_clauses
        && region.require_known_names().is_ok()
        && region.node.require_understood(region.contents()).is_ok()
    {
        remove_clause(&mut fix, region.node, clause);
    }
    if !names.is_empty() {
        fix.add_clause(region.node, format!("{sharing}({})", names.iter().join(", ")));
    }
    fix.claim(region.ids());
    cx.propose(region.node, fix)
}
