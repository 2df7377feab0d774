//! Spreads a reduction's atomic updates over many replicas of its variable, so that few threads meet at one address.
//!
//! A small kernel before the user's sets the replicas to the operator's identity, and others after it merge them.

use indoc::formatdoc;
use itertools::Itertools;

use crate::codegen::code::{Declarations, Frame};
use crate::codegen::destination::{Destination, require_repeatable};
use crate::codegen::generator::Generator;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf, Operator};
use crate::sema::{Attributes, Entity, Region};
use crate::syntax::{Expr, ExprKind, Fragment, expression};

/// A power of two. More would take longer to merge than they save in retries.
const MOST: u32 = 4096;
/// For all the replicas of an array. It leaves them in the L2 cache of an MI250X.
const MOST_ELEMENTS: u32 = 1 << 19;
/// A first kernel merges an array's replicas into this many, and a second one those into the array.
const FOLDED: u32 = 64;
const KERNEL: &str = "!$omp target teams distribute parallel do";
const ONE_TEAM: &str = "!$omp target parallel do num_threads(256_4)";

pub struct Replicas<'a> {
    kernel: Region<'a>,
    prefix: String,
    /// The kernel's `device` clause, and its condition.
    destination: String,
    condition: Option<Fragment>,
    buffers: Vec<String>,
    declarations: Declarations,
    allocations: String,
    /// Whole kernels, for the arrays.
    starts: String,
    merges: String,
    scalars: Scalars,
}

/// All scalars share two kernels.
#[derive(Default)]
struct Scalars {
    starts: String,
    merges: String,
    clauses: String,
}

