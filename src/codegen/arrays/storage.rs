//! Room for a temporary array.

use indoc::formatdoc;
use itertools::Itertools;

use super::scalariser::{Scalariser, constant_size};
use crate::analysis::Bound;
use crate::codegen::code::{Declarations, Frame, Module};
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
        self.declarations.variable(
            type_text + if is_target { ", target" } else { "" },
            format!("{name}({})", shape.iter().join(", ")),
        );
        Ok(name)
    }

    /// A pointer to the stack, or to the heap if it is large, as it may be when the host runs the code.
    fn array_of_any_size(&mut self, name: String, own: &Type<'a>, shape: &[Bound]) -> Proof<String> {
        self.has_run_time_size = true;
        let (type_text, mut locals) = (own.declaration(self.at)?, Declarations::default());
        // flang allocates a derived type through its runtime, and only `c_f_pointer` can avoid that.
        if own.definition.is_some() && self.at.must_be_pure() {
            require!(self.has_dynamic_stack, "pure code has no room for a temporary of its type and of run-time size");
            locals.variable(format!("{type_text}, target"), format!("{name}({})", shape.iter().join(", ")));
            self.open(Frame::block(&locals));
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
        let (heap_type, on_heap) = match own.definition {
            None => (type_text.clone(), format!("allocate ({heap}({count}))\n{remapped} => {heap}")),
            Some(_) => {
                let [c_loc, c_f_pointer] = ["loc", "point"].map(|stem| self.name(stem));
                let extents = shape.iter().join(", ");
                locals.import(Module::IsoCBinding, &[(&c_loc, "c_loc"), (&c_f_pointer, "c_f_pointer")]);
                (
                    "integer(8)".to_owned(),
                    formatdoc! {"
                        allocate ({heap}(({count}*storage_size({stack}) + 63)/64))
                        call {c_f_pointer}({c_loc}({heap}), {name}, [integer(8) :: {extents}])"},
                )
            }
        };
        locals
            .variable(format!("{type_text}, target"), format!("{stack}({room})"))
            .variable(format!("{heap_type}, allocatable, target"), format!("{heap}(:)"))
            .variable(
                format!("{type_text}, pointer, contiguous"),
                format!("{name}({})", vec![":"; shape.len()].join(", ")),
            );
        let aim = Frame::when(format!("{count} <= {most}")).around(format!("{remapped} => {stack}\nelse\n{on_heap}"));
        self.open(Frame::block(&locals).first(aim));
        Ok(name)
    }
}

/// Whether an ALLOCATE runs only where a pointer could not be aimed at an array that is there already.
pub fn is_last_resort(allocation: Node) -> bool {
    let [aimed, branch] = [2, 1].map(|back| allocation.at(allocation.id.saturating_sub(back)));
    branch.head() == Head::Branch && matches!(aimed.syntax(), Stmt::PointerAssignment { .. })
}
