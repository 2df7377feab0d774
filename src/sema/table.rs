//! Which statements of a scope mention which names. Nothing is parsed until a name is looked up.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::node::Node;
use super::symbol::Symbol;
use crate::source::{Class, words};
use crate::syntax::{Construct, Head};

#[derive(Default)]
pub struct Table {
    entries: FxHashMap<Box<str>, Entry>,
    /// `use` statements with no `only`.
    pub whole_uses: Vec<usize>,
    pub has_uses: bool,
    /// It has no names but its own entries.
    pub is_closed: bool,
    /// For the file's own table: each module and external procedure, unless it is defined more than once.
    pub modules: FxHashMap<Box<str>, Option<usize>>,
    pub externals: FxHashMap<Box<str>, Option<usize>>,
    pub implicits: Vec<usize>,
    pub private_by_default: bool,
    pub saves_all: bool,
    /// A macro, a template or a missing include among the specifications, which may declare anything.
    pub hidden_declaration: Option<usize>,
}

#[derive(Default)]
struct Entry {
    statements: Vec<usize>,
    symbol: OnceLock<Option<Box<Symbol>>>,
}

impl<'a> Node<'a> {
    /// For a statement that opens a scope.
    pub(super) fn table(self) -> &'a Table {
        self.file.tables[self.id].get_or_init(|| Box::new(Table::new(self)))
    }

    /// What this scope itself says about a lower-case name.
    pub fn own_symbol(self, name: &str) -> Option<&'a Symbol> {
        self.table().symbol(self, name)
    }
}

impl Table {
    pub fn symbol(&self, scope: Node, name: &str) -> Option<&Symbol> {
        let entry = self.entries.get(name)?;
        entry.symbol.get_or_init(|| Symbol::new(scope, name, &entry.statements).map(Box::new)).as_deref()
    }

    fn new(scope: Node) -> Self {
        let mut table = Self::default();
        if scope.opens(Construct::Procedure) || scope.opens(Construct::Associate) || scope.opens(Construct::Select) {
            table.add_mentions(scope);
        }
        let mut specifying = !scope.opens(Construct::Associate) && !scope.opens(Construct::Select);
        let mut in_file_header = scope.id == 0;
        for child in scope.children() {
            if let Some(name) = (scope.id == 0 && child.unit() == child).then(|| child.unit_name()).flatten() {
                let units = if child.opens(Construct::Procedure) { &mut table.externals } else { &mut table.modules };
                if !child.opens(Construct::Program) {
                    units.entry(name.lower().into()).and_modify(|twin| *twin = None).or_insert(Some(child.id));
                }
            }
            match child.head() {
                Head::Specification => table.add_specification(child),
                Head::Open(Construct::Procedure) if child.host() == Some(scope) => {
                    table.add_definition(child);
                    table.add_entries(child);
                }
                Head::Open(Construct::Type) => table.add_definition(child),
                Head::Open(Construct::Enum) => child.children().for_each(|enumerator| table.add_mentions(enumerator)),
                Head::Open(Construct::Interface) => {
                    let bodies = child.children().filter(|body| body.opens(Construct::Procedure));
                    [child].into_iter().chain(bodies).for_each(|definition| table.add_definition(definition));
                }
                // In a module, such a directive may say what is `declare target`.
                _ if child.is_remark() && scope.opens(Construct::Procedure) => {}
                Head::Unknown | Head::Other if specifying && may_declare(child) => {
                    table.add_mentions(child);
                    if table.hidden_declaration.is_none() || child.class == Class::MissingInclude {
                        table.hidden_declaration = Some(child.id);
                    }
                }
                Head::Other => specifying &= child.region().is_none_or(|region| region.last == region.at),
                Head::Open(construct) if in_file_header && construct.is_unit() => {}
                _ => (specifying, in_file_header) = (false, false),
            }
        }
        let sees_ancestor =
            scope.first_word() == "submodule" || (scope.opens(Construct::Procedure) && scope.first_word() == "module");
        table.is_closed = table.whole_uses.is_empty() && table.hidden_declaration.is_none() && !sees_ancestor;
        table
    }

    fn add(&mut self, name: &str, statement: Node) {
        let statements = &mut self.entries.entry(name.into()).or_default().statements;
        if statements.last() != Some(&statement.id) {
            statements.push(statement.id);
        }
    }

    fn add_mentions(&mut self, statement: Node) {
        words::names(statement.text().lower()).for_each(|name| self.add(name, statement));
    }

    fn add_definition(&mut self, statement: Node) {
        if let Some(name) = statement.unit_name() {
            self.add(name.lower(), statement);
        }
    }

    fn add_entries(&mut self, procedure: Node) {
        for statement in procedure.children().filter(|child| child.head() == Head::Specification) {
            if let ("entry", rest) = words::split_word(statement.text().lower()) {
                self.add(words::split_word(rest).0, statement);
            }
        }
    }

    fn add_specification(&mut self, statement: Node) {
        self.has_uses |= statement.first_word() == "use";
        match words::split_word(statement.text().lower()) {
            ("private", "") => self.private_by_default = true,
            ("save", "") => self.saves_all = true,
            ("implicit", _) => self.implicits.push(statement.id),
            ("format" | "import", _) => {}
            ("use", rest) if statement.hidden || !rest.split(',').any(is_only) => self.whole_uses.push(statement.id),
            _ => self.add_mentions(statement),
        }
    }
}

/// For a line that is no known statement. Whatever a directive hides, only `declare` says something about a name.
fn may_declare(line: Node) -> bool {
    match line.class {
        Class::Code => true,
        Class::Omp | Class::Acc | Class::Dir => line.hidden && line.first_word() == "declare",
        _ => line.hidden,
    }
}

fn is_only(item: &str) -> bool {
    matches!(words::split_word(item.trim_ascii_start()), ("only", rest) if rest.starts_with(':'))
}
