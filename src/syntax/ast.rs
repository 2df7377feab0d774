//! The parts of statements and expressions.

use std::fmt;

use super::fragment::Fragment;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub text: Fragment,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Category),
    Name,
    /// A subscripted name, a substring, a function reference or a structure constructor.
    Apply(Box<Expr>, Vec<Expr>),
    Member(Box<Expr>, Fragment),
    Unary(Fragment, Box<Expr>),
    Binary(Box<Expr>, Fragment, Box<Expr>),
    Paren(Box<Expr>),
    Array(Option<Box<TypeSpec>>, Vec<Expr>),
    ImpliedDo(Vec<Expr>, Box<Counter>),
    /// `first:last:step`, in a subscript or a declaration.
    Range([Option<Box<Expr>>; 3]),
    /// `name=value`, in an argument list.
    Keyword(Fragment, Box<Expr>),
    /// `*` or `..`, for a size or a rank.
    Assumed,
    Null,
}

impl Expr {
    /// In lower case, if the expression is only a name.
    pub fn name(&self) -> Option<&str> {
        matches!(self.kind, ExprKind::Name).then(|| self.text.lower())
    }

    /// The name that a designator or a function reference starts with.
    pub fn base(&self) -> Option<&Fragment> {
        match &self.kind {
            ExprKind::Name => Some(&self.text),
            ExprKind::Apply(inner, _) | ExprKind::Member(inner, _) => inner.base(),
            _ => None,
        }
    }

    /// An argument without its keyword.
    pub fn value(&self) -> &Self {
        match &self.kind {
            ExprKind::Keyword(_, value) => value,
            _ => self,
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Name | ExprKind::Assumed | ExprKind::Null => Vec::new(),
            ExprKind::Apply(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
            ExprKind::Member(inner, _)
            | ExprKind::Unary(_, inner)
            | ExprKind::Paren(inner)
            | ExprKind::Keyword(_, inner) => {
                vec![inner]
            }
            ExprKind::Binary(left, _, right) => vec![left, right],
            ExprKind::Array(_, items) => items.iter().collect(),
            ExprKind::ImpliedDo(items, counter) => counter.bounds().chain(items).collect(),
            ExprKind::Range(parts) => parts.iter().flatten().map(|part| &**part).collect(),
        }
    }

    /// The text, bracketed unless it is a single operand.
    pub fn operand(&self) -> String {
        match self.kind {
            ExprKind::Unary(..) | ExprKind::Binary(..) => format!("({self})"),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// The argument that is given by keyword or at a position.
pub fn argument<'a>(arguments: &'a [Expr], position: usize, keyword: &str) -> Option<&'a Expr> {
    let is_it = |&(at, argument): &(usize, &Expr)| match &argument.kind {
        ExprKind::Keyword(name, _) => name.lower() == keyword,
        _ => at == position,
    };
    arguments.iter().enumerate().find(is_it).map(|(_, argument)| argument.value())
}

/// `index = first, last, step` in a loop, or the same with colons in a FORALL or DO CONCURRENT header.
#[derive(Clone, Debug)]
pub struct Counter {
    pub index: Expr,
    pub first: Expr,
    pub last: Expr,
    pub step: Option<Expr>,
}

impl Counter {
    pub fn bounds(&self) -> impl Iterator<Item = &Expr> {
        [&self.first, &self.last].into_iter().chain(&self.step)
    }

    /// The number of iterations, if the bounds have values.
    pub fn trips(&self, value: impl Fn(&Expr) -> Option<i64>) -> Option<i64> {
        let step = self.step.as_ref().map_or(Some(1), &value)?;
        Some(value(&self.last)?.checked_sub(value(&self.first)?)?.checked_add(step)?.checked_div(step)?.max(0))
    }
}

/// The header of a FORALL or a DO CONCURRENT.
#[derive(Clone, Debug)]
pub struct Concurrent {
    /// The type that the header gives its indices.
    pub index_type: Option<Fragment>,
    pub counters: Vec<Counter>,
    pub mask: Option<Expr>,
    /// The variables that `local`, `local_init` and `reduce` give each iteration a copy of.
    pub locals: Vec<(Locality, Expr)>,
    pub shared: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Locality {
    Local,
    LocalInit,
    /// With its operator.
    Reduce(Fragment),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Integer,
    Real,
    Complex,
    Logical,
    Character,
    Derived,
    Polymorphic,
    Procedure,
}

impl Category {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Real | Self::Complex)
    }
}

#[derive(Clone, Debug)]
pub struct TypeSpec {
    pub category: Category,
    pub text: Fragment,
    /// A derived type's name, or a procedure's interface.
    pub name: Option<Fragment>,
    /// What the brackets after the type's keyword or name hold: kind and length.
    pub parameters: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Fragment,
    /// With its dimensions and its initial value.
    pub text: Fragment,
    pub dimensions: Option<Vec<Expr>>,
    /// `*8`, after the name.
    pub length: Option<Fragment>,
    pub value: Option<Expr>,
}

/// A type declaration, or a statement that gives attributes.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub type_spec: Option<TypeSpec>,
    /// In lower case and without blanks, such as `intent(in)`.
    pub attributes: Vec<String>,
    pub dimensions: Option<Vec<Expr>>,
    pub declarators: Vec<Declarator>,
}

