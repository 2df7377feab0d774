//! What the conditions around a statement say.

use crate::sema::Node;
use crate::source::Class;
use crate::syntax::{Construct, Expr, ExprKind, Head, Stmt};

impl<'a> Node<'a> {
    /// The conditions of the IF constructs whose first branch holds this statement, from the innermost.
    pub fn guards(self) -> impl Iterator<Item = (Self, &'a Expr)> {
        let holds_it_in_first_branch = move |outer: &Node| {
            let mut before = outer.children().take_while(|child| child.id <= self.id);
            !before.any(|child| child.class == Class::Code && child.head() == Head::Branch)
        };
        let constructs = self.ancestors().filter(|outer| outer.opens(Construct::If)).filter(holds_it_in_first_branch);
        [self].into_iter().chain(constructs).filter_map(|node| match node.syntax() {
            Stmt::If { condition, .. } => Some((node, condition)),
            _ => None,
        })
    }

    /// The first arguments for which an inquiry intrinsic, such as `present`, must hold if a condition does.
    pub fn affirmed<'e>(self, condition: &'e Expr, inquiry: &str) -> Vec<&'e Expr> {
        match &condition.kind {
            ExprKind::Paren(inner) => self.affirmed(inner, inquiry),
            ExprKind::Binary(left, operator, right) if operator.lower() == ".and." => {
                [self.affirmed(left, inquiry), self.affirmed(right, inquiry)].concat()
            }
            ExprKind::Apply(function, arguments) if function.name() == Some(inquiry) && self.is_intrinsic(inquiry) => {
                arguments.iter().take(1).map(Expr::value).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Those for which it holds whenever this statement runs.
    pub fn known_to_be(self, inquiry: &'static str) -> impl Iterator<Item = &'a Expr> {
        self.guards().flat_map(move |(node, condition)| node.affirmed(condition, inquiry))
    }
}
