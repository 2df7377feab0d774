//! Statements that end the program, at once or when their kernel has finished.

use crate::omp::Leaf;
use crate::sema::{Callee, Node};
use crate::source::Class;
use crate::syntax::{Expr, ExprKind, Head, Stmt};

impl Node<'_> {
    pub fn stops(self) -> bool {
        self.head() == Head::Action && matches!(self.syntax().action(), Stmt::Stop { .. })
    }

    /// Whether it runs only where `omp_is_initial_device()` holds, under any name.
    pub fn is_host_only(self) -> bool {
        let tests_for_host = |node: Node| match node.syntax() {
            Stmt::If { condition: Expr { kind: ExprKind::Apply(function, arguments), .. }, .. } => {
                const ROUTINE: &str = "omp_is_initial_device";
                match node.callee(function, arguments) {
                    Some(Callee::Library(name)) => name == ROUTINE,
                    Some(Callee::Unknown) => function.name() == Some(ROUTINE),
                    _ => false,
                }
            }
            _ => false,
        };
        let holds_it_in_first_branch = |outer: Node| {
            let mut before = outer.children().take_while(|child| child.id <= self.id);
            !before.any(|child| child.class == Class::Code && child.head() == Head::Branch)
        };
        tests_for_host(self) || self.ancestors().any(|outer| tests_for_host(outer) && holds_it_in_first_branch(outer))
    }

    /// Whether it stands in for a STOP: as a construct that stops where it runs on the host, or as an assignment to
    /// a flag on which the host stops just after the kernel.
    pub fn stands_for_stop(self) -> bool {
        let Stmt::Assignment { target, .. } = self.syntax() else {
            return self.children().next().is_some_and(|first| first.stops() && first.is_host_only());
        };
        let kernel = self.enclosing_regions().find(|region| region.has(Leaf::Target));
        kernel.zip(target.base()).is_some_and(|(kernel, flag)| {
            let following = self.span_of(kernel.last + 1..self.unit().last().id);
            let mut tests =
                following.filter(|node| !matches!(node.syntax(), Stmt::Plain)).take_while(|node| node.stops());
            tests.any(|test| test.reads(flag.lower()))
        })
    }
}
