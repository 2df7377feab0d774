//! Which statements of a file hold a name, so that curing each of many procedures does not read it all again.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::sema::Node;
use crate::source::words::words;

#[derive(Default)]
pub struct Mentions(OnceCell<FxHashMap<Box<str>, Vec<usize>>>);

impl Mentions {
    /// The statements and directives inside a unit that hold a lower-case name.
    pub fn of<'a>(&self, name: &str, unit: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let all = self.0.get_or_init(|| {
            let mut all: FxHashMap<Box<str>, Vec<usize>> = FxHashMap::default();
            for node in unit.at(0).inside() {
                words(node.text().lower()).for_each(|word| all.entry(word.into()).or_default().push(node.id));
            }
            all.values_mut().for_each(Vec::dedup);
            all
        });
        let ids = all.get(name).map_or(&[][..], Vec::as_slice);
        let [start, end] = [unit.id, unit.last().id].map(|limit| ids.partition_point(|&id| id <= limit));
        ids[start..end].iter().map(move |&id| unit.at(id))
    }
}
