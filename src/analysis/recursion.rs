//! Which procedures can call themselves.

use std::cell::RefCell;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::sema::{Node, NodeKey};

/// Remembers what is known about the calls of one file's procedures, and of those that they reach.
#[derive(Default)]
pub struct CallGraph {
    recursive: RefCell<FxHashMap<NodeKey, bool>>,
}

impl CallGraph {
    /// Whether a procedure is declared recursive, or can reach itself through calls that can be followed.
    pub fn is_recursive(&self, procedure: Node) -> bool {
        if !self.recursive.borrow().contains_key(&procedure.key()) {
            self.find_cycles(procedure);
        }
        procedure.has_prefix("recursive") || self.recursive.borrow()[&procedure.key()]
    }

    /// Settles every procedure that one leads to. Those that are settled already lead to none of the others.
    fn find_cycles(&self, start: Node) {
        let mut settled = self.recursive.borrow_mut();
        let mut graph = DiGraph::<Node, ()>::new();
        let mut unread = vec![graph.add_node(start)];
        let mut vertices = FxHashMap::from_iter([(start.key(), unread[0])]);
        while let Some(caller) = unread.pop() {
            let callees = graph[caller].own_edges().flat_map(|edge| edge.targets);
            for callee in callees.filter(|callee| !settled.contains_key(&callee.key())) {
                let vertex = *vertices.entry(callee.key()).or_insert_with(|| {
                    let vertex = graph.add_node(callee);
                    unread.push(vertex);
                    vertex
                });
                graph.add_edge(caller, vertex, ());
            }
        }
        for component in kosaraju_scc(&graph) {
            let is_cycle = component.len() > 1 || graph.contains_edge(component[0], component[0]);
            settled.extend(component.into_iter().map(|member| (graph[member].key(), is_cycle)));
        }
    }
}
