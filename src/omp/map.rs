//! The `map` and `defaultmap` clauses, and the directives that move data.

use itertools::Itertools;
use strum::{Display, EnumString};

use super::clause::{Clause, ClauseKind, Modifier};
use super::directive::{Directive, Leaf};
use crate::source::words::name_spans;
use crate::syntax::Fragment;

/// Which of the directives of [`Leaf::Transfer`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Enter,
    Exit,
    Update,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum MapType {
    Alloc,
    To,
    From,
    ToFrom,
    Release,
    Delete,
}

#[derive(Clone, Debug)]
pub struct Map<'a> {
    pub clause: &'a Clause,
    pub map_type: MapType,
    /// `always`, `present`, `mapper(name)` and their like.
    pub modifiers: Vec<Fragment>,
}

impl Map<'_> {
    pub fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.iter().any(|own| own.base_name().parse() == Ok(modifier))
    }

    pub fn without(mut self, modifier: Modifier) -> Self {
        self.modifiers.retain(|own| own.base_name().parse() != Ok(modifier));
        self
    }

    pub fn with_type(self, map_type: MapType) -> Self {
        Self { map_type, ..self }
    }

    /// A clause like this one for other items, if there are any.
    pub fn respelled(&self, items: impl IntoIterator<Item = impl std::fmt::Display>) -> Option<String> {
        let words = self.modifiers.iter().map(Fragment::to_string).chain([self.map_type.to_string()]).join(", ");
        let items = items.into_iter().join(", ");
        (!items.is_empty()).then(|| format!("map({words}: {items})"))
    }
}

/// A `defaultmap` clause.
pub struct DefaultMap<'a> {
    pub clause: &'a Clause,
    pub behaviour: Implicitly,
    /// `None` for all variables.
    pub category: Option<VariableCategory>,
    /// For [`Implicitly::Mapped`]: what a `map` clause would say before its colon.
    pub map_words: String,
}

/// What becomes of a variable that a kernel uses and no clause lists.
#[derive(Clone, Copy, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Implicitly {
    Default,
    Firstprivate,
    #[strum(serialize = "none")]
    Rejected,
    Mapped,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum VariableCategory {
    Scalar,
    Aggregate,
    Allocatable,
    Pointer,
}

impl DefaultMap<'_> {
    pub fn covers(&self, category: VariableCategory) -> bool {
        self.category.is_none_or(|own| own == category)
    }
}

/// The head of a `declare mapper`.
pub struct Mapper {
    /// In lower case; `default` if it has none.
    pub name: String,
    pub type_name: Fragment,
    pub variable: Fragment,
}

impl Directive {
    pub fn declared_mapper(&self) -> Option<Mapper> {
        let head = self.clause(ClauseKind::Mapper)?.arguments.as_ref()?;
        let words =
            name_spans(head.lower()).map(|span| head.part(span)).filter(|word| word.lower() != "type").collect_vec();
        let [name @ .., type_name, variable] = &words[..] else { return None };
        let name = name.first().map_or("default", Fragment::lower).to_owned();
        Some(Mapper { name, type_name: type_name.clone(), variable: variable.clone() })
    }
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
        self.clauses_of(ClauseKind::Map).map(move |clause| {
            let mut map = Map { clause, map_type: default, modifiers: Vec::new() };
            for word in clause.qualifier_words() {
                match word.lower().parse() {
                    Ok(map_type) => map.map_type = map_type,
                    Err(_) => map.modifiers.push(word),
                }
            }
            map
        })
    }

    pub fn default_maps(&self) -> impl Iterator<Item = DefaultMap<'_>> {
        self.clauses_of(ClauseKind::Defaultmap).map(|clause| {
            let (word, category) = match clause.qualifier() {
                Some(behaviour) => (Some(behaviour), clause.word()),
                None => (clause.items().first().cloned(), None),
            };
            let word = word.as_ref().map_or("", Fragment::lower);
            let map_words = if word == "present" { "present, alloc" } else { word }.to_owned();
            DefaultMap { clause, behaviour: word.parse().unwrap_or(Implicitly::Mapped), category, map_words }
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
        assert!([Modifier::Always, Modifier::Present, Modifier::Mapper].into_iter().all(|name| maps[1].has(name)));
    }
}
