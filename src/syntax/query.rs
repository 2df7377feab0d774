//! Applies `queries/statements.scm`.
//!
//! Compiling any query for this grammar takes tree-sitter 10 ms, several times the cost of rewriting a
//! small file. The patterns are single node types, so they are matched through a table instead.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

const STATEMENTS: &str = include_str!("../../queries/statements.scm");

/// The name under which the query captures a node.
pub fn capture(node: Node) -> Option<&'static str> {
    static CAPTURES: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| STATEMENTS.lines().filter_map(|line| line.strip_prefix('(')?.split_once(") @")).collect());
    CAPTURES.get(node.kind()).copied()
}

#[cfg(test)]
mod tests {
    use tree_sitter::{Parser, Query, QueryCursor, StreamingIterator};

    use super::*;

    #[test]
    fn the_table_agrees_with_the_query_engine() {
        let language = tree_sitter_fortran::LANGUAGE.into();
        let query = Query::new(&language, STATEMENTS).unwrap();
        assert_eq!(query.pattern_count(), STATEMENTS.lines().filter(|line| line.contains(") @")).count());
        let text = include_str!("../../corpus/kernels/k_flux8.f90");
        let mut parser = Parser::new();
        parser.set_language(&language).unwrap();
        let tree = parser.parse(text, None).unwrap();
        let mut cursor = QueryCursor::new();
        let mut count = 0;
        cursor.matches(&query, tree.root_node(), text.as_bytes()).for_each(|found| {
            let first = found.captures()[0];
            assert_eq!(capture(first.node), Some(query.capture_names()[first.index as usize]));
            count += 1;
        });
        assert!(count > 50);
    }
}
