//! Builds declarations and constructs. A construct's start and end are made together, so they always match.

use std::fmt::{self, Display};

use itertools::Itertools;

use crate::edit::Fix;
use crate::sema::{Node, Redeclaration};

/// The specification part of a BLOCK. It is written in the order that Fortran demands.
#[derive(Clone, Default)]
pub struct Declarations {
    imports: Vec<String>,
    intrinsics: Vec<String>,
    /// Each type with a declarator.
    variables: Vec<(String, String)>,
    others: Vec<String>,
}

impl Declarations {
    /// `declarator` is a name, with any shape.
    pub fn variable(&mut self, type_text: impl Into<String>, declarator: impl Into<String>) -> &mut Self {
        self.variables.push((type_text.into(), declarator.into()));
        self
    }

    pub fn variables(&mut self, type_text: &str, declarators: impl IntoIterator<Item: Display>) -> &mut Self {
        self.variables.extend(declarators.into_iter().map(|declarator| (type_text.to_owned(), declarator.to_string())));
        self
    }

    pub fn like(&mut self, name: impl Display, model: &Redeclaration) -> &mut Self {
        self.variable(&model.type_text, format!("{name}{}", model.shape))
    }

    /// Makes a name mean the intrinsic procedure, whatever it means around the BLOCK.
    pub fn intrinsic(&mut self, name: &str) -> &mut Self {
        self.intrinsics.push(name.to_owned());
        self
    }

    /// Imports each name, which is given after its local one.
    pub fn import(&mut self, module: Module, names: &[(impl AsRef<str>, impl AsRef<str>)]) -> &mut Self {
        let mut items = names.iter().map(|(local, name)| match (local.as_ref(), name.as_ref()) {
            (local, name) if local == name => name.to_owned(),
            (local, name) => format!("{local} => {name}"),
        });
        let start = match module {
            Module::OmpLib => "!$ use omp_lib".to_owned(),
            Module::IsoCBinding => "use, intrinsic :: iso_c_binding".to_owned(),
            Module::Named(name) => format!("use {name}"),
        };
        self.imports.push(format!("{start}, only: {}", items.join(", ")));
        self
    }

    /// Any other specification, such as an interface block.
    pub fn specify(&mut self, statements: impl Into<String>) -> &mut Self {
        self.others.push(statements.into());
        self
    }

    pub fn include(&mut self, more: &Self) -> &mut Self {
        self.imports.extend_from_slice(&more.imports);
        self.intrinsics.extend_from_slice(&more.intrinsics);
        self.variables.extend_from_slice(&more.variables);
        self.others.extend_from_slice(&more.others);
        self
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }
}

#[derive(Clone, Copy)]
pub enum Module<'m> {
    OmpLib,
    IsoCBinding,
    Named(&'m str),
}

impl Display for Declarations {
    /// One line for each type, in order of first appearance.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.imports.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        if !self.intrinsics.is_empty() {
            writeln!(f, "intrinsic :: {}", self.intrinsics.iter().format(", "))?;
        }
        let by_type = self.variables.iter().map(|(type_text, declarator)| (type_text, declarator)).into_group_map();
        for type_text in self.variables.iter().map(|(type_text, _)| type_text).unique() {
            writeln!(f, "{type_text} :: {}", by_type[type_text].iter().format(", "))?;
        }
        self.others.iter().try_for_each(|statements| f.write_str(&lines(statements)))
    }
}

/// The code before and after some other code. Each half is whole lines.
#[derive(Clone, Default)]
#[must_use]
pub struct Frame {
    open: String,
    close: String,
}

impl Frame {
    pub fn new(open: impl AsRef<str>, close: impl AsRef<str>) -> Self {
        Self { open: lines(open.as_ref()), close: lines(close.as_ref()) }
    }

    /// Nothing, if there is nothing to declare.
    pub fn block(declarations: &Declarations) -> Self {
        match declarations.to_string() {
            text if text.is_empty() => Self::default(),
            text => Self::new(format!("block\n{text}"), "end block"),
        }
    }

