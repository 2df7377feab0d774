//! Whose copy of a variable a statement uses.

use itertools::Itertools;

use crate::omp::{ClauseKind, Implicitly, Leaf, VariableCategory};
use crate::sema::{Attributes, Entity, Region};
use crate::syntax::{Category, Construct, Fragment, Stmt};

impl<'a> Region<'a> {
    /// Whether a clause of this region or of one around it gives a variable a copy for each thread.
    pub fn privatises(self, name: &str) -> bool {
        let mut up_to_parallel = self.and_ancestors().take_while_inclusive(|region| !region.has(Leaf::Parallel));
        up_to_parallel.any(|region| {
            region.directive.lists_in(&ClauseKind::PRIVATISING, name)
                || (region.directive.privatises_by_default() && !region.directive.lists(ClauseKind::Shared, name))
        })
    }

    /// The DO indices in it, which are private without a clause. One that a BLOCK in it declares is not listed.
    pub fn loop_indices(self) -> Vec<Fragment> {
        let loops = self.node.span_of(self.contents()).filter(|node| node.opens(Construct::Do));
        let indices = loops.filter_map(|node| {
            let Stmt::Do(counter) = node.syntax() else { return None };
            let index = &counter.index.text;
            (self.node.lookup(index.lower()) == node.lookup(index.lower())).then(|| index.clone())
        });
        indices.unique_by(Fragment::compact).collect()
    }
}
/// flang passes a scalar of up to 8 bytes by value, unless it is `declare target` or a clause says otherwise.
pub fn is_passed_by_value(target: Region, variable: &Entity) -> bool {
    let is_small = matches!(variable.category(), Ok(Category::Integer | Category::Real | Category::Logical))
        && variable.rank() == Ok(0)
        && variable.kind().is_none_or(|kind| kind <= 8)
        && !variable.has(Attributes::ALLOCATABLE | Attributes::POINTER);
    let remaps_scalars = target.directive.default_maps().any(|map| {
        map.covers(VariableCategory::Scalar) && matches!(map.behaviour, Implicitly::Mapped | Implicitly::Rejected)
    });
    let is_listed = target.directive.lists_in(&[ClauseKind::Map, ClauseKind::HasDeviceAddr], variable.name.lower());
    is_small && !remaps_scalars && !is_listed && variable.is_declare_target() == Some(false)
}
