//! Which records flang maps through a mapper, which it writes itself where the user has not.
//!
//! A mapper visits each component of each element. The runtime does not count references through one.

use rustc_hash::FxHashMap;

use crate::omp::{ClauseKind, Leaf};
use crate::sema::{Attributes, Entity, Node, NodeKey, Region};

/// For each type, the first directive of a file for which flang writes a mapper. All later ones use it.
struct FirstUses(FxHashMap<NodeKey, usize>);

impl<'a> Region<'a> {
    /// Whether one of its `map` clauses would give a variable a mapper.
    pub fn maps_through_mapper(self, variable: &Entity<'a>) -> bool {
        let first_uses = || self.node.at(0).fact(|| FirstUses::of(self.node.at(0)));
        self.demands_mapper(variable)
            || record_type(variable).is_some_and(|own| first_uses().0.get(&own.key()).is_some_and(|&at| at <= self.at))
    }

    /// For a kernel: whether it would walk a record that is only bytes, and no record that needs a mapper.
    /// Any `defaultmap` clause keeps flang from using mappers for what the kernel maps implicitly.
    pub fn walks_needlessly(self) -> bool {
        let mut records = self.implicit_records().into_iter().filter(|record| self.demands_mapper(record)).peekable();
        records.peek().is_some() && records.all(|record| self.is_only_bytes(&record))
    }

    /// Whether a record's type holds no addresses, and has no mapper of the user's.
    pub fn is_only_bytes(self, record: &Entity<'a>) -> bool {
        record.lifecycle().is_ok_and(|life| !life.allocatables && !life.pointers)
            && record.category() == Ok(crate::syntax::Category::Derived)
            && record_type(record).is_some_and(|own| self.node.mapper(own, "default").is_none())
    }

    fn demands_mapper(self, variable: &Entity<'a>) -> bool {
        record_type(variable).is_some_and(|definition| {
            variable.has(Attributes::ALLOCATABLE | Attributes::POINTER)
                || definition.type_lifecycle().is_ok_and(|life| life.allocatables)
                || self.node.mapper(definition, "default").is_some()
        })
    }

    fn implicit_records(self) -> Vec<Entity<'a>> {
        if !self.has(Leaf::Target) || self.has_clause(ClauseKind::Defaultmap) {
            return Vec::new();
        }
        self.unlisted_variables().into_iter().map(|(_, variable)| variable).filter(|own| !own.is_number()).collect()
    }
}

fn record_type<'a>(variable: &Entity<'a>) -> Option<Node<'a>> {
    variable.derived_type().ok().flatten()
}

impl FirstUses {
    fn of(root: Node) -> Self {
        let mut first = FxHashMap::default();
        for region in root.regions_in(0..root.last().id + 1) {
            let listed = [ClauseKind::Map, ClauseKind::To, ClauseKind::From].map(|kind| region.directive.items(kind));
            let whole = listed.iter().flatten().filter(|item| !item.lower().contains('%'));
            let named = whole.filter_map(|item| region.node.variable(&item.base()).ok());
            let implicit = if region.walks_needlessly() { Vec::new() } else { region.implicit_records() };
            let records = named.filter(|_| !region.has(Leaf::DeclareTarget)).chain(implicit);
            for definition in records.filter(|own| region.demands_mapper(own)).filter_map(|own| record_type(&own)) {
                for inner in definition.constituent_types().unwrap_or_default() {
                    first.entry(inner.key()).or_insert(region.at);
                }
            }
        }
        Self(first)
    }
}
