//! The variables that a statement reads and writes, and the procedures that it calls.

use std::sync::Arc;

use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Callee, Entity, Node};
use crate::source::Class;
use crate::source::words::names;
use crate::syntax::{Concurrent, Expr, ExprKind, Fragment, Head, Locality, Parsed, Stmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Only its shape, kind or status is used.
    Inquire,
    Read,
    /// All that the designator names is defined or made undefined, if the statement runs.
    Write,
    /// It is not read, and its leading elements are written: an explicit-shape `intent(out)` dummy takes it.
    Overwrite,
    /// It may be read, and may be written.
    Update,
}

impl Mode {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Overwrite | Self::Update)
    }
}

#[derive(Clone, Copy)]
pub struct Access<'e> {
    /// The variable that the designator starts with.
    pub name: &'e Fragment,
    pub designator: &'e Expr,
    pub mode: Mode,
}

/// What is known of a call without its callee's statements.
#[derive(Clone, PartialEq)]
pub enum CallKind {
    Intrinsic(Intrinsic),
    /// With its name in the library, such as `omp_get_thread_num`.
    Library(String),
    Constructor,
    Procedure {
        is_pure: bool,
    },
    /// A defined operator or assignment, or a finaliser.
    Operation {
        is_pure: bool,
    },
    /// See [`Callee::Unknown`].
    Unknown,
}

#[derive(Clone)]
pub struct Call<'e> {
    pub kind: CallKind,
    /// For an operation, the whole of it or what it assigns to.
    pub name: &'e Expr,
    /// An operator has none, and an assignment only its value.
    pub arguments: &'e [Expr],
    /// The whole function reference; `None` for a CALL statement or an operation.
    pub reference: Option<&'e Expr>,
}

impl Call<'_> {
    pub fn is_intrinsic(&self) -> bool {
        matches!(self.kind, CallKind::Intrinsic(_))
    }

    pub fn is_operation(&self) -> bool {
        matches!(self.kind, CallKind::Operation { .. })
    }

    /// Whether the user's code may run.
    pub fn is_procedure(&self) -> bool {
        matches!(self.kind, CallKind::Procedure { .. } | CallKind::Operation { .. } | CallKind::Unknown)
    }

    /// For a function: whether it matters how often it is called.
    pub fn may_have_side_effects(&self) -> bool {
        matches!(
            self.kind,
            CallKind::Procedure { is_pure: false } | CallKind::Operation { is_pure: false } | CallKind::Unknown
        )
    }
}

#[derive(Default)]
pub struct Effects<'e> {
    pub accesses: Vec<Access<'e>>,
    pub calls: Vec<Call<'e>>,
}

impl<'e> Effects<'e> {
    pub fn calls_procedure(&self) -> bool {
        self.calls.iter().any(Call::is_procedure)
    }

    pub fn calls_only_intrinsics(&self) -> bool {
        self.calls.iter().all(Call::is_intrinsic)
    }

    pub fn may_have_side_effects(&self) -> bool {
        self.calls.iter().any(Call::may_have_side_effects)
    }

    pub fn writes(&self) -> impl Iterator<Item = &Access<'e>> + Clone {
        self.accesses.iter().filter(|access| access.mode.writes())
    }
}

self_cell::self_cell!(
    /// A statement's effects, with the syntax that they point into.
    struct Cached {
        owner: Arc<Parsed>,
        #[covariant]
        dependent: Effects,
    }
);

impl<'a> Node<'a> {
    /// For a construct, only those of its opening statement. An opaque statement shows none.
    pub fn effects(self) -> &'a Effects<'a> {
        static NONE: Effects = Effects { accesses: Vec::new(), calls: Vec::new() };
        if matches!(self.syntax(), Stmt::Plain | Stmt::Opaque) {
            return &NONE;
        }
        let cached = self.lasting_fact(|| {
            Cached::new(self.parsed().clone(), |parsed| {
                let mut walker = Walker::new(self, true);
                walker.statement(parsed.syntax());
                walker.effects
            })
        });
        cached.borrow_dependent()
    }

    /// Whether this statement may read the variable of a lower-case name.
    pub fn reads(self, name: &str) -> bool {
        self.effects().accesses.iter().any(|one| one.mode.reads() && one.name.lower() == name)
    }

