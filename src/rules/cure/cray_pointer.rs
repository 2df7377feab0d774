//! Cures Cray pointers in device procedures.

use itertools::Itertools;

use crate::analysis::Access;
use crate::codegen::{Declarations, Frame, Module};
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, listed, reason, require};
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Entity, Node};
use crate::source::Class;
use crate::syntax::{Construct, Expr, ExprKind, Fragment, Head};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "cray-pointer",
    summary: "Lets a device procedure use Cray pointers",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::CrayPointer],
    doc: include_str!("cray_pointer.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let unit = site.anchor.unit();
    let mut pairs = unit.cray_pointers();
    let uses = |name: &Fragment| {
        let users = unit.mentions_of(name.lower()).filter(|node| is_action(*node));
        users.filter(|node| node.lookup(name.lower()) == unit.lookup(name.lower())).collect_vec()
    };
    pairs.retain(|(_, pointee)| uses(&pointee.name).iter().any(|node| site.ids.contains(&node.id)));
    let Some((_, first)) = pairs.first() else { return Ok(()) };
    require!(site.anchor == unit, fault: "flang calls its runtime for `{}`, which a Cray pointer points to; use it in a device procedure", first.name);
    let end = unit.at(site.ids.end - 1);
    let defines_function =
        |node: Node| node.is_statement_function() && pairs.iter().all(|pair| pair.1.name.lower() != node.first_word());
    let start = unit.children().find(|child| is_action(*child) && !defines_function(*child)).unwrap_or(end);
    unit.require_understood(start.id..end.id)?;
    require!(start.is_compiled_with(unit), "its first statement is under a preprocessor condition");
    let p = cx.prefix(site.ids.clone());
    let mut fix = Fix::new(reason!("replaced the Cray pointers to {}", listed(pairs.iter().map(|pair| &pair.1.name))));
    let mut pointers = Pointers::new(&p);
    let mut aims = Vec::new();
    for (pointer, pointee) in &pairs {
        let stranger =
            uses(&pointee.name).into_iter().chain(uses(pointer)).find(|node| !(start.id..end.id).contains(&node.id));
        require!(stranger.is_none(), "an internal procedure or a statement function uses `{}`", pointee.name);
        let is_common = unit.mentions_of(pointer.lower()).any(|node| node.first_word() == "common");
        require!(!is_common, "another procedure may change `{pointer}`");
        let aim = pointers.add(cx, start, pointer, pointee)?;
        for node in uses(pointer) {
            let is_it = |access: &Access| access.name.lower() == pointer.lower();
            if node.effects().writes().any(is_it) {
                require!(
                    node.last() == node && node.parent().is_none_or(|outer| outer.last() != node),
                    "line {} sets `{pointer}`",
                    node.line()
                );
                aims.push((node, aim.clone()));
            }
        }
    }
    for (node, aim) in aims {
        fix.after(node, aim);
    }
    fix.before(start, pointers.frame().open()).before(end, pointers.frame().close()).claim(site.ids.clone());
    cx.propose(unit, fix)
}

fn is_action(node: Node) -> bool {
    let is_specification = |node: Node| {
        matches!(
            node.head(),
            Head::Specification | Head::Open(Construct::Interface | Construct::Type | Construct::Enum)
        )
    };
    match node.region() {
        Some(region) => !region.has(Leaf::DeclareTarget) && !region.has(Leaf::Threadprivate),
        None => node.class == Class::Code && !is_specification(node) && node.unit() != node,
    }
}

/// A BLOCK with Fortran pointers under the pointees' names.
struct Pointers<'p> {
    prefix: &'p str,
    declarations: Declarations,
    set_up: String,
}

impl<'p> Pointers<'p> {
    fn new(prefix: &'p str) -> Self {
        let mut declarations = Declarations::default();
        let names = ["c_ptr", "c_loc", "c_f_pointer"].map(|name| (format!("{prefix}{name}"), name));
        declarations.import(Module::IsoCBinding, &names).variable("integer(8), target", format!("{prefix}address"));
        declarations.variable(format!("type({prefix}c_ptr), pointer"), format!("{prefix}as_c"));
        // `transfer` would call the runtime.
        Self {
            prefix,
            declarations,
            set_up: format!("call {prefix}c_f_pointer({prefix}c_loc({prefix}address), {prefix}as_c)\n"),
        }
    }

    /// Gives the statements that make the new pointer follow the old one.
    fn add<'a>(&mut self, cx: &Context, at: Node<'a>, pointer: &Fragment, pointee: &Entity<'a>) -> Proof<String> {
        let (p, name, rank) = (self.prefix, &pointee.name, pointee.rank()?);
        let attributes = if rank > 0 { ", pointer, contiguous" } else { ", pointer" };
        self.declarations.variable(
            pointee.type_text(at, cx.spelling())? + attributes,
            format!("{name}{}", pointee.deferred_shape()?),
        );
        let (mut lowers, mut extents) = (Vec::new(), Vec::new());
        // The bounds are those at the procedure's start.
        for dimension in pointee.symbol.dimensions.iter().flatten() {
            let (lower, upper) = match &dimension.kind {
                ExprKind::Range([lower, upper, _]) => (lower.as_deref(), upper.as_deref()),
                _ => (None, Some(dimension)),
            };
            let [first, count] =
                ["first", "count"].map(|stem| format!("{p}{stem}{}", self.declarations.variable_count()));
            self.declarations.variables("integer(8)", [&first, &count]);
            self.set_up += &format!("{first} = {}\n", lower.map_or("1".to_owned(), Expr::to_string));
            self.set_up += &match upper.filter(|upper| !matches!(upper.kind, ExprKind::Assumed)) {
                Some(upper) => format!("{count} = {} - {first} + 1\n", upper.operand()),
                None => format!("{count} = 1\n"),
            };
            lowers.push(format!("{first}:"));
            extents.push(count);
        }
        let aim = format!("{p}address = {pointer}\n")
            + &match rank {
                0 => format!("call {p}c_f_pointer({p}as_c, {name})\n"),
                _ => format!(
                    "call {p}c_f_pointer({p}as_c, {name}, [{}])\n{name}({}) => {name}\n",
                    extents.join(", "),
                    lowers.join(", ")
                ),
            };
        self.set_up += &aim;
        Ok(aim)
    }

    fn frame(&self) -> Frame {
        Frame::block(&self.declarations).first(&self.set_up)
    }
}
