//! Moves a team's variable into its own slice of a mapped buffer, where all of its threads can reach it.

use crate::codegen::{Declarations, Frame, Module, into_one_arm, local_copy, make_synchronous, remove_items};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Fragment, Head};

/// The number of teams where the program leaves that open, since the buffer needs one.
const TEAMS: u32 = 512;

/// `parallel` is the construct whose threads must share the variable.
pub fn propose(cx: &Context, parallel: Region, name: &Fragment) -> Proof<()> {
    let target = parallel.target().ok_or_else(|| reason!("it is local to a procedure"))?;
    target.require_bound()?;
    target.node.require_understood(target.contents())?;
    let (variable, declaration) = local_copy(cx, parallel.node, name)?;
    let type_text = variable.type_text(target.node, cx.spelling())?;
    let bounds = variable.constant_bounds().filter(|bounds| bounds.iter().all(|&(lower, _)| lower == 1));
    let bounds = bounds.ok_or_else(|| reason!("its bounds are not constants that start at 1"))?;
    require!(!variable.lifecycle()?.default_values, "its type has default values");
    if let Some(preparation) = into_one_arm(target)? {
        return cx.propose(parallel.node, preparation);
    }
    let p = cx.prefix(target.ids());
    let mut fix =
        Fix::new(reason!("moved `{name}` into a buffer with a slice for each team, so that threads share it"));
    let (first, last) = scope_of(&mut fix, parallel, name, variable.scope)?;
    let teams = parallel.and_ancestors().find(|outer| outer.has(Leaf::Teams));
    let count = match teams.map(|teams| (teams, teams.directive.items(ClauseKind::NumTeams).pop())) {
        None => "1".to_owned(),
        Some((_, Some(given))) => given.to_string(),
        Some((teams, None)) => {
            fix.add_clause(teams.node, format!("num_teams({TEAMS}_4)"));
            TEAMS.to_string()
        }
    };
    let (colons, extents) =
        (":, ".repeat(declaration.rank()), bounds.iter().map(|(_, upper)| format!("{upper}, ")).collect::<String>());
    let buffer =
        Frame::block(Declarations::default().variable(type_text + ", allocatable", format!("{p}teams({colons}:)")));
    fix.add_clause(target.node, format!("map(alloc: {p}teams)"));
    // The buffer must outlive the kernel.
    make_synchronous(&mut fix, target);
    let mut locals = Declarations::default();
    locals
        .import(Module::OmpLib, &[(format!("{p}team_num"), "omp_get_team_num")])
        .variable("integer", format!("{p}team"));
    let slice = Frame::block(&locals)
        .first(format!("{p}team = 1\n!$ {p}team = 1 + {p}team_num()"))
        .holding(Frame::associate([(name, format!("{p}teams({colons}{p}team)"))]));
    fix.enclose(first, last, &slice);
    fix.enclose(target.node, target.last_node(), &buffer.first(format!("allocate ({p}teams({extents}{count}))")))
        .claim(target.ids());
    cx.propose(parallel.node, fix)
}

/// The first and the last statement that can use the team's variable. Takes it out of its `private` clause.
fn scope_of<'a>(
    fix: &mut Fix,
    parallel: Region<'a>,
    name: &Fragment,
    declared_in: Node<'a>,
) -> Proof<(Node<'a>, Node<'a>)> {
    let at = parallel.node;
    let owner = parallel
        .and_ancestors()
        .skip(1)
        .find(|outer| outer.directive.lists(ClauseKind::Private, name.lower()) && outer.at > declared_in.id);
    let ids = match owner {
        Some(owner) => {
            remove_items(fix, owner, ClauseKind::Private, |item| item.lower() == name.lower());
            if owner.do_loop.is_some() { Nest::of(owner)?.body } else { owner.contents() }
        }
        None => {
            require!(declared_in.opens(Construct::Block), "it is first-private");
            let is_action = |node: &Node| {
                node.class == Class::Omp || (node.class == Class::Code && node.head() != Head::Specification)
            };
            declared_in.children().find(is_action).map_or(at.id, |first| first.id)..declared_in.last().id
        }
    };
    let (first, last) = (at.at(ids.start), at.at(ids.end - 1));
    require!(first.arm == last.arm && last.label.is_none(), "a preprocessor condition or a label is in the way");
    Ok((first, last))
}
