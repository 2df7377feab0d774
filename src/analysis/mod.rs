//! One answer for each question about what code does.
//!
//! An analysis starts from "may do anything", and a statement earns better only by being understood.

mod affine;
mod alias;
mod bound;
mod calls;
mod cost;
mod device;
mod effects;
mod flow;
mod guards;
mod inlining;
mod mappers;
mod mentions;
mod overlap;
mod reach;
mod reachable;
mod recursion;
mod residency;
mod runtime;
mod sharing;
mod stack;
mod stops;
mod stride;

pub use affine::Affine;
pub use alias::{Conflict, Summaries, Tag, conflicts};
pub use bound::Bound;
pub use calls::Edge;
pub use cost::{Size, Sizes, operations};
pub use effects::{Access, Call, CallKind, Effects, Mode};
pub use flow::first_unwritten_reads;
pub use inlining::{FORCEINLINE, NOINLINE, is_kept_out_of_line, require_reachable, written_around, written_before};
pub use overlap::{Dependence, Place};
pub use reach::{call_may_reach, has_implied_do, is_constant, may_reach, may_read, may_reallocate};
pub use recursion::CallGraph;
pub use residency::{may_be_resident, still_holds};
pub use runtime::{
    ArgumentCopy, Need, Survey, copies_right_side, copy_for, header_parts, is_array_value, is_compound, is_lowered,
    is_real_remainder, single_loop,
};
pub use sharing::{Cause, OwnCopy, is_passed_by_value, would_be_passed_by_value};

pub use stride::Stride;

/// What has been learnt about whole procedures in one round. A search that meets a limit gives an answer that depends on
/// where it began, so these are not kept with the files, which threads share.
#[derive(Default)]
pub struct Procedures {
    pub graph: CallGraph,
    sizes: Sizes,
    pub touches: Summaries,
}

pub use mentions::is_only_called;
