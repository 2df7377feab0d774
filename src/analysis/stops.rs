//! Statements that end the program, at once or when their kernel has finished.

use crate::omp::Leaf;
use crate::sema::{Callee, Node};
use crate::syntax::{Construct, ExprKind, Head, Stmt};

impl Node<'_> {
    pub fn stops(self) -> bool {
        self.head() == Head::Action && matches!(self.syntax().action(), Stmt::Stop { .. })
    }

    /// Whether it runs only where `omp_is_initial_device()` holds, under any name.
    pub fn is_host_only(self) -> bool {
        const ROUTINE: &str = "omp_is_initial_device";
        self.guards().any(|(node, condition)| match &condition.kind {
            ExprKind::Apply(function, arguments) => match node.callee(function, arguments) {
                Some(Callee::Library(name)) => name == ROUTINE,
                Some(Callee::Unknown) => function.name() == Some(ROUTINE),
                _ => false,
            },
            _ => false,
        })
    }

    /// Whether it stands in for a STOP: as a construct that stops where it runs on the host, or as an assignment to
    /// a flag on which the host stops after the kernel, in the BLOCK that declares it.
    pub fn stands_for_stop(self) -> bool {
        let Stmt::Assignment { target, .. } = self.syntax() else {
            return self.children().next().is_some_and(|first| first.stops() && first.is_host_only());
        };
        let kernel = self.enclosing_regions().find(|region| region.has(Leaf::Target));
        kernel.zip(target.base()).is_some_and(|(kernel, flag)| {
            let block = self.variable(flag).ok().map(|flag| flag.scope).filter(|scope| scope.opens(Construct::Block));
            let following = self.span_of(kernel.last + 1..block.map_or(kernel.last, |block| block.last().id));
            let mut tests = following.filter(|node| node.stops());
            tests.any(|test| test.reads(flag.lower()))
        })
    }
}
