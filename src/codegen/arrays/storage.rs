//! Room for a temporary array.

use indoc::formatdoc;
use itertools::Itertools;

use super::scalariser::{Scalariser, constant_size};
use crate::analysis::Bound;
use crate::message::{Proof, require};
use crate::sema::{Node, Region, Type};
use crate::syntax::{Head, Stmt};

/// The most elements of an array of fixed size: 8 KiB for each thread, in double precision.
pub const MAX_TEMPORARY_ELEMENTS: i64 = 1024;
/// A call that is not inlined can give a kernel a dynamic stack, and the runtime then gives it 16 KiB for all its frames.
const RESERVED_ELEMENTS_WITH_CALLS: i64 = 128;
/// The most on a dynamic stack: the 128 KiB that a thread can have at all, in double precision.
const MAX_AUTOMATIC_ELEMENTS: i64 = 16384;

impl<'a> Scalariser<'a> {
    /// Declares an array with lower bounds of 1. One of run-time size lives until the current scope ends.
    pub fn array(&mut self, own: &Type<'a>, shape: &[Bound], is_target: bool) -> Proof<String> {
        let (name, type_text) = (self.name("t"), own.declaration(self.at)?);
        let Some(size) = constant_size(shape) else { return self.array_of_any_size(name, own, shape) };
        require!(size <= MAX_TEMPORARY_ELEMENTS, "a temporary of {size} elements would not fit on the stack");
        self.declare(
            type_text + if is_target { ", target" } else { "" },
            format!("{name}({})", shape.iter().join(", ")),
        );
        Ok(name)
    }

    /// A pointer to the stack, or to the heap if it is large, as it may be when the host runs the code.
    fn array_of_any_size(&mut self, name: String, own: &Type<'a>, shape: &[Bound]) -> Proof<String> {
        self.has_run_time_size = true;
        let type_text = own.declaration(self.at)?;
        // flang allocates a derived type through its runtime, and only `c_f_pointer` can avoid that.
        if own.definition.is_some() && self.at.must_be_pure() {
            require!(self.has_dynamic_stack, "pure code has no room for a temporary of its type and of run-time size");
            self.open(format!("block\n{type_text}, target :: {name}({})", shape.iter().join(", ")), "end block");
            return Ok(name);
        }
        let count = self.keep_integer(&shape.iter().map(|extent| format!("max(0_8, int({extent}, 8))")).join("*"))?;
        let (stack, heap) = (self.name("stack"), self.name("heap"));
        let kernel = self.at.enclosing_regions().find_map(Region::target);
        let calls_nothing = |kernel: Region| self.at.span_of(kernel.contents()).all(|node| node.edges().is_empty());
        let reserved =
            if kernel.is_some_and(calls_nothing) { MAX_TEMPORARY_ELEMENTS } else { RESERVED_ELEMENTS_WITH_CALLS };
        let (most, room) = match self.has_dynamic_stack {
            true => (MAX_AUTOMATIC_ELEMENTS, format!("{count}*min(1_8, {MAX_AUTOMATIC_ELEMENTS}/max(1_8, {count}))")),
            false => (reserved, reserved.to_string()),
        };
        let remapped = format!("{name}({})", shape.iter().map(|extent| format!("1:{extent}")).join(", "));
        let (import, heap_type, on_heap) = match own.definition {
            None => (String::new(), type_text.clone(), format!("allocate ({heap}({count}))\n{remapped} => {heap}")),
            Some(_) => {
                let [c_loc, c_f_pointer] = ["loc", "point"].map(|stem| self.name(stem));
                let extents = shape.iter().join(", ");
                (
                    format!("use, intrinsic :: iso_c_binding, only: {c_loc} => c_loc, {c_f_pointer} => c_f_pointer\n"),
                    "integer(8)".to_owned(),
                    formatdoc! {"
                        allocate ({heap}(({count}*storage_size({stack}) + 63)/64))
                        call {c_f_pointer}({c_loc}({heap}), {name}, [integer(8) :: {extents}])"},
                )
            }
        };
        let opening = formatdoc! {"
            block
            {import}{type_text}, target :: {stack}({room})
            {heap_type}, allocatable, target :: {heap}(:)
            {type_text}, pointer, contiguous :: {name}({deferred})
            if ({count} <= {most}) then
            {remapped} => {stack}
            else
            {on_heap}
            end if", deferred = vec![":"; shape.len()].join(", ")};
        self.open(opening, "end block");
        Ok(name)
    }
}

/// Whether an ALLOCATE runs only where a pointer could not be aimed at an array that is there already.
pub fn is_last_resort(allocation: Node) -> bool {
    let [aimed, branch] = [2, 1].map(|back| allocation.at(allocation.id.saturating_sub(back)));
    branch.head() == Head::Branch && matches!(aimed.syntax(), Stmt::PointerAssignment { .. })
}
