//! Evaluates `#if` expressions in which some macros are unknown.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::MAX_DEPTH;
use super::words::{group_len, split_word, top_level};

/// What is known about the macros.
pub trait Knowledge {
    fn is_defined(&self, name: &str) -> Option<bool>;
    fn value(&self, name: &str) -> Option<i64>;
}

/// Spells an expression one way: no blanks or comments, and `defined(X)` with its brackets.
pub fn normalise(text: &str) -> String {
    static NOISE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)/\*[\x00-\x7f]*?\*/|\bdefined\s+(\w+)|[\s\\]+").expect("a valid pattern"));
    let spell =
        |found: &regex::Captures| found.get(1).map_or(String::new(), |name| format!("defined({})", name.as_str()));
    NOISE.replace_all(text, spell).into_owned()
}

/// Splits "this normalised expression is `holds`" into the simpler statements that it amounts to.
pub fn parts(text: &str, holds: bool) -> Vec<(&str, bool)> {
    let mut found = Vec::new();
    let mut pending = vec![(text, holds)];
    while let Some((text, holds)) = pending.pop() {
        let [or, and] = ["||", "&&"].map(|operator| top_level(text).find(|&(at, _)| starts_at(text, at, operator)));
        let is_operand = |text: &str| {
            let rest = split_word(text).1;
            rest.is_empty() || group_len(rest) == Some(rest.len())
        };
        match (or, and, holds) {
            (Some((at, _)), _, false) | (None, Some((at, _)), true) if !text.contains('?') => {
                pending.extend([(&text[at + 2..], holds), (&text[..at], holds)]);
            }
            _ if group_len(text) == Some(text.len()) => pending.push((&text[1..text.len() - 1], holds)),
            _ => match text.strip_prefix('!') {
                Some(operand) if is_operand(operand) => pending.push((operand, !holds)),
                _ => found.push((text, holds)),
            },
        }
    }
    found
}

fn starts_at(text: &str, at: usize, operator: &str) -> bool {
    text.as_bytes()[at..].starts_with(operator.as_bytes())
}

/// The truth of a normalised expression, if what is known settles it.
pub fn evaluate(text: &str, knowledge: &dyn Knowledge) -> Option<bool> {
    let mut parser = Parser { rest: text, knowledge };
    let value = parser.binary(0, 0)?;
    parser.rest.is_empty().then_some(value? != 0)
}

/// From the loosest to the tightest binding.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

/// `None` is a value that is not known.
type Value = Option<i64>;

struct Parser<'a> {
    rest: &'a str,
    knowledge: &'a dyn Knowledge,
}

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn binary(&mut self, level: usize, depth: usize) -> Option<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            left = apply(operator, left, self.binary(level + 1, depth)?);
        }
        Some(left)
    }

    fn operand(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            return None;
        }
        if self.take("!") {
            return Some(self.operand(depth + 1)?.map(|value| i64::from(value == 0)));
        }
        if self.take("(") {
            let value = self.binary(0, depth + 1)?;
            return self.take(")").then_some(value);
        }
        let asks_defined = self.take("defined(");
        let word;
        (word, self.rest) = split_word(self.rest);
        match word.as_bytes() {
            _ if asks_defined => self.take(")").then(|| self.knowledge.is_defined(word).map(i64::from)),
            [] | [b'0', _, ..] => None,
            [b'0'..=b'9', ..] => Some(word.parse().ok()),
            _ => Some(self.knowledge.value(word)),
        }
    }
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let truths = [left, right].map(|value| value.map(|value| value != 0));
    if let "||" | "&&" = operator {
        let decisive = operator == "||";
        let settled = truths.contains(&Some(decisive));
        return if settled { Some(decisive) } else { truths.into_iter().all_equal_value().ok()? }.map(i64::from);
    }
    let (left, right) = (left?, right?);
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "<" => Some((left < right).into()),
        _ => Some((left > right).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct OnlyTwo;

    impl Knowledge for OnlyTwo {
        fn is_defined(&self, name: &str) -> Option<bool> {
            (name == "TWO").then_some(true)
        }
        fn value(&self, name: &str) -> Option<i64> {
            (name == "TWO").then_some(2)
        }
    }

    #[test]
    fn unknown_macros_decide_nothing() {
        for (text, truth) in [
            ("defined TWO || X", Some(true)),
            ("defined(TWO) && X", None),
            ("!defined(TWO) && X > 1", Some(false)),
            ("1 + TWO*3 == 7 /* why */", Some(true)),
            ("TWO << 1", None),
            ("1/0", None),
        ] {
            assert_eq!(evaluate(&normalise(text), &OnlyTwo), truth, "{text}");
        }
    }

    #[test]
    fn conjunctions_split_and_disjunctions_do_not() {
        assert_eq!(parts("!(defined(A))&&(B||C)", true), [("defined(A)", false), ("B||C", true)]);
        assert_eq!(parts("A||!B", false), [("A", false), ("B", true)]);
        assert_eq!(parts("!A==B", true), [("!A==B", true)]);
    }
}
