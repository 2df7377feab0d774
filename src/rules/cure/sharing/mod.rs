//! Cures for data-sharing clauses that flang rejects or gets wrong.

pub mod array_reduction;
pub mod default_init;
pub mod firstprivate;
pub mod last_value;
pub mod record_reduction;
pub mod shared_local;
pub mod target_private;
mod team_buffer;

use crate::codegen::{Dispatch, Order, serialise, share_by_hand};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::Proof;
use crate::rules::context::Context;
use crate::sema::Region;

/// Carries out all of a construct's data-sharing clauses by hand, whatever the construct is.
fn by_hand(cx: &Context, region: Region, message: String) -> Proof<()> {
    let fix = Fix::new(message);
    if super::ordered::is_pending(cx, region) {
        // The rule for ordered loops does the same along the way.
        Ok(())
    } else if Nest::is_worksharing(region) {
        cx.propose(region.node, Dispatch::new(cx, &Nest::of(region)?)?.plan(fix, &Order::Any)?)
    } else if region.do_loop.is_some() {
        cx.propose(region.node, serialise(cx, region, &[], fix)?)
    } else {
        cx.propose(region.node, share_by_hand(cx, region, fix)?)
    }
}

/// Whether flang copies a variable without calling the Fortran runtime.
fn is_plain_scalar(region: Region, name: &crate::syntax::Fragment) -> bool {
    use crate::sema::Attributes;
    use crate::syntax::Category;
    region.node.variable(name).ok().is_none_or(|variable| {
        variable.has(Attributes::POINTER) || (variable.rank() == Ok(0) && variable.category() != Ok(Category::Derived))
    })
}
