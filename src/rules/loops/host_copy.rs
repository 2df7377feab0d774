//! Makes variables first-private to a `target` construct, without the clause that flang lacks.

use crate::rules::Context;
use crate::sema::{Attributes, Entity, Proof, Region, require};
use crate::syntax::{Category, Construct, Fragment};

/// Host code around a construct, which gives variables a copy under their own names.
#[derive(Default)]
pub struct HostCopies {
    outer: String,
    take: String,
    inner: String,
    give: String,
    /// The copies, which the construct must map with `to`.
    pub names: Vec<String>,
}

impl HostCopies {
    /// Copies a variable, unless OpenMP's implicit rules already give the kernel the host's value.
    pub fn add(&mut self, cx: &Context, target: Region, name: &Fragment, prefix: &str) -> Proof<()> {
        let (at, variable) = (target.node, target.node.variable(name)?);
        if is_passed_by_value(target, &variable)? {
            return Ok(());
        }
        require!(!variable.has(Attributes::OPTIONAL), "`{name}` is optional");
        require!(!target.directive.lists("depend", name.lower()), "`{name}` is also in `depend`");
        let lifecycle = variable.lifecycle()?;
        require!(
            !lifecycle.finaliser && !lifecycle.allocatables,
            "the type of `{name}` has a finaliser or allocatable components"
        );
        let holder = format!("{prefix}host{}", self.names.len() + 1);
        let mut declare = |type_text: &str, shape: &str| {
            self.outer += &format!("{type_text} :: {holder}{shape}\n");
            self.inner += &format!("{type_text} :: {name}{shape}\n");
        };
        if let Ok(declaration) = variable.redeclare(at, cx.spelling()) {
            declare(&declaration.type_text, &declaration.shape);
            self.take += &format!("{holder} = {name}\n");
            self.give += &format!("{name} = {holder}\n");
        } else {
            let shape = match variable.rank()? {
                0 => String::new(),
                rank => format!("({})", vec![":"; rank].join(", ")),
            };
            require!(!variable.has(Attributes::POINTER), "`{name}` is a pointer");
            require!(
                at.is_intrinsic("move_alloc") && at.is_intrinsic("allocated"),
                "the intrinsic `move_alloc` or `allocated` is hidden"
            );
            let target = if variable.has(Attributes::TARGET) { ", target" } else { "" };
            declare(&format!("{}, allocatable{target}", variable.type_text(at, cx.spelling())?), &shape);
            let guard =
                if variable.has(Attributes::ALLOCATABLE) { format!("if (allocated({name})) ") } else { String::new() };
            self.take += &format!("{guard}allocate ({holder}, source={name})\n");
            self.give += &format!("call move_alloc({holder}, {name})\n");
        }
        self.names.push(name.to_string());
        Ok(())
    }

    /// The code before and after the construct.
    pub fn frame(&self) -> (String, &'static str) {
        match self.names.is_empty() {
            true => (String::new(), ""),
            false => (
                format!("block\n{}{}block\n{}{}", self.outer, self.take, self.inner, self.give),
                "end block\nend block\n",
            ),
        }
    }

    pub fn map_clause(&self) -> Option<String> {
        (!self.names.is_empty()).then(|| format!("map(to: {})", self.names.join(", ")))
    }
}

/// flang passes a scalar of up to 8 bytes by value, unless it is `declare target` or `defaultmap` says otherwise.
fn is_passed_by_value(target: Region, variable: &Entity) -> Proof<bool> {
    let is_small = matches!(variable.category()?, Category::Integer | Category::Real | Category::Logical)
        && variable.rank()? == 0
        && variable.kind().is_none_or(|kind| kind <= 8)
        && !variable.has(Attributes::ALLOCATABLE | Attributes::POINTER);
    let may_be_on_device = variable.scope.opens(Construct::Module)
        || variable.has(Attributes::COMMON)
        || variable.scope.children().any(|child| {
            child.region().is_some_and(|region| region.has(crate::omp::Leaf::DeclareTarget))
                && child.mentions(variable.name.lower())
        });
    let remaps_scalars = target.directive.clauses_named("defaultmap").any(|clause| {
        let text = clause.text.compact();
        !text.contains("(firstprivate")
            && (text.ends_with(":scalar)") || text.ends_with(":all)") || !text.contains(':'))
    });
    Ok(is_small && !may_be_on_device && !remaps_scalars)
}
