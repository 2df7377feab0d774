//! Rebuilds a variable's declaration for another place.

use itertools::Itertools;

use super::entity::Entity;
use super::lookup::Lookup;
use super::node::Node;
use super::symbol::Attributes;
use crate::message::{Proof, reason, require};
use crate::source::words::names;
use crate::syntax::{Category, Construct, Expr, ExprKind, Fragment, argument};

/// How a constant may be written where its names do not reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// Not at all: a number would not follow later changes to the constant.
    NamesOnly,
    NamesOrValues,
}

#[derive(Clone, Debug)]
pub struct Redeclaration {
    /// The type, with the attributes that a local copy needs.
    pub type_text: String,
    /// What follows the name, such as `(0:2)`.
    pub shape: String,
}

impl Redeclaration {
    /// What the brackets of the shape hold.
    pub fn bounds(&self) -> &str {
        self.shape.get(1..self.shape.len().saturating_sub(1)).unwrap_or("")
    }

    pub fn rank(&self) -> usize {
        Fragment::new(self.bounds()).split(b',').len()
    }
}

impl<'a> Entity<'a> {
    /// The declaration of a like variable of constant shape, for a BLOCK at the given statement.
    pub fn redeclare(&self, at: Node<'a>, spelling: Spelling) -> Proof<Redeclaration> {
        let name = &self.name;
        require!(!self.has(Attributes::ALLOCATABLE), "`{name}` is allocatable");
        require!(!self.has(Attributes::POINTER), "`{name}` is a pointer");
        require!(!self.has(Attributes::OPTIONAL), "`{name}` is optional");
        require!(!self.has(Attributes::VOLATILE | Attributes::ASYNCHRONOUS), "`{name}` is volatile or asynchronous");
        let target = if self.has(Attributes::TARGET) { ", target" } else { "" };
        let type_text = self.type_text(at, spelling)? + target;
        let bounds = self.explicit_bounds().ok_or_else(|| reason!("the size of `{name}` is known only at run time"))?;
        let spell = |bound: &Expr| self.spell_constant(bound, at, spelling);
        let bounds = bounds
            .into_iter()
            .map(|(lower, upper)| Ok(lower.map(spell).transpose()?.into_iter().chain([spell(upper)?]).join(":")));
        let shape = bounds.collect::<Proof<Vec<_>>>()?.join(", ");
        Ok(Redeclaration { type_text, shape: if shape.is_empty() { shape } else { format!("({shape})") } })
    }

    /// Its type with kind and length, as a declaration at the given statement must spell it.
    pub fn type_text(&self, at: Node<'a>, spelling: Spelling) -> Proof<String> {
        let name = &self.name;
        require!(!self.is_associate_name(), "`{name}` is an associate name");
        require!(!self.symbol.varies, "the declaration of `{name}` differs between preprocessor arms");
        let (scope, spec) = self.type_spec()?;
        require!(spec.category != Category::Polymorphic, "`{name}` is polymorphic");
        require!(self.symbol.length.is_none(), "`{name}` has its length after its name");
        if let Some(type_name) = &spec.name {
            let is_same = at.type_named(type_name.lower()).ok() == Some(scope.type_named(type_name.lower())?);
            require!(is_same, "the type of `{name}` is not visible in the loop as `{type_name}`");
            require!(spec.parameters.is_empty(), "the type of `{name}` has parameters");
        }
        if spec.category == Category::Character {
            let length =
                argument(&spec.parameters, 0, "len").map(|length| self.spell_constant(length, at, Spelling::NamesOnly));
            length.transpose().map_err(|_| reason!("the length of `{name}` is not a constant here"))?;
        }
        if spec.parameters.iter().all(|parameter| means_the_same(&parameter.value().text, scope, at, true)) {
            return Ok(spec.text.to_string());
        }
        let keyword = crate::source::words::split_word(spec.text.spelled()).0;
        let kind = self.kind().filter(|_| spelling == Spelling::NamesOrValues && spec.category != Category::Character);
        Ok(format!(
            "{keyword}({})",
            kind.ok_or_else(|| reason!("the kind of `{name}` is hidden or shadowed in the loop"))?
        ))
    }

    fn spell_constant(&self, expr: &Expr, at: Node<'a>, spelling: Spelling) -> Proof<String> {
        let (scope, name) = (self.declaring_scope(), &self.name);
        let is_static = !self.scope.opens(Construct::Procedure) && !self.scope.opens(Construct::Block);
        let is_assumed = matches!(expr.kind, ExprKind::Assumed | ExprKind::Range(_));
        if !is_assumed && means_the_same(&expr.text, scope, at, is_static) {
            return Ok(expr.to_string());
        }
        let unknown = names(expr.text.lower()).find_map(|word| match scope.lookup(word) {
            Lookup::Unknown(_, reason) => Some(reason),
            _ => None,
        });
        let value = scope
            .integer(expr)
            .ok_or_else(|| unknown.unwrap_or_else(|| reason!("the size of `{name}` is known only at run time")))?;
        require!(spelling == Spelling::NamesOrValues, "the bounds of `{name}` are hidden or shadowed in the loop");
        Ok(value.to_string())
    }
}

/// Whether a constant's text means at `to` what it means at `from`. Names that cannot be resolved
/// pass only if the language demands a constant there, and both places look for them in the same scope.
pub fn means_the_same<'a>(text: &Fragment, from: Node<'a>, to: Node<'a>, must_be_constant: bool) -> bool {
    let is_same_file = std::ptr::eq(from.file, to.file);
    names(text.spelled()).all(|spelled| {
        let word = spelled.to_ascii_lowercase();
        if from.source().macros.contains_key(spelled) || to.source().macros.contains_key(spelled) {
            return is_same_file;
        }
        let meaning = from.lookup(&word);
        let is_constant = match &meaning {
            Lookup::Found(entity) => entity.has(Attributes::PARAMETER),
            Lookup::Library(_) => true,
            _ => from.is_intrinsic(&word) || (must_be_constant && is_same_file),
        };
        is_constant && meaning == to.lookup(&word)
    })
}
