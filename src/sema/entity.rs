//! A declared thing, with the scope that declares it.

use std::sync::LazyLock;

use super::lookup::Lookup;
use super::node::Node;
use super::region::Region;
use super::symbol::{Attributes, Role, Symbol};
use crate::message::{Proof, reason, require};
use crate::omp::Leaf;
use crate::source::MAX_DEPTH;
use crate::source::words::{group_len, names};
use crate::syntax::{Category, Construct, Expr, ExprKind, Fragment, Head, Stmt, TypeSpec};

#[derive(Clone)]
pub struct Entity<'a> {
    /// A scope, or a derived type for a component.
    pub scope: Node<'a>,
    /// As its scope calls it.
    pub name: Fragment,
    pub symbol: &'a Symbol,
}

impl PartialEq for Entity<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.scope == other.scope && self.name.lower() == other.name.lower()
    }
}

/// What a derived type does besides holding values, in itself or in any component.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lifecycle {
    pub default_values: bool,
    pub finaliser: bool,
    pub pointers: bool,
    pub allocatables: bool,
}

impl<'a> Entity<'a> {
    pub(super) fn new(scope: Node<'a>, name: &str, symbol: &'a Symbol) -> Self {
        Self { scope, name: symbol.spelled.clone().unwrap_or_else(|| Fragment::new(name)), symbol }
    }

    /// An undeclared variable belongs to the outermost unit that mentions it.
    pub(super) fn implicit(at: Node<'a>, name: &Fragment) -> Self {
        static IMPLICIT: LazyLock<Symbol> = LazyLock::new(|| Symbol { role: Role::Data, ..Symbol::default() });
        let host = at.unit().host().filter(|host| !host.opens(Construct::Module));
        let host = host.filter(|host| host.own_statements().any(|statement| statement.mentions(name.lower())));
        Self { scope: host.unwrap_or(at.unit()), name: name.clone(), symbol: &IMPLICIT }
    }

    /// Whether it has any of the attributes.
    pub fn has(&self, attributes: Attributes) -> bool {
        self.symbol.attributes.intersects(attributes)
    }

    pub fn is_associate_name(&self) -> bool {
        matches!(self.symbol.role, Role::Alias(_))
    }

    pub fn is_data(&self) -> bool {
        matches!(self.symbol.role, Role::Data | Role::Mentioned | Role::Alias(_))
            && !self.has(Attributes::EXTERNAL | Attributes::INTRINSIC)
    }

    /// Whether it is declared under every arm in which a statement of its own file is compiled.
    pub fn is_declared_for(&self, statement: Node) -> bool {
        self.symbol.varies || self.symbol.declared_at.iter().all(|&at| statement.implies(statement.at(at)))
    }

    /// Whether it lives only during one call of its procedure, where no other unit can name it.
    pub fn is_local(&self) -> bool {
        let outlives = Attributes::SAVE | Attributes::COMMON | Attributes::DUMMY | Attributes::RESULT;
        let is_shared = Attributes::EQUIVALENCE | Attributes::NAMELIST;
        matches!(self.symbol.role, Role::Data)
            && !self.scope.opens(Construct::Module)
            && !self.has(outlives | is_shared)
            && self.symbol.value.is_none()
            && !self.scope.table().saves_all
    }

    /// Whether the device has a copy of its own; `None` if only a `.mod` file, which does not say, is known.
    pub fn is_declare_target(&self) -> Option<bool> {
        let scope = self.scope_in_source()?;
        let specifications = scope.children().find(|child| child.head() == Head::Contains).unwrap_or(scope.last());
        let mut marks = scope.regions_in(scope.id..specifications.id).filter(|region| region.has(Leaf::DeclareTarget));
        let names_it = |region: Region| {
            region.node.mentions(self.name.lower())
                || (self.has(Attributes::COMMON) && region.directive.lists_common_block())
        };
        let is_marked = marks.any(names_it);
        (is_marked || scope.table().hidden_declaration.is_none()).then_some(is_marked)
    }

    /// Whether only a `.mod` file declares it.
    pub fn has_no_source(&self) -> bool {
        self.scope_in_source().is_none()
    }

