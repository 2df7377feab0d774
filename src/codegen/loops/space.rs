//! Code that counts a nest's iterations and numbers them from 0.
//!
//! It counts in 64 bits, whatever the kinds of the indices, and calls no intrinsic that a user's name could hide.

use itertools::Itertools;

use crate::codegen::code::Declarations;
use crate::kernel::{Loop, Nest};
use crate::message::{Proof, require};
use crate::source::words::mentions;
use crate::syntax::{Category, Expr, ExprKind};

pub struct Space {
    pub prefix: String,
    /// From the outermost loop inwards.
    pub axes: Vec<Axis>,
}

/// Each field is a piece of code that is a single operand.
pub struct Axis {
    pub index: String,
    pub first: String,
    /// `None` for 1.
    pub step: Option<String>,
    pub count: String,
    /// Variables for the bounds that are not literals, with the statements that set them and `count`.
    variables: Vec<String>,
    set_up: String,
}

impl Space {
    pub fn new(nest: &Nest, prefix: &str) -> Proof<Self> {
        let mut axes = Vec::new();
        for (depth, &Loop { header, counter }) in nest.loops.iter().enumerate() {
            for bound in counter.bounds() {
                let uses_index = nest.loops.iter().any(|other| mentions(bound.text.lower(), other.index()));
                require!(!uses_index, "the bounds of the loop at line {} use a collapsed index", header.line());
                require!(
                    !header.effects_of(bound).may_have_side_effects(),
                    "the bounds of the loop at line {} call a procedure that is not known to be pure",
                    header.line()
                );
            }
            require!(
                header.variable(&counter.index.text)?.category()? == Category::Integer,
                "the index `{}` is not an integer",
                counter.index
            );
            let count = format!("{prefix}n{}", depth + 1);
            let (mut variables, mut set_up) = (vec![count.clone()], String::new());
            let mut operand = |bound: &Expr, role: &str| {
                if is_literal(bound) {
                    return bound.operand();
                }
                let name = format!("{prefix}{role}{}", depth + 1);
                set_up += &format!("{name} = {bound}\n");
                variables.push(name.clone());
                name
            };
            let first = operand(&counter.first, "first");
            let step = counter.step.as_ref().filter(|step| step.text.lower() != "1").map(|step| operand(step, "step"));
            set_up += &format!("{count} = {}\n", counter.last);
            set_up += &match (first.as_str(), &step) {
                ("1", None) => String::new(),
                (_, None) => format!("{count} = {count} - {first} + 1\n"),
                (_, Some(step)) => format!("{count} = ({count} - {first} + {step})/{step}\n"),
            };
            set_up += &format!("if ({count} < 0) {count} = 0\n");
            axes.push(Axis { index: counter.index.to_string(), first, step, count, variables, set_up });
        }
        Ok(Self { prefix: prefix.to_owned(), axes })
    }

    /// The number of iterations.
    pub fn trips(&self) -> String {
        match &self.axes[..] {
            [only] => only.count.clone(),
            _ => format!("{}trips", self.prefix),
        }
    }

    /// The variables that `set_up` sets.
    pub fn variables(&self) -> Vec<String> {
        self.axes.iter().flat_map(|axis| axis.variables.clone()).chain([self.trips()]).unique().collect()
    }

    pub fn declarations(&self) -> Declarations {
        let mut declarations = Declarations::default();
        declarations.variables("integer(8)", self.variables());
        declarations
    }

    pub fn set_up(&self) -> String {
        let total = format!("{} = {}\n", self.trips(), self.axes.iter().map(|axis| &axis.count).join("*"));
        self.axes
            .iter()
            .map(|axis| axis.set_up.as_str())
            .chain((self.axes.len() > 1).then_some(total.as_str()))
            .collect()
    }

    /// Sets the indices for the iteration whose number a variable holds.
    pub fn decode(&self, number: &str) -> String {
        let mut quotient = number.to_owned();
        let lines = self.axes.iter().enumerate().rev().map(|(depth, axis)| {
            let outer = format!("{quotient}/{}", axis.count);
            let digit = if depth == 0 { quotient.clone() } else { format!("({quotient} - {outer}*{})", axis.count) };
            quotient = outer;
            format!("{} = {}\n", axis.index, axis.value(&digit))
        });
        lines.collect()
    }
}

impl Axis {
    /// The index after so many steps.
    pub fn value(&self, steps: &str) -> String {
        match &self.step {
            Some(step) => format!("{} + {steps}*{step}", self.first),
            None => format!("{} + {steps}", self.first),
        }
    }
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(_, operand) => is_literal(operand),
        kind => matches!(kind, ExprKind::Literal(Category::Integer)),
    }
}
