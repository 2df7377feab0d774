//! Groups a run of arithmetic as Fortran does.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::{Expr, ExprKind, Fragment};

pub enum Token {
    Operand(Expr),
    Operator(Fragment),
}

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Sum,
    Product,
    Power,
    /// A unary operator of the user's covers no more.
    Primary,
}

pub fn arithmetic(tokens: Vec<Token>) -> Option<Expr> {
    from_level(&mut tokens.into_iter().peekable(), Level::Sum)
}

fn level_of(operator: &Fragment) -> Level {
    match operator.lower() {
        "+" | "-" => Level::Sum,
        "**" => Level::Power,
        _ => Level::Product,
    }
}

/// Reads an operand, and the operations after it that bind at least as tightly as `least`.
fn from_level(tokens: &mut Peekable<IntoIter<Token>>, least: Level) -> Option<Expr> {
    let mut left = match tokens.next()? {
        Token::Operand(operand) => operand,
        // A sign covers a whole product. After `*` or `**`, where flang allows one too, it covers only a power.
        Token::Operator(sign) => {
            let covered = if sign.lower().starts_with('.') { Level::Primary } else { least.max(Level::Product) };
            let operand = from_level(tokens, covered)?;
            Expr { text: sign.up_to(&operand.text), kind: ExprKind::Unary(sign, Box::new(operand)) }
        }
    };
    let binds = |token: &Token| matches!(token, Token::Operator(operator) if level_of(operator) >= least);
    while let Some(Token::Operator(operator)) = tokens.next_if(binds) {
        let right = from_level(tokens, if level_of(&operator) == Level::Sum { Level::Product } else { Level::Power })?;
        left = Expr {
            text: left.text.up_to(&right.text),
            kind: ExprKind::Binary(Box::new(left), operator, Box::new(right)),
        };
    }
    Some(left)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::expression;

    fn bracketed(expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Unary(operator, operand) => format!("[{operator}{}]", bracketed(operand)),
            ExprKind::Binary(left, operator, right) => format!("[{}{operator}{}]", bracketed(left), bracketed(right)),
            _ => expr.to_string(),
        }
    }

    #[test]
    fn operators_group_as_the_standard_says() {
        for (text, grouped) in [
            ("-a*b + c", "[[-[a*b]]+c]"),
            ("-a**b**c", "[-[a**[b**c]]]"),
            ("a - b - c/d*e", "[[a-b]-[[c/d]*e]]"),
            ("a**-b*c", "[[a**[-b]]*c]"),
            ("-a*b < c .and. .not. d == e", "[[[-[a*b]]<c].and.[.not.[d==e]]]"),
            (".neg. a*b .op. c + d", "[[[.neg.a]*b].op.[c+d]]"),
        ] {
            assert_eq!(bracketed(&expression(&Fragment::new(text)).unwrap()), grouped);
        }
    }
}