    /// The lower-case names of the variables that it uses. For a statement that does not parse, all of its names.
    pub fn used_names(self) -> impl Iterator<Item = &'a str> {
        let unparsed = names(if self.syntax().is_opaque() { self.text().lower() } else { "" });
        self.effects().accesses.iter().map(|access| access.name.lower()).chain(unparsed)
    }

    /// Those of evaluating an expression in this statement.
    pub fn effects_of<'e>(self, expr: &'e Expr) -> Effects<'e> {
        let is_walked =
            self.class == Class::Code && self.head() != Head::Specification && expr.text.shares_statement(self.text());
        let mut walker = Walker::new(self, !is_walked || self.effects().calls.iter().any(Call::is_operation));
        walker.expr(expr, Mode::Read);
        walker.effects
    }

    /// The headers of the user's procedures that one of this statement's calls may be. Empty if they are not known.
    pub fn candidates(self, call: &Call) -> Vec<Self> {
        let callee = match (&call.kind, call.reference) {
            (CallKind::Operation { .. }, _) => {
                return self.defined_operation(call.name, call.arguments.first()).unwrap_or_default();
            }
            (CallKind::Procedure { .. }, Some(_)) => self.callee(call.name, call.arguments),
            (CallKind::Procedure { .. }, None) => Some(self.subroutine(call.name)),
            _ => None,
        };
        if let Some(Callee::Procedures(candidates)) = callee { candidates } else { Vec::new() }
    }
}

fn are_pure(candidates: &[Node]) -> bool {
    !candidates.is_empty() && candidates.iter().all(|procedure| procedure.is_pure())
}

struct Walker<'a, 'e> {
    at: Node<'a>,
    effects: Effects<'e>,
    /// Indices of implied DOs and FORALLs, which hide variables of the same name.
    bound: Vec<&'e str>,
    seeks_operations: bool,
}

impl<'a, 'e> Walker<'a, 'e> {
    fn new(at: Node<'a>, seeks_operations: bool) -> Self {
        Self { at, effects: Effects::default(), bound: Vec::new(), seeks_operations }
    }

