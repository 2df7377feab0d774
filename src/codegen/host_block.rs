//! A BLOCK around a kernel, for variables through which the host and the kernel talk.

use itertools::Itertools;

use super::code::{Declarations, Frame};
use crate::edit::Fix;
use crate::message::{Proof, require};
use crate::omp::{DefaultMap, DefaultSharing, Implicitly, MapType, VariableCategory};
use crate::sema::{Attributes, Node, Region};
use crate::syntax::{Expr, Fragment};

/// Maps the BLOCK's variables. The end of `block` must wait for the kernel, which so may not have `nowait`.
pub fn enclose_on_host(fix: &mut Fix, kernel: Region, maps: &[(MapType, &str)], block: &Frame) -> Proof<()> {
    let (first, last) = (kernel.node, kernel.last_node());

    require!(first.is_compiled_with(last), "the kernel's directive is under a condition of its own");
    fix.enclose(first, last, block);
    for (map_type, names) in maps {
        fix.add_clause(first, format!("map({map_type}: {names})"));
        share_throughout(fix, kernel, names);
    }
    Ok(())
}

fn share_throughout(fix: &mut Fix, kernel: Region, names: &str) {
    for region in [kernel].into_iter().chain(kernel.nested()) {
        if region.directive.default_sharing().is_some_and(|sharing| sharing != DefaultSharing::Shared) {
            fix.add_clause(region.node, format!("shared({names})"));
        }
    }
}

/// Scalars that the host evaluates before a kernel, which then gets them by value.
#[derive(Default)]
pub struct HostAnswers {
    declarations: Declarations,
    /// Each variable with its expression.
    answers: Vec<(String, Fragment)>,
}

impl HostAnswers {
    /// Puts a variable in the place of an inquiry about `subject`.
    pub fn ask(&mut self, fix: &mut Fix, at: Node, inquiry: &Expr, prefix: &str, subject: &Fragment) {
        self.name(fix, at, inquiry, "logical", format!("{prefix}has_{:.50}", subject.lower()));
    }

    /// Puts a variable of a type in the place of an expression, and the same one for the same text.
    pub fn evaluate(&mut self, fix: &mut Fix, at: Node, value: &Expr, type_text: &str, prefix: &str) {
        let known = self.answers.iter().find(|(_, known)| known.compact() == value.text.compact());
        let name = known.map_or(format!("{prefix}value{}", self.answers.len() + 1), |(name, _)| name.clone());
        self.name(fix, at, value, type_text, name);
    }

    fn name(&mut self, fix: &mut Fix, at: Node, inquiry: &Expr, type_text: &str, name: String) {
        fix.splice(at, inquiry.text.span(), &name);
        if self.answers.iter().all(|(known, _)| *known != name) {
            self.declarations.variable(type_text, &name);
            self.answers.push((name, inquiry.text.clone()));
        }
    }

    /// The BLOCK that must go around the kernel.
    pub fn frame(&self, fix: &mut Fix, kernel: Region) -> Frame {
        let names = self.answers.iter().map(|(name, _)| name);
        if !self.answers.is_empty() {
            share_throughout(fix, kernel, &names.clone().join(", "));
            let rejects =
                |map: DefaultMap| map.covers(VariableCategory::Scalar) && map.behaviour != Implicitly::Default;
            if kernel.directive.default_maps().any(rejects) {
                fix.add_clause(kernel.node, format!("map(to: {})", names.clone().join(", ")));
            }
        }
        let assignments = self.answers.iter().map(|(name, inquiry)| format!("{name} = {inquiry}")).join("\n");
        Frame::block(&self.declarations).first(assignments)
    }
}

/// Whether an expression in a kernel is a constant that means the same before the kernel.
pub fn is_known_on_host(kernel: Region, at: Node, expr: &Expr) -> bool {
    let effects = at.effects_of(expr);
    effects.calls_only_intrinsics()
        && effects.accesses.iter().all(|access| {
            let constant = at.variable(access.name).ok().filter(|entity| entity.has(Attributes::PARAMETER));
            constant.is_some() && constant == kernel.node.variable(access.name).ok()
        })
}
