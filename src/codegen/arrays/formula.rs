//! Writes out the intrinsics and the operator for which the device has no library. `formulas.txt` has the code.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scalariser::Scalariser;
use crate::analysis::{Access, Call, is_constant};
use crate::codegen::code::{Declarations, Frame};
use crate::message::{Proof, reason, require};
use crate::sema::Node;
use crate::sema::intrinsics::intrinsic;
use crate::source::words::{is_word_byte, names, top_level};
use crate::syntax::{Category, Expr, ExprKind, argument};

const FORMULAS: &str = include_str!("formulas.txt");

/// A reference that has a formula.
pub struct Formula<'e> {
    /// The result's type and each argument's, by their letters.
    types: Vec<&'static str>,
    arguments: Vec<&'e Expr>,
    lines: &'static str,
}

/// The words of each formula's heading, with its lines.
fn named(name: &str) -> Option<&'static (Vec<&'static str>, &'static str)> {
    static ALL: LazyLock<FxHashMap<&str, (Vec<&str>, &str)>> = LazyLock::new(|| {
        let formulas = FORMULAS.split("\n== ").skip(1).filter_map(|formula| formula.split_once('\n'));
        let by_name = formulas.filter_map(|(heading, lines)| {
            let mut words = heading.split(' ');
            Some((words.next()?, (words.collect(), lines)))
        });
        by_name.collect()
    });
    ALL.get(name)
}

impl<'e> Formula<'e> {
    pub fn of(at: Node, expr: &'e Expr) -> Option<Self> {
        let (name, arguments) = match &expr.kind {
            ExprKind::Binary(left, operator, right) => (operator.lower(), vec![&**left, right]),
            ExprKind::Apply(function, arguments) => {
                let name = function.name().filter(|name| named(name).is_some() && at.is_intrinsic(name))?;
                let keyword = if name.starts_with("bessel") && arguments.len() > 1 { "n" } else { "x" };
                let first = argument(arguments, 0, keyword)?;
                let others = arguments.iter().map(Expr::value).filter(|other| !std::ptr::eq(*other, first));
                (name, [first].into_iter().chain(others).collect())
            }
            _ => return None,
        };
        let (types, lines) = named(name).filter(|(types, _)| types.len() == arguments.len() + 1)?;
        let is_complex = at.type_of(expr).ok()?.category == Category::Complex;
        (is_complex == (types[0] == "c") && !is_constant(at, expr)).then(|| Self {
            types: types.clone(),
            arguments,
            lines,
        })
    }

    /// A quick test that lets most statements pass.
    pub fn may_be_in(statement: Node) -> bool {
        let (effects, text) = (statement.effects(), statement.text().lower());
        let is_complex = |expr: &Expr| statement.type_of(expr).is_ok_and(|own| own.category == Category::Complex);
        let is_complex_data =
            |access: &Access| match statement.variable(access.name).and_then(|variable| variable.category()) {
                Ok(Category::Derived | Category::Polymorphic) => is_complex(access.designator),
                category => category == Ok(Category::Complex),
            };
        // Any other intrinsic is complex only if an argument is.
        let may_give_complex = |call: &&Call| !call.is_intrinsic() || call.name.text.lower().contains("cmplx");
        let mut results = effects.calls.iter().filter(may_give_complex).filter_map(|call| call.reference);
        effects.calls.iter().any(|call| call.is_intrinsic() && named(call.name.text.lower()).is_some())
            || text.contains('/')
                && (has_complex_literal(text)
                    || effects.accesses.iter().any(is_complex_data)
                    || results.any(is_complex))
    }
}

/// Whether brackets that follow no name hold a comma.
fn has_complex_literal(text: &str) -> bool {
    let openings =
        text.match_indices('(').filter(|(at, _)| !text[..*at].trim_end().bytes().last().is_some_and(is_word_byte));
    openings
        .into_iter()
        .any(|(at, _)| top_level(&text[at + 1..]).take_while(|(_, byte)| *byte != b'/').any(|(_, byte)| byte == b','))
}

/// Sorts a formula's lines into declarations and statements, with those of the formulas that it takes in.
fn gather(lines: &'static str, locals: &mut Declarations, statements: &mut Vec<String>, prefix: &str) {
    for line in lines.lines().filter(|line| !line.is_empty()) {
        match (line.strip_prefix("+ ").and_then(named), line.split_once(" :: ")) {
            (Some((_, lines)), _) => gather(lines, locals, statements, prefix),
            (_, Some((type_text, names))) => _ = locals.variables(type_text, names.replace('@', prefix).split(", ")),
            _ => statements.push(line.replace('@', prefix)),
        }
    }
}

impl Scalariser<'_> {
    /// Gives a variable that holds the value. It is computed in double precision, whatever its own kind.
    pub fn formula(&mut self, expr: &Expr) -> Proof<String> {
        let formula = Formula::of(self.at, expr).ok_or_else(|| reason!("`{expr}` has no formula"))?;
        let own = self.type_of(expr)?;
        require!(own.kind_value.is_none_or(|kind| kind <= 8), "its kind is wider than the device's");
        let (result, p) = (self.variable("r", &own)?, self.name("f") + "_");
        for (letter, name) in formula.types.iter().zip(["r", "a", "b"]) {
            let type_text = match *letter {
                "c" => "complex(8)",
                "r" => "real(8)",
                _ => "integer(8)",
            };
            self.declarations.variable(type_text, format!("{p}{name}"));
        }
        for (argument, name) in formula.arguments.iter().zip(["a", "b"]) {
            self.line(format!("{p}{name} = {argument}"));
        }
        let (mut locals, mut statements) = (Declarations::default(), Vec::new());
        gather(formula.lines, &mut locals, &mut statements, &p);
        let code = statements.join("\n").replace(&format!("{p}like"), &result);
        let hidden = names(&code).unique().filter(|name| intrinsic(name).is_some() && !self.at.is_intrinsic(name));
        hidden.for_each(|name| _ = locals.intrinsic(name));
        self.line(Frame::block(&locals).around(&code) + &format!("{result} = {p}r"));
        Ok(result)
    }
}
