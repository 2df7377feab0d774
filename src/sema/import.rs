//! Follows `use` statements into modules.

use super::intrinsics::library_prefixes;
use super::lookup::{Lookup, Search};
use super::node::Node;
use super::symbol::Attributes;
use crate::message::reason;
use crate::source::MAX_DEPTH;
use crate::syntax::Stmt;

impl<'a> Node<'a> {
    /// For a `use` statement with no `only`.
    pub(super) fn import_whole(self, name: &str, search: &mut Search<'a>) -> Lookup<'a> {
        let Stmt::Use(import) = self.syntax() else {
            return Lookup::Unknown(self.scope(), reason!("the `use` at line {} is not understood", self.line()));
        };
        match import.names.iter().find(|(local, _)| local.lower() == name) {
            Some((_, remote)) => self.import(remote.lower(), true, search),
            None if import.names.iter().any(|(_, remote)| remote.lower() == name) => Lookup::Undeclared,
            None => self.import(name, false, search),
        }
    }

    /// For a `use` statement: what its module exports under a name, which the statement may list.
    pub(super) fn import(self, name: &str, listed: bool, search: &mut Search<'a>) -> Lookup<'a> {
        let Stmt::Use(import) = self.syntax() else { return Lookup::Undeclared };
        let module_name = import.module.lower();
        if let Some(prefixes) = library_prefixes(module_name).filter(|_| self.module_in_file(module_name).is_none()) {
            let is_exported = listed || prefixes.iter().any(|prefix| name.starts_with(prefix));
            return if is_exported { Lookup::Library(name.to_owned()) } else { Lookup::Undeclared };
        }
        let unknown = |why: &str| {
            Lookup::Unknown(self.scope(), reason!("`{name}` may come from module `{}`, {why}", import.module))
        };
        let Some(module) = self.find_module(module_name) else {
            return unknown("which was not found (add its folder with -I)");
        };
        if !module.exports(name) {
            return if listed { unknown("which does not export it") } else { Lookup::Undeclared };
        }
        if search.path.len() > MAX_DEPTH || search.path.contains(&module.key()) {
            return unknown("which uses itself, or modules deeper than the limit");
        }
        search.path.push(module.key());
        let found = module.find(name, search);
        search.path.pop();
        match found {
            Lookup::Undeclared if listed => unknown("which does not declare it"),
            Lookup::Unknown(_, reason) => Lookup::Unknown(self.scope(), reason),
            found => found,
        }
    }

    /// For a module: whether other units can see a name, if it has one.
    pub fn exports(self, name: &str) -> bool {
        let attributes = self.own_symbol(name).map(|symbol| symbol.attributes).unwrap_or_default();
        attributes.contains(Attributes::PUBLIC)
            || !(attributes.contains(Attributes::PRIVATE) || self.table().private_by_default)
    }
}
