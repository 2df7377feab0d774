//! A BLOCK around a kernel, for variables through which the host and the kernel talk.

use super::code::Frame;
use crate::edit::Fix;
use crate::message::{Proof, require};
use crate::omp::{ClauseKind, DefaultSharing};
use crate::sema::Region;

/// Maps the BLOCK's variables. The end of `block` runs when the kernel has finished.
pub fn enclose_on_host(fix: &mut Fix, kernel: Region, map_type: &str, names: &str, block: &Frame) -> Proof<()> {
    let (first, last) = (kernel.node, kernel.last_node());
    require!(!kernel.has_clause(ClauseKind::Nowait), "the host does not wait for the kernel");
    require!(first.is_compiled_with(last), "the kernel's directive is under a condition of its own");
    fix.enclose(first, last, block);
    fix.add_clause(first, format!("map({map_type}: {names})"));
    for region in [kernel].into_iter().chain(kernel.nested()) {
        if region.directive.default_sharing().is_some_and(|sharing| sharing != DefaultSharing::Shared) {
            fix.add_clause(region.node, format!("shared({names})"));
        }
    }
    Ok(())
}
