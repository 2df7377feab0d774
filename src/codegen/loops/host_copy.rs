//! Makes variables private to a `target` construct, without the clauses that flang lacks.

use super::local::require_assignable;
use super::prepare::into_one_arm;
use crate::analysis::is_passed_by_value;
use crate::codegen::clauses::make_synchronous;
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::message::{Proof, require};
use crate::omp::ClauseKind;
use crate::sema::{Attributes, Region};
use crate::syntax::Fragment;

/// Host code around a construct, which gives variables a copy under their own names.
#[derive(Default)]
pub struct HostCopies {
    outer: Declarations,
    take: String,
    inner: Declarations,
    give: String,
    /// The copies that the construct must map.
    mapped: Vec<String>,
}

impl HostCopies {
    pub fn is_empty(&self) -> bool {
        self.inner.variable_count() == 0
    }

    /// Gives the kernel the host's value of a variable, and hides the kernel's changes to it.
    pub fn add(&mut self, cx: &Generator, target: Region, name: &Fragment, prefix: &str) -> Proof<()> {
        let is_implied = is_passed_by_value(target, &target.node.variable(name)?);
        if is_implied { Ok(()) } else { self.copy(cx, target, name, prefix, true) }
    }

    /// Declares a new variable under the name, like the old one, and with its value if that is asked for.
    pub fn copy(
        &mut self,
        cx: &Generator,
        target: Region,
        name: &Fragment,
        prefix: &str,
        with_value: bool,
    ) -> Proof<()> {
        let (at, variable) = (target.node, target.node.variable(name)?);
        require!(!variable.has(Attributes::OPTIONAL), "`{name}` is optional");
        require!(!target.directive.lists(ClauseKind::Depend, name.lower()), "`{name}` is also in `depend`");
        require!(!variable.lifecycle()?.finaliser, "the type of `{name}` has a finaliser");
        let holder = format!("{prefix}host{}", self.outer.variable_count() + 1);
        let deferred_shape = variable.deferred_shape()?;
        let type_text = || variable.type_text(at, cx.spelling());
        // Unlike `=`, `allocate` never calls a defined assignment.
        let assignable = |fixed| if with_value { require_assignable(at, &variable).map(|()| fixed) } else { Ok(fixed) };
        let (type_text, shape, take, give) = match variable.redeclare(at, cx.spelling()).and_then(assignable) {
            Ok(fixed) if with_value => {
                (fixed.type_text, fixed.shape, format!("{holder} = {name}"), format!("{name} = {holder}"))
            }
            Ok(fixed) => (fixed.type_text, fixed.shape, String::new(), String::new()),
            Err(_) if variable.has(Attributes::POINTER) => {
                let (take, give) = (format!("{holder} => {name}"), format!("{name} => {holder}"));
                let (take, give) = if with_value { (take, give) } else { (String::new(), format!("nullify ({name})")) };
                (type_text()? + ", pointer", deferred_shape, take, give)
            }
            Err(_) => {
                at.require_intrinsics(&["move_alloc", "allocated"])?;
                let guard = if variable.has(Attributes::ALLOCATABLE) {
                    format!("if (allocated({name})) ")
                } else {
                    String::new()
                };
                let take = format!("{guard}allocate ({holder}, {}={name})", if with_value { "source" } else { "mold" });
                let attributes =
                    if variable.has(Attributes::TARGET) { ", allocatable, target" } else { ", allocatable" };
                (type_text()? + attributes, deferred_shape, take, format!("call move_alloc({holder}, {name})"))
            }
        };
        if !take.is_empty() {
            self.outer.variable(&type_text, format!("{holder}{shape}"));
            self.take += &format!("{take}\n");
        }
        self.inner.variable(type_text, format!("{name}{shape}"));
        self.give += &format!("{give}\n");
        // What a pointer points to is not private, and the implicit map of a pointer brings it back.
        self.mapped.extend((!variable.has(Attributes::POINTER)).then(|| name.to_string()));
        Ok(())
    }

    pub fn frame(&self) -> Frame {
        Frame::block(&self.outer).first(&self.take).holding(Frame::block(&self.inner)).first(&self.give)
    }

    pub fn map_clause(&self) -> Option<String> {
        (!self.mapped.is_empty()).then(|| format!("map(to: {})", self.mapped.join(", ")))
    }

    /// Completes a fix that keeps the `target` directive.
    pub fn around(&self, target: Region, mut fix: Fix) -> Proof<Fix> {
        if !self.is_empty() {
            target.require_bound()?;
            if let Some(preparation) = into_one_arm(target)? {
                return Ok(preparation);
            }
            fix.enclose(target.node, target.last_node(), &self.frame());
            fix.add_clause(target.node, self.map_clause().unwrap_or_default());
            // The copies must outlive the kernel, so the host waits for it.
            make_synchronous(&mut fix, target);
        }
        fix.claim(target.ids());
        Ok(fix)
    }
}
