//! Adds specifications and internal procedures to the user's units.

use super::generator::Generator;
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::sema::{Attributes, Entity, Node, Redeclaration};
use crate::source::Class;
use crate::syntax::{Construct, ExprKind, Fragment, Head};

/// Adds a specification to a unit: after the last that mentions one of the names, or else after the last of all.
pub fn specify(fix: &mut Fix, unit: Node, near: &[&Fragment], code: String) {
    let specifications = unit.children().take_while(|child| child.head() != Head::Contains).filter(|child| {
        matches!(child.head(), Head::Specification | Head::Open(Construct::Interface | Construct::Type))
            && child.first_word() != "format"
            && child.first_word() != "data"
    });
    let is_anchor = |node: &Node| unit.implies(*node) && !node.read_only;
    let mentions =
        |node: &Node| node.head() == Head::Specification && near.iter().any(|name| node.mentions(name.lower()));
    let last = specifications.clone().filter(mentions).last().filter(is_anchor).or(specifications.last());
    match last.map_or(unit, Node::last) {
        anchor if is_anchor(&anchor) => fix.after(anchor, code).share(anchor),
        hidden => {
            let is_next = |node: &Node| is_anchor(node) && matches!(node.class, Class::Code | Class::Omp);
            fix.before(unit.span_of(hidden.id..unit.last().id).find(is_next).unwrap_or(unit.last()), code)
        }
    };
}

/// The procedure whose CONTAINS part serves a statement.
pub struct Host<'a> {
    pub unit: Node<'a>,
    pub contains: Option<Node<'a>>,
    pub end: Node<'a>,
}

impl<'a> Host<'a> {
    pub fn of(at: Node<'a>) -> Proof<Self> {
        let unit = at.unit().host().filter(|host| !host.opens(Construct::Module)).unwrap_or(at.unit());
        let end = unit.children().find(|child| matches!(child.head(), Head::End(_))).unwrap_or(unit.last());
        let contains = unit.children().take_while(|&child| child != end).find(|child| child.head() == Head::Contains);
        end.require_sound_unit()?;
        // Under a condition of its own, a directive may use types that other configurations lack.
        let is_unconditional = contains.iter().chain([&at]).all(|&statement| end.implies(statement));
        require!(is_unconditional, "the directive is under a preprocessor condition");
        Ok(Self { unit, contains, end })
    }

    /// For a fix that claims nothing, and so is certain to land. Only the first in a round adds it.
    pub fn add_contains(&self, cx: &Generator, fix: &mut Fix) {
        #[derive(Default)]
        struct IsAdded(std::cell::Cell<bool>);
        if self.contains.is_none() && !cx.per_unit(self.unit, IsAdded::default).0.replace(true) {
            fix.before(self.end, "contains").share(self.end);
        }
    }
}

/// Adds a specification to a unit, as early as Fortran allows.
pub fn specify_first(fix: &mut Fix, unit: Node, code: String) {
    let leading = unit.children().filter(|child| {
        child.head() == Head::Specification && matches!(child.first_word(), "use" | "import" | "implicit")
    });
    let after = leading.last().unwrap_or(unit);
    let is_next = |node: &Node| unit.implies(*node) && matches!(node.class, Class::Code | Class::Omp);
    fix.before(unit.span_of(after.id + 1..unit.last().id).find(is_next).unwrap_or(unit.last()), code);
}

/// How a procedure that sees names as `at` does can take a variable as an argument, with its bounds.
pub fn as_dummy<'a>(cx: &Generator, variable: &Entity<'a>, at: Node<'a>, is_written: bool) -> Proof<Redeclaration> {
    let mut type_text = variable.type_text(at, cx.spelling())?;
    let kept = [
        (Attributes::ALLOCATABLE, ", allocatable"),
        (Attributes::POINTER, ", pointer"),
        (Attributes::TARGET, ", target"),
        (Attributes::OPTIONAL, ", optional"),
    ];
    type_text.extend(kept.iter().filter(|(attribute, _)| variable.has(*attribute)).map(|(_, word)| *word));
    type_text += if is_written { "" } else { ", intent(in)" };
    require!(!variable.is_assumed_size(), "`{}` has an assumed size", variable.name);
    let keeps_bounds = variable.has(Attributes::ALLOCATABLE | Attributes::POINTER);
    let dimensions = variable.symbol.dimensions.iter().flatten().map(|dimension| match &dimension.kind {
        ExprKind::Range([Some(lower), ..]) if !keeps_bounds => {
            let lower = variable
                .declaring_scope()
                .integer(lower)
                .ok_or_else(|| reason!("the lower bound `{lower}` is not a constant"))?;
            Ok(format!("{lower}:"))
        }
        _ => Ok(":".to_owned()),
    });
    let shape = dimensions.collect::<Proof<Vec<_>>>()?.join(", ");
    Ok(Redeclaration { type_text, shape: if shape.is_empty() { shape } else { format!("({shape})") } })
}
