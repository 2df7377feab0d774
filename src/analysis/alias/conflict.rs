//! Finds the calls that reach the same storage under different tags of one procedure.

use itertools::Itertools;

use super::storage::Storage;
use super::touch::{Summaries, Tag, Touch, moved_pointers};
use crate::analysis::calls::Edge;
use crate::sema::{Node, NodeKey};
use crate::syntax::{Construct, Head, Stmt};

/// All that goes wrong in one site through one procedure.
pub struct Conflict<'a> {
    /// The procedure that makes the accesses, without its hosts' names.
    pub name: String,
    pub definition: Option<NodeKey>,
    pub tags: Vec<Tag>,
    /// The site's variables that change roles.
    pub variables: Vec<String>,
    pub calls: Vec<Edge<'a>>,
}

/// The calls, by their numbers, that touch one place under one tag.
struct Use<'t> {
    place: &'t Storage,
    tag: &'t Tag,
    calls: Vec<usize>,
    writers: Vec<usize>,
}

pub fn conflicts<'a>(summaries: &Summaries, statements: impl Iterator<Item = Node<'a>> + Clone) -> Vec<Conflict<'a>> {
    let executable = statements.clone().filter(|node| node.head() != Head::Specification);
    let edges: Vec<_> = executable.flat_map(Node::edges).collect();
    if edges.is_empty() {
        return Vec::new();
    }
    let moved = moved_pointers(statements.clone());
    let jumps = statements.clone().any(|node| node.label.is_some())
        && statements.clone().any(|node| matches!(node.syntax().action(), Stmt::Goto(_)));
    let first = statements.clone().next().map_or(0, |node| node.id);
    let repeats = |call: usize| {
        let mut around = edges[call].statement.ancestors().take_while(|outer| outer.id >= first);
        jumps || around.any(|outer| outer.opens(Construct::Do))
    };
    let touches = edges
        .iter()
        .enumerate()
        .flat_map(|(call, edge)| summaries.of_call(edge, &moved).into_iter().map(move |touch| (call, touch)));
    let by_procedure = touches.into_group_map_by(|(_, touch)| touch.procedure.clone());
    let found = by_procedure.iter().sorted_by_key(|(name, _)| *name).filter_map(|(name, touches)| {
        let (mut tags, mut variables, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for (writing, other) in rivals(&uses(touches)) {
            let clashing = clashing_calls(writing, other, &repeats);
            if !clashing.is_empty() {
                tags.extend([writing.tag.clone(), other.tag.clone()]);
                variables.extend([writing.place.name.clone(), other.place.name.clone()]);
                calls.extend(clashing);
            }
        }
        (!calls.is_empty()).then(|| Conflict {
            name: name.split('<').next().unwrap_or_default().to_owned(),
            definition: touches[0].1.definition,
            tags: tags.into_iter().unique().collect(),
            variables: variables.into_iter().sorted().dedup().collect(),
            calls: calls.into_iter().sorted().dedup().map(|call| edges[call].clone()).collect(),
        })
    });
    found.collect()
}

fn uses(touches: &[(usize, Touch)]) -> Vec<Use<'_>> {
    let groups = touches.iter().into_group_map_by(|(_, touch)| (&touch.place, &touch.tag));
    let uses = groups.into_iter().map(|((place, tag), members)| Use {
        place,
        tag,
        calls: members.iter().map(|(call, _)| *call).dedup().collect(),
        writers: members.iter().filter(|(_, touch)| touch.writes).map(|(call, _)| *call).dedup().collect(),
    });
    uses.collect()
}

/// Each written use, with each use under another tag that could be of the same variable.
fn rivals<'u, 't>(uses: &'u [Use<'t>]) -> Vec<(&'u Use<'t>, &'u Use<'t>)> {
    let variables = uses.iter().into_group_map_by(|one| &one.place.name).into_values().flat_map(split_by_subscripts);
    let may_borrow = uses.iter().any(|one| one.place.borrows_storage());
    let groups = variables.chain([uses.iter().filter(|one| may_borrow && one.place.has_other_names()).collect()]);
    let pairs = groups.flat_map(|group| {
        let writing: Vec<_> = group.iter().copied().filter(|one| !one.writers.is_empty()).collect();
        writing.into_iter().cartesian_product(group).filter(|(one, other)| one.tag != other.tag)
    });
    pairs.collect()
}

/// Parts the uses of one variable by the subscripts that are constant in all of them, which saves comparing each pair.
fn split_by_subscripts<'u, 't>(uses: Vec<&'u Use<'t>>) -> Vec<Vec<&'u Use<'t>>> {
    let subscript = |one: &Use, dimension: usize| one.place.constant_subscripts().nth(dimension).flatten();
    let dimensions = 0..uses[0].place.constant_subscripts().count();
    let constant: Vec<_> = dimensions.filter(|&at| uses.iter().all(|one| subscript(one, at).is_some())).collect();
    let key = |one: &&Use| constant.iter().map(|&at| subscript(one, at)).collect::<Vec<_>>();
    uses.into_iter().into_group_map_by(key).into_values().collect()
}

fn clashing_calls(writing: &Use, other: &Use, repeats: &impl Fn(usize) -> bool) -> Vec<usize> {
    let both = || writing.writers.iter().chain(&other.calls).copied();
    if !both().all_equal() && writing.place.may_overlap_unseen(other.place, false) {
        return both().collect();
    }
    let changes_roles =
        (writing.place.moves || other.place.moves) && writing.place.may_overlap_unseen(other.place, true);
    both().filter(|&call| changes_roles && repeats(call)).collect()
}
