//! Carries out `workdistribute`.

use itertools::Itertools;

use crate::codegen::{Frame, Split};
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::{Clause, ClauseKind};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::source::Class;
use crate::syntax::Stmt;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "workdistribute",
    summary: "Makes each assignment in `workdistribute` a kernel",
    profile: Profile::Build,
    phase: Phase::Normalise,
    defects: &[Defect::Workdistribute],
    doc: include_str!("workdistribute.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let Some(kernel) = region.target().filter(|_| region.directive.is_workdistribute()) else { return Ok(()) };
    let constructs = region.and_wrappers().take_while(|outer| outer.at >= kernel.at).collect_vec();
    require!(constructs.iter().any(|outer| outer.at == kernel.at), "its kernel holds other statements too");
    for construct in &constructs {
        construct.require_bound()?;
        construct.shared_end()?;
        let is_plain = |clause: &&Clause| {
            matches!(clause.kind, ClauseKind::Map | ClauseKind::Device | ClauseKind::NumTeams | ClauseKind::ThreadLimit)
        };
        if let Some(clause) = construct.directive.clauses.iter().find(|clause| !is_plain(clause)) {
            return Err(reason!("`{}` would not hold across several kernels", clause.text));
        }
    }
    if let Some(name) = kernel.written_values().first() {
        return Err(reason!("`{name}` would not pass from one kernel to the next"));
    }
    let (mut fix, split) = (Fix::new("made each assignment a kernel"), Split::new(cx, kernel));
    for node in region.node.span_of(region.contents()).filter(|node| matches!(node.class, Class::Code | Class::Omp)) {
        let Stmt::Assignment { target, .. } = node.syntax() else {
            return Err(reason!("line {} is not an assignment", node.line()));
        };
        let code = split
            .assignment(node, target)
            .unwrap_or_else(|| Frame::directive("target", split.clauses(&|_| true)).around(node.text().spelled()));
        fix.replace(node, code);
    }
    constructs
        .iter()
        .flat_map(|construct| construct.directive_and_end())
        .for_each(|directive| _ = fix.delete(directive));
    fix.enclose(kernel.node, kernel.last_node(), &split.data_region()).claim(kernel.ids());
    cx.propose(region.node, fix)
}