#[derive(Clone, Debug)]
pub struct Use {
    pub module: Fragment,
    /// Local names, each with its name in the module.
    pub names: Vec<(Fragment, Fragment)>,
}

/// A `subroutine` or `function` statement.
#[derive(Clone, Debug)]
pub struct Header {
    pub dummies: Vec<Fragment>,
    /// A function's result variable.
    pub result: Option<Fragment>,
    pub type_spec: Option<TypeSpec>,
    /// `pure`, `elemental`, `recursive` and their like.
    pub prefixes: Vec<Fragment>,
    /// The name in `bind(c, name=...)`, in lower case.
    pub label: Option<String>,
}

/// The statement after `if (...)`, `where (...)` or `forall (...)` on the same line.
#[derive(Clone, Debug)]
pub struct Action {
    pub syntax: Stmt,
    pub text: Fragment,
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Assignment {
        target: Expr,
        value: Expr,
    },
    PointerAssignment {
        target: Expr,
        value: Expr,
    },
    Call {
        callee: Expr,
        arguments: Vec<Expr>,
    },
    /// Without an action, it opens a construct; so do `Where` and `Forall`.
    If {
        condition: Expr,
        action: Option<Box<Action>>,
    },
    Where {
        mask: Expr,
        action: Option<Box<Action>>,
    },
    Forall {
        header: Concurrent,
        action: Option<Box<Action>>,
    },
    /// `else`, `else if`, `elsewhere`, `case` and their like, with their tests. The default branch has none.
    Branch(Vec<Expr>),
    Do(Box<Counter>),
    DoWhile(Option<Expr>),
    DoConcurrent(Concurrent),
    SelectCase(Expr),
    /// ASSOCIATE, SELECT TYPE or SELECT RANK: each name with its selector.
    Association(Vec<(Fragment, Expr)>),
    Cycle(Option<Fragment>),
    Exit(Option<Fragment>),
    Return,
    /// Any branch to a label, with the expressions that choose the label.
    Goto(Vec<Expr>),
    Stop {
        code: Option<Expr>,
        quiet: Option<Expr>,
    },
    /// With every expression in it.
    Io(Vec<Expr>),
    /// `allocate`, `deallocate` or `nullify`, with its objects and options.
    Allocation(Vec<Expr>),
    Declaration(Declaration),
    /// `pointer (p, a(n))`: each integer with the variable whose address it holds.
    CrayPointers(Vec<(Fragment, Declarator)>),
    Use(Use),
    /// Types with the first letters that they cover; none for `implicit none`.
    Implicit(Vec<(TypeSpec, String)>),
    Header(Header),
    /// It has no parts of interest: `continue`, `block`, an end, a directive.
    Plain,
    /// It was not understood.
    Opaque,
}

impl Stmt {
    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Opaque)
    }

    /// Whether it may go on elsewhere than at the next statement.
    pub fn jumps(&self) -> bool {
        matches!(self.action(), Self::Cycle(_) | Self::Exit(_) | Self::Goto(_) | Self::Return | Self::Stop { .. })
    }

    /// What a one-line IF does, or else the statement itself.
    pub fn action(&self) -> &Self {
        match self {
            Self::If { action: Some(action), .. } => &action.syntax,
            _ => self,
        }
    }

    /// Whether it changes which memory a name stands for.
    pub fn rebinds(&self) -> bool {
        matches!(self.action(), Self::Allocation(_) | Self::PointerAssignment { .. })
    }
}

impl TypeSpec {
    /// The type that a lower-case name has without any declaration or IMPLICIT statement.
    pub fn default_for(name: &str) -> Self {
        let is_integer = name.starts_with(|first| ('i'..='n').contains(&first));
        let (category, text) = if is_integer { (Category::Integer, "integer") } else { (Category::Real, "real") };
        Self { category, text: Fragment::new(text), name: None, parameters: Vec::new() }
    }
}
