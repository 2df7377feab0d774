//! Turns one kernel into several, inside a data region that holds what they share.

use itertools::Itertools;

use super::code::{Declarations, Frame};
use super::generator::Generator;
use crate::analysis::{CallKind, Place};
use crate::edit::spliced;
use crate::message::Proof;
use crate::omp::{ClauseKind, MapType};
use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Node, Region, Spelling};
use crate::source::words::mentions;
use crate::syntax::{Expr, ExprKind, Fragment};

/// For a kernel whose only clauses that matter are `map` and `device`, and that writes no scalar that it gets by value.
pub struct Split<'a> {
    prefix: String,
    device: String,
    /// The clauses of each data region.
    regions: Vec<String>,
    /// The scalars that it maps. Without a clause, the new kernels would get the host's.
    scalars: Vec<&'a Fragment>,
    /// The host's copies of some of them, and what sets those.
    copies: Declarations,
    fetches: String,
}

impl<'a> Split<'a> {
    pub fn new(cx: &Generator, kernel: Region<'a>) -> Self {
        let device =
            kernel.directive.clause(ClauseKind::Device).map_or(String::new(), |clause| clause.text.to_string());
        let mut maps = kernel.directive.clauses_of(ClauseKind::Map).map(|clause| clause.text.to_string()).collect_vec();
        let (mut scalars, mut if_contiguous) = (Vec::new(), Vec::new());
        for (name, variable) in kernel.outer_variables() {
            let is_private = || {
                kernel.nested().chain([kernel]).any(|inner| inner.directive.lists(ClauseKind::Private, name.lower()))
            };
            match (
                kernel.directive.lists(ClauseKind::Map, name.lower()),
                variable.rank() == Ok(0) && variable.is_number(),
            ) {
                (true, true) => scalars.push(name),
                (false, false) if !is_private() && !variable.is_assumed_size() => {
                    let map_type = if kernel.may_write(name.lower()) { MapType::ToFrom } else { MapType::To };
                    // Only a kernel's own implicit map tolerates an array with gaps.
                    match variable.rank() == Ok(0)
                        || variable.has(Attributes::ALLOCATABLE)
                        || variable.expects_contiguous()
                    {
                        true => maps.push(format!("map({map_type}: {name})")),
                        false if kernel.node.is_intrinsic("is_contiguous") => {
                            if_contiguous.push(format!("map({map_type}: {name}) if(is_contiguous({name}))"));
                        }
                        false => {}
                    }
                }
                _ => {}
            }
        }
        let regions = (!maps.is_empty()).then(|| maps.join(" ")).into_iter().chain(if_contiguous).collect();
        Self {
            prefix: cx.prefix(kernel.ids()),
            device,
            regions,
            scalars,
            copies: Declarations::default(),
            fetches: String::new(),
        }
    }

    pub fn data_region(&self) -> Frame {
        let frames =
            self.regions.iter().map(|clauses| Frame::directive("target data", format!("{clauses} {}", self.device)));
        frames.fold(Frame::block(&self.copies), Frame::holding).first(&self.fetches)
    }

    /// Gives a variable in which the host has the device's value of a mapped scalar, as the kernel would first see it.
    pub fn fetch(&mut self, cx: &Generator, at: Node<'a>, name: &Fragment) -> Proof<String> {
        let copy = format!("{}device_{:.45}", self.prefix, name.lower());
        let kernel = Frame::directive("target", format!("map(alloc: {name}) map(from: {copy}) {}", self.device));
        if !mentions(&self.fetches, &copy) {
            self.copies.variable(at.variable(name)?.type_text(at, cx.spelling())?, &copy);
            self.fetches += &kernel.around(format!("{copy} = {name}"));
        }
        Ok(copy)
    }

    /// For a new kernel, which shares the variables whose lower-case names pass a test.
    pub fn clauses(&self, shares: &dyn Fn(&str) -> bool) -> String {
        let scalars =
            self.scalars.iter().filter(|name| shares(name.lower())).map(|name| format!(" map(alloc: {name})"));
        format!("{}{}", self.device, scalars.format(""))
    }

    /// A parallel kernel for an assignment in which each element depends only on the same element of other arrays. The host names the
    /// arrays, so that all count from 1.
    pub fn assignment(&self, at: Node, target: &Expr) -> Option<String> {
        let (p, clauses) = (&self.prefix, self.clauses(&|name| at.mentions(name)));
        let (effects, rank) = (at.effects(), at.rank_of(target).ok().filter(|&rank| rank > 0)?);
        let is_elemental = effects.calls.iter().all(|call| call.kind == CallKind::Intrinsic(Intrinsic::Elemental));
        let place = |expr| at.designator(expr).ok().map(|own| Place::new(at, &own, Spelling::NamesOnly));
        let whole = format!("({})", vec![":"; rank].join(","));
        let section = |expr: &Expr| {
            format!("{}{}", expr.text.compact(), if matches!(expr.kind, ExprKind::Apply(..)) { "" } else { &whole })
        };
        let (written, mut arrays) = (place(target)?, Vec::new());
        for access in &effects.accesses {
            let (array, own_rank) = (access.designator, at.rank_of(access.designator).ok()?);
            let is_plain = own_rank == 0
                || (own_rank == rank
                    && at.designator(array).is_ok_and(|own| own.parts.len() == 1 && !own.has_vector_subscript(at)));
            let is_apart = section(array) == section(target) || !written.overlaps(&place(array)?);
            (is_elemental && is_plain && is_apart).then_some(())?;
            arrays.extend((own_rank > 0).then_some(array));
        }
        // The host evaluates the subscripts, and has its own values of what is mapped.
        let is_on_host = |name: &Fragment| {
            at.variable(name)
                .is_ok_and(|own| own.rank() == Ok(0) && own.is_number() && own.is_declare_target() == Some(false))
                && self.scalars.iter().all(|mapped| mapped.lower() != name.lower())
        };
        let mut subscripts = arrays.iter().flat_map(|array| array.children().into_iter().skip(1));
        subscripts
            .all(|subscript| at.effects_of(subscript).accesses.iter().all(|access| is_on_host(access.name)))
            .then_some(())?;
        let has_constructor = ["[", "(/"].iter().any(|opening| at.text().lower().contains(opening));
        let is_constant = arrays.iter().any(|array| {
            array.base().and_then(|name| at.variable(name).ok()).is_none_or(|own| own.has(Attributes::PARAMETER))
        });
        (!has_constructor && !is_constant && at.is_intrinsic("size")).then_some(())?;
        let sections = arrays.iter().map(|array| section(array)).unique().collect_vec();
        let name = |text: &str| format!("{p}array{}", sections.iter().take_while(|own| *own != text).count() + 1);
        let indices = (1..=rank).map(|dimension| format!("{p}i{dimension}")).collect_vec();
        let elements = arrays
            .iter()
            .map(|array| (array.text.span(), format!("{}({})", name(&section(array)), indices.join(", "))));
        let mut frame = Frame::block(Declarations::default().variables("integer", &indices))
            .holding(Frame::associate(sections.iter().map(|section| (name(section), section))))
            .first(format!("!$omp target teams distribute parallel do collapse({rank}) {clauses}"));
        for (dimension, index) in indices.iter().enumerate().rev() {
            frame = frame.holding(Frame::repeat(format!(
                "do {index} = 1, size({}, {})",
                name(&section(target)),
                dimension + 1
            )));
        }
        Some(frame.around(spliced(at.text(), elements)))
    }
}