    fn scope_in_source(&self) -> Option<Node<'a>> {
        let is_compiled = self.scope.source().name.ends_with(".mod");
        if is_compiled { self.scope.index.module_source(self.scope.unit_name()?.lower()) } else { Some(self.scope) }
    }

    pub fn is_threadprivate(&self) -> bool {
        let mut marks =
            self.scope.children().filter(|node| node.region().is_some_and(|region| region.has(Leaf::Threadprivate)));
        marks.any(|mark| mark.mentions(self.name.lower()) || self.has(Attributes::COMMON))
    }

    /// Whether flang reaches it through a descriptor.
    pub fn has_descriptor(&self) -> bool {
        self.has(Attributes::ALLOCATABLE | Attributes::POINTER)
            || self.category() == Ok(Category::Polymorphic)
            || self.explicit_bounds().is_none() && self.rank() != Ok(0)
    }

    /// Whether it has one place for the whole run, as the variables of a main program do.
    pub fn is_static(&self) -> bool {
        let unit = self.scope.unit();
        !self.has(Attributes::DUMMY | Attributes::RESULT)
            && !self.is_associate_name()
            && (!self.is_local() || (self.scope == unit && !unit.opens(Construct::Procedure)))
    }

    /// What follows the name in the declaration of a pointer or an allocatable of its rank.
    pub fn deferred_shape(&self) -> Proof<String> {
        Ok(match self.rank()? {
            0 => String::new(),
            rank => format!("({})", vec![":"; rank].join(", ")),
        })
    }

    pub fn is_assumed_size(&self) -> bool {
        self.symbol.dimensions.iter().flatten().any(|last| last.text.lower().ends_with('*'))
    }

    /// Its type, with the scope in which that type's names are resolved.
    pub fn type_spec(&self) -> Proof<(Node<'a>, TypeSpec)> {
        match (&self.symbol.type_spec, &self.symbol.role) {
            (Some(spec), _) => Ok((self.declaring_scope(), spec.clone())),
            (_, Role::Alias(selector)) => self.scope.designator(selector)?.last().entity.type_spec(),
            _ if self.has(Attributes::ENUMERATOR) => Ok((self.scope, TypeSpec::default_for("i"))),
            _ => self.scope.implicit_type(self.name.lower())?.ok_or_else(|| reason!("`{}` has no type", self.name)),
        }
    }

    pub fn category(&self) -> Proof<Category> {
        match &self.symbol.type_spec {
            Some(spec) => Ok(spec.category),
            None => Ok(self.type_spec()?.1.category),
        }
    }

    /// Whether it is declared with `character(:)`.
    pub fn has_deferred_length(&self) -> bool {
        let parameters = self.symbol.type_spec.iter().flat_map(|spec| &spec.parameters);
        parameters.into_iter().any(|parameter| parameter.value().text.lower() == ":")
    }

    /// Whether its type is numeric or logical.
    pub fn is_number(&self) -> bool {
        matches!(self.category(), Ok(Category::Integer | Category::Real | Category::Complex | Category::Logical))
    }

    /// A statement that sees names as the declaration does.
    pub fn declaring_scope(&self) -> Node<'a> {
        self.symbol.declared_at.first().map_or(self.scope, |&at| self.scope.at(at))
    }

    pub fn rank(&self) -> Proof<usize> {
        match (&self.symbol.role, self.symbol.dimensions.as_deref()) {
            (Role::Alias(selector), _) => self.scope.rank_of(selector),
            (_, Some([only])) if only.text.lower() == ".." => Err(reason!("`{}` has assumed rank", self.name)),
            (_, dimensions) => Ok(dimensions.map_or(0, <[Expr]>::len)),
        }
    }

    /// For an explicit-shape array or a scalar, the bounds as declared. An absent lower bound is 1.
    pub fn explicit_bounds(&self) -> Option<Vec<(Option<&'a Expr>, &'a Expr)>> {
        let bounds = self.symbol.dimensions.iter().flatten().map(|dimension| match &dimension.kind {
            ExprKind::Range([lower, upper, _]) => Some((lower.as_deref(), upper.as_deref()?)),
            _ => Some((None, dimension)),
        });
        let bounds: Vec<_> = bounds.collect::<Option<_>>()?;
        let is_explicit = !self.is_associate_name() && !bounds.iter().any(|b| matches!(b.1.kind, ExprKind::Assumed));
        is_explicit.then_some(bounds)
    }

    /// The values of the bounds, if all are known.
    pub fn constant_bounds(&self) -> Option<Vec<(i64, i64)>> {
        let at = self.declaring_scope();
        let values = |(lower, upper): (Option<&Expr>, &Expr)| {
            Some((lower.map_or(Some(1), |lower| at.integer(lower))?, at.integer(upper)?))
        };
        self.explicit_bounds().filter(|_| !self.symbol.varies)?.into_iter().map(values).collect()
    }

    pub fn element_count(&self) -> Option<i64> {
        let mut extents =
            self.constant_bounds()?.into_iter().map(|(lower, upper)| upper.checked_sub(lower)?.checked_add(1));
        extents.try_fold(1i64, |count, extent| count.checked_mul(extent?.max(0)))
    }

    /// The definition of its derived type; `None` for an intrinsic type.
    pub fn derived_type(&self) -> Proof<Option<Node<'a>>> {
        let (scope, spec) = self.type_spec()?;
        match (spec.category, &spec.name) {
            (Category::Derived | Category::Polymorphic, Some(name)) => scope.type_named(name.lower()).map(Some),
            (Category::Polymorphic, None) => Err(reason!("`{}` is polymorphic", self.name)),
            _ => Ok(None),
        }
    }

    pub fn lifecycle(&self) -> Proof<Lifecycle> {
        self.derived_type()?.map_or(Ok(Lifecycle::default()), Node::type_lifecycle)
    }
}

/// Derived type definitions.
impl<'a> Node<'a> {
    /// Checks that assigning a value of this type only copies its bytes.
    pub fn require_plain_values(self) -> Proof<()> {
        let lifecycle = self.type_lifecycle()?;
        require!(!lifecycle.allocatables, "its type has allocatable components");
        require!(!lifecycle.finaliser, "its type has a finaliser");
        Ok(())
    }

