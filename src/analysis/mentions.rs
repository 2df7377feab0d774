//! Which statements of a file hold a name, so that curing each of many procedures does not read it all again.

use rustc_hash::FxHashMap;

use crate::sema::Node;
use crate::source::Class;
use crate::source::words::{names, words};
use crate::syntax::{Construct, Head};

struct Mentions(FxHashMap<Box<str>, Vec<usize>>);

impl<'a> Node<'a> {
    /// For a unit: the statements and directives in it that hold a lower-case name.
    pub fn mentions_of(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        let all = self.at(0).fact(|| {
            let mut all: FxHashMap<Box<str>, Vec<usize>> = FxHashMap::default();
            for node in self.at(0).inside() {
                words(node.text().lower()).for_each(|word| all.entry(word.into()).or_default().push(node.id));
            }
            all.values_mut().for_each(Vec::dedup);
            Mentions(all)
        });
        let ids = all.0.get(name).map_or(&[][..], Vec::as_slice);
        let [start, end] = [self.id, self.last().id].map(|limit| ids.partition_point(|&id| id <= limit));
        ids[start..end].iter().map(move |&id| self.at(id))
    }
}

/// Whether nothing depends on the procedure's characteristics, as an actual argument or a binding would.
pub fn is_only_called(host: Node, procedure: Node, name: &str) -> bool {
    let is_result = procedure.header().and_then(|header| header.result.as_ref()).is_some_and(|own| own.lower() == name);
    host.mentions_of(name).filter(|node| node.class == Class::Code).all(|node| {
        let is_own = (procedure.id..=procedure.last().id).contains(&node.id);
        let calls = || node.edges().iter().filter(|edge| edge.name.text.lower() == name).count();
        node == procedure
            || (is_own && is_result)
            || matches!(node.head(), Head::End(_) | Head::Open(Construct::Interface))
            || matches!(node.first_word(), "private" | "public")
            || node.parent().is_some_and(|parent| parent.opens(Construct::Interface))
            || names(node.text().lower()).filter(|&word| word == name).count() == calls()
    })
}
