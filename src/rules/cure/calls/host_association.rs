//! Cures internal procedures that use the variables of a host which launches kernels.

use itertools::Itertools;

use crate::analysis::is_only_called;
use crate::codegen::{Declarations, as_dummy, specify_first};
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, listed, reason, require};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Lookup, Node};
use crate::source::words::{group_len, names};
use crate::syntax::{Construct, Fragment, Head};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "host-association",
    summary: "Passes its host's variables to an internal procedure that a kernel calls",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::HostAssociation],
    doc: include_str!("host_association.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let procedure = site.anchor;
    let host = procedure.host().filter(|host| procedure.opens(Construct::Procedure) && !host.opens(Construct::Module));
    // A device procedure gives its internal ones their variables properly.
    let Some(host) = host.filter(|host| !host.is_device_procedure()) else { return Ok(()) };
    let captured = captured(site, host);
    if captured.is_empty() {
        return Ok(());
    }
    let name = procedure.unit_name().ok_or_else(|| reason!("its header does not parse"))?;
    procedure.require_understood(site.ids.clone())?;
    require!(is_only_called(host, procedure, name.lower()), "`{name}` is not only called");
    let names = captured.iter().map(|variable| &variable.name).collect_vec();
    let mut fix = Fix::new(reason!("passed {} to `{name}` as arguments", listed(&names)));
    let mut dummies = Declarations::default();
    for variable in &captured {
        let is_written = site
            .statements()
            .any(|node| node.effects().writes().any(|write| write.name.lower() == variable.name.lower()));
        dummies.like(&variable.name, &as_dummy(cx, variable, procedure.at(site.ids.end - 1), is_written)?);
    }
    specify_first(&mut fix, procedure, dummies.to_string());
    extend_list(&mut fix, procedure, &name, !procedure.dummies().is_empty(), &names.iter().join(", "));
    for call in host.mentions_of(name.lower()).flat_map(Node::edges).filter(|edge| edge.target() == Some(procedure)) {
        let is_hidden = |variable: &&Entity| call.statement.variable(&variable.name).ok().as_ref() != Some(variable);
        if let Some(hidden) = captured.iter().find(is_hidden) {
            return Err(reason!("`{}` means something else at line {}", hidden.name, call.statement.line()));
        }
        let keywords = names.iter().map(|name| format!("{name}={name}")).join(", ");
        extend_list(&mut fix, call.statement, &call.name.text, !call.arguments.is_empty(), &keywords);
    }
    fix.claim(site.ids.clone());
    cx.propose(procedure, fix)
}

/// The host's variables that it uses, in its declarations too, and that the device does not have already.
fn captured<'a>(site: &Site<'a>, host: Node<'a>) -> Vec<Entity<'a>> {
    let used = site.statements().flat_map(|node| {
        let in_declaration = names(if node.head() == Head::Specification { node.text().lower() } else { "" });
        node.used_names().chain(in_declaration).filter_map(move |name| match node.lookup(name) {
            Lookup::Found(entity) => Some(entity).filter(Entity::is_data),
            _ => node.used_names().contains(&name).then(|| node.variable(&Fragment::new(name)).ok()).flatten(),
        })
    });
    let variables = used
        .filter(|own| own.scope == host && !own.has(Attributes::PARAMETER) && own.is_declare_target() != Some(true));
    variables.unique_by(|variable| variable.name.compact()).collect()
}

/// Adds to the list in brackets after a name, which a subroutine may lack.
fn extend_list(fix: &mut Fix, statement: Node, name: &Fragment, has_items: bool, more: &str) {
    let (text, end) = (statement.text().lower(), name.span().end);
    let rest = text[end..].trim_ascii_start();
    match group_len(rest).filter(|_| rest.starts_with('(')) {
        Some(length) => {
            let close = text.len() - rest.len() + length - 1;
            fix.splice(statement, close..close, if has_items { format!(", {more}") } else { more.to_owned() })
        }
        None => fix.splice(statement, end..end, format!("({more})")),
    };
}