    pub fn type_lifecycle(self) -> Proof<Lifecycle> {
        let mut lifecycle = Lifecycle::default();
        for definition in self.constituent_types()? {
            lifecycle.finaliser |= definition.children().any(|statement| statement.first_word() == "final");
            for component in definition.own_components()? {
                lifecycle.default_values |= component.symbol.value.is_some();
                lifecycle.pointers |= component.has(Attributes::POINTER);
                lifecycle.allocatables |= component.has(Attributes::ALLOCATABLE);
            }
        }
        Ok(lifecycle)
    }

    /// This type, and those that it extends or holds in its own storage, at any depth.
    pub fn constituent_types(self) -> Proof<Vec<Self>> {
        let mut types = vec![self];
        let mut next = 0;
        while let Some(&definition) = types.get(next) {
            next += 1;
            let mut inner: Vec<_> = definition.parent_type()?.into_iter().collect();
            for component in definition.own_components()? {
                if !component.has(Attributes::POINTER | Attributes::ALLOCATABLE) {
                    inner.extend(component.derived_type()?);
                }
            }
            inner.retain(|definition| !types.contains(definition));
            types.extend(inner);
        }
        Ok(types)
    }

    pub fn type_named(self, name: &str) -> Proof<Self> {
        match self.lookup(name) {
            Lookup::Found(Entity {
                scope,
                symbol: Symbol { role: Role::Type(at), .. } | Symbol { also_type: Some(at), .. },
                ..
            }) => Ok(scope.at(*at)),
            Lookup::Unknown(_, reason) => Err(reason),
            _ => Err(reason!("the definition of type `{name}` was not found")),
        }
    }

    /// The type that this one extends.
    pub fn parent_type(self) -> Proof<Option<Self>> {
        let attributes = self.text().lower().split_once("::").map_or("", |(attributes, _)| attributes);
        names(attributes).skip_while(|&word| word != "extends").nth(1).map(|name| self.type_named(name)).transpose()
    }

    /// In order, without inherited ones.
    pub fn own_components(self) -> Proof<Vec<Entity<'a>>> {
        let mut components = Vec::new();
        for statement in self.children().take_while(|statement| statement.head() != Head::Contains) {
            match (statement.first_word(), statement.syntax()) {
                ("private" | "sequence", _) | (_, Stmt::Plain) => {}
                (_, Stmt::Declaration(declaration)) => {
                    for declarator in &declaration.declarators {
                        components.push(self.component(declarator.name.lower())?);
                    }
                }
                _ => return Err(reason!("{} does not parse", statement.line_and_file())),
            }
        }
        Ok(components)
    }

    /// A component or a binding, which may be inherited.
    pub fn component(self, name: &str) -> Proof<Entity<'a>> {
        let mut definition = self;
        for _ in 0..MAX_DEPTH {
            match definition.own_symbol(name) {
                Some(Symbol { role: Role::Unknown(reason), .. }) => return Err(reason.clone()),
                Some(symbol) => return Ok(Entity::new(definition, name, symbol)),
                None => {}
            }
            let parent = definition.parent_type()?;
            require!(parent.is_some(), "the component `{name}` was not found");
            definition = parent.unwrap_or(definition);
        }
        Err(reason!("the types above `{name}` extend one another deeper than the limit"))
    }
}

impl<'a> Node<'a> {
    /// For a unit: the names of its own Cray pointers, each with what it points to. No lookup gives such a variable,
    /// since it may be anywhere.
    pub fn cray_pointers(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let statements =
            self.children().filter(|child| child.head() == Head::Specification && child.first_word() == "pointer");
        let pairs = statements
            .flat_map(|statement| if let Stmt::CrayPointers(pairs) = statement.syntax() { &pairs[..] } else { &[] });
        let entity = |name: &str| Some(Entity::new(self, name, self.own_symbol(name)?));
        pairs.filter_map(|(pointer, pointee)| Some((pointer, entity(pointee.name.lower())?))).collect()
    }

    /// For a scalar that a SELECT TYPE around this statement names: `type(t)` or `class(t)`, as its branch says.
    pub fn selected_type(self, name: &str) -> Option<Fragment> {
        let scope =
            self.ancestors().find(|outer| outer.declares(name)).filter(|scope| scope.opens(Construct::Select))?;
        let Stmt::Association(pairs) = scope.syntax() else { return None };
        let selector = &pairs.first()?.1;
        let is_scalar = scope.is_scalar(selector) == Ok(true)
            || selector.name().is_some_and(|outer| scope.selected_type(outer).is_some());
        let branches = scope.children().filter(|child| child.head() == Head::Branch && child.id < self.id);
        let guard = branches.last().filter(|guard| is_scalar && guard.first_word() != "rank")?;
        let brackets = &guard.text().spelled()[guard.text().lower().find('(')?..];
        Some(Fragment::new(&format!("{}{}", guard.first_word(), &brackets[..group_len(brackets)?])))
    }
}
