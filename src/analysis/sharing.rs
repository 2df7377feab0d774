//! Whose copy of a variable a statement uses.

use itertools::Itertools;

use crate::omp::{ClauseKind, DefaultSharing, Implicitly, Leaf, VariableCategory};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Category, Construct, Fragment, Stmt};

/// A variable's storage apart from the one that the code outside sees.
#[derive(Clone, Copy)]
pub struct OwnCopy<'a> {
    /// The directive, the DO CONCURRENT statement or the scope that makes it, each time that it runs.
    pub made_at: Node<'a>,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It is a local variable.
    Declaration,
    /// Also for what a `default` clause or a DO CONCURRENT makes private.
    Clause(ClauseKind),
    /// OpenMP makes the index of a DO loop private without a clause.
    LoopIndex,
    /// A kernel gets it by value.
    Value,
}

impl<'a> Node<'a> {
    /// The copies of a variable at this statement, from the one that it uses outwards.
    pub fn copies(self, name: &Fragment) -> Vec<OwnCopy<'a>> {
        let (word, variable) = (name.lower(), self.variable(name).ok());
        let is_same = |copy: &OwnCopy| copy.made_at.lookup(word) == self.lookup(word);
        let by_constructs = self.enclosing_regions().flat_map(|region| region.own_copies(name));
        let by_loops = self.ancestors().filter_map(|outer| match outer.syntax() {
            Stmt::DoConcurrent(header) if header.locals.iter().any(|(_, local)| local.name() == Some(word)) => {
                Some(OwnCopy { made_at: outer, cause: Cause::Clause(ClauseKind::Private) })
            }
            _ => None,
        });
        let local = variable.filter(|variable| variable.is_local() && std::ptr::eq(variable.scope.file, self.file));
        let declared = local.map(|variable| OwnCopy { made_at: variable.scope, cause: Cause::Declaration });
        by_constructs
            .merge_by(by_loops, |one, other| one.made_at.id > other.made_at.id)
            .filter(is_same)
            .chain(declared)
            .collect()
    }
}

impl<'a> Region<'a> {
    /// The copies of a variable that this directive makes, from the innermost.
    fn own_copies(self, name: &Fragment) -> impl Iterator<Item = OwnCopy<'a>> + use<'a> {
        let (directive, word) = (self.directive(), name.lower());
        let listed = directive
            .clauses
            .iter()
            .find(|clause| ClauseKind::PRIVATISING.contains(&clause.kind) && clause.lists(word));
        let has_workers = directive
            .leaves
            .iter()
            .any(|leaf| leaf.takes_loop() || matches!(leaf, Leaf::Parallel | Leaf::Teams | Leaf::Task));
        let private = match (listed, directive.default_sharing().filter(|_| !directive.lists(ClauseKind::Shared, word)))
        {
            (Some(clause), _) => Some(Cause::Clause(clause.kind)),
            _ if has_workers && self.has_loop_index(word) => Some(Cause::LoopIndex),
            (_, Some(DefaultSharing::Private)) => Some(Cause::Clause(ClauseKind::Private)),
            (_, Some(DefaultSharing::Firstprivate)) => Some(Cause::Clause(ClauseKind::Firstprivate)),
            _ => None,
        };
        let is_value = self.has(Leaf::Target)
            && self.node.variable(name).is_ok_and(|variable| is_passed_by_value(self, &variable));
        private
            .into_iter()
            .chain(is_value.then_some(Cause::Value))
            .map(move |cause| OwnCopy { made_at: self.node, cause })
    }

    /// The copy that its statements use of a variable from outside it.
    pub fn copy_of(self, name: &Fragment) -> Option<OwnCopy<'a>> {
        self.own_copies(name).next().or_else(|| self.node.copies(name).first().copied())
    }

    /// Where the threads that run it start: at a `parallel`, or else with its kernel or its procedure.
    pub fn threads_start(self) -> Node<'a> {
        let outermost = self.kernel_or_unit();
        let parallel = self.and_ancestors().find(|outer| outer.has(Leaf::Parallel) && outer.at >= outermost.id);
        parallel.map_or(outermost, |parallel| parallel.node)
    }

    /// Whether each of its threads has a copy of its own.
    pub fn is_private(self, copy: OwnCopy) -> bool {
        copy.cause != Cause::Value && copy.made_at.id >= self.threads_start().id
    }

    /// The same for the variable that one of its statements names.
    pub fn is_private_at(self, statement: Node, name: &Fragment) -> bool {
        statement.copies(name).first().is_some_and(|&copy| self.is_private(copy))
    }

    /// The DO indices in it, which are private without a clause. One that a BLOCK in it declares is not listed.
    pub fn loop_indices(self) -> &'a [Fragment] {
        struct Indices(Vec<Fragment>);
        let find = || {
            let indices = self.node.span_of(self.contents()).filter(|node| node.opens(Construct::Do)).filter_map(
                |node| match node.syntax() {
                    Stmt::Do(counter) => Some((node, &counter.index.text)),
                    _ => None,
                },
            );
            let indices = indices.unique_by(|(node, index)| (node.scope().id, index.lower()));
            let outer = indices.filter(|(node, index)| self.node.lookup(index.lower()) == node.lookup(index.lower()));
            Indices(outer.map(|(_, index)| index).unique_by(|index| index.lower()).cloned().collect())
        };
        &self.node.fact(find).0
    }

    pub fn has_loop_index(self, name: &str) -> bool {
        self.loop_indices().iter().any(|index| index.lower() == name)
    }
}

impl Entity<'_> {
    /// Which `defaultmap` clause covers it.
    pub fn default_map_category(&self) -> VariableCategory {
        if self.has(Attributes::POINTER) {
            VariableCategory::Pointer
        } else if self.has(Attributes::ALLOCATABLE) {
            VariableCategory::Allocatable
        } else if self.rank() == Ok(0) && self.is_number() {
            VariableCategory::Scalar
        } else {
            VariableCategory::Aggregate
        }
    }
}

/// flang passes a scalar of up to 8 bytes by value, unless it is `declare target` or a clause says otherwise.
pub fn is_passed_by_value(target: Region, variable: &Entity) -> bool {
    would_be_passed_by_value(target, variable) && variable.is_declare_target() == Some(false)
}

/// The same, as far as a compiler can tell that does not know what is `declare target`.
pub fn would_be_passed_by_value(target: Region, variable: &Entity) -> bool {
    let is_small = matches!(variable.category(), Ok(Category::Integer | Category::Real | Category::Logical))
        && variable.rank() == Ok(0)
        && variable.kind().is_none_or(|kind| kind <= 8)
        && !variable.has(Attributes::ALLOCATABLE | Attributes::POINTER);
    let remaps_scalars = target.directive.default_maps().any(|map| {
        map.covers(VariableCategory::Scalar) && matches!(map.behaviour, Implicitly::Mapped | Implicitly::Rejected)
    });
    let is_listed = target.directive.lists_in(&[ClauseKind::Map, ClauseKind::HasDeviceAddr], variable.name.lower());
    is_small && !remaps_scalars && !is_listed
}
