//! Small internal procedures that the cures for mapping call. A unit gets each one once.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::codegen::Host;
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::rules::context::Context;
use crate::sema::{Entity, Lookup, Node};
use crate::syntax::Category;

pub struct Helper {
    pub name: String,
    /// With its comment; `None` if the unit has it already.
    text: Option<String>,
}

impl Helper {
    /// `text` has `@` for the procedure's name, which starts with `stem`.
    pub fn new(cx: &Context, host: &Host, stem: &str, comment: &str, text: &str) -> Proof<Self> {
        cx.require_editable(host.end)?;
        if let Some(name) = existing(host, text) {
            return Ok(Self { name, text: None });
        }
        let additions = cx.per_unit(host.unit, Additions::default);
        let mut names = additions.names.borrow_mut();
        let name = names.entry(text.to_owned()).or_insert_with(|| new_name(host, cx, stem)).clone();
        Ok(Self { text: Some(format!("! {comment}\n{}", text.replace('@', &name))), name })
    }
}

/// What this round adds to a host.
#[derive(Default)]
struct Additions {
    /// By the text of each procedure, with `@` for its name.
    names: RefCell<FxHashMap<String, String>>,
    added: RefCell<Vec<String>>,
}

fn existing(host: &Host, text: &str) -> Option<String> {
    let procedures = host.unit.outermost(host.contains?.id + 1..host.end.id);
    let named = procedures.filter_map(|procedure| Some((procedure, procedure.unit_name()?.to_string())));
    named.into_iter().find(|(procedure, name)| procedure.starts(&text.replace('@', name))).map(|found| found.1)
}

fn new_name(host: &Host, cx: &Context, stem: &str) -> String {
    let outermost = host.unit.host().unwrap_or(host.unit);
    let mut names = std::iter::repeat_with(|| cx.unique_name(stem, outermost));
    names.find(|name| !matches!(host.end.lookup(name), Lookup::Found(_))).unwrap_or_default()
}

/// Adds the procedures that no other directive has added in this round. The fix claims nothing, so it always lands.
pub fn add_helpers(cx: &Context, at: Node, helpers: impl IntoIterator<Item = Helper>) -> Proof<()> {
    let mut fix = Fix::preparation();
    for (name, text) in helpers.into_iter().filter_map(|helper| Some((helper.name, helper.text?))) {
        let host = Host::of(at)?;
        let additions = cx.per_unit(host.unit, Additions::default);
        let mut added = additions.added.borrow_mut();
        host.add_contains(cx, &mut fix);
        if !added.contains(&name) {
            fix.before(host.end, text).share(host.end);
            added.push(name);
        }
    }
    cx.propose(at, fix)
}

/// The `use` statement that the type needs, if any, and the type.
pub fn dummy_type<'a>(cx: &Context, at: Node<'a>, entity: &Entity<'a>) -> Proof<(String, String)> {
    let (_, spec) = entity.type_spec()?;
    let (Some(definition), Some(name)) = (entity.derived_type()?, &spec.name) else {
        let is_deferred = entity.has_deferred_length() && spec.parameters.len() == 1;
        let text = if is_deferred { spec.text.to_string() } else { entity.type_text(at, cx.spelling())? };
        return Ok((String::new(), text));
    };
    require!(spec.parameters.is_empty() && !entity.symbol.varies, "the type of `{}` varies", entity.name);
    if at.type_named(name.lower()) == Ok(definition) {
        return Ok((String::new(), spec.text.to_string()));
    }
    let module = definition.unit();
    let names = module.unit_name().zip(definition.unit_name());
    let exported = names.filter(|(_, name)| module.first_word() == "module" && module.exports(name.lower()));
    let (module_name, name) = exported.ok_or_else(|| reason!("the type of `{}` is private", entity.name))?;
    require!(at.ancestors().all(|outer| outer != module), "the type of `{}` is hidden", entity.name);
    let keyword = if spec.category == Category::Polymorphic { "class" } else { "type" };
    Ok((format!("!$ use {module_name}, only: {name}\n"), format!("{keyword}({name})")))
}
