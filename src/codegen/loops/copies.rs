//! Carries out data-sharing clauses by hand, with two nested BLOCKs that each worker runs once.
//!
//! The inner BLOCK declares the worker's copies under the variables' own names. The outer one holds the
//! values on their way in and out, since the originals cannot be named in the inner one.

use super::local::{automatic, local_copy, require_assignable};
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::kernel::DeclaredReduction;
use crate::message::Proof;
use crate::omp::{Clause, Operator};
use crate::sema::{Attributes, Node, Redeclaration};
use crate::syntax::Fragment;

pub struct Copies<'c, 'a> {
    cx: &'c Generator<'c>,
    at: Node<'a>,
    prefix: &'c str,
    inner: Vec<(String, Redeclaration)>,
    outer: Vec<(String, Redeclaration)>,
    /// In the outer BLOCK, before the inner one.
    before: String,
    /// At the start and at the end of the inner BLOCK.
    start: String,
    finish: String,
    /// In the outer BLOCK, after the inner one.
    after: String,
    /// gfortran allows no automatic array in a BLOCK that directly follows a directive.
    filler: &'static str,
}

impl<'c, 'a> Copies<'c, 'a> {
    /// `at` sees the names as the construct's contents do.
    pub fn new(cx: &'c Generator<'c>, at: Node<'a>, prefix: &'c str) -> Self {
        let [before, start, finish, after] = Default::default();
        Self { cx, at, prefix, inner: Vec::new(), outer: Vec::new(), before, start, finish, after, filler: "" }
    }

    fn position(&self, name: &Fragment) -> Option<usize> {
        self.inner.iter().position(|(own, _)| own.eq_ignore_ascii_case(name.lower()))
    }

    pub fn private(&mut self, name: &Fragment) -> Proof<()> {
        if self.position(name).is_none() {
            self.inner.push((name.to_string(), local_copy(self.cx, self.at, name)?.1));
        }
        Ok(())
    }

    /// The outer BLOCK's variable for one of the copies.
    pub fn holder(&mut self, name: &Fragment) -> Proof<String> {
        require_assignable(self.at, &self.at.variable(name)?)?;
        let position = self.position(name).unwrap_or(self.inner.len());
        let holder = if name.lower().len() < 48 {
            format!("{}own_{name}", self.prefix)
        } else {
            format!("{}own{position}", self.prefix)
        };
        if self.outer.iter().all(|(own, _)| *own != holder) {
            let declaration = match self.private(name) {
                Ok(()) => self.inner[position].1.clone(),
                Err(why) => {
                    let (outer, inner) = automatic(self.at, name, self.cx)
                        .map_err(|_| why)
                        .map(|like| (like(name.spelled()), like(&holder)))?;
                    self.inner.push((name.to_string(), inner));
                    self.filler = "continue\n";
                    outer
                }
            };
            self.outer.push((holder.clone(), declaration));
        }
        Ok(holder)
    }

    /// The copy starts with the original's value.
    pub fn copy_in(&mut self, name: &Fragment) -> Proof<()> {
        let holder = self.holder(name)?;
        self.before += &format!("{holder} = {name}\n");
        self.start += &format!("{name} = {holder}\n");
        Ok(())
    }

    /// The original takes the copy's last value, in the worker for which a condition holds.
    pub fn copy_out(&mut self, name: &Fragment, condition: &str) -> Proof<()> {
        let holder = self.holder(name)?;
        self.finish += &format!("{holder} = {name}\n");
        // Assigning to all of an allocatable would check its shape in the Fortran runtime.
        let variable = self.at.variable(name)?;
        let colons = vec![":"; if variable.has(Attributes::ALLOCATABLE) { variable.rank()? } else { 0 }].join(", ");
        let target = if colons.is_empty() { name.clone() } else { Fragment::new(&format!("{name}({colons})")) };
        self.set_after(&target, &holder, condition);
        Ok(())
    }

    pub fn set_after(&mut self, name: &Fragment, value: &str, condition: &str) {
        let guard = if condition == ".true." { String::new() } else { format!("if ({condition}) ") };
        self.after += &format!("{guard}{name} = {value}\n");
    }

    /// Gives each element of an array that stays `private` the default values of its type.
    pub fn initialise_elements(&mut self, name: &Fragment) -> Proof<()> {
        let variable = self.at.variable(name)?;
        require_assignable(self.at, &variable)?;
        let type_text = variable.type_text(self.at, self.cx.spelling())?;
        let fresh = format!("{}default{}", self.prefix, self.outer.len());
        self.start += &format!("{name} = {fresh}\n");
        self.outer.push((fresh, Redeclaration { type_text, shape: String::new() }));
        Ok(())
    }