impl<'a> Replicas<'a> {
    /// For a construct that is all of its kernel, so that only the host's next step can see its results.
    pub fn new(cx: &Generator, region: Region<'a>, prefix: &str) -> Proof<Self> {
        require!(cx.is_build(), "only the build profile adds kernels");
        let kernel = region.and_wrappers().find(|outer| outer.has(Leaf::Target));
        let kernel = kernel.ok_or_else(|| reason!("its kernel holds other statements too"))?;
        kernel.require_bound()?;
        kernel.node.require_intrinsics(&["lbound", "ubound", "iand", "int", "min"])?;
        let Destination { device, condition } = Destination::of(kernel)?;
        let destination = Destination { device, condition: None }.clauses().join(" ");
        let [allocations, starts, merges] = Default::default();
        let (buffers, declarations, scalars) = Default::default();
        Ok(Self {
            kernel,
            condition,
            prefix: prefix.to_owned(),
            destination,
            buffers,
            declarations,
            allocations,
            starts,
            merges,
            scalars,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.buffers.is_empty()
    }

    /// Gives the name of the replicas of a variable or a section. Their first subscript counts them from 0.
    pub fn add(&mut self, cx: &Generator, item: &Fragment, operator: &Operator) -> Proof<String> {
        let (at, name) = (self.kernel.node, item.base());
        let variable = at.variable(&name)?;
        require!(!variable.has(Attributes::OPTIONAL), "`{name}` is optional");
        let mapping = self.mapping(item, &variable)?;
        let bounds = self.bounds(item, variable.rank()?)?;
        let type_text = variable.type_text(at, cx.spelling())?;
        let buffer = format!("{}replicas{}", self.prefix, self.buffers.len() + 1);
        let start = operator.identity(at, &variable, &buffer)?;
        self.declarations.variable(
            format!("{type_text}, allocatable"),
            format!("{buffer}({})", vec![":"; 1 + bounds.len()].join(", ")),
        );
        if bounds.is_empty() {
            let element = format!("{buffer}({}replica)", self.prefix);
            self.allocations += &format!("allocate ({buffer}(0:{MOST} - 1))\n");
            self.scalars.starts += &format!("{element} = {start}\n");
            self.scalars.merges += &operator.update(name.spelled(), &element);
            self.scalars.clauses += &format!("reduction({operator}: {name}) {mapping} ");
        } else {
            self.declarations.variable(type_text, format!("{buffer}_value"));
            self.add_array(&Array { buffer: &buffer, name: &name, bounds, start, mapping, operator });
        }
        self.buffers.push(buffer.clone());
        Ok(buffer)
    }

    /// An element of the replica that a number of 64 bits selects.
    pub fn element(buffer: &str, number: &str, subscripts: impl IntoIterator<Item: std::fmt::Display>) -> String {
        let subscripts = subscripts.into_iter().map(|subscript| format!(", {subscript}")).join("");
        format!("{buffer}(iand({number}, ubound({buffer}, 1, 8)){subscripts})")
    }

    /// The clause with which the kernel that merges gets the variable as the user's kernel did.
    fn mapping(&self, item: &Fragment, variable: &Entity) -> Proof<String> {
        let (directive, name) = (self.kernel.directive(), item.base_name());
        for map in directive.maps() {
            if let Some(clause) = map.respelled(map.clause.items().iter().filter(|own| own.base_name() == name)) {
                return Ok(clause);
            }
        }
        use ClauseKind::{Firstprivate, HasDeviceAddr, IsDevicePtr, Private};
        let is_mapped = directive.lists(ClauseKind::Reduction, name)
            || (variable.rank()? > 0 && !self.kernel.has_clause(ClauseKind::Defaultmap));
        require!(
            is_mapped && !directive.lists_in(&[Private, Firstprivate, HasDeviceAddr, IsDevicePtr], name),
            "the kernel does not map `{name}`"
        );
        Ok(format!("map(tofrom: {item})"))
    }

    fn bounds(&self, item: &Fragment, rank: usize) -> Proof<Vec<[String; 2]>> {
        let section = expression(item).ok_or_else(|| reason!("`{item}` does not parse"))?;
        require_repeatable(self.kernel.node, &section)?;
        let subscripts = if let ExprKind::Apply(_, subscripts) = &section.kind { &subscripts[..] } else { &[] };
        let ends = (0..rank).map(|dimension| {
            let given: [Option<&Expr>; 2] = match subscripts.get(dimension) {
                Some(Expr { kind: ExprKind::Range([first, last, _]), .. }) => [first.as_deref(), last.as_deref()],
                one => [one, one],
            };
            let whole = |inquiry: &str| format!("{inquiry}({}, {})", item.base(), dimension + 1);
            [given[0].map_or(whole("lbound"), Expr::to_string), given[1].map_or(whole("ubound"), Expr::to_string)]
        });
        Ok(ends.collect())
    }

    fn add_array(&mut self, array: &Array) {
        let Array { buffer, name, bounds, start, mapping, operator } = array;
        let (p, destination, rank) = (&self.prefix, self.destination(Leaf::Target), bounds.len());
        let [count, value] = ["count", "value"].map(|stem| format!("{buffer}_{stem}"));
        let each = |stem: &str| (1..=rank).map(|dimension| format!("{buffer}_{stem}{dimension}")).collect_vec();
        let (lows, highs, indices) = (each("low"), each("high"), each("at"));
        self.declarations.variables("integer(8)", [&lows[..], &highs, &indices, std::slice::from_ref(&count)].concat());
        let mut loops = Frame::default();
        for (dimension, [low, high]) in bounds.iter().enumerate().rev() {
            self.allocations += &format!("{} = {low}\n{} = {high}\n", lows[dimension], highs[dimension]);
            loops = loops.holding(Frame::repeat(format!(
                "do {} = {}, {}",
                indices[dimension], lows[dimension], highs[dimension]
            )));
        }
        let ranges = || lows.iter().zip(&highs);
        self.allocations += &formatdoc! {"
            {count} = {MOST}
            do while ({count} > 1 .and. {count}*{size} > {MOST_ELEMENTS})
            {count} = {count}/2
            end do
            allocate ({buffer}(0:{count} - 1, {shape}))
            ",
            size = ranges().map(|(low, high)| format!("({high} - {low} + 1)")).join("*"),
            shape = ranges().map(|(low, high)| format!("{low}:{high}")).join(", "),
        };
        let at = indices.join(", ");
        let [own, other] = ["replica", "other"].map(|stem| format!("{buffer}({p}{stem}, {at})"));
        let over_replicas = |last: &str, clauses: &str| {
            let directive = format!("{KERNEL} collapse({}) map(alloc: {buffer}) {clauses} {destination}", rank + 1);
            Frame::default()
                .first(directive)
                .holding(loops.clone())
                .holding(Frame::repeat(format!("do {p}replica = 0, {last} - 1")))
        };
        let gather = |target: &str, range: String| {
            let others = Frame::repeat(format!("do {p}other = {range}")).around(operator.update(&value, &other));
            format!("{value} = {target}\n{others}{target} = {value}")
        };
        let private = format!("private({value}, {p}other)");
        self.starts += &over_replicas(&count, "").around(format!("{own} = {start}"));
        self.merges += &Frame::when(format!("{count} > {FOLDED}"))
            .holding(over_replicas(&FOLDED.to_string(), &private))
            .around(gather(&own, format!("{p}replica + {FOLDED}, {count} - 1, {FOLDED}")));
        self.merges += &format!("{KERNEL} collapse({rank}) map(alloc: {buffer}) {mapping} {private} {destination}\n");
        self.merges += &loops.around(gather(&format!("{name}({at})"), format!("0, min({count}, {FOLDED}_8) - 1")));
    }

    fn destination(&self, construct: Leaf) -> String {
        let condition = self.condition.iter().map(|condition| format!(" if({construct}: {condition})"));
        format!("{}{}", self.destination, condition.format(""))
    }

    /// For the user's kernel, which must not have `nowait`.
    pub fn names(&self) -> String {
        self.buffers.join(", ")
    }

    /// The host's code around the user's kernel.
    pub fn frame(&self) -> Frame {
        let (p, destination, map) =
            (&self.prefix, self.destination(Leaf::Target), format!("map(alloc: {})", self.names()));
        let for_scalars = |directive: &str, clauses: &str, statements: &str| match statements {
            "" => String::new(),
            _ => {
                format!("{directive} {map} {clauses}{destination}\n")
                    + &Frame::repeat(format!("do {p}replica = 0, {MOST} - 1")).around(statements)
            }
        };
        let mut declarations = self.declarations.clone();
        Frame::block(declarations.variables("integer(8)", [format!("{p}replica"), format!("{p}other")]))
            .first(&self.allocations)
            .holding(Frame::directive("target data", format!("{map} {}", self.destination(Leaf::TargetData))))
            .first(for_scalars(KERNEL, "", &self.scalars.starts) + &self.starts)
            .last(for_scalars(ONE_TEAM, &self.scalars.clauses, &self.scalars.merges) + &self.merges)
    }

    pub fn kernel(&self) -> Region<'a> {
        self.kernel
    }
}

struct Array<'r> {
    buffer: &'r str,
    name: &'r Fragment,
    bounds: Vec<[String; 2]>,
    /// The operator's identity.
    start: String,
    mapping: String,
    operator: &'r Operator,
}
