//! Follows cpp and fypp lines: which arm the scan is in, and which names are macros.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::arms::{Arm, Arms, Fact, Test};
use super::condition::{self, Knowledge};
use super::words::{names, split_word, words};
use super::{Class, MAX_DEPTH, Reading};
use crate::Refusal;

/// What a macro can stand for, over all its definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Macro {
    /// A constant, with its value if that is one integer under every arm.
    Constant(Option<i64>),
    /// A comment or a directive, and so no Fortran.
    Remark,
    Other,
}

pub type Macros = FxHashMap<String, Macro>;

/// What a preprocessor line means to the scan.
pub enum Effect<'a> {
    Statement(Class),
    Include(String),
    /// A line marker; an empty file name keeps the current one.
    Marker(usize, &'a str),
    None,
}

struct Conditional {
    outer: Arm,
    /// That the earlier arms were not taken.
    passed: Vec<Fact>,
    /// An earlier arm is known to be taken, or the whole conditional is dead.
    settled: bool,
    /// A `Class::If` was given for it.
    open: bool,
    live: bool,
}

pub struct Preprocessor {
    pub arms: Arms,
    pub macros: Macros,
    pub arm: Arm,
    conditionals: Vec<Conditional>,
    known: BTreeMap<String, Option<String>>,
    changes: FxHashMap<String, usize>,
    trust_defines: bool,
    templates: usize,
}

impl Preprocessor {
    pub fn new(reading: &Reading) -> Self {
        let defined = reading.macros.iter().filter_map(|(name, body)| Some((name.clone(), meaning(body.as_ref()?))));
        Self {
            arms: Arms::default(),
            macros: defined.collect(),
            arm: Arm::default(),
            conditionals: Vec::new(),
            known: reading.macros.clone(),
            changes: FxHashMap::default(),
            trust_defines: reading.trust_defines,
            templates: 0,
        }
    }

