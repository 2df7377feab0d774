//! Passes an array in place when its elements turn out to be adjacent, although its declaration does not say so.

use std::rc::Rc;

use indoc::formatdoc;
use itertools::Itertools;

use super::operand::Operand;
use super::scalariser::{Scalariser, constant_size};
use super::section::Section;
use super::storage::MAX_TEMPORARY_ELEMENTS;
use crate::analysis::{Bound, Place};
use crate::codegen::code::{Declarations, Frame, Module};
use crate::message::{Proof, require};
use crate::sema::{Spelling, Type};
use crate::syntax::{Category, Expr};

impl<'a> Scalariser<'a> {
    /// Only flang is known to accept the way to an array that is no target, or is of derived type.
    pub fn can_view(&self, own: &Type, place: &Place) -> bool {
        let is_standard = place.can_be_pointed_to() && own.definition.is_none();
        // `c_f_pointer` is not pure.
        !self.at.must_be_pure() && (is_standard || self.spelling == Spelling::NamesOrValues)
    }

    /// Aims a contiguous pointer at the section itself, or else at a copy. Gives the pointer's name, the pointer,
    /// and the variable that says whether it is a copy.
    pub fn view(
        &mut self,
        expr: &Expr,
        section: &Rc<Section<'a>>,
        shape: &[Bound],
        place: &Place<'a>,
    ) -> Proof<(String, Operand<'a>, String)> {
        let (own, is_target) = (self.type_of(expr)?, place.can_be_pointed_to());
        require!(
            self.can_view(&own, place),
            "`{expr}` may not be contiguous: declare `{}` `contiguous`, or give the dummy an assumed shape",
            section.entity().name
        );
        let (first, spans) = section.addresses(self)?;
        let mut stride = Bound::term(format!("(storage_size({expr})/8)"), None);
        let mut gaps = spans.iter().zip(&section.shape).map(|(span, extent)| {
            let gap = format!("{span} /= {}", (extent.clone() + -1).times(&stride));
            stride = stride.times(extent);
            gap
        });
        let is_copy = self.keep("gaps", &Type::new(Category::Logical), &gaps.join(" .or. "))?;
        let storage = self.storage(expr, &own, shape, &is_copy)?;
        let [pointer, c_ptr, c_loc, c_f_pointer, address, bits, extents] =
            ["p", "ptr", "loc", "point", "address", "bits", "shape"].map(|stem| self.name(stem));
        let (rank, type_text) = (shape.len(), own.declaration(self.at)? + ", pointer, contiguous");
        self.declarations.variable(type_text, format!("{pointer}({})", vec![":"; rank].join(", ")));
        let sizes = shape.iter().enumerate().map(|(at, extent)| format!("{extents}({}) = {}", at + 1, extent.count()));
        // `c_loc` takes only a target, and `transfer` calls the runtime, so the address is stored as an integer.
        let mut locals = Declarations::default();
        locals.import(Module::IsoCBinding, &[(&c_ptr, "c_ptr"), (&c_loc, "c_loc"), (&c_f_pointer, "c_f_pointer")]);
        locals
            .variable(format!("type({c_ptr}), target"), &address)
            .variable("integer(8)", format!("{extents}({rank})"));
        let aim = if is_target {
            format!("{address} = {c_loc}({})", section.element(self, &vec![0.into(); rank])?.0)
        } else {
            locals.variable("integer(8), pointer", &bits);
            format!("call {c_f_pointer}({c_loc}({address}), {bits})\n{bits} = {first}")
        };
        let statements = formatdoc! {"
            {sizes}
            if ({is_copy}) then
            {address} = {c_loc}({storage})
            else
            {aim}
            end if
            call {c_f_pointer}({address}, {pointer}, {extents})",
            sizes = sizes.format("\n"),
        };
        self.line(Frame::block(&locals).around(statements).trim_end());
        let view = Operand::named(pointer.clone(), shape.to_vec());
        self.when(&is_copy, |code| code.copy(&view, &section.operand()))?;
        Ok((pointer, view, is_copy))
    }

    /// Room for the copy. Unless it is small, it takes memory only when it is used.
    fn storage(&mut self, expr: &Expr, own: &Type<'a>, shape: &[Bound], is_used: &str) -> Proof<String> {
        let mut shape = shape.to_vec();
        if constant_size(&shape).is_none_or(|size| size > MAX_TEMPORARY_ELEMENTS) {
            let rows = self.keep_integer("0")?;
            self.line(format!("if ({is_used}) {rows} = {}", shape[0]));
            shape[0] = rows;
        }
        let Some(definition) = own.definition else {
            return self.array(own, &shape, true);
        };
        definition.require_plain_values()?;
        self.at.require_intrinsic_assignment(definition)?;
        // An array of the type itself would have its default values set by the runtime.
        shape.push(Bound::term(format!("(storage_size({expr}) + 63)/64"), None));
        self.array(&Type::with_kind(Category::Integer, 8), &shape, true)
    }
}
