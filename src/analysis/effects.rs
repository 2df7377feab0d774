//! The variables that a statement reads and writes, and the procedures that it calls.

use std::sync::atomic::Ordering::Relaxed;

use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Callee, Entity, Node};
use crate::source::Class;
use crate::syntax::{Concurrent, Expr, ExprKind, Fragment, Stmt};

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

#[derive(Clone)]
pub struct Call<'a, 'e> {
    pub callee: Callee<'a>,
    /// For an operation, which has no `arguments`, the whole of it or what it assigns to.
    pub name: &'e Expr,
    pub arguments: &'e [Expr],
    /// The whole function reference; `None` for a CALL statement or an operation.
    pub reference: Option<&'e Expr>,
}

#[derive(Default)]
pub struct Effects<'a, 'e> {
    pub accesses: Vec<Access<'e>>,
    pub calls: Vec<Call<'a, 'e>>,
}

impl<'a> Node<'a> {
    /// For a construct, only those of its opening statement. An opaque statement shows none.
    pub fn effects(self) -> Effects<'a, 'a> {
        let mut walker = Walker::new(self, self.may_hold_operations());
        walker.statement(self.syntax());
        let has_operations = walker.effects.calls.iter().any(|call| matches!(call.callee, Callee::Operation(_)));
        self.file.has_no_operations[self.id].store(!has_operations, Relaxed);
        walker.effects
    }

    pub(super) fn may_hold_operations(self) -> bool {
        self.class == Class::Code && !self.file.has_no_operations[self.id].load(Relaxed)
    }

    /// Whether this statement may read the variable of a lower-case name.
    pub fn reads(self, name: &str) -> bool {
        self.mentions(name) && self.effects().accesses.iter().any(|one| one.mode.reads() && one.name.lower() == name)
    }

    /// Those of evaluating an expression in this statement.
    pub fn effects_of<'e>(self, expr: &'e Expr) -> Effects<'a, 'e> {
        let mut walker = Walker::new(self, true);
        walker.expr(expr, Mode::Read);
        walker.effects
    }
}

struct Walker<'a, 'e> {
    at: Node<'a>,
    effects: Effects<'a, 'e>,
    /// Indices of implied DOs and FORALLs, which hide variables of the same name.
    bound: Vec<&'e str>,
    seeks_operations: bool,
}

impl<'a, 'e> Walker<'a, 'e> {
    fn new(at: Node<'a>, seeks_operations: bool) -> Self {
        Self { at, effects: Effects::default(), bound: Vec::new(), seeks_operations }
    }

    /// Notes the call that an operator or an assignment stands for, if any, and gives its procedures.
    fn operation(
        &mut self,
        name: &'e Expr,
        find: impl FnOnce(Node<'a>) -> Option<Vec<Node<'a>>>,
    ) -> Option<Vec<Node<'a>>> {
        let specifics = self.seeks_operations.then(|| find(self.at))??;
        self.effects.calls.push(Call {
            callee: Callee::Operation(specifics.clone()),
            name,
            arguments: &[],
            reference: None,
        });
        Some(specifics)
    }

    fn statement(&mut self, statement: &'e Stmt) {
        match statement {
            Stmt::Assignment { target, value } => {
                self.expr(value, Mode::Read);
                let specifics = self.operation(target, |at| at.assignment(target, value));
                let mode = specifics.map_or(Mode::Write, |specifics| common_mode(self.at, &specifics, 0, target));
                self.expr(target, mode);
            }
            Stmt::PointerAssignment { target, value } => self.all([value, target], Mode::Update),
            Stmt::Call { callee, arguments } => {
                self.call(Call { callee: self.at.subroutine(callee), name: callee, arguments, reference: None });
            }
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
            ExprKind::Unary(operator, operand) => {
                self.operation(expr, |at| at.operation(operator.lower(), &[operand]));
                self.expr(operand, Mode::Read);
            }
            ExprKind::Binary(left, operator, right) => {
                self.operation(expr, |at| at.operation(operator.lower(), &[left, right]));
                self.all([&**left, right], Mode::Read);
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
                    Some(callee) => self.call(Call { callee, name, arguments, reference: Some(part) }),
                    None => {
                        self.all(arguments, Mode::Read);
                        self.reference(designator, name, mode);
                    }
                }
            }
            _ => self.expr(part, Mode::Read),
        }
    }

    fn call(&mut self, call: Call<'a, 'e>) {
        for (position, argument) in call.arguments.iter().enumerate() {
            self.expr(argument, argument_mode(self.at, &call, position, argument));
        }
        // It may be an array after all, or the object of a type-bound procedure.
        if let (Callee::Unknown, Some(name)) = (&call.callee, call.name.base()) {
            if let ExprKind::Member(object, _) = &call.name.kind {
                self.reference(object, object, Mode::Update);
            } else {
                self.effects.accesses.push(Access { name, designator: call.name, mode: Mode::Update });
            }
        }
        self.effects.calls.push(call);
    }
}

fn argument_mode(at: Node, call: &Call, position: usize, argument: &Expr) -> Mode {
    match &call.callee {
        Callee::Intrinsic(Intrinsic::Inquiry) if position == 0 && !matches!(argument.kind, ExprKind::Keyword(..)) => {
            Mode::Inquire
        }
        Callee::Intrinsic(Intrinsic::Subroutine) | Callee::Operation(_) | Callee::Unknown => Mode::Update,
        Callee::Library(name) if call.reference.is_none() || name == "c_loc" => Mode::Update,
        Callee::Intrinsic(_) | Callee::Library(_) | Callee::Constructor => Mode::Read,
        Callee::Procedures(candidates) => common_mode(at, candidates, position, argument),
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