    /// Notes the call that an operator or an assignment stands for, if any, and gives its procedures.
    fn operation(&mut self, name: &'e Expr, assigned: Option<&'e Expr>) -> Option<Vec<Node<'a>>> {
        let specifics = self.seeks_operations.then(|| self.at.defined_operation(name, assigned))??;
        let (kind, arguments) =
            (CallKind::Operation { is_pure: are_pure(&specifics) }, assigned.map_or(&[][..], std::slice::from_ref));
        self.effects.calls.push(Call { kind, name, arguments, reference: None });
        Some(specifics)
    }

    fn statement(&mut self, statement: &'e Stmt) {
        match statement {
            Stmt::Assignment { target, value } => {
                self.expr(value, Mode::Read);
                let specifics = self.operation(target, Some(value));
                let mode = specifics.map_or(Mode::Write, |specifics| common_mode(self.at, &specifics, 0, target));
                self.expr(target, mode);
            }
            Stmt::PointerAssignment { target, value } => self.all([value, target], Mode::Update),
            Stmt::Call { callee, arguments } => self.call(self.at.subroutine(callee), callee, arguments, None),
            Stmt::If { condition: test, action } | Stmt::Where { mask: test, action } => {
                self.expr(test, Mode::Read);
                action.iter().for_each(|action| self.statement(&action.syntax));
            }
            Stmt::Forall { header, action } => {
                self.concurrent(header);
                action.iter().for_each(|action| self.statement(&action.syntax));
            }
            Stmt::DoConcurrent(header) => self.concurrent(header),
            Stmt::Do(counter) => {
                self.all(counter.bounds(), Mode::Read);
                self.expr(&counter.index, Mode::Write);
            }
            Stmt::Branch(exprs) | Stmt::Goto(exprs) => self.all(exprs, Mode::Read),
            Stmt::DoWhile(expr) => self.all(expr, Mode::Read),
            Stmt::Stop { code, quiet } => self.all(code.iter().chain(quiet), Mode::Read),
            Stmt::SelectCase(expr) => self.expr(expr, Mode::Read),
            Stmt::Association(pairs) => self.all(pairs.iter().map(|(_, selector)| selector), Mode::Update),
            Stmt::Io(exprs) if self.at.mentions("print") => self.all(exprs, Mode::Read),
            Stmt::Io(exprs) | Stmt::Allocation(exprs) => self.all(exprs, Mode::Update),
            Stmt::Declaration(declaration) => {
                let own = declaration.declarators.iter().flat_map(|declarator| declarator.dimensions.iter().flatten());
                let parameters = declaration.type_spec.iter().flat_map(|spec| &spec.parameters);
                self.all(declaration.dimensions.iter().flatten().chain(own).chain(parameters), Mode::Read);
            }
            _ => {}
        }
    }

    fn concurrent(&mut self, header: &'e Concurrent) {
        self.all(header.counters.iter().flat_map(|counter| counter.bounds()), Mode::Read);
        for (locality, name) in &header.locals {
            self.expr(
                name,
                match locality {
                    Locality::Local => Mode::Inquire,
                    Locality::LocalInit => Mode::Read,
                    Locality::Reduce(_) => Mode::Update,
                },
            );
        }
        self.bound.extend(header.counters.iter().map(|counter| counter.index.text.lower()));
        self.all(&header.mask, Mode::Read);
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, mode: Mode) {
        exprs.into_iter().for_each(|expr| self.expr(expr, mode));
    }

    fn expr(&mut self, expr: &'e Expr, mode: Mode) {
        match &expr.kind {
            ExprKind::Name | ExprKind::Member(..) | ExprKind::Apply(..) => self.reference(expr, expr, mode),
            ExprKind::Keyword(_, value) => self.expr(value, mode),
            // In I/O, the index is the variable itself; in a constructor, a name of its own.
            ExprKind::ImpliedDo(items, counter) => {
                self.all(counter.bounds(), Mode::Read);
                if matches!(self.at.syntax().action(), Stmt::Io(_)) {
                    self.expr(&counter.index, Mode::Update);
                }
                self.bound.push(counter.index.text.lower());
                self.all(items, mode);
                self.bound.pop();
            }
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                self.operation(expr, None);
                self.all(expr.children(), Mode::Read);
            }
            _ => self.all(expr.children(), Mode::Read),
        }
    }

    /// Walks from the end of a designator to its base.
    fn reference(&mut self, designator: &'e Expr, part: &'e Expr, mode: Mode) {
        match &part.kind {
            ExprKind::Name if self.bound.contains(&part.text.lower()) => {}
            ExprKind::Name => self.effects.accesses.push(Access { name: &part.text, designator, mode }),
            ExprKind::Member(parent, _) => self.reference(designator, parent, mode),
            ExprKind::Apply(name, arguments) => {
                let is_data = mode == Mode::Write || !std::ptr::eq(designator, part);
                match if is_data { None } else { self.at.callee(name, arguments) } {
                    Some(callee) => self.call(callee, name, arguments, Some(part)),
                    None => {
                        self.all(arguments, Mode::Read);
                        self.reference(designator, name, mode);
                    }
                }
            }
            _ => self.expr(part, Mode::Read),
        }
    }

    fn call(&mut self, callee: Callee<'a>, name: &'e Expr, arguments: &'e [Expr], reference: Option<&'e Expr>) {
        for (position, argument) in arguments.iter().enumerate() {
            let mode = match &callee {
                Callee::Intrinsic(Intrinsic::Inquiry)
                    if position == 0 && !matches!(argument.kind, ExprKind::Keyword(..)) =>
                {
                    Mode::Inquire
                }
                Callee::Intrinsic(Intrinsic::Subroutine) | Callee::Unknown => Mode::Update,
                Callee::Library(name) if reference.is_none() || name == "c_loc" => Mode::Update,
                Callee::Intrinsic(_) | Callee::Library(_) | Callee::Constructor => Mode::Read,
                Callee::Procedures(candidates) => common_mode(self.at, candidates, position, argument),
            };
            self.expr(argument, mode);
        }
        // It may be an array after all, or the object of a type-bound procedure.
        if let (Callee::Unknown, Some(base)) = (&callee, name.base()) {
            if let ExprKind::Member(object, _) = &name.kind {
                self.reference(object, object, Mode::Update);
            } else {
                self.effects.accesses.push(Access { name: base, designator: name, mode: Mode::Update });
            }
        }
        let kind = match callee {
            Callee::Intrinsic(kind) => CallKind::Intrinsic(kind),
            Callee::Library(name) => CallKind::Library(name),
            Callee::Constructor => CallKind::Constructor,
            Callee::Procedures(candidates) => CallKind::Procedure { is_pure: are_pure(&candidates) },
            Callee::Unknown => CallKind::Unknown,
        };
        self.effects.calls.push(Call { kind, name, arguments, reference });
    }
}

fn common_mode(at: Node, candidates: &[Node], position: usize, argument: &Expr) -> Mode {
    let modes = candidates.iter().map(|procedure| {
        procedure.dummy_for(position, argument).map_or(Mode::Update, |dummy| dummy_mode(at, argument.value(), &dummy))
    });
    modes.reduce(|one, other| if one == other { one } else { Mode::Update }).unwrap_or(Mode::Update)
}

fn dummy_mode(at: Node, argument: &Expr, dummy: &Entity) -> Mode {
    // An explicit-shape dummy may be smaller than its argument, and leave the rest as it was.
    let takes_all = || {
        let whole_count = || argument.name().and_then(|_| at.variable(&argument.text).ok()?.element_count());
        dummy
            .symbol
            .dimensions
            .iter()
            .flatten()
            .all(|dimension| matches!(dimension.kind, ExprKind::Range([_, None, _])))
            || dummy.element_count().is_some_and(|count| whole_count() == Some(count))
    };
    match (dummy.has(Attributes::IN), dummy.has(Attributes::OUT)) {
        _ if dummy.has(Attributes::POINTER) => Mode::Update,
        (true, false) => Mode::Read,
        (false, true) if takes_all() => Mode::Write,
        (false, true) => Mode::Overwrite,
        _ if dummy.has(Attributes::VALUE) => Mode::Read,
        _ => Mode::Update,
    }
}