    /// Whether the current line may be compiled.
    pub fn is_live(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.live)
    }

    /// Whether a macro or a template expression hides part of a statement.
    pub fn hides(&self, text: &str) -> bool {
        let templated =
            memchr::memchr(b'{', text.as_bytes()).is_some() && ["${", "#{", "@{"].iter().any(|t| text.contains(t));
        templated
            || (!self.macros.is_empty()
                && words(text).any(|word| matches!(self.macros.get(word), Some(Macro::Remark | Macro::Other))))
    }

    pub fn follow<'a>(&mut self, line: &'a str) -> Result<Effect<'a>, Refusal> {
        if self.conditionals.len() > MAX_DEPTH {
            return Err(Refusal(format!("conditionals nest deeper than the limit of {MAX_DEPTH}")));
        }
        Ok(match (line.strip_prefix("#:"), line.strip_prefix('#')) {
            (Some(template), _) => self.follow_template(split_word(template.trim_ascii_start()).0),
            (_, Some(directive)) if directive.starts_with('!') => Effect::None,
            (_, Some(directive)) => self.follow_cpp(directive.trim_ascii()),
            _ => self.if_live(Class::Template),
        })
    }

    fn if_live(&self, class: Class) -> Effect<'static> {
        if self.is_live() { Effect::Statement(class) } else { Effect::None }
    }

    fn follow_cpp<'a>(&mut self, directive: &'a str) -> Effect<'a> {
        let (word, rest) = split_word(directive);
        if word.starts_with(|first: char| first.is_ascii_digit()) && self.is_live() {
            return marker(word, rest);
        }
        let (name, after_name) = split_word(rest);
        match word.to_ascii_lowercase().as_str() {
            "if" => self.open().test(&condition::normalise(rest)),
            "ifdef" => self.open().test(&format!("defined({name})")),
            "ifndef" => self.open().test(&format!("!defined({name})")),
            "elif" => self.test(&condition::normalise(rest)),
            "else" => self.enter(Some(true), Vec::new(), Vec::new()),
            "endif" => self.close(),
            _ if !self.is_live() => Effect::None,
            "define" if rest[name.len()..].starts_with('(') => self.define(name, Some(rest)),
            "define" => self.define(name, Some(after_name)),
            "undef" => self.define(name, None),
            "include" => Effect::Include(rest.split(['"', '\'', '<', '>']).nth(1).unwrap_or(rest).to_owned()),
            "line" => marker(name, after_name),
            _ => Effect::Statement(Class::Preprocessor),
        }
    }

    fn follow_template(&mut self, word: &str) -> Effect<'static> {
        self.templates += 1;
        let test = Test::Template { id: self.templates, repeats: !matches!(word, "if" | "elif") };
        let (taken, passed) = (vec![(test.clone(), true)], vec![(test, false)]);
        match word {
            "if" | "for" | "call" | "block" => self.open().enter(None, taken, passed),
            "def" | "mute" => self.open().enter(Some(false), taken, passed),
            "elif" | "nextarg" | "contains" => self.enter(None, taken, passed),
            "else" => self.enter(Some(true), Vec::new(), Vec::new()),
            _ if word.starts_with("end") => self.close(),
            "include" => self.if_live(Class::Template),
            _ => self.if_live(Class::Preprocessor),
        }
    }

    fn open(&mut self) -> &mut Self {
        let settled = !self.is_live();
        self.conditionals.push(Conditional { outer: self.arm, passed: Vec::new(), settled, open: false, live: false });
        self
    }

    fn cpp_test(&self, text: &str) -> Test {
        Test::Cpp(text.to_owned(), words(text).filter_map(|word| self.changes.get(word)).sum())
    }

    fn test(&mut self, text: &str) -> Effect<'static> {
        self.arm = self.conditionals.last().map_or(self.arm, |conditional| conditional.outer);
        let [taken, passed] = [true, false].map(|holds| {
            condition::parts(text, holds).into_iter().map(|(part, holds)| (self.cpp_test(part), holds)).collect()
        });
        self.enter(condition::evaluate(text, self), taken, passed)
    }

    /// Starts the next arm of the innermost conditional.
    fn enter(&mut self, truth: Option<bool>, taken: Vec<Fact>, passed: Vec<Fact>) -> Effect<'static> {
        let Some(conditional) = self.conditionals.last_mut() else { return Effect::None };
        conditional.live = !conditional.settled && truth != Some(false);
        if !conditional.live {
            return Effect::Statement(Class::Preprocessor);
        }
        self.arm = self.arms.narrow(conditional.outer, &conditional.passed);
        conditional.settled = truth.is_some();
        let class = match (conditional.open, truth) {
            (true, _) => Class::Else { last: truth.is_some() },
            (false, None) => Class::If,
            (false, Some(_)) => Class::Preprocessor,
        };
        if truth.is_none() {
            self.arm = self.arms.narrow(self.arm, &taken);
            conditional.passed.extend(passed);
            conditional.open = true;
        }
        Effect::Statement(class)
    }

    fn close(&mut self) -> Effect<'static> {
        let Some(conditional) = self.conditionals.pop() else { return Effect::None };
        self.arm = conditional.outer;
        Effect::Statement(if conditional.open { Class::EndIf } else { Class::Preprocessor })
    }

    fn define(&mut self, name: &str, body: Option<&str>) -> Effect<'static> {
        let certain = self.arm == Arm::default();
        *self.changes.entry(name.to_owned()).or_default() += 1;
        self.known.remove(name);
        if certain && self.trust_defines {
            self.known.insert(name.to_owned(), body.map(str::to_owned));
        }
        if let Some(new) = body.map(meaning) {
            let merged = match (self.macros.get(name), new) {
                (None | Some(Macro::Remark), Macro::Remark) => Macro::Remark,
                (Some(Macro::Other | Macro::Remark), _) | (_, Macro::Other | Macro::Remark) => Macro::Other,
                (old, _) if certain && old.is_none_or(|old| *old == new) => new,
                _ => Macro::Constant(None),
            };
            self.macros.insert(name.to_owned(), merged);
        }
        Effect::Statement(Class::Preprocessor)
    }
}

impl Knowledge for Preprocessor {
    fn is_defined(&self, name: &str) -> Option<bool> {
        let given = self.known.get(name).map(Option::is_some);
        given.or_else(|| self.arms.outcome(self.arm, &self.cpp_test(&format!("defined({name})"))))
    }

    fn value(&self, name: &str) -> Option<i64> {
        self.known.get(name)?.as_ref().map_or(Some(0), |body| body.parse().ok())
    }
}

/// Only a body that is one operand is a constant: with `1+2`, the text around it would change its value.
fn meaning(body: &str) -> Macro {
    let is_number = body.starts_with(|c: char| c.is_ascii_digit()) && !body.contains(['+', '-', '*', '/', ',', ' ']);
    let is_bracketed = super::words::group_len(body) == Some(body.len()) && body.starts_with('(');
    // The body of a macro with arguments comes with its name and their list.
    let arguments = split_word(body).1;
    let replacement = super::words::group_len(arguments)
        .filter(|_| arguments.starts_with('('))
        .map_or(body, |length| &arguments[length..]);
    if replacement.trim_ascii_start().starts_with('!') {
        Macro::Remark
    } else if (is_number || is_bracketed) && names(body).next().is_none() {
        Macro::Constant(body.trim_matches(['(', ')']).parse().ok())
    } else {
        Macro::Other
    }
}

fn marker<'a>(number: &str, rest: &'a str) -> Effect<'a> {
    let Ok(line) = number.parse::<u32>() else { return Effect::Statement(Class::Preprocessor) };
    let file = rest
        .strip_prefix('"')
        .and_then(|name| memchr::memrchr(b'"', name.as_bytes()).map(|end| &name[..end]))
        .unwrap_or("");
    Effect::Marker(line as usize, file)
}
