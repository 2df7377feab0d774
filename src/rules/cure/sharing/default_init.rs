//! Cures the missing default initialisation of private variables.

use super::by_hand;
use crate::analysis::first_unwritten_reads;
use crate::message::{Proof, listed, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Region};
use crate::syntax::Fragment;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "default-init",
    summary: "Gives private variables the default values of their types",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::PrivateDefaults],
    doc: include_str!("default_init.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.directive.leaves == [Leaf::Target] || !region.is_on_device() {
        return Ok(());
    }
    let lifecycle = |name: &Fragment| {
        let variable = region
            .node
            .variable(name)
            .ok()
            .filter(|variable| !variable.has(Attributes::POINTER | Attributes::ALLOCATABLE))?;
        variable.lifecycle().ok().filter(|lifecycle| lifecycle.default_values)
    };
    let mut names = region.directive.items(ClauseKind::Private);
    names.retain(|name| lifecycle(name).is_some());
    if names.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    region.node.require_understood(region.contents())?;
    let reads = first_unwritten_reads(region.node, region.contents(), &names);
    let read: Vec<_> = names.iter().zip(reads).filter_map(|(name, read)| read.map(|_| name)).collect();
    for name in &read {
        let is_simple = lifecycle(name).is_some_and(|lifecycle| !lifecycle.allocatables && !lifecycle.finaliser);
        require!(
            is_simple,
            fault: "flang does not give the private `{name}` its default values, and its type has a finaliser or allocatable components; assign the values in the construct"
        );
    }
    if read.is_empty() { Ok(()) } else { by_hand(cx, region, format!("gave {} default values by hand", listed(read))) }
}