    pub fn can_reduce(&self, name: &Fragment, clause: &Clause) -> bool {
        let identity =
            |operator: Operator| operator.identity(self.at, &local_copy(self.cx, self.at, name)?.0, name.spelled());
        Operator::of(clause).and_then(identity).is_ok()
    }

    /// The copy starts as the operator's identity, and is merged into the original at the end.
    pub fn reduce(&mut self, name: &Fragment, operator: &Operator) -> Proof<()> {
        self.reduce_into(name, operator, &|subscripts| element(name.spelled(), subscripts))
    }

    /// The same, into the elements that `place` gives for the subscripts.
    pub fn reduce_into(
        &mut self,
        name: &Fragment,
        operator: &Operator,
        place: &dyn Fn(&[String]) -> String,
    ) -> Proof<()> {
        let (holder, variable) = (self.holder(name)?, self.at.variable(name)?);
        self.start += &format!("{name} = {}\n", operator.identity(self.at, &variable, name.spelled())?);
        self.finish += &format!("{holder} = {name}\n");
        let indices: Vec<_> = (1..=variable.rank()?).map(|dimension| format!("{}at{dimension}", self.prefix)).collect();
        self.at.require_intrinsics(if indices.is_empty() { &[] } else { &["lbound", "ubound"] })?;
        let mut loops = Frame::default();
        for (dimension, index) in indices.iter().enumerate().rev() {
            loops = loops.holding(Frame::repeat(format!(
                "do {index} = lbound({holder}, {0}), ubound({holder}, {0})",
                dimension + 1
            )));
            if self.outer.iter().all(|(own, _)| own != index) {
                self.outer.push((index.clone(), Redeclaration { type_text: "integer".into(), shape: String::new() }));
            }
        }
        self.after += &loops.around(operator.atomic_update(&place(&indices), &element(&holder, &indices)));
        Ok(())
    }

    /// The same for a reduction of the user's, whose copies merge one at a time.
    pub fn reduce_by(&mut self, name: &Fragment, reduction: &DeclaredReduction) -> Proof<()> {
        let holder = self.holder(name)?;
        let (original, own) = (name.spelled(), holder.as_str());
        if !reduction.initialiser.is_empty() {
            self.before +=
                &Frame::associate([("omp_priv", own), ("omp_orig", original)]).around(&reduction.initialiser);
            self.start += &format!("{name} = {holder}\n");
        }
        self.finish += &format!("{holder} = {name}\n");
        let merge =
            Frame::directive("critical", "").holding(Frame::associate([("omp_out", original), ("omp_in", own)]));
        self.after += &merge.around(&reduction.combiner);
        Ok(())
    }

    /// Declares a team's share of a scalar reduction, and merges it into the original at the end. Its name is its
    /// own, since flang takes a name in a nested `reduction` clause for the one that an outer clause lists.
    pub fn subtotal(&mut self, name: &Fragment, operator: &Operator) -> Proof<String> {
        let (variable, declaration) = local_copy(self.cx, self.at, name)?;
        let subtotal = format!("{}team{}_{:.40}", self.prefix, self.outer.len() + 1, name.spelled());
        self.before += &format!("{subtotal} = {}\n", operator.identity(self.at, &variable, name.spelled())?);
        self.after += &operator.atomic_update(name.spelled(), &subtotal);
        self.outer.push((subtotal.clone(), declaration));
        Ok(subtotal)
    }

    /// The copy stands in for a variable of another name, which is the worker's own.
    pub fn rename(&mut self, name: &Fragment, own: &str) -> Proof<()> {
        self.private(name)?;
        self.start += &format!("{name} = {own}\n");
        self.finish += &format!("{own} = {name}\n");
        Ok(())
    }

    /// For copies directly under `teams`, where OpenMP allows `atomic` only inside a `parallel`.
    pub fn merge_on_one_thread(&mut self) {
        if !self.after.is_empty() {
            self.after = Frame::directive("parallel", "num_threads(1_4)").around(&self.after);
        }
    }

    /// What goes around the construct's contents, with more declarations and statements for the outer BLOCK.
    pub fn frame(&self, more_declarations: &Declarations, more_statements: &str) -> Frame {
        let (mut outer, mut inner) = (more_declarations.clone(), Declarations::default());
        self.outer.iter().for_each(|(name, model)| _ = outer.like(name, model));
        self.inner.iter().for_each(|(name, model)| _ = inner.like(name, model));
        let outer = Frame::block(&outer).first(&self.before).first(more_statements).last(&self.after);
        let inner = Frame::block(&inner).first(&self.start).last(&self.finish);
        Frame::default().first(self.filler).holding(outer).holding(inner)
    }
}

fn element(name: &str, subscripts: &[String]) -> String {
    if subscripts.is_empty() { name.to_owned() } else { format!("{name}({})", subscripts.join(", ")) }
}
