//! The `map` clause, and the directives that move data.

use itertools::Itertools;

use super::directive::{Clause, Directive, Leaf};
use crate::syntax::Fragment;

/// Which of the directives of [`Leaf::Transfer`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Enter,
    Exit,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapType {
    Alloc,
    To,
    From,
    ToFrom,
    Release,
    Delete,
}

const MAP_TYPES: [(&str, MapType); 6] = [
    ("alloc", MapType::Alloc),
    ("to", MapType::To),
    ("from", MapType::From),
    ("tofrom", MapType::ToFrom),
    ("release", MapType::Release),
    ("delete", MapType::Delete),
];

#[derive(Clone, Debug)]
pub struct Map<'a> {
    pub clause: &'a Clause,
    pub map_type: MapType,
    /// `always`, `present`, `mapper(name)` and their like.
    pub modifiers: Vec<Fragment>,
}

impl Map<'_> {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|own| own.base_name() == modifier)
    }

    pub fn without(mut self, modifier: &str) -> Self {
        self.modifiers.retain(|own| own.base_name() != modifier);
        self
    }

    pub fn with_type(self, map_type: MapType) -> Self {
        Self { map_type, ..self }
    }

    /// A clause like this one for other items, if there are any.
    pub fn respelled(&self, items: impl IntoIterator<Item = impl std::fmt::Display>) -> Option<String> {
        let type_word = MAP_TYPES.iter().filter(|(_, map_type)| *map_type == self.map_type).map(|(name, _)| *name);
        let words = self.modifiers.iter().map(Fragment::spelled).chain(type_word).join(", ");
        let items = items.into_iter().join(", ");
        (!items.is_empty()).then(|| format!("map({words}: {items})"))
    }
}

impl Directive {
    pub fn transfer(&self) -> Option<Transfer> {
        let name = self.has(Leaf::Transfer).then(|| self.name.compact())?;
        Some(match name.as_str() {
            "targetenterdata" => Transfer::Enter,
            "targetexitdata" => Transfer::Exit,
            _ => Transfer::Update,
        })
    }

    pub fn maps(&self) -> impl Iterator<Item = Map<'_>> {
        let default = match self.transfer() {
            Some(Transfer::Enter) => MapType::To,
            Some(Transfer::Exit) => MapType::From,
            _ => MapType::ToFrom,
        };
        self.clauses_named("map").map(move |clause| {
            // The commas between modifiers are optional.
            let words = clause.halves().0.into_iter().flat_map(|list| list.split(b','));
            let mut map = Map { clause, map_type: default, modifiers: Vec::new() };
            for word in words.flat_map(|words| words.split(b' ')) {
                match MAP_TYPES.iter().find(|(name, _)| *name == word.lower()) {
                    Some(&(_, map_type)) => map.map_type = map_type,
                    None => map.modifiers.push(word),
                }
            }
            map
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_has_its_type_or_the_directives_default() {
        let text = "target exit data map(a) map(ALWAYS present, mapper(m), delete: b(1:2))";
        let directive = Directive::parse(&Fragment::new(text));
        let maps: Vec<_> = directive.maps().collect();
        assert_eq!([maps[0].map_type, maps[1].map_type], [MapType::From, MapType::Delete]);
        assert!(["always", "present", "mapper"].iter().all(|name| maps[1].has(name)));
    }
}
