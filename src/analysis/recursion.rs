//! Which procedures can call themselves.

use std::cell::RefCell;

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

    /// The path-based search for strongly connected components, without recursion of its own.
    fn find_cycles(&self, start: Node) {
        let mut settled = self.recursive.borrow_mut();
        let (mut open, mut component_starts) = (Vec::new(), Vec::new());
        let mut positions: FxHashMap<NodeKey, usize> = FxHashMap::default();
        let mut calls_itself = Vec::new();
        let mut path = vec![(None, vec![start])];
        while let Some((caller, callees)) = path.last_mut() {
            match (callees.pop(), *caller) {
                (Some(callee), _) if settled.contains_key(&callee.key()) => {}
                (Some(callee), _) if let Some(&position) = positions.get(&callee.key()) => {
                    calls_itself[position] = true;
                    component_starts.truncate(component_starts.partition_point(|&first| first <= position));
                }
                (Some(callee), _) => {
                    positions.insert(callee.key(), open.len());
                    component_starts.push(open.len());
                    path.push((Some(open.len()), callee.own_edges().flat_map(|edge| edge.targets).collect()));
                    open.push(callee.key());
                    calls_itself.push(false);
                }
                (None, finished) => {
                    path.pop();
                    if let Some(first) = component_starts.pop_if(|first| Some(*first) == finished) {
                        let is_cycle = calls_itself.drain(first..).any(|is_called| is_called);
                        settled.extend(open.drain(first..).map(|member| (member, is_cycle)));
                    }
                }
            }
        }
    }
}
