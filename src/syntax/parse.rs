//! Runs tree-sitter on one statement, set in the smallest program that can hold it.

use std::cell::RefCell;

use tree_sitter::Parser;

use super::ast::{Expr, Stmt};
use super::fragment::Fragment;
use super::head::{Construct, Head};
use super::lower::Lower;
use crate::source::words::split_word;

/// Fortran 2023 allows a million characters, but tree-sitter is slow to give up on that much bad input.
const MAX_STATEMENT_BYTES: usize = 64 << 10;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_fortran::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        parser
    });
}

pub fn statement(text: &Fragment, head: Head) -> Stmt {
    let (word, rest) = split_word(text.lower());
    let (before, after) = match head {
        Head::Assignment => ("if(a)", String::new()),
        Head::Action if word == "continue" => return Stmt::Plain,
        Head::Specification if word == "format" => return Stmt::Plain,
        Head::Specification if word == "enumerator" => ("enum,bind(c)\n", "end enum\n".to_owned()),
        // Among executable statements, one Cray pointer would pass for a function reference.
        Head::Specification if word == "pointer" => ("module m\n", String::new()),
        Head::Action | Head::Specification => ("", String::new()),
        Head::Open(Construct::Procedure) => ("", "end\n".to_owned()),
        Head::Open(Construct::Do) => ("", "end do\n".to_owned()),
        Head::LabelledDo(label) => ("", format!("{label} continue\n")),
        Head::Open(Construct::If) => ("", "end if\n".to_owned()),
        Head::Open(Construct::Select) => ("", "end select\n".to_owned()),
        Head::Open(Construct::Where) => ("", "end where\n".to_owned()),
        Head::Open(Construct::Forall) => ("", "end forall\n".to_owned()),
        Head::Open(Construct::Associate) => ("", "end associate\n".to_owned()),
        Head::Branch => match (word, split_word(rest).0) {
            ("elsewhere", _) | ("else", "where") => ("where(a)\n", "end where\n".to_owned()),
            ("else" | "elseif", _) => ("if(a)then\n", "end if\n".to_owned()),
            ("case", _) => ("select case(a)\n", "end select\n".to_owned()),
            _ => return Stmt::Opaque,
        },
        Head::Unknown => return Stmt::Opaque,
        Head::Open(_) | Head::ModuleProcedure | Head::End(_) | Head::Contains | Head::Other => return Stmt::Plain,
    };
    parse(before, text, &after, |lower, node| lower.statement(node)).unwrap_or(Stmt::Opaque)
}

/// Parses an expression, such as the argument of a clause.
pub fn expression(text: &Fragment) -> Option<Expr> {
    parse("a=", text, "", |lower, node| lower.expr(node.child_by_field_name("right")?, 0))
}

fn parse<T>(
    before: &str,
    text: &Fragment,
    after: &str,
    read: impl Fn(&Lower, tree_sitter::Node) -> Option<T>,
) -> Option<T> {
    if text.span().len() > MAX_STATEMENT_BYTES {
        return None;
    }
    let program = [before, text.lower(), "\n", after, "end\n"].concat();
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(&program, None))?;
    if tree.root_node().has_error() {
        return None;
    }
    let start = before.len() + text.lower().len() - super::construct_name(text.lower()).1.len();
    let lower = Lower { text, offset: before.len() };
    let first_token = tree.root_node().descendant_for_byte_range(start, start + 1)?;
    read(&lower, std::iter::successors(Some(first_token), tree_sitter::Node::parent).find(|&node| is_statement(node))?)
}

/// Whether a node is a whole statement, and not a part of one that starts at the same place.
fn is_statement(node: tree_sitter::Node) -> bool {
    match node.kind() {
        "subroutine_call" | "variable_declaration" | "variable_modification" | "cray_pointer_declaration" => true,
        kind => kind.ends_with("_statement") || kind.ends_with("_clause"),
    }
}