    /// A BLOCK that `exit name` leaves.
    pub fn named_block(name: &str) -> Self {
        Self::new(format!("{name}: block"), format!("end block {name}"))
    }

    /// Gives each selector, which comes second, a name. Nothing, if there are none.
    pub fn associate(pairs: impl IntoIterator<Item = (impl Display, impl Display)>) -> Self {
        match pairs.into_iter().map(|(name, selector)| format!("{name} => {selector}")).join(", ") {
            list if list.is_empty() => Self::default(),
            list => Self::new(format!("associate ({list})"), "end associate"),
        }
    }

    pub fn when(condition: impl Display) -> Self {
        Self::new(format!("if ({condition}) then"), "end if")
    }

    /// `header` is a DO statement.
    pub fn repeat(header: impl AsRef<str>) -> Self {
        Self::new(header, "end do")
    }

    pub fn directive(name: &str, clauses: impl Display) -> Self {
        Self::new(format!("!$omp {name} {clauses}").trim_end(), format!("!$omp end {name}"))
    }

    /// Adds statements that run just before what it holds.
    pub fn first(mut self, statements: impl AsRef<str>) -> Self {
        self.open += &lines(statements.as_ref());
        self
    }

    /// Adds statements that run just after what it holds.
    pub fn last(mut self, statements: impl AsRef<str>) -> Self {
        self.close.insert_str(0, &lines(statements.as_ref()));
        self
    }

    pub fn holding(self, inner: Self) -> Self {
        self.first(inner.open).last(inner.close)
    }

    /// Hides it from a build without OpenMP.
    pub fn only_with_openmp(self) -> Self {
        Self { open: only_with_openmp(self.open), close: only_with_openmp(self.close) }
    }

    pub fn open(&self) -> &str {
        &self.open
    }

    pub fn close(&self) -> &str {
        &self.close
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.close.is_empty()
    }

    pub fn around(&self, statements: impl AsRef<str>) -> String {
        [self.open.as_str(), &lines(statements.as_ref()), &self.close].concat()
    }
}

/// Hides statements from a build without OpenMP.
pub fn only_with_openmp(statements: impl AsRef<str>) -> String {
    let sentinel = |line: &str| if line.starts_with("!$") { "" } else { "!$ " };
    statements.as_ref().lines().flat_map(|line| [sentinel(line), line, "\n"]).collect()
}

impl Fix {
    /// Puts a frame around the statements from `first` to `last`, inside any that this fix has put there.
    pub fn enclose(&mut self, first: Node, last: Node, frame: &Frame) -> &mut Self {
        self.before(first, frame.open()).close(last, first, frame.close())
    }

    /// Puts a frame around all that stands between two statements.
    pub fn enclose_between(&mut self, start: Node, end: Node, frame: &Frame) -> &mut Self {
        self.after(start, frame.open()).before(end, frame.close())
    }
}

fn lines(code: &str) -> String {
    if code.is_empty() || code.ends_with('\n') { code.to_owned() } else { format!("{code}\n") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_come_in_the_order_of_the_standard() {
        let mut declarations = Declarations::default();
        declarations.specify("pointer (p, x)").variable("real", "x(2)").variable("integer", "i").variable("real", "y");
        declarations.intrinsic("loc").import(Module::Named("m"), &[("a", "a"), ("b", "c")]);
        let expected = "use m, only: a, b => c\nintrinsic :: loc\nreal :: x(2), y\ninteger :: i\npointer (p, x)\n";
        assert_eq!(declarations.to_string(), expected);
    }

    #[test]
    fn frames_close_in_the_reverse_order_and_empty_ones_vanish() {
        let frame = Frame::when("c").first("a = 1").last("a = 2").holding(Frame::block(&Declarations::default()));
        let frame = frame.holding(Frame::directive("single", "")).only_with_openmp();
        let expected = "!$ if (c) then\n!$ a = 1\n!$omp single\nx = a\n!$omp end single\n!$ a = 2\n!$ end if\n";
        assert_eq!(frame.around("x = a"), expected);
    }
}
