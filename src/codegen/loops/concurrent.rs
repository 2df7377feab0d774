//! Turns a DO CONCURRENT into DO loops.

use itertools::Itertools;

use super::copies::Copies;
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::message::{Proof, require};
use crate::sema::Node;
use crate::source::words::mentions;
use crate::syntax::{Concurrent, Counter, Expr, ExprKind, Head, Locality};

/// Replaces the header with one loop for each index, inside `around`. With `has_locals`, each iteration declares its
/// `local` and `local_init` variables; otherwise `around` must see to them.
pub fn into_do_loops(
    cx: &Generator,
    fix: &mut Fix,
    at: Node,
    header: &Concurrent,
    around: Frame,
    has_locals: bool,
) -> Proof<()> {
    let (end, prefix) = (at.last(), cx.prefix(at.id..at.last().id + 1));
    require!(matches!(end.head(), Head::End(_)) && end.label.is_none(), "it ends at a label");
    require!(at.is_compiled_with(end), "it ends under another preprocessor condition");
    let (mut indices, mut copies) = (Declarations::default(), Copies::new(cx, at, &prefix));
    for Counter { index, .. } in &header.counters {
        let own = header.index_type.as_ref().map(|own| Ok(own.to_string()));
        indices.variable(
            own.unwrap_or_else(|| at.variable(&index.text)?.type_text(at, cx.spelling()))?,
            index.to_string(),
        );
    }
    for (locality, name) in header.locals.iter().filter(|_| has_locals) {
        match locality {
            Locality::Local => copies.private(&name.text)?,
            Locality::LocalInit => copies.copy_in(&name.text)?,
            Locality::Reduce(_) => {}
        }
    }
    let mut frame = Frame::block(&indices).holding(around);
    let counters = in_memory_order(at, header);
    for (depth, Counter { index, first, last, step }) in counters.iter().enumerate() {
        let bounds = [first, last].into_iter().chain(step).join(", ");
        // A CYCLE that names the construct goes on to the next iteration of the innermost loop.
        frame = frame.holding(match at.construct_name().filter(|_| depth + 1 == counters.len()) {
            Some(name) => Frame::new(format!("{name}: do {index} = {bounds}"), format!("end do {name}")),
            None => Frame::repeat(format!("do {index} = {bounds}")),
        });
    }
    let mask = header.mask.as_ref().map(Frame::when).unwrap_or_default();
    let frame = frame.holding(mask).holding(copies.frame(&Declarations::default(), ""));
    fix.replace(at, frame.open()).replace(end, frame.close()).claim(at.id..end.id + 1);
    Ok(())
}

/// Any order is right. The index that stands earliest among subscripts goes innermost, so that neighbouring
/// iterations touch neighbouring memory.
fn in_memory_order<'h>(at: Node, header: &'h Concurrent) -> Vec<&'h Counter> {
    let accesses = at.inside().flat_map(|node| &node.effects().accesses);
    let lists = accesses.filter_map(|access| {
        if let ExprKind::Apply(_, subscripts) = &access.designator.kind { Some(subscripts) } else { None }
    });
    let lists = lists.collect_vec();
    let precedes = |one: &Counter, other: &Counter| {
        let place = |list: &[Expr], counter: &Counter| {
            list.iter().position(|subscript| mentions(subscript.text.lower(), counter.index.text.lower()))
        };
        lists
            .iter()
            .filter(|list| place(list, one).zip(place(list, other)).is_some_and(|(one, other)| one < other))
            .count()
    };
    let lead =
        |one: &Counter| header.counters.iter().filter(|other| precedes(one, other) > precedes(other, one)).count();
    header.counters.iter().sorted_by_cached_key(|counter| lead(counter)).collect()
}
